package io.weft.bench;

import java.util.ArrayList;
import java.util.List;

/** All runs of one contender. */
record Result(Contender contender, List<Sample> warmups, List<Sample> runs) {
  Result(Contender contender) {
    this(contender, new ArrayList<>(), new ArrayList<>());
  }

  /** A side such as "Paimon" takes in its parts, such as "Paimon's FULL". */
  boolean isOn(String side) {
    return contender.side().startsWith(side);
  }
}
