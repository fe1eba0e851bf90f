package io.weft.sql.clickhouse;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.weft.sql.clickhouse.Front.Fault;
import io.weft.sql.testing.Job;
import io.weft.sql.testing.Lake;
import io.weft.sql.testing.Script;
import io.weft.sql.testing.Session;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.flink.util.ExceptionUtils;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** The sink on two real servers, which are too old for deduplication tokens. */
class ClickHouseTest {
  private static final String KEYED = "id BIGINT PRIMARY KEY NOT ENFORCED, name STRING";
  private static final String REPLACING =
      "(id Int64, name String, ver UInt64, is_deleted UInt8) ENGINE = ReplacingMergeTree(ver) ORDER BY id";
  private static final String GUARANTEE = "sink.delivery-guarantee";
  private static final String AT_LEAST_ONCE = "at-least-once";

  private static LocalServer one;
  private static LocalServer two;

  @RegisterExtension final Lake lake = new Lake();

  @BeforeAll
  static void start(@TempDir Path directory) throws IOException {
    String password = "secret-" + UUID.randomUUID();
    one = new LocalServer(directory.resolve("one"), password);
    two = new LocalServer(directory.resolve("two"), password);
  }

  @AfterAll
  static void stop() {
    Stream.of(one, two).filter(Objects::nonNull).forEach(LocalServer::close);
  }

  private static List<String> live(Endpoint server, String table, String column) {
    return server.run(
        "SELECT id, argMax(%s, ver) FROM %s GROUP BY id HAVING argMax(is_deleted, ver) = 0 ORDER BY id"
            .formatted(column, table));
  }

  private static String bothUrls() {
    return one.url() + "," + two.url();
  }

  @Test
  void anUpdateOutlivesRepeatsAndRestartsOfServerAndJob() throws IOException {
    one.create("t", REPLACING);
    try (Front front = new Front(one)) {
      Session session =
          lake.streaming(1)
              .restarting()
              .execute(front.ddl("t", KEYED, "sink.buffer-flush.max-rows", "1"));
      Script changes = session.script("changes", KEYED, Script.Mode.CDC);
      Job job = session.start("INSERT INTO t SELECT * FROM changes");
      job.commit(changes);

      front.next(Fault.LOST_ANSWER, Fault.UNAVAILABLE);
      changes.insert(1L, "a");
      job.await(() -> front.inserts().size() >= 3);

      one.kill();
      changes.updateBefore(1L, "a").updateAfter(1L, "b");
      job.await(() -> front.outages() > 0);
      one.start();
      job.await(() -> live(one, "t", "name").equals(List.of("1, b")));

      // No checkpoint has seen the rows, so all come again.
      changes.failOnce();
      job.await(() -> job.restarts() == 1);
      job.commit(changes);
      assertThat(one.run("SELECT id, name FROM t FINAL")).containsExactly("1, b");
      one.merge("t");
      assertThat(one.run("SELECT id, name, is_deleted FROM t")).containsExactly("1, b, 0");
    }
  }

  @Test
  void keysKeepTheirShardAndRisingVersionsAcrossRescaling() {
    for (Endpoint server : List.of(one, two)) {
      server.create("t", REPLACING.replace("name String", "amount Int64"));
      // As left by a server whose clock was far ahead.
      server.run("INSERT INTO t SELECT number, 9, 4000000000000000000, 1 FROM numbers(40)");
      server.create(
          "signed",
          "(id Int64, amount Int64, sign Int8) ENGINE = CollapsingMergeTree(sign) ORDER BY id");
    }
    Accounts accounts = new Accounts();
    String savepoint = null;
    for (String parallelism : List.of("2", "3")) {
      Session session = lake.streaming(1);
      String[] options = {
        "url", bothUrls(), "sink.parallelism", parallelism, "sink.buffer-flush.max-rows", "4"
      };
      session.execute(
          one.ddl("t", Accounts.COLUMNS, options), one.ddl("signed", Accounts.COLUMNS, options));
      if (savepoint != null) {
        session.set("execution.state-recovery.path", savepoint);
      }
      Script script = accounts.declare(session);
      accounts.change(120);
      Job job =
          session.start(
              "INSERT INTO t SELECT * FROM accounts",
              "INSERT INTO signed /*+ OPTIONS('sink.delivery-guarantee' = 'at-least-once') */ SELECT * FROM accounts");
      job.commit(script);
      savepoint = job.stopWithSavepoint(lake.directory());
    }

    assertThat(List.of(live(one, "t", "amount"), live(two, "t", "amount")))
        .noneMatch(List::isEmpty);
    List<String> replaced = new ArrayList<>();
    List<String> collapsed = new ArrayList<>();
    for (Endpoint server : List.of(one, two)) {
      replaced.addAll(live(server, "t", "amount"));
      server.merge("signed");
      collapsed.addAll(server.run("SELECT id, amount FROM signed"));
    }
    assertThat(replaced).containsExactlyInAnyOrderElementsOf(accounts.rows());
    assertThat(collapsed).containsExactlyInAnyOrderElementsOf(accounts.rows());

    Session fewer =
        lake.streaming(1)
            .set("execution.state-recovery.path", savepoint)
            .set("execution.state-recovery.ignore-unclaimed-state", "true");
    accounts.declare(fewer.execute(one.ddl("t", Accounts.COLUMNS)));
    assertThatThrownBy(fewer.start("INSERT INTO t SELECT * FROM accounts")::awaitEnd)
        .hasStackTraceContaining("Cannot restore a job that wrote to 2 shards with 1 in 'url'");
  }

  @Test
  void appendsAreDealtToAllShards() {
    List<String> strategies = List.of("hash", "round-robin", "random");
    Stream.of(one, two)
        .forEach(s -> s.create("t", "(id Int64, name String) ENGINE = MergeTree ORDER BY id"));
    Session session = lake.withoutCheckpoints(1);
    Script ids = session.script("ids", "id BIGINT", Script.Mode.INSERTS);
    LongStream.range(0, 400).forEach(i -> ids.insert(i / 2));
    ids.end();
    strategies.forEach(s ->
        session.execute(
            one.ddl(
                "`" + s + "`",
                "id BIGINT, name STRING",
                "table-name",
                "t",
                "url",
                bothUrls(),
                GUARANTEE,
                AT_LEAST_ONCE,
                "sink.partition-strategy",
                s)));
    session
        .start(
            strategies.stream()
                .map("INSERT INTO `%1$s` SELECT id, '%1$s' FROM ids"::formatted)
                .toArray(String[]::new))
        .awaitEnd();

    for (String strategy : strategies) {
      String query = "SELECT id FROM t WHERE name = '" + strategy + "'";
      List<String> first = one.run(query);
      List<String> second = two.run(query);
      assertThat(first).isNotEmpty().hasSize(400 - second.size());
      assertThat(second).isNotEmpty();
      assertThat(Collections.disjoint(first, second)).isEqualTo(strategy.equals("hash"));
    }
    assertThat(one.run("SELECT count() FROM t WHERE name = 'round-robin'")).containsExactly("200");
  }

  @Test
  void keyOnlyDeletesMovedKeysAndTheStreamsOwnVersionsWork() {
    one.create("t", REPLACING);
    one.create("moved", REPLACING.replace("BY id", "BY (name, id)"));
    one.create("own", REPLACING);
    String columns = KEYED + ", ver BIGINT";
    Session session =
        lake.streaming(1)
            .execute(
                one.ddl("t", KEYED, "sink.buffer-flush.interval", "10 ms"),
                one.ddl(
                    "moved",
                    "id BIGINT, name STRING, PRIMARY KEY (name, id) NOT ENFORCED",
                    GUARANTEE,
                    "exactly-once"),
                one.ddl("own", columns));
    Script upserts = session.script("upserts", columns, Script.Mode.UPSERTS);
    String plain = "INSERT INTO t SELECT id, name FROM upserts";
    assertThat(session.explain(plain))
        .doesNotContain("ChangelogNormalize", "upsertMaterialize", one.password());

    Job job =
        session.start(
            plain,
            "INSERT INTO moved SELECT id, name FROM upserts",
            "INSERT INTO own SELECT * FROM upserts");
    upserts.insert(1L, "a", 5L).insert(2L, "a", 5L).insert(3L, "a", 5L);
    job.await(() -> live(one, "t", "name").size() == 3);
    assertThat(one.run("SELECT * FROM moved")).isEmpty();
    job.commit(upserts);
    upserts.updateAfter(1L, "b", 6L).delete(2L, null, null).updateAfter(3L, "late", 4L);
    job.commit(upserts);

    Stream.of("t", "moved", "own").forEach(one::merge);
    String query = "SELECT id, name FROM %s WHERE is_deleted = 0 ORDER BY id";
    assertThat(one.run(query.formatted("t"))).containsExactly("1, b", "3, late");
    assertThat(one.run(query.formatted("moved"))).containsExactly("1, b", "3, late");
    assertThat(one.run(query.formatted("own"))).containsExactly("1, b", "3, a");
  }

  @Test
  void namesValuesAndTypesArriveUnchanged() {
    one.create(
        "`Or.der`",
        """
        (`user` String, `a"b` Nullable(String), `c\\`d` Int8, u UInt64, f Float32, d Float64, ok UInt8,
         money Decimal(9, 2), big Nullable(Decimal(38, 10)), day Date, local DateTime, at DateTime('UTC'),
         low LowCardinality(String), e Enum8('a\\'b, =' = -1, 'c' = 2), id UUID, code FixedString(3), raw String,
         list Array(Array(Nullable(Int32))), pair Tuple(Int16, String), unlisted Int32 DEFAULT 7, twice Int16 MATERIALIZED 2)
        ENGINE = MergeTree ORDER BY `c\\`d`
        """);
    Session session =
        lake.batch()
            .set("table.local-time-zone", "UTC")
            .execute(
                one.ddl(
                    "t",
                    """
                    unlisted INT, computed AS 1, `user` STRING, `a"b` STRING, `c``d` INT, u DECIMAL(20, 0), f FLOAT, d DOUBLE, ok BOOLEAN,
                    money DECIMAL(5, 1), big DECIMAL(38, 10), `day` DATE, `local` TIMESTAMP(3), `at` TIMESTAMP_LTZ(0),
                    low STRING, e STRING, id STRING, code STRING, `raw` BYTES, list ARRAY<ARRAY<INT>>, pair ROW<a INT, b STRING>
                    """,
                    "table-name",
                    "default.`Or.der`",
                    GUARANTEE,
                    AT_LEAST_ONCE));
    session.execute(
        """
        INSERT INTO t (`user`, `a"b`, `c``d`, u, f, d, ok, money, big, `day`, `local`, `at`, low, e, id, code, `raw`, list, pair)
        SELECT 'é''"\\' || CHR(9) || CHR(10), CAST(NULL AS STRING), -128, CAST('18446744073709551615' AS DECIMAL(20, 0)), CAST(1.5 AS FLOAT), -2.25e0, TRUE,
          -12.5, CAST('-1234567890123456789.0123456789' AS DECIMAL(38, 10)), DATE '2024-02-29', TIMESTAMP '2024-07-01 12:00:00',
          CAST(TIMESTAMP '2100-01-01 00:00:01' AS TIMESTAMP_LTZ(0)), 'low', 'a''b, =', '01234567-89ab-cdef-fedc-ba9876543210', 'ab', x'0041',
          ARRAY[ARRAY[1, CAST(NULL AS INT)]], ROW(3, 'x')
        """);

    assertThat(one.run("SELECT * FROM `Or.der`").get(0))
        .isEqualTo(
            "é\\'\"\\\\\\t\\n, \\N, -128, 18446744073709551615, 1.5, -2.25, 1, -12.50, -1234567890123456789.0123456789, 2024-02-29,"
                + " 2024-07-01 12:00:00, 2100-01-01 00:00:01, low, a\\'b, =, 01234567-89ab-cdef-fedc-ba9876543210, ab\\0,"
                + " \\0A, [[1,NULL]], (3,'x'), 7");
  }

  @Test
  void retriesAreBoundedAndAnAlteredColumnIsNeverMisread() throws IOException {
    one.create("t", REPLACING);
    try (Front front = new Front(one)) {
      Session session =
          lake.streaming(1)
              .execute(
                  front.ddl(
                      "t", KEYED, "sink.max-retries", "2", "sink.buffer-flush.interval", "10 ms"));
      Script rows = session.script("changes", KEYED, Script.Mode.INSERTS).insert(1L, "a");
      front.always(Fault.UNAVAILABLE);
      assertThatThrownBy(session.start("INSERT INTO t SELECT * FROM changes")::awaitEnd)
          .hasStackTraceContaining(
              "Cannot insert into default.t on "
                  + front.url()
                  + " after 2 retries ('sink.max-retries')");
      assertThat(front.inserts()).hasSize(3).noneMatch(query -> query.contains(one.password()));

      front.always(Fault.NONE);
      Job job = session.start("INSERT INTO t SELECT * FROM changes");
      job.commit(rows);
      one.run("ALTER TABLE t MODIFY COLUMN name Nullable(String)");
      rows.insert(2L, "b");
      assertThatThrownBy(job::awaitEnd)
          .hasStackTraceContaining("it no longer has the column `name` String");
    }
  }

  @Test
  void aTableCannotBeRead() {
    Session session = lake.streaming(1).execute(one.ddl("t", KEYED));

    assertThatThrownBy(() -> session.explain("SELECT * FROM t"))
        .hasMessageContaining("'weft-clickhouse' only writes");
  }

  @Test
  void refusesAtPlanningAndSaysWhatToChange() {
    one.create("t", REPLACING);
    two.create("t", REPLACING.replace("name String", "name Nullable(String)"));
    one.create("plain", "(id Int64, name String) ENGINE = MergeTree ORDER BY id");
    one.create(
        "signed",
        "(id Int64, name String, sign Int8) ENGINE = CollapsingMergeTree(sign) ORDER BY id");
    one.create("unmarked", REPLACING.replace(", is_deleted UInt8", ""));
    one.create("narrow", REPLACING.replace("ver UInt64", "ver UInt32"));
    one.create("unversioned", REPLACING.replace("(ver)", ""));
    one.create("coarse", REPLACING.replace("BY id", "BY name"));
    one.create("fine", REPLACING.replace("BY id", "BY (name, id)"));
    one.create("typed", REPLACING.replace("name String", "name Date"));
    one.create("lacking", REPLACING.replace("name String", "title String"));
    Session session = lake.streaming(1);
    session.script("changes", KEYED, Script.Mode.CDC);
    String[][] cases = {
      {"sink.max-retry", "1", "Weft has no such option. Did you mean 'sink.max-retries'?"},
      {"sink.buffer-flush.max-rows", "0", "'sink.buffer-flush.max-rows': it must be at least 1."},
      {
        "url",
        one.url().replace("//", "//default:" + one.password() + "@"),
        "write http://host:port and no more"
      },
      {"url", bothUrls(), "it differs between"},
      {"url", "http://127.0.0.1:65536", "write http://host:port and no more"},
      {"connection.timeout", "30 d", "it must be at most 1 d."},
      {"password", one.password() + "x", "Wrong password for user default"},
      {"sink.partition-strategy", "random", "must reach one shard in order. Use 'hash'."},
      {"sink.partition-key", "name", "choose from the columns [id]."},
      {"sink.deleted-column", "gone", "it must be a column of a ReplacingMergeTree"},
      {"table-name", "absent", "has no such table"},
      {"table-name", "plain", "the input has updates or deletes, but a MergeTree only adds rows"},
      {
        "table-name",
        "signed",
        "which has no insert_deduplication_token, so a CollapsingMergeTree would take a repeated batch twice"
      },
      {"table-name", "unversioned", "use a ReplacingMergeTree with a version column"},
      {"table-name", "unmarked", "Add a column is_deleted UInt8"},
      {"table-name", "narrow", "its version `ver` is UInt32"},
      {"table-name", "coarse", "Put the whole key in its ORDER BY."},
      {"table-name", "fine", "Declare PRIMARY KEY (id, name) NOT ENFORCED."},
      {"table-name", "typed", "column `name` is Date there, which takes no STRING"},
      {"table-name", "lacking", "it has no column `name` that takes values"},
    };
    for (String[] refused : cases) {
      session.execute(
          "DROP TEMPORARY TABLE IF EXISTS t", one.ddl("t", KEYED, refused[0], refused[1]));
      Throwable refusal =
          catchThrowable(() -> session.explain("INSERT INTO t SELECT * FROM changes"));
      assertThat(ExceptionUtils.stringifyException(refusal))
          .contains(refused[2])
          .doesNotContain(one.password());
    }
  }
}
