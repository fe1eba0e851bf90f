package io.weft.sql.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.postgres.Database;
import io.weft.sql.testing.Lake;
import io.weft.sql.testing.Prober;
import io.weft.sql.testing.Session;
import java.util.List;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Lookups whose caches follow PostgreSQL's log. */
class FollowLogTest {
  @RegisterExtension final Database db = new Database();
  @RegisterExtension final Lake lake = new Lake();

  private Session session(String columns, String options) {
    return lake.streaming(1)
        .execute(
            "CREATE TEMPORARY TABLE dim (%s) WITH (%s, 'weft.follow-log' = 'true')"
                .formatted(columns, options));
  }

  @Test
  void cachesFollowChangesAndReloadAfterABreak() {
    db.execute(
        "CREATE TABLE dim (id bigint PRIMARY KEY, country text, story text)",
        "ALTER TABLE dim ALTER story SET STORAGE EXTERNAL",
        "INSERT INTO dim VALUES (7, 'US', repeat('x', 9000)), (8, 'DE', 'short')",
        "CREATE PUBLICATION dim FOR TABLE dim");
    List<Prober> probers =
        Stream.of("full", "partial")
            .map(cache ->
                session(
                    "id BIGINT PRIMARY KEY NOT ENFORCED, country STRING, story STRING",
                    db.options("dim") + ", 'weft.cache' = '" + cache + "'"))
            .map(session ->
                Prober.leftJoin(
                    session,
                    "STRING",
                    "d.id, CHAR_LENGTH(d.story)",
                    "dim",
                    "f.k = d.country AND d.id < 10"))
            .toList();
    probers.forEach(prober -> assertThat(prober.probe("DE")).containsExactly("8, 5"));

    // The log leaves out the story.
    db.execute("UPDATE dim SET country = 'DE' WHERE id = 7; UPDATE dim SET id = 18 WHERE id = 8");
    probers.forEach(prober -> prober.await("DE", "7, 9000"));
    assertThat(db.slots("temporary")).containsExactly("t");

    db.execute("TRUNCATE dim; INSERT INTO dim VALUES (1, 'DE', 'a')");
    probers.forEach(prober -> prober.await("DE", "1, 1"));
    db.execute(
        "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name = '"
            + db.schema()
            + "'",
        "UPDATE dim SET story = 'ab'");
    probers.forEach(prober -> prober.await("DE", "1, 2"));

    probers.forEach(prober -> prober.job().cancel());
    Awaitility.await().until(() -> db.slots("slot_name").isEmpty());
  }

  @Test
  void isRefusedWhereItCannotWork() {
    String hologres =
        "'connector' = 'weft-hologres', 'endpoint' = '127.0.0.1:%d', 'dbname' = 'postgres', 'tablename' = 'dim'"
            .formatted(db.port());
    assertThatThrownBy(() ->
            Prober.leftJoin(
                session("id INT PRIMARY KEY NOT ENFORCED", hologres),
                "INT",
                "d.id",
                "dim",
                "f.k = d.id"))
        .hasStackTraceContaining(
            "Cannot use option 'weft.follow-log' on lake.default.dim: only 'weft-postgres' has it.");
    assertThatThrownBy(
            () -> lake.batch().execute("CREATE TABLE p (id INT) WITH ('weft.follow-log' = 'true')"))
        .hasStackTraceContaining("only 'weft-postgres' has it.");
    assertThatThrownBy(() ->
            Prober.leftJoin(
                session("id INT", db.options("dim")), "INT", "d.id", "dim", "f.k = d.id"))
        .hasStackTraceContaining("a cache finds a changed row by its primary key. Declare one.");
  }
}
