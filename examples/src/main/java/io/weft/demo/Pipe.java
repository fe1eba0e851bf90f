package io.weft.demo;

import io.weft.cli.local.Feed;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.TimeUnit;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.table.data.RowData;

/** Carries one change stream from the demo's thread into a job, in order and with back-pressure. */
final class Pipe implements Feed {
  private final BlockingQueue<RowData> queue = new ArrayBlockingQueue<>(10_000);
  private final Runnable whileFull;
  private volatile boolean ended;
  private long sent;

  /** Runs {@code whileFull} now and then during a wait; it throws if the wait is hopeless. */
  Pipe(Runnable whileFull) {
    this.whileFull = whileFull;
  }

  void send(RowData row) throws InterruptedException {
    while (!queue.offer(row, 100, TimeUnit.MILLISECONDS)) {
      whileFull.run();
    }
  }

  /** Sends, and counts, those of the changes that belong to the round. */
  void send(List<Change> changes, int round) throws InterruptedException {
    for (Change change : changes) {
      if (change.round() == round) {
        send(change.row());
        sent++;
      }
    }
  }

  long sent() {
    return sent;
  }

  void end() {
    ended = true;
  }

  @Override
  public Reader open(int subtask, int parallelism) {
    return out -> {
      // Read first: a row may be sent between an empty poll and the end.
      boolean last = ended;
      RowData row = queue.poll();
      if (row == null) {
        return last ? InputStatus.END_OF_INPUT : InputStatus.NOTHING_AVAILABLE;
      }
      out.accept(row);
      return InputStatus.MORE_AVAILABLE;
    };
  }
}
