package io.weft.foreign;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.apache.flink.api.connector.source.ReaderInfo;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceSplit;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.api.connector.source.SplitsAssignment;
import org.apache.flink.metrics.groups.SplitEnumeratorMetricGroup;
import org.apache.flink.metrics.groups.UnregisteredMetricsGroup;
import org.jspecify.annotations.Nullable;

/** What a source's enumerator sees of a job with one reader, which runs on the same thread. */
final class Enumeration<S extends SourceSplit> implements SplitEnumeratorContext<S> {
  private final Mailbox mailbox;
  private final Consumer<Object> onSplit;
  private @Nullable SourceReader<?, S> reader;

  Enumeration(Mailbox mailbox, Consumer<Object> onSplit) {
    this.mailbox = mailbox;
    this.onSplit = onSplit;
  }

  void register(SourceReader<?, S> only) {
    reader = only;
  }

  private void tellReader(Consumer<SourceReader<?, S>> message) {
    mailbox.post(() -> message.accept(Objects.requireNonNull(reader)));
  }

  @Override
  public SplitEnumeratorMetricGroup metricGroup() {
    return UnregisteredMetricsGroup.createSplitEnumeratorMetricGroup();
  }

  @Override
  public void sendEventToSourceReader(int subtask, SourceEvent event) {
    tellReader(only -> only.handleSourceEvents(event));
  }

  @Override
  public void sendEventToSourceReader(int subtask, int attempt, SourceEvent event) {
    sendEventToSourceReader(subtask, event);
  }

  @Override
  public int currentParallelism() {
    return 1;
  }

  @Override
  public Map<Integer, ReaderInfo> registeredReaders() {
    return reader == null ? Map.of() : Map.of(0, new ReaderInfo(0, SourceRun.HOST));
  }

  @Override
  public Map<Integer, Map<Integer, ReaderInfo>> registeredReadersOfAttempts() {
    return reader == null ? Map.of() : Map.of(0, registeredReaders());
  }

  @Override
  public void assignSplits(SplitsAssignment<S> assignment) {
    for (List<S> splits : assignment.assignment().values()) {
      List<S> assigned = List.copyOf(splits);
      assigned.forEach(onSplit);
      tellReader(only -> only.addSplits(assigned));
    }
  }

  @Override
  public void signalNoMoreSplits(int subtask) {
    tellReader(SourceReader::notifyNoMoreSplits);
  }

  @Override
  public <T> void callAsync(Callable<T> work, BiConsumer<T, Throwable> handler) {
    mailbox.post(() -> call(work, handler));
  }

  @Override
  public <T> void callAsync(
      Callable<T> work, BiConsumer<T, Throwable> handler, long delay, long period) {
    mailbox.postRepeatedly(() -> call(work, handler), delay, period);
  }

  private static <T> void call(Callable<T> work, BiConsumer<T, Throwable> handler) {
    T result;
    try {
      result = work.call();
    } catch (Exception e) {
      handler.accept(null, e);
      return;
    }
    handler.accept(result, null);
  }

  @Override
  public void runInCoordinatorThread(Runnable call) {
    mailbox.post(call);
  }

  @Override
  public void setIsProcessingBacklog(boolean backlog) {}
}
