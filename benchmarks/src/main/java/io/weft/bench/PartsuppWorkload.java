package io.weft.bench;

import io.trino.tpch.Distributions;
import io.trino.tpch.PartSupplier;
import io.trino.tpch.PartSupplierGenerator;
import io.trino.tpch.TextPool;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.StreamSupport;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;

/** TPC-H's {@code partsupp}, upserted by its key into an empty PostgreSQL table. */
final class PartsuppWorkload extends PostgresWorkload {
  private static final String TABLE = "partsupp";
  private static final double ROWS_AT_SCALE_1 = 800_000;

  static final List<Field> FIELDS =
      List.of(
          new Field("ps_partkey", Field.Type.BIGINT),
          new Field("ps_suppkey", Field.Type.BIGINT),
          new Field("ps_availqty", Field.Type.INT),
          new Field("ps_supplycost", Field.Type.MONEY),
          new Field("ps_comment", Field.Type.STRING));
  private static final List<Field> KEY = FIELDS.subList(0, 2);

  private List<RowData> rows = List.of();
  private Checksum expected = Checksum.EMPTY;

  PartsuppWorkload(Settings settings) {
    super(settings);
  }

  @Override
  public String title() {
    return String.format(Locale.ROOT, "TPC-H partsupp into PostgreSQL: %,d rows", settings.rows);
  }

  @Override
  void prepare() {
    // At a small scale there are so few suppliers that keys repeat.
    double scale = Math.ceil(settings.rows / ROWS_AT_SCALE_1);
    TextPool text =
        new TextPool(LineitemWorkload.TEXT_BYTES, Distributions.getDefaultDistributions());
    rows =
        StreamSupport.stream(
                new PartSupplierGenerator(scale, 1, 1, () -> text).spliterator(), false)
            .limit(settings.rows)
            .<RowData>map(PartsuppWorkload::row)
            .toList();
    expected = Checksum.of(FIELDS, rows.stream());
  }

  static GenericRowData row(PartSupplier source) {
    return GenericRowData.of(
        source.partKey(),
        source.supplierKey(),
        source.availableQuantity(),
        Field.money(source.supplyCostInCents()),
        StringData.fromString(source.comment()));
  }

  @Override
  public List<Contender> contenders() {
    return List.of(
        new Contender("weft", Contender.WEFT, arena -> into(arena, weftSink(TABLE))),
        new Contender("holo-512", HoloTables.SIDE, arena -> holo(arena, 512)),
        new Contender("holo-4096", HoloTables.SIDE, arena -> holo(arena, 4096)),
        new Contender("jdbc", JDBC, arena -> into(arena, jdbcSink(TABLE))));
  }

  private Trial holo(Arena arena, int batch) {
    return into(arena, HoloTables.options(url(), TABLE, 2, batch));
  }

  private Trial into(Arena arena, Map<String, String> options) {
    server().drop(TABLE);
    server().create(TABLE, FIELDS, KEY);
    server().serve(arena);
    arena.source("tpch", FIELDS, Rows.dealt(rows.size(), i -> copy(rows.get(i))));
    arena.connect(TABLE, FIELDS, KEY, options);
    String sql = "INSERT INTO %s SELECT %s FROM tpch".formatted(TABLE, Field.names("", FIELDS));
    return new Trial(sql, Plan.with(), expected, () -> server().read(TABLE, FIELDS));
  }

  /** A string remembers its decoded form, which no run may inherit from another. */
  private static RowData copy(RowData row) {
    return GenericRowData.of(
        row.getLong(0),
        row.getLong(1),
        row.getInt(2),
        row.getDecimal(3, 15, 2),
        StringData.fromBytes(row.getString(4).toBytes()));
  }

  @Override
  public List<Figure> figures() {
    return List.of(
        Figure.SERVER_CPU,
        Figure.rate("rows", settings.rows, Sample::wallSeconds),
        Figure.rate("per core", settings.rows, Sample::cpuSeconds),
        Figure.rate("per server core", settings.rows, Sample::serverCpuSeconds));
  }

  @Override
  public List<Target> targets() {
    return List.of(Target.ratio(Figure.CPU, HoloTables.SIDE), Target.ratio(Figure.CPU, JDBC));
  }
}
