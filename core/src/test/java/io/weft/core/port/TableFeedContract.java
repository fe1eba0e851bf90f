package io.weft.core.port;

import static io.weft.core.port.People.ALL_COLUMNS;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.feed.ChangedRows;
import io.weft.core.port.People.Person;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.LongStream;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.expressions.ResolvedExpression;
import org.apache.flink.util.InstantiationUtil;
import org.junit.jupiter.api.Test;

/** What every {@link TableFeed} does. */
public abstract class TableFeedContract {

  /** The test's table, which starts empty. */
  protected abstract People people();

  @Test
  void followingItGivesTheFilteredTableAtEachCommit() throws Exception {
    List<ResolvedExpression> filters = List.of(People.from("US"));
    TableFeed feed = InstantiationUtil.clone(people().feed(ALL_COLUMNS, filters));
    KeyReader reader = people().keyReader(ALL_COLUMNS, filters);
    Random random = new Random(11);
    Map<Long, Person> expected = new HashMap<>();
    try (TableFeed.Cursor cursor = feed.open(Buckets.Range.ALL)) {
      Follower follower = new Follower(feed, reader, cursor);
      for (int step = 0; step < 16; step++) {
        List<Person> changes = new ArrayList<>();
        for (int i = 0; i < 12; i++) {
          long id = random.nextInt(20);
          changes.add(
              step != 9 && random.nextInt(4) == 0
                  ? Person.deleted(id)
                  : new Person(id, "n" + step + i, random.nextBoolean() ? "US" : "DE"));
        }
        if (step == 9) {
          expected.clear();
          changes = List.of(changes.get(0), new Person(99, "new", "US"));
          people().overwrite(changes);
        } else {
          people().commit(changes);
        }
        changes.forEach(
            p -> expected.compute(p.id(), (id, old) -> "US".equals(p.country()) ? p : null));
        if (random.nextInt(4) == 0) {
          people().compact();
        }
        if (random.nextInt(4) != 0) {
          assertThat(follower.advance()).as("after step %d", step).isEqualTo(expected);
        }
      }
      assertThat(follower.advance()).isEqualTo(expected);
    }
  }

  @Test
  void housekeepingIsNoChange() throws Exception {
    people().commit(List.of(new Person(1, "a", "US")));
    people().commit(List.of(new Person(1, "b", "US")));
    TableFeed feed = people().feed(ALL_COLUMNS, List.of());
    try (TableFeed.Cursor cursor = feed.open(Buckets.Range.ALL)) {
      Commit loaded = cursor.snapshot().commit();
      people().commit(List.of());
      people().compact();

      assertThat(cursor.changes(loaded))
          .isInstanceOf(feed.followsChanges() ? Delta.Unchanged.class : Delta.Reset.class);
    }
  }

  @Test
  void aProjectionKeepsThePrimaryKeyBehindIt() throws Exception {
    people().commit(List.of(new Person(7, "a", "US")));
    TableFeed feed = people().feed(List.of(2), List.of());
    List<String> rows = new ArrayList<>();
    try (TableFeed.Cursor cursor = feed.open(Buckets.Range.ALL)) {
      for (TableFeed.Part part : cursor.snapshot().parts()) {
        part.read(row -> rows.add(row.getString(0) + " " + row.getLong(1)));
      }
    }

    assertThat(feed.shape().type().getFieldNames()).containsExactly("country", "id");
    assertThat(feed.shape().selected()).isEqualTo(1);
    assertThat(feed.shape().primaryKey()).containsExactly(1);
    assertThat(rows).containsExactly("US 7");
  }

  @Test
  void aBucketsCursorHasThatBucketsRows() throws Exception {
    people().commit(LongStream.range(0, 50).mapToObj(id -> new Person(id, "a", "US")).toList());
    TableFeed feed = people().feed(ALL_COLUMNS, List.of());
    Buckets buckets = feed.buckets().orElse(null);
    List<Long> ids = new ArrayList<>();
    for (int bucket = 0; bucket < (buckets == null ? 1 : buckets.count()); bucket++) {
      int own = bucket;
      var range = buckets == null ? Buckets.Range.ALL : new Buckets.Range(own, own);
      try (TableFeed.Cursor cursor = feed.open(range)) {
        for (TableFeed.Part part : cursor.snapshot().parts()) {
          part.read(row -> {
            if (buckets == null || buckets.newFunction(buckets.columns()).applyAsInt(row) == own) {
              ids.add(row.getLong(0));
            }
          });
        }
      }
    }

    assertThat(ids).hasSize(50).doesNotHaveDuplicates();
  }

  /** The plainest consumer of a feed. */
  private static final class Follower implements ChangeSink {
    private final TableFeed feed;
    private final KeyReader reader;
    private final TableFeed.Cursor cursor;
    private final Map<Long, Person> rows = new HashMap<>();
    private Commit commit;

    Follower(TableFeed feed, KeyReader reader, TableFeed.Cursor cursor) throws IOException {
      this.feed = feed;
      this.reader = reader;
      this.cursor = cursor;
      load();
    }

    Map<Long, Person> advance() throws IOException {
      Delta delta = cursor.changes(commit);
      commit = delta.commit();
      if (delta instanceof Delta.Reset) {
        load();
      } else if (delta instanceof Delta.Upserts upserts) {
        upserts.changes().read(this);
      } else if (delta instanceof Delta.Keys keys) {
        ChangedRows.of(keys, feed.shape(), reader, 8).changes().read(this);
      }
      return rows;
    }

    private void load() throws IOException {
      TableFeed.Snapshot snapshot = cursor.snapshot();
      commit = snapshot.commit();
      rows.clear();
      for (TableFeed.Part part : snapshot.parts()) {
        part.read(row -> assertThat(rows.put(row.getLong(0), Person.of(row))).isNull());
      }
    }

    @Override
    public void upsert(RowData row) {
      rows.put(row.getLong(0), Person.of(row));
    }

    @Override
    public void delete(RowData row) {
      rows.remove(row.getLong(0));
    }
  }
}
