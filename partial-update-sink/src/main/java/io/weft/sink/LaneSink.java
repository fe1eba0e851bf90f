package io.weft.sink;

import io.weft.core.group.WideTable;
import io.weft.core.port.Patch;
import io.weft.core.port.PatchWriter;
import io.weft.core.row.Key;
import io.weft.core.store.Workers;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.operators.MailboxExecutor;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.flink.util.ExceptionUtils;
import org.apache.flink.util.IOUtils;

/**
 * Merges patches and writes them as the store takes them. It is empty at every barrier, so it has
 * no state.
 */
record LaneSink(WideTable table, PatchWriter store, int bufferBytes, int maxKeys)
    implements Sink<Patch> {
  @Override
  public SinkWriter<Patch> createWriter(WriterInitContext context) throws IOException {
    Lanes lanes = new Lanes(context.getMailboxExecutor());
    WriteMetrics metrics = new WriteMetrics(table, context.metricGroup());
    try {
      // Rows without a key are not dealt out, and so keep their order.
      int count = table.key().isEmpty() ? 1 : store.sessions();
      for (int i = 0; i < count; i++) {
        lanes.start(this, metrics, bufferBytes / count);
      }
      return lanes;
    } catch (IOException | RuntimeException e) {
      lanes.close();
      throw e;
    }
  }

  private static final class Lanes implements SinkWriter<Patch> {
    private final MailboxExecutor task;
    private final List<PatchWriter.Session> sessions = new ArrayList<>();
    private final List<Lane> lanes = new ArrayList<>();
    private final List<Thread> threads = new ArrayList<>();
    private volatile boolean closed;

    Lanes(MailboxExecutor task) {
      this.task = task;
    }

    void start(LaneSink sink, WriteMetrics metrics, int bytes) throws IOException {
      PatchWriter.Session session = sink.store.open();
      sessions.add(session);
      Lane lane = new Lane(metrics, session, bytes, sink.maxKeys);
      lanes.add(lane);
      threads.add(
          Workers.start(
              "weft-write " + sink.table.name() + " #" + threads.size(),
              () -> lane.run(this::fail)));
    }

    /** Fails the task even if no further row or barrier comes. */
    private void fail(Throwable cause) {
      if (!closed) {
        task.execute(() -> ExceptionUtils.rethrowException(cause), "Failed write");
      }
    }

    @Override
    public void write(Patch patch, Context context) throws IOException, InterruptedException {
      lanes.get(Key.spread((long) patch.keyHash() << Integer.SIZE, lanes.size())).add(patch);
    }

    @Override
    public void flush(boolean endOfInput) throws IOException, InterruptedException {
      for (Lane lane : lanes) {
        lane.drain();
      }
    }

    @Override
    public void close() {
      closed = true;
      Workers.stop(threads);
      IOUtils.closeAllQuietly(sessions);
    }
  }
}
