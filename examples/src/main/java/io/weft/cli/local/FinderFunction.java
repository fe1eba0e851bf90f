package io.weft.cli.local;

import java.util.Collection;
import java.util.function.Function;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.functions.FunctionContext;
import org.apache.flink.table.functions.LookupFunction;

/** A finder as a Flink lookup function. Public only because Flink's generated code calls it. */
public final class FinderFunction extends LookupFunction {
  private static final long serialVersionUID = 1;

  private final Shared<Finder> finder;
  private transient Function<RowData, Collection<RowData>> rows;

  FinderFunction(Shared<Finder> finder) {
    this.finder = finder;
  }

  @Override
  public void open(FunctionContext context) {
    TaskInfo task = context.getTaskInfo();
    rows = finder.get().open(task.getIndexOfThisSubtask(), task.getNumberOfParallelSubtasks());
  }

  @Override
  public Collection<RowData> lookup(RowData key) {
    return rows.apply(key);
  }
}
