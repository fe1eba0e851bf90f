package io.weft.sink;

import java.lang.reflect.Field;
import java.util.regex.Pattern;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.operators.StreamOperator;
import org.apache.flink.streaming.api.transformations.OneInputTransformation;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.generated.GeneratedClass;
import org.apache.flink.table.runtime.generated.GeneratedOperator;
import org.apache.flink.table.runtime.operators.CodeGenOperatorFactory;

/**
 * Stops the projection before an insert from writing its NULL padding for every row.
 *
 * <p>The planner has no way to leave out the columns that an insert does not list. Its code fills
 * one row over and over, and that row starts with NULL in every column. So the statements that set
 * a column to the constant NULL change nothing, and without them it emits the same rows.
 *
 * <p>Code of any other shape is left as it is, which is only slower.
 */
final class Padding {
  /** No text of the user's can match, as a literal in the code holds no line break. */
  private static final Pattern ALWAYS_NULL =
      Pattern.compile(
          "if \\(true\\) \\{\\R *out\\.setNullAt\\(\\d+\\);\\R *\\} else \\{\\R *out\\.set\\w+\\([^;\"\\n]*\\);\\R *\\}");

  /** The one row, of a class whose fields start as NULL. */
  private static final Pattern REUSED_ROW =
      Pattern.compile("(?m)^ *[\\w.]+\\.BoxedWrapperRowData out = new [\\w.]+\\(\\d+\\);$");

  private Padding() {}

  /** Leaves {@code rows} alone unless a generated projection makes them. */
  static void skip(DataStream<RowData> rows) {
    Transformation<?> step = rows.getTransformation();
    while (step instanceof OneInputTransformation<?, ?> own && Uncopied.isSinksOwn(own)) {
      step = step.getInputs().get(0);
    }
    if (step instanceof OneInputTransformation<?, ?> calc
        && calc.getOperatorFactory() instanceof CodeGenOperatorFactory<?> factory
        && factory.getGeneratedClass().getClassName().contains("ExecCalc")) {
      trim(factory, rows.getExecutionEnvironment().getConfiguration());
    }
  }

  /** In place, as the projection may have other consumers and must still run only once. */
  private static void trim(CodeGenOperatorFactory<?> factory, ReadableConfig config) {
    GeneratedClass<?> padded = factory.getGeneratedClass();
    String code = trimmed(padded.getCode());
    if (code.equals(padded.getCode())) {
      return;
    }
    try {
      Field generated = CodeGenOperatorFactory.class.getDeclaredField("generatedClass");
      generated.setAccessible(true);
      generated.set(
          factory,
          new GeneratedOperator<StreamOperator<?>>(
              padded.getClassName(), code, padded.getReferences(), config));
    } catch (ReflectiveOperationException _) {
      // The factory keeps its code, which gives the same rows.
    }
  }

  static String trimmed(String code) {
    return REUSED_ROW.matcher(code).find() ? ALWAYS_NULL.matcher(code).replaceAll("") : code;
  }
}
