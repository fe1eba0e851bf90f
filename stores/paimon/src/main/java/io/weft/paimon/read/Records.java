package io.weft.paimon.read;

import io.weft.core.store.Workers;
import java.io.Closeable;
import java.io.IOException;
import org.apache.flink.util.function.ThrowingConsumer;
import org.apache.paimon.data.columnar.ColumnarRowIterator;
import org.apache.paimon.reader.RecordReader;
import org.jspecify.annotations.Nullable;

/** Paimon's batches as one sequence. An element is valid until the next is asked for. */
final class Records<T> implements Closeable {
  private final RecordReader<T> reader;
  private RecordReader.@Nullable RecordIterator<T> batch;
  private int position;

  Records(RecordReader<T> reader) {
    this.reader = reader;
  }

  /** Reads all, and closes the reader. */
  static <T> void drain(RecordReader<T> reader, ThrowingConsumer<T, IOException> action)
      throws IOException {
    try (Records<T> records = new Records<>(reader)) {
      for (T each; (each = records.next()) != null; ) {
        action.accept(each);
      }
    }
  }

  /** Null at the end, after which it must not be called again. */
  @Nullable T next() throws IOException {
    while (true) {
      if (batch != null) {
        T next = batch.next();
        if (next != null) {
          position++;
          return next;
        }
        batch.releaseBatch();
      }
      Workers.checkInterrupt();
      batch = reader.readBatch();
      position = -1;
      if (batch == null) {
        return null;
      }
    }
  }

  /** The last element's place in its batch's column vectors, or -1 if that is not known. */
  int positionInVectors() {
    return batch instanceof ColumnarRowIterator ? position : -1;
  }

  @Override
  public void close() throws IOException {
    reader.close();
  }
}
