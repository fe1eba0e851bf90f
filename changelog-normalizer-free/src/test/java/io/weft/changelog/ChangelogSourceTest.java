package io.weft.changelog;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.configuration.RestartStrategyOptions;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.ProcessFunction;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.Collector;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Phases, rescaling and watermarks, which are the same for every store. */
class ChangelogSourceTest {
  /** Each row as {@code key kind value}, and the watermark at its arrival. */
  private record Seen(int key, String change, long watermark) {}

  private static final List<Seen> SEEN = new CopyOnWriteArrayList<>();

  private final Counting log = new Counting(UUID.randomUUID().toString());

  @Test
  void handsOverAcrossRescalesAndHoldsWatermarksUntilThen(@TempDir Path directory)
      throws Exception {
    AtomicInteger allowed = new AtomicInteger(100);
    Counting.ALLOWED.put(log.id(), allowed);

    JobClient job = start(3, null);
    Awaitility.await().until(() -> SEEN.size() == 400);
    String savepoint = stop(job, directory);
    allowed.set(1000);
    job = start(6, savepoint);
    Awaitility.await()
        .until(() -> List.of(new Counting.At(-1, 1000)).equals(Counting.RELEASED.get(log.id())));
    savepoint = stop(job, directory);
    allowed.set(3000);
    job = start(2, savepoint);
    // The subtask that has no slice must not stall the watermark.
    Awaitility.await()
        .until(() -> allowed.incrementAndGet() > 0 && SEEN.get(SEEN.size() - 1).watermark > 0);
    allowed.set(Integer.MAX_VALUE / 2);
    Awaitility.await().until(() -> SEEN.size() >= 5 * Counting.KEYS);
    job.cancel().get();

    assertThat(
            SEEN.stream()
                .collect(
                    Collectors.groupingBy(
                        Seen::key, Collectors.mapping(Seen::change, Collectors.joining(" ")))))
        .hasSize(Counting.KEYS)
        .allSatisfy((key, changes) -> assertThat(changes).isEqualTo("+I0 -U0 +U1 -U1 +U2"));
    assertThat(SEEN)
        .filteredOn(seen -> seen.change.equals("+I0"))
        .allMatch(seen -> seen.watermark == Long.MIN_VALUE);
  }

  private JobClient start(int parallelism, String savepoint) throws Exception {
    Configuration config =
        new Configuration()
            .set(CheckpointingOptions.CHECKPOINTING_INTERVAL, Duration.ofMillis(50))
            .set(PipelineOptions.AUTO_WATERMARK_INTERVAL, Duration.ofMillis(1))
            .set(RestOptions.BIND_ADDRESS, "localhost")
            .set(RestOptions.BIND_PORT, "0")
            .set(RestartStrategyOptions.RESTART_STRATEGY, "none");
    if (savepoint != null) {
      config.set(StateRecoveryOptions.SAVEPOINT_PATH, savepoint);
    }
    StreamExecutionEnvironment env =
        StreamExecutionEnvironment.createLocalEnvironment(parallelism, config);
    env.fromSource(
            ChangelogSource.of(log),
            WatermarkStrategy.<RowData>forMonotonousTimestamps()
                .withTimestampAssigner((row, time) -> row.getInt(0) + 1),
            "log")
        .uid("log")
        .rebalance()
        .process(new Watcher())
        .setParallelism(1);
    return env.executeAsync();
  }

  private static String stop(JobClient job, Path directory) throws Exception {
    return job.stopWithSavepoint(false, directory.toUri().toString(), SavepointFormatType.CANONICAL)
        .get();
  }

  private static final class Watcher extends ProcessFunction<RowData, Integer> {
    private static final long serialVersionUID = 1L;

    @Override
    public void processElement(RowData row, Context context, Collector<Integer> out) {
      SEEN.add(
          new Seen(
              row.getInt(0),
              row.getRowKind().shortString() + row.getInt(1),
              context.timerService().currentWatermark()));
    }
  }
}
