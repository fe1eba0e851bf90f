package io.weft.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.sql.testing.Changes;
import io.weft.sql.testing.Lake;
import io.weft.sql.testing.Metrics;
import io.weft.sql.testing.Prober;
import io.weft.sql.testing.Script;
import io.weft.sql.testing.Session;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What a lookup join reports of its cache, and what it leaves behind. */
class LookupResourcesTest {
  @RegisterExtension final Lake lake = new Lake();

  @Test
  void metricsFollowTheCache() {
    lake.batch()
        .execute(
            "CREATE TABLE dim (id BIGINT PRIMARY KEY NOT ENFORCED, name STRING) WITH ('bucket' = '1')",
            "INSERT INTO dim VALUES (1, 'a'), (2, 'b')");
    Prober full = Prober.leftJoin(lake.streaming(1), "BIGINT", "d.name", "dim", "f.k = d.id");
    full.probe(1L);
    full.probe(9L);

    Map<String, Long> metrics = Metrics.ofCache(full.job()).get(0);
    assertThat(metrics)
        .containsOnlyKeys(
            "hitCount",
            "missCount",
            "loadCount",
            "numLoadFailures",
            "latestLoadTime",
            "numCachedRecords",
            "numCachedBytes",
            "numFullLoads",
            "numSpillReads",
            "memoryBytes",
            "diskBytes",
            "commit",
            "commitAgeMillis")
        .containsEntry("hitCount", 2L)
        .containsEntry("missCount", 0L)
        .containsEntry("numLoadFailures", 0L)
        .containsEntry("numCachedRecords", 2L)
        .containsEntry("numFullLoads", 1L)
        .containsEntry("numSpillReads", 0L)
        .containsEntry("diskBytes", 0L)
        .containsEntry("numCachedBytes", metrics.get("memoryBytes"))
        .containsEntry("commit", latestCommit());
    assertThat(metrics.get("memoryBytes")).isPositive();
    assertThat(metrics.get("loadCount")).isPositive();
    long committed = lake.table("dim").snapshotManager().latestSnapshot().timeMillis();
    assertThat(metrics.get("commitAgeMillis"))
        .isBetween(0L, System.currentTimeMillis() - committed);

    lake.batch().execute("INSERT INTO dim VALUES (3, 'c')");
    full.job().await(() -> Metrics.ofCache(full.job()).get(0).get("commit") == latestCommit());
    assertThat(Metrics.ofCache(full.job()).get(0)).containsEntry("numCachedRecords", 3L);

    String onDemand = "dim /*+ OPTIONS('weft.cache' = 'partial') */";
    Prober partial = Prober.leftJoin(lake.streaming(1), "BIGINT", "d.name", onDemand, "f.k = d.id");
    partial.probe(1L);
    partial.probe(1L);
    partial.probe(1L);
    assertThat(Metrics.ofCache(partial.job()).get(0))
        .containsEntry("missCount", 1L)
        .containsEntry("hitCount", 2L)
        .containsEntry("numCachedRecords", 1L)
        .containsEntry("numFullLoads", 0L);
  }

  @Test
  void spillsBesideTheRocksDbStateBackendAndLeavesNoFiles() throws IOException {
    Path spill = Files.createDirectory(lake.directory().resolve("spill"));
    Path state = Files.createDirectory(lake.directory().resolve("state"));
    lake.batch()
        .execute(
            """
            CREATE TEMPORARY TABLE ids (id BIGINT) WITH ('connector' = 'datagen', 'rows-per-second' = '1000000', 'number-of-rows' = '20000',
              'fields.id.kind' = 'sequence', 'fields.id.start' = '1', 'fields.id.end' = '20000')\
            """,
            """
            CREATE TABLE dim (id BIGINT PRIMARY KEY NOT ENFORCED, text STRING) WITH ('bucket' = '1',
              'weft.cache' = 'full', 'weft.cache.memory' = '4 mb', 'weft.cache.dir' = '%s')\
            """
                .formatted(spill),
            "INSERT INTO dim SELECT id, RPAD(CAST(MOD(id, 2) AS STRING), 500, '.') FROM ids");
    Session session =
        lake.streaming(1)
            .set("state.backend.type", "rocksdb")
            .set("state.backend.rocksdb.localdir", state.toString());
    Script facts = session.script("facts", "k BIGINT, pt AS PROCTIME()", Script.Mode.INSERTS);
    Changes totals =
        session.stream(
            """
            SELECT LEFT(d.text, 1), COUNT(*), SUM(d.id)
            FROM facts f JOIN dim FOR SYSTEM_TIME AS OF f.pt d ON f.k = d.id GROUP BY LEFT(d.text, 1)\
            """);

    facts.insert(1L).insert(30_000L).insert(10_000L).insert(19_999L);
    totals.await(4);
    totals.job().checkpoint();

    assertThat(totals.fold()).containsExactlyInAnyOrder("0, 1, 10000", "1, 2, 20000");
    Map<String, Long> metrics = Metrics.ofCache(totals.job()).get(0);
    assertThat(metrics.get("diskBytes")).isPositive();
    assertThat(metrics.get("numSpillReads")).isPositive();
    assertThat(metrics.get("memoryBytes")).isLessThanOrEqualTo(4 << 20);
    assertThat(spill).isDirectoryRecursivelyContaining("glob:**sorted-*");
    assertThat(state).isDirectoryRecursivelyContaining("glob:**/CURRENT");

    totals.job().cancel();

    assertThat(spill).isEmptyDirectory();
  }

  private long latestCommit() {
    return lake.table("dim").snapshotManager().latestSnapshotId();
  }
}
