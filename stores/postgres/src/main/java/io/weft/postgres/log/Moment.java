package io.weft.postgres.log;

import io.weft.core.store.Workers;
import io.weft.postgres.Link;
import java.io.InterruptedIOException;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.Set;

/**
 * Which transactions a statement sees: its MVCC snapshot. The log gives an id's lower 32 bits, so
 * ids are compared as the server compares them, on a circle.
 *
 * @param xmax the first id that had not ended
 * @param running the earlier ones that had not ended either
 * @param lsn all that it sees were committed before this position
 */
record Moment(int xmax, Set<Integer> running, long lsn) {

  /** That of the link's transaction if it is repeatable, and otherwise of this very statement. */
  static Moment of(Link link) throws SQLException {
    List<String> row =
        link.query("SELECT txid_current_snapshot(), pg_current_wal_insert_lsn()").get(0);
    return parse(row.get(0), Lsn.parse(row.get(1)));
  }

  /** Reads {@code xmin:xmax:id,id}. */
  static Moment parse(String snapshot, long lsn) {
    List<Integer> ids =
        Arrays.stream(snapshot.split("[:,]")).map(id -> (int) Long.parseLong(id)).toList();
    return new Moment(ids.get(1), Set.copyOf(ids.subList(2, ids.size())), lsn);
  }

  /**
   * The first moment that sees a transaction of the log. A commit is logged before it shows, and
   * much before if it waits for a standby.
   */
  static Moment seeing(Link link, int xid) throws SQLException, InterruptedIOException {
    Moment now = of(link);
    while (!now.sees(xid)) {
      pause();
      now = of(link);
    }
    return now;
  }

  /** Waits a little for other transactions. */
  static void pause() throws InterruptedIOException {
    try {
      Thread.sleep(20);
    } catch (InterruptedException e) {
      throw Workers.interrupted();
    }
  }

  /** Whether it sees this transaction, which has been committed by now. */
  boolean sees(int xid) {
    return xid - xmax < 0 && !running.contains(xid);
  }

  boolean seesTheSameAs(Moment other) {
    return xmax == other.xmax && running.equals(other.running);
  }
}
