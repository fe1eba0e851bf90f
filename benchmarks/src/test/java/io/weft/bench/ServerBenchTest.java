package io.weft.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.weft.servers.MariaDb;
import org.junit.jupiter.api.Test;

/** The workloads that need a database server. */
class ServerBenchTest {
  private final TinyBench bench = new TinyBench();

  @Test
  void everyRowReachesClickHouse() {
    assumeTrue(
        ClickHouseClient.isInstalled() || "required".equals(System.getProperty("weft.servers")),
        "Install Debian's packages clickhouse-server and clickhouse-client.");
    bench.assertRuns("clickhouse");

    assertThat(bench.out()).contains("weft-replacing: insert, against clickhouse-client (client-");
  }

  @Test
  void everyMariaDbLookupGivesTheRightAnswer() {
    assumeTrue(MariaDb.isInstalled(), "Debian's mariadb-server is not installed.");
    bench.assertRuns("mariadb --keys string --misses 10");

    assertThat(bench.out())
        .contains(
            "against the JDBC connector uncached (jdbc)",
            "against its warm PARTIAL cache (jdbc-partial)");
  }

  @Test
  void everyPostgresLookupGivesTheRightAnswer() {
    bench.assertRuns(
        "pg-lookup pg-latency pg-full --keys composite --misses 30 --columns 4 --contenders weft,holo-3,jdbc");

    assertThat(bench.out())
        .containsPattern("per lookup, against holo-client \\(holo-.*; target 1.3x")
        .containsPattern("per lookup, against the JDBC connector \\(jdbc.*; target 100.0x")
        .containsPattern("with load, against the JDBC connector \\(jdbc.*; target 50.0x")
        .doesNotContain("not measured");
  }

  @Test
  void everyPostgresWriteGivesTheRightAnswer() {
    bench.assertRuns("pg-bursty partsupp --contenders weft,holo-4096,join-mini-batch,jdbc");

    assertThat(bench.out())
        .containsPattern("wall, against holo-client \\(holo-.*; target 5.0x")
        .contains("| join-mini-batch ", "| jdbc ", " per server core |");
  }

  @Test
  void scatteredPostgresWritesGiveTheRightAnswer() {
    bench.assertRuns("pg-scattered --contenders weft,holo-512 --keys string --parallelism 2");

    assertThat(bench.out()).containsPattern("wall, against holo-client \\(holo-512.*; target 1.0x");
  }

  @Test
  void everyReaderOfTheLogGivesTheRightChanges() {
    // Flink CDC turns to the log only after a checkpoint.
    String brief = " --commits 2 --window 100 -D execution.checkpointing.interval=100ms";
    bench.assertRuns("pg-changes" + brief);
    bench.assertRuns("pg-delay pg-follow --contenders weft" + brief);

    assertThat(bench.out())
        .containsPattern("per update, against Flink CDC \\(cdc.*; target 3.0x")
        .contains("target under 200.0 ms", "target under 1,000.0 ms");
  }
}
