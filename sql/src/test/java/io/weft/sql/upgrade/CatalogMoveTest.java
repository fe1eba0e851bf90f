package io.weft.sql.upgrade;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.sql.testing.Direct;
import io.weft.sql.testing.Job;
import io.weft.sql.testing.Lake;
import io.weft.sql.testing.Results;
import io.weft.sql.testing.Session;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A job with a sum moves from Paimon's catalog to Weft's, and back. */
class CatalogMoveTest {
  private static final String PAIMON = "paimon";
  private static final String WEFT = "weft-paimon";
  private static final String RESTORE = "execution.state-recovery.path";

  @RegisterExtension final Lake lake = new Lake();

  private final Direct orders = new Direct(lake, "orders");
  private final Direct customers = new Direct(lake, "customers");

  @BeforeEach
  void create() {
    lake.session(PAIMON, RuntimeExecutionMode.BATCH, 1)
        .execute(
            "CREATE TABLE orders (id INT PRIMARY KEY NOT ENFORCED, city STRING, amount INT, pt AS PROCTIME()) WITH ('bucket' = '1')",
            "CREATE TABLE customers (id INT PRIMARY KEY NOT ENFORCED, city STRING) WITH ('bucket' = '1')",
            "CREATE TABLE totals (city STRING PRIMARY KEY NOT ENFORCED, amount INT) WITH ('bucket' = '1')");
  }

  private Session in(String catalog) {
    return lake.session(catalog, RuntimeExecutionMode.STREAMING, 1);
  }

  /** Waits for these totals, and stops the job. */
  private String run(Job job, String... totals) throws Exception {
    Results.await(job, () -> new Direct(lake, "totals").rows("city", "amount"), totals);
    return job.stopWithSavepoint(lake.directory());
  }

  @Test
  void aSavepointCarriesScanLookupsAndSinkBothWays() throws Exception {
    // One lookup blocks. The other holds an order until its customer comes.
    String insert =
        """
        INSERT INTO totals
        SELECT /*+ LOOKUP('table' = 'c', 'retry-predicate' = 'lookup_miss', 'retry-strategy' = 'fixed_delay',
                          'fixed-delay' = '50 ms', 'max-attempts' = '10000') */
          c.city, SUM(o.amount + COALESCE(b.id, 0) * 0)
        FROM orders o
        JOIN customers /*+ OPTIONS('lookup.async' = 'true') */ FOR SYSTEM_TIME AS OF o.pt c ON o.id = c.id
        LEFT JOIN customers FOR SYSTEM_TIME AS OF o.pt b ON o.id = b.id
        GROUP BY c.city
        """;
    customers.commit(Row.of(1, "bern"));
    orders.commit(Row.of(1, "", 1), Row.of(2, "", 10));
    String paimons = run(in(PAIMON).start(insert), "bern, 1");

    String blocking = insert.replace("'true'", "'false'");
    assertRefused(WEFT, paimons, "holds unanswered rows of an asynchronous lookup", blocking);

    customers.commit(Row.of(2, "bern"));
    orders.commit(Row.of(1, "", 2), Row.of(3, "", 100));
    String wefts = run(in(WEFT).set(RESTORE, paimons).start(insert), "bern, 12");

    customers.commit(Row.of(3, "rome"));
    orders.commit(Row.of(2, "", 20));
    run(in(PAIMON).set(RESTORE, wefts).start(insert), "bern, 22", "rome, 100");
  }

  @Test
  void theGuidesStepsForASharedWriterCountNothingTwice() throws Exception {
    lake.batch()
        .execute(
            "DROP TABLE totals",
            "CREATE TABLE sales (city STRING, amount INT) WITH ('bucket' = '1', 'bucket-key' = 'city')",
            """
            CREATE TABLE totals (city STRING PRIMARY KEY NOT ENFORCED, amount INT, ver INT, customer INT)
            WITH ('bucket' = '1', 'write-only' = 'true', 'merge-engine' = 'partial-update',
              'fields.ver.sequence-group' = 'amount', 'fields.amount.aggregate-function' = 'sum')
            """);
    String[] inserts = {
      "INSERT INTO totals (city, amount, ver) SELECT city, amount, 1 FROM sales",
      "INSERT INTO totals (city, customer) SELECT city, 7 FROM sales"
    };
    Direct sales = new Direct(lake, "sales");
    sales.commit(Row.of("bern", 1), Row.of("bern", 10));
    String paimons = run(in(PAIMON).start(inserts), "bern, 11");

    assertRefused(WEFT, paimons, "Cannot map checkpoint/savepoint state", inserts);

    sales.commit(Row.of("bern", 100));
    lake.batch().execute("TRUNCATE TABLE totals");
    run(in(WEFT).start(inserts), "bern, 111");
  }

  @Test
  void neitherScanTakesTheOthersStateWhereTheJobKeepsItsShape() throws Exception {
    String scanning = "INSERT INTO totals SELECT city, amount FROM sales";
    String following = scanning + " /*+ OPTIONS('weft.changelog' = 'true') */";
    lake.batch()
        .execute(
            """
            CREATE TABLE sales (city STRING PRIMARY KEY NOT ENFORCED, amount INT)
            WITH ('bucket' = '1', 'changelog-producer' = 'input')
            """);
    new Direct(lake, "sales").commit(Row.of("bern", 1));
    String paimons = run(in(PAIMON).start(scanning), "bern, 1");
    assertRefused(WEFT, paimons, "the savepoint holds the state of another connector", following);

    new Direct(lake, "sales").commit(Row.of("bern", 2));
    String wefts = run(in(WEFT).start(following), "bern, 2");
    assertRefused(PAIMON, wefts, "Serializer.deserialize", scanning);
  }

  private void assertRefused(String catalog, String savepoint, String reason, String... inserts) {
    assertThatThrownBy(() -> in(catalog).set(RESTORE, savepoint).start(inserts).awaitEnd())
        .hasStackTraceContaining(reason);
  }
}
