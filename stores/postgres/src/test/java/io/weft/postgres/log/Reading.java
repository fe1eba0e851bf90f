package io.weft.postgres.log;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.weft.core.port.ChangeLog;
import io.weft.core.store.Workers;
import io.weft.postgres.Server;
import io.weft.postgres.read.PostgresQuery;
import io.weft.postgres.table.DeclaredTable;
import io.weft.postgres.table.TableName;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.awaitility.Awaitility;

/** A read of a changelog of {@code t (id STRING, v INT)}, which a test can hold up and cut off. */
final class Reading implements ChangeLog.Output<Position>, AutoCloseable {
  private static final int BATCH = 10;

  /** The changes up to the last position, each as in {@code a=1 > a=2}. */
  final List<String> changes = Collections.synchronizedList(new ArrayList<>());

  private final List<String> batch = new ArrayList<>();
  private final Semaphore resumed = new Semaphore(0);
  private final CompletableFuture<Throwable> outcome = new CompletableFuture<>();
  private final ChangeLog<Position> log;
  private final Thread thread;
  private volatile int holdAt;
  private volatile boolean held;
  private volatile boolean inLog;
  private volatile List<Position> positions;
  private volatile List<Position> checkpointed;

  /** Starts it. It is held up at the first position after so many changes. */
  Reading(ChangeLog<Position> log, List<Position> from, int holdAt) {
    this.log = log;
    this.holdAt = holdAt;
    this.positions = from;
    this.thread =
        Workers.start(
            "reading", () -> outcome.complete(catchThrowable(() -> log.read(from, this))));
  }

  Reading(ChangeLog<Position> log, List<Position> from) {
    this(log, from, Integer.MAX_VALUE);
  }

  static PostgresQuery query(Server server, String table) {
    RowType type =
        (RowType)
            DataTypes.ROW(
                    DataTypes.FIELD("id", DataTypes.STRING().notNull()),
                    DataTypes.FIELD("v", DataTypes.INT()))
                .getLogicalType();
    DeclaredTable declared =
        new DeclaredTable(
            server,
            TableName.parse(table),
            type,
            List.of("id"),
            List.of(),
            null,
            false,
            2,
            Duration.ofSeconds(20));
    return new PostgresQuery(declared, List.of(0, 1), List.of(), 7);
  }

  static String show(RowData row) {
    return row == null ? "" : row.getString(0) + "=" + row.getInt(1);
  }

  static void await(Callable<Boolean> condition) {
    Awaitility.await()
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(10))
        .atMost(Duration.ofMinutes(1))
        .until(condition);
  }

  /** Fails at once if the read does. */
  Reading until(Callable<Boolean> condition) {
    await(() -> {
      assertThat(outcome.getNow(null)).isNull();
      return condition.call();
    });
    return this;
  }

  List<String> awaitChanges(int count) {
    return List.copyOf(until(() -> changes.size() >= count).changes);
  }

  Reading awaitHeld() {
    return until(() -> held);
  }

  Reading awaitLog() {
    return until(() -> inLog);
  }

  void resume() {
    holdAt = Integer.MAX_VALUE;
    resumed.release();
  }

  /** What the read ends with, or null if its slices have ended. */
  Throwable awaitEnd() {
    await(outcome::isDone);
    return outcome.join();
  }

  /** The last positions, by way of their bytes. */
  List<Position> positions() throws IOException {
    List<Position> copies = new ArrayList<>();
    for (Position position : positions) {
      copies.add(
          log.positions()
              .deserialize(log.positions().getVersion(), log.positions().serialize(position)));
    }
    return copies;
  }

  List<Position> checkpoint() throws IOException {
    checkpointed = positions();
    return checkpointed;
  }

  @Override
  public void change(RowData before, RowData after) {
    batch.add((show(before) + " > " + show(after)).strip());
  }

  @Override
  public boolean isFull() {
    return batch.size() >= BATCH;
  }

  @Override
  public void reached(List<Position> reached) throws InterruptedIOException {
    positions = List.copyOf(reached);
    changes.addAll(batch);
    batch.clear();
    if (changes.size() >= holdAt) {
      held = true;
      try {
        resumed.acquire();
      } catch (InterruptedException e) {
        throw Workers.interrupted();
      }
    }
  }

  @Override
  public void pastSnapshot() {
    inLog = true;
  }

  @Override
  public Optional<List<Position>> checkpointed() {
    return Optional.ofNullable(checkpointed);
  }

  @Override
  public RuntimeContext task() {
    throw new UnsupportedOperationException();
  }

  @Override
  public void close() {
    Workers.stop(List.of(thread));
  }
}
