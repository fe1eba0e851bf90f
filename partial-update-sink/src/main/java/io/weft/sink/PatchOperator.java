package io.weft.sink;

import io.weft.core.port.Patch;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/**
 * Narrows one insert's rows to patches before the shuffle.
 *
 * <p>Here a {@code -U} is still next to its {@code +U}, so it waits for the next row, or at most
 * until the next barrier. That halves an updating stream and catches a sequence that falls.
 */
final class PatchOperator extends AbstractStreamOperator<Patch>
    implements OneInputStreamOperator<RowData, Patch> {

  private static final long serialVersionUID = 1L;

  private final Insert insert;
  private transient Patcher patcher;

  /** The last row's patch, if that row was a {@code -U}. */
  private transient @Nullable Patch retraction;

  private transient boolean retractionSent;

  PatchOperator(Insert insert) {
    this.insert = insert;
  }

  @Override
  public void open() {
    patcher = new Patcher(insert);
  }

  @Override
  public void processElement(StreamRecord<RowData> element) {
    RowData row = element.getValue();
    Patch patch = patcher.patch(row);
    if (retraction != null) {
      boolean redundant =
          row.getRowKind() == RowKind.UPDATE_AFTER
              && patch.hasKeyOf(retraction)
              && patcher.supersedes(patch, retraction, row);
      if (!redundant) {
        sendRetraction();
      }
      retraction = null;
    }
    if (row.getRowKind() == RowKind.UPDATE_BEFORE) {
      retraction = patch;
      retractionSent = false;
    } else if (patch.keyEnd() < patch.bytes().length) {
      output.collect(new StreamRecord<>(patch));
    }
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpointId) {
    sendRetraction();
  }

  @Override
  public void finish() {
    sendRetraction();
  }

  private void sendRetraction() {
    if (retraction != null && !retractionSent) {
      retractionSent = true;
      output.collect(new StreamRecord<>(retraction));
    }
  }
}
