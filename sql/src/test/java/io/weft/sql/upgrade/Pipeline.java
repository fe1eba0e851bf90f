package io.weft.sql.upgrade;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.api.LookupTable;
import io.weft.postgres.Database;
import io.weft.sql.testing.Changes;
import io.weft.sql.testing.Direct;
import io.weft.sql.testing.Job;
import io.weft.sql.testing.Lake;
import io.weft.sql.testing.Results;
import io.weft.sql.testing.Script;
import io.weft.sql.testing.Session;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.flink.table.api.Table;
import org.apache.flink.types.Row;

/**
 * Three jobs, in two halves: one release runs the first and stores all that is left, and every
 * later release must run the second.
 *
 * <p>Released fixtures were written by these very statements and rows. Add to them only in ways
 * that older fixtures survive.
 */
final class Pipeline {
  static final String PLAN = "plan.json";
  private static final String RESTORE = "execution.state-recovery.path";

  private final Lake lake;
  private final Database db;

  Pipeline(Lake lake, Database db) {
    this.lake = lake;
    this.db = db;
  }

  /** Leaves the warehouse, the plan and a savepoint of each job in the lake's directory. */
  void begin() throws Exception {
    lake.batch()
        .execute(
            """
            CREATE TABLE wide (id INT PRIMARY KEY NOT ENFORCED, status STRING, order_ver BIGINT,
              note STRING, noted BOOLEAN, qty BIGINT, has_items BOOLEAN)
            WITH ('weft.join' = 'left', 'bucket' = '2', 'snapshot.num-retained.min' = '10000',
              'fields.order_ver.sequence-group' = 'status', 'fields.noted.arrival-group' = 'note',
              'fields.has_items.arrival-group' = 'qty', 'fields.qty.aggregate-function' = 'sum')
            """,
            """
            CREATE TABLE totals (status STRING PRIMARY KEY NOT ENFORCED, qty BIGINT, summed BOOLEAN)
            WITH ('weft.join' = 'full', 'fields.summed.arrival-group' = 'qty')
            """,
            "CREATE TABLE dim (id INT PRIMARY KEY NOT ENFORCED, city STRING) WITH ('bucket' = '1')");
    lake.streaming(1)
        .execute(
            """
            COMPILE PLAN '%s' FOR
            INSERT INTO totals SELECT status, SUM(qty), TRUE FROM wide GROUP BY status
            """
                .formatted(file(PLAN)));

    Writer writer = new Writer(lake.streaming(2));
    Job writing = writer.start();
    writer.commit(writing);
    Job summing = sum(lake.streaming(1));
    Results.await(summing, this::totals, "open, 12", "paid, 1");
    stop(summing, "sum");
    // The savepoint holds this amount as a commit to be made, and the table has it too.
    writer.items.insert(1, 30L);
    writing.await(writer.items::isRead);
    stop(writing, "write");

    new Direct(lake, "dim").commit(Row.of(1, "Paris"));
    Joins joins = new Joins(lake.streaming(2));
    Changes joined = joins.start();
    assertThat(joined.await(1)).containsExactly("+I[10, 1, Paris]");
    joined.job().await(() -> joins.facts.isRead() && joins.visits.isRead());
    stop(joined.job(), "join");
  }

  /** Goes on from what {@link #begin} left, and checks the answers. */
  void goOn() throws Exception {
    Writer writer = new Writer(lake.streaming(2).set(RESTORE, file("write")));
    writer.items.insert(1, 30L).insert(3, 2L).delete(1, 5L);
    // Late after a delete, late after an insert, a tie, and a key that only had items.
    writer
        .orders
        .insert(2, "late", 15L)
        .insert(1, "late", 9L)
        .insert(3, "open", 10L)
        .insert(4, "paid", 1L);
    writer.notes.insert(3, "d");
    writer.commit(writer.start());
    Results.await(
        sum(lake.streaming(2).set(RESTORE, file("sum"))), this::totals, "open, 40", "paid, 9");

    assertThat(lake.batch().rows("SELECT * FROM wide /*+ OPTIONS('weft.join' = 'full') */"))
        .containsExactlyInAnyOrder(
            "1, open, 10, a, true, 37, true",
            "2, null, null, b, true, 100, true",
            "3, open, 10, d, true, 3, true",
            "4, paid, 1, null, null, 9, true");
    assertThat(db.rows("SELECT * FROM wide_joined ORDER BY id"))
        .containsExactly("1, open, 10, a, t", "3, open, 10, d, t", "4, paid, 1, null, null");

    new Direct(lake, "dim").commit(Row.of(1, "Rome"), Row.of(3, "Bern"));
    Joins joins = new Joins(lake.streaming(2).set(RESTORE, file("join")));
    joins.facts.delete(10, 1);
    assertThat(joins.start().await(3))
        .containsExactlyInAnyOrder("-D[10, 1, Paris]", "+I[30, 3, Bern]", "+I[31, 3, Bern]");
  }

  /** A compiled plan: a changelog, a sum, and a writer of dynamic buckets. */
  private Job sum(Session session) {
    return session
        .set("pipeline.auto-generate-uids", "false")
        .submit("EXECUTE PLAN '" + file(PLAN) + "'");
  }

  private List<String> totals() throws IOException {
    return new Direct(lake, "totals").rows("status", "qty");
  }

  private String file(String name) {
    return lake.directory().resolve(name).toString();
  }

  private void stop(Job job, String name) throws IOException {
    Path savepoint = Path.of(URI.create(job.stopWithSavepoint(lake.directory())));
    Files.move(savepoint, lake.directory().resolve(name));
  }

  /** A statement set with no uids, whose state is found by the shape of the job. */
  private final class Writer {
    final Session session;
    final Script orders;
    final Script notes;
    final Script items;

    Writer(Session session) {
      this.session =
          session.execute(
              """
              CREATE TEMPORARY TABLE row_wide (id INT PRIMARY KEY NOT ENFORCED,
                status STRING, order_ver BIGINT, note STRING, noted BOOLEAN)
              WITH (%s, 'weft.create-table' = 'true', 'weft.join' = 'left',
                'fields.order_ver.sequence-group' = 'status', 'fields.noted.arrival-group' = 'note')
              """
                  .formatted(db.options("wide")));
      orders = session.script("orders", "id INT, status STRING, ver BIGINT", Script.Mode.CDC);
      notes = session.script("notes", "id INT, note STRING", Script.Mode.CDC);
      items = session.script("items", "id INT, qty BIGINT", Script.Mode.CDC);
      orders
          .insert(1, "open", 10L)
          .insert(2, "open", 10L)
          .insert(3, "paid", 10L)
          .delete(2, "open", 20L);
      notes.insert(1, "a").insert(2, "b").insert(3, "c").delete(3, "c");
      items.insert(1, 5L).insert(1, 7L).insert(2, 100L).insert(3, 1L).insert(4, 9L);
    }

    Job start() {
      return session.start(
          "INSERT INTO wide (id, status, order_ver) SELECT * FROM orders",
          "INSERT INTO wide (id, note, noted) SELECT *, TRUE FROM notes",
          "INSERT INTO wide (id, qty, has_items) SELECT *, TRUE FROM items",
          "INSERT INTO row_wide (id, status, order_ver) SELECT * FROM orders",
          "INSERT INTO row_wide (id, note, noted) SELECT *, TRUE FROM notes");
    }

    void commit(Job job) {
      job.commit(orders, notes, items);
    }
  }

  /** Two joins in which a fact waits. One of them also keeps its answers, for retractions. */
  private static final class Joins {
    final Session session;
    final Script facts;
    final Script visits;

    Joins(Session session) {
      this.session = session;
      facts =
          session.script("facts", "n INT PRIMARY KEY NOT ENFORCED, customer INT", Script.Mode.CDC);
      visits = session.script("visits", "n INT NOT NULL, customer INT", Script.Mode.INSERTS);
      facts.insert(10, 1).insert(30, 3);
      visits.insert(31, 3);
    }

    Changes start() {
      return session.stream(join("facts").unionAll(join("visits")));
    }

    private Table join(String table) {
      return LookupTable.of(session.tables(), "dim")
          .select("city")
          .option("weft.wait-for-match", "10 min")
          .join(session.tables(), session.tables().from(table))
          .on("id", "customer")
          .uid(table)
          .toTable();
    }
  }
}
