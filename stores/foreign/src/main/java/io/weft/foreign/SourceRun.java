package io.weft.foreign;

import io.weft.core.port.RowSink;
import io.weft.core.store.Workers;
import java.io.IOException;
import java.util.function.Consumer;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SourceOutput;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SourceSplit;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.metrics.groups.SourceReaderMetricGroup;
import org.apache.flink.metrics.groups.UnregisteredMetricsGroup;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.SimpleUserCodeClassLoader;
import org.apache.flink.util.UserCodeClassLoader;
import org.jspecify.annotations.Nullable;

/** Reads a bounded source to its end on the calling thread, in the place of Flink's runtime. */
final class SourceRun implements SourceReaderContext {
  static final String HOST = "localhost";

  private final SplitEnumerator<?, ?> enumerator;
  private final Mailbox mailbox;
  private final Configuration configuration;

  private SourceRun(
      SplitEnumerator<?, ?> enumerator, Mailbox mailbox, Configuration configuration) {
    this.enumerator = enumerator;
    this.mailbox = mailbox;
    this.configuration = configuration;
  }

  static <S extends SourceSplit> void read(
      Source<RowData, S, ?> source,
      Configuration configuration,
      RowSink rows,
      Consumer<Object> onSplit)
      throws Exception {
    try (Mailbox mailbox = new Mailbox()) {
      Enumeration<S> enumeration = new Enumeration<>(mailbox, onSplit);
      try (SplitEnumerator<S, ?> enumerator = source.createEnumerator(enumeration);
          SourceReader<RowData, S> reader =
              source.createReader(new SourceRun(enumerator, mailbox, configuration))) {
        enumerator.start();
        enumeration.register(reader);
        enumerator.addReader(0);
        reader.start();
        drain(reader, mailbox, new Output(rows));
      }
    }
  }

  private static void drain(SourceReader<RowData, ?> reader, Mailbox mailbox, Output output)
      throws Exception {

    while (true) {
      Workers.checkInterrupt();
      mailbox.runPosted();
      InputStatus status = reader.pollNext(output);
      output.rethrow();
      if (status == InputStatus.END_OF_INPUT) {
        return;
      }
      if (status == InputStatus.NOTHING_AVAILABLE) {
        var _ = reader.isAvailable().whenComplete((ready, failure) -> mailbox.post(() -> {}));
        mailbox.awaitAndRunOne();
      }
    }
  }

  @Override
  public SourceReaderMetricGroup metricGroup() {
    return UnregisteredMetricsGroup.createSourceReaderMetricGroup();
  }

  @Override
  public Configuration getConfiguration() {
    return configuration;
  }

  @Override
  public String getLocalHostName() {
    return HOST;
  }

  @Override
  public int getIndexOfSubtask() {
    return 0;
  }

  @Override
  public int currentParallelism() {
    return 1;
  }

  @Override
  public void sendSplitRequest() {
    mailbox.post(() -> enumerator.handleSplitRequest(0, HOST));
  }

  @Override
  public void sendSourceEventToCoordinator(SourceEvent event) {
    mailbox.post(() -> enumerator.handleSourceEvent(0, event));
  }

  @Override
  public UserCodeClassLoader getUserCodeClassLoader() {
    return SimpleUserCodeClassLoader.create(Thread.currentThread().getContextClassLoader());
  }

  /** Keeps a failure of the sink from the connector, which could wrap or swallow it. */
  private static final class Output implements ReaderOutput<RowData> {
    private final RowSink rows;
    private @Nullable Exception failure;

    Output(RowSink rows) {
      this.rows = rows;
    }

    void rethrow() throws Exception {
      if (failure != null) {
        throw failure;
      }
    }

    @Override
    public void collect(RowData row) {
      try {
        if (failure == null) {
          rows.accept(row);
        }
      } catch (IOException | RuntimeException e) {
        failure = e;
      }
    }

    @Override
    public void collect(RowData row, long timestamp) {
      collect(row);
    }

    @Override
    public SourceOutput<RowData> createOutputForSplit(String split) {
      return this;
    }

    @Override
    public void releaseOutputForSplit(String split) {}

    @Override
    public void emitWatermark(Watermark watermark) {}

    @Override
    public void markIdle() {}

    @Override
    public void markActive() {}
  }
}
