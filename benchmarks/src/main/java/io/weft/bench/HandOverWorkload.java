package io.weft.bench;

import io.weft.core.group.WideTable;
import java.util.List;
import java.util.Locale;
import org.apache.flink.table.data.utils.ProjectedRowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;

/**
 * The same updates to three groups of 3 columns, in a table that has only those and in the one of
 * {@link TenStreams}. They go from SQL inserts as far as a store's writer, which is left out.
 */
final class HandOverWorkload implements Workload {
  private static final Arrival ARRIVAL = Arrival.SCATTERED;
  private static final String NARROW = "10 columns";
  private static final String TABLE = "wide";

  private final Settings settings;
  private final Streams streams;
  private final Figure ownCpu;

  /** The key, then a group with its version first, as a patch has them. The three are alike. */
  private final List<Field> part;

  private Checksum expected = Checksum.EMPTY;

  HandOverWorkload(Settings settings) {
    this.settings = settings;
    streams = new Streams(settings, ARRIVAL, TenStreams.COLUMNS.subList(0, 3));
    Streams.Updates first = streams.all.get(0);
    part = Field.concat(List.of(streams.key, List.of(first.version), first.values));
    ownCpu = Figure.ownCost("own CPU", Sample::cpuSeconds, streams.updates());
  }

  static void defaults(Settings settings) {
    settings.objectReuse = false;
  }

  @Override
  public String title() {
    return String.format(
        Locale.ROOT,
        "Up to the hand-over to the store: 3 streams of %,d updates of 3 columns, object reuse %s",
        settings.rows,
        settings.objectReuse ? "on" : "off");
  }

  @Override
  public void prepare(Arena arena) {
    List<Field> fields = streams.all.get(0).fields();
    ProjectedRowData asPart =
        ProjectedRowData.from(part.stream().mapToInt(fields::indexOf).toArray());
    for (Streams.Updates stream : streams.all) {
      int[] last = stream.draw();
      expected =
          expected.plus(
              Checksum.of(part, last.length, k -> asPart.replaceRow(stream.row(last[k]))));
    }
  }

  @Override
  public List<Contender> contenders() {
    Streams ten = new Streams(settings, ARRIVAL, TenStreams.COLUMNS);
    return List.of(
        new Contender("floor", Contender.FLOOR, streams::floor),
        new Contender("10-columns", NARROW, arena -> into(arena, streams)),
        new Contender("200-columns", Contender.WEFT, arena -> into(arena, ten)));
  }

  private Trial into(Arena arena, Streams layout) {
    RowType type =
        (RowType)
            LogicalTypeParser.parse(
                "ROW<" + Field.ddl(layout.fields) + ">", getClass().getClassLoader());
    List<String> key = layout.key.stream().map(Field::name).toList();
    WideTable table = WideTable.of(TABLE, type, key, List.of(), layout.leftJoin());
    // A stream ends with one update of each key.
    int firstFinal = settings.rows - ARRIVAL.keys(settings.rows);
    Tally tally = new Tally(part);
    streams.declare(arena);
    arena.sink(
        TABLE,
        layout.fields,
        layout.key,
        tally,
        rows -> new HandOverSink(table, new FinalParts(table, firstFinal, rows)));
    return new Trial(streams.inserts(stream -> TABLE), Plan.with(), expected, () -> tally);
  }

  @Override
  public List<Figure> figures() {
    return List.of(Figure.cost("CPU per update", Sample::cpuSeconds, streams.updates()), ownCpu);
  }

  @Override
  public List<Target> targets() {
    return List.of(Target.atMost(ownCpu, NARROW, 1.5));
  }
}
