package io.weft.bench;

import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.Set;

/** One piece of work, the contenders that do it, and what Weft should reach. */
interface Workload extends Closeable {
  /** What is run, with its sizes. */
  String title();

  List<Contender> contenders();

  /** Makes the inputs and the expected answers, once and untimed. The arena's files are kept. */
  void prepare(Arena arena);

  /** Figures to report beside those that every job has. */
  List<Figure> figures();

  List<Target> targets();

  /** The values that {@code --api} may have. */
  default Set<Api> apis() {
    return Set.of(Api.SQL);
  }

  /** Whether {@code --cache} applies. */
  default boolean hasCacheModes() {
    return false;
  }

  /** Stops what {@link #prepare} started. */
  @Override
  default void close() throws IOException {}
}
