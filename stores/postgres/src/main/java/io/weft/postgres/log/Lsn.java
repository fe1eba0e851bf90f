package io.weft.postgres.log;

import java.util.regex.Pattern;
import org.postgresql.replication.LogSequenceNumber;

/** Positions in the server's log, which Weft holds as numbers. */
public final class Lsn {
  private static final Pattern TEXT = Pattern.compile("[0-7]?\\p{XDigit}{1,7}/\\p{XDigit}{1,8}");

  private Lsn() {}

  public static boolean isValid(String text) {
    return TEXT.matcher(text).matches();
  }

  public static long parse(String text) {
    return LogSequenceNumber.valueOf(text).asLong();
  }

  static String print(long lsn) {
    return LogSequenceNumber.valueOf(lsn).asString();
  }
}
