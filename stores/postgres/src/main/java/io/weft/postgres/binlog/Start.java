package io.weft.postgres.binlog;

import java.io.Serializable;
import java.time.Instant;

/** Where a job that has no checkpoint begins. */
public sealed interface Start extends Serializable {
  /** The starts that need no value. */
  enum Mode implements Start {
    /** The table's rows, and then the changes to them. */
    SNAPSHOT,
    /** The oldest change that the binlog still has. */
    EARLIEST,
    /** The next change. */
    LATEST
  }

  /** The first change at or after a time. */
  record At(Instant time) implements Start {}
}
