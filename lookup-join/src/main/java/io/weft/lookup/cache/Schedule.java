package io.weft.lookup.cache;

import java.io.Serializable;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import org.jspecify.annotations.Nullable;

/** When a cache next looks for changes. */
public sealed interface Schedule extends Serializable {
  /**
   * Returns the time of the next refresh.
   *
   * @param first when the cache was first loaded
   * @param started when the last refresh began
   * @param ended when it ended
   */
  Instant next(Instant first, Instant started, Instant ended);

  /** Only when a subtask attaches. */
  record Never() implements Schedule {
    @Override
    public Instant next(Instant first, Instant started, Instant ended) {
      return ended.plus(Duration.ofDays(36_500));
    }
  }

  /** A pause between refreshes. */
  record FixedDelay(Duration interval) implements Schedule {
    @Override
    public Instant next(Instant first, Instant started, Instant ended) {
      return ended.plus(interval);
    }
  }

  /** A period from start to start. */
  record FixedRate(Duration interval) implements Schedule {
    @Override
    public Instant next(Instant first, Instant started, Instant ended) {
      return started.plus(interval);
    }
  }

  /**
   * At a time of day, then every so many days.
   *
   * @param zone null for the TaskManager's
   */
  record Daily(LocalTime time, @Nullable ZoneId zone, int days) implements Schedule {
    @Override
    public Instant next(Instant first, Instant started, Instant ended) {
      ZonedDateTime next = first.atZone(zone == null ? ZoneId.systemDefault() : zone).with(time);
      if (!next.toInstant().isAfter(first)) {
        next = next.plusDays(1);
      }
      while (!next.toInstant().isAfter(started)) {
        next = next.plusDays(days);
      }
      return next.toInstant();
    }
  }
}
