package io.weft.clickhouse.write;

import io.weft.clickhouse.server.Engine;
import io.weft.clickhouse.server.StoredTable;
import io.weft.clickhouse.server.Survey;
import java.time.Duration;

/** When batches are sent, and why sending one again does no harm. */
public enum Delivery {
  /** At once. Versions make a repeat harmless, or the user has accepted duplicates. */
  DIRECT,
  /** After their checkpoint. Versions make a repeat harmless. */
  HELD,
  /** After their checkpoint. The table remembers their tokens. */
  HELD_WITH_TOKENS,
  /**
   * At once, in a job without checkpoints. The table remembers their tokens, and the job cannot
   * restart.
   */
  DIRECT_WITH_TOKENS;

  /** The most batches that wait for checkpoints in one subtask, for each shard. */
  static final int MOST_HELD = 1024;

  private static final int LEAST_HELD = 8;
  private static final int ADVISED_HELD = 128;

  /** How long a job may be down before it replays its batches. */
  private static final long LEAST_SECONDS = Duration.ofDays(7).toSeconds();

  private static final String WAY_OUT =
      "use a ReplacingMergeTree with a version column, or accept duplicates with 'sink.delivery-guarantee' = 'at-least-once'.";

  /**
   * The way that never leaves a wrong row.
   *
   * @param strict whether rows must also stay unseen until their checkpoint is complete
   */
  public static Delivery safe(Engine engine, boolean strict, boolean checkpointed) {
    if (engine.family() == Engine.Family.REPLACING && engine.version() != null) {
      return strict && checkpointed ? HELD : DIRECT;
    }
    return checkpointed ? HELD_WITH_TOKENS : DIRECT_WITH_TOKENS;
  }

  public boolean holds() {
    return this == HELD || this == HELD_WITH_TOKENS;
  }

  boolean needsTokens() {
    return this == HELD_WITH_TOKENS || this == DIRECT_WITH_TOKENS;
  }

  /**
   * How many batches a subtask may hold for this shard. Refuses one that could take a batch twice.
   */
  public int capacity(Survey shard, Limits limits, int parallelism) {
    if (!needsTokens()) {
      return MOST_HELD;
    }
    StoredTable table = shard.table();
    if (!table.engine().isMergeTree()) {
      throw table.refusal(
          "a %s table would take a repeated batch twice. Either use a MergeTree, %s",
          table.engine().name(), WAY_OUT);
    }
    if (!shard.hasTokens()) {
      throw table.refusal(
          "%s runs ClickHouse %s, which has no %s, so a %s would take a repeated batch twice. Either upgrade to 22.2 or later, %s",
          shard.server(), shard.version(), Survey.TOKEN, table.engine().name(), WAY_OUT);
    }
    // A batch takes an entry for each of its partitions. Before one is replayed, all subtasks may
    // have sent the batches of its checkpoint, and those of the one before.
    long entries = 2L * parallelism * (table.partitionedBy().isEmpty() ? 1 : limits.partitions());
    // Other subtasks do not wait for one that is retrying, unless checkpoints hold them.
    long least = entries * (holds() || parallelism == 1 ? LEAST_HELD : ADVISED_HELD);
    if (shard.window() < least) {
      throw table.refusal(
          "on %s it remembers %d inserted blocks, but needs %d at parallelism %d to know every repeated batch. Either run ALTER TABLE %s MODIFY SETTING %s = %d,%s %s",
          shard.server(),
          shard.window(),
          least,
          parallelism,
          table.name().quoted(),
          table.engine().windowSetting(),
          entries * ADVISED_HELD,
          table.partitionedBy().isEmpty() ? "" : " lower 'sink.max-partitions',",
          WAY_OUT);
    }
    if (holds() && shard.windowSeconds() < LEAST_SECONDS) {
      throw table.refusal(
          "on %s it forgets an inserted block after %d s, so a job that was down for longer would write a batch twice. Either run ALTER TABLE %s MODIFY SETTING %s = %d, %s",
          shard.server(),
          shard.windowSeconds(),
          table.name().quoted(),
          Survey.WINDOW_SECONDS,
          LEAST_SECONDS,
          WAY_OUT);
    }
    return (int) Math.min(MOST_HELD, shard.window() / entries);
  }
}
