package io.weft.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.postgres.Database;
import io.weft.postgres.hologres.StandIn;
import io.weft.sql.testing.Changes;
import io.weft.sql.testing.Job;
import io.weft.sql.testing.Lake;
import io.weft.sql.testing.RandomItems;
import io.weft.sql.testing.RandomStream;
import io.weft.sql.testing.Script;
import io.weft.sql.testing.Session;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.IntConsumer;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Random streams with many rows per key give a naive GROUP BY and join, however they are read. */
class AggregatePropertyTest {

  private static final int KEYS = 60;
  private static final String VECTORS =
      "'bucket' = '2', 'deletion-vectors.enabled' = 'true', 'lookup-wait' = 'false'";

  @RegisterExtension final Database db = new Database();
  @RegisterExtension final StandIn hologres = new StandIn(db);
  @RegisterExtension final Lake lake = new Lake();

  private final Random random = new Random(8);
  private final List<Wide> tables = new ArrayList<>();
  private final List<String> inserts = new ArrayList<>();
  private Session writer;
  private RandomStream orders;
  private RandomItems items;
  private RandomItems events;

  /** A table, with the rows that it must show. */
  private record Wide(String name, IntPredicate shown, IntFunction<String> values) {
    List<String> expected() {
      return IntStream.range(0, KEYS)
          .filter(shown)
          .mapToObj(k -> k + ", " + values.apply(k))
          .toList();
    }
  }

  @BeforeEach
  void declareStreams() {
    writer = lake.streaming(2).restarting();
    orders = new RandomStream(writer, "orders", /* byArrival= */ false, KEYS, random);
    items = new RandomItems(writer, "items", /* summed= */ true, KEYS, random);
    events = new RandomItems(writer, "events", /* summed= */ false, KEYS, random);
  }

  @Test
  void equalsNaiveJoinOnPaimon() {
    createWithAll(
        "uncompacted",
        "'weft.join' = 'full', 'bucket' = '2', 'write-only' = 'true'",
        key -> orders.has(key) || items.has(key) || events.has(key));
    createWithAll(
        "produced",
        "'weft.join' = 'left', 'weft.join.required' = 'items_ver', 'changelog-producer' = 'lookup'",
        items::has);
    createWithAll("vectors", "'weft.join' = 'left', " + VECTORS, orders::has);
    create(
        new Wide("plain", orders::has, orders::valuesOf),
        orders.columns(),
        "'weft.join' = 'left', " + orders.groupOption() + ", " + VECTORS);

    Map<Wide, Changes> changelogs = new LinkedHashMap<>();
    Job job =
        run(round -> {
          if (round == 0) {
            Session reader = lake.streaming(1);
            tables.forEach(t -> changelogs.put(t, reader.stream("SELECT * FROM " + t.name)));
          } else if (round == 2) {
            lake.compact("uncompacted");
          }
        });
    // A scan under deletion vectors shows a row once a compaction has committed it.
    job.await(() -> {
      job.checkpoint();
      return Stream.of("vectors", "plain")
          .allMatch(
              name -> lake.table(name).newSnapshotReader().withLevel(0).read().splits().isEmpty());
    });

    Session stock = lake.session("paimon", RuntimeExecutionMode.BATCH, 1);
    for (Wide table : tables) {
      List<String> expected = table.expected();
      assertThat(expected).isNotEmpty();
      Changes changes = changelogs.get(table);
      changes.job().await(() -> new HashSet<>(changes.fold()).equals(new HashSet<>(expected)));
      changes.job().cancel();
      check(table, lake.batch().rows("SELECT * FROM " + table.name));
      check(table, stock.rows(joinQuery(table.name)));
    }
    job.cancel();
    checkLookups();

    Wide first = tables.get(0);
    lake.compact(first.name);
    check(first, stock.rows(joinQuery(first.name).replace(first.name, first.name + "$ro")));
  }

  /** By a replica and by reads of the files, with a filter that a stored sum of 0 would fail. */
  private void checkLookups() {
    Session session = lake.streaming(1);
    Script probes = session.script("probes", "k INT, pt AS PROCTIME()", Script.Mode.INSERTS);
    IntStream.range(0, KEYS).forEach(probes::insert);
    probes.end();
    List<String> queries = new ArrayList<>();
    List<String> expected = new ArrayList<>();
    for (Wide table : tables.subList(0, 3)) {
      for (String cache : List.of("full", "none")) {
        boolean filtered = cache.equals("full") == table.name.equals("vectors");
        queries.add(
            """
            SELECT d.* FROM probes JOIN %s /*+ OPTIONS('weft.cache' = '%s') */
            FOR SYSTEM_TIME AS OF pt d ON k = d.id %s
            """
                .formatted(table.name, cache, filtered ? "AND d.qty IS NULL" : ""));
        table.expected().stream()
            .filter(row -> !filtered || row.split(", ", -1)[4].equals("null"))
            .forEach(expected::add);
      }
    }
    assertThat(session.rows(String.join(" UNION ALL ", queries)))
        .containsExactlyInAnyOrderElementsOf(expected);
  }

  @Test
  void equalsNaiveJoinOnRowStores() {
    Map.of("on_postgres", db.options("on_postgres"), "on_hologres", hologres.options("on_hologres"))
        .forEach((name, options) ->
            create(
                new Wide(name, orders::has, k -> orders.valuesOf(k) + ", " + events.valuesOf(k)),
                orders.columns() + ", " + events.columns(),
                "'weft.join' = 'left', 'weft.create-table' = 'true', %s, %s, %s"
                    .formatted(orders.groupOption(), events.groupOptions(), options),
                events));
    run(round -> {}).cancel();
    tables.forEach(table -> check(table, lake.batch().rows("SELECT * FROM " + table.name)));

    hologres.release("3.1.0");
    assertThatThrownBy(() ->
            lake.batch()
                .execute("INSERT INTO on_hologres (id, orders_val, orders_ver) VALUES (1, 'a', 1)"))
        .hasStackTraceContaining("an aggregate function needs Hologres 3.2.0, and this is 3.1.0");
  }

  private void createWithAll(String name, String options, IntPredicate shown) {
    create(
        new Wide(
            name,
            shown,
            k -> String.join(", ", orders.valuesOf(k), items.valuesOf(k), events.valuesOf(k))),
        String.join(", ", orders.columns(), items.columns(), events.columns()),
        String.join(
            ", ", options, orders.groupOption(), items.groupOptions(), events.groupOptions()),
        items,
        events);
  }

  private void create(Wide table, String columns, String options, RandomItems... aggregated) {
    // The small buffer makes several flushes per checkpoint.
    lake.create(
        writer,
        """
        CREATE TABLE %s (id INT PRIMARY KEY NOT ENFORCED, %s)
        WITH ('weft.sink.buffer-size' = '4 kb', %s)
        """
            .formatted(table.name, columns, options));
    tables.add(table);
    inserts.add(orders.insertInto(table.name));
    Stream.of(aggregated).forEach(stream -> inserts.add(stream.insertInto(table.name)));
  }

  /** Writes rounds of changes, of which one is replayed after a failure. */
  private Job run(IntConsumer afterRound) {
    Job job = writer.start(inserts.toArray(String[]::new));
    boolean summed = inserts.stream().anyMatch(insert -> insert.endsWith("FROM items"));
    for (int round = 0; round < 4; round++) {
      orders.change(80);
      orders.deliverLate();
      items.change(150);
      events.change(50);
      if (summed) {
        job.await(items.script()::isRead);
      }
      if (round == 1) {
        events.script().failOnce();
        job.await(() -> job.restarts() > 0);
        job.checkpoint();
      }
      job.commit(orders.script(), events.script(), summed ? items.script() : orders.script());
      afterRound.accept(round);
    }
    return job;
  }

  private String joinQuery(String table) {
    return lake.batch().rows("CALL sys.weft_join_query('default." + table + "', 'flink')").get(0);
  }

  private static void check(Wide table, List<String> rows) {
    assertThat(rows).as(table.name).containsExactlyInAnyOrderElementsOf(table.expected());
  }
}
