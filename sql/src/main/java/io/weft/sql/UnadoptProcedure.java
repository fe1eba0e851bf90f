package io.weft.sql;

import io.weft.paimon.WideLayout;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.procedure.ProcedureContext;
import org.apache.paimon.flink.procedure.ProcedureBase;

/**
 * {@code CALL sys.weft_unadopt('db.t')} puts back the table that {@link AdoptProcedure} replaced.
 */
public final class UnadoptProcedure extends ProcedureBase {

  @Override
  public String identifier() {
    return "weft_unadopt";
  }

  public String[] call(ProcedureContext context, String table) throws Exception {
    AdoptedNames names = AdoptedNames.of(catalog, table);
    if (!names.isInterrupted()) {
      if (!names.exists(names.original())
          || !WideLayout.isWide(catalog.getTable(names.name()).options())) {
        throw new ValidationException(
            String.format(
                "Cannot unadopt %s: it is no wide table with its original, %s, beside it.",
                table, names.original().getFullName()));
      }
      names.checkFree(names.wide(), "unadopt");
    }
    names.swap(names.wide(), names.original());
    return new String[] {"The wide table is now " + names.wide().getFullName()};
  }
}
