package io.weft.changelog;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.port.ChangeLog;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.streaming.api.operators.Output;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.RowType;
import org.codehaus.commons.compiler.io.Readers;

/**
 * A log in two phases. In the first, each of four slices inserts its own keys with the value 0. In
 * the second, one slice raises every key's value to 1 and then to 2. A row is {@code (key, value)}.
 */
record Counting(String id) implements ChangeLog<Counting.At> {
  static final int SLICES = 4;
  static final int KEYS = 2000;

  /** By id: how many steps each slice may take. */
  static final Map<String, AtomicInteger> ALLOWED = new ConcurrentHashMap<>();

  /** By id: what the log has been told that it may let go. */
  static final Map<String, List<At>> RELEASED = new ConcurrentHashMap<>();

  /** The second phase's slice is -1. */
  record At(int slice, int steps) {
    int total() {
      return slice < 0 ? 2 * KEYS : KEYS / SLICES;
    }
  }

  @Override
  public String name() {
    return "counting";
  }

  @Override
  public RowType type() {
    return RowType.of(new IntType(), new IntType());
  }

  @Override
  public List<At> start(Readers readers) {
    assertThat(readers.aligned()).isTrue();
    return IntStream.range(0, SLICES).mapToObj(slice -> new At(slice, 0)).toList();
  }

  @Override
  public List<At> next(List<At> ended) {
    assertThat(ended).map(At::slice).containsExactly(0, 1, 2, 3);
    return List.of(new At(-1, 0));
  }

  @Override
  public void release(List<At> positions) {
    RELEASED.put(id, positions);
  }

  @Override
  public void read(List<At> slices, Output<At> output) throws IOException {
    List<At> now = new ArrayList<>(slices);
    boolean log = slices.get(0).slice < 0;
    if (log) {
      output.pastSnapshot();
    }
    while (log || now.stream().anyMatch(at -> at.steps < at.total())) {
      boolean moved = false;
      for (int i = 0; i < now.size(); i++) {
        At at = now.get(i);
        if (at.steps < Math.min(at.total(), ALLOWED.get(id).get())) {
          step(at, output);
          now.set(i, new At(at.slice, at.steps + 1));
          moved = true;
        }
      }
      output.reached(now);
      LockSupport.parkNanos(moved ? 0 : 1_000_000);
    }
  }

  private static void step(At at, Output<At> output) {
    if (at.slice >= 0) {
      output.change(null, GenericRowData.of(at.steps * SLICES + at.slice, 0));
      return;
    }
    RowData before = GenericRowData.of(at.steps % KEYS, at.steps / KEYS, 7);
    // It differs only beyond the query's columns.
    output.change(GenericRowData.of(at.steps % KEYS, at.steps / KEYS, 6), before);
    output.change(before, GenericRowData.of(at.steps % KEYS, at.steps / KEYS + 1));
  }

  @Override
  public SimpleVersionedSerializer<At> positions() {
    return new SimpleVersionedSerializer<>() {
      @Override
      public int getVersion() {
        return 3;
      }

      @Override
      public byte[] serialize(At at) {
        return ByteBuffer.allocate(8).putInt(at.slice).putInt(at.steps).array();
      }

      @Override
      public At deserialize(int version, byte[] bytes) {
        assertThat(version).isEqualTo(3);
        return new At(ByteBuffer.wrap(bytes).getInt(0), ByteBuffer.wrap(bytes).getInt(4));
      }
    };
  }
}
