package io.weft.changelog;

import io.weft.core.port.ChangeLog;
import io.weft.core.store.Workers;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.RichSourceReaderContext;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SourceOutput;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.streaming.api.operators.StreamingRuntimeContext;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/**
 * One subtask's share of a changelog. Rows and positions advance together, a batch at a time, so no
 * barrier parts a {@code -U} from its {@code +U}.
 *
 * <p>Flink gives a subtask the least watermark of its outputs. All rows go through one, and a
 * second, silent one holds the watermark back for as long as the snapshot is being read.
 */
final class Reader<P> implements SourceReader<RowData, Slice<P>> {
  private static final String ROWS = "changes";
  private static final int BATCHES_AHEAD = 16;

  private final ChangeLog<P> log;
  private final RichSourceReaderContext context;
  private final SimpleVersionedSerializer<Phase<P>> format;
  private final Handover<Run.Batch> handover = new Handover<>(BATCHES_AHEAD);
  private final List<Run<P>> runs = new ArrayList<>();
  private final List<Thread> threads = new ArrayList<>();

  /** Whether the coordinator has said that this reader has all its slices. */
  private boolean assigned;

  private boolean ended;
  private boolean holding;
  private @Nullable SourceOutput<RowData> rows;

  Reader(ChangeLog<P> log, RichSourceReaderContext context) {
    this.log = log;
    this.context = context;
    this.format = new SliceFormat<>(log.positions()).phases();
  }

  @Override
  public void start() {
    Configuration job =
        ((StreamingRuntimeContext) context.getRuntimeContext()).getJobConfiguration();
    boolean checkpointed = CheckpointingOptions.isCheckpointingEnabled(job);
    boolean aligned = checkpointed && !CheckpointingOptions.isUnalignedCheckpointEnabled(job);
    context.sendSourceEventToCoordinator(
        new Events.Started(
            new ChangeLog.Readers(context.currentParallelism(), checkpointed, aligned)));
  }

  @Override
  public void addSplits(List<Slice<P>> slices) {
    slices.stream()
        .sorted(Comparator.comparingInt(Slice::index))
        .collect(Collectors.groupingBy(slice -> Map.entry(slice.phase(), slice.ended())))
        .forEach((kind, together) -> {
          Run<P> run = new Run<>(together, log.type(), handover, context.getRuntimeContext());
          runs.add(run);
          if (!kind.getValue()) {
            threads.add(
                Workers.start(
                    "weft-changelog " + log.name() + " #" + context.getIndexOfSubtask(),
                    () -> run.read(log)));
          }
        });
    // Flink has made the output of the slices' id.
    holding = true;
    handover.wake();
  }

  @Override
  public void handleSourceEvents(SourceEvent event) {
    runs.removeIf(run -> run.phase() < ((Events.Assigned) event).phase());
    assigned = true;
    handover.wake();
  }

  @Override
  public InputStatus pollNext(ReaderOutput<RowData> output) throws Exception {
    steerWatermarks(output);
    Run.Batch batch = handover.poll();
    if (batch == null) {
      return ended ? InputStatus.END_OF_INPUT : InputStatus.NOTHING_AVAILABLE;
    }
    if (rows == null) {
      rows = output.createOutputForSplit(ROWS);
    }
    batch.rows().forEach(rows::collect);
    batch.then().run();
    return InputStatus.MORE_AVAILABLE;
  }

  private void steerWatermarks(ReaderOutput<RowData> output) {
    boolean idle = assigned && runs.isEmpty();
    if (idle && rows != null) {
      // First, or its watermark would make the subtask active again.
      output.releaseOutputForSplit(ROWS);
      rows = null;
    }
    if (holding && runs.stream().noneMatch(Run::holdsWatermarks)) {
      output.releaseOutputForSplit(Slice.ID);
      holding = false;
    }
    if (idle) {
      output.markIdle();
    }
  }

  @Override
  public CompletableFuture<Void> isAvailable() {
    return handover.available();
  }

  @Override
  public List<Slice<P>> snapshotState(long checkpoint) {
    return runs.stream().flatMap(run -> run.snapshot(checkpoint).stream()).toList();
  }

  @Override
  public void notifyCheckpointComplete(long checkpoint) throws IOException {
    for (Run<P> run : runs) {
      Phase<P> slices = new Phase<>(run.phase(), false, run.complete(checkpoint));
      context.sendSourceEventToCoordinator(new Events.Checkpointed(format.serialize(slices)));
    }
  }

  @Override
  public void notifyCheckpointAborted(long checkpoint) {
    runs.forEach(run -> run.abort(checkpoint));
  }

  @Override
  public void notifyNoMoreSplits() {
    ended = true;
    handover.wake();
  }

  /** Needs nothing: with one watermark, Flink's pausing of the whole reader is the alignment. */
  @Override
  public void pauseOrResumeSplits(Collection<String> pause, Collection<String> resume) {}

  @Override
  public void close() {
    Workers.stop(threads);
  }
}
