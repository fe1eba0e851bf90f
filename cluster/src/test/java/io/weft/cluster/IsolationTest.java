package io.weft.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.weft.postgres.Database;
import java.nio.file.Path;
import java.util.Map;
import org.apache.flink.api.common.JobStatus;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/** Jobs that run side by side on one TaskManager, with Weft's classes shared in {@code lib/}. */
class IsolationTest {
  @RegisterExtension final Database db = new Database();

  @TempDir(cleanup = CleanupMode.ON_SUCCESS)
  Path home;

  @Test
  void noJobIsServedFromTheCacheOfAnotherRoleFilterOrTable() throws Exception {
    db.execute(
        "CREATE ROLE clerk LOGIN",
        "CREATE ROLE stranger LOGIN",
        "GRANT USAGE ON SCHEMA " + db.schema() + " TO clerk, stranger",
        "CREATE TABLE staff (id int PRIMARY KEY, name text)",
        "INSERT INTO staff VALUES (0, 'a'), (1, 'b'), (2, 'c')",
        "ALTER TABLE staff ENABLE ROW LEVEL SECURITY",
        "CREATE POLICY own ON staff USING (id = 1)",
        "CREATE TABLE guests AS SELECT id, upper(name) AS name FROM staff",
        "CREATE TABLE seen (job text, name text, PRIMARY KEY (job, name))",
        "GRANT SELECT ON staff TO clerk");
    try (FlinkCluster cluster =
        new FlinkCluster(home, Lib.WEFT, Map.of("taskmanager.numberOfTaskSlots", "5"))) {
      cluster.taskManagers().get(1).close();
      RemoteJob first = lookUp(cluster, "all", "postgres", "staff", "TRUE").awaitRunning();
      lookUp(cluster, "role", "clerk", "staff", "TRUE");
      lookUp(cluster, "filter", "postgres", "staff", "name > 'b'");
      lookUp(cluster, "table", "postgres", "guests", "TRUE");
      RemoteJob refused = lookUp(cluster, "refused", "stranger", "staff", "TRUE");

      await().atMost(FlinkCluster.PATIENCE).until(() -> refused.status() == JobStatus.FAILED);
      assertThat(refused.failures().get(0)).contains("permission denied");
      first
          .waiting()
          .untilAsserted(() ->
              assertThat(
                      db.rows(
                          "SELECT job, string_agg(name, '' ORDER BY name) FROM seen GROUP BY job"))
                  .containsExactlyInAnyOrder("all, abc", "role, b", "filter, c", "table, ABC"));
    }
  }

  private RemoteJob lookUp(
      FlinkCluster cluster, String job, String role, String table, String filter) {
    StreamTableEnvironment tables = cluster.tables(Map.of("parallelism.default", "1"));
    tables.executeSql(
        "CREATE TABLE ticks (n INT, proc AS PROCTIME()) WITH ('connector' = 'datagen',"
            + " 'rows-per-second' = '50', 'fields.n.min' = '0', 'fields.n.max' = '2')");
    tables.executeSql(
        "CREATE TABLE dim (id INT, name STRING) WITH (%s, 'weft.cache' = 'full', 'weft.refresh-interval' = '1 h')"
            .formatted(db.options(table).replace("'postgres'", "'" + role + "'")));
    tables.executeSql(
        "CREATE TABLE seen (job STRING, name STRING, PRIMARY KEY (job, name) NOT ENFORCED) WITH (%s)"
            .formatted(db.options("seen")));
    return cluster.job(
        tables.executeSql(
            "INSERT INTO seen SELECT '%s', name FROM ticks JOIN dim FOR SYSTEM_TIME AS OF proc ON n = id AND %s"
                .formatted(job, filter)));
  }
}
