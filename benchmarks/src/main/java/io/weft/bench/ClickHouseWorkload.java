package io.weft.bench;

import io.weft.cli.Job;
import io.weft.cli.local.Feed;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.jspecify.annotations.Nullable;

/** Rows into an empty ClickHouse table, beside the server's own client with a ready file. */
final class ClickHouseWorkload implements Workload {
  static final String CLIENT = "clickhouse-client";
  private static final String TABLE = "target";
  private static final Figure CLIENT_TIME = Figure.reading("client", String::valueOf);
  private static final Figure TIME = Figure.seconds("insert", ClickHouseWorkload::seconds);

  private final Settings settings;
  private final Rows rows;
  private final List<Field> fields;
  private Checksum expected = Checksum.EMPTY;
  private @Nullable ClickHouseClient server;

  ClickHouseWorkload(Settings settings) {
    this.settings = settings;
    rows = new Rows(settings, Field.values("v", settings.columns));
    fields = rows.fields();
  }

  @Override
  public String title() {
    return String.format(
        Locale.ROOT, "Into ClickHouse: %,d rows of %d columns", settings.rows, fields.size());
  }

  @Override
  public void prepare(Arena arena) {
    expected = Checksum.of(fields, settings.rows, this::row);
    try {
      server = new ClickHouseClient(arena.directory().resolve("clickhouse"));
      Files.write(
          server.file("TabSeparated"),
          (Iterable<String>)
              () -> IntStream.range(0, settings.rows).mapToObj(this::line).iterator());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    // This engine keeps the order, so the client gets the rows no more sorted than Weft does.
    server.run("CREATE TABLE generated (%s) ENGINE = TinyLog".formatted(columns()));
    server.insert("INSERT INTO generated FORMAT TabSeparated", server.file("TabSeparated"));
    for (String format : List.of("RowBinary", "Native")) {
      server.select("SELECT * FROM generated FORMAT " + format, format);
    }
  }

  private RowData row(int number) {
    return rows.row(number, number);
  }

  private String line(int number) {
    RowData row = row(number);
    return IntStream.range(0, fields.size())
        .mapToObj(i -> fields.get(i).type().toJava(row, i).toString())
        .collect(Collectors.joining("\t"));
  }

  @Override
  public List<Contender> contenders() {
    return List.of(
        new Contender(
            "weft",
            Contender.WEFT,
            arena ->
                weft(arena, "", "MergeTree", Map.of("sink.delivery-guarantee", "at-least-once"))),
        new Contender(
            "weft-replacing",
            Contender.WEFT,
            arena ->
                weft(arena, ", ver UInt64, is_deleted UInt8", "ReplacingMergeTree(ver)", Map.of())),
        new Contender("client-rowbinary", CLIENT, arena -> client(arena, "RowBinary")),
        new Contender("client-native", CLIENT, arena -> client(arena, "Native")));
  }

  private Trial weft(
      Arena arena, String moreColumns, String engine, Map<String, String> moreOptions) {
    create(arena, moreColumns, engine);
    Map<String, String> options = new HashMap<>(moreOptions);
    options.putAll(
        Map.of("connector", "weft-clickhouse", "url", server().url(), "table-name", TABLE));
    arena.source("generated", fields, Rows.dealt(settings.rows, this::row));
    arena.connect(TABLE, fields, settings.keys.fields(), options);
    return trial();
  }

  /** The job only starts the client, whose own time is what counts. */
  private Trial client(Arena arena, String format) {
    create(arena, "", "MergeTree");
    Feed.Reader load =
        out -> {
          long start = System.nanoTime();
          server()
              .insert("INSERT INTO %s FORMAT %s".formatted(TABLE, format), server().file(format));
          arena.note(CLIENT_TIME, (System.nanoTime() - start) / 1e9);
          return InputStatus.END_OF_INPUT;
        };
    arena.source(
        "generated",
        fields,
        (subtask, parallelism) -> subtask == 0 ? load : out -> InputStatus.END_OF_INPUT);
    arena.tally(TABLE, fields);
    return trial();
  }

  private void create(Arena arena, String moreColumns, String engine) {
    server().run("DROP TABLE IF EXISTS " + TABLE);
    server()
        .run(
            "CREATE TABLE %s (%s%s) ENGINE = %s ORDER BY (%s)"
                .formatted(
                    TABLE,
                    columns(),
                    moreColumns,
                    engine,
                    Field.names("", settings.keys.fields())));
    // Server and client are this process's children.
    ProcessTree all = new ProcessTree(ProcessHandle.current().pid());
    arena.charge(() -> all.cpuSeconds() - Job.processCpuNanos() / 1e9);
  }

  private String columns() {
    Map<Field.Type, String> types =
        Map.of(Field.Type.BIGINT, "Int64", Field.Type.INT, "Int32", Field.Type.STRING, "String");
    return fields.stream()
        .map(f -> f.name() + " " + types.get(f.type()))
        .collect(Collectors.joining(", "));
  }

  private Trial trial() {
    String sql =
        "INSERT INTO %s SELECT %s FROM generated".formatted(TABLE, Field.names("", fields));
    return new Trial(sql, Plan.with(), expected, this::readBack);
  }

  private Tally readBack() {
    Path dump =
        server().select("SELECT %s FROM %s".formatted(Field.names("", fields), TABLE), "dump");
    Tally tally = new Tally(fields);
    try (Stream<String> lines = Files.lines(dump)) {
      tally.add(Checksum.of(fields, lines.map(this::parse)), 0, 0);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return tally;
  }

  private RowData parse(String line) {
    String[] values = line.split("\t", -1);
    GenericRowData row = new GenericRowData(values.length);
    for (int i = 0; i < values.length; i++) {
      row.setField(
          i,
          switch (fields.get(i).type()) {
            case BIGINT -> Long.valueOf(values[i]);
            case INT -> Integer.valueOf(values[i]);
            default -> StringData.fromString(values[i]);
          });
    }
    return row;
  }

  private static double seconds(Sample sample) {
    return sample.readings().getOrDefault(CLIENT_TIME.name(), sample.wallSeconds());
  }

  @Override
  public List<Figure> figures() {
    return List.of(
        Figure.SERVER_CPU, TIME, Figure.rate("rows", settings.rows, ClickHouseWorkload::seconds));
  }

  @Override
  public List<Target> targets() {
    Target half = Target.atMost(TIME, CLIENT, 2);
    return List.of(half.of("weft"), half.of("weft-replacing"));
  }

  private ClickHouseClient server() {
    return Objects.requireNonNull(server);
  }

  @Override
  public void close() {
    if (server != null) {
      server.close();
    }
  }
}
