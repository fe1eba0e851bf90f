package io.weft.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.util.IOUtils;

/**
 * A cluster that runs one {@link Pipeline} on Paimon and one on PostgreSQL, and all that they stand
 * on.
 */
final class Rig implements AutoCloseable {
  final FlinkCluster cluster;
  final OwnPostgres postgres;
  final SpillDisk spill;
  final LakeStore lake;
  final PostgresStore rows;
  private final Map<Store, Pipeline> pipelines = new LinkedHashMap<>();
  private final Path home;
  private final Deque<AutoCloseable> owned = new ArrayDeque<>();

  /** Starts a job on each store whose name matches, and waits for their first right results. */
  Rig(Path home, long seed, Pace pace, String stores) throws Exception {
    this.home = home;
    try {
      Trap trap = new Trap(home.resolve("trap"));
      spill = own(new SpillDisk(home.resolve("spill")));
      Path testClasses =
          Path.of(Rig.class.getProtectionDomain().getCodeSource().getLocation().toURI());
      cluster =
          own(
              new FlinkCluster(
                  home.resolve("flink"),
                  Lib.WEFT_AND_PAIMON,
                  List.of(testClasses),
                  settings(trap, pace)));
      postgres = own(new OwnPostgres(home.resolve("postgres"), pace));
      lake = new LakeStore(home.resolve("lake"), trap, pace);
      rows = new PostgresStore(postgres);
      for (Store store : List.of(lake, rows)) {
        if (store.name().matches(stores)) {
          Path input = home.resolve("input").resolve(store.name());
          pipelines.put(store, new Pipeline(input, cluster, postgres, store, seed));
          on(store).trade(2_000);
        }
      }
      for (Pipeline pipeline : pipelines()) {
        pipeline.job().awaitRunning();
        pipeline.settle();
      }
    } catch (Exception | Error e) {
      close();
      throw e;
    }
  }

  private Map<String, String> settings(Trap trap, Pace pace) {
    Map<String, String> all = new HashMap<>();
    all.put("taskmanager.numberOfTaskSlots", "4");
    all.put("weft.cache.dir", spill.directory.toString());
    all.put("execution.checkpointing.interval", pace.beat);
    all.put("execution.checkpointing.min-pause", pace.beat);
    all.put("execution.checkpointing.externalized-checkpoint-retention", "RETAIN_ON_CANCELLATION");
    all.put("restart-strategy.type", "fixed-delay");
    all.put("restart-strategy.fixed-delay.attempts", Integer.toString(Integer.MAX_VALUE));
    all.put("restart-strategy.fixed-delay.delay", "500 ms");
    all.put(
        "env.java.opts.all",
        String.join(
            " ",
            "-XX:TieredStopAtLevel=1 -XX:NativeMemoryTracking=summary",
            trap.jvmOption(),
            pace.jvmOption));
    return all;
  }

  List<Pipeline> pipelines() {
    return List.copyOf(pipelines.values());
  }

  Pipeline on(Store store) {
    return pipelines.get(store);
  }

  /** Ends the jobs, compares with Flink's batch join, and checks that no spill file is left. */
  void finish() {
    pipelines().forEach(pipeline -> pipeline.job().cancel());
    pipelines().forEach(Pipeline::compareWithBatchJoin);
    assertThat(spill.directory).isEmptyDirectory();
  }

  /** Keeps what explains a wrong or missing result beside the logs, and says where. */
  String keepEvidence() throws IOException {
    for (Jvm taskManager : cluster.taskManagers()) {
      if (taskManager.isAlive()) {
        Files.writeString(
            home.resolve("threads-" + taskManager.pid()), taskManager.jcmd("Thread.print"));
      }
    }
    for (Pipeline pipeline : pipelines()) {
      Files.write(home.resolve("failures-" + pipeline.store.name()), pipeline.job().failures());
    }
    return "Logs, thread dumps and the jobs' failures are in " + home;
  }

  private <T extends AutoCloseable> T own(T resource) {
    owned.push(resource);
    return resource;
  }

  @Override
  public void close() {
    IOUtils.closeAllQuietly(owned);
  }
}
