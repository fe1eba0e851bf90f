package io.weft.sql;

import io.weft.changelog.Transitions;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Queue;
import org.apache.paimon.data.BinaryRow;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.data.serializer.InternalRowSerializer;
import org.apache.paimon.flink.FlinkRowData;
import org.apache.paimon.flink.FlinkRowWrapper;
import org.apache.paimon.predicate.Predicate;
import org.apache.paimon.reader.RecordReader;
import org.apache.paimon.types.RowKind;
import org.apache.paimon.types.RowType;
import org.apache.paimon.utils.ProjectedRow;
import org.jspecify.annotations.Nullable;

/**
 * One split of a stored changelog, as the changes of its visible rows and asked columns.
 *
 * <p>A split holds all of a bucket's changelog files of one commit, so it never parts a {@code -U}
 * from its {@code +U}, though a batch may.
 */
final class VisibleChanges implements RecordReader<InternalRow> {

  private final RecordReader<InternalRow> stored;
  private final Predicate visible;
  private final ProjectedRow asked;
  private final InternalRowSerializer serializer;
  private final Queue<InternalRow> ready = new ArrayDeque<>();
  private final Transitions<BinaryRow> transitions = new Transitions<>(this::emit);
  private boolean ended;

  VisibleChanges(
      RecordReader<InternalRow> stored, Predicate visible, ProjectedRow asked, RowType askedType) {
    this.stored = stored;
    this.visible = visible;
    this.asked = asked;
    serializer = new InternalRowSerializer(askedType);
  }

  @Override
  public @Nullable RecordIterator<InternalRow> readBatch() throws IOException {
    if (ended) {
      return null;
    }
    RecordIterator<InternalRow> batch = stored.readBatch();
    if (batch == null) {
      ended = true;
      transitions.finish();
    }
    return new RecordIterator<>() {
      @Override
      public @Nullable InternalRow next() throws IOException {
        InternalRow row;
        while (ready.isEmpty() && batch != null && (row = batch.next()) != null) {
          transitions.accept(FlinkRowData.toFlinkRowKind(row.getRowKind()), image(row));
        }
        return ready.poll();
      }

      @Override
      public void releaseBatch() {
        if (batch != null) {
          batch.releaseBatch();
        }
      }
    };
  }

  private @Nullable BinaryRow image(InternalRow row) {
    if (!visible.test(row)) {
      return null;
    }
    BinaryRow image = serializer.toBinaryRow(asked.replaceRow(row)).copy();
    // The kind is among the bytes that equals compares.
    image.setRowKind(RowKind.INSERT);
    return image;
  }

  private void emit(org.apache.flink.types.RowKind kind, BinaryRow image) {
    image.setRowKind(FlinkRowWrapper.fromFlinkRowKind(kind));
    ready.add(image);
  }

  @Override
  public void close() throws IOException {
    stored.close();
  }
}
