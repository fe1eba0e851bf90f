package io.weft.sink;

import io.weft.core.group.WideTable;
import io.weft.core.port.Patch;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/** Merges patches per key. It is empty at every barrier, so it has no state. */
final class MergeOperator extends AbstractStreamOperator<Patch>
    implements OneInputStreamOperator<Patch, Patch> {

  private static final long serialVersionUID = 1L;

  private final WideTable table;
  private final int bufferBytes;
  private transient WriteMetrics tallies;
  private transient MergeBuffer buffer;

  MergeOperator(WideTable table, int bufferBytes) {
    this.table = table;
    this.bufferBytes = bufferBytes;
  }

  @Override
  public void open() {
    tallies = new WriteMetrics(table, getMetricGroup());
    buffer = tallies.newBuffer(bufferBytes);
  }

  @Override
  public void processElement(StreamRecord<Patch> element) {
    if (buffer.isFullFor(element.getValue())) {
      flush();
    }
    buffer.add(element.getValue());
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpointId) {
    flush();
  }

  @Override
  public void finish() {
    flush();
  }

  private void flush() {
    tallies.timeFlush(
        buffer, () -> buffer.flush(patch -> output.collect(new StreamRecord<>(patch))));
  }
}
