package io.weft.paimon.read;

import io.weft.core.port.Buckets;
import io.weft.core.port.Commit;
import io.weft.core.port.RowSink;
import io.weft.core.port.SliceReader;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.TreeSet;
import org.apache.flink.table.api.Session;
import org.apache.flink.table.data.RowData;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.flink.FlinkRowWrapper;
import org.apache.paimon.predicate.CompareUtils;
import org.apache.paimon.predicate.Predicate;
import org.apache.paimon.predicate.PredicateBuilder;
import org.apache.paimon.table.source.Split;
import org.apache.paimon.types.DataType;
import org.apache.paimon.types.RowType;
import org.jspecify.annotations.Nullable;

/**
 * Reads keys straight from the table's files, with no local copy. The keys' values prune
 * partitions, buckets, files and pages; Paimon's merge then gives each row.
 */
record PaimonKeyReader(PaimonQuery query) implements SliceReader {
  /** More values than this prune by their range, as Paimon tests a list value by value. */
  static final int MOST_LISTED = 1000;

  /** Files are sorted by primary key, so its first column narrows a read to a few pages. */
  @Override
  public boolean findsBy(List<Integer> columns) {
    List<String> sortedBy = query.table.schema().trimmedPrimaryKeys();
    return !sortedBy.isEmpty()
        && columns.contains(query.positionsOf(sortedBy).get(0))
        && prunes(query.table.rowType().getField(sortedBy.get(0)).type());
  }

  /** A batch costs much the same whatever its size, so one large one beats several small ones. */
  @Override
  public int sessions() {
    return 1;
  }

  @Override
  public Slices slices(List<Integer> columns, Commit at) throws IOException {
    return new PaimonSlices(query, columns, at);
  }

  @Override
  public Session open(List<Integer> columns) {
    return new Session() {
      private @Nullable Version known;

      @Override
      public void read(Collection<? extends RowData> keys, @Nullable Commit at, RowSink rows)
          throws IOException {
        if (at == null) {
          known = Version.latest(query, known);
        } else if (known == null || !known.commit().equals(at)) {
          known = Version.at(query, at);
        }
        Version version = known;
        Predicate pruning = pruning(version.table.rowType(), columns, keys);
        for (Split split : version.splits(Buckets.Range.ALL, pruning)) {
          version.read(split, pruning, rows);
        }
      }

      @Override
      public void close() {}
    };
  }

  private @Nullable Predicate pruning(
      RowType stored, List<Integer> columns, Collection<? extends RowData> keys) {
    PredicateBuilder builder = new PredicateBuilder(stored);
    List<Predicate> predicates = new ArrayList<>();
    for (int i = 0; i < columns.size(); i++) {
      List<String> path = query.paths.get(columns.get(i));
      int column = stored.getFieldIndex(path.get(0));
      DataType type = stored.getTypeAt(column);
      if (path.size() > 1 || !prunes(type)) {
        continue;
      }
      InternalRow.FieldGetter getter = InternalRow.createFieldGetter(type.nullable(), i);
      TreeSet<Object> values = new TreeSet<>((a, b) -> CompareUtils.compareLiteral(type, a, b));
      boolean hasNull = false;
      for (RowData key : keys) {
        Object value = getter.getFieldOrNull(new FlinkRowWrapper(key));
        hasNull |= value == null;
        if (value != null) {
          values.add(value);
        }
      }
      if (!hasNull && !values.isEmpty()) {
        predicates.add(
            values.size() <= MOST_LISTED
                ? builder.in(column, new ArrayList<>(values))
                : builder.between(column, values.first(), values.last()));
      }
    }
    return predicates.isEmpty() ? null : PredicateBuilder.and(predicates);
  }

  static boolean prunes(DataType type) {
    return switch (type.getTypeRoot()) {
      case BOOLEAN, TINYINT, SMALLINT, INTEGER, BIGINT, DECIMAL, CHAR, VARCHAR, DATE -> true;
      case TIMESTAMP_WITHOUT_TIME_ZONE, TIMESTAMP_WITH_LOCAL_TIME_ZONE -> true;
      default -> false;
    };
  }
}
