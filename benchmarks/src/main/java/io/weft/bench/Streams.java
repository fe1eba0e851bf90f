package io.weft.bench;

import io.weft.api.Mapping;
import io.weft.api.WideSink;
import io.weft.cli.Job;
import io.weft.cli.local.Feed;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.bridge.java.internal.StreamTableEnvironmentImpl;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;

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

  /** The same, where the table adds up the second stream's columns. */
  static Streams withSums(Settings settings, Arrival arrival) {
    return new Streams(settings, arrival, List.of(settings.columns, settings.columns), true);
  }

  /** One stream for each count of value {@code columns}, to which it adds its version. */
  Streams(Settings settings, Arrival arrival, List<Integer> columns) {
    this(settings, arrival, columns, false);
  }

  private Streams(Settings settings, Arrival arrival, List<Integer> columns, boolean sums) {
    this.settings = settings;
    this.arrival = arrival;
    key = settings.keys.fields();
    all =
        IntStream.range(0, columns.size())
            .mapToObj(i -> new Updates(i, columns.get(i), sums && i > 0))
            .toList();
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
      GenericRowData row = stream.merged(keyNumber, last.get(stream.number)[keyNumber]);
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

    String sql =
        union(
            "versions",
            stream -> "SELECT %s FROM %s".formatted(stream.version.name(), stream.name));
    return new Trial(sql, Plan.with(), versions(), () -> tally);
  }

  /** The same through {@code api}. */
  Trial floor(Arena arena, Api api) {
    if (api == Api.SQL) {
      return floor(arena);
    }
    List<Field> version = List.of(all.get(0).version);
    StreamExecutionEnvironment environment = arena.session().tables().execEnv();
    DataStream<RowData> versions =
        all.stream()
            .<DataStream<RowData>>map(stream ->
                stream
                    .in(arena, environment)
                    .map(
                        row -> GenericRowData.of(row.getLong(row.getArity() - 1)),
                        InternalTypeInfo.of(Field.rowType(version))))
            .reduce(DataStream::union)
            .orElseThrow();
    Tally tally = new Tally(version);
    Checksum total = versions();
    return new Trial(arena.drain(versions, tally::drain), () -> total, () -> tally, Job::await);
  }

  private Checksum versions() {
    Checksum each =
        Checksum.of(List.of(all.get(0).version), settings.rows, i -> GenericRowData.of((long) i));
    return all.stream().map(stream -> each).reduce(Checksum.EMPTY, Checksum::plus);
  }

  /** Weft's job that writes each stream's own columns to {@code table}. */
  Program write(Arena arena, Api api, String table) {
    if (api == Api.SQL) {
      return new Program.Sql(inserts(stream -> table), Plan.with());
    }
    StreamTableEnvironmentImpl tables = arena.session().tables();
    WideSink sink = WideSink.into(tables, table);
    for (Updates stream : all) {
      sink = sink.add(stream.in(arena, tables.execEnv()), stream.mapping());
    }
    sink.write();
    return new Program.Stream(tables.execEnv());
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
      if (stream.summed) {
        stream.values.forEach(
            value -> options.put("fields.%s.aggregate-function".formatted(value.name()), "sum"));
      }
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
        "%s%s: %d streams of %,d updates into %d columns, %,d %s keys",
        arrival.name().toLowerCase(Locale.ROOT),
        all.stream().anyMatch(stream -> stream.summed) ? ", with sums" : "",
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
    private final boolean summed;
    private int[] keys = {};

    /** For each key, the sum of each value, if {@link #summed}. */
    private long[][] sums = {};

    Updates(int number, int columns, boolean summed) {
      this.summed = summed;
      name = Character.toString('a' + number);
      this.number = number;
      values =
          Field.values(name, columns).stream()
              .map(value -> summed ? new Field(value.name(), Field.Type.BIGINT) : value)
              .toList();
      version = new Field(name + "_version", Field.Type.BIGINT);
      group = Field.concat(List.of(values, List.of(version)));
      rows = new Rows(settings, group);
    }

    /** Decides the order of the updates, and returns the last one of each key. */
    int[] draw() {
      keys = arrival.draw(settings.rows, number, settings.seed);
      int[] last = new int[arrival.keys(settings.rows)];
      sums = new long[summed ? last.length : 0][values.size()];
      for (int update = 0; update < keys.length; update++) {
        last[keys[update]] = update;
        if (summed) {
          RowData row = row(update);
          long[] sum = sums[keys[update]];
          Arrays.setAll(sum, i -> sum[i] + row.getLong(key.size() + i));
        }
      }
      return last;
    }

    /** What the table has of this stream for a key, given its last update. */
    private GenericRowData merged(int keyNumber, int last) {
      GenericRowData row = row(last);
      for (int i = 0; summed && i < values.size(); i++) {
        row.setField(key.size() + i, sums[keyNumber][i]);
      }
      return row;
    }

    GenericRowData row(int update) {
      GenericRowData row = rows.row(keys[update], (long) all.size() * update + number);
      row.setField(row.getArity() - 1, (long) update);
      return row;
    }

    void declare(Arena arena) {
      arena.source(name, rows.fields(), feed());
    }

    private DataStream<RowData> in(Arena arena, StreamExecutionEnvironment environment) {
      return arena.stream(environment, rows.fields(), feed());
    }

    /** A key stays with one subtask, as it would with one partition of a log. */
    private Feed feed() {
      return (subtask, parallelism) ->
          Rows.reader(0, 1, keys.length, i -> keys[i] % parallelism == subtask ? row(i) : null);
    }

    private Mapping<RowData> mapping() {
      Mapping<RowData> mapping = Mapping.column(fields().get(0).name(), value(0));
      for (int i = 1; i < fields().size(); i++) {
        mapping = mapping.and(fields().get(i).name(), value(i));
      }
      return mapping;
    }

    /** A mapping takes text as a String, so Weft's job pays for decoding the generator's. */
    private static KeySelector<RowData, Object> value(int position) {
      return row -> {
        Object value = ((GenericRowData) row).getField(position);
        return value instanceof StringData ? value.toString() : value;
      };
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
      ) WHERE n = 1\
      """
          .formatted(columns(), Field.names("", key), name);
    }
  }
}
