package io.weft.lookup;

import static io.weft.lookup.Fixture.find;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.core.store.Allowance;
import io.weft.lookup.History.Item;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.LongStream;
import org.apache.flink.table.data.GenericRowData;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A partial cache over a store that can read slices: four of them, by the rest of the id. */
class SlicesTest {
  @AutoClose private final Fixture fixture = new Fixture();
  private final History table = fixture.table;

  SlicesTest() throws IOException {
    table.sliced = true;
  }

  @Test
  void loadsOnlyTheSliceThatIsInDemand() throws IOException {
    fill(1000, 1);
    Lookup lookup = fixture.open("weft.cache", "partial");
    assertThat(lookup.cache.rows()).isZero();

    for (long id = 0; id < 2000; id += 4) {
      assertThat(find(lookup, id)).hasSize(id < 1000 ? 1 : 0);
    }
    assertThat(find(lookup, 1)).hasSize(1);

    assertThat(table.keysRead).hasValue(4);
    assertThat(lookup.cache.rows()).isEqualTo(250 + 4);
  }

  @Test
  void keepsToKeysUnderALimitOnRows() throws IOException {
    fill(100, 1);
    Lookup lookup = fixture.open("weft.cache", "partial", "lookup.partial-cache.max-rows", "50");

    for (long id = 0; id < 100; id++) {
      find(lookup, id);
    }

    assertThat(table.keysRead).hasValue(100);
  }

  @ParameterizedTest
  @EnumSource(History.Form.class)
  void aSliceFollowsTheTable(History.Form form) throws IOException {
    fill(100, 1);
    Lookup lookup = fixture.open("weft.cache", "partial");
    touch(lookup, 0);
    table.form = form;
    Item changed = new Item(40, 0, "changed");
    Map<Long, Item> next = new HashMap<>(table.latest());
    next.putAll(Map.of(40L, changed, 41L, new Item(41, 0, "elsewhere")));
    next.remove(44L);
    table.commits.add(next);
    awaitRefresh(lookup);
    int readBefore = table.keysRead.get();

    assertThat(find(lookup, 40)).containsExactly(changed);
    assertThat(find(lookup, 44)).isEmpty();
    assertThat(readBefore).isEqualTo(form == History.Form.KEYS ? 3 + 2 : 3);
    assertThat(table.keysRead).hasValue(readBefore + (form == History.Form.RESET ? 2 : 0));
  }

  @Test
  void anIdleSliceGivesWayToOneThatHasNoRoom() throws IOException {
    fill(4000, 2500);
    Lookup lookup =
        fixture.open(
            "weft.cache", "partial", "weft.cache.memory", "6 mb", "weft.cache.disk", "1 kb");
    touch(lookup, 0);
    Awaitility.await().until(() -> !isLoading());
    touch(lookup, 1);
    assertThat(isLocal(lookup, 400)).isTrue();
    assertThat(isLocal(lookup, 401)).isFalse();

    awaitRefresh(lookup);
    fixture.skip(Duration.ofMinutes(2));
    awaitRefresh(lookup);
    long[] id = {501};
    Awaitility.await().pollInterval(Duration.ofMillis(1)).until(() -> isLocal(lookup, id[0] += 4));

    assertThat(isLocal(lookup, 3001)).isTrue();
    assertThat(isLocal(lookup, 3000)).isFalse();
    assertThat(Allowance.memoryUsed()).isLessThanOrEqualTo(6 << 20);
  }

  @Test
  void aLoadThatFailsIsNoMiss() throws IOException {
    fill(100, 1);
    Lookup lookup = fixture.open("weft.cache", "partial", "lookup.max-retries", "0");
    for (long id = 0; id < 12; id += 4) {
      find(lookup, id);
    }
    table.down = true;

    assertThatThrownBy(() -> find(lookup, 12)).hasMessageContaining("The store is down.");
  }

  @Test
  void closingEndsALoad() throws Exception {
    fill(100, 1);
    Lookup lookup = fixture.open("weft.cache", "partial");
    for (long id = 0; id < 12; id += 4) {
      find(lookup, id);
    }
    table.gate.acquire();
    var waiting = lookup.findAsync(GenericRowData.of(12L));
    Awaitility.await().until(table.gate::hasQueuedThreads);

    lookup.close();

    assertThat(waiting).isCompletedExceptionally();
  }

  private void fill(int count, int length) {
    table.put(
        LongStream.range(0, count)
            .mapToObj(id -> new Item(id, 0, "x".repeat(length)))
            .toArray(Item[]::new));
  }

  private static void touch(Lookup lookup, int slice) throws IOException {
    for (long id = slice; id < 16; id += 4) {
      assertThat(find(lookup, id)).hasSize(1);
    }
  }

  private boolean isLocal(Lookup lookup, long id) throws IOException {
    int before = table.keysRead.get();
    assertThat(find(lookup, id)).hasSize(1);
    return table.keysRead.get() == before;
  }

  private static boolean isLoading() {
    return Thread.getAllStackTraces().keySet().stream()
        .anyMatch(thread -> thread.getName().startsWith("weft-load"));
  }

  private static void awaitRefresh(Lookup lookup) {
    lookup.cache.refreshed().join();
  }
}
