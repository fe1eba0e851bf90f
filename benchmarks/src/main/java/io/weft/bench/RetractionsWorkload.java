package io.weft.bench;

import io.weft.api.TableJoin;
import io.weft.cli.Job;
import io.weft.cli.local.Drain;
import io.weft.cli.local.Feed;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.api.bridge.java.internal.StreamTableEnvironmentImpl;
import org.apache.flink.table.data.RowData;

/**
 * {@link UpdatingFacts} into a lookup join whose retractions carry what their inserts were given.
 */
@SuppressWarnings("NullAway.Init") // Filled by prepare.
final class RetractionsWorkload implements Workload {
  private static final String STREAM = "weft-stream";
  private static final String TABLE = "weft-table";

  /** Makes a contender's job from its table, its input and its output. */
  private interface Join {
    Program make(Arena arena, LakeTable table, Feed changes, Drain output);
  }

  private final Settings settings;
  private final Dimension dimension;
  private final int count;
  private final Figure perChange;
  private UpdatingFacts facts;
  private StreamJoin streamJoin;
  private LakeTable original;
  private LakeTable.Staged upsert;

  RetractionsWorkload(Settings settings) {
    settings.requireOneSubtask("retractions");
    this.settings = settings;
    dimension = new Dimension(settings, 1);
    count = Probes.count(settings, dimension.keys());
    perChange = Figure.cost("per change", Sample::steadySeconds, UpdatingFacts.changes(count));
  }

  @Override
  public String title() {
    return String.format(
        Locale.ROOT,
        "Exact retractions: %,d changes to %,d facts; %s",
        UpdatingFacts.changes(count),
        count,
        dimension);
  }

  @Override
  public List<Contender> contenders() {
    List<Contender> contenders = new ArrayList<>();
    contenders.add(new Contender(STREAM, Contender.WEFT, arena -> trial(arena, this::stream)));
    contenders.add(new Contender(TABLE, Contender.WEFT, arena -> trial(arena, this::tableApi)));
    for (PaimonCache mode : PaimonCache.values()) {
      contenders.add(
          new Contender(mode.contender(), mode.side(), arena -> trial(arena, resolved(mode))));
    }
    return contenders;
  }

  @Override
  public void prepare(Arena arena) {
    facts = new UpdatingFacts(settings, dimension, count);
    streamJoin = new StreamJoin(dimension, facts.fields());
    original =
        dimension.store(arena, arena.directory().resolve("warehouse"), LakeTable.Layout.COMPACTED);
    int oneIn = UpdatingFacts.CHANGED_ONE_IN;
    upsert =
        original.stage(false, (dimension.rows() - 1) / oneIn + 1, i -> dimension.row(i * oneIn, 1));
  }

  private Trial trial(Arena arena, Join join) {
    if (!settings.overrides.containsKey("state.backend.type")) {
      arena.useRocksDb();
    }
    LakeTable table = original.copy(arena);
    UpdatingFacts sent =
        arena.isWarmup() ? new UpdatingFacts(settings, dimension, count / 5 + 1) : facts;
    Checksum expected = sent.joined(streamJoin.joined());
    Watch output = Watch.table(streamJoin.joined());
    output.expect(expected);
    Program program = join.make(arena, table, sent.feed(() -> table.commit(upsert)), output);
    return new Trial(program, () -> expected, output::tally, Job::await);
  }

  private Program stream(Arena arena, LakeTable table, Feed changes, Drain output) {
    StreamTableEnvironmentImpl tables = arena.session().tables();
    int id = facts.fields().indexOf(UpdatingFacts.ID);
    DataStream<RowData> input = arena.stream(tables.execEnv(), facts.fields(), changes);
    return arena.drain(
        streamJoin.apply(
            streamJoin
                .on(table.lookUp(arena, tables, Map.of()), input)
                .changes(fact -> fact.getLong(id), RowData::getRowKind)),
        () -> output);
  }

  private Program tableApi(Arena arena, LakeTable table, Feed changes, Drain output) {
    declare(arena, changes, output);
    StreamTableEnvironmentImpl tables = arena.session().tables();
    Table input =
        tables.sqlQuery("SELECT %s FROM facts".formatted(Field.names("", facts.fields())));

    TableJoin join = streamJoin.select(table.lookUp(arena, tables, Map.of())).join(tables, input);
    for (Field key : dimension.key()) {
      join = join.on(key.name(), key.name());
    }
    Table joined = join.identifiedBy(UpdatingFacts.ID.name()).toTable();

    return new Program.TableApi(joined.insertInto("joined"), Plan.with());
  }

  private Join resolved(PaimonCache mode) {
    return (arena, table, changes, output) -> {
      declare(arena, changes, output);
      arena.session().set("table.optimizer.non-deterministic-update.strategy", "TRY_RESOLVE");
      Map<String, String> options = mode.roomy(settings);
      options.put("lookup.continuous.discovery-interval", "1 s");
      String sql =
          """
          INSERT INTO joined SELECT %s, %s
          FROM facts AS l JOIN %s FOR SYSTEM_TIME AS OF l.proc AS r ON %s
          """
              .formatted(
                  Field.names("l.", facts.fields()),
                  Field.names("r.", dimension.selected()),
                  table.open(arena, "paimon", options),
                  Field.equal(dimension.key()));
      return new Program.Sql(sql, Plan.with("LookupJoin", "upsertMaterialize"));
    };
  }

  private void declare(Arena arena, Feed changes, Drain output) {
    arena.changes("facts", facts.fields(), UpdatingFacts.ID, changes);
    arena.sink("joined", streamJoin.joined(), () -> output);
  }

  @Override
  public List<Figure> figures() {
    return List.of(Figure.rate("changes", UpdatingFacts.changes(count)), perChange);
  }

  @Override
  public List<Target> targets() {
    Target twice = Target.lower(perChange, PaimonCache.ANY, 2);
    return List.of(twice.of(STREAM), twice.of(TABLE));
  }
}
