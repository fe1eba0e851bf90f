package io.weft.changelog.derive;

import io.weft.core.port.ChangeLog;
import io.weft.core.port.Commit;
import io.weft.core.port.TableHistory.Mark;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.Arrays;
import java.util.List;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/**
 * Counts each shard's changes, and drops those that it has emitted before. So shards at different
 * positions can share one pass over the history, from the oldest of them.
 */
final class Ledger {
  private static final long ALL = Long.MAX_VALUE;

  private final String name;
  private final ChangeLog.Output<Position> output;
  private final Position[] positions;

  /** By shard: its index in the other arrays, or -1 if it is another reader's. */
  private final int[] slots = new int[Position.SHARDS];

  /** In the current pass: the changes that have come, and how many of the first to drop. */
  private final long[] counts;

  private final long[] dropped;
  private Commit commit;

  Ledger(String name, List<Position> first, ChangeLog.Output<Position> output) {
    this.name = name;
    this.output = output;
    this.positions = first.toArray(Position[]::new);
    this.counts = new long[positions.length];
    this.dropped = new long[positions.length];
    this.commit = oldest().commit();
    Arrays.fill(slots, -1);
    for (int slot = 0; slot < positions.length; slot++) {
      slots[positions[slot].shard()] = slot;
    }
  }

  Mark oldest() {
    return Position.oldest(Arrays.asList(positions));
  }

  int slotOf(int shard) {
    return slots[shard];
  }

  /** Begins the pass over the rows of the {@link #oldest} commit. */
  void beginRows() {
    commit = oldest().commit();
    Arrays.fill(counts, 0);
    Arrays.setAll(dropped, i -> positions[i].mark().withRows() ? positions[i].emitted() : ALL);
  }

  /** Begins the pass over the next commit's changes. */
  void begin(Commit next) throws IOException {
    commit = next;
    Arrays.fill(counts, 0);
    for (int slot = 0; slot < positions.length; slot++) {
      Position position = positions[slot];
      Commit done = position.mark().commit();
      boolean behind = done.id() < next.id();
      dropped[slot] = behind ? position.emitted() : ALL;
      boolean known = behind ? position.emitted() > 0 : done.id() == next.id();
      if (known && !next.identity().equals(behind ? position.reading() : done.identity())) {
        throw new IOException(
            String.format(
                "Cannot follow %s at commit %d: it is not the one that was read before, as after a"
                    + " rollback. Start the query anew, without its state.",
                name, next.id()));
      }
    }
  }

  void change(int slot, @Nullable RowData before, @Nullable RowData after)
      throws InterruptedIOException {
    if ((before != null || after != null) && ++counts[slot] > dropped[slot]) {
      output.change(before, after);
      if (output.isFull()) {
        flush();
      }
    }
  }

  /** Emits the changes so far, in the middle of a pass. */
  void flush() throws InterruptedIOException {
    for (int slot = 0; slot < positions.length; slot++) {
      Position was = positions[slot];
      if (counts[slot] > dropped[slot] && counts[slot] > was.emitted()) {
        positions[slot] = new Position(was.shard(), was.mark(), commit.identity(), counts[slot]);
      }
    }
    output.reached(Arrays.asList(positions));
  }

  /** Ends a pass. */
  void end() throws InterruptedIOException {
    Mark mark = new Mark(positions[0].mark().plan(), commit, false);
    for (int slot = 0; slot < positions.length; slot++) {
      if (dropped[slot] != ALL) {
        positions[slot] = Position.at(positions[slot].shard(), mark);
      }
    }
    Arrays.fill(counts, 0);
    flush();
  }
}
