package io.weft.demo;

import com.google.common.collect.Iterables;
import com.google.errorprone.annotations.FormatMethod;
import io.weft.api.Differences;
import io.weft.cli.CompareCommand;
import io.weft.cli.EmbeddedFlink;
import io.weft.cli.Job;
import io.weft.cli.Patience;
import io.weft.cli.Script;
import io.weft.cli.Session;
import io.weft.cli.local.Feed;
import io.weft.cli.local.LocalTables;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import org.apache.flink.table.connector.ChangelogMode;
import org.jspecify.annotations.Nullable;

/** The demo's steps: stream, show the result, check it. */
final class Demo implements AutoCloseable {
  private final Shop shop;
  private final PrintWriter out;
  private final Path warehouse;
  private final LocalTables tables = new LocalTables();
  private final Totals totals = new Totals();
  private final List<Job> jobs = new ArrayList<>();
  private final Session session;

  Demo(EmbeddedFlink flink, Shop shop, PrintWriter out) {
    this.shop = shop;
    this.out = out;
    warehouse = flink.directory().resolve("warehouse");
    session = new Session(flink, tables);
    session.set(
        "execution.checkpointing.dir", flink.directory().resolve("checkpoints").toUri().toString());
  }

  void stream() throws IOException, InterruptedException {
    Traffic traffic = new Traffic(shop, totals, new Patience(jobs));
    tables.source("customer_changes", ChangelogMode.all(), traffic.customers);
    tables.source("order_changes", ChangelogMode.all(), traffic.orders);
    tables.source("subsidy_changes", ChangelogMode.all(), traffic.subsidies);
    tables.source("totals", ChangelogMode.insertOnly(), totals);
    tables.sink("totals", () -> totals);

    say("Starting the three jobs of examples/demo/jobs.sql.");
    script("tables.sql").run(session, out);
    script("jobs.sql").statements().forEach(sql -> jobs.add(session.start(sql)));

    traffic.round(0);
    long customers = traffic.customers.sent();
    say("%,d customers signed up.", customers);
    long start = System.nanoTime();
    for (int round = 1; round <= Shop.ROUNDS; round++) {
      traffic.round(round);
      say(
          "Round %d of %d, %.0f s: %,d order records, %,d subsidy records, %,d customers moved.",
          round,
          Shop.ROUNDS,
          secondsSince(start),
          traffic.orders.sent(),
          traffic.subsidies.sent(),
          (traffic.customers.sent() - customers) / 2);
    }
    double seconds = secondsSince(start);
    traffic.end();
    jobs.get(0).await();
    Job.Cost merge = jobs.get(1).await();
    jobs.get(2).close();
    totals.forget(traffic.markerNation());

    say("%nThe wide table's first rows, and the largest running totals:%n");
    script("show.sql").run(session, out);
    say(
        "Throughput: %,.0f records a second from source to running total, pauses included.",
        (double) (traffic.orders.sent() + traffic.subsidies.sent()) / seconds);
    say(
        "Checkpoints of the merging job: at most %,.0f kB for %,d orders, %d completed.",
        (double) merge.checkpointBytes() / 1000, totals.orders(), merge.checkpoints());
  }

  /** Whether the wide table and the running total equal the batch join of the inputs. */
  boolean check() throws IOException {
    log("customer_log", shop.customers(), Shop::customerChanges);
    log("order_log", shop.orders(), Shop::orderChanges);
    log("subsidy_log", shop.orders(), Shop::subsidyChanges);

    say("%nChecking against the batch join of examples/demo/check.sql.");
    script("check.sql").run(session, out);
    boolean rows = isRight("wide table", "expected", "lake.shop.order_wide", "order_id");
    return isRight("running total", "expected_totals", "totals", "nation") && rows;
  }

  private boolean isRight(String subject, String expected, String actual, String key) {
    Differences found = CompareCommand.compare(session, expected, actual).by(key).run();
    boolean right = found.isEmpty() && found.keys() > 0;
    say("The %s is %s. %s", subject, right ? "right" : "WRONG", found);
    return right;
  }

  private <T> void log(String table, Iterable<T> entities, Function<T, List<Change>> changes) {
    Iterable<Change> all = Iterables.concat(Iterables.transform(entities, changes::apply));
    tables.source(
        table,
        ChangelogMode.insertOnly(),
        (_, _) -> Feed.reading(Iterables.transform(all, Change::logged).iterator()));
  }

  private Script script(String name) throws IOException {
    return Script.bundled("demo/" + name, warehouse);
  }

  private static double secondsSince(long nanos) {
    return (double) (System.nanoTime() - nanos) / 1e9;
  }

  @FormatMethod
  private void say(String format, @Nullable Object... values) {
    out.println(String.format(Locale.ROOT, format, values));
    out.flush();
  }

  Totals totals() {
    return totals;
  }

  Session session() {
    return session;
  }

  @Override
  public void close() throws IOException {
    jobs.forEach(Job::close);
    session.close();
  }
}
