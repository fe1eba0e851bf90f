package io.weft.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.weft.postgres.Database;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/**
 * The same job in each of the ways that Weft can be installed: first from Flink's command line, and
 * then {@code -Dweft.submissions} times in all, each time cancelled.
 */
@EnabledIfSystemProperty(
    named = "weft.submissions",
    matches = ".+",
    disabledReason = "see docs/reliability.md")
class DeploymentTest {
  private static final int SUBMISSIONS = Integer.getInteger("weft.submissions", 2);

  /** Soft references and the driver's idle thread go in time; these options spare the wait. */
  private static final String PROMPT =
      "-XX:TieredStopAtLevel=1 -XX:SoftRefLRUPolicyMSPerMB=0 -Dpgjdbc.config.cleanup.thread.ttl=200";

  @RegisterExtension final Database db = new Database();

  @TempDir(cleanup = CleanupMode.ON_SUCCESS)
  Path home;

  @Test
  void inLib() throws Exception {
    runsAndLeavesNothing(Lib.WEFT_AND_PAIMON, Shop.Store.PAIMON);
  }

  @Test
  void insideTheUsersJar() throws Exception {
    runsAndLeavesNothing(Lib.PAIMON, Shop.Store.PAIMON);
  }

  @Test
  void withoutPaimonOrHadoop() throws Exception {
    runsAndLeavesNothing(Lib.WEFT, Shop.Store.POSTGRES);
  }

  private void runsAndLeavesNothing(Lib lib, Shop.Store store) throws Exception {
    try (FlinkCluster cluster =
        new FlinkCluster(home.resolve("flink"), lib, Map.of("env.java.opts.all", PROMPT))) {
      Shop shop = new Shop(home, db, store);
      Path jar = SqlProgram.jar(home.resolve("program.jar"), !lib.hasWeft());
      List<Remains> processes = idle(cluster);

      List<String> script = new ArrayList<>(shop.tables());
      script.addAll(shop.load());
      script.add(shop.job());
      List<RemoteJob> jobs = cluster.run(jar, SqlProgram.class, script.toArray(String[]::new));
      RemoteJob first = jobs.get(jobs.size() - 1);
      shop.trade(first);
      shop.trade(first);
      assertThat(String.join("\n", processes.get(0).list()))
          .as("what a running job holds")
          .contains("class loaders", "thread weft-", "file ");
      first.cancel();

      Map<String, String> settings = new HashMap<>(SqlProgram.SETTINGS);
      settings.put("pipeline.jars", jar.toUri().toString());
      for (int i = 1; i < SUBMISSIONS; i++) {
        shop.dropTheChangelogsSlot();
        StreamTableEnvironment tables = cluster.tables(settings);
        shop.tables().forEach(tables::executeSql);
        RemoteJob job = cluster.job(tables.executeSql(shop.job()));
        shop.trade(job);
        job.cancel();
      }

      shop.dropTheChangelogsSlot();
      for (Remains process : processes) {
        await()
            .atMost(FlinkCluster.PATIENCE)
            .untilAsserted(() -> assertThat(process.list()).isEmpty());
      }
      assertThat(db.connections()).isZero();
      assertThat(db.slots("slot_name")).isEmpty();
    }
  }

  private List<Remains> idle(FlinkCluster cluster) throws IOException {
    List<Remains> all = new ArrayList<>();
    for (int i = 0; i < FlinkCluster.TASK_MANAGERS; i++) {
      Jvm taskManager = cluster.taskManagers().get(i);
      await()
          .atMost(FlinkCluster.PATIENCE)
          .until(() -> taskManager.log().contains("Successful registration at resource manager"));
      all.add(new Remains(taskManager, cluster.temporaryDirectory(i)));
    }
    all.add(new Remains(cluster.jobManager(), home.resolve("flink/jobmanager")));
    return all;
  }
}
