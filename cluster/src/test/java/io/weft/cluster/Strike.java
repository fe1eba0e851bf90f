package io.weft.cluster;

import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicReference;
import java.util.regex.Pattern;
import org.apache.flink.runtime.rest.messages.checkpoints.CheckpointStatistics.CompletedCheckpointStatistics;
import org.apache.flink.runtime.rest.util.RestMapperUtils;
import org.awaitility.core.ConditionTimeoutException;

/**
 * Does one {@link Fault} to a pipeline that has changes under way. Each method returns whether the
 * fault was seen to meet what it was aimed at, and leaves it to the caller to release the store.
 */
record Strike(Rig rig, Pipeline target, Random random) {
  private static final Duration AIMING = Duration.ofMinutes(1);

  boolean kill() throws Exception {
    pause(1_000);
    return killOneWith(target.store.equals(rig.lake) ? "weft-refresh default" : "weft-log ");
  }

  boolean killInFlush() throws Exception {
    return killWhenHeld(target.store.hold(Store.Work.FLUSH, random));
  }

  boolean killInCommit() throws Exception {
    return killWhenHeld(target.store.hold(Store.Work.COMMIT, random));
  }

  boolean killInFirstLoad() throws Exception {
    String savepoint = target.stop();
    String held = target.store.hold(Store.Work.LOAD, random);
    target.rescale(savepoint, false);
    return killWhenHeld(held);
  }

  boolean killInReload() throws Exception {
    AtomicReference<String> held = new AtomicReference<>();
    target.customers.overwrite(() -> held.set(target.store.hold(Store.Work.LOAD, random)));
    return killWhenHeld(held.get());
  }

  private boolean killWhenHeld(String thread) throws Exception {
    return tradeUntil(target.store::isHolding) && killOneWith(thread);
  }

  /** Kills a TaskManager that has such a thread just now, and starts another. */
  private boolean killOneWith(String thread) throws IOException {
    int first = random.nextInt(FlinkCluster.TASK_MANAGERS);
    for (int i = 0; i < FlinkCluster.TASK_MANAGERS; i++) {
      int index = (first + i) % FlinkCluster.TASK_MANAGERS;
      Jvm taskManager = rig.cluster.taskManagers().get(index);
      if (taskManager.hasThread(thread)) {
        taskManager.close();
        rig.cluster.startTaskManager(index);
        return true;
      }
    }
    return false;
  }

  /** The disk runs out in a reload, or while a replica takes changes. */
  boolean fillSpillDisk() throws Exception {
    Callable<Boolean> noticed = logged("No space left on device");
    if (random.nextBoolean()) {
      rig.spill.fill(random.nextInt(3 << 20));
      target.customers.overwrite(() -> {});
    } else {
      rig.spill.fill(0);
      target.churn(5_000);
    }
    return tradeUntil(noticed);
  }

  boolean rescale() throws IOException {
    String savepoint = target.stop();
    target.trade(300);
    target.rescale(savepoint, false);
    return true;
  }

  /** Some or all reads of one kind of file fail for a while. */
  boolean failReads() throws Exception {
    List<String> files =
        List.of(
            "",
            "wide/",
            "customers/",
            "accounts/",
            "\\w+/bucket-",
            "\\w+/manifest/",
            "\\w+/snapshot/");
    rig.lake
        .trap()
        .fail(
            "(open|read) \\S*/default.db/" + files.get(random.nextInt(files.size())),
            random.nextInt(10, 101));
    boolean hit =
        tradeUntil(() -> {
          target.churn(50);
          return rig.lake.trap().hasSprung();
        });
    target.trade(200);
    pause(1_500);
    return hit;
  }

  /**
   * The caches and the changelog stand still while their tables move on and lose every snapshot
   * that they can. Then the changelog's reads fail, so that it starts again from its checkpoint.
   */
  boolean expireSnapshots() throws Exception {
    Callable<Boolean> noticed = logged("must be loaded again: snapshot \\d+ has expired");
    String readers = "open \\S* weft-(refresh|changelog)";
    rig.lake.trap().hold(readers, 0);
    for (int i = 0; i < 2; i++) {
      target.trade(200);
      target.churn(100);
      target.job().awaitCheckpoint();
    }
    List.of("wide", "customers", "accounts").forEach(rig.lake::expire);
    rig.lake.trap().fail("open \\S* weft-changelog", 100);
    return tradeUntil(noticed) && tradeUntil(rig.lake.trap()::hasSprung);
  }

  boolean crashServer() throws Exception {
    Callable<Boolean> noticed = logged("Cannot .* Trying again");
    pause(400);
    rig.postgres.crash();
    boolean hit = tradeUntil(noticed);
    pause(1_000);
    rig.postgres.start();
    return hit;
  }

  boolean cutConnections() throws Exception {
    Callable<Boolean> noticed = logged("Cannot .* Trying again");
    pause(400);
    rig.postgres.relay.setDown(true);
    target.churn(100);
    boolean hit = tradeUntil(noticed);
    pause(1_000);
    return hit;
  }

  /** Sometimes for longer than either side waits. What was stuck arrives afterwards. */
  boolean stallConnections() throws Exception {
    pause(400);
    rig.postgres.relay.stall();
    target.churn(100);
    boolean hit = tradeUntil(rig.postgres.relay::isHolding);
    pause(5_000);
    return hit;
  }

  /**
   * The open connections fall silent for good, as when a firewall forgets them. The job must get by
   * without them.
   */
  boolean loseConnections() throws Exception {
    pause(400);
    rig.postgres.relay.stallOpen();
    target.churn(100);
    target.settle();
    return rig.postgres.relay.isHolding();
  }

  boolean loseInReload() throws Exception {
    target.customers.overwrite(() -> target.store.hold(Store.Work.LOAD, random));
    return tradeUntil(target.store::isHolding) && loseConnections();
  }

  /**
   * Rescales from a checkpoint that holds rows in flight. Later faults meet a job with unaligned
   * checkpoints.
   */
  boolean restoreUnaligned() throws Exception {
    if (!target.isUnaligned()) {
      target.rescale(target.stop(), true);
      target.job().awaitCheckpoint();
    }
    rig.rows.slowDown();
    target.trade(4_000);
    tradeUntil(this::checkpointHasRows);
    target.job().cancel();
    boolean hit = checkpointHasRows();
    target.rescale(checkpoint().getExternalPath(), true);
    return hit;
  }

  private boolean checkpointHasRows() {
    return RestMapperUtils.getStrictObjectMapper()
            .valueToTree(checkpoint())
            .get("persisted_data")
            .asLong()
        > 0;
  }

  private CompletedCheckpointStatistics checkpoint() {
    return target.job().checkpoints().getLatestCheckpoints().getCompletedCheckpointStatistics();
  }

  /** Tells whether a TaskManager has logged a match since this call. */
  private Callable<Boolean> logged(String pattern) throws IOException {
    List<Callable<String>> logs = new ArrayList<>();
    for (Jvm taskManager : rig.cluster.taskManagers()) {
      logs.add(taskManager.logFromNow());
    }
    return () -> {
      for (Callable<String> log : logs) {
        if (Pattern.compile(pattern).matcher(log.call()).find()) {
          return true;
        }
      }
      return false;
    };
  }

  /** Keeps the streams flowing until something is seen, and returns whether it was. */
  private boolean tradeUntil(Callable<Boolean> seen) {
    try {
      await()
          .pollInSameThread()
          .atMost(AIMING)
          .pollDelay(Duration.ZERO)
          .pollInterval(RemoteJob::pause)
          .until(() -> {
            target.trade(40);
            return seen.call();
          });
      return true;
    } catch (ConditionTimeoutException _) {
      return false;
    }
  }

  /** Waits for nothing: it gives a fault its random moment or length. */
  private void pause(int mostMillis) throws InterruptedException {
    Thread.sleep(random.nextInt(mostMillis));
  }
}
