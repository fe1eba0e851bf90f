package io.weft.postgres.write;

import static org.apache.flink.table.types.logical.utils.LogicalTypeChecks.getPrecision;

import io.weft.core.group.WideTable;
import io.weft.core.port.PatchWriter;
import io.weft.postgres.Retrying;
import io.weft.postgres.table.Binding;
import io.weft.postgres.table.DeclaredTable;
import io.weft.postgres.type.ServerType;
import java.io.IOException;
import org.apache.flink.table.api.Session;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;

/**
 * Writes patches to a table.
 *
 * @param table a wide table, or a plain one as one insert sees it
 */
public record PostgresWriter(DeclaredTable declared, WideTable table, WriteMode mode)
    implements PatchWriter {
  private static final int MAX_TIME_PRECISION = 6;

  public PostgresWriter {
    for (String column : Inputs.namesOf(table, false)) {
      LogicalType type =
          ServerType.scalarOf(table.type().getTypeAt(table.type().getFieldIndex(column)));
      if (type.is(LogicalTypeFamily.TIMESTAMP) && getPrecision(type) > MAX_TIME_PRECISION) {
        throw new ValidationException(
            String.format(
                "Cannot write column `%s` of %s: the server keeps microseconds, and would round a %s. Declare a precision of at most %d.",
                column, declared.name(), type.asSummaryString(), MAX_TIME_PRECISION));
      }
    }
  }

  @Override
  public int sessions() {
    return declared.connections();
  }

  @Override
  public Session open() throws IOException {
    Retrying connection = new Retrying(declared.server(), declared.retryLimit());
    try {
      Binding binding = connection.run("open " + declared.name(), declared::bind);
      return new Batches(this, binding, connection);
    } catch (IOException | RuntimeException e) {
      connection.close();
      throw e;
    }
  }
}
