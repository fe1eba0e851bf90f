package io.weft.lookup;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.feed.Shard;
import io.weft.core.store.Workers;
import io.weft.lookup.History.Item;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import org.apache.flink.table.data.GenericRowData;
import org.awaitility.Awaitility;

/** The promise: every answer is what one commit held, and no later answer is from an older one. */
class CachePropertyTest {
  private static final int SUBTASKS = 3;

  enum Setting {
    IN_MEMORY("full", "64 mb", "1 gb"),
    SPILLING("full", "4 mb", "1 gb"),
    OUTGROWING_BOTH("auto", "4 mb", "1 mb"),
    PARTIAL("partial", "4 mb", "1 gb"),
    SLICES("partial", "64 mb", "1 gb"),
    SLICES_THAT_SPILL("partial", "4 mb", "1 gb"),
    SLICES_THAT_DO_NOT_FIT("auto", "4 mb", "1 mb"),
    UNCACHED("none", "4 mb", "1 gb");

    private final String mode;
    private final String memory;
    private final String disk;

    Setting(String mode, String memory, String disk) {
      this.mode = mode;
      this.memory = memory;
      this.disk = disk;
    }
  }

  @Property(tries = 56, seed = "20270102", shrinking = ShrinkingMode.OFF)
  void answersAsTheTableDidAtOneRecentCommit(
      @ForAll Setting setting, @ForAll boolean byGroup, @ForAll boolean shuffled, @ForAll long seed)
      throws IOException {
    Random random = new Random(seed);
    int column = byGroup ? History.GROUP : History.ID;
    int ids = 10 + random.nextInt(1500);
    try (Fixture fixture = new Fixture()) {
      History table = fixture.table;
      table.sliced = setting.name().startsWith("SLICES");
      commit(table, ids, random);

      LookupSpec spec =
          fixture.plan(
              column,
              shuffled,
              "weft.cache",
              setting.mode,
              "weft.cache.memory",
              setting.memory,
              "weft.cache.disk",
              setting.disk);
      List<Lookup> lookups = new ArrayList<>();
      for (int i = 0; i < SUBTASKS; i++) {
        lookups.add(fixture.open(spec, new Shard(i, SUBTASKS), "job"));
      }
      AtomicBoolean done = new AtomicBoolean();
      Workers.run(
          SUBTASKS + 1,
          worker -> {
            if (worker < SUBTASKS) {
              probe(lookups.get(worker), worker, spec, table, column, ids, done);
              return;
            }
            for (int i = 0; i < 6; i++) {
              table.form = List.of(History.Form.values()).get(random.nextInt(5) % 3);
              commit(table, ids, random);
              if (random.nextBoolean()) {
                awaitCurrent(lookups, table);
              }
            }
            awaitCurrent(lookups, table);
            done.set(true);
          });
    }
  }

  private static void probe(
      Lookup lookup,
      int subtask,
      LookupSpec spec,
      History table,
      int column,
      int ids,
      AtomicBoolean done)
      throws IOException {
    ShardPartitioner partitioner = new ShardPartitioner(spec);
    Random random = new Random(subtask);
    int reached = 0;
    for (int afterwards = 0; afterwards < 100; ) {
      Workers.checkInterrupt();
      boolean atRest = done.get();
      afterwards += atRest ? 1 : 0;
      long key = random.nextInt(random.nextBoolean() ? 10 : ids + 5);
      if (spec.shuffled() && partitioner.partition(GenericRowData.of(key), SUBTASKS) != subtask) {
        continue;
      }
      reached = atRest ? table.commits.size() - 1 : reached;
      List<Item> answer = Fixture.find(lookup, key);
      Set<Item> distinct = new HashSet<>(answer);
      while (reached < table.commits.size()
          && !matches(table.commits.get(reached), column, key).equals(distinct)) {
        reached++;
      }
      assertThat(reached)
          .as("a commit that gives key %d its answer", key)
          .isLessThan(table.commits.size());
      assertThat(answer).hasSameSizeAs(distinct);
    }
  }

  private static Set<Item> matches(Map<Long, Item> commit, int column, long key) {
    return commit.values().stream()
        .filter(item -> item.column(column) == key)
        .collect(Collectors.toSet());
  }

  private static void awaitCurrent(List<Lookup> lookups, History table) {
    Awaitility.await()
        .pollInSameThread()
        .pollInterval(Duration.ofMillis(2))
        .atMost(Duration.ofSeconds(30))
        .until(() ->
            lookups.stream()
                .map(lookup -> lookup.cache.commit())
                .allMatch(commit -> commit == null || commit.id() == table.commits.size() - 1));
  }

  /** Rows are large, so that a table grows past small budgets and shrinks below them again. */
  private static void commit(History table, int ids, Random random) {
    Map<Long, Item> next = new HashMap<>(table.latest());
    int deletesInTen = random.nextInt(8);
    int length = random.nextInt(10_000);
    for (int i = random.nextInt(2 * ids); i >= 0; i--) {
      long id = random.nextInt(ids);
      if (random.nextInt(10) < deletesInTen) {
        next.remove(id);
      } else {
        next.put(
            id, new Item(id, random.nextInt(ids / 4), table.commits.size() + "x".repeat(length)));
      }
    }
    table.commits.add(next);
  }
}
