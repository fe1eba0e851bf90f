package io.weft.changelog;

import io.weft.core.port.ChangeLog;
import io.weft.core.row.RowEncoder;
import java.io.InterruptedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;
import org.apache.flink.util.ExceptionUtils;
import org.apache.flink.util.Preconditions;
import org.apache.flink.util.function.ThrowingRunnable;
import org.jspecify.annotations.Nullable;

/**
 * One call of {@link ChangeLog#read}: its thread fills batches, and the task's thread emits them.
 */
final class Run<P> implements ChangeLog.Output<P> {
  private static final int BATCH_ROWS = 512;
  private static final int BATCH_BYTES = 256 << 10;

  /** Changes that emit nothing count too, so that checkpoints keep up with them. */
  private static final int BATCH_CHANGES = 16_384;

  /**
   * Rows to emit, and what holds once they have been.
   *
   * @param then runs on the task's thread
   */
  record Batch(List<RowData> rows, ThrowingRunnable<Exception> then) {}

  private final List<Slice<P>> first;
  private final Handover<Batch> handover;
  private final RuntimeContext task;
  private final RowEncoder encoder;

  // The task's thread's own.
  private List<P> emitted;
  private boolean ended;
  private boolean pastSnapshot;
  private final NavigableMap<Long, List<Slice<P>>> inCheckpoints = new TreeMap<>();

  private volatile @Nullable List<P> checkpointed;

  // The reading thread's own.
  private List<RowData> rows = new ArrayList<>();
  private long bytes;
  private int changes;

  /** A run of slices of one phase, of which all have ended or none. */
  Run(List<Slice<P>> slices, RowType type, Handover<Batch> handover, RuntimeContext task) {
    this.first = slices;
    this.handover = handover;
    this.task = task;
    this.encoder = new RowEncoder(type, IntStream.range(0, type.getFieldCount()).boxed().toList());
    this.emitted = Slice.positionsOf(slices);
    this.ended = slices.get(0).ended();
  }

  /** The reading thread's work. */
  void read(ChangeLog<P> log) {
    ThrowingRunnable<Exception> outcome = () -> ended = true;
    try {
      log.read(Slice.positionsOf(first), this);
      Preconditions.checkState(rows.isEmpty(), "A log must reach a position before it ends.");
    } catch (Throwable failure) {
      outcome = () -> ExceptionUtils.rethrowException(failure);
    }
    try {
      handover.put(new Batch(List.of(), outcome));
    } catch (InterruptedIOException closing) {
      // The task is gone, and needs no outcome.
    }
  }

  @Override
  public void change(@Nullable RowData before, @Nullable RowData after) {
    changes++;
    BinaryRowData from = before == null ? null : encoder.encode(before).copy();
    BinaryRowData to = after == null ? null : encoder.encode(after);
    if (Objects.equals(from, to)) {
      return;
    }
    if (from != null) {
      add(from, to == null ? RowKind.DELETE : RowKind.UPDATE_BEFORE);
    }
    if (to != null) {
      add(to.copy(), from == null ? RowKind.INSERT : RowKind.UPDATE_AFTER);
    }
  }

  private void add(BinaryRowData row, RowKind kind) {
    row.setRowKind(kind);
    rows.add(row);
    bytes += row.getSizeInBytes();
  }

  @Override
  public boolean isFull() {
    return rows.size() >= BATCH_ROWS || bytes >= BATCH_BYTES || changes >= BATCH_CHANGES;
  }

  @Override
  public void reached(List<P> positions) throws InterruptedIOException {
    Preconditions.checkArgument(positions.size() == first.size(), "Each slice needs a position.");
    List<P> copy = List.copyOf(positions);
    handover.put(new Batch(rows, () -> emitted = copy));
    rows = new ArrayList<>(rows.size());
    bytes = 0;
    changes = 0;
  }

  @Override
  public void pastSnapshot() throws InterruptedIOException {
    handover.put(new Batch(List.of(), () -> pastSnapshot = true));
  }

  @Override
  public Optional<List<P>> checkpointed() {
    return Optional.ofNullable(checkpointed);
  }

  @Override
  public RuntimeContext task() {
    return task;
  }

  int phase() {
    return first.get(0).phase();
  }

  boolean holdsWatermarks() {
    return !pastSnapshot;
  }

  /** The slices as far as they have been emitted, for this checkpoint. */
  List<Slice<P>> snapshot(long checkpoint) {
    List<Slice<P>> slices = new ArrayList<>();
    for (int i = 0; i < first.size(); i++) {
      slices.add(
          new Slice<>(phase(), first.get(i).index(), first.get(i).count(), ended, emitted.get(i)));
    }
    inCheckpoints.put(checkpoint, slices);
    return slices;
  }

  /** The slices as a checkpoint that has completed holds them; none if it began before this run. */
  List<Slice<P>> complete(long checkpoint) {
    List<Slice<P>> slices = inCheckpoints.getOrDefault(checkpoint, List.of());
    inCheckpoints.headMap(checkpoint, true).clear();
    if (!slices.isEmpty()) {
      checkpointed = Slice.positionsOf(slices);
    }
    return slices;
  }

  void abort(long checkpoint) {
    inCheckpoints.remove(checkpoint);
  }
}
