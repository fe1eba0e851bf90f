package io.weft.sql.module;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.core.port.Buckets;
import io.weft.core.port.Commit;
import io.weft.core.port.Delta;
import io.weft.core.port.TableFeed;
import io.weft.lookup.DimensionSource;
import io.weft.sql.testing.Lake;
import io.weft.sql.testing.Metrics;
import io.weft.sql.testing.Prober;
import io.weft.sql.testing.Session;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.internal.TableEnvironmentInternal;
import org.apache.flink.table.catalog.CatalogManager;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.factories.FactoryUtil;
import org.apache.flink.util.FileUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Dimensions in files, through Flink's filesystem connector and formats. */
class FileDimensionTest {
  private static final String COLUMNS =
      "id INT PRIMARY KEY NOT ENFORCED, name STRING, country STRING";

  @RegisterExtension final Lake lake = new Lake();

  private Path folder() throws IOException {
    return Files.createDirectories(lake.directory().resolve("dim"));
  }

  private String table(String name, String columns, String rest, String options)
      throws IOException {
    return "CREATE TEMPORARY TABLE %s (%s) %s WITH ('connector' = 'filesystem', 'path' = '%s', 'weft.refresh-interval' = '30 ms', %s)"
        .formatted(name, columns, rest, folder().toUri(), options);
  }

  private Session declare(String columns, String rest, String options) throws IOException {
    return lake.streaming(1).execute("LOAD MODULE weft", table("dim", columns, rest, options));
  }

  private void save(String name, byte[] content) throws IOException {
    Path file = folder().resolve(name);
    Files.createDirectories(file.getParent());
    Files.move(Files.write(lake.directory().resolve("draft"), content), file, ATOMIC_MOVE);
  }

  private void save(String name, String format, String... rows) throws IOException {
    String line =
        format.equals("csv")
            ? "%s,%s,%s\n"
            : "{\"id\": %s, \"name\": \"%s\", \"country\": \"%s\"}\n";
    save(
        name,
        Stream.of(rows)
            .map(row -> line.formatted((Object[]) row.split(" ")))
            .collect(Collectors.joining())
            .getBytes(UTF_8));
  }

  @ParameterizedTest
  @ValueSource(strings = {"csv", "json"})
  void aRowLeavesAFilterAndComesBackAndOnlyPassingRowsAreKept(String format) throws IOException {
    save("a", format, "7 Zoë US", "8 Bo DE");
    Prober prober =
        Prober.leftJoin(
            declare(COLUMNS, "", "'format' = '" + format + "'"),
            "INT",
            "d.name",
            "dim",
            "d.id = f.k AND d.country = 'US'");
    assertThat(List.of(7, 8)).flatMap(prober::probe).containsExactly("Zoë", "null");
    assertThat(Metrics.ofCache(prober.job()).get(0)).containsEntry("numCachedRecords", 1L);
    save("a", format, "7 Zoë DE", "8 Bo DE");
    prober.await(7, "null");
    save("a", format, "7 Zoë US", "8 Bo DE");
    prober.await(7, "Zoë");
  }

  @Test
  void partitionsComeAndGoAndARowMovesToAnotherValue() throws IOException {
    save("day=1/a", "csv", "7 Ann US", "8 Bo US");
    save("day=0/a", "This partition is never read.".getBytes(UTF_8));
    Session sql =
        declare(
            "id INT, name STRING, country STRING, `day` INT, file STRING METADATA FROM 'file.name'",
            "PARTITIONED BY (`day`)",
            "'format' = 'csv'");
    Prober prober =
        Prober.leftJoin(
            sql, "STRING", "d.id, d.`day`, d.file", "dim", "d.country = f.k AND d.`day` > 0");
    assertThat(prober.probe("US")).containsExactly("7, 1, a", "8, 1, a");
    save("day=1/a", "csv", "7 Ann DE", "8 Bo US");
    prober.await("DE", "7, 1, a");
    assertThat(prober.probe("US")).containsExactly("8, 1, a");

    save("day=2/b", "csv", "9 Cy US");
    prober.await("US", "8, 1, a", "9, 2, b");
    FileUtils.deleteDirectory(folder().resolve("day=1").toFile());
    prober.await("US", "9, 2, b");
  }

  @Test
  void anOverwriteIsSeenAndABadFileKeepsTheLastVersion() throws IOException {
    save("a", "csv", "7 Ann US");
    Prober prober =
        Prober.leftJoin(
            declare(COLUMNS, "", "'format' = 'csv'"), "INT", "d.name", "dim", "d.id = f.k");
    prober.await(7, "Ann");
    save("a", "seven,Ann,US\n".getBytes(UTF_8));
    prober.job().await(() -> Metrics.ofCache(prober.job()).get(0).get("numLoadFailures") > 0);
    assertThat(prober.probe(7)).containsExactly("Ann");

    lake.batch()
        .execute(
            "LOAD MODULE weft",
            table("dim", COLUMNS, "", "'format' = 'csv'"),
            "INSERT OVERWRITE dim VALUES (7, 'Bo', 'DE')");
    prober.await(7, "Bo");
  }

  @Test
  void filesThatHaveNotChangedAreNotReadAgain() throws IOException {
    save("a", "csv", "7 Ann US");
    Files.setLastModifiedTime(folder().resolve("a"), FileTime.fromMillis(1000));
    Session sql = declare(COLUMNS, "", "'format' = 'csv'");
    try (TableFeed.Cursor cursor = feedOf(sql).open(Buckets.Range.ALL)) {
      Commit loaded = cursor.snapshot().commit();
      assertThat(cursor.changes(loaded)).isInstanceOf(Delta.Unchanged.class);

      save("a", "csv", "7 Bob US");
      assertThat(cursor.changes(loaded)).isInstanceOf(Delta.Reset.class);
      TableFeed.Snapshot overtaken = cursor.snapshot();
      assertThatThrownBy(() -> overtaken.parts().get(0).read(row -> save("a", "csv", "7 Cy US")))
          .hasMessageContaining("its files changed meanwhile");
    }
  }

  private static TableFeed feedOf(Session sql) {
    CatalogManager catalogs = ((TableEnvironmentInternal) sql.tables()).getCatalogManager();
    ObjectIdentifier id = ObjectIdentifier.of("lake", "default", "dim");
    var context =
        new FactoryUtil.DefaultDynamicTableContext(
            id,
            catalogs.getTableOrError(id).getResolvedTable(),
            Map.of(),
            new Configuration(),
            Session.class.getClassLoader(),
            true);
    return ((DimensionSource) new Interceptor().createDynamicTableSource(context))
        .dimension()
        .feed();
  }

  @ParameterizedTest
  @ValueSource(strings = {"csv", "json"})
  void filesAsPeopleSaveThemGiveTheCleanResultOrNameTheCause(String format) throws IOException {
    String line = format.equals("csv") ? "%s,%s" : "{\"name\": \"%s\", \"city\": \"%s\"}";
    String first = line.formatted("Zoë", "Köln");
    String second = line.formatted("Bo", "Lyon");
    Session sql =
        lake.batch()
            .execute(
                "LOAD MODULE weft",
                table(
                    "dim",
                    "name STRING, city STRING",
                    "",
                    "'format' = '" + format + "', 'lookup.max-retries' = '0'"));
    String query =
        """
        SELECT k, c, d.name FROM (SELECT *, PROCTIME() pt FROM (VALUES ('Zoë', 'Köln'), ('Bo', 'Lyon')) AS v (k, c)) f
        JOIN dim FOR SYSTEM_TIME AS OF f.pt d ON d.name = f.k AND d.city = f.c\
        """;

    save("a", ("\uFEFF" + first + "\r\n").getBytes(UTF_8));
    save("b", ("\uFEFF" + second).getBytes(UTF_8));
    assertThat(sql.rows(query)).containsExactlyInAnyOrder("Zoë, Köln, Zoë", "Bo, Lyon, Bo");

    save("a", (first + "\r\n").getBytes(Charset.forName("windows-1252")));
    assertThatThrownBy(() -> sql.rows(query))
        .hasStackTraceContaining("Cannot read " + folder().resolve("a"))
        .hasStackTraceContaining("UTF-8");

    save("a", (first + "\n\n\n").getBytes(UTF_8));
    if (format.equals("csv")) {
      assertThatThrownBy(() -> sql.rows(query)).hasStackTraceContaining("That is an empty line");
    } else {
      assertThat(sql.rows(query)).hasSize(2);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 200_000})
  void aRepeatedPrimaryKeyIsNamedInMemoryAndOnDisk(int others) throws IOException {
    save(
        "a",
        "csv",
        IntStream.rangeClosed(0, others).mapToObj(id -> id + " name US").toArray(String[]::new));
    Session sql =
        declare(
            COLUMNS,
            "",
            "'format' = 'csv', 'weft.cache.memory' = '4 mb', 'lookup.max-retries' = '0'");
    Prober prober = Prober.leftJoin(sql, "INT", "d.name", "dim", "d.id = f.k");
    assertThat(prober.probe(others)).containsExactly("name");
    assertThat(Metrics.ofCache(prober.job()).get(0).get("diskBytes") > 0).isEqualTo(others > 0);
    prober.job().cancel();

    save("b", "csv", "0 twin DE");
    assertThatThrownBy(() ->
            sql.rows(
                "SELECT d.name FROM (SELECT k, PROCTIME() pt FROM (VALUES 0, 1) AS v (k)) f JOIN dim FOR SYSTEM_TIME AS OF f.pt d ON d.id = f.k"))
        .hasStackTraceContaining("several rows with one value of its primary key [id]");
  }
}
