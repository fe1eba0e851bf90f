package io.weft.bench;

import java.util.function.Function;

/**
 * One way to do a workload.
 *
 * @param side the contenders of one side are settings of one tool; its fastest is the one compared
 * @param api decides which floor is taken off its cost
 * @param setup declares tables and settings in a fresh arena, before each run and untimed
 */
record Contender(String name, String side, Api api, Function<Arena, Trial> setup) {
  /** The side that does the job's other work and none of what is compared. */
  static final String FLOOR = "floor";

  static final String WEFT = "Weft";

  Contender(String name, String side, Function<Arena, Trial> setup) {
    this(name, side, Api.SQL, setup);
  }
}
