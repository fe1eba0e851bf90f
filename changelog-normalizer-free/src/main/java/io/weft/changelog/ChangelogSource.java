package io.weft.changelog;

import io.weft.core.port.ChangeLog;
import java.io.IOException;
import java.util.List;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.RichSourceReaderContext;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.api.java.typeutils.ResultTypeQueryable;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;

/** A table's complete changelog, from any store. Its checkpoints hold only positions. */
public final class ChangelogSource<P>
    implements Source<RowData, Slice<P>, Phase<P>>, ResultTypeQueryable<RowData> {
  private static final long serialVersionUID = 1L;

  private final ChangeLog<P> log;

  private ChangelogSource(ChangeLog<P> log) {
    this.log = log;
  }

  public static Source<RowData, ?, ?> of(ChangeLog<?> log) {
    return new ChangelogSource<>(log);
  }

  @Override
  public Boundedness getBoundedness() {
    return Boundedness.CONTINUOUS_UNBOUNDED;
  }

  @Override
  public TypeInformation<RowData> getProducedType() {
    return InternalTypeInfo.of(log.type());
  }

  @Override
  public SourceReader<RowData, Slice<P>> createReader(SourceReaderContext context) {
    return new Reader<>(log, (RichSourceReaderContext) context);
  }

  @Override
  public SplitEnumerator<Slice<P>, Phase<P>> createEnumerator(
      SplitEnumeratorContext<Slice<P>> context) {
    return restoreEnumerator(context, new Phase<>(0, false, List.of()));
  }

  @Override
  public SplitEnumerator<Slice<P>, Phase<P>> restoreEnumerator(
      SplitEnumeratorContext<Slice<P>> context, Phase<P> state) {
    return new Coordinator<>(log, context, state);
  }

  @Override
  public SimpleVersionedSerializer<Slice<P>> getSplitSerializer() {
    return new SliceFormat<>(log.positions());
  }

  @Override
  public SimpleVersionedSerializer<Phase<P>> getEnumeratorCheckpointSerializer() {
    return new FailingLater<>(new SliceFormat<>(log.positions()).phases());
  }

  /**
   * Leaves a failure to {@link Coordinator#start}. Flink loses one that happens while a new job is
   * being restored, and the job would then run for ever without a row.
   */
  private record FailingLater<P>(SimpleVersionedSerializer<Phase<P>> format)
      implements SimpleVersionedSerializer<Phase<P>> {
    @Override
    public int getVersion() {
      return format.getVersion();
    }

    @Override
    public byte[] serialize(Phase<P> phase) throws IOException {
      return format.serialize(phase);
    }

    @Override
    public Phase<P> deserialize(int version, byte[] bytes) {
      try {
        return format.deserialize(version, bytes);
      } catch (IOException e) {
        // Past phase 0, so that no reader starts the log meanwhile.
        return new Phase<>(1, false, List.of(), e);
      }
    }
  }
}
