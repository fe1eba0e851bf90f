package io.weft.core.store;

import io.weft.core.row.Key;
import io.weft.core.row.RowEncoder;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.function.IntConsumer;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.jspecify.annotations.Nullable;

/** Rows in heap pages, by primary key, with a secondary index if they are found by another. */
final class HeapStore implements RowStore, RecordMap.Publisher {
  private final Budget memory;
  private final int arity;
  private final boolean hasIdentity;
  private final RecordMap records;
  private final @Nullable Postings postings;
  private volatile RecordMap.View view;
  private volatile boolean large;
  private long rows;

  HeapStore(StoreLayout layout, Budget budget) {
    memory = budget.account();
    arity = layout.arity();
    hasIdentity = layout.hasIdentity();
    try {
      records = new RecordMap(memory);
      postings = layout.isUnique() ? null : new Postings(records.arena, layout, memory);
    } catch (Budget.Exceeded e) {
      memory.close();
      throw e;
    }
    view = searched().view(records.arena);
  }

  /** Roughly the heap that a store needs for rows whose records take {@code recordBytes}. */
  static long bytesFor(StoreLayout layout, long rows, long recordBytes) {
    int indexes = (layout.hasIdentity() ? 1 : 0) + (layout.isUnique() ? 0 : 4);
    return recordBytes + rows * indexes * Index.BYTES_PER_ENTRY;
  }

  /** Where the first rows are appended, before {@link #index}. */
  Arena arena() {
    return records.arena;
  }

  /** Makes the rows that were appended to the arena visible. */
  void index(long count, int threads) throws IOException {
    Postings secondary = postings;
    if (secondary == null) {
      records.indexAll(count);
      records.arrange(threads);
    } else {
      // Each of the two indexes only reads the rows.
      Workers.run(
          hasIdentity ? 2 : 1,
          worker -> {
            if (worker == 0) {
              secondary.build(count, threads);
            } else {
              records.indexAll(count);
            }
          });
    }
    rows = count;
    publish();
  }

  @Override
  public RecordMap.View current() {
    return view;
  }

  @Override
  public List<RowData> find(Key key) {
    return view.expect(key) ? rowsOf(key) : Collections.emptyList();
  }

  @Override
  public boolean gainsFromBatches() {
    return large;
  }

  @Override
  public void findAll(Finds finds) {
    view.warm(finds);
    for (int at = 0; at < finds.count(); at++) {
      finds.answer(at, rowsOf(finds.key(at)));
    }
  }

  private List<RowData> rowsOf(Key key) {
    RecordMap.View seen;
    int address;
    do {
      seen = view;
      address = seen.find(key, this);
    } while (address == RecordMap.RETRY);
    if (address == Page.NO_ADDRESS) {
      return Collections.emptyList();
    }
    Page page = seen.pages[Page.numberOf(address)];
    int offset = Page.offsetOf(address);
    if (postings != null) {
      return Postings.rowsOf(page, offset, seen.rowPages, arity);
    }
    return page.valueLength(offset) == 0
        ? Collections.emptyList()
        : Collections.singletonList(page.row(offset, arity));
  }

  @Override
  public void put(Key id, BinaryRowData row) {
    put(id, RowEncoder.bytesOf(row), 0, row.getSizeInBytes());
  }

  private void put(Key id, byte[] row, int from, int length) {
    int address;
    if (hasIdentity) {
      retire(id);
      address = records.put(id, row, from, length);
    } else {
      address = records.arena.append(id, row, from, length);
    }
    rows++;
    if (postings != null) {
      postings.toggle(address);
    }
  }

  @Override
  public @Nullable BinaryRowData get(Key id) {
    int address = records.get(id);
    return address == Page.NO_ADDRESS
        ? null
        : records.arena.pageOf(address).row(Page.offsetOf(address), arity);
  }

  @Override
  public boolean overwrite(BinaryRowData held, BinaryRowData row) {
    boolean fits = held.getSizeInBytes() == row.getSizeInBytes();
    if (fits) {
      held.getSegments()[0].put(held.getOffset(), RowEncoder.bytesOf(row), 0, row.getSizeInBytes());
    }
    return fits;
  }

  @Override
  public void remove(Key id) {
    if (retire(id)) {
      records.remove(id);
    }
  }

  private boolean retire(Key id) {
    int old = records.get(id);
    if (old == Page.NO_ADDRESS) {
      return false;
    }
    rows--;
    if (postings != null) {
      postings.toggle(old);
    }
    return true;
  }

  @Override
  public void commit() {
    publish();
    while (evacuate(records, this::putAgain)) {
      publish();
    }
    while (postings != null && evacuate(postings.lists, this::listAgain)) {
      publish();
    }
  }

  /** Stages the live records of the sparsest pages again, which the next commit then drops. */
  private static boolean evacuate(RecordMap map, IntConsumer stageAgain) {
    List<Integer> sparsest = map.arena.sparsest();
    map.arena.forEach(
        sparsest,
        address -> {
          if (map.isLive(address)) {
            stageAgain.accept(address);
          }
        });
    return !sparsest.isEmpty();
  }

  private void putAgain(int address) {
    Page page = records.arena.pageOf(address);
    int offset = Page.offsetOf(address);
    put(records.keyOf(address), page.bytes, page.valueOffset(offset), page.valueLength(offset));
  }

  private void listAgain(int address) {
    RecordMap lists = searched();
    Page page = lists.arena.pageOf(address);
    int offset = Page.offsetOf(address);
    lists.put(lists.keyOf(address), page.bytes, page.valueOffset(offset), page.valueLength(offset));
  }

  private void publish() {
    large = memory.used() >= Lookahead.LEAST_BYTES;
    records.prepare();
    if (postings != null) {
      postings.stage();
      postings.lists.prepare();
    }
    view = searched().view(records.arena);
    records.fold();
    if (postings != null) {
      postings.lists.fold();
    }
    view = searched().view(records.arena);
  }

  private RecordMap searched() {
    return postings == null ? records : postings.lists;
  }

  @Override
  public long rows() {
    return rows;
  }

  @Override
  public boolean isSpilled() {
    return false;
  }

  @Override
  public void close() {
    memory.close();
  }
}
