package io.weft.postgres.type;

import java.sql.SQLException;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.temporal.ChronoField;
import org.apache.flink.table.data.TimestampData;
import org.postgresql.util.PGInterval;

/**
 * Dates and times in the ISO style, which the driver demands of every session. Neither the JVM's
 * zone nor the session's plays a part, and both sides use the proleptic Gregorian calendar.
 */
final class Times {
  private static final int MILLIS_PER_DAY = 86_400_000;
  private static final int NANOS_PER_MILLI = 1_000_000;

  private Times() {}

  static void printDate(Object days, StringBuilder out) {
    LocalDate date = LocalDate.ofEpochDay((int) days);
    printDate(date, out);
    printEra(date, out);
  }

  static void printTime(Object millis, StringBuilder out) {
    printTime((int) millis, 0, out);
  }

  static void printTimestamp(TimestampData time, String zone, StringBuilder out) {
    LocalDate date = LocalDate.ofEpochDay(Math.floorDiv(time.getMillisecond(), MILLIS_PER_DAY));
    printDate(date, out);
    printTime(
        Math.floorMod(time.getMillisecond(), MILLIS_PER_DAY),
        time.getNanoOfMillisecond(),
        out.append(' '));
    printEra(date, out.append(zone));
  }

  private static void printDate(LocalDate date, StringBuilder out) {
    pad(date.get(ChronoField.YEAR_OF_ERA), 1000, out);
    pad(date.getMonthValue(), 10, out.append('-'));
    pad(date.getDayOfMonth(), 10, out.append('-'));
  }

  private static void printEra(LocalDate date, StringBuilder out) {
    out.append(date.getYear() < 1 ? " BC" : "");
  }

  private static void printTime(int millis, int nanos, StringBuilder out) {
    pad(millis / 3_600_000, 10, out);
    pad(millis / 60_000 % 60, 10, out.append(':'));
    pad(millis / 1000 % 60, 10, out.append(':'));
    pad(millis % 1000, 100, out.append('.'));
    if (nanos != 0) {
      pad(nanos, 100_000, out);
    }
  }

  private static void pad(int value, int least, StringBuilder out) {
    for (int limit = least; limit > 1 && value < limit; limit /= 10) {
      out.append('0');
    }
    out.append(value);
  }

  static int parseDate(byte[] text) {
    return Math.toIntExact(new Digits(text).epochDay());
  }

  /** Flink's times are whole milliseconds. */
  static int parseTime(byte[] text) {
    return (int)
        (LocalTime.ofNanoOfDay(new Digits(text).nanoOfDay()).toNanoOfDay() / NANOS_PER_MILLI);
  }

  /** Cuts the value to whole multiples of {@code unit} nanoseconds, as Flink's CAST does. */
  static TimestampData parseTimestamp(byte[] text, int unit) {
    Digits digits = new Digits(text);
    long day = digits.epochDay();
    digits.skip(' ');
    long nanos = digits.nanoOfDay() / unit * unit;
    long millis = day * MILLIS_PER_DAY + nanos / NANOS_PER_MILLI - digits.offsetSeconds() * 1000L;
    return TimestampData.fromEpochMillis(millis, (int) (nanos % NANOS_PER_MILLI));
  }

  static int parseMonths(byte[] text) {
    PGInterval interval = interval(text);
    if (millisOf(interval) != 0) {
      throw new ArithmeticException("it has days or hours");
    }
    return monthsOf(interval);
  }

  static long parseMillis(byte[] text) {
    PGInterval interval = interval(text);
    if (monthsOf(interval) != 0) {
      throw new ArithmeticException("it has months");
    }
    return millisOf(interval);
  }

  private static int monthsOf(PGInterval interval) {
    return interval.getYears() * 12 + interval.getMonths();
  }

  private static long millisOf(PGInterval interval) {
    long minutes = (interval.getDays() * 24L + interval.getHours()) * 60 + interval.getMinutes();
    return (minutes * 60 + interval.getWholeSeconds()) * 1000 + interval.getMicroSeconds() / 1000;
  }

  private static PGInterval interval(byte[] text) {
    try {
      return new PGInterval(Codec.ascii(text));
    } catch (SQLException e) {
      throw new IllegalArgumentException(e);
    }
  }

  /** A cursor over text such as {@code 0044-03-15 12:00:00.5+00:53:28 BC}. */
  private static final class Digits {
    private final byte[] text;
    private int at;

    Digits(byte[] text) {
      this.text = text;
    }

    long epochDay() {
      int year = number();
      int month = skip('-') ? number() : 0;
      int day = skip('-') ? number() : 0;
      return LocalDate.of(text[text.length - 1] == 'C' ? 1 - year : year, month, day).toEpochDay();
    }

    long nanoOfDay() {
      long nanos = seconds() * 1_000_000_000L;
      if (skip('.')) {
        for (int unit = 100_000_000; isDigit(); unit /= 10) {
          nanos += (long) (text[at++] - '0') * unit;
        }
      }
      return nanos;
    }

    int offsetSeconds() {
      return skip('+') ? seconds() : skip('-') ? -seconds() : 0;
    }

    private int seconds() {
      int seconds = number() * 3600;
      seconds += skip(':') ? number() * 60 : 0;
      return seconds + (skip(':') ? number() : 0);
    }

    private int number() {
      if (!isDigit()) {
        throw new ArithmeticException("not a finite time");
      }
      int number = 0;
      while (isDigit()) {
        number = number * 10 + (text[at++] - '0');
      }
      return number;
    }

    private boolean isDigit() {
      return at < text.length && text[at] >= '0' && text[at] <= '9';
    }

    boolean skip(char expected) {
      boolean found = at < text.length && text[at] == expected;
      at += found ? 1 : 0;
      return found;
    }
  }
}
