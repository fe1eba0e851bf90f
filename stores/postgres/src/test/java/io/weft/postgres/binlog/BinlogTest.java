package io.weft.postgres.binlog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.core.group.Visibility;
import io.weft.core.group.WideTable;
import io.weft.postgres.Database;
import io.weft.postgres.Server;
import io.weft.postgres.hologres.Hologres;
import io.weft.postgres.hologres.StandIn;
import io.weft.postgres.read.PostgresQuery;
import io.weft.postgres.table.DeclaredTable;
import io.weft.postgres.table.TableName;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.expressions.CallExpression;
import org.apache.flink.table.expressions.FieldReferenceExpression;
import org.apache.flink.table.expressions.ResolvedExpression;
import org.apache.flink.table.expressions.ValueLiteralExpression;
import org.apache.flink.table.functions.BuiltInFunctionDefinitions;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;
import org.apache.flink.util.ExceptionUtils;
import org.apache.flink.util.InstantiationUtil;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;

@Timeout(60)
class BinlogTest {
  private static final RowType TYPE =
      (RowType)
          LogicalTypeParser.parse(
              "ROW<k STRING NOT NULL, id INT NOT NULL, v INT, w INT>",
              BinlogTest.class.getClassLoader());
  private static final List<String> KEY = List.of("k", "id");

  /** Their order by bytes is not that of Java's strings. */
  private static final List<String> TEXTS = List.of("", "B", "a''", "\uFFFD", "😀");

  @RegisterExtension final Database db = new Database();
  @RegisterExtension final StandIn hologres = new StandIn(db);
  private final Random random = new Random(5);
  private Logged table;

  @BeforeEach
  void createTable() {
    hologres.relay();
    table = new Logged(db, random);
  }

  @Test
  void theFoldEqualsTheQueryThroughRacingWritesRestoresAndRescales() throws Exception {
    ResolvedExpression filter =
        CallExpression.permanent(
            BuiltInFunctionDefinitions.LESS_THAN,
            List.of(
                new FieldReferenceExpression("w", DataTypes.INT(), 0, 3),
                new ValueLiteralExpression(8)),
            DataTypes.BOOLEAN());
    db.execute(writes(150).toArray(String[]::new));
    int resumed = 0;
    for (int round = 0; round < 2; round++) {
      db.execute(
          "INSERT INTO due (statement) VALUES ($$" + String.join("$$), ($$", writes(600)) + "$$)");
      Fold fold = new Fold(log("t", null, List.of(filter), Start.Mode.SNAPSHOT));
      while (fold.positions.values().stream().anyMatch(position -> position.copied() != null)) {
        int without = random.nextInt(4);
        int[] left = {1 + random.nextInt(14)};
        fold.read(
            shard -> shard != without, table.opener(20), f -> --left[0] == 0 || f.pastSnapshot);
        resumed +=
            fold.positions.values().stream().anyMatch(p -> p.copied() != null && !p.isBlank())
                ? 1
                : 0;
      }
      db.execute("TRUNCATE due");
      catchUp(fold, 20);

      assertThat(fold.rows)
          .isNotEmpty()
          .containsExactlyInAnyOrderElementsOf(db.rows("SELECT k, id, v FROM t WHERE w < 8"));
    }
    assertThat(resumed).as("restores within a snapshot").isGreaterThan(5);
  }

  @Test
  void noPositionPartsAnUpdate() throws Exception {
    Fold fold = new Fold(log("t", null, List.of(), Start.Mode.LATEST));
    db.execute(
        "INSERT INTO t VALUES ('a', 1, 1)",
        "UPDATE t SET v = 2",
        "UPDATE t SET w = 2",
        "UPDATE t SET v = 3");
    while (!table.isReadTo(fold.positions)) {
      long from = fold.positions.get(1).lsn();
      fold.read(shard -> true, table.opener(1), f -> f.positions.get(1).lsn() > from);
    }

    assertThat(fold.changes)
        .containsExactly("null > a, 1, 1", "a, 1, 1 > a, 1, 2", "a, 1, 2 > a, 1, 3");
  }

  @Test
  void eachStartGivesWhatFollowsIt() throws Exception {
    db.execute("INSERT INTO t VALUES ('a', 1, 1)");
    Instant between = Instant.now();
    db.execute("DELETE FROM t", "INSERT INTO t VALUES ('a', 1, 2)");
    List<Fold> folds = new ArrayList<>();
    for (Start start : List.of(Start.Mode.EARLIEST, new Start.At(between), Start.Mode.LATEST)) {
      folds.add(new Fold(log("t", null, List.of(), start)));
    }
    folds.get(1).rows.add("a, 1, 1");
    db.execute("INSERT INTO t VALUES ('b', 2, 3)");
    for (Fold fold : folds) {
      catchUp(fold, 100);
    }

    assertThat(folds.get(0).changes)
        .containsExactly("null > a, 1, 1", "a, 1, 1 > a, 1, 2", "null > b, 2, 3");
    assertThat(folds.get(1).changes).containsExactly("a, 1, 1 > a, 1, 2", "null > b, 2, 3");
    assertThat(folds.get(2).changes).containsExactly("null > b, 2, 3");
  }

  @Test
  void aWideTableShowsOnlyItsJoinsRows() throws Exception {
    WideTable wide =
        new WideTable("t", TYPE, KEY, List.of(), new Visibility(List.of("v", "w"), true));
    db.execute("INSERT INTO t VALUES ('a', 1, 1, 1), ('b', 1, 2, NULL)");
    Fold fold = new Fold(log("t", wide, List.of(), Start.Mode.SNAPSHOT));
    catchUp(fold, 9);
    db.execute(
        "UPDATE t SET w = NULL WHERE k = 'a'",
        "UPDATE t SET v = 3",
        "UPDATE t SET w = 1 WHERE k = 'b'");
    catchUp(fold, 9);

    assertThat(fold.changes).containsExactly("null > a, 1, 1", "a, 1, 1 > null", "null > b, 1, 3");
  }

  @Test
  void aPositionThatNoLongerHoldsFails() throws Exception {
    db.execute("INSERT INTO t VALUES ('a', 1, 1), ('a', 2, 1)");
    Fold fold = new Fold(log("t", null, List.of(), Start.Mode.LATEST));

    table.set("shard_count", "3");
    assertThatThrownBy(() -> catchUp(fold, 9))
        .hasMessageContaining("it had 2 shards and now has 3");
    table.set("shard_count", "2");
    assertThatThrownBy(() ->
            fold.read(
                shard -> true,
                table.opener(9),
                running -> {
                  table.set("table_id", "2");
                  return false;
                }))
        .hasMessageContaining("the table has been truncated, rebuilt or replaced");
    table.set("table_id", "1");

    // An old position holds for as long as its own record is there.
    db.execute("INSERT INTO t VALUES ('b', 1, 1)");
    fold.positions.replaceAll((shard, position) -> position.at(position.lsn(), 0));
    Position old = fold.positions.get(1);
    catchUp(fold, 9);
    assertThat(fold.rows).containsExactly("b, 1, 1");
    assertThat(fold.positions.get(0).micros()).as("an idle shard's time").isPositive();

    fold.positions.put(1, old);
    db.execute("INSERT INTO t VALUES ('c', 1, 1)", "DELETE FROM log WHERE k < 'c'");
    assertThatThrownBy(() -> catchUp(fold, 9))
        .hasMessageContaining("shard 1 was read up to 1970-01-01T00:00:00Z, and changes before")
        .hasMessageContaining("have expired");
  }

  @Test
  void whatCannotBeReadIsRefused() {
    db.execute("CREATE TABLE parent (LIKE t) PARTITION BY LIST (k)", "CREATE VIEW seen AS TABLE t");
    assertRefused("parent", Start.Mode.LATEST, "each child has a binlog of its own");
    assertRefused("seen", Start.Mode.LATEST, "only an internal table has one");
    assertRefused("t", new Start.At(Instant.EPOCH), "and not 1970-01-01T00:00:00Z");
    db.execute(
        "DROP VIEW seen",
        "INSERT INTO t VALUES ('a', 1), ('B', 1)",
        "ALTER TABLE t ALTER k TYPE text COLLATE \"und-x-icu\"");
    assertRefused("t", Start.Mode.SNAPSHOT, "a snapshot needs a key that sorts by its bytes");
    db.execute("ALTER TABLE t DROP CONSTRAINT t_pkey");
    assertRefused("t", Start.Mode.SNAPSHOT, "without a primary key");
    table.set("binlog.level", "none");
    assertRefused(
        "t",
        Start.Mode.LATEST,
        "BEGIN; CALL set_table_property('\"%s\".\"t\"', 'binlog.level', 'replica'); COMMIT;"
            .formatted(db.schema()));
    hologres.release("2.0.9");
    assertRefused("t", Start.Mode.LATEST, "a stream needs Hologres 2.1.0");
  }

  @Test
  void holoClientGetsTheProtectionAndLogsNoSecret() throws IOException {
    TableName name = new TableName("s", "T");
    Server server =
        new Server(
            "jdbc:postgresql://h/d?password=s3cr3t&user=u&sslmode=verify-ca",
            Map.of("sslrootcert", "a&b"),
            new Hologres());

    assertThat(Client.config(server, name).getJdbcUrl())
        .isEqualTo("jdbc:postgresql://h/d?sslmode=verify-ca&sslrootcert=a%26b");
    assertThat(Client.config(server, name).getPassword()).isEqualTo("s3cr3t");
    assertThatThrownBy(() ->
            Client.config(
                new Server("jdbc:postgresql://h/d?sslpassword=s3cr3t", Map.of(), new Hologres()),
                name))
        .hasMessageContaining("cannot be given 'properties.sslpassword'")
        .hasMessageNotContaining("s3cr3t");
    var offsets =
        Client.request(
                name,
                List.of(new Position(1, 4, "1", 42, 7, null), new Position(3, 4, "1", 0, 7, null)))
            .getOffsetMap();
    assertThat(offsets).containsOnlyKeys(1, 3);
    assertThat(offsets.get(1).getSequence()).isEqualTo(42);
    assertThat(offsets.get(3).hasSequence()).isFalse();
  }

  /** PostgreSQL answers holo-client up to the request for the stream, for which it wants a slot. */
  @Test
  void aFailureOfHoloClientEndsTheReadAndItsThreads() throws Exception {
    db.execute(
        "INSERT INTO properties VALUES ('schema_version', '1')",
        "CREATE FUNCTION hologres.hg_internal_check_table_meta(text) RETURNS text LANGUAGE sql AS $$SELECT 'Check meta succeeded'$$",
        "CREATE FUNCTION public.hg_version() RETURNS text LANGUAGE sql AS $$SELECT 'Hologres 3.2.1 (tag: stub)'$$");
    Server server =
        new Server(db.url(), Map.of("user", "postgres", "password", "s3cr3t"), new Hologres());
    Fold fold = new Fold(log("t", null, List.of(), Start.Mode.LATEST));
    try {
      assertThatThrownBy(() ->
              fold.read(
                  shard -> true, (own, name, from) -> new Client(server, name, from), f -> false))
          .hasMessageContaining("holo-client reports")
          .hasMessageContaining("fetch binlog fail")
          .hasMessageContaining("replication slot")
          .satisfies(failure ->
              assertThat(ExceptionUtils.stringifyException(failure)).doesNotContain("s3cr3t"));
      Awaitility.await()
          .untilAsserted(() ->
              assertThat(
                      db.rows(
                          "SELECT 1 FROM pg_stat_activity WHERE application_name LIKE '%\\_weft'"))
                  .isEmpty());
      assertThat(Thread.getAllStackTraces().keySet())
          .noneMatch(thread -> thread.getName().contains("binlog-"));
    } finally {
      db.execute("DROP FUNCTION public.hg_version, hologres.hg_internal_check_table_meta");
    }
  }

  private void assertRefused(String name, Start start, String reason) {
    assertThatThrownBy(() -> catchUp(new Fold(log(name, null, List.of(), start)), 9))
        .hasMessageStartingWith("Cannot read the binlog of ")
        .hasMessageContaining(reason);
  }

  private void catchUp(Fold fold, int batch) throws IOException {
    fold.read(
        shard -> true, table.opener(batch), f -> f.pastSnapshot && table.isReadTo(f.positions));
  }

  private Binlog log(String name, WideTable wide, List<ResolvedExpression> filters, Start start)
      throws Exception {
    DeclaredTable declared =
        new DeclaredTable(
            hologres.server(),
            new TableName("", name),
            TYPE,
            KEY,
            List.of(),
            wide,
            false,
            1,
            Duration.ZERO);
    return InstantiationUtil.clone(
        new Binlog(declared, new PostgresQuery(declared, List.of(0, 1, 2), filters, 4), start));
  }

  private List<String> writes(int count) {
    List<String> writes = new ArrayList<>();
    while (writes.size() < count) {
      String key =
          "'%s', %d".formatted(TEXTS.get(random.nextInt(TEXTS.size())), random.nextInt(12));
      String delete = "DELETE FROM t WHERE (k, id) = (%s);".formatted(key);
      String upsert =
          "INSERT INTO t VALUES (%s, %d, %d) ON CONFLICT (k, id) DO UPDATE SET v = excluded.v, w = excluded.w"
              .formatted(key, random.nextInt(1000), random.nextInt(10));
      writes.add(List.of(delete, delete + upsert, upsert, upsert).get(random.nextInt(4)));
    }
    return writes;
  }
}
