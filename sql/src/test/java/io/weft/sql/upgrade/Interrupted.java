package io.weft.sql.upgrade;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.changelog.derive.DerivedLog;
import io.weft.core.port.ChangeLog;
import io.weft.core.store.Limits;
import io.weft.paimon.read.PaimonQuery;
import io.weft.sql.testing.Direct;
import io.weft.sql.testing.Lake;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.io.SimpleVersionedSerialization;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.runtime.operators.testutils.MockEnvironment;
import org.apache.flink.streaming.util.MockStreamingRuntimeContext;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.Row;

/**
 * A changelog that one release stops inside its first rows, and again inside a commit. Such a
 * position counts changes, so a later release must deal keys to the same shards and read them in
 * the same order. No job can be stopped at a given change, so this reads the log itself.
 */
final class Interrupted {
  private static final int KEYS = 500;
  private static final List<Integer> STOPS = List.of(KEYS / 2, KEYS + KEYS / 2);

  private final Lake lake;
  private final Direct stock;

  Interrupted(Lake lake) {
    this.lake = lake;
    stock = new Direct(lake, "stock");
  }

  /** Leaves the table, and for each stop its positions and what had been emitted. */
  void begin() throws Exception {
    lake.batch()
        .execute(
            "CREATE TABLE stock (id INT PRIMARY KEY NOT ENFORCED, n INT) WITH ('bucket' = '2')");
    setAll(1);
    stop(log());
  }

  private <P> void stop(ChangeLog<P> log) throws Exception {
    List<P> start = log.start(new ChangeLog.Readers(1, true, true));
    setAll(2);
    for (int stop : STOPS) {
      List<String> emitted = new ArrayList<>();
      List<P> positions = read(log, start, emitted, () -> emitted.size() >= stop);
      assertThat(emitted).hasSize(stop);
      DataOutputSerializer out = new DataOutputSerializer(1);
      SimpleVersionedSerialization.writeVersionAndSerializeList(log.positions(), positions, out);
      Files.write(file("positions", stop), out.getCopyOfBuffer());
      Files.write(file("emitted", stop), emitted);
    }
  }

  /** Reads on from each stop, and checks that every change has come once. */
  void goOn() throws Exception {
    stock.commit(Row.of(-1, 3));
    resume(log());
  }

  private <P> void resume(ChangeLog<P> log) throws IOException {
    String last = "-1: 3";
    List<String> all = new ArrayList<>(List.of(last));
    IntStream.range(0, KEYS).forEach(id -> all.addAll(List.of(id + ": 1", id + ": 1 to 2")));
    for (int stop : STOPS) {
      List<String> emitted = new ArrayList<>(Files.readAllLines(file("emitted", stop)));
      List<P> positions =
          SimpleVersionedSerialization.readVersionAndDeserializeList(
              log.positions(),
              new DataInputDeserializer(Files.readAllBytes(file("positions", stop))));
      read(log, positions, emitted, () -> emitted.contains(last));
      assertThat(emitted).containsExactlyInAnyOrderElementsOf(all);
    }
  }

  private void setAll(int n) throws Exception {
    stock.commit(IntStream.range(0, KEYS).mapToObj(id -> Row.of(id, n)).toArray(Row[]::new));
  }

  private Path file(String kind, int stop) {
    return lake.directory().resolve(kind + "-" + stop);
  }

  private ChangeLog<?> log() {
    Limits usual = Limits.of(new Configuration());
    return DerivedLog.of(
        new PaimonQuery(lake.table("stock"), new int[][] {{0}, {1}}, List.of()).history(),
        usual,
        usual);
  }

  /** Adds changes to {@code emitted} until there are {@code enough}, and returns the positions. */
  private static <P> List<P> read(
      ChangeLog<P> log, List<P> from, List<String> emitted, BooleanSupplier enough) {
    List<P> end = new ArrayList<>();
    assertThatThrownBy(
            () -> {
              try (MockEnvironment task = MockEnvironment.builder().build()) {
                log.read(from, new Collector<>(task, emitted, enough, end));
              }
            })
        .hasStackTraceContaining("Enough.");
    return end;
  }

  private record Collector<P>(
      MockEnvironment environment, List<String> emitted, BooleanSupplier enough, List<P> end)
      implements ChangeLog.Output<P> {
    @Override
    public void change(RowData before, RowData after) {
      emitted.add(
          after.getInt(0)
              + ": "
              + (before == null ? "" : before.getInt(1) + " to ")
              + after.getInt(1));
    }

    @Override
    public boolean isFull() {
      return enough.getAsBoolean();
    }

    @Override
    public void reached(List<P> positions) throws InterruptedIOException {
      if (isFull()) {
        end.addAll(positions);
        throw new InterruptedIOException("Enough.");
      }
    }

    @Override
    public void pastSnapshot() {}

    @Override
    public Optional<List<P>> checkpointed() {
      return Optional.empty();
    }

    @Override
    public RuntimeContext task() {
      return new MockStreamingRuntimeContext(1, 0, environment);
    }
  }
}
