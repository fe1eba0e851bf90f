package io.weft.lookup;

import io.weft.core.port.Buckets;
import io.weft.core.port.Commit;
import io.weft.core.port.Delta;
import io.weft.core.port.KeyReader;
import io.weft.core.port.RowSink;
import io.weft.core.port.SliceReader;
import io.weft.core.port.TableFeed;
import io.weft.core.row.Key;
import io.weft.core.row.RowShape;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.flink.table.api.Session;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.VarCharType;

/**
 * The naive model of a table: a map for every commit. It is also a store, whose form of changes,
 * failures and pace a test controls.
 */
final class History {
  static final int ID = 0;
  static final int GROUP = 1;

  private static final Map<Integer, History> ALL = new ConcurrentHashMap<>();
  private static final AtomicInteger NUMBERS = new AtomicInteger();

  record Item(long id, long group, String text) {
    static Item of(RowData row) {
      return new Item(row.getLong(ID), row.getLong(GROUP), row.getString(2).toString());
    }

    long column(int column) {
      return column == ID ? id : group;
    }

    RowData row() {
      return GenericRowData.of(id, group, StringData.fromString(text));
    }
  }

  enum Form {
    UPSERTS,
    KEYS,
    RESET
  }

  final List<Map<Long, Item>> commits = new CopyOnWriteArrayList<>(List.of(Map.of()));
  final AtomicInteger keysRead = new AtomicInteger();

  /** Each read of rows passes through it, after it has fixed its commit. */
  final Semaphore gate = new Semaphore(1);

  volatile Form form = Form.UPSERTS;
  volatile boolean down;

  /** Whether lookups that are planned from now on can load slices. */
  boolean sliced;

  private final int number = NUMBERS.incrementAndGet();

  History() {
    ALL.put(number, this);
  }

  Map<Long, Item> latest() {
    return commits.get(commits.size() - 1);
  }

  void put(Item... items) {
    Map<Long, Item> next = new HashMap<>(latest());
    List.of(items).forEach(item -> next.put(item.id(), item));
    commits.add(next);
  }

  Ports ports() {
    return new Ports(number);
  }

  KeyReader reader() {
    return sliced ? new Slicing(ports()) : ports();
  }

  void drop() {
    ALL.remove(number);
  }

  private Commit head() throws IOException {
    if (down) {
      throw new IOException("The store is down.");
    }
    return new Commit(commits.size() - 1, "", 0);
  }

  private Map<Long, Item> read(Commit commit) throws IOException {
    try {
      gate.acquire();
      gate.release();
      return commits.get((int) commit.id());
    } catch (InterruptedException e) {
      throw new InterruptedIOException();
    }
  }

  private TableFeed.Snapshot rowsAt(Commit commit) {
    return new TableFeed.Snapshot(
        commit,
        commits.get((int) commit.id()).size(),
        IntStream.range(0, 3)
            .<TableFeed.Part>mapToObj(part ->
                rows -> {
                  for (Item item : read(commit).values()) {
                    if (item.id() % 3 == part) {
                      rows.accept(item.row());
                    }
                  }
                })
            .toList());
  }

  record Ports(int number) implements TableFeed, KeyReader {
    @Override
    public String name() {
      return "items";
    }

    @Override
    public RowShape shape() {
      return new RowShape(
          RowType.of(new BigIntType(false), new BigIntType(), VarCharType.STRING_TYPE),
          3,
          List.of(ID));
    }

    @Override
    public boolean followsChanges() {
      return true;
    }

    @Override
    public Optional<Buckets> buckets() {
      return Optional.empty();
    }

    @Override
    public Cursor open(Buckets.Range buckets) {
      return ALL.get(number).new Reading(List.of());
    }

    @Override
    public boolean findsBy(List<Integer> columns) {
      return true;
    }

    @Override
    public int sessions() {
      return 2;
    }

    @Override
    public Session open(List<Integer> columns) {
      return ALL.get(number).new Reading(columns);
    }
  }

  /** Cuts by the rest of the id, or not at all for lookups by group. */
  record Slicing(Ports ports) implements SliceReader {
    static final int SLICES = 4;

    @Override
    public boolean findsBy(List<Integer> columns) {
      return true;
    }

    @Override
    public int sessions() {
      return ports.sessions();
    }

    @Override
    public Session open(List<Integer> columns) {
      return ports.open(columns);
    }

    @Override
    public Slices slices(List<Integer> columns, Commit at) {
      return ALL.get(ports.number).new Cut(columns.contains(ID) ? SLICES : 1);
    }
  }

  private final class Cut implements SliceReader.Slices {
    private final int count;

    Cut(int count) {
      this.count = count;
    }

    @Override
    public boolean isWhole() {
      return count == 1;
    }

    @Override
    public Function<RowData, Key> newFunction(List<Integer> positions) {
      Key slice = new Key();
      return row -> {
        slice.clear();
        slice.add(isWhole() ? 0 : row.getLong(positions.get(0)) % count);
        return slice;
      };
    }

    @Override
    public double sizeOf(RowData key) {
      return 1;
    }

    @Override
    public TableFeed.Snapshot read(RowData key, Commit at) throws IOException {
      head();
      return rowsAt(at);
    }
  }

  private final class Reading implements TableFeed.Cursor, KeyReader.Session {
    private final List<Integer> columns;

    Reading(List<Integer> columns) {
      this.columns = columns;
    }

    @Override
    public Commit latest() throws IOException {
      return head();
    }

    @Override
    public TableFeed.Snapshot snapshot() throws IOException {
      return rowsAt(head());
    }

    @Override
    public Delta changes(Commit since) throws IOException {
      Commit commit = head();
      Map<Long, Item> before = commits.get((int) since.id());
      Map<Long, Item> after = commits.get((int) commit.id());
      Set<Long> changed = new HashSet<>(before.keySet());
      changed.addAll(after.keySet());
      changed.removeIf(id -> Objects.equals(before.get(id), after.get(id)));
      if (changed.isEmpty()) {
        return new Delta.Unchanged(commit);
      }
      return switch (form) {
        case RESET -> new Delta.Reset(commit, "the test says so");
        case KEYS ->
            new Delta.Keys(
                commit,
                changed.size(),
                rows -> {
                  for (long id : changed) {
                    rows.accept(GenericRowData.of(id, null, null));
                  }
                });
        case UPSERTS ->
            new Delta.Upserts(
                commit,
                changed.size(),
                sink -> {
                  for (long id : changed) {
                    if (after.containsKey(id)) {
                      sink.upsert(after.get(id).row());
                    } else {
                      sink.delete(GenericRowData.of(id, null, null));
                    }
                  }
                });
      };
    }

    @Override
    public void read(Collection<? extends RowData> keys, Commit at, RowSink rows)
        throws IOException {
      Commit head = head();
      keysRead.addAndGet(keys.size());
      Set<Long> wanted = new HashSet<>();
      keys.forEach(key -> wanted.add(key.getLong(0)));
      for (Item item : History.this.read(at == null ? head : at).values()) {
        if (wanted.contains(item.column(columns.get(0)))) {
          rows.accept(item.row());
        }
      }
    }

    @Override
    public void close() {}
  }
}
