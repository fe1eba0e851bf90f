package io.weft.bench;

import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;

/**
 * Streams of versioned updates to one wide table. All reach every key, in version order, so each
 * contender can give the left join's answer.
 */
final class Streams {
  static final String JOIN = "the regular join";

  final List<Field> key;
  final List<Updates> all;
  final List<Field> fields;

  private final Settings settings;
  private final Arrival arrival;
  private Checksum expected = Checksum.EMPTY;

  /** Two streams of {@code --columns} each. */
  Streams(Settings settings, Arrival arrival) {
    this(settings, arrival, List.of(settings.columns, settings.columns));
  }

  /** One stream for each count of value {@code columns}, to which it adds its version. */
  Streams(Settings settings, Arrival arrival, List<Integer> columns) {
    this.settings = settings;
    this.arrival = arrival;
    key = settings.keys.fields();
    all = IntStream.range(0, columns.size()).mapToObj(i -> new Updates(i, columns.get(i))).toList();
    fields =
        Stream.concat(key.stream(), all.stream().flatMap(stream -> stream.group.stream())).toList();
  }

  /** Decides the updates, and with them the {@link #expected} table. */
  void draw() {
    List<int[]> last = all.stream().map(Updates::draw).toList();
    expected = Checksum.of(fields, arrival.keys(settings.rows), k -> joined(last, k));
  }

  private RowData joined(List<int[]> last, int keyNumber) {
    GenericRowData joined = new GenericRowData(fields.size());
    int position = 0;
    for (Updates stream : all) {
      GenericRowData row = stream.row(last.get(stream.number)[keyNumber]);
      for (int i = position == 0 ? 0 : key.size(); i < row.getArity(); i++) {
        joined.setField(position++, row.getField(i));
      }
    }
    return joined;
  }

  long updates() {
    return (long) all.size() * settings.rows;
  }

  Checksum expected() {
    return expected;
  }

  void declare(Arena arena) {
    all.forEach(stream -> stream.declare(arena));
  }

  /** Generates every row, and keeps only enough of it to show that all arrived. */
  Trial floor(Arena arena) {
    declare(arena);
    List<Field> version = List.of(all.get(0).version);
    Tally tally = arena.tally("versions", version);
    Checksum each = Checksum.of(version, settings.rows, i -> GenericRowData.of((long) i));
    String sql =
        union(
            "versions",
            stream -> "SELECT %s FROM %s".formatted(stream.version.name(), stream.name));
    Checksum total = all.stream().map(stream -> each).reduce(Checksum.EMPTY, Checksum::plus);
    return new Trial(sql, Plan.with(), total, () -> tally);
  }

  /** One insert of each stream's {@code query}. */
  String union(String table, Function<Updates, String> query) {
    return all.stream()
        .map(query)
        .collect(Collectors.joining(" UNION ALL ", "INSERT INTO " + table + " ", ""));
  }

  Map<String, String> sequenceGroups() {
    Map<String, String> options = new HashMap<>();
    for (Updates stream : all) {
      options.put(
          "fields.%s.sequence-group".formatted(stream.version.name()),
          stream.values.stream().map(Field::name).collect(Collectors.joining(",")));
    }
    return options;
  }

  /** Weft's options for the wide table. */
  Map<String, String> leftJoin() {
    Map<String, String> options = sequenceGroups();
    options.put("weft.join", "left");
    return options;
  }

  /** One job that inserts each stream's own columns. */
  String inserts(Function<Updates, String> table) {
    return all.stream()
        .map(stream -> stream.insert(table.apply(stream)))
        .collect(Collectors.joining("", "EXECUTE STATEMENT SET BEGIN ", "END"));
  }

  /** The regular join of each stream's latest rows. */
  String join(String table) {
    Updates first = all.get(0);
    StringBuilder sql =
        new StringBuilder(
            "INSERT INTO %s SELECT %s, %s FROM (%s) AS %s"
                .formatted(
                    table,
                    Field.names(first.name + ".", key),
                    Field.names("", fields.subList(key.size(), fields.size())),
                    first.latest(),
                    first.name));
    for (Updates stream : all.subList(1, all.size())) {
      sql.append(
          " LEFT JOIN (%s) AS %s ON %s"
              .formatted(stream.latest(), stream.name, Field.equal(key, first.name, stream.name)));
    }
    return sql.toString();
  }

  /** Gives the {@link #join} its best settings, and returns the plan that it then has. */
  static Plan tuneJoin(Arena arena, boolean miniBatch) {
    arena.useRocksDb();
    if (!miniBatch) {
      return Plan.with("Deduplicate", "Join");
    }
    arena.useMiniBatches("2 s");
    return Plan.with("Deduplicate", "Join", "MiniBatchAssigner");
  }

  @Override
  public String toString() {
    return String.format(
        Locale.ROOT,
        "%s: %d streams of %,d updates into %d columns, %,d %s keys",
        arrival.name().toLowerCase(Locale.ROOT),
        all.size(),
        settings.rows,
        fields.size(),
        arrival.keys(settings.rows),
        settings.keys.name().toLowerCase(Locale.ROOT));
  }

  /** One stream. An update's version is its position. */
  final class Updates {
    final String name;
    private final int number;
    final List<Field> values;
    final Field version;
    final List<Field> group;
    private final Rows rows;
    private int[] keys = {};

    Updates(int number, int columns) {
      name = Character.toString('a' + number);
      this.number = number;
      values = Field.values(name, columns);
      version = new Field(name + "_version", Field.Type.BIGINT);
      group = Field.concat(List.of(values, List.of(version)));
      rows = new Rows(settings, group);
    }

    /** Decides the order of the updates, and returns the last one of each key. */
    int[] draw() {
      keys = arrival.draw(settings.rows, number, settings.seed);
      int[] last = new int[arrival.keys(settings.rows)];
      for (int update = 0; update < keys.length; update++) {
        last[keys[update]] = update;
      }
      return last;
    }

    GenericRowData row(int update) {
      GenericRowData row = rows.row(keys[update], (long) all.size() * update + number);
      row.setField(row.getArity() - 1, (long) update);
      return row;
    }

    /** A key stays with one subtask, as it would with one partition of a log. */
    void declare(Arena arena) {
      arena.source(
          name,
          rows.fields(),
          (subtask, parallelism) ->
              Rows.reader(
                  0, 1, keys.length, i -> keys[i] % parallelism == subtask ? row(i) : null));
    }

    /** The key, then the group. */
    List<Field> fields() {
      return rows.fields();
    }

    String columns() {
      return Field.names("", rows.fields());
    }

    String insert(String table) {
      return "INSERT INTO %s (%s) SELECT %s FROM %s; ".formatted(table, columns(), columns(), name);
    }

    /** A query for the table's whole rows, with NULL in the other streams' columns. */
    String padded() {
      return all.stream()
          .map(stream -> stream == this ? Field.names("", group) : Field.nulls(stream.group))
          .collect(
              Collectors.joining(", ", "SELECT " + Field.names("", key) + ", ", " FROM " + name));
    }

    /** By arrival, which is Flink's cheapest deduplication and right for ordered input. */
    String latest() {
      return """
          SELECT %s FROM (
            SELECT *, ROW_NUMBER() OVER (PARTITION BY %s ORDER BY proc DESC) AS n FROM %s
          ) WHERE n = 1"""
          .formatted(columns(), Field.names("", key), name);
    }
  }
}
