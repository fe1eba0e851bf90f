package io.weft.sql.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.postgres.Database;
import io.weft.sql.testing.Lake;
import io.weft.sql.testing.Prober;
import io.weft.sql.testing.Script;
import io.weft.sql.testing.Session;
import java.time.Instant;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Types and names make the round trip, and no key or filter changes an answer (R3, R4, L13). */
class RowStoreTypesTest {
  private static final String STORED =
      """
      (id int PRIMARY KEY, s text COLLATE "und-x-icu", c char(3), u uuid, e mood, j jsonb, net inet, ci text COLLATE caseless,
       n numeric, small numeric(5, 2), t timestamp, tz timestamptz, tod time, day_ date, x float8, b bytea, flag boolean,
       tiny smallint, tags text[], us uuid[], nums bigint[])
      """;
  private static final String DECLARED =
      """
      (id INT PRIMARY KEY NOT ENFORCED, s STRING, c STRING, u STRING, e STRING, j STRING, net STRING, ci STRING,
       n DECIMAL(20, 3), small DECIMAL(5, 2), t TIMESTAMP(3), tz TIMESTAMP_LTZ(6), tod TIME(3), day_ DATE, x DOUBLE, b BYTES, flag BOOLEAN,
       tiny BIGINT, tags ARRAY<STRING>, us ARRAY<STRING>, nums ARRAY<BIGINT>)
      """;
  private static final String ID = "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11";

  @RegisterExtension final Database db = new Database();
  @RegisterExtension final Lake lake = new Lake();

  private void createDim() {
    db.execute(
        "CREATE TYPE mood AS ENUM ('sad', 'glad')",
        "CREATE COLLATION caseless (provider = icu, locale = '@colStrength=secondary', deterministic = false)",
        "CREATE TABLE dim " + STORED,
        """
        INSERT INTO dim VALUES
          (1, '', 'a', '%1$s', 'sad', '{"a": [1]}', '10.0.0.1', 'ann', 1.0, 1.0, '2020-01-01 00:00:00.001', '2020-06-01 12:00:00.000001+02',
            '23:59:59.999', '2020-01-01', 0, '', true, 1, '{a,NULL,"b \\"c\\""}', '{%1$s}', '{1,2}'),
          (2, 'ä😀 text', 'abc', NULL, 'glad', '"x"', '10.0.0.0/8', 'Ann', 1.001, 1.01, '2020-01-01 00:00:00.002', '1900-01-01 00:00:00+00',
            '00:00:00', '1960-01-01', '-0', '\\x0001', false, -5, '{}', '{}', '{NULL}'),
          (3, 'Z', 'a  ', '%1$s', 'sad', 'null', NULL, 'bo', -12345678901234567.5, 1.00, '2020-01-01 00:00:00.001', NULL,
            '12:00:00', '2020-01-01', 'NaN', '\\x00', true, 1, '{a}', NULL, '{1,2}')
        """
            .formatted(ID),
        "INSERT INTO dim (id) VALUES (4)");
  }

  /** Adds a row with digits that Flink's types lack. */
  private Session withDim(String cache) {
    createDim();
    db.execute(
        "INSERT INTO dim (id, n, t, tod) VALUES (5, 1.0005, '2020-01-01 00:00:00.001999', '23:59:59.999999')");
    return lake.batch()
        .execute(
            "CREATE TEMPORARY TABLE dim %s WITH (%s, 'weft.cache' = '%s', 'weft.refresh-interval' = '1 h')"
                .formatted(DECLARED, db.options("dim"), cache),
            "CREATE TEMPORARY VIEW facts AS SELECT *, PROCTIME() pt FROM dim");
  }

  @Test
  void r3_everyTypeIsCopiedUnchangedWhateverTheZones() {
    createDim();
    db.execute("CREATE TABLE copy " + STORED);
    lake.batch()
        .set("table.local-time-zone", "America/St_Johns")
        .execute(
            "CREATE TEMPORARY TABLE dim %s WITH (%s)".formatted(DECLARED, db.options("dim")),
            "CREATE TEMPORARY TABLE copy %s WITH (%s)".formatted(DECLARED, db.options("copy")),
            "CREATE TEMPORARY TABLE made %s WITH (%s, 'weft.create-table' = 'true')"
                .formatted(DECLARED, db.options("made")),
            "INSERT INTO made SELECT * FROM dim",
            "INSERT INTO copy SELECT * FROM made");

    String texts = "SELECT to_jsonb(r) - 'n', n::float8, x FROM %s r ORDER BY id";
    assertThat(db.rows(texts.formatted("copy")))
        .hasSize(4)
        .isEqualTo(db.rows(texts.formatted("dim")));
    assertThat(lake.batch().collect("SELECT tz FROM copy WHERE id = 1"))
        .containsExactly(Row.of(Instant.parse("2020-06-01T10:00:00.000001Z")));
  }

  @ParameterizedTest
  @ValueSource(strings = {"none", "full"})
  void l13_everyKeyMatchesAsInFlinksOwnJoin(String cache) {
    Stream<String> single =
        Stream.of(
                "s", "c", "u", "e", "j", "net", "ci", "n", "small", "t", "tz", "tod", "day_", "b",
                "flag", "tiny", "tags", "us", "nums")
            .map("f.%1$s = d.%1$s"::formatted);
    Stream<String> others =
        Stream.of(
            "f.c = d.c AND f.tiny = d.tiny",
            "f.ci = d.ci AND f.e = d.e AND f.t = d.t",
            "UPPER(f.u) = d.u",
            "f.s = d.u",
            "f.s = d.e",
            "f.s = d.j",
            "RTRIM(f.c) = d.c",
            "f.s || CHR(0) = d.s",
            "f.tiny * 100000 = d.tiny");

    assertSameAsRegularJoin(withDim(cache), Stream.concat(single, others).toList());
  }

  @Test
  void l13_everyFilterKeepsTheRowsThatFlinksOwnKeeps() {
    List<String> pushed =
        List.of(
            "d.small > 1.005",
            "d.small = 1.0",
            "d.n = 1.001",
            "d.n < 1.001",
            "d.s < 'a'",
            "'a' < d.s",
            "d.s = ''",
            "d.s LIKE 'ä%'",
            "d.s NOT LIKE '%Z'",
            "d.c = 'a'",
            "d.c <> 'a  '",
            "d.ci = 'ann'",
            "d.ci LIKE 'A%'",
            "d.u = 'no uuid'",
            "d.e < 'h'",
            "d.j = 'null'",
            "d.net = '10.0.0.1'",
            "d.id < 2.5",
            "d.tiny <> 100000",
            "d.t <= TIMESTAMP '2020-01-01 00:00:00.001'",
            "d.s IS NULL OR d.flag",
            "NOT d.flag",
            "d.flag IS NOT TRUE",
            "d.j IS NULL",
            "d.id IN (1, 3) AND d.day_ >= DATE '2020-01-01'");
    List<String> kept = List.of("d.x = 0", "NOT (d.x < 1)", "d.s LIKE 'ä_ %'");
    Session session = withDim("none");
    // What is computed from a column stays with Flink, so these are its answers.
    session.execute(
        "CREATE TEMPORARY VIEW unpushed AS SELECT * FROM (SELECT * FROM dim ORDER BY id LIMIT 100)");
    List<String> all = Stream.concat(pushed.stream(), kept.stream()).toList();
    Function<String, String> union =
        dim ->
            String.join(
                " UNION ALL ",
                all.stream()
                    .map(filter ->
                        "SELECT %d, f.id FROM facts f JOIN %s d ON f.id = d.id AND (%s)"
                            .formatted(all.indexOf(filter), dim, filter))
                    .toList());

    assertThat(session.rows(union.apply("dim FOR SYSTEM_TIME AS OF f.pt")))
        .hasSizeGreaterThan(all.size())
        .containsExactlyInAnyOrderElementsOf(session.rows(union.apply("unpushed")));
    assertThat(session.tables().explainSql("SELECT id FROM dim d WHERE d.s < 'a' AND d.x > 1"))
        .containsPattern("filter=\\[<\\(s, [^,]*\\)\\]");
  }

  private static void assertSameAsRegularJoin(Session session, List<String> conditions) {
    Function<String, String> union =
        time ->
            String.join(
                " UNION ALL ",
                conditions.stream()
                    .map(on ->
                        "SELECT '%1$s', f.id, d.id FROM facts f JOIN dim %2$s d ON %1$s"
                            .formatted(on, time))
                    .toList());
    List<String> expected = session.rows(union.apply(""));
    assertThat(expected).hasSizeGreaterThan(conditions.size());
    assertThat(session.rows(union.apply("FOR SYSTEM_TIME AS OF f.pt")))
        .containsExactlyInAnyOrderElementsOf(expected);
  }

  @Test
  void r4_namesAndValuesStayAsTheyAre() {
    String value = "it's \"x\" \\ \t\n {a,b} NULL ? %s";
    String ddl =
        """
        CREATE TEMPORARY TABLE t (`user` STRING PRIMARY KEY NOT ENFORCED, `a"b?%%s` STRING, `Select` INT)
        WITH (%s, 'weft.create-table' = 'true', 'weft.join' = 'left', 'fields.Select.sequence-group' = 'a"b?%%s')
        """
            .formatted(db.options(db.schema() + ".\"Order.s\""));
    Session sql = lake.streaming(1).execute(ddl);
    sql.script("src", "k STRING, v STRING, n INT", Script.Mode.INSERTS)
        .insert(value, value, 1)
        .insert("NULL", "NULL", 1)
        .end();

    sql.execute("INSERT INTO t SELECT * FROM src");

    assertThat(db.rows("SELECT \"user\", \"a\"\"b?%s\" FROM \"Order.s_joined\""))
        .containsExactlyInAnyOrder(value + ", " + value, "NULL, NULL");
    assertThat(Prober.leftJoin(sql, "STRING", "d.`a\"b?%s`", "t", "f.k = d.`user`").probe(value))
        .containsExactly(value);
  }

  @Test
  void namesWithoutQuotesFindTheirFoldedFormsAndAValueThatDoesNotFitIsNamed() {
    db.execute(
        "CREATE TABLE Orders (orderId bigint, due date)",
        "INSERT INTO Orders VALUES (1, 'infinity'), (5000000000, NULL)");
    Session sql =
        lake.batch()
            .execute(
                "CREATE TEMPORARY TABLE t (orderId INT, due DATE) WITH ("
                    + db.options("Orders")
                    + ")");

    assertThat(sql.rows("SELECT orderId FROM t WHERE orderId < 5")).containsExactly("1");
    assertThatThrownBy(() -> sql.rows("SELECT orderId FROM t"))
        .hasStackTraceContaining(".orders: 5000000000 is no value of INT");
    assertThatThrownBy(() -> sql.rows("SELECT due FROM t"))
        .hasStackTraceContaining("Cannot read column `due` of");
  }
}
