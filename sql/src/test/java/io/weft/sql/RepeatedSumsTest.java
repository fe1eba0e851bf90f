package io.weft.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.sql.testing.Job;
import io.weft.sql.testing.Lake;
import io.weft.sql.testing.Script;
import io.weft.sql.testing.Session;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A job that is started again cannot count a row twice. */
class RepeatedSumsTest {

  private static final String TABLE =
      """
      CREATE TABLE t (id INT PRIMARY KEY NOT ENFORCED, seen BOOLEAN, qty INT, ver INT)
      WITH ('weft.join' = 'full', 'bucket' = '%d', 'fields.ver.sequence-group' = '',
        'fields.seen.arrival-group' = 'qty', 'fields.qty.aggregate-function' = 'sum')
      """;
  private static final String REFUSAL =
      "Cannot add to the sums of 'fields.seen.arrival-group' in default.t";
  private static final String SUM = "INSERT INTO t (id, seen, qty) SELECT id, TRUE, qty FROM items";

  @RegisterExtension final Lake lake = new Lake();

  @Test
  void onlyTheLastSavepointGoesOn() {
    Session sql = lake.streaming(1).restarting().execute(TABLE.formatted(1));
    Script items = sql.script("items", "id INT, qty INT", Script.Mode.INSERTS).insert(1, 1);
    Job first = sql.start(SUM);
    first.commit(items);
    String earlier = first.stopWithSavepoint(lake.directory());

    assertFailsForGood(sql.start(SUM));

    Job second = sql.set("execution.state-recovery.path", earlier).start(SUM);
    second.commit(items.insert(1, 10));
    second.cancel();

    assertFailsForGood(sql.start(SUM));
    assertThat(sums()).containsExactly("11");
  }

  @Test
  void batchesAddOnlyWhenToldTo() {
    String backfill = "/*+ OPTIONS('weft.sink.backfill' = 'true') */";
    Session sql = lake.batch().execute(TABLE.formatted(-1), insert(backfill, 1));
    assertThatThrownBy(() -> sql.execute(insert(backfill, 1))).hasStackTraceContaining(REFUSAL);
    sql.execute(insert("", 10));
    assertThatThrownBy(() -> sql.execute(insert("", 10))).hasStackTraceContaining(REFUSAL);
    sql.execute(
        "INSERT INTO t (id, ver) VALUES (1, 1)",
        insert("/*+ OPTIONS('weft.sink.add-to-sums' = 'true') */", 100));
    assertThat(sums()).containsExactly("111");

    sql.execute("TRUNCATE TABLE t", insert("", 5));
    assertThat(sums()).containsExactly("5");
  }

  private static String insert(String hint, int qty) {
    return "INSERT INTO t %s (id, seen, qty) VALUES (1, TRUE, %d)".formatted(hint, qty);
  }

  private static void assertFailsForGood(Job job) {
    assertThatThrownBy(() ->
            job.await(() -> {
              job.checkpoint();
              return false;
            }))
        .hasStackTraceContaining(REFUSAL);
    assertThat(job.restarts()).isZero();
  }

  private List<String> sums() {
    return lake.batch().rows("SELECT qty FROM t");
  }
}
