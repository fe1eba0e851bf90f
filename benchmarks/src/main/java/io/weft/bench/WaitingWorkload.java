package io.weft.bench;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntConsumer;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.flink.table.data.RowData;

/** {@link SteadyFacts} into a join with a Paimon table that lacks some of their keys. */
@SuppressWarnings("NullAway.Init") // Filled by prepare.
abstract class WaitingWorkload implements Workload {
  private static final int WARMUP_DIVISOR = 4;

  final Settings settings;
  final Dimension dimension;
  LakeTable table;
  int[] probes;

  WaitingWorkload(String name, Settings settings) {
    settings.requireOneSubtask(name);
    this.settings = settings;
    dimension = new Dimension(settings, 1);
  }

  static Consumer<Settings> defaults(int delay) {
    return settings -> {
      settings.rows = 1_000_000;
      settings.probesPerRow = 2;
      settings.misses = 1;
      settings.delay = delay;
      settings.window = 5000;
    };
  }

  @Override
  public void prepare(Arena arena) {
    probes = Probes.draw(settings, dimension.keys());
    table = dimension.store(arena, LakeTable.Layout.COMPACTED);
  }

  @Override
  public List<Figure> figures() {
    return List.of(SteadyFacts.RATE, SteadyFacts.PER_FACT);
  }

  Duration delay(Arena arena) {
    return shortened(arena, settings.delay);
  }

  private static Duration shortened(Arena arena, int millis) {
    return Duration.ofMillis(millis).dividedBy(arena.isWarmup() ? WARMUP_DIVISOR : 1);
  }

  static String text(Duration duration) {
    return duration.toMillis() + " ms";
  }

  /** The join in SQL, with these settings in its {@code LOOKUP} hint. */
  Program sql(Arena arena, SteadyFacts facts, String from, Map<String, String> hint) {
    arena.source("probes", dimension.key(), (subtask, parallelism) -> facts);
    arena.sink("joined", dimension.joined(), () -> facts);
    String lookup =
        hint.isEmpty() ? "" : "/*+ LOOKUP('table' = 'r', %s) */".formatted(Arena.options(hint));
    return new Program.Sql(
        dimension.join(lookup, from, List.of()), Plan.with("LookupJoin", "async"));
  }

  static Map<String, String> async(int capacity, boolean ordered) {
    return Map.of(
        "async",
        "true",
        "capacity",
        String.valueOf(capacity),
        "output-mode",
        ordered ? "ordered" : "allow_unordered");
  }

  /**
   * @param due see {@link SteadyFacts#run}
   * @param answer the right result for the number of a new key
   */
  Trial trial(
      Arena arena,
      int[] cycle,
      Function<SteadyFacts, Program> program,
      IntConsumer due,
      IntFunction<RowData> answer) {
    Tally tally = new Tally(dimension.joined());
    SteadyFacts facts =
        new SteadyFacts(new Rows(settings, List.of()), dimension.keys(), cycle, tally.drain());
    return new Trial(
        program.apply(facts),
        () -> {
          int known = dimension.keys();
          Checksum added =
              Checksum.of(
                  dimension.joined(), facts.nextKey() - known, i -> answer.apply(known + i));
          Checksum once = hits(cycle, cycle.length);
          long cycles = facts.sent() / cycle.length;
          return new Checksum(cycles * once.rows(), cycles * once.sum())
              .plus(hits(cycle, facts.sent() % cycle.length))
              .plus(added);
        },
        () -> tally,
        job -> facts.run(job, delay(arena), shortened(arena, settings.window), due, arena::note));
  }

  private Checksum hits(int[] cycle, long count) {
    return Checksum.of(
        dimension.joined(),
        IntStream.of(cycle)
            .limit(count)
            .filter(key -> key < dimension.keys())
            .mapToObj(dimension::match));
  }
}
