package io.weft.bench;

import java.util.List;

/** One piece of work, the contenders that do it, and what Weft should reach. */
interface Workload {
  /** What is run, with its sizes. */
  String title();

  List<Contender> contenders();

  /** Makes the inputs and the expected answers, once and untimed. The arena's files are kept. */
  void prepare(Arena arena);

  /** Figures to report beside those that every job has. */
  List<Figure> figures();

  List<Target> targets();
}
