package io.weft.paimon.read;

import io.weft.core.port.Buckets;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.ToIntFunction;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.utils.ProjectedRowData;
import org.apache.paimon.bucket.BucketFunction;
import org.apache.paimon.codegen.CodeGenUtils;
import org.apache.paimon.codegen.Projection;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.flink.FlinkRowWrapper;
import org.apache.paimon.table.BucketMode;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.types.RowType;
import org.apache.paimon.utils.LazyField;
import org.jspecify.annotations.Nullable;

/** A table's fixed buckets, as they were at planning. */
record PaimonBuckets(List<Integer> columns, int count, RowType keyType, BucketFunction function)
    implements Buckets {

  static Optional<Buckets> of(PaimonQuery query) {
    FileStoreTable table = query.table;
    return of(table, query.positionsOf(table.schema().bucketKeys()), table.coreOptions().bucket());
  }

  /** This many buckets, for rows that hold the bucket key in these columns. */
  static Optional<Buckets> of(FileStoreTable table, List<Integer> columns, int count) {
    if (table.bucketMode() != BucketMode.HASH_FIXED || columns.isEmpty() || columns.contains(-1)) {
      return Optional.empty();
    }
    RowType keyType = table.schema().logicalBucketKeyType();
    BucketFunction function = BucketFunction.create(table.coreOptions(), keyType);
    return Optional.of(new PaimonBuckets(columns, count, keyType, function));
  }

  /** Whether files that were written for this many buckets lie where the plan expects them. */
  static boolean areAsPlanned(FileStoreTable planned, FileStoreTable now, @Nullable Integer count) {
    return now.bucketMode() == BucketMode.HASH_FIXED
        && Objects.equals(count, planned.coreOptions().bucket())
        && now.schema().bucketKeys().equals(planned.schema().bucketKeys())
        && now.coreOptions().bucketFunctionType() == planned.coreOptions().bucketFunctionType();
  }

  @Override
  public ToIntFunction<RowData> newFunction(List<Integer> positions) {
    ProjectedRowData key =
        ProjectedRowData.from(positions.stream().mapToInt(Integer::intValue).toArray());
    InternalRow paimonKey = new FlinkRowWrapper(key);
    // Compiling it delays a task's start, and an unsharded lookup never calls the function.
    LazyField<Projection> binary =
        new LazyField<>(() -> CodeGenUtils.newProjection(keyType, keyType.getFieldNames()));
    return row -> {
      key.replaceRow(row);
      return function.bucket(binary.get().apply(paimonKey), count);
    };
  }
}
