package io.weft.paimon.read;

import static io.weft.core.port.People.ALL_COLUMNS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.core.port.Buckets;
import io.weft.core.port.Commit;
import io.weft.core.port.Delta;
import io.weft.core.port.People;
import io.weft.core.port.People.Person;
import io.weft.core.port.TableFeed;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.paimon.schema.SchemaChange;
import org.apache.paimon.table.sink.CommitMessage;
import org.apache.paimon.types.DataTypes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DeltaPlannerTest {
  private static final List<Person> FIRST = List.of(new Person(1, "a", "US"));
  private static final List<Person> SECOND = List.of(new Person(1, "b", "US"));

  @TempDir Path warehouse;
  private PaimonPeople people;
  private TableFeed.Cursor cursor;
  private Commit loaded;

  @ParameterizedTest
  @CsvSource({
    "deduplicate, none, Upserts",
    "partial-update, none, Keys",
    "aggregation, none, Keys",
    "partial-update, lookup, Upserts"
  })
  void readsOnlyTheChangedRowsWhereItCan(String engine, String producer, String form)
      throws Exception {
    load(Map.of("merge-engine", engine, "changelog-producer", producer));
    people.commit(SECOND);

    assertThat(cursor.changes(loaded).getClass().getSimpleName()).isEqualTo(form);
  }

  @Test
  void doesNotTakeASecondWritersLowerSequenceForTheNewestRow() throws Exception {
    load(Map.of("bucket", "1", "write-only", "true"));
    List<CommitMessage> slow = people.write(List.of(new Person(1, "slow", "US")), false, false);
    people.commit(List.of(new Person(2, "x", "US"), new Person(1, "fast", "US")));
    people.commit(slow, false);

    assertThat(cursor.changes(loaded)).isInstanceOf(Delta.Keys.class);
    assertThat(rows()).contains(new Person(1, "fast", "US"));
  }

  @Test
  void startsAgainWhenItsSnapshotHasExpired() throws Exception {
    load(Map.of("snapshot.num-retained.min", "1", "snapshot.num-retained.max", "1"));
    people.commit(SECOND);
    people.commit(SECOND);

    assertThat(cursor.changes(loaded))
        .isInstanceOfSatisfying(
            Delta.Reset.class, reset -> assertThat(reset.reason()).contains("expired"));
  }

  @Test
  void noticesANewTableAtTheSameSnapshotId() throws Exception {
    load(Map.of());
    people.catalog.dropTable(PaimonPeople.NAME, false);
    assertThatThrownBy(() -> cursor.changes(loaded))
        .hasMessage("Cannot read db.people: it is gone.");
    new PaimonPeople(warehouse, Map.of("bucket", "3")).commit(SECOND);

    Delta delta = cursor.changes(loaded);

    assertThat(delta).isInstanceOf(Delta.Reset.class);
    assertThat(delta.commit().id()).isEqualTo(loaded.id());
    assertThat(rows()).isEqualTo(SECOND);
  }

  @Test
  void followsASchemaChangeUnlessItTouchesTheQuery() throws Exception {
    load(Map.of());
    alter(SchemaChange.addColumn("age", DataTypes.INT(), null, SchemaChange.Move.first("age")));
    people.commit(SECOND);
    assertThat(cursor.changes(loaded)).isInstanceOf(Delta.Upserts.class);
    assertThat(rows()).isEqualTo(SECOND);

    alter(SchemaChange.renameColumn("name", "title"));
    people.commit(List.of());
    assertThatThrownBy(() -> cursor.changes(loaded))
        .hasMessage(
            "Cannot read db.people as planned: column 'name' is gone. Submit the job again.");
  }

  private void alter(SchemaChange change) throws Exception {
    people.catalog.alterTable(PaimonPeople.NAME, change, false);
  }

  private void load(Map<String, String> options) throws Exception {
    people = new PaimonPeople(warehouse, options);
    people.commit(FIRST);
    cursor = people.feed(ALL_COLUMNS, List.of(People.from("US"))).open(Buckets.Range.ALL);
    loaded = cursor.snapshot().commit();
  }

  private List<Person> rows() throws Exception {
    List<Person> rows = new ArrayList<>();
    for (TableFeed.Part part : cursor.snapshot().parts()) {
      part.read(row -> rows.add(Person.of(row)));
    }
    return rows;
  }
}
