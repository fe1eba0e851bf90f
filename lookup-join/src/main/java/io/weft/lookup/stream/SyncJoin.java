package io.weft.lookup.stream;

import io.weft.core.store.Finds;
import io.weft.lookup.InFlight;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.api.common.functions.DefaultOpenContext;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.java.typeutils.GenericTypeInfo;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.RecordAttributes;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.runtime.watermarkstatus.WatermarkStatus;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * Joins facts in their order. Where the table is larger than the processor's caches, it probes for
 * a few at a time. It holds a fact for a millisecond at most, and never past a watermark or a
 * barrier, so it has no state.
 */
@SuppressWarnings("NullAway.Init") // It is opened.
public final class SyncJoin<F, O> extends AbstractStreamOperator<O>
    implements OneInputStreamOperator<F, O> {
  private static final long serialVersionUID = 1L;

  /** Under object reuse a held fact must be copied, which beyond this costs more than it gains. */
  private static final int MOST_COPIED_FIELDS = 8;

  private final Joiner<F, ?, O> joiner;
  private final boolean cheapToCopy;

  private transient @Nullable TypeSerializer<F> copier;
  private transient boolean mayHold;

  /** The first {@link #count} are the held facts. */
  private transient List<StreamRecord<F>> held;

  private transient int count;
  private transient boolean timerSet;
  private transient StreamRecord<O> result;

  public SyncJoin(Joiner<F, ?, O> joiner, TypeInformation<F> facts) {
    this.joiner = joiner;
    int fields =
        facts instanceof InternalTypeInfo<?> row
            ? row.toLogicalType().getChildren().size()
            : facts.getTotalFields();
    cheapToCopy = fields <= MOST_COPIED_FIELDS && !(facts instanceof GenericTypeInfo);
  }

  @Override
  public void open() throws Exception {
    InFlight.refuseOthers(getRuntimeContext());
    joiner.open(getRuntimeContext(), DefaultOpenContext.INSTANCE);
    boolean reuse = getExecutionConfig().isObjectReuseEnabled();
    copier = reuse ? getOperatorConfig().getTypeSerializerIn(0, getUserCodeClassloader()) : null;
    // A held fact would be joined under a later one's key.
    mayHold = (!reuse || cheapToCopy) && !joiner.mayUseState(getKeyedStateBackend());
    held = Stream.generate(() -> new StreamRecord<F>(null)).limit(Finds.CAPACITY).toList();
    result = new StreamRecord<>(null);
  }

  @Override
  public void processElement(StreamRecord<F> element) throws Exception {
    if (count == 0 && !(mayHold && joiner.gainsFromBatches())) {
      emit(element, joiner.find(element.getValue()));
      return;
    }
    F fact = copier == null ? element.getValue() : copier.copy(element.getValue());
    joiner.stage(count, fact);
    carry(element, fact, held.get(count++));
    if (count == Finds.CAPACITY) {
      flush();
    } else if (!timerSet) {
      setTimer();
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // A timer that throws fails the task.
  private void setTimer() {
    timerSet = true;
    getProcessingTimeService()
        .registerTimer(
            getProcessingTimeService().getCurrentProcessingTime(),
            time -> {
              timerSet = false;
              flush();
            });
  }

  private void flush() throws Exception {
    int facts = count;
    if (facts == 0) {
      return;
    }
    count = 0;
    joiner.search(facts);
    for (int at = 0; at < facts; at++) {
      emit(held.get(at), joiner.found(at));
    }
  }

  private void emit(StreamRecord<F> fact, List<RowData> matches) throws Exception {
    for (int i = 0, results = joiner.count(matches); i < results; i++) {
      output.collect(carry(fact, joiner.result(fact.getValue(), matches, i), result));
    }
  }

  /** Gives {@code into} the value, and the timestamp of {@code from}. */
  private static <T> StreamRecord<T> carry(StreamRecord<?> from, T value, StreamRecord<T> into) {
    if (from.hasTimestamp()) {
      return into.replace(value, from.getTimestamp());
    }
    into.eraseTimestamp();
    return into.replace(value);
  }

  @Override
  public void processWatermark(Watermark watermark) throws Exception {
    flush();
    super.processWatermark(watermark);
  }

  @Override
  public void processWatermarkStatus(WatermarkStatus status) throws Exception {
    flush();
    super.processWatermarkStatus(status);
  }

  @Override
  public void processRecordAttributes(RecordAttributes attributes) throws Exception {
    flush();
    super.processRecordAttributes(attributes);
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpoint) throws Exception {
    flush();
  }

  @Override
  public void finish() throws Exception {
    flush();
  }

  @Override
  public void close() throws Exception {
    IOUtils.closeAll(joiner::close, super::close);
  }
}
