package io.weft.cluster;

import java.util.List;
import java.util.Random;
import org.apache.flink.util.function.RunnableWithException;

/**
 * Where a {@link Pipeline} keeps its tables {@code wide}, {@code customers} and {@code accounts}.
 */
interface Store {
  /** Work that can be held up, so that a TaskManager dies in the middle of it. */
  enum Work {
    FLUSH,
    COMMIT,
    LOAD
  }

  String name();

  /** What a session runs before it declares the tables. */
  List<String> catalog();

  /** The options of a table's DDL. */
  String options(String table);

  /** The hint with which the job reads the wide table's changelog. */
  String changelogHint();

  /** Commits changes to a dimension. */
  void write(String table, List<Dimension.Row> rows, List<Integer> deleted) throws Exception;

  void overwrite(String table, List<Dimension.Row> rows, RunnableWithException beforeCommit)
      throws Exception;

  /**
   * The rows of the wide table's join, read without Weft and printed as {@link OwnPostgres#run}
   * does.
   */
  List<String> joined() throws Exception;

  /**
   * Holds up such work at some random point, until {@link #release}.
   *
   * @return what a thread dump shows of a thread that is held
   */
  String hold(Work work, Random random) throws Exception;

  boolean isHolding() throws Exception;

  /** Ends whatever was being done to the store. */
  void release() throws Exception;
}
