package io.weft.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.weft.postgres.Database;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;

/**
 * All three features in a row: two streams of files into a wide table, whose changelog looks up
 * customers with a shuffle and is summed by city into PostgreSQL. The customers outgrow their
 * memory, so the cache spills.
 */
final class Shop {
  private static final int CUSTOMERS = 200_000;
  private static final int CITIES = 7;
  private static final int ORDERS = 500;

  /** Where the wide table and the customers are. */
  enum Store {
    PAIMON,
    POSTGRES
  }

  private final Path home;
  private final Database db;
  private final Store store;
  private final Map<Integer, Integer> buyers = new HashMap<>();
  private final Map<Integer, Integer> payments = new HashMap<>();
  private final Random random = new Random(1);
  private int version;

  Shop(Path home, Database db, Store store) throws IOException {
    this.home = home;
    this.db = db;
    this.store = store;
    Files.createDirectories(home.resolve("orders"));
    Files.createDirectories(home.resolve("payments"));
    db.execute("CREATE TABLE totals (city text PRIMARY KEY, orders bigint, paid bigint)");
    if (store == Store.POSTGRES) {
      db.execute(
              "CREATE TABLE customers (id int PRIMARY KEY, city text, note text)",
              "INSERT INTO customers SELECT i, 'city ' || i %% %d, md5(i::text) FROM generate_series(0, %d) i"
                  .formatted(CITIES, CUSTOMERS - 1),
              "CREATE TABLE wide (id int PRIMARY KEY, buyer int, ver int, paid int, paid_ver int,"
                  + " _weft_ver int, _weft_paid_ver int)")
          .publish("customers", "wide");
    }
  }

  /** What each session declares. */
  List<String> tables() {
    String files =
        "CREATE TEMPORARY TABLE %s (id INT, v INT, ver INT) WITH ('connector' = 'filesystem',"
            + " 'path' = '%s', 'format' = 'csv', 'source.monitor-interval' = '200 ms')";
    List<String> all = new ArrayList<>();
    if (store == Store.PAIMON) {
      all.add(
          "CREATE CATALOG lake WITH ('type' = 'weft-paimon', 'warehouse' = '%s')"
              .formatted(home.resolve("lake").toUri()));
      all.add("USE CATALOG lake");
    }
    all.add(files.formatted("orders", home.resolve("orders").toUri()));
    all.add(files.formatted("payments", home.resolve("payments").toUri()));
    all.add(
        """
        CREATE TABLE IF NOT EXISTS wide (
          id INT PRIMARY KEY NOT ENFORCED, buyer INT, ver INT, paid INT, paid_ver INT
        ) WITH (%s, 'weft.join' = 'left',
          'fields.ver.sequence-group' = 'buyer', 'fields.paid_ver.sequence-group' = 'paid')\
        """
            .formatted(stored("wide")));
    all.add(
        "CREATE TABLE IF NOT EXISTS customers (id INT PRIMARY KEY NOT ENFORCED, city STRING, note STRING) WITH (%s%s)"
            .formatted(
                stored("customers"),
                store == Store.POSTGRES ? ", 'weft.follow-log' = 'true'" : ""));
    all.add(
        "CREATE TEMPORARY TABLE totals (city STRING PRIMARY KEY NOT ENFORCED, orders BIGINT, paid BIGINT) WITH (%s)"
            .formatted(db.options("totals")));
    all.add("CREATE TEMPORARY VIEW changes AS SELECT *, PROCTIME() AS proc FROM wide");
    return all;
  }

  /** What runs once, before the job. */
  List<String> load() {
    return store == Store.POSTGRES
        ? List.of()
        : List.of(
            """
            CREATE TEMPORARY TABLE numbers (i INT) WITH ('connector' = 'datagen',
              'rows-per-second' = '10000000', 'fields.i.kind' = 'sequence',
              'fields.i.start' = '0', 'fields.i.end' = '%d')\
            """
                .formatted(CUSTOMERS - 1),
            SqlProgram.AWAIT
                + "INSERT INTO customers SELECT i, 'city ' || CAST(i %% %d AS STRING), MD5(CAST(i AS STRING)) FROM numbers"
                    .formatted(CITIES));
  }

  String job() {
    return """
    EXECUTE STATEMENT SET BEGIN
      INSERT INTO wide (id, buyer, ver) SELECT * FROM orders;
      INSERT INTO wide (id, paid, paid_ver) SELECT * FROM payments;
      INSERT INTO totals
        SELECT /*+ LOOKUP('table' = 'c', 'shuffle' = 'true') */ city, COUNT(note), CAST(COALESCE(SUM(paid), 0) AS BIGINT)
        FROM changes
        JOIN customers /*+ OPTIONS('weft.cache.memory' = '8 mb') */ FOR SYSTEM_TIME AS OF proc AS c ON buyer = c.id
        GROUP BY city;
    END\
    """;
  }

  /** Adds and changes orders and payments, and waits until the totals are right. */
  void trade(RemoteJob job) throws IOException {
    version++;
    send("orders", buyers, CUSTOMERS);
    send("payments", payments, 100);
    Map<Integer, long[]> totals = new TreeMap<>();
    buyers.forEach((order, buyer) -> {
      long[] total = totals.computeIfAbsent(buyer % CITIES, city -> new long[2]);
      total[0]++;
      total[1] += payments.getOrDefault(order, 0);
    });
    List<String> expected = new ArrayList<>();
    totals.forEach((city, sum) -> expected.add("city %d, %d, %d".formatted(city, sum[0], sum[1])));
    job.waiting()
        .untilAsserted(
            () -> assertThat(db.rows("SELECT * FROM totals ORDER BY city")).isEqualTo(expected));
  }

  /** A changelog with checkpoints keeps its slot, for a restore, until its user drops it. */
  void dropTheChangelogsSlot() {
    await()
        .atMost(FlinkCluster.PATIENCE)
        .ignoreException(IllegalStateException.class)
        .until(() ->
            db.slots(
                    "CASE WHEN slot_name LIKE 'weft_wide%' THEN pg_drop_replication_slot(slot_name) END")
                .isEmpty());
  }

  private void send(String stream, Map<Integer, Integer> latest, int bound) throws IOException {
    List<String> lines = new ArrayList<>();
    for (int order = 0; order < ORDERS; order++) {
      if (random.nextBoolean()) {
        latest.put(order, random.nextInt(bound));
        lines.add(order + "," + latest.get(order) + "," + version);
      }
    }
    Files.move(
        Files.write(home.resolve("next.csv"), lines),
        home.resolve(stream).resolve(version + ".csv"),
        StandardCopyOption.ATOMIC_MOVE);
  }

  private String stored(String table) {
    return store == Store.PAIMON ? "'bucket' = '2'" : db.options(table);
  }
}
