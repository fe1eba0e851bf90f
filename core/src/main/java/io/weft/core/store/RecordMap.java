package io.weft.core.store;

import io.weft.core.row.Key;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * A map from keys to records, with one writer whose changes appear all at once to readers that take
 * no lock.
 *
 * <p>The writer collects changes in a private <i>staged</i> index. To commit, it publishes a {@link
 * View} in which the staged index shadows the main one, folds the changes into the main index in
 * place, and publishes a view without the staged one. A record with no value marks a removal.
 *
 * <p>Ordering: a view is published by a volatile write, after the records and pages it needs and
 * before any slot points to them. Slots are written with release and read with acquire. So a reader
 * that reads a slot and then finds its view still current knows that the view's pages hold that
 * record; otherwise it starts again. No page is ever reused, so a record that was found stays
 * valid.
 */
final class RecordMap {
  /** What {@link View#find} answers when the view was replaced meanwhile. */
  static final int RETRY = 1;

  private static final byte[] NO_VALUE = new byte[0];

  final Arena arena;
  private final Budget budget;
  private final Key scratch = new Key();
  private Index main;
  private @Nullable Index staged;
  private @Nullable Lookahead lookahead;
  private int added;

  RecordMap(Budget budget) {
    this.budget = budget;
    this.arena = new Arena(budget);
    this.main = Index.sized(0, budget);
  }

  /** Has the view that readers are to use. */
  interface Publisher {
    View current();
  }

  /** What readers see. */
  static final class View {
    final Page[] pages;

    /** Where the values point, if they are addresses. */
    final Page[] rowPages;

    private final Index main;
    private final @Nullable Index staged;
    private final @Nullable Lookahead lookahead;

    private View(RecordMap map, Page[] rowPages) {
      this.main = map.main;
      this.staged = map.staged;
      this.lookahead = map.lookahead;
      this.pages = map.arena.pages();
      this.rowPages = rowPages;
    }

    /** Whether the key may have a record. If so, starts to read where that probably is. */
    boolean expect(Key key) {
      return lookahead == null || lookahead.expect(Index.hashOf(key), pages);
    }

    /**
     * Reads the keys' slots and then their records, each in a loop so short that the reads overlap.
     */
    void warm(Finds finds) {
      int[] addresses = finds.addresses;
      for (int at = 0; at < finds.count(); at++) {
        addresses[at] = Index.addressOf(main.get(main.first(Index.hashOf(finds.key(at)))));
      }
      for (int at = 0; at < finds.count(); at++) {
        addresses[at] = main.candidate(Index.hashOf(finds.key(at)));
      }
      for (int at = 0; at < finds.count(); at++) {
        Page.warm(pages, addresses[at], 0);
      }
    }

    /** The address of the key's record, which may mark a removal; no address; or RETRY. */
    int find(Key key, Publisher publisher) {
      int address = staged == null ? Page.NO_ADDRESS : find(staged, key, publisher);
      return address == Page.NO_ADDRESS ? find(main, key, publisher) : address;
    }

    private int find(Index index, Key key, Publisher publisher) {
      int hash = Index.hashOf(key);
      for (int slot = index.first(hash); ; slot = index.next(slot)) {
        long entry = index.get(slot);
        if (entry == Index.EMPTY) {
          return Page.NO_ADDRESS;
        }
        if (Index.hashOf(entry) == hash && entry != Index.REMOVED) {
          if (publisher.current() != this) {
            return RETRY;
          }
          int address = Index.addressOf(entry);
          if (pages[Page.numberOf(address)].hasKey(Page.offsetOf(address), key)) {
            return address;
          }
        }
      }
    }
  }

  View view(Arena rows) {
    return new View(this, rows.pages());
  }

  /** Indexes records that were appended directly, before any view was taken. */
  void indexAll(long count) {
    budget.release(main.bytes());
    main = Index.sized(count, budget);
    long[] batch = new long[64];
    int[] size = {0};
    arena.forEach(
        arena.numbers(),
        address -> {
          batch[size[0]++] = Index.entry(Index.hashOf(keyOf(address)), address);
          if (size[0] == batch.length) {
            main.insertAll(batch, size[0], arena);
            size[0] = 0;
          }
        });
    main.insertAll(batch, size[0], arena);
  }

  /** Lays the records out for a {@link Lookahead}, where that pays. Their addresses change. */
  void arrange(int threads) throws IOException {
    if (Lookahead.suits(arena, main.length() / 2, budget)) {
      lookahead = Lookahead.arrange(main, arena, budget, threads);
    }
  }

  /** The address of the key's record as the writer sees it, staged changes included. */
  int get(Key key) {
    int address = staged == null ? Page.NO_ADDRESS : addressIn(staged, key);
    if (address == Page.NO_ADDRESS) {
      return addressIn(main, key);
    }
    return isRemoval(address) ? Page.NO_ADDRESS : address;
  }

  /** Stages a value, which must not be empty, and returns its address. */
  int put(Key key, byte[] value, int from, int length) {
    Index index = staged == null ? Index.growing(budget) : staged.withRoomFor(1, budget);
    staged = index;
    int address = arena.append(key, value, from, length);
    long entry = Index.entry(Index.hashOf(key), address);
    int slot = index.slotOf(key, arena);
    if (slot >= 0) {
      arena.free(Index.addressOf(index.get(slot)));
      index.replace(slot, entry);
    } else {
      index.insert(entry);
      added += main.slotOf(key, arena) < 0 ? 1 : 0;
      if (lookahead != null) {
        lookahead.add(Index.hashOf(key));
      }
    }
    return address;
  }

  void remove(Key key) {
    put(key, NO_VALUE, 0, 0);
  }

  /** Whether this record is the one that its key leads to. */
  boolean isLive(int address) {
    return get(keyOf(address)) == address;
  }

  /** The key of a record, valid until the next call. */
  Key keyOf(int address) {
    arena.pageOf(address).readKey(Page.offsetOf(address), scratch);
    return scratch;
  }

  /** Does all that can fail in a commit. Publish a view next, then {@link #fold}. */
  void prepare() {
    main = main.withRoomFor(added, budget);
  }

  /** Moves the staged changes into the main index. Publish a view before and after. */
  void fold() {
    Index changes = staged;
    if (changes == null) {
      return;
    }
    changes.forEachAddress(this::fold);
    budget.release(changes.bytes());
    staged = null;
    added = 0;
    arena.dropEmpty();
  }

  private void fold(int address) {
    Key key = keyOf(address);
    int slot = main.slotOf(key, arena);
    if (slot >= 0) {
      arena.free(Index.addressOf(main.get(slot)));
    }
    long entry = Index.entry(Index.hashOf(key), address);
    if (isRemoval(address)) {
      arena.free(address);
      if (slot >= 0) {
        main.remove(slot);
      }
    } else if (slot >= 0) {
      main.replace(slot, entry);
    } else {
      main.insert(entry);
    }
  }

  private boolean isRemoval(int address) {
    return arena.pageOf(address).valueLength(Page.offsetOf(address)) == 0;
  }

  private int addressIn(Index index, Key key) {
    int slot = index.slotOf(key, arena);
    return slot < 0 ? Page.NO_ADDRESS : Index.addressOf(index.get(slot));
  }
}
