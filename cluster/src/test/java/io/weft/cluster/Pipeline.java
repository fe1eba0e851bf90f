package io.weft.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.table.api.TableResult;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.util.CollectionUtil;

/**
 * A long-lived job on one store, its input, and the checks of its results against a {@link Model}.
 *
 * <pre>
 * orders, payments ─> wide ─> changelog ─> customers (shuffled, spilled) ─> SUM by city ─> totals
 * visits ─> customers (the same) ─> accounts (on the heap) ─> accounts (partial) ─> answers
 * </pre>
 *
 * A change that the changelog loses or repeats, and a lookup that misses, stay in the totals for
 * good.
 */
final class Pipeline {
  static final List<String> WIDE_COLUMNS =
      List.of("id", "customer", "amount", "ver", "paid", "paid_ver");

  final Store store;
  final ChangeStream orders;
  final ChangeStream payments;
  final Dimension customers;
  final Dimension accounts;
  private final Model model;
  private final Mailbox visits;
  private final FlinkCluster cluster;
  private final OwnPostgres postgres;
  private final Random random;
  private final String totals;
  private final String answers;

  /** The keys that the next visit looks up. */
  private final Set<Integer> changed = new TreeSet<>();

  private int visit;
  private int parallelism = 2;
  private boolean unaligned;
  private RemoteJob job;

  Pipeline(Path home, FlinkCluster cluster, OwnPostgres postgres, Store store, long seed)
      throws Exception {
    this.cluster = cluster;
    this.postgres = postgres;
    this.store = store;
    random = new Random(seed);
    orders = new ChangeStream(home.resolve("orders"), random);
    payments = new ChangeStream(home.resolve("payments"), random);
    visits = new Mailbox(home.resolve("visits"));
    customers = new Dimension("customers", 600, store, random);
    accounts = new Dimension("accounts", 10, store, random);
    model = new Model(orders, payments, customers, accounts);
    totals = store.name() + "_totals";
    answers = store.name() + "_answers";
    postgres.run(
        """
        CREATE TABLE %s (city text PRIMARY KEY, credits bigint, notes bigint, amount int, paid int);
        CREATE TABLE %s (visit int, customer int, spilled text, heap text, part text, PRIMARY KEY (visit, customer))\
        """
            .formatted(totals, answers));
    session(Map.of());
    customers.overwrite(() -> {});
    accounts.overwrite(() -> {});
    submit(Map.of());
  }

  RemoteJob job() {
    return job;
  }

  boolean isUnaligned() {
    return unaligned;
  }

  /** Stops the job, and returns the path of its savepoint. */
  String stop() {
    return job.awaitRunning().stop();
  }

  /** Submits the job again, from a savepoint or checkpoint of it, with another parallelism. */
  void rescale(String state, boolean unaligned) {
    this.unaligned = unaligned;
    parallelism = parallelism == 2 ? 3 : 2;
    submit(
        Map.of(
            "execution.state-recovery.path",
            state,
            "execution.checkpointing.unaligned.enabled",
            Boolean.toString(unaligned)));
  }

  private void submit(Map<String, String> settings) {
    StreamTableEnvironment tables = session(settings);
    String declare = "CREATE TEMPORARY TABLE %s (%s) WITH (%s)";
    Stream.of(
            declare.formatted(
                "orders", ChangeStream.COLUMNS, orders.mailbox.streamOptions("debezium-json")),
            declare.formatted(
                "payments", ChangeStream.COLUMNS, payments.mailbox.streamOptions("debezium-json")),
            declare.formatted(
                "visits",
                "visit INT, customer INT, proc AS PROCTIME()",
                visits.streamOptions("csv")),
            declare.formatted(
                "totals",
                "city STRING PRIMARY KEY NOT ENFORCED, credits BIGINT, notes BIGINT, amount INT, paid INT",
                postgres.options(totals)),
            declare.formatted(
                "answers",
                "visit INT, customer INT, spilled STRING, heap STRING, part STRING, PRIMARY KEY (visit, customer) NOT ENFORCED",
                postgres.options(answers)))
        .forEach(tables::executeSql);
    job = cluster.job(tables.executeSql(statements()));
  }

  private String statements() {
    return """
    EXECUTE STATEMENT SET BEGIN
      INSERT INTO wide (id, customer, amount, ver) SELECT * FROM orders;
      INSERT INTO wide (id, paid, paid_ver) SELECT id, amount, ver FROM payments;

      INSERT INTO totals
      SELECT /*+ LOOKUP('table' = 'c', 'shuffle' = 'true') */
        COALESCE(city, 'none'), COUNT(credit), COUNT(note), SUM(amount), SUM(COALESCE(paid, 0))
      FROM (SELECT *, PROCTIME() AS proc FROM wide %s) AS w
      LEFT JOIN customers /*+ OPTIONS('weft.cache' = 'full', 'weft.cache.memory' = '4 mb') */
        FOR SYSTEM_TIME AS OF w.proc AS c ON customer = c.id
      GROUP BY COALESCE(city, 'none');

      INSERT INTO answers
      SELECT /*+ LOOKUP('table' = 'c', 'shuffle' = 'true'), LOOKUP('table' = 'p', 'capacity' = '5000') */
        visit, customer,
        CONCAT_WS('/', c.city, CAST(c.credit AS STRING), RTRIM(c.note)),
        CAST(a.credit AS STRING),
        CONCAT_WS('/', p.city, CAST(p.credit AS STRING))
      FROM visits AS v
      LEFT JOIN customers /*+ OPTIONS('weft.cache' = 'full', 'weft.cache.memory' = '4 mb') */
        FOR SYSTEM_TIME AS OF v.proc AS c ON customer = c.id
      LEFT JOIN accounts /*+ OPTIONS('weft.cache' = 'full') */
        FOR SYSTEM_TIME AS OF v.proc AS a ON customer = a.id
      LEFT JOIN accounts /*+ OPTIONS('weft.cache' = 'partial', 'lookup.partial-cache.max-rows' = '2000') */
        FOR SYSTEM_TIME AS OF v.proc AS p ON customer = p.id;
    END\
    """
        .formatted(store.changelogHint());
  }

  private StreamTableEnvironment session(Map<String, String> settings) {
    Map<String, String> all = new HashMap<>(settings);
    all.putIfAbsent("parallelism.default", Integer.toString(parallelism));
    all.put("pipeline.name", store.name());
    StreamTableEnvironment tables = cluster.tables(all);
    store.catalog().forEach(tables::executeSql);
    tables.executeSql(
        """
        CREATE TABLE IF NOT EXISTS wide (
          id INT PRIMARY KEY NOT ENFORCED, customer INT, amount INT, ver INT, paid INT, paid_ver INT
        ) WITH (%s, 'weft.join' = 'left',
          'fields.ver.sequence-group' = 'customer,amount', 'fields.paid_ver.sequence-group' = 'paid')\
        """
            .formatted(store.options("wide")));
    for (String table : List.of("customers", "accounts")) {
      tables.executeSql(
          "CREATE TABLE IF NOT EXISTS %s (%s) WITH (%s)"
              .formatted(table, Dimension.COLUMNS, store.options(table)));
    }
    return tables;
  }

  /** Sends this many changes down each stream. It needs no store. */
  void trade(int changes) throws IOException {
    orders.change(changes);
    payments.change(changes);
  }

  /** Commits about this many changes to each dimension. */
  void churn(int changes) throws Exception {
    changed.addAll(customers.change(changes));
    changed.addAll(accounts.change(changes));
  }

  /**
   * Sends last changes and all late ones, and waits until every result is right and the job takes
   * checkpoints.
   */
  void settle() throws Exception {
    long checkpoints = completedCheckpoints();
    trade(100);
    orders.sendLate();
    payments.sendLate();
    Stream.generate(() -> Dimension.anyKey(random)).limit(100).forEach(changed::add);
    visit();
    await(this::wrongTotals);
    await(this::wrongRows);
    await(this::revisit);
    // The first may have begun long ago.
    job.waiting().until(() -> completedCheckpoints() > checkpoints + 1);
    changed.clear();
    postgres.run("DELETE FROM " + answers);
    for (Mailbox mailbox : List.of(orders.mailbox, payments.mailbox, visits)) {
      mailbox.retire();
    }
  }

  private long completedCheckpoints() {
    return job.checkpoints().getCounts().getNumberCompletedCheckpoints();
  }

  private void await(Callable<List<String>> differences) {
    job.waiting()
        .untilAsserted(
            () -> assertThat(differences.call()).as("%s on %s", job.id(), store.name()).isEmpty());
  }

  List<String> wrongTotals() throws SQLException {
    return Model.differences(model.totals(), postgres.run("SELECT * FROM " + totals));
  }

  List<String> wrongRows() throws Exception {
    return Model.differences(model.wide(), store.joined());
  }

  /** A cache may be a refresh behind, so a visit that got a wrong answer is followed by another. */
  private List<String> revisit() throws Exception {
    List<String> given = answers();
    List<String> wrong = Model.differences(model.answers(changed), given);
    if (!wrong.isEmpty() && given.size() == changed.size()) {
      visit();
    }
    return wrong;
  }

  /** What the lookups of one key give that they should not, at a single visit. */
  List<String> wrongAnswers(int key) throws Exception {
    changed.add(key);
    visit();
    return Model.differences(
        model.answers(changed),
        job.waiting().until(this::answers, rows -> rows.size() == changed.size()));
  }

  private List<String> answers() throws SQLException {
    return postgres.run(
        "SELECT customer, spilled, heap, part FROM " + answers + " WHERE visit = " + visit);
  }

  /** Has Flink join all that was ever sent, in batch mode, and compares that with the model. */
  void compareWithBatchJoin() {
    StreamTableEnvironment batch =
        session(
            Map.of(
                "execution.runtime-mode",
                "batch",
                "parallelism.default",
                "1",
                "execution.batch.adaptive.auto-parallelism.enabled",
                "false"));
    orders.batchView("orders").forEach(batch::executeSql);
    payments.batchView("payments").forEach(batch::executeSql);
    TableResult joined =
        batch.executeSql(
            """
            SELECT o.*, p.amount, p.ver, c.city
            FROM orders AS o LEFT JOIN payments AS p ON o.id = p.id LEFT JOIN customers AS c ON o.customer = c.id\
            """);
    List<String> rows =
        CollectionUtil.iteratorToList(joined.collect()).stream()
            .map(row ->
                Model.print(IntStream.range(0, row.getArity()).mapToObj(row::getField).toArray()))
            .toList();
    assertThat(rows).isNotEmpty();
    assertThat(Model.differences(model.wideWithCities(), rows)).isEmpty();
  }

  private void visit() throws IOException {
    visit++;
    visits.send(changed.stream().map(id -> visit + "," + id).toList());
  }
}
