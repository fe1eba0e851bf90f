package io.weft.postgres.log;

import static io.weft.postgres.log.Reading.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.core.port.Buckets;
import io.weft.core.port.ChangeSink;
import io.weft.core.port.Commit;
import io.weft.core.port.Delta;
import io.weft.core.port.People;
import io.weft.core.port.TableFeed;
import io.weft.core.port.TableFeedContract;
import io.weft.core.store.Workers;
import io.weft.postgres.Database;
import io.weft.postgres.Dialect;
import io.weft.postgres.PostgresPeople;
import io.weft.postgres.Server;
import io.weft.postgres.table.TableName;
import java.io.IOException;
import java.sql.Connection;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.expressions.ResolvedExpression;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The feed of {@code weft.follow-log}. No table here has REPLICA IDENTITY FULL. */
class LogFeedTest {
  @RegisterExtension final Database db = new Database();

  @Nested
  class Contract extends TableFeedContract {
    private People people;

    @BeforeEach
    void createTable() throws Exception {
      people =
          new PostgresPeople(promptServer(), TableName.parse("people")) {
            @Override
            public TableFeed feed(List<Integer> columns, List<ResolvedExpression> filters) {
              return new LogFeed(query(columns, filters), null);
            }
          };
    }

    @Override
    protected People people() {
      return people;
    }
  }

  /** The test server's own commits reach the log only with its writer's next round. */
  private Server promptServer() {
    return new Server(
        db.url() + "&options=-c%20synchronous_commit=on",
        Map.of("user", "postgres"),
        new Dialect.Postgres());
  }

  /** A cursor, and the commit that it has given last. */
  private final class Follow implements AutoCloseable {
    final TableFeed.Cursor cursor;
    Commit commit;

    Follow(String table) throws IOException {
      db.execute(
          "CREATE TABLE %s (id text PRIMARY KEY, v int); CREATE PUBLICATION %1$s FOR TABLE %1$s"
              .formatted(table));
      cursor = new LogFeed(Reading.query(db.server(), table), null).open(Buckets.Range.ALL);
      commit = cursor.latest();
    }

    List<String> next() throws IOException {
      Delta delta = cursor.changes(commit);
      commit = delta.commit();
      List<String> changes = new ArrayList<>();
      if (delta instanceof Delta.Reset reset) {
        changes.add(reset.reason());
      } else if (delta instanceof Delta.Upserts upserts) {
        upserts
            .changes()
            .read(
                new ChangeSink() {
                  @Override
                  public void upsert(RowData row) {
                    changes.add(Reading.show(row));
                  }

                  @Override
                  public void delete(RowData row) {
                    changes.add("-" + row.getString(0));
                  }
                });
      }
      return changes;
    }

    @Override
    public void close() throws IOException {
      cursor.close();
    }
  }

  @Test
  void tablesShareASlotThatGoesWithTheLast() throws Exception {
    try (Follow first = new Follow("a")) {
      long before = Long.parseLong(db.value("SELECT floor(extract(epoch FROM now()) * 1000)"));
      db.execute("INSERT INTO a VALUES ('x', 1)");
      long after = Long.parseLong(db.value("SELECT floor(extract(epoch FROM now()) * 1000)"));
      try (Follow second = new Follow("b")) {
        await(() -> db.slots("temporary").equals(List.of("t")));
        assertThat(first.next()).containsExactly("x=1");
        assertThat(first.commit.timeMillis()).isBetween(before, after);
        db.execute("INSERT INTO b VALUES ('y', 2); UPDATE a SET id = 'z'");
        assertThat(first.next()).containsExactly("-x", "z=1");
        assertThat(second.next()).containsExactly("y=2");

        db.slots("pg_terminate_backend(active_pid)");
        db.execute("DELETE FROM b");
        assertThat(second.next())
            .singleElement()
            .asString()
            .contains("connection to the log has failed");
        assertThat(first.next())
            .singleElement()
            .asString()
            .contains("connection to the log has failed");
      }
      db.execute("DELETE FROM a");
      assertThat(first.next()).containsExactly("-z");
      db.execute("ALTER TABLE a ADD pad text", "ALTER TABLE a ALTER pad SET STORAGE PLAIN");
      assertThat(first.next()).containsExactly("it has been altered or truncated");
      db.execute("INSERT INTO a SELECT n, 0, repeat('x', 8000) FROM generate_series(1, 4400) n");
      assertThat(first.next()).containsExactly("more has changed at once than is kept");
      assertThat(db.slots("temporary")).containsExactly("t");
    }
    await(() -> db.slots("slot_name").isEmpty());
  }

  /** A commit that waits for a standby is in the log, and no query sees it. */
  @Test
  void givesACommitOnlyOnceItShows() throws Exception {
    try (Follow follow = new Follow("a");
        Connection waiting = db.connect();
        Statement statement = waiting.createStatement()) {
      String stuck = "FROM pg_stat_activity WHERE wait_event = 'SyncRep'";
      db.execute(
          "ALTER SYSTEM SET synchronous_standby_names = 'absent'", "SELECT pg_reload_conf()");
      try {
        await(() -> db.value("SHOW synchronous_standby_names").equals("absent"));
        // The checkpointer is who tells the other processes.
        db.execute("CHECKPOINT");
        FutureTask<Boolean> commit =
            new FutureTask<>(() ->
                statement.execute("SET synchronous_commit = on; INSERT INTO a VALUES ('late', 1)"));
        Workers.start("commit", commit);
        await(() -> !db.rows("SELECT 1 " + stuck).isEmpty());
        db.execute("INSERT INTO a VALUES ('prompt', 2)");
        assertThat(follow.next()).containsExactly("prompt=2");
        db.execute("SELECT pg_cancel_backend(pid) " + stuck);
        commit.get();
        assertThat(follow.next()).containsExactly("late=1");
      } finally {
        db.execute("ALTER SYSTEM RESET synchronous_standby_names", "SELECT pg_reload_conf()");
      }
    }
  }

  @Test
  void needsTheDeclaredKeyInTheLog() {
    db.execute(
        "CREATE TABLE t (n int PRIMARY KEY, id text UNIQUE, v int); CREATE PUBLICATION t FOR TABLE t");
    assertThatThrownBy(
            () -> new LogFeed(Reading.query(db.server(), "t"), null).open(Buckets.Range.ALL))
        .hasMessageContainingAll(
            "the log does not have its old rows' keys", "\"t\" REPLICA IDENTITY FULL;");
  }
}
