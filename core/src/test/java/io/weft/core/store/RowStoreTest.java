package io.weft.core.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.core.row.Key;
import io.weft.core.row.RowEncoder;
import io.weft.core.row.RowShape;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.VarCharType;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RowStoreTest {
  private static final RowType TYPE =
      RowType.of(new BigIntType(false), new BigIntType(), VarCharType.STRING_TYPE);

  enum FoundBy {
    PRIMARY_KEY(List.of(0), 0),
    OTHER_COLUMN(List.of(0), 1),
    COLUMN_OF_APPEND_TABLE(List.of(), 1);

    private final boolean keyed;
    private final int column;

    FoundBy(List<Integer> primaryKey, int column) {
      this.keyed = !primaryKey.isEmpty();
      this.column = column;
    }

    StoreLayout layout() {
      return new StoreLayout(
          new RowShape(TYPE, 3, keyed ? List.of(0) : List.of()), List.of(column));
    }
  }

  record Item(long id, long group, String text) {
    static Item of(RowData row) {
      return new Item(row.getLong(0), row.getLong(1), row.getString(2).toString());
    }

    long by(FoundBy by) {
      return by.column == 0 ? id : group;
    }
  }

  @TempDir Path directory;
  private final AtomicLong memoryUsed = new AtomicLong();
  private final AtomicLong diskUsed = new AtomicLong();
  private final RowEncoder encoder = FoundBy.PRIMARY_KEY.layout().shape().newEncoder();

  @AfterEach
  void nothingIsLeft() {
    assertThat(memoryUsed).hasValue(0);
    assertThat(diskUsed).hasValue(0);
    assertThat(directory).isEmptyDirectory();
  }

  @ParameterizedTest
  @CsvSource({
    "PRIMARY_KEY,false",
    "OTHER_COLUMN,false",
    "COLUMN_OF_APPEND_TABLE,false",
    "PRIMARY_KEY,true",
    "OTHER_COLUMN,true",
    "COLUMN_OF_APPEND_TABLE,true"
  })
  void equalsAMapUnderRandomChanges(FoundBy by, boolean onDisk) throws IOException {
    for (int seed = 0; seed < 4; seed++) {
      Random random = new Random(seed);
      int ids = 1 + random.nextInt(3000);
      int groups = 1 + random.nextInt(ids);
      Map<Long, Item> model = new HashMap<>();
      for (int i = random.nextInt(ids); i > 0; i--) {
        model.put((long) i, item(i, groups, random));
      }
      try (RowStore store = build(by, onDisk, room(16 << 20, 1 << 30), model.values())) {
        store.useSpareMemory();
        long appended = ids;
        for (int commit = 0; commit < 12; commit++) {
          Map<Long, Item> before = new HashMap<>(model);
          for (int change = random.nextInt(ids); change > 0; change--) {
            long id = by.keyed ? random.nextInt(ids) : appended++;
            if (by.keyed && random.nextInt(commit % 4 + 1) == 0) {
              model.remove(id);
              store.remove(key(id));
            } else {
              model.put(id, item(id, groups, random));
              put(store, by, model.get(id));
            }
          }
          assertHolds(store, by, before, ids);
          store.commit();
          assertHolds(store, by, model, ids);
          assertThat(store.rows()).isEqualTo(model.size());
        }
      }
    }
  }

  /**
   * Every commit rewrites all rows with its number, so that pages come and go under the readers.
   */
  @ParameterizedTest
  @CsvSource({"PRIMARY_KEY,false", "OTHER_COLUMN,false", "PRIMARY_KEY,true", "OTHER_COLUMN,true"})
  void readersSeeWholeCommitsInOrderAndNeverMiss(FoundBy by, boolean onDisk) throws IOException {
    int ids = 200;
    List<Item> first = new ArrayList<>();
    for (int id = 0; id < ids; id++) {
      first.add(new Item(id, id % 50, "0"));
    }
    AtomicBoolean done = new AtomicBoolean();
    try (RowStore store = build(by, onDisk, room(4 << 20, 1 << 30), first)) {
      store.useSpareMemory();
      Workers.run(
          3,
          worker -> {
            if (worker == 0) {
              for (int commit = 1; commit <= (onDisk ? 150 : 1500); commit++) {
                for (int id = 0; id < ids; id++) {
                  put(store, by, new Item(id, (id + commit) % 50, Integer.toString(commit)));
                }
                store.commit();
              }
              done.set(true);
            }
            for (int seen = 0, probe = 0; !done.get(); probe++) {
              Workers.checkInterrupt();
              List<RowData> rows = store.find(key(probe % 50));
              assertThat(rows.size()).isEqualTo(by.column == 0 ? 1 : 4);
              int commit = Integer.parseInt(Item.of(rows.get(0)).text());
              assertThat(commit).isGreaterThanOrEqualTo(seen);
              assertThat(Item.of(rows.get(rows.size() - 1)).text()).isEqualTo("" + commit);
              seen = commit;
            }
          });
    }
  }

  @ParameterizedTest
  @CsvSource({"PRIMARY_KEY,false", "OTHER_COLUMN,false", "PRIMARY_KEY,true", "OTHER_COLUMN,true"})
  void reclaimsTheSpaceOfReplacedRows(FoundBy by, boolean onDisk) throws IOException {
    Random random = new Random(7);
    int diskBudget = 6 << 20;
    try (RowStore store = build(by, onDisk, room(2 << 20, diskBudget), List.of())) {
      // About 15 mb of writes on 0.3 mb of rows.
      for (int commit = 0; commit < 500; commit++) {
        for (int i = 0; i < 200; i++) {
          put(store, by, new Item(random.nextInt(2000), random.nextInt(500), "x".repeat(100)));
        }
        store.commit();
      }
      assertThat(store.rows()).isEqualTo(2000);
      assertThat(bytesOnDisk()).isLessThanOrEqualTo(diskUsed.get());
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void holdsOneKeyWithVeryManyRows(boolean onDisk) throws IOException {
    int count = onDisk ? 100_000 : 1_000_000;
    Iterable<Item> items =
        () -> IntStream.range(0, count).mapToObj(id -> new Item(id, 7, "")).iterator();
    FoundBy by = FoundBy.OTHER_COLUMN;
    try (RowStore store = build(by, onDisk, room(onDisk ? 1 << 20 : 1 << 28, 1 << 30), items)) {
      put(store, by, new Item(5, 8, "moved"));
      store.commit();

      assertThat(store.find(key(7)).stream().mapToLong(row -> row.getLong(0)).sum())
          .isEqualTo((long) count * (count - 1) / 2 - 5);
      assertThat(store.find(key(8))).map(Item::of).containsExactly(new Item(5, 8, "moved"));
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void keepsJoinKeysWithTheSameHashApart(boolean onDisk) throws IOException {
    Map<Integer, Long> seen = new HashMap<>();
    long second = 0;
    while (seen.putIfAbsent(Index.hashOf(key(second)), second) == null) {
      second++;
    }
    long first = seen.get(Index.hashOf(key(second)));
    List<Item> items =
        List.of(new Item(1, first, "a"), new Item(2, second, "b"), new Item(3, first, "c"));
    try (RowStore store = build(FoundBy.OTHER_COLUMN, onDisk, room(1 << 20, 1 << 30), items)) {
      assertThat(store.find(key(first)))
          .map(Item::of)
          .containsExactlyInAnyOrder(items.get(0), items.get(2));
      assertThat(store.find(key(second))).map(Item::of).containsExactly(items.get(1));
    }
  }

  @Test
  void aTableLaidOutForLookaheadKeepsEveryRowAndTakesChanges() throws IOException {
    int count = 150_000;
    Iterable<Item> items =
        () ->
            IntStream.range(0, count)
                .mapToObj(id -> new Item(id, 0, "x".repeat(id % 200)))
                .iterator();
    try (RowStore store = build(FoundBy.PRIMARY_KEY, false, room(1 << 28, 0), items)) {
      assertThat(memoryUsed.get()).as("the first copy is gone").isLessThan(40 << 20);
      for (int id = 0; id < count; id++) {
        if (id % 3 > 0) {
          store.remove(key(id));
        } else {
          put(store, FoundBy.PRIMARY_KEY, new Item(count + id, 0, "new"));
        }
      }
      store.commit();

      for (Item item : items) {
        assertThat(store.find(key(count + item.id())).size()).isEqualTo(item.id() % 3 > 0 ? 0 : 1);
        List<Item> found = store.find(key(item.id())).stream().map(Item::of).toList();
        assertThat(found.equals(item.id() % 3 > 0 ? List.of() : List.of(item))).isTrue();
      }
    }
  }

  @Test
  void changesThatComeInTheOrderOfTheirHashesDoNotPileUpInOneEndOfTheIndex() {
    try (Budget budget = Budget.of("memory", 1 << 28, memoryUsed)) {
      Index staged = Index.growing(budget).withRoomFor(1000, budget);

      assertThat(IntStream.range(0, 1000).map(i -> staged.first(i << 12)).distinct().count())
          .isGreaterThan(500);
    }
  }

  @Test
  void aStoreOnDiskIsWornOnceItsChangesOutweighItsLoadedRows() throws IOException {
    List<Item> loaded = List.of(new Item(5000, 0, "loaded"));
    try (RowStore store = build(FoundBy.PRIMARY_KEY, true, room(1 << 20, 1 << 30), loaded)) {
      assertThat(store.isWorn()).isFalse();
      for (int id = 0; id < 1000; id++) {
        put(store, FoundBy.PRIMARY_KEY, new Item(id, 0, "x".repeat(3000)));
      }
      store.commit();

      assertThat(store.isWorn()).isTrue();

      assertThat(store.find(key(5000))).map(Item::of).isEqualTo(loaded);
    }
  }

  @Test
  void answersMissesAndHotKeysWithoutTheDisk() throws IOException {
    Iterable<Item> items =
        () -> IntStream.range(0, 50_000).mapToObj(id -> new Item(id, 0, "")).iterator();
    try (RowStore store = build(FoundBy.PRIMARY_KEY, true, room(1 << 20, 1 << 30), items)) {
      store.useSpareMemory();
      for (int probe = 0; probe < 10_000; probe++) {
        assertThat(store.find(key(-1 - probe))).isEmpty();
        assertThat(store.find(key(probe % 10))).hasSize(1);
      }
      assertThat(store.diskReads()).isBetween(10L, 300L);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void refusesRowsBeyondItsBudget(boolean onDisk) {
    Iterable<Item> endless =
        () ->
            Stream.iterate(0, id -> id + 1).map(id -> new Item(id, 0, "x".repeat(200))).iterator();

    assertThatThrownBy(() -> build(FoundBy.PRIMARY_KEY, onDisk, room(1 << 20, 5 << 20), endless))
        .isInstanceOf(Budget.Exceeded.class)
        .hasMessage(onDisk ? "disk, now 5120 kb" : "memory, now 1024 kb");
  }

  @Test
  void removesTheFilesOfADeadProcessButNotItsOwn() throws IOException {
    Path dead = Files.createDirectory(directory.resolve("weft-cache-1-1-x"));
    Files.createFile(dead.resolve("rows"));
    Path deadLock = Files.createFile(directory.resolve("weft-cache-1-1-x.lock"));
    List<Item> items = List.of(new Item(1, 1, "a"));
    try (RowStore store = build(FoundBy.PRIMARY_KEY, true, room(1 << 20, 1 << 30), items)) {
      SpillFolder.removeAbandoned(directory);

      assertThat(dead).doesNotExist();
      assertThat(deadLock).doesNotExist();
      assertThat(bytesOnDisk()).isPositive();
      assertThat(store.find(key(1))).hasSize(1);
    }
  }

  private long bytesOnDisk() throws IOException {
    try (Stream<Path> files = Files.walk(directory)) {
      return files.mapToLong(file -> file.toFile().isFile() ? file.toFile().length() : 0).sum();
    }
  }

  private static void assertHolds(RowStore store, FoundBy by, Map<Long, Item> model, int ids)
      throws IOException {
    Map<Long, Item> found = new HashMap<>();
    for (long probe = -1; probe <= ids; probe++) {
      for (RowData row : store.find(key(probe))) {
        Item item = Item.of(row);
        assertThat(item.by(by)).isEqualTo(probe);
        assertThat(found.put(item.id(), item)).isNull();
      }
    }
    assertThat(found.equals(model)).as("the store equals the model").isTrue();
  }

  private static Item item(long id, int groups, Random random) {
    int length = random.nextInt(500) == 0 ? 70_000 : random.nextInt(40);
    return new Item(id, random.nextInt(groups), "é".repeat(length) + random.nextInt());
  }

  private Room room(long memory, long disk) {
    return new Room(
        Budget.of("memory", memory, memoryUsed),
        Budget.of("disk", disk, diskUsed),
        directory,
        2,
        new Semaphore(2));
  }

  private RowStore build(FoundBy by, boolean onDisk, Room room, Iterable<Item> items)
      throws IOException {
    try (StoreBuilder builder =
        onDisk
            ? new DiskBuilder(by.layout(), room, 1 << 18)
            : StoreBuilder.inMemory(by.layout(), room)) {
      List<StoreBuilder.Writer> writers = List.of(builder.newWriter(), builder.newWriter());
      for (Item item : items) {
        writers.get((int) (item.id() % 2)).add(id(by, item), encoder.encode(row(item)));
      }
      for (StoreBuilder.Writer writer : writers) {
        writer.finish();
      }
      return builder.build();
    }
  }

  private void put(RowStore store, FoundBy by, Item item) throws IOException {
    store.put(id(by, item), encoder.encode(row(item)));
  }

  private static RowData row(Item item) {
    return GenericRowData.of(item.id(), item.group(), StringData.fromString(item.text()));
  }

  private static Key id(FoundBy by, Item item) {
    return by.keyed ? key(item.id()) : new Key();
  }

  private static Key key(long value) {
    Key key = new Key();
    key.add(value);
    return key;
  }
}
