package io.weft.clickhouse.write;

import io.weft.clickhouse.server.Column;
import io.weft.clickhouse.server.Link;
import io.weft.clickhouse.server.Sql;
import io.weft.clickhouse.server.StoredTable;
import java.io.IOException;
import java.math.BigInteger;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * Rising versions for a ReplacingMergeTree: microseconds of the server's clock, and always above
 * all that the table held at the start. So they rise for each key whichever subtask or job had it
 * before, and a clock that was set back does no harm.
 */
final class Versions {
  /** Clears the batches that an earlier attempt still has on their way or in its checkpoint. */
  private static final long MARGIN = 4L * Delivery.MOST_HELD;

  private final long startNanos = System.nanoTime();
  private final long startMicros;
  private long last;

  /**
   * @param second the server's clock, rounded down
   * @param highest the table's highest version
   */
  Versions(long second, long highest, int attempt) {
    startMicros = TimeUnit.SECONDS.toMicros(second);
    last = Math.max(highest, TimeUnit.SECONDS.toMicros(second + 1)) + MARGIN * (attempt + 1);
  }

  static Versions above(Link link, StoredTable table, Column column, int attempt)
      throws IOException {
    List<String> row =
        link.select(
                table.name().quoted(), "toUInt32(now())", "max(" + Sql.name(column.name()) + ")")
            .get(0);
    BigInteger highest = new BigInteger(row.get(1));
    if (highest.bitLength() > Long.SIZE - 2) {
      throw table.refusal(
          "it holds the version %s, which leaves too little room above. Write `%s` in the insert.",
          highest, column.name());
    }
    return new Versions(Long.parseLong(row.get(0)), highest.longValue(), attempt);
  }

  /** The first of two new versions. */
  long nextPair() {
    long now = startMicros + TimeUnit.NANOSECONDS.toMicros(System.nanoTime() - startNanos);
    last = Math.max(last + 1, now) + 1;
    return last - 1;
  }
}
