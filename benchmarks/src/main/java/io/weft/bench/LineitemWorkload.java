package io.weft.bench;

import io.trino.tpch.Distributions;
import io.trino.tpch.LineItem;
import io.trino.tpch.LineItemGenerator;
import io.trino.tpch.TextPool;
import io.weft.cli.Job;
import io.weft.cli.local.Drain;
import io.weft.cli.local.Feed;
import java.nio.charset.StandardCharsets;
import java.time.LocalDate;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;

/**
 * TPC-H's {@code lineitem}, streamed into an empty Paimon table with a partition for each month.
 */
final class LineitemWorkload implements Workload {
  private static final String PAIMON = "Paimon";
  private static final String TABLE = "lake.db.lineitem";
  private static final String INTERVAL = "execution.checkpointing.interval";
  private static final int ROWS_AT_SCALE_1 = 6_000_000;

  /** Below this there are no suppliers to draw from. */
  private static final int LEAST_ROWS = 1000;

  /** Comments are as long as ever, but cut from less than the standard 300 MB of text. */
  static final int TEXT_BYTES = 1_000_000;

  private static final List<Field> FIELDS =
      List.of(
          new Field("l_year", Field.Type.INT),
          new Field("l_month", Field.Type.INT),
          new Field("l_orderkey", Field.Type.BIGINT),
          new Field("l_linenumber", Field.Type.INT),
          new Field("l_extendedprice", Field.Type.MONEY),
          new Field("l_partkey", Field.Type.BIGINT),
          new Field("l_suppkey", Field.Type.BIGINT),
          new Field("l_quantity", Field.Type.MONEY),
          new Field("l_discount", Field.Type.MONEY),
          new Field("l_tax", Field.Type.MONEY),
          new Field("l_returnflag", Field.Type.STRING),
          new Field("l_linestatus", Field.Type.STRING),
          new Field("l_shipdate", Field.Type.DATE),
          new Field("l_commitdate", Field.Type.DATE),
          new Field("l_receiptdate", Field.Type.DATE),
          new Field("l_shipinstruct", Field.Type.STRING),
          new Field("l_shipmode", Field.Type.STRING),
          new Field("l_comment", Field.Type.STRING));
  private static final List<Field> PARTITION_KEY = FIELDS.subList(0, 2);
  private static final List<Field> KEY = FIELDS.subList(0, 4);
  private static final List<Field> VALUES = FIELDS.subList(KEY.size(), FIELDS.size());

  private final Settings settings;
  private final double scale;

  /** Reading a large table back whole would take a good part of the time that writing it does. */
  private final List<Field> checked;

  LineitemWorkload(Settings settings) {
    this.settings = settings;
    scale = scale(settings);
    checked = scale <= 1 ? FIELDS : FIELDS.subList(0, KEY.size() + 1);
    // Every checkpoint leaves a file in each bucket of each partition.
    settings.overrides.putIfAbsent(INTERVAL, "30 s");
  }

  /** The scale factor at which there are about {@code --rows} line items. */
  static double scale(Settings settings) {
    return (double) Math.max(LEAST_ROWS, settings.rows) / ROWS_AT_SCALE_1;
  }

  static void defaults(Settings settings) {
    settings.rows = 10 * ROWS_AT_SCALE_1;
    settings.parallelism = 2;
    settings.warmups = 0;
    settings.runs = 1;
  }

  @Override
  public String title() {
    return String.format(
        Locale.ROOT,
        "TPC-H lineitem into Paimon: scale factor %.3g, parallelism %d, a checkpoint every %s",
        scale,
        settings.parallelism,
        settings.flink().get(INTERVAL));
  }

  /** The rows are too many to keep, so each run generates them. */
  @Override
  public void prepare(Arena arena) {}

  @Override
  public List<Contender> contenders() {
    Map<String, String> oneGroup =
        Map.of(
            "weft.join",
            "left",
            "fields.%s.arrival-group".formatted(VALUES.get(0).name()),
            Field.names("", VALUES.subList(1, VALUES.size())));
    return List.of(
        new Contender("floor", Contender.FLOOR, this::floor),
        new Contender("weft", Contender.WEFT, arena -> into(arena, "weft-paimon", oneGroup)),
        new Contender("paimon", PAIMON, arena -> into(arena, "paimon", Map.of())));
  }

  private Trial floor(Arena arena) {
    Tally sent = declare(arena);
    Tally received = new Tally(checked);
    arena.sink("nowhere", FIELDS, received::drain);
    return new Trial(insert("nowhere"), Plan.with(), sent::checksum, () -> received, Job::await);
  }

  private Trial into(Arena arena, String catalog, Map<String, String> own) {
    Tally sent = declare(arena);
    Map<String, String> options = new HashMap<>(own);
    options.put("bucket", String.valueOf(settings.parallelism));
    arena.lake(catalog, arena.directory().resolve("warehouse"));
    arena.table(TABLE, FIELDS, KEY, PARTITION_KEY, options);
    return new Trial(
        insert(TABLE), Plan.with(), sent::checksum, () -> arena.read(TABLE, checked), Job::await);
  }

  private static String insert(String table) {
    return "INSERT INTO %s SELECT %s FROM tpch".formatted(table, Field.names("", FIELDS));
  }

  /** Declares the source, and returns the tally of its rows before Flink gets them. */
  private Tally declare(Arena arena) {
    Distributions distributions = Distributions.getDefaultDistributions();
    TextPool text = new TextPool(TEXT_BYTES, distributions);
    Tally sent = new Tally(checked);
    arena.source(
        "tpch",
        FIELDS,
        (subtask, parallelism) ->
            reader(
                new LineItemGenerator(scale, subtask + 1, parallelism, distributions, () -> text)
                    .iterator(),
                sent.drain()));
    return sent;
  }

  private static Feed.Reader reader(Iterator<LineItem> items, Drain sent) {
    return out -> {
      if (!items.hasNext()) {
        sent.finish();
        return InputStatus.END_OF_INPUT;
      }
      RowData row = row(items.next());
      sent.accept(row);
      out.accept(row);
      return InputStatus.MORE_AVAILABLE;
    };
  }

  private static RowData row(LineItem item) {
    LocalDate shipped = LocalDate.ofEpochDay(item.shipDate());
    return GenericRowData.of(
        shipped.getYear(),
        shipped.getMonthValue(),
        item.orderKey(),
        item.lineNumber(),
        Field.money(item.extendedPriceInCents()),
        item.partKey(),
        item.supplierKey(),
        Field.money(100 * item.quantity()),
        Field.money(item.discountPercent()),
        Field.money(item.taxPercent()),
        text(item.returnFlag()),
        text(item.status()),
        item.shipDate(),
        item.commitDate(),
        item.receiptDate(),
        text(item.shipInstructions()),
        text(item.shipMode()),
        text(item.comment()));
  }

  /** Encoded at once, so that the floor pays for it too. */
  private static StringData text(String text) {
    return StringData.fromBytes(text.getBytes(StandardCharsets.UTF_8));
  }

  @Override
  public List<Figure> figures() {
    return List.of(Figure.rows("rows"), Figure.perMinute("rows a minute"));
  }

  @Override
  public List<Target> targets() {
    return List.of(Target.ratio(Figure.WALL, PAIMON), Target.ratio(Figure.CPU, PAIMON));
  }
}
