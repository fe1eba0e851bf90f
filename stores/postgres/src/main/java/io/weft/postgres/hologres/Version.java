package io.weft.postgres.hologres;

import io.weft.postgres.Link;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.util.Comparator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A Hologres release. */
record Version(int major, int minor, int patch) {
  /** Guards, partial updates and writes of many rows are all in Fixed Plan. */
  static final Version OLDEST = new Version(1, 3, 35);

  /** A table's binlog can be read without a slot. */
  static final Version BINLOG = new Version(2, 1, 0);

  /** Fixed Plan takes {@code time} and {@code timetz}. */
  static final Version TIMES = new Version(2, 2, 0);

  /** The vendor's client reads keys as tuples of unnested arrays. */
  static final Version TUPLE_READS = new Version(3, 0, 16);

  /** An upsert's guard may be an expression. */
  static final Version EXPRESSIONS = new Version(3, 2, 0);

  private static final Pattern BANNER =
      Pattern.compile("Hologres (\\d{1,9})\\.(\\d{1,9})\\.(\\d{1,9})");
  private static final String UNDEFINED_FUNCTION = "42883";
  private static final Comparator<Version> ORDER =
      Comparator.comparingInt(Version::major)
          .thenComparingInt(Version::minor)
          .thenComparingInt(Version::patch);

  static Version of(Link link) throws SQLException {
    String banner;
    try {
      banner = link.value("SELECT hg_version()");
    } catch (SQLException e) {
      if (UNDEFINED_FUNCTION.equals(e.getSQLState())) {
        throw new SQLFeatureNotSupportedException(
            "it has no hg_version(), so it is not Hologres. For PostgreSQL, use 'weft-postgres'.",
            e);
      }
      throw e;
    }
    Matcher parts = BANNER.matcher(banner);
    if (!parts.find()) {
      throw new SQLFeatureNotSupportedException(
          "its hg_version() is '" + banner + "', which names no release of Hologres.");
    }
    return new Version(
        Integer.parseInt(parts.group(1)),
        Integer.parseInt(parts.group(2)),
        Integer.parseInt(parts.group(3)));
  }

  boolean isAtLeast(Version other) {
    return ORDER.compare(this, other) >= 0;
  }

  /** Refuses a feature that came with a later release. */
  void require(Version needed, String feature, String remedy) throws SQLException {
    if (!isAtLeast(needed)) {
      throw new SQLFeatureNotSupportedException(
          "%s needs Hologres %s, and this is %s. %s.".formatted(feature, needed, this, remedy));
    }
  }

  @Override
  public String toString() {
    return major + "." + minor + "." + patch;
  }
}
