package io.weft.clickhouse.encode;

/** A value that its column cannot hold. The row's encoder adds the names. */
final class Misfit extends RuntimeException {
  private static final long serialVersionUID = 1L;

  Misfit(Object value, String reason) {
    super(value + " " + reason, null, false, false);
  }

  static Misfit outOfRange(Object value) {
    return new Misfit(value, "is out of its range");
  }
}
