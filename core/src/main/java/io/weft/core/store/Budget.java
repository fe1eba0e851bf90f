package io.weft.core.store;

import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * A hard limit on bytes, which are reserved before they are used. Budgets nest: a reservation
 * counts against this one and all that enclose it. Thread-safe.
 */
public final class Budget implements AutoCloseable {
  /** Whole tables in memory leave this part of each limit to spilling, which needs memory too. */
  private static final int HEADROOM_DIVISOR = 8;

  private static final long LEAST_HEADROOM = 2 << 20;

  private final String setting;
  private final long limit;
  private final AtomicLong used;
  private final @Nullable Budget parent;

  private Budget(String setting, long limit, AtomicLong used, @Nullable Budget parent) {
    this.setting = setting;
    this.limit = limit;
    this.used = used;
    this.parent = parent;
  }

  /**
   * Makes an outermost budget.
   *
   * @param setting what a user sets to raise the limit
   * @param used shared by all who count against the same resource, whatever limit each was given
   */
  static Budget of(String setting, long limit, AtomicLong used) {
    return new Budget(setting, limit, used, null);
  }

  /** A tighter limit inside this one. */
  Budget capped(String setting, long limit) {
    return new Budget(setting, limit, new AtomicLong(), this);
  }

  /** A part with no limit of its own, which counts its bytes and returns them when closed. */
  public Budget account() {
    return capped(setting, Long.MAX_VALUE);
  }

  public long used() {
    return used.get();
  }

  /** What {@link #reserve} would grant now. */
  public long free() {
    return free(false);
  }

  /** What {@link #reserveResident} would grant now. */
  public long freeForResident() {
    return free(true);
  }

  /** Reserves, or releases if {@code bytes} is negative. */
  public void reserve(long bytes) {
    reserve(bytes, false);
  }

  /** Reserves for rows that could live on disk, and so must leave room for spilling. */
  void reserveResident(long bytes) {
    reserve(bytes, true);
  }

  /** Refuses what {@link #reserveResident} could not grant even if nothing else were reserved. */
  public void checkResident(long bytes) {
    if (bytes > ceiling(true)) {
      throw new Exceeded(setting, limit);
    }
    if (parent != null) {
      parent.checkResident(bytes);
    }
  }

  /** Reserves a part of what is free, within bounds, and returns how much. */
  public long reserveShare(int divisor, long least, long most) {
    while (true) {
      long bytes = Math.max(least, Math.min(most, free() / divisor));
      try {
        reserve(bytes);
        return bytes;
      } catch (Exceeded takenMeanwhile) {
        if (bytes == least) {
          throw takenMeanwhile;
        }
      }
    }
  }

  public void release(long bytes) {
    used.addAndGet(-bytes);
    if (parent != null) {
      parent.release(bytes);
    }
  }

  /** Releases all that was reserved through this budget. */
  @Override
  public void close() {
    release(used.get());
  }

  private long ceiling(boolean resident) {
    return resident
        ? limit - Math.max(limit / HEADROOM_DIVISOR, Math.min(limit / 2, LEAST_HEADROOM))
        : limit;
  }

  private long free(boolean resident) {
    long free = Math.max(0, ceiling(resident) - used.get());
    return parent == null ? free : Math.min(free, parent.free(resident));
  }

  private void reserve(long bytes, boolean resident) {
    long before;
    do {
      before = used.get();
      if (bytes > 0 && bytes > ceiling(resident) - before) {
        throw new Exceeded(setting, limit);
      }
    } while (!used.compareAndSet(before, before + bytes));
    if (parent != null) {
      try {
        parent.reserve(bytes, resident);
      } catch (Exceeded e) {
        used.addAndGet(-bytes);
        throw e;
      }
    }
  }

  /** A reservation was refused. The message names the setting that stood in the way. */
  public static final class Exceeded extends RuntimeException {
    private static final long serialVersionUID = 1L;

    Exceeded(String setting, long limit) {
      super(setting + ", now " + describe(limit));
    }
  }

  /** Bytes as an option's value, rounded up. */
  public static String describe(long bytes) {
    return bytes < 10 << 20 ? ((bytes + 1023) >> 10) + " kb" : (((bytes - 1) >> 20) + 1) + " mb";
  }
}
