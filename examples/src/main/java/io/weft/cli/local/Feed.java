package io.weft.cli.local;

import java.util.Iterator;
import java.util.function.Consumer;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.table.data.RowData;

/** The rows of a local source table. They are not replayed, so the job must not restart. */
@FunctionalInterface
public interface Feed {
  /** The share of the rows that one subtask emits. */
  Reader open(int subtask, int parallelism);

  /** Called on the task's thread, so it must not block. */
  @FunctionalInterface
  interface Reader {
    /** Emits at most one row, and says whether more follow now, later or never. */
    InputStatus poll(Consumer<RowData> out);
  }

  static Reader reading(Iterator<? extends RowData> rows) {
    return out -> {
      if (!rows.hasNext()) {
        return InputStatus.END_OF_INPUT;
      }
      out.accept(rows.next());
      return InputStatus.MORE_AVAILABLE;
    };
  }
}
