package io.weft.core.port;

import static io.weft.core.port.People.ALL_COLUMNS;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.port.People.Person;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.util.InstantiationUtil;
import org.junit.jupiter.api.Test;

/** What every {@link KeyReader} does. */
public abstract class KeyReaderContract {
  private static final Person ANN = new Person(1, "Ann", "US");
  private static final Person BO = new Person(2, "Bo", "DE");
  private static final Person CY = new Person(3, "Cy", "US");

  /** The test's table, which starts empty. */
  protected abstract People people();

  /** Whether the store can read as of an earlier commit. */
  protected abstract boolean keepsHistory();

  @Test
  void findsTheRowsOfPrimaryKeysThatPassTheFilter() throws Exception {
    KeyReader reader =
        InstantiationUtil.clone(people().keyReader(ALL_COLUMNS, List.of(People.from("US"))));
    assertThat(reader.findsBy(List.of(0))).isTrue();
    try (KeyReader.Session session = reader.open(List.of(0))) {
      assertThat(byId(session, null, List.of(1L))).isEmpty();
      people().commit(List.of(ANN, BO, CY));
      people().commit(List.of(Person.deleted(3)));

      assertThat(byId(session, null, List.of(1L, 2L, 3L, 4L))).containsExactly(ANN);
    }
  }

  @Test
  void findsAllRowsOfAnotherColumnsValue() throws Exception {
    people().commit(List.of(ANN, CY, new Person(2, "Bo", "US")));
    people().commit(List.of(BO));
    List<Person> found = new ArrayList<>();
    try (KeyReader.Session session = people().keyReader(ALL_COLUMNS, List.of()).open(List.of(2))) {
      session.read(
          List.of(GenericRowData.of(StringData.fromString("US"))),
          null,
          row -> found.add(Person.of(row)));
    }

    assertThat(found).filteredOn(p -> p.country().equals("US")).containsExactlyInAnyOrder(ANN, CY);
  }

  @Test
  void takesALargeBatch() throws Exception {
    people().commit(LongStream.range(0, 3000).mapToObj(id -> new Person(id, "a", "US")).toList());
    try (KeyReader.Session session = people().keyReader(ALL_COLUMNS, List.of()).open(List.of(0))) {
      List<Long> even = LongStream.range(0, 2000).map(i -> 2 * i).boxed().toList();

      assertThat(byId(session, null, even)).hasSize(1500).doesNotHaveDuplicates();
    }
  }

  @Test
  void readsAsOfACommitWhereItCan() throws Exception {
    people().commit(List.of(ANN));
    Commit before;
    try (TableFeed.Cursor cursor = people().feed(ALL_COLUMNS, List.of()).open(Buckets.Range.ALL)) {
      before = cursor.latest();
    }
    Person moved = new Person(1, "Ann", "DE");
    people().commit(List.of(moved));
    try (KeyReader.Session session = people().keyReader(ALL_COLUMNS, List.of()).open(List.of(0))) {
      assertThat(byId(session, before, List.of(1L))).containsExactly(keepsHistory() ? ANN : moved);
      assertThat(byId(session, null, List.of(1L))).containsExactly(moved);
    }
  }

  private static List<Person> byId(KeyReader.Session session, Commit at, List<Long> ids)
      throws IOException {
    List<Person> found = new ArrayList<>();
    session.read(
        ids.stream().map(id -> GenericRowData.of(id)).toList(),
        at,
        row -> found.add(Person.of(row)));
    found.removeIf(person -> !ids.contains(person.id()));
    return found;
  }
}
