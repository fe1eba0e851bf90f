package io.weft.sink;

import io.weft.core.library.Library;
import java.lang.reflect.Field;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamSink;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.transformations.UnionTransformation;
import org.apache.flink.table.api.ValidationException;

/**
 * The one writer that all of a statement set's inserts into a table share.
 *
 * <p>The planner translates inserts one by one and wants a finished sink from each. So the first
 * builds the writer behind a union of itself alone, and later ones join that union. A union is no
 * operator: it takes any number of inputs, and with one the job graph is as if it were not there.
 *
 * <p>Later inserts find the writer in the planner's environment. That is made anew for each
 * translation and its own list of transformations is never run, so this one is only a note.
 */
public final class SharedWriter extends Transformation<Void> {

  private final String table;
  private final Map<String, String> options;
  private final UnionTransformation<?> union;
  private final DataStreamSink<?> sink;

  private SharedWriter(
      String table,
      Map<String, String> options,
      UnionTransformation<?> union,
      DataStreamSink<?> sink) {
    super("SharedWriter", Types.VOID, 1);
    this.table = table;
    this.options = options;
    this.union = union;
    this.sink = sink;
  }

  /** The writer that an earlier insert of this translation started for {@code table}. */
  public static Optional<SharedWriter> find(StreamExecutionEnvironment env, String table) {
    return env.getTransformations().stream()
        .filter(SharedWriter.class::isInstance)
        .map(SharedWriter.class::cast)
        .filter(writer -> writer.table.equals(table))
        .findFirst();
  }

  /**
   * Starts a table's writer.
   *
   * @param table tells the physical table from all others, whatever its name in SQL
   * @param options what the writer is built from
   */
  public static <T> DataStreamSink<?> start(
      DataStream<T> input,
      String table,
      Map<String, String> options,
      Function<DataStream<T>, DataStreamSink<?>> writer) {
    Transformation<T> first = input.getTransformation();
    UnionTransformation<T> union = new UnionTransformation<>(List.of(first));
    union.setParallelism(first.getParallelism(), first.isParallelismConfigured());
    StreamExecutionEnvironment env = input.getExecutionEnvironment();
    DataStreamSink<?> sink = writer.apply(new DataStream<>(env, union));
    env.addOperator(new SharedWriter(table, Map.copyOf(options), union, sink));
    return sink;
  }

  /** The parallelism of the first insert. */
  public int inputParallelism() {
    return union.getParallelism();
  }

  /** The first option in which an insert with {@code others} differs from this writer. */
  public Optional<String> difference(Map<String, String> others) {
    return Stream.concat(options.keySet().stream(), others.keySet().stream())
        .filter(key -> !Objects.equals(options.get(key), others.get(key)))
        .sorted()
        .findFirst();
  }

  /**
   * Adds a later insert, whose records must be of the first one's type.
   *
   * @throws ValidationException if it would need a writer with other options
   */
  public DataStreamSink<?> add(DataStream<?> input, String name, Map<String, String> others) {
    Optional<String> difference = difference(others);
    if (difference.isPresent()) {
      throw new ValidationException(
          String.format(
              "Cannot insert into %s with two values of '%s': a statement set's inserts share one"
                  + " writer. Give all of them the same OPTIONS hint, or set it on the table.",
              name, difference.get()));
    }
    inputsOf(union).add(input.getTransformation());
    return sink;
  }

  @SuppressWarnings("unchecked")
  private static List<Transformation<?>> inputsOf(UnionTransformation<?> union) {
    try {
      // getInputs returns a copy, and a subclass would not be translated.
      Field inputs = Library.FLINK.field(UnionTransformation.class, "inputs");
      return (List<Transformation<?>>) inputs.get(union);
    } catch (ReflectiveOperationException e) {
      throw Library.FLINK.mismatch(e);
    }
  }

  @Override
  public List<Transformation<?>> getInputs() {
    return List.of();
  }

  @Override
  protected List<Transformation<?>> getTransitivePredecessorsInternal() {
    return List.of(this);
  }
}
