package io.weft.sql;

import io.weft.paimon.JoinQuery;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.procedure.ProcedureContext;
import org.apache.paimon.catalog.Catalog;
import org.apache.paimon.catalog.Identifier;
import org.apache.paimon.flink.procedure.ProcedureBase;
import org.apache.paimon.table.FileStoreTable;

/** {@code CALL sys.weft_join_query('db.table', 'trino')} gives a {@link JoinQuery}. */
public final class JoinQueryProcedure extends ProcedureBase {

  @Override
  public String identifier() {
    return "weft_join_query";
  }

  @SuppressWarnings("unused") // Flink passes the context to every procedure.
  public String[] call(ProcedureContext context, String table, String engine)
      throws Catalog.TableNotExistException {
    if (!(table(table) instanceof FileStoreTable stored)) {
      throw new ValidationException(
          "Cannot write the join's query for "
              + table
              + ": it is not an ordinary table. Name one.");
    }
    return new String[] {JoinQuery.of(Identifier.fromString(table), stored, engine)};
  }
}
