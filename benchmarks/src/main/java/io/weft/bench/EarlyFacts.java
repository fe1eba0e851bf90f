package io.weft.bench;

import io.weft.api.LookupTable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.table.api.bridge.java.internal.StreamTableEnvironmentImpl;
import org.apache.flink.table.data.RowData;

/** Some facts have a new key, whose row is committed a delay after they were sent. */
final class EarlyFacts extends WaitingWorkload {
  private static final String NONE = "no early facts";

  /** Both sides look for commits so many times in a delay: by default, each second. */
  private static final int REFRESHES = 5;

  /** A setting of Paimon's lookup under Flink's retry hint. */
  private record Retry(String name, int capacity, int triesPerDelay, int threads) {}

  private static final List<Retry> RETRIES =
      List.of(
          new Retry("paimon-2000", 2000, 3, 1),
          new Retry("paimon-20000", 20_000, 3, 1),
          new Retry("paimon-20000-seldom", 20_000, 1, 1),
          new Retry("paimon-20000-16-threads", 20_000, 3, 16));

  EarlyFacts(Settings settings) {
    super("early", settings);
  }

  @Override
  public String title() {
    return String.format(
        Locale.ROOT,
        "Lookup with %d %% of the facts %,d ms early: %s",
        settings.misses,
        settings.delay,
        dimension);
  }

  @Override
  public List<Contender> contenders() {
    Map<String, String> roomy = Map.of("weft.wait-for-match.max-rows", "1000000");
    List<Contender> contenders = new ArrayList<>();
    contenders.add(new Contender("weft-none", NONE, arena -> weft(arena, known(), Map.of())));
    contenders.add(new Contender("weft", Contender.WEFT, arena -> weft(arena, probes, Map.of())));
    contenders.add(
        new Contender("weft-roomy", Contender.WEFT, arena -> weft(arena, probes, roomy)));
    for (Retry retry : RETRIES) {
      contenders.add(new Contender(retry.name(), PaimonCache.ANY, arena -> paimon(arena, retry)));
    }
    return contenders;
  }

  private int[] known() {
    return IntStream.of(probes).map(probe -> probe % dimension.keys()).toArray();
  }

  private Trial weft(Arena arena, int[] cycle, Map<String, String> options) {
    LakeTable copy = table.copy(arena);
    Duration delay = delay(arena);
    Map<String, String> all = new HashMap<>(options);
    all.put("weft.wait-for-match", text(patience(delay)));
    all.put("weft.refresh-interval", text(delay.dividedBy(REFRESHES)));
    StreamJoin join = new StreamJoin(dimension, dimension.key());
    Function<SteadyFacts, Program> program =
        facts -> {
          StreamTableEnvironmentImpl tables = arena.session().tables();
          LookupTable rows = copy.lookUp(arena, tables, all);
          DataStream<RowData> stream =
              arena.stream(tables.execEnv(), dimension.key(), (subtask, parallelism) -> facts);
          return arena.drain(join.apply(join.on(rows, stream)), () -> facts);
        };
    return trial(arena, cycle, program, writer(copy), dimension::match);
  }

  private Trial paimon(Arena arena, Retry retry) {
    LakeTable copy = table.copy(arena);
    Duration delay = delay(arena);
    Map<String, String> options = PaimonCache.MEMORY.roomy(settings);
    options.put("lookup.async", "true");
    options.put("lookup.async-thread-number", String.valueOf(retry.threads()));
    options.put("lookup.continuous.discovery-interval", text(delay.dividedBy(REFRESHES)));
    // The last try of a delay comes when the commit and the refresh are over.
    Duration pause = delay.multipliedBy(4).dividedBy(3L * retry.triesPerDelay());
    Map<String, String> hint = new HashMap<>(async(retry.capacity(), false));
    hint.put("retry-predicate", "lookup_miss");
    hint.put("retry-strategy", "fixed_delay");
    hint.put("fixed-delay", text(pause));
    hint.put("max-attempts", String.valueOf(patience(delay).dividedBy(pause)));
    return trial(
        arena,
        probes,
        facts -> sql(arena, facts, copy.open(arena, "paimon", options), hint),
        writer(copy),
        dimension::match);
  }

  private static Duration patience(Duration delay) {
    return delay.multipliedBy(2).plusSeconds(30);
  }

  /** Commits the rows below each key number that it is given. */
  private IntConsumer writer(LakeTable copy) {
    AtomicInteger written = new AtomicInteger(dimension.keys());
    return end -> {
      int first = written.getAndSet(end);
      if (end > first) {
        copy.commit(copy.stage(false, end - first, i -> dimension.row(first + i, 0)));
      }
    };
  }

  @Override
  public List<Target> targets() {
    Target none = Target.lower(SteadyFacts.PER_FACT, NONE, 0.8);
    Target paimon = Target.lower(SteadyFacts.PER_FACT, PaimonCache.ANY, 10);
    return List.of(
        none.of("weft"), none.of("weft-roomy"), paimon.of("weft"), paimon.of("weft-roomy"));
  }
}
