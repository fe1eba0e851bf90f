package io.weft.paimon.write;

import io.weft.core.library.Library;
import io.weft.paimon.WideLayout;
import java.lang.reflect.Field;
import org.apache.flink.table.procedure.ProcedureContext;
import org.apache.paimon.flink.action.ActionBase;
import org.apache.paimon.flink.action.TableActionBase;
import org.apache.paimon.flink.procedure.CompactProcedure;
import org.apache.paimon.table.FileStoreTable;

/**
 * Paimon's {@code sys.compact}. On a wide table its job compacts as Weft's writers do, so it
 * outlasts their compactions, a purge and a truncation.
 */
public final class SharedCompaction extends CompactProcedure {

  @Override
  protected String[] execute(ProcedureContext context, ActionBase action, String jobName)
      throws Exception {
    // The action has opened the table through a catalog of its own.
    Field field = Library.PAIMON.field(TableActionBase.class, "table");
    if (field.get(action) instanceof FileStoreTable table
        && WideLayout.isCurrent(table.options())) {
      field.set(action, MergingTable.of(table));
    }
    return super.execute(context, action, jobName);
  }
}
