package io.weft.clickhouse.encode;

import static org.apache.flink.table.types.logical.utils.LogicalTypeChecks.getPrecision;

import java.math.BigInteger;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.jspecify.annotations.Nullable;

/** Encoders of dates and instants. */
final class Times {
  /** The range of Date32 and DateTime64: the years 1900 to 2299. */
  static final long FIRST_DAY = LocalDate.of(1900, 1, 1).toEpochDay();

  static final long LAST_DAY = LocalDate.of(2299, 12, 31).toEpochDay();

  private static final long DAY_SECONDS = 86_400;

  private Times() {}

  static @Nullable Encoder date(LogicalType from, long first, long last, int width) {
    if (!from.is(LogicalTypeRoot.DATE)) {
      return null;
    }
    return (row, at, out) -> {
      int day = row.getInt(at);
      if (day < first || day > last) {
        throw Misfit.outOfRange(LocalDate.ofEpochDay(day));
      }
      out.number(day, width);
    };
  }

  static @Nullable Encoder dateTime(LogicalType from, ZoneId zone) {
    return ticks(from, zone, 0, 0, 0xffff_ffffL, Integer.BYTES);
  }

  static @Nullable Encoder dateTime64(LogicalType from, ZoneId zone, int digits) {
    long last = Math.min((LAST_DAY + 1) * DAY_SECONDS, Long.MAX_VALUE / tenTo(digits)) - 1;
    return ticks(from, zone, digits, FIRST_DAY * DAY_SECONDS, last, Long.BYTES);
  }

  /**
   * A TIMESTAMP is a reading of the clocks in the column's zone, and so is shown as it was given.
   */
  private static @Nullable Encoder ticks(
      LogicalType from, ZoneId zone, int digits, long firstSecond, long lastSecond, int width) {
    boolean local = from.is(LogicalTypeRoot.TIMESTAMP_WITHOUT_TIME_ZONE);
    if (!local && !from.is(LogicalTypeRoot.TIMESTAMP_WITH_LOCAL_TIME_ZONE)) {
      return null;
    }
    int precision = getPrecision(from);
    long perSecond = tenTo(digits);
    long nanosPerTick = tenTo(9 - digits);
    ZoneId clocks = local ? zone.normalized() : ZoneOffset.UTC;
    return (row, at, out) -> {
      TimestampData time = row.getTimestamp(at, precision);
      long second = Math.floorDiv(time.getMillisecond(), 1000) - offsetSeconds(time, clocks);
      long nanos =
          Math.floorMod(time.getMillisecond(), 1000) * 1_000_000L + time.getNanoOfMillisecond();
      if (second < firstSecond || second > lastSecond) {
        throw Misfit.outOfRange(time);
      }
      if (nanos % nanosPerTick != 0) {
        throw new Misfit(time, "has a finer fraction of a second than it keeps");
      }
      out.number(second * perSecond + nanos / nanosPerTick, width);
    };
  }

  /** A reading that comes twice means its first time, as it does to the server. */
  private static int offsetSeconds(TimestampData time, ZoneId zone) {
    if (zone instanceof ZoneOffset fixed) {
      return fixed.getTotalSeconds();
    }
    List<ZoneOffset> offsets = zone.getRules().getValidOffsets(time.toLocalDateTime());
    if (offsets.isEmpty()) {
      throw new Misfit(time, "does not exist in " + zone);
    }
    return offsets.get(0).getTotalSeconds();
  }

  private static long tenTo(int power) {
    return BigInteger.TEN.pow(power).longValueExact();
  }
}
