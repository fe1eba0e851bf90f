package io.weft.sql.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.postgres.Database;
import io.weft.sql.testing.Job;
import io.weft.sql.testing.Lake;
import io.weft.sql.testing.Script;
import io.weft.sql.testing.Script.Mode;
import io.weft.sql.testing.Session;
import java.time.LocalDate;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tables without {@code weft.join}: partial updates and the write modes. */
class PlainTableTest {
  @RegisterExtension final Database db = new Database();
  @RegisterExtension final Lake lake = new Lake();

  private Session declare(String name, String columns, String options) {
    return declare(lake.streaming(2), name, columns, options);
  }

  private Session declare(Session session, String name, String columns, String options) {
    return session.execute(
        "CREATE TEMPORARY TABLE %s (%s) WITH (%s%s)"
            .formatted(name, columns, db.options("t"), options.isEmpty() ? "" : ", " + options));
  }

  @Test
  void r1_insertsAndNarrowDeclarationsKeepEachOthersColumns() {
    db.execute("CREATE TABLE t (id int PRIMARY KEY, name text, age int)");
    Session sql = declare("whole", "id INT PRIMARY KEY NOT ENFORCED, name STRING, age INT", "");
    declare(sql, "ages", "id INT PRIMARY KEY NOT ENFORCED, age INT", "");
    Script names =
        sql.script("name_changes", "id INT PRIMARY KEY NOT ENFORCED, name STRING", Mode.CDC);
    Script ages = sql.script("age_changes", "id INT PRIMARY KEY NOT ENFORCED, age INT", Mode.CDC);
    Script rows =
        sql.script(
            "row_changes", "id INT PRIMARY KEY NOT ENFORCED, name STRING, age INT", Mode.CDC);
    Job job =
        sql.start(
            "INSERT INTO whole (id, name) SELECT * FROM name_changes",
            "INSERT INTO ages SELECT * FROM age_changes",
            "INSERT INTO whole SELECT * FROM row_changes");

    for (int id = 1; id <= 4; id++) {
      names.insert(id, "a");
      ages.insert(id, 30);
    }
    job.commit(names, ages);
    job.commit(
        names.delete(2, "a").delete(9, "unknown"), ages.delete(3, 30), rows.delete(4, "a", 30));

    assertThat(db.rows("SELECT * FROM t"))
        .containsExactlyInAnyOrder("1, a, 30", "2, null, 30", "3, a, null");
  }

  @ParameterizedTest
  @ValueSource(strings = {"id INT PRIMARY KEY NOT ENFORCED", "id INT"})
  void r2_anUpdateThatChangesTheKeyLeavesOnlyTheNewOne(String sourceKey) {
    Session sql =
        declare("t", "id INT PRIMARY KEY NOT ENFORCED, v STRING", "'weft.create-table' = 'true'");
    Script rows = sql.script("src", sourceKey + ", v STRING", Mode.CDC);
    Job job = sql.start("INSERT INTO t SELECT * FROM src");
    job.commit(rows.insert(1, "a"));

    rows.updateBefore(1, "a").updateAfter(2, "a");

    // No checkpoint comes, so it is the wait for a +U that ends.
    job.await(() -> db.rows("SELECT * FROM t").equals(List.of("2, a")));
  }

  @Test
  void readersSeeNoGapBetweenARetractionAndItsUpdate() {
    db.execute(
        "CREATE TABLE t (id int PRIMARY KEY, v int)",
        "CREATE TABLE gaps (id int)",
        "CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN INSERT INTO gaps VALUES (old.id); RETURN old; END'",
        "CREATE TRIGGER noted AFTER DELETE ON t FOR EACH ROW EXECUTE FUNCTION note()");
    // One key per batch, so that the buffer hides no delete.
    Session sql =
        declare(
            lake.streaming(1),
            "t",
            "id INT PRIMARY KEY NOT ENFORCED, v INT",
            "'sink.buffer-flush.max-rows' = '1'");
    Script rows = sql.script("src", "id INT PRIMARY KEY NOT ENFORCED, v INT", Mode.CDC);
    Job job = sql.start("INSERT INTO t SELECT * FROM src");
    job.commit(rows.insert(1, 0).insert(2, 0).insert(3, 0));

    rows.updateBefore(1, 0)
        .updateBefore(2, 0)
        .insert(4, 0)
        .insert(5, 0)
        .updateAfter(2, 1)
        .updateAfter(1, 1);
    job.commit(rows.updateBefore(3, 0));

    assertThat(db.rows("SELECT * FROM t"))
        .containsExactlyInAnyOrder("1, 1", "2, 1", "4, 0", "5, 0");
    assertThat(db.rows("SELECT id FROM gaps")).containsExactly("3");
  }

  @Test
  void sequenceGroupsGuardWritesAndDeletes() {
    Session sql =
        declare(
            "t",
            "id INT PRIMARY KEY NOT ENFORCED, a STRING, av STRING, b STRING, bv INT",
            "'weft.create-table' = 'true', 'fields.av.sequence-group' = 'a', 'fields.bv.sequence-group' = 'b'");
    Script rows = sql.script("src", "id INT, a STRING, av STRING, b STRING, bv INT", Mode.CDC);
    Job job = sql.start("INSERT INTO t SELECT * FROM src");
    for (int id = 1; id <= 4; id++) {
      rows.insert(id, "a", "m", "b", 5);
    }
    job.commit(rows.insert(5, "a", "m", null, null));
    db.execute("ALTER TABLE t ALTER av TYPE text COLLATE \"und-x-icu\"");

    // By that collation Z is after m, but by Flink's order it is before.
    rows.insert(1, "late", "Z", "new", 6)
        .delete(2, "a", "m", "b", 5)
        .delete(3, "a", "a", "b", 4)
        .delete(4, "a", "m", "b", 4);
    job.commit(rows.delete(5, "a", "m", null, null));

    assertThat(db.rows("SELECT * FROM t"))
        .containsExactlyInAnyOrder("1, a, m, new, 6", "3, a, m, b, 5", "4, null, null, b, 5");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          update  | OWN_COLUMNS          | 1, b, x; 2, null, x; 3, c, x; 4, null, x
          update  | CHANGELOG_STANDARD   | 1, b, x; 3, c, default
          update  | DELETE_ROW_ON_PK     | 1, b, x; 3, c, default; 4, old, x
          update  | NON_PK_FIELD_TO_NULL | 1, b, x; 2, null, x; 3, c, x; 4, old, x
          update  | IGNORE_DELETE        | 1, b, x; 2, old, x; 3, c, x; 4, old, x
          replace | OWN_COLUMNS          | 1, b, default; 3, c, default
          ignore  | IGNORE_DELETE        | 1, old, x; 2, old, x; 3, old, x; 4, old, x
          """)
  void writeModesAndDeleteStrategies(String action, String strategy, String expected) {
    db.execute(
        "CREATE TABLE t (id int PRIMARY KEY, v text, other text DEFAULT 'default')",
        "INSERT INTO t SELECT generate_series(1, 4), 'old', 'x'");
    Session sql =
        declare(
            "t",
            "id INT PRIMARY KEY NOT ENFORCED, v STRING",
            "'sink.on-conflict-action' = '%s', 'sink.delete-strategy' = '%s'"
                .formatted(action, strategy));
    Script rows = sql.script("src", "id INT PRIMARY KEY NOT ENFORCED, v STRING", Mode.CDC);
    rows.insert(1, "a")
        .updateBefore(1, "a")
        .updateAfter(1, "b")
        .delete(2, "old")
        .delete(3, "old")
        .insert(3, "c")
        .updateBefore(4, "old");
    rows.insert(5, "first").updateBefore(5, "first").updateAfter(5, "second").end();

    sql.execute("INSERT INTO t SELECT * FROM src");

    assertThat(String.join("; ", db.rows("SELECT * FROM t WHERE id < 5 ORDER BY id")))
        .isEqualTo(expected);
    assertThat(db.value("SELECT v FROM t WHERE id = 5"))
        .isEqualTo(action.equals("ignore") ? "first" : "second");
  }

  @Test
  void aTableWithNoKeyIsAppendedToIfDuplicatesAreAccepted() {
    db.execute("CREATE TABLE t (serial bigserial PRIMARY KEY, v int NOT NULL)");
    Session sql =
        declare(lake.streaming(1), "t", "v INT", "'sink.delivery-guarantee' = 'at-least-once'");
    declare(sql, "unaware", "v INT", "");
    assertThatThrownBy(() -> sql.explain("INSERT INTO unaware VALUES (1)"))
        .hasMessageContaining("a retry or a restart would add its rows again");
    Script rows = sql.script("src", "v INT", Mode.INSERTS);
    List<String> expected =
        IntStream.range(0, 500).mapToObj(i -> Integer.toString(i * 7 % 3)).toList();
    expected.forEach(v -> rows.insert(Integer.valueOf(v)));
    rows.end();

    sql.execute("INSERT INTO t SELECT * FROM src");

    assertThat(db.rows("SELECT v FROM t ORDER BY serial")).isEqualTo(expected);
    assertThatThrownBy(() -> sql.explain("INSERT INTO t SELECT MAX(v) FROM src"))
        .hasMessageContaining("doesn't support consuming update changes");
  }

  @Test
  void createsATableItsPartitionsAndItsViewFromManySubtasks() {
    Session sql =
        lake.streaming(8)
            .execute(
                """
                CREATE TEMPORARY TABLE t (dt DATE, region STRING, id INT, a INT, av INT, bv INT, PRIMARY KEY (id, dt, region) NOT ENFORCED)
                PARTITIONED BY (dt, region)
                WITH (%s, 'weft.create-table' = 'true', 'weft.join' = 'inner', 'fields.av.sequence-group' = 'a', 'fields.bv.sequence-group' = '')
                """
                    .formatted(db.options("t")));
    Script rows =
        sql.script("src", "dt DATE, region STRING, id INT, a INT, av INT, bv INT", Mode.INSERTS);
    for (int id = 0; id < 120; id++) {
      rows.insert(
          LocalDate.of(2024, 1, 1 + id % 2),
          List.of("it's", "ü".repeat(70), "ü".repeat(71)).get(id % 3),
          id,
          id,
          1,
          id < 100 ? 1 : null);
    }
    rows.end();

    sql.execute(
        "INSERT INTO t SELECT * FROM src",
        "INSERT INTO t PARTITION (dt = '2024-01-01', region = 'it''s') (id, bv) VALUES (114, 1)");

    assertThat(db.value("SELECT count(*), count(DISTINCT tableoid) FROM t")).isEqualTo("120, 6");
    assertThat(db.rows("SELECT DISTINCT reloptions FROM t JOIN pg_class c ON c.oid = t.tableoid"))
        .containsExactly("{fillfactor=50}");
    assertThat(db.value("SELECT count(*) FROM t_joined")).isEqualTo("101");
    assertThat(db.value("SELECT * FROM t_joined WHERE id = 114"))
        .isEqualTo("2024-01-01, it's, 114, 114, 1, 1");
  }

  @Test
  void writesToRangePartitionsAndNamesARowThatHasNone() {
    db.execute(
        "CREATE TABLE t (id int PRIMARY KEY, v text) PARTITION BY RANGE (id)",
        "CREATE TABLE low PARTITION OF t FOR VALUES FROM (0) TO (10)");
    Session sql =
        declare(
            "t",
            "id INT PRIMARY KEY NOT ENFORCED, v STRING",
            "'sink.create-missing-partition' = 'true'");

    sql.execute("INSERT INTO t VALUES (1, 'a')", "INSERT INTO t VALUES (1, 'b')");

    assertThat(db.rows("SELECT * FROM low")).containsExactly("1, b");
    assertThatThrownBy(() -> sql.execute("INSERT INTO t VALUES (10, 'a')"))
        .hasStackTraceContaining(
            "Cannot write key (id=10) to " + db.schema() + ".t: no partition of relation");
  }
}
