package io.weft.lookup;

import static io.weft.lookup.Fixture.find;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.core.feed.Shard;
import io.weft.core.store.Allowance;
import io.weft.lookup.History.Item;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.stream.LongStream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LookupTest {
  private static final Item A = new Item(1, 0, "a");
  private static final Item B = new Item(1, 0, "b");

  @AutoClose private final Fixture fixture = new Fixture();
  private final History table = fixture.table;

  LookupTest() throws IOException {}

  @Test
  void l5_refreshesWhileNoProbesArriveAndReloadsNothingForAnEmptyCommit() throws IOException {
    table.put(A);
    Lookup lookup = fixture.open();
    table.put();
    awaitCommit(lookup);
    table.put(B);
    awaitCommit(lookup);

    assertThat(find(lookup, 1)).containsExactly(B);
    assertThat(lookup.cache.stats().snapshots()).isEqualTo(1);
  }

  /** A lookup that has A, and whose load of B waits at the gate. */
  private Lookup openAndHoldAReload() throws Exception {
    table.put(A);
    Lookup lookup = fixture.open();
    table.gate.acquire();
    table.form = History.Form.RESET;
    table.put(B);
    await(table.gate::hasQueuedThreads);
    return lookup;
  }

  @Test
  void l6_lookupsFlowWhileTheTableIsLoadedAgain() throws Exception {
    Lookup lookup = openAndHoldAReload();

    assertThat(find(lookup, 1)).containsExactly(A);
    table.gate.release();
    awaitCommit(lookup);
    assertThat(find(lookup, 1)).containsExactly(B);
  }

  @ParameterizedTest
  @ValueSource(strings = {"full", "partial"})
  void l8_missesLeaveMemoryBounded(String cache) throws IOException {
    table.put(items(10, 1));
    Lookup lookup = fixture.open("weft.cache", cache, "weft.cache.memory", "4 mb");
    CompletableFuture<List<RowData>> last = null;
    for (long key = 10; key < (cache.equals("full") ? 2_000_000 : 30_000); key++) {
      last = lookup.findAsync(GenericRowData.of(key));
    }

    assertThat(last.join()).isEmpty();
    assertThat(Allowance.memoryUsed()).isLessThanOrEqualTo(4 << 20);
    await(() -> lookup.cache.rows() < 5000);
  }

  @Test
  void subtasksShareOneCacheAndJobsDoNot() throws IOException {
    table.put(items(1000, 100));
    LookupSpec spec = fixture.plan(History.ID, false);
    fixture.open(spec, new Shard(0, 4), "job");
    long one = Allowance.memoryUsed();
    for (int i = 1; i < 4; i++) {
      fixture.open(spec, new Shard(i, 4), "job");
    }
    assertThat(Allowance.memoryUsed()).isEqualTo(one);

    fixture.open(spec, Shard.WHOLE, "another job");
    assertThat(Allowance.memoryUsed()).isGreaterThan(one * 3 / 2);
  }

  @Test
  void aShuffledSubtaskHoldsItsShareAndStillAnswersForOthers() throws IOException {
    table.put(items(1000, 1));
    Lookup lookup = fixture.open(fixture.plan(History.ID, true), new Shard(1, 4), "job");

    assertThat(lookup.cache.rows()).isBetween(200L, 300L);
    for (long id = 0; id < 1000; id++) {
      assertThat(find(lookup, id)).hasSize(1);
    }
  }

  @Test
  void readLatestCoversTheKeysOfOtherShards() throws IOException {
    table.put(items(20, 1));
    LookupSpec spec =
        fixture.plan(History.ID, true, "weft.refresh-interval", "1 h", "weft.read-latest", "true");
    Lookup lookup = fixture.open(spec, new Shard(1, 4), "job");
    for (int length = 2; length <= 3; length++) {
      table.put(items(20, length));
      for (long id = 0; id < 20; id++) {
        assertThat(find(lookup, id).getFirst().text()).hasSize(length);
      }
    }
  }

  @Test
  void aShardsBatchOfProbesSeesOneCommit() throws IOException {
    LookupSpec spec = fixture.plan(History.ID, true);
    Lookup lookup = fixture.open(spec, new Shard(1, 4), "job");
    ShardPartitioner shards = new ShardPartitioner(spec);
    RowData[] probes = LongStream.range(0, 20).mapToObj(GenericRowData::of).toArray(RowData[]::new);
    lookup.search(probes, probes.length);
    table.put(items(20, 1));
    awaitCommit(lookup);

    for (int at = 0; at < probes.length; at++) {
      assertThat(lookup.found(at, probes[at]))
          .hasSize(shards.partition(probes[at], 4) == 1 ? 0 : 1);
    }
  }

  @Test
  void aSubtaskThatAttachesSeesWhatWasCommittedBefore() throws IOException {
    table.put(A);
    Lookup first = fixture.open("weft.refresh-interval", "1 h");
    table.put(B);
    assertThat(find(first, 1)).containsExactly(A);

    assertThat(find(fixture.open("weft.refresh-interval", "1 h"), 1)).containsExactly(B);
  }

  @Test
  void keepsTheLastVersionUntilMaxStalenessAndRecovers() throws IOException {
    table.put(A);
    Lookup lookup = fixture.open("weft.max-staleness", "1 h");
    table.down = true;
    table.put(B);
    await(() -> lookup.cache.stats().failures() > 1);
    assertThat(find(lookup, 1)).containsExactly(A);

    fixture.skip(Duration.ofMinutes(61));
    Awaitility.await()
        .untilAsserted(() ->
            assertThatThrownBy(() -> find(lookup, 1))
                .hasMessageContainingAll("for 1 h", "'weft.max-staleness'", "The store is down."));
    table.down = false;
    fixture.skip(Duration.ofMinutes(61));
    Awaitility.await().ignoreExceptions().until(() -> find(lookup, 1).contains(B));
  }

  @Test
  void aRefreshThatHangsEndsTheLastVersionToo() throws Exception {
    Lookup lookup = openAndHoldAReload();
    assertThat(find(lookup, 1)).containsExactly(A);

    fixture.skip(Duration.ofMinutes(11));
    Awaitility.await()
        .untilAsserted(() ->
            assertThatThrownBy(() -> find(lookup, 1))
                .hasMessageContainingAll("for 10 min", "'weft.max-staleness'", "has not ended"));
    table.gate.release();
    Awaitility.await().ignoreExceptions().until(() -> find(lookup, 1).contains(B));
  }

  @Test
  void aFirstLoadThatKeepsFailingFailsWithItsCause() {
    table.down = true;

    assertThatThrownBy(() -> fixture.open("lookup.max-retries", "1"))
        .hasMessageContainingAll("Cannot load items", "The store is down.");
  }

  @Test
  void aFirstLoadCanBeCancelled() throws Exception {
    table.put(A);
    table.gate.acquire();
    FutureTask<Lookup> opening = new FutureTask<>(fixture::open);
    Thread task = new Thread(opening);
    task.start();
    await(table.gate::hasQueuedThreads);

    task.interrupt();

    assertThatThrownBy(opening::get).hasCauseInstanceOf(InterruptedIOException.class);
  }

  @Test
  void spillsAsItGrowsAndReturnsToMemoryAfterAnOverwrite() throws IOException {
    table.put(items(100, 1000));
    Lookup lookup = fixture.open("weft.cache", "full", "weft.cache.memory", "16 mb");
    assertThat(lookup.cache.diskBytes()).isZero();

    table.put(items(5000, 4000));
    awaitCommit(lookup);
    assertThat(lookup.cache.diskBytes()).isGreaterThan(20_000_000);
    assertThat(find(lookup, 4999)).hasSize(1);

    // Both versions fit one at a time, but not side by side.
    table.form = History.Form.RESET;
    for (int length : new int[] {1600, 1601}) {
      table.put(items(5000, length));
      awaitCommit(lookup);
      await(() -> lookup.cache.diskBytes() == 0);
      assertThat(find(lookup, 4999).get(0).text()).hasSize(length);
    }
  }

  @Test
  void reclaimsTheDiskOfDeletedRows() throws IOException {
    table.put(items(5000, 4000));
    Lookup lookup = fixture.open("weft.cache", "full", "weft.cache.memory", "4 mb");
    assertThat(lookup.cache.diskBytes()).isGreaterThan(20_000_000);

    Map<Long, Item> few = new HashMap<>(table.latest());
    few.keySet().removeIf(id -> id >= 1500);
    table.commits.add(few);

    await(() -> lookup.cache.stats().snapshots() == 2 && lookup.cache.diskBytes() < 10_000_000);
    assertThat(find(lookup, 1499)).hasSize(1);
  }

  @Test
  void movesToMemoryWhenAnotherShardHasLeftRoom() throws IOException {
    table.put(items(5000, 4000));
    LookupSpec spec =
        fixture.plan(History.ID, true, "weft.cache", "full", "weft.cache.memory", "40 mb");
    Lookup whole = fixture.open(spec, Shard.WHOLE, "job");
    Lookup crowded = fixture.open(spec, new Shard(0, 2), "job");
    Lookup other = fixture.open(spec, new Shard(1, 2), "job");
    assertThat(other.cache.diskBytes()).isPositive();

    whole.close();
    crowded.close();

    await(() -> other.cache.diskBytes() == 0);
  }

  @Test
  void concurrentMissesShareOneReadWhichAChangeKeepsOutOfTheCache() throws Exception {
    table.put(A);
    Lookup lookup = fixture.open("weft.cache", "partial");
    table.gate.acquire();
    var first = lookup.findAsync(GenericRowData.of(1L));
    var second = lookup.findAsync(GenericRowData.of(1L));
    await(table.gate::hasQueuedThreads);
    table.put(B);
    awaitCommit(lookup);
    table.gate.release();

    assertThat(first.join()).map(Item::of).containsExactly(A);
    assertThat(second.join()).map(Item::of).containsExactly(A);
    assertThat(table.keysRead).hasValue(1);
    assertThat(find(lookup, 1)).containsExactly(B);
  }

  @Test
  void aChangeInvalidatesOnlyItsKeys() throws IOException {
    table.put(A, new Item(2, 0, "x"));
    Lookup lookup = fixture.open("weft.cache", "partial");
    find(lookup, 1);
    find(lookup, 2);
    for (Item change : List.of(B, A, B)) {
      table.put(change);
      awaitCommit(lookup);
    }

    assertThat(find(lookup, 1)).containsExactly(B);
    assertThat(find(lookup, 2)).hasSize(1);
    assertThat(table.keysRead).hasValue(3);
  }

  @Test
  void honoursFlinksPartialCacheOptions() throws IOException {
    table.put(items(100, 1));
    Lookup lookup =
        fixture.open(
            "lookup.cache", "PARTIAL",
            "lookup.partial-cache.max-rows", "10",
            "lookup.partial-cache.cache-missing-key", "false",
            "lookup.partial-cache.expire-after-write", "1 h");
    find(lookup, -1);
    find(lookup, -1);
    find(lookup, 1);
    assertThat(table.keysRead).hasValue(3);

    awaitIdleReaders();
    fixture.skip(Duration.ofMinutes(50));
    assertThat(find(lookup, 1)).hasSize(1);
    await(() -> table.keysRead.get() == 4);
    assertThat(lookup.misses.getCount()).as("the refresh ran ahead of a hit").isEqualTo(3);

    for (long id = 0; id < 100; id++) {
      find(lookup, id);
    }
    await(() -> lookup.cache.rows() <= 10);
  }

  @Test
  void anEntryThatIsHitOutlivesExpireAfterAccessAndOneThatIsNotExpires() throws IOException {
    table.put(items(2, 1));
    Lookup lookup =
        fixture.open("weft.cache", "partial", "lookup.partial-cache.expire-after-access", "1 h");
    find(lookup, 0);
    find(lookup, 1);
    awaitIdleReaders();
    for (int i = 0; i < 3; i++) {
      fixture.skip(Duration.ofMinutes(40));
      find(lookup, 0);
    }
    assertThat(table.keysRead).hasValue(2);

    find(lookup, 1);
    assertThat(table.keysRead).hasValue(3);
  }

  /** Caffeine dates an entry on the reader's thread, after the lookup has its answer. */
  private static void awaitIdleReaders() {
    await(() ->
        Thread.getAllStackTraces().entrySet().stream()
            .filter(thread -> thread.getKey().getName().startsWith("weft-read"))
            .allMatch(thread ->
                Arrays.stream(thread.getValue())
                    .anyMatch(frame -> frame.getMethodName().equals("take"))));
  }

  private static Item[] items(int count, int length) {
    return LongStream.range(0, count)
        .mapToObj(id -> new Item(id, 0, "x".repeat(length)))
        .toArray(Item[]::new);
  }

  private void awaitCommit(Lookup lookup) {
    await(() -> lookup.cache.commit().id() == table.commits.size() - 1);
  }

  private static void await(Callable<Boolean> condition) {
    Awaitility.await()
        .pollInterval(Duration.ofMillis(5))
        .atMost(Duration.ofSeconds(30))
        .until(condition);
  }
}
