package io.weft.lookup.stream;

import io.weft.core.state.StateFormat;
import io.weft.lookup.InFlight;
import io.weft.lookup.TimelyLookup;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.api.common.functions.DefaultOpenContext;
import org.apache.flink.api.common.operators.MailboxExecutor;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.AbstractStreamOperatorFactory;
import org.apache.flink.streaming.api.operators.BoundedOneInput;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperatorFactory;
import org.apache.flink.streaming.api.operators.StreamOperator;
import org.apache.flink.streaming.api.operators.StreamOperatorParameters;
import org.apache.flink.streaming.api.operators.legacy.YieldingOperatorFactory;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.runtime.watermarkstatus.WatermarkStatus;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.RowKind;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * A join in which facts wait, for a cache, a store or a match, while others pass them. The changes
 * to one fact keep their order, and a retraction is joined with the rows that its insert was.
 *
 * <p>No watermark overtakes a fact.
 */
@SuppressWarnings("NullAway.Init") // Flink initializes its state before it opens it.
public final class PatientJoin<F, O> extends AbstractStreamOperator<O>
    implements OneInputStreamOperator<F, O>, BoundedOneInput {
  private static final long serialVersionUID = 1L;

  /** Covers {@link HeldFacts} and {@link Answers}. */
  private static final StateFormat FORMAT = new StateFormat("a lookup join", 'L', 1);

  private final Factory<F, O> plan;
  private final transient MailboxExecutor mailbox;
  private transient Lines<F> lines;

  private transient HeldFacts<F> checkpointed;
  private transient @Nullable Answers answers;

  /** Whether the function may use keyed state, and so needs each fact's key set. */
  private boolean setsKeys;

  private long inputWatermark = Long.MIN_VALUE;
  private long outputWatermark = Long.MIN_VALUE;
  private boolean idlePending;

  private PatientJoin(Factory<F, O> plan, StreamOperatorParameters<O> parameters) {
    // The superclass's constructor would make the runtime context before it has the timers.
    this.processingTimeService = parameters.getProcessingTimeService();
    setup(parameters.getContainingTask(), parameters.getStreamConfig(), parameters.getOutput());
    this.plan = plan;
    this.mailbox = parameters.getMailboxExecutor();
  }

  @Override
  @SuppressWarnings("NullAway")
  public void open() throws Exception {
    plan.joiner.openTimely(getRuntimeContext(), DefaultOpenContext.INSTANCE, plan.idleAfter);
    for (StreamRecord<F> fact : checkpointed.restored()) {
      Object identity = identityOf(fact);
      if (hold(identity, fact)) {
        // Nothing may be emitted before the task runs.
        mailbox.execute(() -> advance(identity, null), "Restored fact");
      }
    }
  }

  @Override
  public void initializeState(StateInitializationContext context) throws Exception {
    FORMAT.keepIn(context.getOperatorStateStore()::getListState);
    Changes<F> changes = plan.changes;
    if (changes == null) {
      InFlight.refuseOthers(getRuntimeContext(), InFlight.HELD);
    } else {
      InFlight.refuseOthers(getRuntimeContext());
    }
    TypeSerializer<F> serializer =
        Objects.requireNonNull(
            getOperatorConfig().getTypeSerializerIn(0, getUserCodeClassloader()));
    lines = new Lines<>(serializer, plan.joiner.maxWaiting(), Lines.HEAP_SHARE);
    setsKeys = plan.joiner.mayUseState(getKeyedStateBackend());

    checkpointed =
        new HeldFacts<>(context, changes == null ? null : getKeyedStateBackend(), serializer);
    answers =
        changes == null
            ? null
            : new Answers(
                context,
                this,
                !getKeyedStateBackend().isSafeToReuseKVState(),
                plan.joiner.columns(),
                changes.retention());
  }

  /** Needs nothing: the key is set only where the state is used, which most facts never do. */
  @Override
  public void setKeyContextElement(StreamRecord<F> fact) {}

  @Override
  public void processElement(StreamRecord<F> fact) throws Exception {
    Object identity = identityOf(fact);
    if (plan.changes != null && lines.first(identity) != null) {
      hold(identity, fact);
    } else {
      CompletableFuture<List<RowData>> rows = find(identity, fact, TimelyLookup.JUST_NOW);
      if (rows.isDone()) {
        emit(identity, fact, rows);
        return;
      }
      hold(identity, fact);
      await(identity, rows);
    }
    while (lines.isFull()) {
      mailbox.yield();
    }
  }

  private Object identityOf(StreamRecord<F> fact) throws Exception {
    Changes<F> changes = plan.changes;
    return changes == null
        ? new Object()
        : getKeyedStateBackend()
            .getKeySerializer()
            .copy(changes.identity().getKey(fact.getValue()));
  }

  /** Returns whether the fact is the first in its line. */
  private boolean hold(Object identity, StreamRecord<F> fact) throws IOException {
    return lines.add(
        identity, fact, inputWatermark, getProcessingTimeService().getCurrentProcessingTime());
  }

  private CompletableFuture<List<RowData>> find(Object identity, StreamRecord<F> fact, long arrived)
      throws Exception {
    List<RowData> given = answers != null && retracts(fact) ? answers.take(identity) : null;
    if (given != null) {
      return CompletableFuture.completedFuture(given);
    }
    if (plan.idleAfter != null && !fact.hasTimestamp()) {
      throw new IllegalStateException(
          "Cannot align a fact that has no timestamp. Give the stream a WatermarkStrategy that assigns them.");
    }
    return plan.joiner.findTimely(fact.getValue(), fact.getTimestamp(), arrived);
  }

  private boolean retracts(StreamRecord<F> fact) throws Exception {
    RowKind kind = Objects.requireNonNull(plan.changes).kind().getKey(fact.getValue());
    return kind == RowKind.UPDATE_BEFORE || kind == RowKind.DELETE;
  }

  private void await(Object identity, CompletableFuture<List<RowData>> rows) {
    var _ =
        rows.whenComplete(
            (found, failure) -> mailbox.execute(() -> advance(identity, rows), "Lookup's answer"));
  }

  /** Emits a line's facts, from its first, for as long as their answers are at hand. */
  private void advance(Object identity, @Nullable CompletableFuture<List<RowData>> first)
      throws Exception {
    CompletableFuture<List<RowData>> rows = first;
    for (Lines.Held<F> next; (next = lines.first(identity)) != null; rows = null) {
      rows = rows == null ? find(identity, next.fact(), next.arrived()) : rows;
      if (!rows.isDone()) {
        await(identity, rows);
        break;
      }
      lines.removeFirst(identity);
      emit(identity, next.fact(), rows);
    }
    emitProgress();
  }

  private void emit(Object identity, StreamRecord<F> fact, CompletableFuture<List<RowData>> found)
      throws Exception {
    List<RowData> rows = found.join();
    if (answers != null && !retracts(fact)) {
      answers.remember(identity, rows);
    }
    if (setsKeys) {
      setKeyContextElement1(fact);
    }
    F value = fact.getValue();
    for (int i = 0, count = plan.joiner.count(rows); i < count; i++) {
      output.collect(fact.replace(plan.joiner.result(value, rows, i)));
    }
  }

  @Override
  public void processWatermark(Watermark watermark) throws Exception {
    inputWatermark = watermark.getTimestamp();
    emitProgress();
  }

  @Override
  public void processWatermarkStatus(WatermarkStatus status) throws Exception {
    idlePending = status.isIdle();
    if (status.isActive()) {
      super.processWatermarkStatus(status);
    }
    emitProgress();
  }

  private void emitProgress() throws Exception {
    long allowed = lines.allowedWatermark(inputWatermark);
    if (allowed > outputWatermark) {
      outputWatermark = allowed;
      super.processWatermark(new Watermark(allowed));
    }
    if (idlePending && lines.isEmpty()) {
      idlePending = false;
      super.processWatermarkStatus(WatermarkStatus.IDLE);
    }
  }

  @Override
  public void snapshotState(StateSnapshotContext context) throws Exception {
    lines.storeIn(checkpointed);
    if (answers != null) {
      answers.flush();
    }
  }

  @Override
  public void endInput() throws InterruptedException {
    while (!lines.isEmpty()) {
      mailbox.yield();
    }
  }

  @Override
  public void close() throws Exception {
    IOUtils.closeAll(lines, plan.joiner::close, super::close);
  }

  /**
   * Plans the operator. As one that yields, it is not chained to a source that has a thread of its
   * own.
   */
  @SuppressWarnings("deprecation") // Flink still goes by that interface.
  public static final class Factory<F, O> extends AbstractStreamOperatorFactory<O>
      implements OneInputStreamOperatorFactory<F, O>, YieldingOperatorFactory<O> {
    private static final long serialVersionUID = 1L;

    private final Joiner<F, ?, O> joiner;
    private final @Nullable Changes<F> changes;
    private final @Nullable Duration idleAfter;

    /**
     * @param changes null for facts that are only inserted; otherwise the input is keyed by
     *     identity
     * @param idleAfter null unless facts are aligned
     */
    public Factory(
        Joiner<F, ?, O> joiner, @Nullable Changes<F> changes, @Nullable Duration idleAfter) {
      this.joiner = joiner;
      this.changes = changes;
      this.idleAfter = idleAfter;
    }

    @Override
    @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
    public <T extends StreamOperator<O>> T createStreamOperator(
        StreamOperatorParameters<O> parameters) {
      return (T) new PatientJoin<>(this, parameters);
    }

    @Override
    @SuppressWarnings("rawtypes") // As Flink declares it.
    public Class<? extends StreamOperator> getStreamOperatorClass(ClassLoader loader) {
      return PatientJoin.class;
    }
  }
}
