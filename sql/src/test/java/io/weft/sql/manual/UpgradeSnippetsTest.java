package io.weft.sql.manual;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.sql.testing.Direct;
import io.weft.sql.testing.Job;
import io.weft.sql.testing.Lake;
import io.weft.sql.testing.Results;
import io.weft.sql.testing.Session;
import java.nio.file.Path;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The page on upgrades: a sum moves to Weft's changelog and back, and counts nothing twice. */
class UpgradeSnippetsTest {
  private static final String PLAN = "file:///data/totals.json";
  private static final String RESTORE = "execution.state-recovery.path";
  private static final String REFUSED = "Cannot map checkpoint/savepoint state";

  @RegisterExtension final Lake lake = new Lake();

  @Runs("docs/upgrades.md")
  void upgrades(Snippets page) throws Exception {
    paimon()
        .execute(
            "CREATE TABLE orders (id INT PRIMARY KEY NOT ENFORCED, city STRING, amount INT) WITH ('bucket' = '1')",
            "CREATE TABLE totals (city STRING PRIMARY KEY NOT ENFORCED, amount INT) WITH ('bucket' = '1')");
    Direct orders = new Direct(lake, "orders");
    Sql truncate = page.sql("TRUNCATE");
    // The one that is indented under its step.
    Sql following = page.sql("   INSERT");
    Sql scanning = following.with("/*+ OPTIONS('weft.changelog' = 'true') */", "");

    orders.commit(Row.of(1, "bern", 1), Row.of(2, "bern", 10), Row.of(3, "oslo", 100));
    String paimons = stopAt(scanning.on(paimon()::submit), "bern, 11", "oslo, 100");
    assertThatThrownBy(() -> following.on(weft().set(RESTORE, paimons)::submit).awaitEnd())
        .hasStackTraceContaining(REFUSED);

    orders.commit(Row.of(1, "bern", 2), Row.of(3, "rome", 100));
    truncate.run(lake.batch());
    Job job = following.on(weft()::submit);
    await(job, "bern, 12", "rome, 100");
    orders.commit(Row.of(2, "bern", 20));
    String wefts = stopAt(job, "bern, 22", "rome, 100");
    assertThatThrownBy(() -> scanning.on(paimon().set(RESTORE, wefts)::submit).awaitEnd())
        .hasStackTraceContaining(REFUSED);

    orders.commit(Row.ofKind(RowKind.DELETE, 3, "rome", 100), Row.of(4, "bern", 1000));
    truncate.run(lake.batch());
    stopAt(scanning.on(paimon()::submit), "bern, 1022");

    Path plan = lake.directory().resolve("totals.json");
    truncate.run(lake.batch());
    page.sql("COMPILE PLAN").with(PLAN, plan.toUri()).run(weft());
    await(page.sql("EXECUTE PLAN").with(PLAN, plan.toUri()).on(weft()::submit), "bern, 1022");
  }

  private Session paimon() {
    return lake.session("paimon", RuntimeExecutionMode.STREAMING, 1);
  }

  private Session weft() {
    return lake.streaming(1);
  }

  private void await(Job job, String... totals) throws Exception {
    Results.await(job, () -> new Direct(lake, "totals").rows("city", "amount"), totals);
  }

  private String stopAt(Job job, String... totals) throws Exception {
    await(job, totals);
    return job.stopWithSavepoint(lake.directory());
  }
}
