package io.weft.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.weft.cli.Weft;
import io.weft.servers.MariaDb;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Runs every contender once at a tiny size. The command itself checks each plan and answer. */
class BenchCommandTest {
  private final StringWriter out = new StringWriter();
  private final StringWriter err = new StringWriter();

  @Test
  void everyLookupGivesTheRightAnswer() {
    assertRuns("lookup --keys composite --probes zipf --misses 50 --columns 5");

    assertThat(out.toString())
        .contains("| floor ", "| weft ", "| paimon-auto ", "| paimon-full ", "| paimon-memory ")
        .containsPattern("wall, against Paimon \\(paimon-.*x; target 2.5x: (met|MISSED)")
        .containsPattern("first result, against Paimon's FULL \\(paimon-full\\).*; target 2.0x");
  }

  @Test
  void eachInterfaceHasItsOwnFloor() {
    assertRuns(
        "lookup --api function,stream --misses 50 --contenders floor-function,floor-stream,weft-function,weft-stream");

    assertThat(out.toString())
        .contains("| floor-function ", "| floor-stream ")
        .containsPattern("weft-function .* ns .* B ")
        .containsPattern("weft-stream .* ns .* B ");
  }

  @Test
  void everyPublicQueryGivesTheRightAnswer() {
    assertRuns("nexmark-q13 nexmark-q20 tpch-star --contenders weft");
    assertRuns("nexmark-csv");

    assertThat(out.toString())
        .contains(
            "## Nexmark q13:", "## Nexmark q20", "## TPC-H lineitem", "CSV lookup (flink-csv)");
  }

  @Test
  void bothSidesAddUpTheSameSums() {
    assertRuns("sums --api stream --contenders weft,paimon-local-merge");

    assertThat(out.toString()).contains("with sums", "partial update (paimon-local-merge)");
  }

  @Test
  void aRowOfTheMatrixReachesThePage(@TempDir Path docs) throws IOException {
    Path page =
        Files.writeString(
            docs.resolve("performance.md"), PerformancePage.BEGIN + PerformancePage.END);
    String trial = " -- --rows 1000 --warmups 0 --runs 1 --contenders weft,paimon-memory";

    assertThat(bench("matrix --only lookup-small --docs " + docs + trial)).as("%s", err).isZero();
    assertThat(page)
        .content()
        .contains(
            "| first result |",
            "| `paimon-memory` |",
            "`bin/weft bench lookup" + trial.substring(3) + "`");
  }

  @Test
  void aTableTooSmallToSpillGetsNoVerdict() {
    assertRuns("spill --probes zipf --contenders weft,paimon-auto,paimon-full");

    assertThat(out.toString())
        .contains("| weft ", "| paimon-auto ", "| paimon-full ", " mapped |")
        .contains("No verdict: a table of 10x the least budget takes --rows 748983")
        .doesNotContain("; target");
  }

  @Test
  void everyNonKeyLookupGivesTheRightAnswer() {
    assertRuns("non-key --misses 20");

    assertThat(out.toString())
        .contains("1,250 uniform probes", "| floor ", "| weft ")
        .contains("against Paimon's MEMORY", "against Paimon's FULL")
        .doesNotContain("not measured");
  }

  @Test
  void everyRowReachesClickHouse() {
    assumeTrue(
        ClickHouseClient.isInstalled() || "required".equals(System.getProperty("weft.servers")),
        "Install Debian's packages clickhouse-server and clickhouse-client.");
    assertRuns("clickhouse");

    assertThat(out.toString())
        .contains("weft-replacing: insert, against clickhouse-client (client-");
  }

  @Test
  void weighsFourSlotsBesideOne() {
    assertRuns("slots");

    assertThat(out.toString())
        .contains("| weft-1-slot ", "| weft-4-slots ", "heap held, against one slot")
        .doesNotContain("not measured");
  }

  @Test
  void everyRefreshEndsOnTheNewRows() {
    assertRuns("refresh --window 150 --contenders weft,paimon-full-async");

    assertThat(out.toString())
        .contains("| weft ", "| paimon-full-async ")
        .containsPattern("commit p99.9, against Paimon \\(paimon-")
        .containsPattern("overwrite gap, against Paimon \\(paimon-");
  }

  @Test
  void everyEarlyFactMeetsItsRow() {
    assertRuns("early --delay 200 --window 200 --contenders weft-none,weft,paimon-2000");

    assertThat(out.toString())
        .containsPattern("weft: per fact, against no early facts .*; target 0.8x")
        .containsPattern("weft: per fact, against Paimon \\(paimon-2000.*; target 10.0x");
  }

  @Test
  void everyPermanentMissIsPadded() {
    assertRuns("misses --delay 100 --window 200 --contenders no-hint,capacity-unordered");

    assertThat(out.toString()).contains("per fact, against Flink's defaults (no-hint)");
  }

  @Test
  void everyRetractionCancelsItsInsert() {
    assertRuns("retractions --keys composite --contenders weft-stream,weft-table,paimon-memory");

    assertThat(out.toString())
        .contains("7,100 changes to 1,000 facts")
        .containsPattern("weft-stream: per change, against Paimon .*; target 2.0x")
        .containsPattern("weft-table: per change, against Paimon .*; target 2.0x");
  }

  @Test
  void aKeptTableIsWrittenOnce(@TempDir Path warehouse) throws IOException {
    assertRuns("large --warehouse " + warehouse);
    assertRuns("large --max-probes 300 --warehouse " + warehouse);

    assertThat(out.toString()).contains("300 uniform probes", " resident |", "MiB: not tried.");
    try (Stream<Path> files = Files.walk(warehouse)) {
      assertThat(files.map(file -> file.getFileName().toString()))
          .containsOnlyOnce("snapshot-1")
          .doesNotContain("snapshot-2");
    }
  }

  @Test
  void everyMergeGivesTheRightAnswer() {
    assertRuns("scattered --contenders floor,weft,paimon-partial,join");

    assertThat(out.toString())
        .contains("| floor ", "| weft ", "| paimon-partial ")
        .contains("| join ", "target under 1 MB: met");
  }

  @Test
  void everyMariaDbLookupGivesTheRightAnswer() {
    assumeTrue(MariaDb.isInstalled(), "Debian's mariadb-server is not installed.");
    assertRuns("mariadb --keys string --misses 10");

    assertThat(out.toString())
        .contains(
            "against the JDBC connector uncached (jdbc)",
            "against its warm PARTIAL cache (jdbc-partial)");
  }

  @Test
  void bothWidthsHandOverTheLastUpdates() {
    assertRuns("hand-over");

    assertThat(out.toString())
        .contains("| floor ", "| 10-columns ", "| 200-columns ", "object reuse off")
        .contains("own CPU, against 10 columns")
        .doesNotContain("not measured");
  }

  @Test
  void everyMergeOfTenStreamsGivesTheRightAnswer() {
    assertRuns("ten-streams --contenders weft,paimon-partial,multi-join");

    assertThat(out.toString())
        .contains("10 streams of 1,000 updates into 200 columns")
        .contains("against the multi-join (multi-join)", "partial update (paimon-partial)");
  }

  @Test
  void everyLoadOfLineitemGivesTheRightAnswer() {
    assertRuns("lineitem --parallelism 1");

    assertThat(out.toString())
        .contains("| floor ", " rows a minute |", "wall, against Paimon (paimon)");
  }

  @Test
  void runsOnlyTheChosenContenders() {
    assertRuns("bursty --contenders weft --keys string --parallelism 2 --object-reuse false");

    assertThat(out.toString())
        .contains("| weft ", "CPU, against the regular join: not measured")
        .doesNotContain("| floor ");
  }

  @Test
  void everyPostgresLookupGivesTheRightAnswer() {
    assertRuns(
        "pg-lookup pg-latency pg-full --keys composite --misses 30 --columns 4 --contenders weft,holo-3,jdbc");

    assertThat(out.toString())
        .containsPattern("per lookup, against holo-client \\(holo-.*; target 1.3x")
        .containsPattern("per lookup, against the JDBC connector \\(jdbc.*; target 100.0x")
        .containsPattern("with load, against the JDBC connector \\(jdbc.*; target 50.0x")
        .doesNotContain("not measured");
  }

  @Test
  void everyPostgresWriteGivesTheRightAnswer() {
    assertRuns("pg-bursty partsupp --contenders weft,holo-4096,join-mini-batch,jdbc");

    assertThat(out.toString())
        .containsPattern("wall, against holo-client \\(holo-.*; target 5.0x")
        .contains("| join-mini-batch ", "| jdbc ", " per server core |");
  }

  @Test
  void scatteredPostgresWritesGiveTheRightAnswer() {
    assertRuns("pg-scattered --contenders weft,holo-512 --keys string --parallelism 2");

    assertThat(out.toString())
        .containsPattern("wall, against holo-client \\(holo-512.*; target 1.0x");
  }

  @Test
  void everyChangelogGivesTheRightTotals() {
    assertRuns("changelog --api stream --commits 2 --contenders weft,normalize,lookup-unbatched");

    assertThat(out.toString())
        .containsPattern("CPU, against ChangelogNormalize \\(normalize.*; target 3.0x")
        .containsPattern("CPU of both, against the lookup producer .*; target 1.5x")
        .contains("target under 1 MB: met")
        .doesNotContain("not measured");
  }

  @Test
  void everyReaderOfTheLogGivesTheRightChanges() {
    // Flink CDC turns to the log only after a checkpoint.
    String brief = " --commits 2 --window 100 -D execution.checkpointing.interval=100ms";
    assertRuns("pg-changes" + brief);
    assertRuns("pg-delay pg-follow --contenders weft" + brief);

    assertThat(out.toString())
        .containsPattern("per update, against Flink CDC \\(cdc.*; target 3.0x")
        .contains("target under 200.0 ms", "target under 1,000.0 ms");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          lookups                  | Cannot run workload lookups. Choose from lookup, spill,
          lookup --contenders join | Cannot run contender join. Choose from floor, weft, paimon-auto,
          large --keys string      | Cannot run large with STRING keys and UNIFORM probes. Leave out
          refresh --parallelism 2  | Cannot run refresh with --parallelism 2. It times one subtask
          sums --api function      | Cannot run sums with --api FUNCTION. Choose from [SQL, STREAM].
          sums --cache full        | Cannot run sums with --cache. Leave the option out.
          matrix --only nothing    | Cannot run row nothing. See the names with --list.
          matrix --docs nowhere    | Cannot write the results to nowhere
          --misses 101             | Cannot use --misses 101. Give a value from 0 to 100.
          """)
  void refusesBadParameters(String arguments, String message) {
    assertThat(bench(arguments)).isOne();
    assertThat(err.toString()).startsWith(message);
  }

  private void assertRuns(String arguments) {
    assertThat(bench(arguments + " --rows 1000 --warmups 0 --runs 1")).as("%s", err).isZero();
  }

  private int bench(String arguments) {
    return Weft.commandLine(List.of(new BenchCommand()))
        .setOut(new PrintWriter(out))
        .setErr(new PrintWriter(err))
        .execute(("bench " + arguments).split(" "));
  }
}
