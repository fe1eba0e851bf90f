package io.weft.sql.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;

/** What a streaming query has emitted so far. A restart rewinds it to the checkpoint. */
public final class Changes {

  private final List<Row> rows = new ArrayList<>();
  private boolean failing;
  Job job;

  Changes() {}

  public Job job() {
    return job;
  }

  public synchronized List<Row> rows() {
    return List.copyOf(rows);
  }

  /** Each change as in {@code +I[1, a]}. */
  public List<String> all() {
    return rows().stream()
        .map(row -> row.getKind().shortString() + "[" + values(row) + "]")
        .toList();
  }

  /** Waits for at least {@code count} changes, and returns {@link #all()}. */
  public List<String> await(int count) {
    job.await(() -> size() >= count);
    return all();
  }

  /** The rows that the changes add up to. Fails if one retracts a row that is not there. */
  public List<String> fold() {
    List<String> table = new ArrayList<>();
    for (Row row : rows()) {
      if (row.getKind() == RowKind.INSERT || row.getKind() == RowKind.UPDATE_AFTER) {
        table.add(values(row));
      } else {
        assertThat(table.remove(values(row))).as("%s retracts an earlier row", row).isTrue();
      }
    }
    return table;
  }

  /** A row's values, as in {@code 1, a, null}. */
  public static String values(Row row) {
    Object[] values = new Object[row.getArity()];
    Arrays.setAll(values, row::getField);
    String text = Row.of(values).toString();
    return text.substring("+I[".length(), text.length() - 1);
  }

  /** Makes the query fail, once, on its next change. */
  public synchronized void failOnce() {
    failing = true;
  }

  synchronized void add(Row row) {
    if (failing) {
      failing = false;
      throw new IllegalStateException("The test asked for a failure.");
    }
    rows.add(row);
  }

  synchronized int size() {
    return rows.size();
  }

  synchronized void rewind(int size) {
    rows.subList(Math.min(size, rows.size()), rows.size()).clear();
  }
}
