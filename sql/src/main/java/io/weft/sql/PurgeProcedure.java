package io.weft.sql;

import io.weft.paimon.write.Purge;
import org.apache.flink.table.annotation.ArgumentHint;
import org.apache.flink.table.annotation.DataTypeHint;
import org.apache.flink.table.annotation.ProcedureHint;
import org.apache.flink.table.procedure.ProcedureContext;
import org.apache.flink.types.Row;
import org.apache.paimon.flink.procedure.ProcedureBase;
import org.jspecify.annotations.Nullable;

/** {@code CALL sys.weft_purge}, which runs a {@link Purge}. It is public for Flink to call it. */
public final class PurgeProcedure extends ProcedureBase {

  @Override
  public String identifier() {
    return "weft_purge";
  }

  @ProcedureHint(
      argument = {
        @ArgumentHint(name = "table", type = @DataTypeHint("STRING")),
        @ArgumentHint(name = "partition", type = @DataTypeHint("STRING"), isOptional = true)
      },
      output = @DataTypeHint("ROW<removed BIGINT, skipped BIGINT>"))
  public Row[] call(ProcedureContext context, String table, @Nullable String partition)
      throws Exception {
    Purge.Result result =
        new Purge(Arguments.table(catalog, Arguments.name(table), "purge"))
            .run(context.getExecutionEnvironment(), Arguments.partition(partition));
    return new Row[] {Row.of(result.removed(), result.skipped())};
  }
}
