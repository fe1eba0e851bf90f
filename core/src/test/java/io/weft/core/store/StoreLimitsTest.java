package io.weft.core.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.weft.core.row.Key;
import io.weft.core.row.KeyFormat;
import io.weft.core.row.RowEncoder;
import io.weft.core.row.RowShape;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongFunction;
import java.util.stream.LongStream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.VarCharType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Sizes far beyond the usual, in memory and on disk. */
class StoreLimitsTest {
  private static final RowType PAIR = RowType.of(new BigIntType(false), VarCharType.STRING_TYPE);

  @TempDir Path directory;

  @Test
  void aBudgetThatTheHeapCannotHoldIsRefused() {
    Limits none = new Limits(null, null, null);
    Limits all = new Limits(Runtime.getRuntime().maxMemory(), null, null);
    Host host = new Host("job", all, List.of(directory), Clock.systemUTC());

    assertThatThrownBy(() -> Allowance.open("items", none, none, host))
        .hasMessageContainingAll("'weft.cache.memory'", "less than this TaskManager's heap");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aRowAndItsKeyCanTakeMegabytes(boolean onDisk) throws IOException {
    LongFunction<RowData> rows =
        id -> GenericRowData.of(id, StringData.fromString(id + "x".repeat(5 << 20)));
    StoreLayout layout = new StoreLayout(new RowShape(PAIR, 2, List.of(0)), List.of(1));
    try (RowStore store = load(layout, onDisk, 2, rows)) {
      assertThat(find(store, layout, rows.apply(1))).map(row -> row.getLong(0)).containsExactly(1L);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aRowCanHaveTwoThousandColumns(boolean onDisk) throws IOException {
    RowType type =
        RowType.of(Collections.nCopies(2000, new BigIntType(false)).toArray(LogicalType[]::new));
    LongFunction<RowData> rows =
        id -> GenericRowData.of(LongStream.range(id, id + 2000).boxed().toArray());
    StoreLayout layout = new StoreLayout(new RowShape(type, 2000, List.of(0)), List.of(0));
    try (RowStore store = load(layout, onDisk, 3, rows)) {
      assertThat(find(store, layout, rows.apply(2)))
          .map(row -> row.getLong(1999))
          .containsExactly(2001L);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aKeyCanHaveHalfAMillionRows(boolean onDisk) throws IOException {
    LongFunction<RowData> rows = id -> GenericRowData.of(id, StringData.fromString("same"));
    StoreLayout layout = new StoreLayout(new RowShape(PAIR, 2, List.of()), List.of(1));
    try (RowStore store = load(layout, onDisk, 500_000, rows)) {
      assertThat(find(store, layout, rows.apply(0)).stream().mapToLong(row -> row.getLong(0)).sum())
          .isEqualTo(500_000L * 499_999 / 2);
    }
  }

  /** A deleted file keeps its space for as long as it is mapped. */
  @Test
  void closingUnmapsTheFiles() throws IOException {
    Path mappings = Path.of("/proc/self/maps");
    assumeTrue(Files.exists(mappings), "Only Linux lists them.");
    StoreLayout layout = new StoreLayout(new RowShape(PAIR, 2, List.of(0)), List.of(0));
    try (RowStore _ = load(layout, true, 10, id -> GenericRowData.of(id, null))) {
      assertThat(Files.readAllLines(mappings)).anyMatch(this::isSortedFile);
    }
    assertThat(Files.readAllLines(mappings)).noneMatch(this::isSortedFile);
  }

  private boolean isSortedFile(String mapping) {
    return mapping.contains(directory.getFileName().toString()) && mapping.contains("/sorted-");
  }

  private RowStore load(StoreLayout layout, boolean onDisk, int count, LongFunction<RowData> rows)
      throws IOException {
    Room room =
        new Room(
            Budget.of("memory", 128 << 20, new AtomicLong()),
            Budget.of("disk", 1 << 30, new AtomicLong()),
            directory,
            1,
            new Semaphore(1));
    KeyFormat identity = layout.shape().identity();
    RowEncoder encoder = layout.shape().newEncoder();
    Key id = new Key();
    try (StoreBuilder builder =
        onDisk ? StoreBuilder.onDisk(layout, room) : StoreBuilder.inMemory(layout, room)) {
      StoreBuilder.Writer writer = builder.newWriter();
      for (int i = 0; i < count; i++) {
        RowData row = rows.apply(i);
        identity.encode(row, id);
        writer.add(id, encoder.encode(row));
      }
      writer.finish();
      return builder.build();
    }
  }

  private static List<RowData> find(RowStore store, StoreLayout layout, RowData like)
      throws IOException {
    Key key = new Key();
    layout.joinKey().encode(like, key);
    return store.find(key);
  }
}
