package io.weft.lookup.cache;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.weft.core.row.Key;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;
import org.apache.flink.table.data.GenericRowData;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(20)
class BacklogTest {
  private final AtomicLong clock = new AtomicLong();
  private Backlog backlog = new Backlog(2, Duration.ofMillis(20), System::nanoTime);

  @Test
  void oneBatchTakesAllKeysAndAnswersEveryLookupOfEach() throws InterruptedException {
    List<CompletableFuture<Answer>> lookups = List.of(add(3), add(1), add(3), add(2));

    Map<Key, Backlog.Request> batch = backlog.take();
    backlog.complete(batch);

    assertThat(keys(batch)).containsExactly(3L, 1L, 2L);
    assertThat(lookups).allMatch(CompletableFuture::isDone);
  }

  @Test
  void aKeyThatIsBeingReadWaitsForAReadOfItsOwn() throws InterruptedException {
    var unused = add(1);
    Map<Key, Backlog.Request> first = backlog.take();
    CompletableFuture<Answer> later = add(1);
    unused = add(2);

    assertThat(keys(backlog.take())).containsExactly(2L);
    backlog.complete(first);
    backlog.release(first);

    assertThat(later).isNotDone();
    assertThat(keys(backlog.take())).containsExactly(1L);
  }

  @Test
  void aFewKeysWaitForTheReadThatHasBegunButManyDoNot() throws Exception {
    backlog = new Backlog(2, Duration.ofHours(1), clock::get);
    var _ = add(0);
    backlog.take();
    var _ = add(1);
    FutureTask<Map<Key, Backlog.Request>> second = new FutureTask<>(backlog::take);
    Thread reader = Thread.ofPlatform().daemon().start(second);
    await().until(() -> reader.getState() == Thread.State.TIMED_WAITING);

    var _ = LongStream.rangeClosed(2, 50).mapToObj(this::add).toList();

    assertThat(second.get(1, TimeUnit.MINUTES)).hasSize(50);
  }

  @Test
  void aSingleReaderWaitsForTheKeysThatReplaceThoseItHasAnswered() throws Exception {
    backlog = new Backlog(1, Duration.ZERO, clock::get);
    var _ = List.of(add(0), add(1));
    Map<Key, Backlog.Request> first = backlog.take();
    var _ = add(2);
    clock.addAndGet(Duration.ofHours(8).toNanos());
    backlog.complete(first);
    backlog.release(first);
    FutureTask<Map<Key, Backlog.Request>> second = new FutureTask<>(backlog::take);
    Thread reader = Thread.ofPlatform().daemon().start(second);
    await().until(() -> reader.getState() == Thread.State.TIMED_WAITING);

    var _ = List.of(add(3), add(4));

    assertThat(keys(second.get())).containsExactly(2L, 3L, 4L);
    backlog.complete(second.get());
    backlog.release(second.get());
    var _ = add(5);
    assertThat(keys(backlog.take())).as("after a read that took no time").containsExactly(5L);
  }

  @Test
  void readersShareManyKeysEvenly() throws InterruptedException {
    var _ = LongStream.range(0, 300).mapToObj(this::add).toList();

    assertThat(keys(backlog.take())).hasSize(150).startsWith(0L);
    assertThat(keys(backlog.take())).hasSize(150).startsWith(150L);
  }

  @Test
  void aBatchIsBoundedAndClearingFindsEveryRequest() throws InterruptedException {
    List<CompletableFuture<Answer>> lookups =
        LongStream.range(0, 20_005).mapToObj(this::add).toList();

    assertThat(backlog.take()).hasSize(10_000);
    backlog.clear().forEach(request -> request.fail(new StoreReads.Closed()));

    assertThat(lookups).allMatch(CompletableFuture::isCompletedExceptionally);
  }

  private CompletableFuture<Answer> add(long value) {
    Key key = new Key();
    key.add(value);
    return backlog.add(new Probe(key, GenericRowData.of(value)));
  }

  private static List<Long> keys(Map<Key, Backlog.Request> batch) {
    return batch.keySet().stream().map(key -> key.word(0)).toList();
  }
}
