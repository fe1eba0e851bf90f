package io.weft.changelog.derive;

import io.weft.core.feed.Shard;
import io.weft.core.feed.Sharding;
import io.weft.core.port.Buckets;
import io.weft.core.port.ChangeLog;
import io.weft.core.port.Commit;
import io.weft.core.port.TableHistory;
import io.weft.core.port.TableHistory.Mark;
import io.weft.core.row.RowShape;
import io.weft.core.store.Allowance;
import io.weft.core.store.Budget;
import io.weft.core.store.Host;
import io.weft.core.store.Limits;
import io.weft.core.store.Room;
import io.weft.core.store.StoreLayout;
import io.weft.core.store.Workers;
import java.io.IOException;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.streaming.api.operators.Output;
import org.apache.flink.streaming.api.operators.StreamingRuntimeContext;
import org.apache.flink.table.types.logical.RowType;
import org.codehaus.commons.compiler.io.Readers;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The changelog of a table that keeps its history. Before-images come from a local replica, which
 * is in no checkpoint: a reader builds it from the commit at which its oldest slice stands.
 *
 * <p>A replica that outgrows memory is built again in the same way, on disk.
 */
public final class DerivedLog implements ChangeLog<Position> {
  private static final long serialVersionUID = 1L;
  private static final Logger LOG = LoggerFactory.getLogger(DerivedLog.class);

  private final TableHistory history;
  private final Limits table;
  private final Limits job;

  /** The readers of one log share the table's caps. */
  private final String id = UUID.randomUUID().toString();

  private DerivedLog(TableHistory history, Limits table, Limits job) {
    this.history = history;
    this.table = table;
    this.job = job;
  }

  /** The log of a history, under the table's and the job's budgets. */
  public static ChangeLog<?> of(TableHistory history, Limits table, Limits job) {
    return new DerivedLog(history, table, job);
  }

  @Override
  public String name() {
    return history.name();
  }

  @Override
  public RowType type() {
    return history.type();
  }

  @Override
  public SimpleVersionedSerializer<Position> positions() {
    return new Position.Format();
  }

  @Override
  public List<Position> start(Readers readers) throws IOException {
    Mark mark = history.start();
    history.release(mark);
    return IntStream.range(0, Position.SHARDS).mapToObj(shard -> Position.at(shard, mark)).toList();
  }

  @Override
  public void release(List<Position> positions) throws IOException {
    history.release(Position.oldest(positions));
  }

  @Override
  public void read(List<Position> slices, Output<Position> output) throws IOException {
    Ledger ledger = new Ledger(name(), slices, output);
    RowShape states = history.states();
    Sharding sharding =
        new Sharding(
            history.buckets(ledger.oldest().plan()), new StoreLayout(states, states.primaryKey()));
    Buckets.Range buckets = bucketsOf(slices, sharding);
    Host host = Host.of((StreamingRuntimeContext) output.task());
    try (Allowance allowance = Allowance.open(id, table, job, host)) {
      Room room = allowance.newRoom();
      boolean onDisk = false;
      while (true) {
        TableHistory.Cursor cursor = history.open(ledger.oldest(), buckets);
        try (Deriver deriver = new Deriver(states, sharding, cursor, ledger, room, onDisk)) {
          followUntilWorn(cursor, deriver, ledger, output);
        } catch (Budget.Exceeded e) {
          if (onDisk) {
            throw new IOException(
                String.format(
                    "Cannot keep the before-images of %s: they outgrow %s. Raise it, select fewer"
                        + " columns, or read with more TaskManagers.",
                    name(), e.getMessage()),
                e);
          }
          LOG.info("{} is larger than {}. Loading it to local disk.", name(), e.getMessage());
          ledger.flush();
          onDisk = true;
        }
      }
    }
  }

  private void followUntilWorn(
      TableHistory.Cursor cursor, Deriver deriver, Ledger ledger, Output<Position> output)
      throws IOException {
    deriver.load();
    output.pastSnapshot();
    do {
      ledger.begin(awaitCommit(cursor));
      cursor.advance(deriver);
      ledger.end();
    } while (!deriver.isWorn());
  }

  private Commit awaitCommit(TableHistory.Cursor cursor) throws IOException {
    Optional<Commit> next = cursor.peek();
    for (; next.isEmpty(); next = cursor.peek()) {
      try {
        Thread.sleep(history.pollInterval().toMillis());
      } catch (InterruptedException e) {
        throw Workers.interrupted();
      }
    }
    return next.get();
  }

  private static Buckets.Range bucketsOf(List<Position> slices, Sharding sharding) {
    IntSummaryStatistics shards = slices.stream().mapToInt(Position::shard).summaryStatistics();
    return new Buckets.Range(
        sharding.bucketsOf(new Shard(shards.getMin(), Position.SHARDS)).first(),
        sharding.bucketsOf(new Shard(shards.getMax(), Position.SHARDS)).last());
  }
}
