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
import org.apache.flink.table.data.utils.JoinedRowData;
import org.apache.flink.table.data.utils.ProjectedRowData;

/**
 * Two streams of versioned updates to one wide table. Both reach every key, in version order, so
 * each contender can give the left join's answer.
 */
final class Streams {
  static final String JOIN = "the regular join";

  final List<Field> key;
  final Updates left;
  final Updates right;
  final List<Field> fields;

  private final Settings settings;
  private final Arrival arrival;
  private Checksum expected = Checksum.EMPTY;

  Streams(Settings settings, Arrival arrival) {
    this.settings = settings;
    this.arrival = arrival;
    key = settings.keys.fields();
    left = new Updates("a", 0);
    right = new Updates("b", 1);
    fields = Field.concat(List.of(key, left.group, right.group));
  }

  /** Decides the updates, and with them the {@link #expected} table. */
  void draw() {
    int[] lastLeft = left.draw();
    int[] lastRight = right.draw();
    ProjectedRowData group =
        ProjectedRowData.from(
            IntStream.range(key.size(), key.size() + right.group.size()).toArray());
    expected =
        Checksum.of(
            fields,
            lastLeft.length,
            k ->
                new JoinedRowData(
                    left.row(lastLeft[k]), group.replaceRow(right.row(lastRight[k]))));
  }

  Checksum expected() {
    return expected;
  }

  void declare(Arena arena) {
    left.declare(arena);
    right.declare(arena);
  }

  /** Generates every row, and keeps only enough of it to show that all arrived. */
  Trial floor(Arena arena) {
    declare(arena);
    List<Field> version = List.of(left.version);
    Tally tally = arena.tally("versions", version);
    Checksum each = Checksum.of(version, settings.rows, i -> GenericRowData.of((long) i));
    String sql = "INSERT INTO versions SELECT a_version FROM a UNION ALL SELECT b_version FROM b";
    return new Trial(sql, Plan.with(), each.plus(each), () -> tally);
  }

  Map<String, String> sequenceGroups() {
    Map<String, String> options = new HashMap<>();
    for (Updates stream : List.of(left, right)) {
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
    return Stream.of(left, right)
        .map(stream -> stream.insert(table.apply(stream)))
        .collect(Collectors.joining("", "EXECUTE STATEMENT SET BEGIN ", "END"));
  }

  /** The regular join of each stream's latest rows. */
  String join(String table) {
    return "INSERT INTO %s SELECT %s, %s FROM (%s) AS l LEFT JOIN (%s) AS r ON %s"
        .formatted(
            table,
            Field.names("l.", left.fields()),
            Field.names("r.", right.group),
            left.latest(),
            right.latest(),
            Field.equal(key));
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
        "%s: 2 streams of %,d updates of %d columns, %,d %s keys",
        arrival.name().toLowerCase(Locale.ROOT),
        settings.rows,
        settings.columns,
        arrival.keys(settings.rows),
        settings.keys.name().toLowerCase(Locale.ROOT));
  }

  /** One stream. An update's version is its position. */
  final class Updates {
    final String name;
    private final int number;
    private final List<Field> values;
    final Field version;
    final List<Field> group;
    private final Rows rows;
    private int[] keys = {};

    Updates(String name, int number) {
      this.name = name;
      this.number = number;
      values = Field.values(name, settings.columns);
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

    RowData row(int update) {
      GenericRowData row = rows.row(keys[update], 2L * update + number);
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
