package io.weft.cluster;

/**
 * The kinds of fault, and how often each comes in 50 on Paimon and in 50 on PostgreSQL. {@link
 * Strike} says what each does. Kills are few because a cold TaskManager costs as much as many other
 * faults.
 */
@SuppressWarnings("ImmutableEnumChecker") // The actions are method references.
enum Fault {
  KILL(Strike::kill, 1, 1),
  KILL_IN_FLUSH(Strike::killInFlush, 1, 1),
  KILL_IN_COMMIT(Strike::killInCommit, 2, 1),
  KILL_IN_FIRST_LOAD(Strike::killInFirstLoad, 1, 1),
  KILL_IN_RELOAD(Strike::killInReload, 1, 1),
  FILL_SPILL_DISK(Strike::fillSpillDisk, 9, 5),
  RESCALE(Strike::rescale, 3, 2),
  FAIL_READS(Strike::failReads, 22, 0),
  EXPIRE_SNAPSHOTS(Strike::expireSnapshots, 10, 0),
  CRASH_SERVER(Strike::crashServer, 0, 7),
  CUT_CONNECTIONS(Strike::cutConnections, 0, 13),
  STALL_CONNECTIONS(Strike::stallConnections, 0, 10),
  LOSE_CONNECTIONS(Strike::loseConnections, 0, 3),
  LOSE_IN_RELOAD(Strike::loseInReload, 0, 2),
  RESTORE_UNALIGNED(Strike::restoreUnaligned, 0, 3);

  /** Returns whether the fault was seen to meet what it was aimed at. */
  interface Action {
    boolean apply(Strike strike) throws Exception;
  }

  final Action action;
  private final int onLake;
  private final int onRows;

  Fault(Action action, int onLake, int onRows) {
    this.action = action;
    this.onLake = onLake;
    this.onRows = onRows;
  }

  int weightOn(Store store) {
    return store instanceof LakeStore ? onLake : onRows;
  }

  /** Whether it disturbs the pipeline that it is not aimed at too. */
  boolean spreads() {
    return name().startsWith("KILL") || this == CRASH_SERVER;
  }
}
