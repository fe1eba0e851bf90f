package io.weft.cli.local;

import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.api.connector.source.lib.NumberSequenceSource;
import org.apache.flink.api.connector.source.lib.NumberSequenceSource.NumberSequenceSplit;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.table.data.RowData;

/** A feed as a Flink source. Readers know their own share, so the borrowed splits go unused. */
final class FeedSource
    implements Source<RowData, NumberSequenceSplit, Collection<NumberSequenceSplit>> {
  private static final long serialVersionUID = 1;

  /** Few enough that a checkpoint never waits long behind a slow operator in the chain. */
  private static final int ROWS_PER_POLL = 64;

  private static final int IDLE_MILLIS = 5;

  private final NumberSequenceSource splits = new NumberSequenceSource(0, 0);
  private final Shared<Feed> feed;

  FeedSource(Shared<Feed> feed) {
    this.feed = feed;
  }

  @Override
  public Boundedness getBoundedness() {
    return Boundedness.BOUNDED;
  }

  @Override
  public SourceReader<RowData, NumberSequenceSplit> createReader(SourceReaderContext context) {
    return new Reader(feed.get().open(context.getIndexOfSubtask(), context.currentParallelism()));
  }

  @Override
  public SplitEnumerator<NumberSequenceSplit, Collection<NumberSequenceSplit>> createEnumerator(
      SplitEnumeratorContext<NumberSequenceSplit> context) {
    return splits.restoreEnumerator(context, List.of());
  }

  @Override
  public SplitEnumerator<NumberSequenceSplit, Collection<NumberSequenceSplit>> restoreEnumerator(
      SplitEnumeratorContext<NumberSequenceSplit> context, Collection<NumberSequenceSplit> state) {
    throw new UnsupportedOperationException("Cannot restore a local table: it keeps no position.");
  }

  @Override
  public SimpleVersionedSerializer<NumberSequenceSplit> getSplitSerializer() {
    return splits.getSplitSerializer();
  }

  @Override
  public SimpleVersionedSerializer<Collection<NumberSequenceSplit>>
      getEnumeratorCheckpointSerializer() {
    return splits.getEnumeratorCheckpointSerializer();
  }

  private record Reader(Feed.Reader rows) implements SourceReader<RowData, NumberSequenceSplit> {
    @Override
    public InputStatus pollNext(ReaderOutput<RowData> output) {
      Consumer<RowData> out = output::collect;
      InputStatus status = InputStatus.MORE_AVAILABLE;
      for (int i = 0; i < ROWS_PER_POLL && status == InputStatus.MORE_AVAILABLE; i++) {
        status = rows.poll(out);
      }
      return status;
    }

    @Override
    public CompletableFuture<Void> isAvailable() {
      return new CompletableFuture<Void>()
          .completeOnTimeout(null, IDLE_MILLIS, TimeUnit.MILLISECONDS);
    }

    @Override
    public List<NumberSequenceSplit> snapshotState(long checkpointId) {
      return List.of();
    }

    @Override
    public void start() {}

    @Override
    public void addSplits(List<NumberSequenceSplit> unused) {}

    @Override
    public void notifyNoMoreSplits() {}

    @Override
    public void close() {}
  }
}
