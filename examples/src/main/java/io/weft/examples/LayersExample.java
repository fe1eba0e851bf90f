package io.weft.examples;

import io.trino.tpch.LineItem;
import io.trino.tpch.LineItemGenerator;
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
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.StreamSupport;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.utils.JoinedRowData;
import org.apache.flink.types.RowKind;
import org.apache.flink.util.CollectionUtil;
import org.jspecify.annotations.Nullable;

/**
 * A wide table, its changelog, an aggregate and a second table, on TPC-H {@code lineitem}: {@code
 * bin/weft example layers}. The SQL is in {@code examples/layers}.
 */
final class LayersExample {
  private static final double SCALE = 0.01;

  private final LocalTables tables = new LocalTables();
  private final Path warehouse;
  private final PrintWriter out;

  LayersExample(Path warehouse, PrintWriter out) {
    this.warehouse = warehouse;
    this.out = out;
  }

  void run(EmbeddedFlink flink) throws IOException, InterruptedException {
    try (Session session = new Session(flink, tables)) {
      script("tables.sql").run(session, out);
      List<String> jobs = script("jobs.sql").statements();

      feed(item -> price(RowKind.INSERT, item, 0, 1), item -> shipping(item, item.shipMode(), 1));
      session.start(jobs.get(0)).await();
      try (Job aggregate = session.start(jobs.get(1))) {
        show("After the first load:", session, aggregate);

        feed(
            LayersExample::priceChange,
            item -> item.shipMode().equals("MAIL") ? shipping(item, "TRUCK", 2) : null);
        session.start(jobs.get(0)).await();
        show("After rebates, cancellations, and a move from MAIL to TRUCK:", session, aggregate);
      }
    }
  }

  private static @Nullable RowData priceChange(LineItem item) {
    return switch (item.returnFlag()) {
      case "R" -> price(RowKind.DELETE, item, 0, 2);
      case "A" -> price(RowKind.UPDATE_AFTER, item, 5, 2);
      default -> null;
    };
  }

  private static RowData price(RowKind kind, LineItem item, int rebate, int version) {
    return row(
        kind,
        item,
        DecimalData.fromUnscaledLong(item.extendedPriceInCents(), 12, 2),
        DecimalData.fromUnscaledLong(item.discountPercent() + rebate, 4, 2),
        version);
  }

  private static RowData shipping(LineItem item, String mode, int version) {
    return row(RowKind.INSERT, item, StringData.fromString(mode), version);
  }

  private static RowData row(RowKind kind, LineItem item, Object... values) {
    LocalDate shipped = LocalDate.ofEpochDay(item.shipDate());
    RowData key =
        GenericRowData.of(
            shipped.getYear(), shipped.getMonthValue(), item.orderKey(), item.lineNumber());
    return new JoinedRowData(kind, key, GenericRowData.of(values));
  }

  /** Has each stream give what these make of every line item, where that is not null. */
  private void feed(
      Function<LineItem, @Nullable RowData> prices,
      Function<LineItem, @Nullable RowData> shipping) {
    Map.of("price_changes", prices, "shipping_changes", shipping)
        .forEach((table, change) ->
            tables.source(
                table,
                ChangelogMode.all(),
                (subtask, parallelism) ->
                    Feed.reading(
                        StreamSupport.stream(
                                new LineItemGenerator(SCALE, subtask + 1, parallelism)
                                    .spliterator(),
                                false)
                            .map(change)
                            .filter(Objects::nonNull)
                            .iterator())));
  }

  /** Waits until the second layer has caught up with the first, and queries both. */
  private void show(String title, Session session, Job aggregate)
      throws IOException, InterruptedException {
    session.set("execution.runtime-mode", "batch");
    String differences = script("check.sql").statements().getFirst();
    new Patience(List.of(aggregate))
        .until("the second layer equals the first", () -> count(session, differences) == 0);
    out.printf("%s%n%n", title);
    script("show.sql").run(session, out);
    out.printf("The second layer equals a batch query of the first.%n%n");
    session.set("execution.runtime-mode", "streaming");
  }

  private static long count(Session session, String query) {
    return CollectionUtil.iteratorToList(session.execute(query).collect()).getFirst().getFieldAs(0);
  }

  private Script script(String name) throws IOException {
    return Script.bundled("layers/" + name, warehouse);
  }
}
