package io.weft.core.store;

/** Two of the rows that a store is built from have one primary key. */
public final class RepeatedKey extends RuntimeException {
  private static final long serialVersionUID = 1L;

  RepeatedKey() {}
}
