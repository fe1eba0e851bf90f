package io.weft.bench;

import java.util.Locale;

/** The interface through which a job uses Weft. The peers have only SQL. */
enum Api {
  SQL,
  FUNCTION,
  STREAM;

  /** The name of the contender that does a job's other work through this interface. */
  String floor() {
    return this == SQL ? Contender.FLOOR : Contender.FLOOR + "-" + name().toLowerCase(Locale.ROOT);
  }
}
