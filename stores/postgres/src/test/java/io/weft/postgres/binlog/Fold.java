package io.weft.postgres.binlog;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.port.ChangeLog;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;

/**
 * The rows that a changelog adds up to. As in a job, only what has been reached outlives a read.
 */
final class Fold implements ChangeLog.Output<Position> {
  final List<String> rows = new ArrayList<>();
  final List<String> changes = new ArrayList<>();
  final Map<Integer, Position> positions = new TreeMap<>();
  private final Binlog log;
  private final List<String[]> pending = new ArrayList<>();
  private Predicate<Fold> until;
  boolean pastSnapshot;

  private static final class Stop extends InterruptedIOException {
    private static final long serialVersionUID = 1L;
  }

  Fold(Binlog log) throws IOException {
    this.log = log;
    log.start(new ChangeLog.Readers(1, true, true)).forEach(p -> positions.put(p.shard(), p));
  }

  /** Restores some shards from their serialized positions, and reads until the condition holds. */
  void read(Predicate<Integer> shards, Subscription.Opener opener, Predicate<Fold> until)
      throws IOException {
    this.until = until;
    pending.clear();
    pastSnapshot = false;
    List<Position> restored = new ArrayList<>();
    for (Position position : positions.values()) {
      if (shards.test(position.shard())) {
        restored.add(log.positions().deserialize(1, log.positions().serialize(position)));
      }
    }
    try {
      log.read(restored, this, opener, Duration.ofMillis(200));
    } catch (Stop expected) {
      // The read ends in no other way.
    }
  }

  @Override
  public void change(RowData before, RowData after) {
    if (!Objects.equals(text(before), text(after))) {
      pending.add(new String[] {text(before), text(after)});
    }
  }

  private String text(RowData row) {
    return row == null
        ? null
        : String.join(
            ", ",
            IntStream.range(0, log.type().getFieldCount())
                .mapToObj(i -> String.valueOf(((GenericRowData) row).getField(i)))
                .toList());
  }

  @Override
  public boolean isFull() {
    return pending.size() >= 2;
  }

  @Override
  public void reached(List<Position> reached) throws InterruptedIOException {
    for (String[] change : pending) {
      changes.add(change[0] + " > " + change[1]);
      assertThat(change[0] == null || rows.remove(change[0])).as("retracts %s", change[0]).isTrue();
      if (change[1] != null) {
        assertThat(rows).doesNotContain(change[1]);
        rows.add(change[1]);
      }
    }
    pending.clear();
    reached.forEach(position -> positions.put(position.shard(), position));
    stopIfDue();
  }

  @Override
  public void pastSnapshot() throws InterruptedIOException {
    pastSnapshot = true;
    stopIfDue();
  }

  private void stopIfDue() throws Stop {
    if (until.test(this)) {
      throw new Stop();
    }
  }

  @Override
  public Optional<List<Position>> checkpointed() {
    return Optional.empty();
  }

  @Override
  public RuntimeContext task() {
    throw new UnsupportedOperationException();
  }
}
