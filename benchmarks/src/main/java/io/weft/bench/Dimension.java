package io.weft.bench;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;

/** The generated table that probes look up, and the answers that it must give. */
final class Dimension {
  private static final Field ID = new Field("id", Field.Type.BIGINT);

  private final Settings settings;
  private final int matches;
  private final List<Field> key;
  private final List<Field> selected;
  private final Rows stored;
  private final Rows joined;

  /** With more than one of {@code matches} for a join key, the primary key is another column. */
  Dimension(Settings settings, int matches) {
    this.settings = settings;
    this.matches = matches;
    key = settings.keys.fields();
    List<Field> values = Field.values("v", settings.columns);
    selected = values.subList(0, Math.min(settings.select, settings.columns));
    stored = new Rows(settings, matches == 1 ? values : Field.concat(List.of(values, List.of(ID))));
    joined = new Rows(settings, selected);
  }

  /** How many join keys there are. Key numbers from here up are misses. */
  int keys() {
    return settings.rows / matches;
  }

  int rows() {
    return keys() * matches;
  }

  List<Field> key() {
    return key;
  }

  /** All columns of the table. */
  List<Field> stored() {
    return stored.fields();
  }

  List<Field> selected() {
    return selected;
  }

  /** The key, then the selected columns. */
  List<Field> joined() {
    return joined.fields();
  }

  /** A row of the table. Each {@code version} of it has other values. */
  RowData row(int number, int version) {
    GenericRowData row = stored.row(number / matches, content(number, version));
    if (matches > 1) {
      row.setField(row.getArity() - 1, Checksum.mix(number));
    }
    return row;
  }

  /** The left join's rows for a probe, with the values that belong to the key {@code valuesOf}. */
  List<RowData> answer(int probe, int valuesOf, int version) {
    if (probe >= keys()) {
      return List.of(joined.key(probe));
    }
    RowData[] rows = new RowData[matches];
    for (int i = 0; i < matches; i++) {
      rows[i] = joined.row(probe, content(valuesOf * matches + i, version));
    }
    return List.of(rows);
  }

  /** The joined row for a key that has one row, which may have been added to the table later. */
  RowData match(int number) {
    return joined.row(number, content(number, 0));
  }

  private static long content(int number, int version) {
    return ((long) version << Integer.SIZE) + number;
  }

  /** The size of a joined row in Flink's binary format, which is the same for all. */
  int rowBytes() {
    return new RowDataSerializer(Field.rowType(joined()))
        .toBinaryRow(joined.row(0, 0))
        .getSizeInBytes();
  }

  /** The table for a workload that never writes to it, which {@code --warehouse} may keep. */
  LakeTable store(Arena arena, LakeTable.Layout layout) {
    Path warehouse =
        Objects.requireNonNullElse(settings.warehouse, arena.directory().resolve("warehouse"));
    return store(arena, warehouse.toAbsolutePath(), layout);
  }

  /** Finds or writes the table. Its name holds all that decides its rows and its files. */
  LakeTable store(Arena arena, Path warehouse, LakeTable.Layout layout) {
    int buckets = Math.max(layout.leastBuckets, settings.parallelism);
    String name =
        String.format(
                Locale.ROOT,
                "%s_%d_rows_%d_per_%s_key_%d_columns_%d_buckets_seed_%x",
                layout,
                rows(),
                matches,
                settings.keys,
                settings.columns,
                buckets,
                settings.seed)
            .toLowerCase(Locale.ROOT);
    LakeTable table = new LakeTable(warehouse, name);
    Map<String, String> options = new HashMap<>(layout.options);
    // Paimon's AUTO is a partial cache only on fixed buckets.
    options.put("bucket", String.valueOf(buckets));
    arena.lake("paimon", warehouse);
    arena.table(table.sqlName(), stored.fields(), matches == 1 ? key : List.of(ID), options);
    if (table.isEmpty()) {
      table.load(layout, rows(), number -> row(number, 0));
    }
    return table;
  }

  /** The checksum of the join of the first {@code count} probes. */
  Checksum checksum(int[] probes, int count, boolean constant, int version) {
    return Checksum.of(
        joined(),
        IntStream.of(probes)
            .limit(count)
            .mapToObj(probe -> answer(probe, constant ? 0 : probe, version))
            .flatMap(List::stream));
  }

  /**
   * Joins the table {@code probes} into {@code joined}, with {@code carried} columns at the end.
   */
  String join(String hint, String table, List<Field> carried) {
    return """
    INSERT INTO joined SELECT %s %s, %s%s
    FROM probes AS l LEFT JOIN %s FOR SYSTEM_TIME AS OF l.proc AS r ON %s
    """
        .formatted(
            hint,
            Field.names("l.", key),
            Field.names("r.", selected),
            carried.isEmpty() ? "" : ", " + Field.names("l.", carried),
            table,
            Field.equal(key));
  }

  @Override
  public String toString() {
    return String.format(
        Locale.ROOT,
        "%,d rows, %d of %d columns by %s key",
        rows(),
        selected.size(),
        settings.columns,
        settings.keys.name().toLowerCase(Locale.ROOT));
  }
}
