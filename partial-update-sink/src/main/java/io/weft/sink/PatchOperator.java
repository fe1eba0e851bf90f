package io.weft.sink;

import io.weft.core.port.Patch;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.runtime.tasks.ProcessingTimeService;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/**
 * Narrows one insert's rows to patches before the shuffle.
 *
 * <p>Here a {@code -U} is nearly always next to its {@code +U}, so it waits for the next row. That
 * halves an updating stream and catches a sequence that falls. If another row or a tick comes
 * first, it waits on among the {@link Retractions}, but never past a barrier.
 */
final class PatchOperator extends AbstractStreamOperator<Patch>
    implements OneInputStreamOperator<RowData, Patch> {
  private static final long serialVersionUID = 1L;

  private final Insert insert;

  /** Whether a {@code +U} below the {@code -U} just before it is a fault, and not a late event. */
  private final boolean refusesFalls;

  private transient Patcher patcher;
  private transient Retractions waiting;
  private transient boolean ticking;

  /** The last row's patch, if that row was a {@code -U}. */
  private transient @Nullable Patch retraction;

  /** Whether that patch has been handed to {@link #waiting}. */
  private transient boolean parked;

  PatchOperator(Insert insert, boolean refusesFalls) {
    this.insert = insert;
    this.refusesFalls = refusesFalls;
  }

  @Override
  public void open() {
    patcher = new Patcher(insert);
    waiting = new Retractions(this::send);
  }

  @Override
  public void processElement(StreamRecord<RowData> element) {
    RowData row = element.getValue();
    RowKind kind = row.getRowKind();
    if (insert.retracting().ignores(kind)) {
      return;
    }
    Patch patch = patcher.patch(row);
    Patch before = waiting.take(patch);
    if (retraction != null && patch.hasKeyOf(retraction)) {
      before = parked ? before : retraction;
    } else {
      park();
    }
    if (before == null || kind != RowKind.UPDATE_AFTER || !patcher.supersedes(patch, before)) {
      if (refusesFalls
          && kind == RowKind.UPDATE_AFTER
          && retraction != null
          && patch.hasKeyOf(retraction)) {
        patcher.checkRises(patch, retraction, row);
      }
      if (before != null) {
        send(before);
      }
    }
    retraction = null;
    if (kind == RowKind.UPDATE_BEFORE) {
      retraction = patch;
      parked = false;
      startTicking();
    } else if (patch.keyEnd() < patch.bytes().length) {
      send(patch);
    }
  }

  private void startTicking() {
    if (!ticking) {
      ticking = true;
      ProcessingTimeService timers = getProcessingTimeService();
      var _ =
          timers.registerTimer(
              timers.getCurrentProcessingTime() + Retractions.TICK.toMillis(), time -> tick());
    }
  }

  private void tick() {
    park();
    waiting.tick();
    ticking = false;
    if (!waiting.isEmpty()) {
      startTicking();
    }
  }

  private void park() {
    if (retraction != null && !parked) {
      parked = true;
      waiting.hold(retraction);
    }
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpointId) {
    finish();
  }

  @Override
  public void finish() {
    park();
    waiting.tick();
    waiting.tick();
  }

  private void send(Patch patch) {
    output.collect(new StreamRecord<>(patch));
  }
}
