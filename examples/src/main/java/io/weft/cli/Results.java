package io.weft.cli;

import static org.apache.flink.table.api.config.TableConfigOptions.DISPLAY_MAX_COLUMN_WIDTH;

import java.io.PrintWriter;
import java.util.List;
import org.apache.flink.table.api.ResultKind;
import org.apache.flink.table.api.internal.TableResultImpl;
import org.apache.flink.table.api.internal.TableResultInternal;
import org.apache.flink.table.utils.print.PrintStyle;

/** Prints what a statement returns, and waits for its job if it has one. */
final class Results {
  private Results() {}

  static void print(Session session, TableResultInternal result, PrintWriter out) {
    // Of the statements that start a job, Flink keeps a plan only for a query.
    boolean query = result.getCachedPlan() != null;
    boolean write = !query && result.getJobClient().isPresent();
    if (!write && result.getResultKind() == ResultKind.SUCCESS_WITH_CONTENT) {
      style(session, result, query).print(result.collectInternal(), out);
      out.println();
      out.flush();
    }
    result.getJobClient().map(session::job).ifPresent(Job::await);
  }

  private static PrintStyle style(Session session, TableResultInternal result, boolean query) {
    if (query && !session.isStreaming()) {
      return fitted(session, result);
    }
    // EXPLAIN and SHOW CREATE return one text of many lines, under this name.
    if (!query && result.getResolvedSchema().getColumnNames().equals(List.of("result"))) {
      return PrintStyle.rawContent(result.getRowDataToStringConverter());
    }
    // Flink's own style prints a stream as it arrives, with the op column.
    return ((TableResultImpl) result).getPrintStyle();
  }

  /** A batch result is complete before it is printed, so its columns can be as wide as its data. */
  private static PrintStyle fitted(Session session, TableResultInternal result) {
    return PrintStyle.tableauWithDataInferredColumnWidths(
        result.getResolvedSchema(),
        result.getRowDataToStringConverter(),
        session.config().getOptional(DISPLAY_MAX_COLUMN_WIDTH).orElse(Integer.MAX_VALUE),
        /* printNullAsEmpty= */ false,
        /* printRowKind= */ false);
  }
}
