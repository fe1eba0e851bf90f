package io.weft.core.store;

import io.weft.core.row.Key;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The pages of one map, paid for from a budget. Several threads may append, each through its own
 * {@link Tail}; everything else belongs to the one writer.
 */
final class Arena {
  private static final int FIRST_PAGE_BYTES = 4 << 10;

  /** Pages are this much short of a power of two, so that with its header one fills G1 regions. */
  private static final int ARRAY_OVERHEAD = 64;

  /** Dead records may take a quarter as much room as live ones. */
  private static final int WASTE_DIVISOR = 4;

  private final Budget budget;
  private final int pageBytes;
  private final Tail tail = new Tail();

  /** Replaced, never changed, so readers may keep it. */
  private volatile Page[] pages = new Page[1];

  Arena(Budget budget) {
    this.budget = budget;
    long share = Long.highestOneBit(budget.freeForResident() / 64);
    this.pageBytes = (int) Math.max(FIRST_PAGE_BYTES, Math.min(Page.MAX_BYTES, share));
  }

  /** Where one thread appends. Its pages start small, for small tables, and double. */
  final class Tail {
    private @Nullable Page page;
    private int number;
    private int nextBytes = FIRST_PAGE_BYTES;

    int append(Key key, byte[] value, int from, int length) {
      int target = roomFor(Page.recordSize(key.length(), length));
      return Page.address(target, pages[target].append(key, value, from, length));
    }

    int copy(Page from, int offset) {
      int target = roomFor(from.sizeAt(offset));
      return Page.address(target, pages[target].copy(from, offset));
    }

    /** The number of a page with room. A large record gets one of its own. */
    private int roomFor(int size) {
      if (page == null || size > page.bytes.length - page.used) {
        if (size > pageBytes / 4) {
          return register(allocate(size));
        }
        page = allocate(Math.max(size, nextBytes - ARRAY_OVERHEAD));
        number = register(page);
        nextBytes = Math.min(pageBytes, Math.max(size, nextBytes) * 2);
      }
      return number;
    }
  }

  Tail newTail() {
    return new Tail();
  }

  int append(Key key, byte[] value, int from, int length) {
    return tail.append(key, value, from, length);
  }

  Page[] pages() {
    return pages;
  }

  Page pageOf(int address) {
    return pages[Page.numberOf(address)];
  }

  /** Notes that nothing points to this record any more. */
  void free(int address) {
    Page page = pageOf(address);
    page.dead += page.sizeAt(Page.offsetOf(address));
  }

  /** Visits the address of every record of these pages, dead ones too. */
  void forEach(List<Integer> numbers, IntConsumer action) {
    for (int number : numbers) {
      Page page = pages[number];
      for (int offset = 0; offset < page.used; offset += page.sizeAt(offset)) {
        action.accept(Page.address(number, offset));
      }
    }
  }

  List<Integer> numbers() {
    List<Integer> numbers = new ArrayList<>();
    Page[] all = pages;
    for (int number = 1; number < all.length; number++) {
      if (all[number] != null) {
        numbers.add(number);
      }
    }
    return numbers;
  }

  /** The few pages most worth emptying, or none while little is wasted. */
  List<Integer> sparsest() {
    List<Integer> numbers = numbers();
    numbers.remove(Integer.valueOf(tail.number));
    long dead = numbers.stream().mapToLong(number -> pages[number].dead).sum();
    long used = numbers.stream().mapToLong(number -> pages[number].used).sum();
    if (dead <= (used - dead) / WASTE_DIVISOR) {
      return List.of();
    }
    return numbers.stream()
        .filter(number -> pages[number].dead > 0)
        .sorted(Comparator.comparingDouble(n -> -(double) pages[n].dead / pages[n].used))
        .limit(1 + numbers.size() / 16)
        .toList();
  }

  long bytes() {
    return numbers().stream().mapToLong(number -> pages[number].used).sum();
  }

  /** Lets go of pages whose records have all been copied. */
  void drop(Page[] copied) {
    Arrays.stream(copied).filter(Objects::nonNull).forEach(page -> page.dead = page.used);
    dropEmpty();
  }

  /** Lets go of the pages that hold only dead records. Rows handed out keep theirs alive. */
  void dropEmpty() {
    Page[] kept = pages.clone();
    for (int number : numbers()) {
      if (number != tail.number && kept[number].dead == kept[number].used) {
        budget.release(kept[number].bytes.length + ARRAY_OVERHEAD);
        kept[number] = null;
      }
    }
    pages = kept;
  }

  private Page allocate(int size) {
    budget.reserveResident(size + ARRAY_OVERHEAD);
    return new Page(size);
  }

  private synchronized int register(Page page) {
    int number = 1;
    while (number < pages.length && pages[number] != null) {
      number++;
    }
    if (number == Page.MAX_PAGES) {
      throw new Budget.Exceeded("the pages that one table can address", budget.used());
    }
    Page[] grown = Arrays.copyOf(pages, Math.max(pages.length, number + 1));
    grown[number] = page;
    pages = grown;
    return number;
  }
}
