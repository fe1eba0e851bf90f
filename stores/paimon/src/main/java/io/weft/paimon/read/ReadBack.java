package io.weft.paimon.read;

import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.paimon.KeyValue;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.predicate.Predicate;
import org.apache.paimon.predicate.PredicateBuilder;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.types.DataField;
import org.apache.paimon.utils.InternalRowUtils;
import org.jspecify.annotations.Nullable;

/**
 * Finds keys of some changed files in others of their bucket, in rising order. It reads nothing
 * until it is asked, and then only files and pages that can hold such keys.
 */
final class ReadBack implements Closeable {
  private final FileStoreTable table;
  private final FileReads reads;
  private final Bucket bucket;
  private final List<DataFileMeta> searched;
  private final List<DataFileMeta> changed;
  private @Nullable Records<KeyValue> folds;
  private @Nullable KeyValue current;

  ReadBack(
      FileStoreTable table,
      FileReads reads,
      Bucket bucket,
      List<DataFileMeta> changed,
      List<DataFileMeta> searched) {
    this.table = table;
    this.reads = reads;
    this.bucket = bucket;
    this.searched = searched;
    this.changed = changed;
  }

  /** The key's fold after the commit, valid until the next call. */
  @Nullable KeyValue find(InternalRow key) throws IOException {
    if (folds == null) {
      List<DataFileMeta> near =
          searched.stream()
              .filter(
                  file -> changed.stream().anyMatch(c -> BucketChange.overlap(file, c, reads.keys)))
              .toList();
      folds = new Records<>(reads.folds(bucket, near, pruning()));
      current = folds.next();
    }
    while (current != null) {
      int order = reads.keys.compare(current.key(), key);
      if (order >= 0) {
        return order == 0 ? current : null;
      }
      current = folds.next();
    }
    return null;
  }

  /** Files are sorted by key, so a list of its first column's values leads to a few pages. */
  private @Nullable Predicate pruning() throws IOException {
    DataField first = table.schema().trimmedPrimaryKeysFields().get(0);
    if (first.type().isNullable()
        || !PaimonKeyReader.prunes(first.type())
        || changed.stream().mapToLong(DataFileMeta::rowCount).sum() > PaimonKeyReader.MOST_LISTED) {
      return null;
    }
    InternalRow.FieldGetter getter = InternalRow.createFieldGetter(first.type(), 0);
    Set<Object> values = new HashSet<>();
    Records.drain(
        reads.records(bucket, changed),
        record ->
            values.add(InternalRowUtils.copy(getter.getFieldOrNull(record.key()), first.type())));
    return new PredicateBuilder(table.rowType())
        .in(table.rowType().getFieldIndex(first.name()), new ArrayList<>(values));
  }

  @Override
  public void close() throws IOException {
    if (folds != null) {
      folds.close();
    }
  }
}
