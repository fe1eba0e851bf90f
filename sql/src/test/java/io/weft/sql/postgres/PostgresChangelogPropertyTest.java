package io.weft.sql.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.postgres.Database;
import io.weft.sql.testing.Changes;
import io.weft.sql.testing.Lake;
import io.weft.sql.testing.Session;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.StringJoiner;
import java.util.concurrent.Callable;
import org.apache.flink.api.common.JobStatus;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Whatever is written and fails meanwhile, a PostgreSQL changelog adds up to its table. */
class PostgresChangelogPropertyTest {
  private static final int KEYS = 6000;
  private static final String QUERY = "SELECT name, n, v FROM t WHERE v > 20";

  @RegisterExtension final Database db = new Database();
  @RegisterExtension final Lake lake = new Lake();

  private final Random random = new Random(3);

  private Session session(int parallelism) {
    return lake.streaming(parallelism)
        .restarting()
        .execute(
            """
            CREATE TEMPORARY TABLE t (name STRING, n INT, v INT, note STRING, PRIMARY KEY (name, n) NOT ENFORCED)
            WITH (%s, 'scan.incremental.snapshot.chunk.size' = '2')
            """
                .formatted(db.options("t")));
  }

  @Test
  void foldsToTheTable() throws Exception {
    // Sparse pages make it large enough for three readers. Its collation is not the bytes' order.
    db.execute(
            "CREATE TABLE t (name text COLLATE \"und-x-icu\", n int, v int, note text, PRIMARY KEY (name, n)) WITH (fillfactor = 10)",
            "INSERT INTO t SELECT substr('aBcD', n %% 4 + 1, 1), n, n %% 100, 'some text' FROM generate_series(1, %d) n"
                .formatted(KEYS))
        .publish("t");
    Changes changes = session(3).stream(QUERY);
    writeUntil(changes, () -> changes.rows().size() > 300);
    changes.job().checkpoint();
    fail(changes);
    String savepoint = changes.job().stopWithSavepoint(lake.directory());
    write();

    session(2)
        .set("execution.state-recovery.path", savepoint)
        .set("execution.checkpointing.interval", "100 ms")
        .resume(QUERY, changes);
    writeUntil(
        changes, () -> changes.rows().stream().anyMatch(row -> row.getKind() != RowKind.INSERT));
    fail(changes);
    db.slots("pg_terminate_backend(active_pid)");
    write();
    db.execute("INSERT INTO t VALUES ('end', 0, 99)");
    changes.job().await(() -> changes.all().contains("+I[end, 0, 99]"));

    Map<List<Object>, String> rows = new HashMap<>();
    for (Row row : changes.rows()) {
      List<Object> key = List.of(row.getField(0), row.getField(1));
      if (row.getKind() == RowKind.INSERT || row.getKind() == RowKind.UPDATE_AFTER) {
        assertThat(rows.put(key, Changes.values(row))).as("the row before %s", row).isNull();
      } else {
        assertThat(rows.remove(key)).isEqualTo(Changes.values(row));
      }
    }
    assertThat(new HashSet<>(rows.values())).isEqualTo(new HashSet<>(db.rows(QUERY)));
  }

  private void fail(Changes changes) {
    int restarts = changes.job().restarts();
    changes.failOnce();
    writeUntil(changes, () -> changes.job().restarts() > restarts);
    writeUntil(changes, () -> changes.job().graph().getState() == JobStatus.RUNNING);
    changes.job().checkpoint();
  }

  private void writeUntil(Changes changes, Callable<Boolean> done) {
    changes
        .job()
        .await(() -> {
          write();
          return done.call();
        });
  }

  /** One transaction, on keys all over the table. */
  private void write() {
    StringJoiner statements = new StringJoiner(";");
    for (int i = 0; i < 8; i++) {
      int n = random.nextInt(KEYS);
      int v = random.nextInt(100);
      String name = "'" + "aBcD".charAt(n % 4) + "'";
      String where = " WHERE (name, n) = (" + name + ", " + n + ")";
      statements.add(
          switch (random.nextInt(6)) {
            case 0 -> "DELETE FROM t" + where;
            case 1 -> "UPDATE t SET note = 'other'" + where;
            case 2 ->
                "UPDATE t SET name = '%c%d'%s"
                    .formatted("AbCd".charAt(v % 4), random.nextLong(), where);
            default ->
                "INSERT INTO t VALUES (%s, %d, %d) ON CONFLICT (name, n) DO UPDATE SET v = %3$d"
                    .formatted(name, n, v);
          });
    }
    db.execute(statements.toString());
  }
}
