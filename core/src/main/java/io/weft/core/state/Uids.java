package io.weft.core.state;

import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamSink;
import org.apache.flink.streaming.api.transformations.PhysicalTransformation;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.connector.ProviderContext;
import org.jspecify.annotations.Nullable;

/**
 * Gives uids to the operators that a connector adds to a job. Each is made from the start of the
 * operator's name, so that {@code Global Committer : orders} has the role {@code global-committer}.
 * Savepoints therefore depend on the names of operators with state.
 */
public final class Uids {
  public static final ConfigOption<String> SOURCE_SUFFIX =
      ConfigOptions.key("source.operator-uid.suffix")
          .stringType()
          .noDefaultValue()
          .withDescription("Gives the changelog's source a uid of the table's name and this text.");

  public static final ConfigOption<String> SINK_SUFFIX =
      ConfigOptions.key("sink.operator-uid.suffix")
          .stringType()
          .noDefaultValue()
          .withDescription("Gives the writer a uid of the table's name and this text.");

  private final ProviderContext byRole;
  private final Map<String, Integer> counts = new HashMap<>();

  private Uids(ProviderContext byRole) {
    this.byRole = byRole;
  }

  /** The planner's, which has none unless {@code table.exec.uid.generation} asks for them. */
  public static Uids of(ProviderContext planner) {
    return new Uids(planner);
  }

  /** Those that start with a user's {@code uid}; none if that is null. */
  public static Uids under(@Nullable String uid) {
    return new Uids(role -> Optional.ofNullable(uid).map(start -> start + "_" + role));
  }

  /** The uid that a table's options ask for its source, as Paimon spells it. */
  public static Optional<String> ofSource(ObjectIdentifier table, Map<String, String> options) {
    return suffixed("Source", table, options.get(SOURCE_SUFFIX.key()));
  }

  /** The same for its writer. */
  public static Optional<String> ofWriter(ObjectIdentifier table, Map<String, String> options) {
    return suffixed("Writer", table, options.get(SINK_SUFFIX.key()));
  }

  private static Optional<String> suffixed(
      String role, ObjectIdentifier table, @Nullable String suffix) {
    return Optional.ofNullable(suffix)
        .filter(text -> !text.isBlank())
        .map(text -> String.join("_", role, table.getObjectName(), text));
  }

  /** Covers the operators that were added between the two, and have no uid yet. */
  public <T> DataStream<T> give(DataStream<?> input, DataStream<T> output) {
    give(input.getId(), output.getTransformation());
    return output;
  }

  /** The same up to a sink. */
  public DataStreamSink<?> give(DataStream<?> input, DataStreamSink<?> sink) {
    give(input.getId(), sink.getTransformation());
    return sink;
  }

  /** Flink numbers transformations as they are made. */
  private void give(int inputId, Transformation<?> step) {
    if (step.getId() <= inputId) {
      return;
    }
    step.getInputs().forEach(earlier -> give(inputId, earlier));
    if (step instanceof PhysicalTransformation<?> && step.getUid() == null) {
      String role = roleOf(step.getName());
      int count = counts.merge(role, 1, Integer::sum);
      byRole.generateUid(count == 1 ? role : role + "-" + count).ifPresent(step::setUid);
    }
  }

  private static String roleOf(String name) {
    return name.split("[\\[(:]", 2)[0]
        .strip()
        .toLowerCase(Locale.ROOT)
        .replaceAll("[^a-z0-9]+", "-");
  }
}
