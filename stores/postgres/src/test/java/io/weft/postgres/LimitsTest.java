package io.weft.postgres;

import static io.weft.postgres.Plain.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.core.group.WideTable;
import io.weft.core.port.KeyReader;
import io.weft.postgres.table.DeclaredTable;
import io.weft.postgres.table.TableName;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.types.logical.RowType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Tables, rows and answers at the edges of what the server takes. */
class LimitsTest {
  @RegisterExtension final Database db = new Database();

  private DeclaredTable wide(int values) {
    List<String> names = IntStream.range(0, values).mapToObj(i -> "c" + i).toList();
    RowType type =
        Plain.of(db.server(), "id INT NOT NULL, v INT, " + Sql.list(names, name -> name + " INT"))
            .declared()
            .type();
    Map<String, String> options =
        Map.of("weft.join", "full", "fields.v.sequence-group", String.join(",", names));
    WideTable wide = WideTable.of("t", type, List.of("id"), List.of(), options);
    return new DeclaredTable(
        db.server(),
        new TableName("", "t"),
        type,
        List.of("id"),
        List.of(),
        wide,
        true,
        1,
        Duration.ZERO);
  }

  @Test
  void theWidestTableIsWrittenAndReadAndAWiderOneRefused() throws IOException {
    Plain table = new Plain(wide(1597));
    table.write(table.declared().wide(), IntStream.range(0, 1599).boxed().toArray());
    List<Integer> last = new ArrayList<>();
    try (KeyReader.Session session = table.query().keyReader().open(List.of(0))) {
      session.read(List.of(GenericRowData.of(0)), null, row -> last.add(row.getInt(1598)));
    }

    assertThat(last).containsExactly(1598);
    assertThatThrownBy(() -> wide(1598))
        .hasMessageContaining(
            "it has 1601 columns, of which 1 are hidden ones for sequences, and the server allows 1600");
  }

  private void countStatements() {
    db.execute(
        "CREATE TABLE statements (n int)",
        "CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN INSERT INTO statements VALUES (1); RETURN NULL; END'",
        "CREATE TRIGGER noted AFTER INSERT ON t EXECUTE FUNCTION note()");
  }

  @Test
  void aLargeBatchIsCutAndAHugeRowRefused() throws IOException {
    db.execute("CREATE TABLE t (id int PRIMARY KEY, v text)");
    countStatements();
    Plain table = Plain.of(db.server(), "id INT NOT NULL, v STRING");
    String large = "x".repeat(11 << 20);

    table.write(row(1, large), row(2, large), row(3, large), row(4, "small"));

    assertThat(
            db.value(
                "SELECT count(*), sum(octet_length(v)) >> 20, (SELECT count(*) FROM statements) FROM t"))
        .isEqualTo("4, 33, 2");
    assertThatThrownBy(() -> table.write(row(5, "x".repeat(128 << 20))))
        .hasMessageContainingAll("Cannot write key (id=5)", "a row may have 128 MB");
  }

  @Test
  void aKeysRowsComeOnceAndAreNeverAllHeld() throws IOException {
    db.execute(
        "CREATE TABLE real AS SELECT n / 70000 AS k, n FROM generate_series(0, 69999) n",
        // The last row of the key 1 cannot be had.
        "CREATE VIEW t AS TABLE real UNION ALL SELECT 1, 1 / (100000 - n) FROM generate_series(1, 100000) n");
    BitSet seen = new BitSet();
    try (KeyReader.Session session =
        Plain.of(db.server(), "k INT, n INT").query().keyReader().open(List.of(0))) {
      session.read(List.of(GenericRowData.of(0)), null, row -> seen.flip(row.getInt(1)));
      assertThat(seen.cardinality()).isEqualTo(70_000);
      assertThat(db.rows("SELECT 1 FROM pg_stat_activity WHERE state = 'idle in transaction'"))
          .isEmpty();

      assertThatThrownBy(() ->
              session.read(
                  List.of(GenericRowData.of(1)),
                  null,
                  row -> {
                    throw new IOException("Enough.");
                  }))
          .hasMessage("Enough.");
    }
  }

  /** The tests' server has it off. */
  @Test
  void aCommitWaitsForTheDiskWhateverTheServersSetting() throws IOException {
    db.execute(
        "CREATE TABLE t (id int PRIMARY KEY, waits text DEFAULT current_setting('synchronous_commit'))");

    Plain.of(db.server(), "id INT NOT NULL").write(row(1));

    assertThat(db.value("SELECT waits, current_setting('synchronous_commit') FROM t"))
        .isEqualTo("local, off");
  }

  @Test
  void aPartitionGetsAnotherNameWhereItsOwnIsTaken() throws IOException {
    db.execute("CREATE TABLE t (k text) PARTITION BY LIST (k)", "CREATE TABLE t_items (other int)");

    Plain.of(db.server(), "k STRING")
        .write(row("a"), row("items"), row("null"), row((Object) null));

    assertThat(
            db.rows(
                "SELECT k, regexp_replace(tableoid::regclass::text, '[0-9a-f]{12}', '#') FROM t"))
        .containsExactlyInAnyOrder("a, t_a", "items, t_items_#", "null, t_null", "null, t_null_#");
  }

  @Test
  void aTypeWhoseArraysHaveNoCommasIsWrittenInBatchesAndItsArraysRefused() throws IOException {
    db.execute("CREATE TABLE t (id int PRIMARY KEY, v box, many box[])");
    countStatements();

    Plain.of(db.server(), "id INT NOT NULL, v STRING")
        .write(row(1, "(1,1),(0,0)"), row(2, "(2,2),(0,0)"));

    assertThat(db.rows("SELECT v, n FROM t, statements"))
        .containsExactly("(1,1),(0,0), 1", "(2,2),(0,0), 1");
    assertThatThrownBy(() ->
            Plain.of(db.server(), "id INT NOT NULL, many ARRAY<STRING>")
                .query()
                .keyReader()
                .open(List.of(0)))
        .hasMessageContaining("column `many` is box[], but declared as ARRAY<STRING>");
  }
}
