package io.weft.postgres.type;

import java.time.LocalDate;
import java.time.LocalTime;
import java.time.temporal.ChronoField;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.table.data.TimestampData;

/**
 * Dates and times in the ISO style, which the driver demands of every session. Neither the JVM's
 * zone nor the session's plays a part, and both sides use the proleptic Gregorian calendar.
 */
final class Times {
  private static final int MILLIS_PER_DAY = 86_400_000;
  private static final int MILLIS_PER_HOUR = 3_600_000;
  private static final int NANOS_PER_MILLI = 1_000_000;

  /** As in {@code 1 year 2 mons -3 days +04:05:06.7}. */
  private static final Pattern INTERVAL =
      Pattern.compile(
          "((?<years>[+-]?\\d{1,10}) years? ?)?((?<months>[+-]?\\d{1,10}) mons? ?)?((?<days>[+-]?\\d{1,10}) days? ?)?"
              + "((?<sign>[+-])?(?<hours>\\d{2,10}):(?<minutes>\\d\\d):(?<seconds>\\d\\d)(\\.(?<fraction>\\d{1,6}))?)?");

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

  /** Before PostgreSQL 15, a number in an interval has 32 bits: 25 days of milliseconds. */
  static void printMillis(Object millis, StringBuilder out) {
    out.append((long) millis / MILLIS_PER_HOUR).append(" hours ");
    out.append((long) millis % MILLIS_PER_HOUR).append(" milliseconds");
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
    pad(millis / MILLIS_PER_HOUR, 10, out);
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
    Digits digits = new Digits(text);
    return Math.toIntExact(digits.last(digits.epochDay()));
  }

  /** Flink's times are whole milliseconds. */
  static int parseTime(byte[] text) {
    Digits digits = new Digits(text);
    return (int)
        (LocalTime.ofNanoOfDay(digits.last(digits.nanoOfDay())).toNanoOfDay() / NANOS_PER_MILLI);
  }

  /** Cuts the value to whole multiples of {@code unit} nanoseconds, as Flink's CAST does. */
  static TimestampData parseTimestamp(byte[] text, int unit) {
    Digits digits = new Digits(text);
    long day = digits.epochDay();
    digits.skip(' ');
    long nanos = digits.nanoOfDay() / unit * unit;
    long millis = day * MILLIS_PER_DAY + nanos / NANOS_PER_MILLI - digits.offsetSeconds() * 1000L;
    return TimestampData.fromEpochMillis(digits.last(millis), (int) (nanos % NANOS_PER_MILLI));
  }

  static int parseMonths(byte[] text) {
    Matcher interval = interval(text);
    if (millisOf(interval) != 0) {
      throw new ArithmeticException("it has days or hours");
    }
    return monthsOf(interval);
  }

  static long parseMillis(byte[] text) {
    Matcher interval = interval(text);
    if (monthsOf(interval) != 0) {
      throw new ArithmeticException("it has months");
    }
    return millisOf(interval);
  }

  private static int monthsOf(Matcher interval) {
    return Math.toIntExact(part(interval, "years") * 12 + part(interval, "months"));
  }

  private static long millisOf(Matcher interval) {
    String fraction = Objects.toString(interval.group("fraction"), "") + "000";
    long time =
        ((part(interval, "hours") * 60 + part(interval, "minutes")) * 60
                    + part(interval, "seconds"))
                * 1000
            + Integer.parseInt(fraction, 0, 3, 10);
    return part(interval, "days") * MILLIS_PER_DAY
        + ("-".equals(interval.group("sign")) ? -time : time);
  }

  private static long part(Matcher interval, String name) {
    return Long.parseLong(Objects.toString(interval.group(name), "0"));
  }

  /** The driver's own parser takes what it does not know, such as infinity, for zero. */
  private static Matcher interval(byte[] text) {
    Matcher parts = INTERVAL.matcher(Codec.ascii(text));
    if (text.length == 0 || !parts.matches()) {
      throw new ArithmeticException("not a finite interval");
    }
    return parts;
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

    /** Passes a value on, if no more than the era follows it. */
    long last(long value) {
      if (at < text.length && !(skip(' ') && skip('B') && skip('C') && at == text.length)) {
        throw new ArithmeticException("it has more parts");
      }
      return value;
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
      // No number of the server's is longer, and this many digits cannot overflow.
      for (int end = at + 7; at < end && isDigit(); ) {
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
