package io.weft.changelog;

import io.weft.core.port.ChangeLog;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.api.connector.source.SplitsAssignment;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.util.FlinkRuntimeException;
import org.jspecify.annotations.Nullable;

/**
 * Hands out a log's slices, and starts the next phase once a checkpoint holds the end of all of
 * them.
 */
final class Coordinator<P> implements SplitEnumerator<Slice<P>, Phase<P>> {
  private final ChangeLog<P> log;
  private final SplitEnumeratorContext<Slice<P>> context;
  private final SimpleVersionedSerializer<Phase<P>> format;
  private final List<Slice<P>> unassigned;

  /** By index: the current phase's slices that have been reported since the log was last told. */
  private final SortedMap<Integer, Slice<P>> checkpointed = new TreeMap<>();

  private final Start<P> start;
  private final @Nullable IOException unreadable;

  private int phase;
  private boolean ended;

  /** Whether a call to the log is running. */
  private boolean busy;

  Coordinator(ChangeLog<P> log, SplitEnumeratorContext<Slice<P>> context, Phase<P> state) {
    this.log = log;
    this.start = new Start<>(log);
    this.context = context;
    this.format = new SliceFormat<>(log.positions()).phases();
    this.unassigned = new ArrayList<>(state.slices());
    this.phase = state.number();
    this.ended = state.last();
    this.unreadable = state.unreadable();
  }

  @Override
  public void handleSourceEvent(int reader, SourceEvent event) {
    if (event instanceof Events.Started started && phase == 0 && !busy) {
      call(() -> start.run(started.readers()), this::begin);
    } else if (event instanceof Events.Checkpointed report) {
      try {
        note(format.deserialize(format.getVersion(), report.phase()).slices());
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  private void note(List<Slice<P>> slices) {
    slices.stream()
        .filter(slice -> slice.phase() == phase)
        .forEach(slice -> checkpointed.put(slice.index(), slice));
    if (busy
        || checkpointed.isEmpty()
        || checkpointed.values().stream().anyMatch(slice -> slice.count() > checkpointed.size())) {
      return;
    }
    List<P> positions = Slice.positionsOf(checkpointed.values());
    if (checkpointed.values().stream().allMatch(Slice::ended)) {
      call(() -> log.next(positions), this::begin);
    } else {
      call(
          () -> {
            log.release(positions);
            return positions;
          },
          released -> {});
    }
    checkpointed.clear();
  }

  private void call(Callable<List<P>> work, Consumer<List<P>> then) {
    busy = true;
    context.callAsync(
        work,
        (result, failure) -> {
          if (failure != null) {
            throw new FlinkRuntimeException("Cannot follow " + log.name() + ".", failure);
          }
          busy = false;
          then.accept(result);
        });
  }

  private void begin(List<P> positions) {
    phase++;
    ended = positions.isEmpty();
    checkpointed.clear();
    unassigned.addAll(Slice.of(phase, positions));
    context.registeredReaders().keySet().forEach(this::addReader);
  }

  @Override
  public void addReader(int reader) {
    if (phase == 0) {
      return;
    }
    List<Slice<P>> own =
        unassigned.stream()
            .filter(slice ->
                (long) slice.index() * context.currentParallelism() / slice.count() == reader)
            .toList();
    if (!own.isEmpty()) {
      unassigned.removeAll(own);
      context.assignSplits(new SplitsAssignment<>(Map.of(reader, own)));
    }
    context.sendEventToSourceReader(reader, new Events.Assigned(phase));
    if (ended) {
      context.signalNoMoreSplits(reader);
    }
  }

  @Override
  public void addSplitsBack(List<Slice<P>> slices, int reader) {
    unassigned.addAll(slices);
  }

  @Override
  public Phase<P> snapshotState(long checkpointId) {
    if (phase > 0) {
      start.keepFor(checkpointId);
    }
    return new Phase<>(phase, ended, List.copyOf(unassigned));
  }

  @Override
  public void start() {
    if (unreadable != null) {
      throw new UncheckedIOException(unreadable);
    }
  }

  @Override
  public void handleSplitRequest(int reader, @Nullable String host) {}

  @Override
  public void notifyCheckpointAborted(long checkpointId) {
    start.aborted(checkpointId);
  }

  @Override
  public void notifyCheckpointComplete(long checkpointId) {
    start.completed(checkpointId);
  }

  @Override
  public void close() {
    start.close();
  }
}
