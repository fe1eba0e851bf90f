package io.weft.sql;

import io.weft.paimon.write.Purge;
import java.util.Map;
import org.apache.flink.table.annotation.ArgumentHint;
import org.apache.flink.table.annotation.DataTypeHint;
import org.apache.flink.table.annotation.ProcedureHint;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.procedure.ProcedureContext;
import org.apache.flink.types.Row;
import org.apache.paimon.catalog.Identifier;
import org.apache.paimon.flink.procedure.ProcedureBase;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.utils.ParameterUtils;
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
    catalog.invalidateTable(Identifier.fromString(table));
    if (!(table(table) instanceof FileStoreTable stored)) {
      throw new ValidationException("Cannot purge " + table + ": it is no wide table. Name one.");
    }
    Purge.Result result =
        new Purge(stored)
            .run(
                context.getExecutionEnvironment(),
                partition == null
                    ? Map.of()
                    : ParameterUtils.parseCommaSeparatedKeyValues(partition));
    return new Row[] {Row.of(result.removed(), result.skipped())};
  }
}
