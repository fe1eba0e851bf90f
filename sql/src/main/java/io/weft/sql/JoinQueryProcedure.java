package io.weft.sql;

import io.weft.paimon.JoinQuery;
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
    Identifier name = Arguments.name(table);
    FileStoreTable stored = Arguments.table(catalog, name, "write the join's query for");
    return new String[] {JoinQuery.of(name, stored, String.valueOf(engine))};
  }
}
