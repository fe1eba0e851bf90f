package io.weft.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.core.store.Allowance;
import io.weft.sql.testing.Lake;
import io.weft.sql.testing.Session;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** No key type, filter, hint or cache setting changes a lookup join's answer. */
class LookupAnswersTest {
  private static final String TYPES =
      """
      id INT NOT NULL, s STRING, c CHAR(3), small DECIMAL(5, 2), big DECIMAL(30, 4), t TIMESTAMP(6),
      day_ DATE, x DOUBLE, b BYTES, flag BOOLEAN, tags ARRAY<STRING>, r ROW<a INT, b STRING>
      """;
  private static final String ROWS =
      """
      (1, '', CAST('a' AS CHAR(3)), 1.0, 1.0, TIMESTAMP '2020-01-01 00:00:00.000001', DATE '2020-01-01', 0.0, X'', TRUE, ARRAY['a'], ROW(1, 'x')),
      (2, 'ä😀 a longer text', 'a  ', 1.01, CAST('12345678901234567890.5' AS DECIMAL(30, 4)), TIMESTAMP '2020-01-01 00:00:00.000002', DATE '1960-01-01',
        CAST('-0.0' AS DOUBLE), X'0001', FALSE, ARRAY['a', CAST(NULL AS STRING)], ROW(1, CAST(NULL AS STRING))),
      (3, 'Z', 'abc', 1.00, -1.0, TIMESTAMP '2020-01-01 00:00:00.000001', DATE '2020-01-01', CAST('NaN' AS DOUBLE), X'00', TRUE, ARRAY['a'], ROW(1, 'x'))
      """;

  @RegisterExtension final Lake lake = new Lake();

  @ParameterizedTest
  @ValueSource(strings = {"full", "none"})
  void l13_everyKeyTypeMatchesAsInFlinksOwnJoin(String cache) {
    Session session = allTypes(cache);
    List<String> joins =
        List.of("s", "c", "small", "big", "t", "day_", "x", "b", "flag", "tags", "r").stream()
            .map(column ->
                "SELECT '%1$s', f.id, d.id FROM facts f JOIN dim %%1$s d ON f.%1$s = d.%1$s"
                    .formatted(column))
            .toList();

    assertSameAsRegularJoin(session, joins);
  }

  @Test
  void l13_everyFilterKeepsTheRowsThatFlinksOwnKeeps() {
    Session session = allTypes("full");
    List<String> joins =
        List.of(
                "d.small > 1.005",
                "d.small = 1.0",
                "d.small <> 1.005",
                "d.big < 1",
                "d.s < 'a'",
                "d.s = ''",
                "d.s LIKE 'ä_%%'",
                "d.c = 'a'",
                "d.x = 0",
                "NOT (d.x < 1)",
                "d.id < 2.5",
                "d.t > TIMESTAMP '2020-01-01 00:00:00.0000015'",
                "d.s IS NULL OR d.flag",
                "NOT d.flag",
                "d.r.b = 'x'",
                "d.id IN (1, 3) AND d.day_ >= DATE '2020-01-01'")
            .stream()
            .map(filter ->
                "SELECT '%s', f.id, d.r.a FROM facts f JOIN dim %%1$s d ON f.id = d.id AND (%s)"
                    .formatted(filter.replace("'", ""), filter))
            .toList();

    assertSameAsRegularJoin(session, joins);
  }

  @ParameterizedTest
  @CsvSource({"3, id", "-1, id", "3, grp"})
  void aShuffledLookupFindsEveryRow(int buckets, String column) {
    Session batch = lake.batch();
    batch.execute(
        "CREATE TABLE dim (id INT PRIMARY KEY NOT ENFORCED, grp INT) WITH ('bucket' = '%d')"
            .formatted(buckets),
        "INSERT INTO dim SELECT n, n / 2 FROM " + numbers(100));
    String query =
        """
        SELECT /*+ LOOKUP('table' = 'd', 'shuffle' = 'true') */ d.id
        FROM (SELECT n, PROCTIME() pt FROM %s) f JOIN dim FOR SYSTEM_TIME AS OF f.pt d ON f.n = d.%s
        """
            .formatted(numbers(100), column);
    List<String> all = IntStream.range(0, 100).mapToObj(Integer::toString).toList();
    Session adaptive = lake.session("weft-paimon", RuntimeExecutionMode.BATCH, 3);

    assertThat(lake.streaming(4).rows(query)).containsExactlyInAnyOrderElementsOf(all);
    assertThat(adaptive.rows(query)).containsExactlyInAnyOrderElementsOf(all);
  }

  @Test
  void spillsThenServesOnDemandThenNamesTheSizeItNeeds() {
    Path spill = lake.directory().resolve("spill");
    lake.batch()
        .execute(
            "CREATE TABLE dim (id INT PRIMARY KEY NOT ENFORCED, twin INT, name STRING) WITH ('bucket' = '2',"
                + " 'weft.cache.memory' = '4 mb', 'weft.cache.dir' = '"
                + spill
                + "')",
            "INSERT INTO dim SELECT n, n, REPEAT('x', 100) FROM (SELECT a.n * 200 + b.n n FROM %1$s a, %1$s b)"
                .formatted("(SELECT n FROM " + numbers(200) + ")"));
    String query =
        "SELECT d.id, CHAR_LENGTH(d.name) FROM (SELECT n * 20000 n, PROCTIME() pt FROM "
            + numbers(3)
            + ") f"
            + " JOIN dim /*+ OPTIONS('weft.cache.disk' = '%s', 'weft.cache' = '%s') */"
            + " FOR SYSTEM_TIME AS OF f.pt d ON f.n = d.%s";
    Session session = lake.streaming(2).set("weft.cache.memory", "200 mb");

    for (String served :
        List.of(
            query.formatted("1 gb", "full", "id"),
            query.formatted("1 gb", "auto", "twin"),
            query.formatted("1 mb", "auto", "id"))) {
      assertThat(session.rows(served)).containsExactlyInAnyOrder("0, 100", "20000, 100");
    }
    for (String refused :
        List.of(query.formatted("1 mb", "full", "id"), query.formatted("1 mb", "auto", "twin"))) {
      assertThatThrownBy(() -> session.rows(refused))
          .hasStackTraceContaining("Cannot keep a copy of default.dim: it needs about")
          .hasStackTraceContaining("the table's 'weft.cache.disk', now 1024 kb");
    }
    Awaitility.await().until(() -> Allowance.memoryUsed() + Allowance.diskUsed() == 0);
    assertThat(spill).isEmptyDirectory();
  }

  @Test
  void readsBlobColumns() {
    lake.batch()
        .execute(
            "CREATE TABLE dim (id INT PRIMARY KEY NOT ENFORCED, picture BYTES) WITH ('bucket' = '1', 'blob-field' = 'picture')",
            "INSERT INTO dim VALUES (1, X'0102')");

    assertThat(
            lake.batch()
                .rows(
                    "SELECT d.picture FROM (SELECT n, PROCTIME() pt FROM "
                        + numbers(2)
                        + ") f JOIN dim FOR SYSTEM_TIME AS OF f.pt d ON f.n = d.id"))
        .containsExactly("[1, 2]");
  }

  @Test
  void remoteLookupsTakeTheAsyncHintsAndLocalOnesStaySynchronous() {
    lake.batch().execute("CREATE TABLE dim (id INT PRIMARY KEY NOT ENFORCED, name STRING)");
    String query =
        """
        SELECT /*+ LOOKUP('table' = 'd', 'async' = '%s', 'output-mode' = 'allow_unordered',
          'capacity' = '500', 'timeout' = '7 s') */ d.name
        FROM (SELECT 1 k, PROCTIME() pt UNION ALL SELECT 2, PROCTIME()) f
        JOIN dim /*+ OPTIONS(%s) */ FOR SYSTEM_TIME AS OF f.pt d ON f.k = d.id
        """;
    var tables = lake.streaming(1).tables();

    assertThat(tables.explainSql(query.formatted(true, "'weft.cache' = 'none'")))
        .contains("async=[UNORDERED, KEY_ORDERED: false, 7000ms, 500]");
    assertThat(
            tables.explainSql(
                query.formatted(
                    true, "'lookup.cache' = 'PARTIAL', 'lookup.partial-cache.max-rows' = '9'")))
        .contains("async=[");
    assertThat(tables.explainSql(query.formatted(true, "'weft.cache' = 'partial'")))
        .doesNotContain("async=[");
    assertThat(tables.explainSql(query.formatted(false, "'weft.cache' = 'none'")))
        .doesNotContain("async=[");
    assertThat(tables.explainSql(query.formatted(true, "'lookup.cache' = 'MEMORY'")))
        .doesNotContain("async=[");
    assertThatThrownBy(
            () -> tables.explainSql(query.formatted(true, "'weft.cache.memory' = '10 kb'")))
        .hasStackTraceContaining(
            "Cannot use the value of 'weft.cache.memory': it must be at least 4 mb.");
    assertThatThrownBy(
            () -> tables.explainSql(query.formatted(true, "'weft.cache.memroy' = '1 gb'")))
        .hasStackTraceContaining("Did you mean 'weft.cache.memory'?");
  }

  private Session allTypes(String cache) {
    lake.batch()
        .execute(
            "CREATE TABLE dim (%s, PRIMARY KEY (id) NOT ENFORCED) WITH ('weft.cache' = '%s')"
                .formatted(TYPES, cache),
            "INSERT INTO dim VALUES " + ROWS,
            "INSERT INTO dim (id) VALUES (4)");
    return lake.streaming(1)
        .set("paimon.*.*.*.scan.bounded", "true")
        .execute("CREATE TEMPORARY VIEW facts AS SELECT *, PROCTIME() pt FROM dim");
  }

  /** Each join has a place for {@code FOR SYSTEM_TIME}. */
  private static void assertSameAsRegularJoin(Session session, List<String> joins) {
    String union = String.join(" UNION ALL ", joins);
    List<String> expected = session.rows(union.formatted(""));

    assertThat(expected).hasSizeGreaterThan(joins.size());
    assertThat(session.rows(union.formatted("FOR SYSTEM_TIME AS OF f.pt")))
        .containsExactlyInAnyOrderElementsOf(expected);
  }

  private static String numbers(int count) {
    return IntStream.range(0, count)
        .mapToObj(n -> "(" + n + ")")
        .collect(Collectors.joining(", ", "(VALUES ", ") numbers(n)"));
  }
}
