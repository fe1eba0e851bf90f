package io.weft.bench;

import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.utils.JoinedRowData;
import org.apache.flink.table.data.utils.ProjectedRowData;

/**
 * Two streams of versioned updates, merged by key into one Paimon table with no changelog producer.
 * Both reach every key, in version order, so each contender can give the left join's answer.
 */
final class WideWorkload implements Workload {
  private static final String PARTIAL_UPDATE = "Paimon's partial update";
  private static final String JOIN = "the regular join";
  private static final String TABLE = "lake.db.wide";

  private final Settings settings;
  private final Arrival arrival;
  private final List<Field> key;
  private final Updates left;
  private final Updates right;
  private final List<Field> fields;
  private Checksum expected = Checksum.EMPTY;

  WideWorkload(Settings settings, Arrival arrival) {
    this.settings = settings;
    this.arrival = arrival;
    key = settings.keys.fields();
    left = new Updates("a", 0);
    right = new Updates("b", 1);
    fields = Field.concat(List.of(key, left.group, right.group));
  }

  @Override
  public String title() {
    return String.format(
        Locale.ROOT,
        "Wide table, %s: 2 streams of %,d updates of %d columns, %,d %s keys",
        arrival.name().toLowerCase(Locale.ROOT),
        settings.rows,
        settings.columns,
        arrival.keys(settings.rows),
        settings.keys.name().toLowerCase(Locale.ROOT));
  }

  @Override
  public List<Contender> contenders() {
    return List.of(
        new Contender("floor", Contender.FLOOR, this::floor),
        new Contender("weft", Contender.WEFT, this::weft),
        new Contender("paimon-partial", PARTIAL_UPDATE, arena -> partialUpdate(arena, Map.of())),
        new Contender(
            "paimon-local-merge",
            PARTIAL_UPDATE,
            arena -> partialUpdate(arena, Map.of("local-merge-buffer-size", "64 mb"))),
        new Contender("join", JOIN, arena -> join(arena, Plan.with("Deduplicate", "Join"))),
        new Contender("join-mini-batch", JOIN, this::miniBatchJoin));
  }

  @Override
  public void prepare(Arena arena) {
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

  /** Generates every row, and keeps only enough of it to show that all arrived. */
  private Trial floor(Arena arena) {
    declareStreams(arena);
    List<Field> version = List.of(left.version);
    Tally tally = arena.tally("versions", version);
    Checksum each = Checksum.of(version, settings.rows, i -> GenericRowData.of((long) i));
    String sql = "INSERT INTO versions SELECT a_version FROM a UNION ALL SELECT b_version FROM b";
    return new Trial(sql, Plan.with(), each.plus(each), () -> tally);
  }

  private Trial weft(Arena arena) {
    Map<String, String> options = sequenceGroups();
    options.put("weft.join", "left");
    String inserts = Stream.of(left, right).map(Updates::insert).collect(Collectors.joining());
    return into(
        arena,
        "weft-paimon",
        options,
        "EXECUTE STATEMENT SET BEGIN " + inserts + "END",
        Plan.with());
  }

  /** One insert of padded rows: two inserts would be two writers, whose commits conflict. */
  private Trial partialUpdate(Arena arena, Map<String, String> tuning) {
    Map<String, String> options = sequenceGroups();
    options.put("merge-engine", "partial-update");
    options.putAll(tuning);
    String sql =
        "INSERT INTO %s SELECT %s, %s FROM a UNION ALL SELECT %s, %s, %s FROM b"
            .formatted(
                TABLE,
                left.columns(),
                Field.nulls(right.group),
                Field.names("", key),
                Field.nulls(left.group),
                Field.names("", right.group));
    return into(arena, "paimon", options, sql, Plan.with("Union"));
  }

  private Trial join(Arena arena, Plan plan) {
    arena.session().set("state.backend.type", "rocksdb");
    arena.session().set("execution.checkpointing.incremental", "true");
    // Together these save the join over a quarter of its CPU, for about twice the disk.
    arena.session().set("state.backend.rocksdb.use-bloom-filter", "true");
    arena.session().set("state.backend.rocksdb.compression.per.level", "NO_COMPRESSION");
    String sql =
        "INSERT INTO %s SELECT %s, %s FROM (%s) AS l LEFT JOIN (%s) AS r ON %s"
            .formatted(
                TABLE,
                Field.names("l.", left.rows.fields()),
                Field.names("r.", right.group),
                left.latest(),
                right.latest(),
                Field.equal(key));
    return into(arena, "paimon", new HashMap<>(), sql, plan);
  }

  private Trial miniBatchJoin(Arena arena) {
    arena.session().set("table.exec.mini-batch.enabled", "true");
    arena.session().set("table.exec.mini-batch.allow-latency", "2 s");
    arena.session().set("table.exec.mini-batch.size", "20000");
    return join(arena, Plan.with("Deduplicate", "Join", "MiniBatchAssigner"));
  }

  private Map<String, String> sequenceGroups() {
    Map<String, String> options = new HashMap<>();
    for (Updates stream : List.of(left, right)) {
      options.put(
          "fields.%s.sequence-group".formatted(stream.version.name()),
          stream.values.stream().map(Field::name).collect(Collectors.joining(",")));
    }
    return options;
  }

  private Trial into(
      Arena arena, String catalog, Map<String, String> options, String sql, Plan plan) {
    declareStreams(arena);
    arena.lake(catalog, arena.directory().resolve("warehouse"));
    options.put("bucket", String.valueOf(settings.parallelism));
    arena.table(TABLE, fields, key, options);
    return new Trial(sql, plan, expected, () -> arena.read(TABLE, fields));
  }

  private void declareStreams(Arena arena) {
    left.declare(arena);
    right.declare(arena);
  }

  @Override
  public List<Figure> figures() {
    return List.of(Figure.ownCost("own cost", Sample::wallSeconds, 2L * settings.rows));
  }

  @Override
  public List<Target> targets() {
    return switch (arrival) {
      case SCATTERED ->
          List.of(
              Target.lower(Figure.CPU, JOIN, 10),
              Target.lower(Figure.WALL, PARTIAL_UPDATE, 1),
              Target.under(Figure.CHECKPOINT, 1_000_000));
      case BURSTY ->
          List.of(
              Target.ratio(Figure.CPU, JOIN),
              Target.ratio(Figure.WALL, PARTIAL_UPDATE),
              Target.ratio(Figure.CPU, PARTIAL_UPDATE));
    };
  }

  /** One stream. An update's version is its position. */
  private final class Updates {
    private final String name;
    private final int number;
    private final List<Field> values;
    private final Field version;
    private final List<Field> group;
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

    String columns() {
      return Field.names("", rows.fields());
    }

    String insert() {
      return "INSERT INTO %s (%s) SELECT %s FROM %s; ".formatted(TABLE, columns(), columns(), name);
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
