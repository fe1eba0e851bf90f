package io.weft.paimon.read;

import io.weft.core.port.Buckets;
import io.weft.core.port.Commit;
import io.weft.core.port.SliceReader;
import io.weft.core.port.TableFeed;
import io.weft.core.row.Key;
import io.weft.core.row.KeyFormat;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;
import org.apache.flink.table.data.RowData;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.flink.FlinkRowData;
import org.apache.paimon.flink.FlinkRowWrapper;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.predicate.CompareUtils;
import org.apache.paimon.predicate.Predicate;
import org.apache.paimon.predicate.PredicateBuilder;
import org.apache.paimon.table.source.DataSplit;
import org.apache.paimon.table.source.Split;
import org.apache.paimon.types.DataType;
import org.apache.paimon.types.RowType;
import org.jspecify.annotations.Nullable;

/**
 * Cuts a table into slices of about one full data file: by partition, then by bucket, then into
 * ranges of the column that files are sorted by, each as far as the key decides it.
 */
final class PaimonSlices implements SliceReader.Slices {
  /** Rows that compress to less than this still take their time to read. */
  private static final int LEAST_ROW_BYTES = 32;

  private final PaimonQuery query;
  private final List<Integer> columns;
  private final long sliceBytes;
  private final boolean whole;

  /** The names of the partition columns that cut. */
  private final List<String> partitionKeys;

  private final @Nullable Buckets buckets;

  /** Small buckets share a slice with their neighbours. */
  private final int bucketGroups;

  private final @Nullable String sortedBy;

  /** By partition and group of buckets. One that had no files at the cut is missing. */
  private final Map<Key, Ranges> ranges = new HashMap<>();

  /** The values at which the second and later ranges start, and the bytes of all. */
  private record Ranges(List<Object> starts, long bytes) {
    static final Ranges ONE = new Ranges(List.of(), 0);
  }

  PaimonSlices(PaimonQuery query, List<Integer> columns, Commit at) throws IOException {
    List<Split> all = Version.at(query, at).splits(Buckets.Range.ALL, null);
    List<DataSplit> splits =
        all.stream().filter(DataSplit.class::isInstance).map(DataSplit.class::cast).toList();
    long bytes = all.stream().mapToLong(PaimonSlices::bytesOf).sum();
    this.query = query;
    this.columns = columns;
    this.sliceBytes = query.table.coreOptions().targetFileSize(true);
    boolean large = bytes > sliceBytes;
    this.partitionKeys =
        query.table.partitionKeys().stream().filter(name -> large && cutsBy(name)).toList();
    this.buckets =
        PaimonBuckets.of(query)
            .filter(each -> large && each.columns().stream().allMatch(this::isFixed))
            .orElse(null);
    this.sortedBy =
        query.table.schema().trimmedPrimaryKeys().stream()
            .findFirst()
            // NULL lies in no range.
            .filter(name -> large && cutsBy(name) && !typeOf(name).isNullable())
            .orElse(null);

    KeyFormat partition = partitionFormat(query.table.partitionKeys()::indexOf);
    Map<Key, List<DataSplit>> partitions = new HashMap<>();
    for (DataSplit split : splits) {
      Key key = new Key();
      if (partition.encode(new FlinkRowData(split.partition()), key)) {
        partitions.computeIfAbsent(key, _ -> new ArrayList<>()).add(split);
      }
    }
    long wanted = bytes / Math.max(1, partitions.size()) / sliceBytes + 1;
    this.bucketGroups = buckets == null ? 1 : (int) Math.min(buckets.count(), wanted);
    partitions.forEach(this::cut);
    this.whole =
        partitionKeys.isEmpty()
            && bucketGroups == 1
            && ranges.values().stream().allMatch(each -> each.starts.isEmpty());
  }

  private static long bytesOf(Split split) {
    return split instanceof DataSplit data
        ? data.dataFiles().stream().mapToLong(PaimonSlices::bytesOf).sum()
        : split.rowCount() * LEAST_ROW_BYTES;
  }

  private static long bytesOf(DataFileMeta file) {
    return Math.max(file.fileSize(), file.rowCount() * LEAST_ROW_BYTES);
  }

  /** Whether the key has this column, and no update can change it. */
  private boolean isFixed(int column) {
    List<Integer> primaryKey = query.shape.primaryKey();
    return columns.contains(column) && (primaryKey.isEmpty() || primaryKey.contains(column));
  }

  private boolean cutsBy(String name) {
    return isFixed(columnOf(name)) && PaimonKeyReader.prunes(typeOf(name));
  }

  private int columnOf(String name) {
    return query.positionsOf(List.of(name)).get(0);
  }

  private DataType typeOf(String name) {
    return query.table.rowType().getField(name).type();
  }

  private KeyFormat partitionFormat(Function<String, Integer> position) {
    return KeyFormat.toJoin(query.shape.type(), query.positionsOf(partitionKeys))
        .at(partitionKeys.stream().map(position).toList());
  }

  private int groupOf(int bucket) {
    return buckets == null ? 0 : (int) ((long) bucket * bucketGroups / buckets.count());
  }

  private Buckets.Range bucketsOf(int group) {
    if (buckets == null) {
      return Buckets.Range.ALL;
    }
    int[] members = IntStream.range(0, buckets.count()).filter(b -> groupOf(b) == group).toArray();
    return new Buckets.Range(members[0], members[members.length - 1]);
  }

  private void cut(Key partition, List<DataSplit> splits) {
    Map<Integer, List<DataFileMeta>> groups = new HashMap<>();
    for (DataSplit split : splits) {
      groups
          .computeIfAbsent(groupOf(split.bucket()), _ -> new ArrayList<>())
          .addAll(split.dataFiles());
    }
    groups.forEach((group, files) -> {
      Key key = partition.copy();
      key.add(group);
      long bytes = files.stream().mapToLong(PaimonSlices::bytesOf).sum();
      ranges.put(key, new Ranges(starts(files), bytes));
    });
  }

  /** Ranges start where files do, so that loading one reads little of another. */
  private List<Object> starts(List<DataFileMeta> files) {
    List<Object> starts = new ArrayList<>();
    if (sortedBy == null || (buckets != null && bucketGroups < buckets.count())) {
      return starts;
    }
    InternalRow.FieldGetter first = InternalRow.createFieldGetter(typeOf(sortedBy), 0);
    Map<Object, Long> bytesByStart = new TreeMap<>(order(sortedBy));
    files.forEach(f -> bytesByStart.merge(first.getFieldOrNull(f.minKey()), bytesOf(f), Long::sum));
    long bytes = 0;
    for (Map.Entry<Object, Long> next : bytesByStart.entrySet()) {
      if (bytes > sliceBytes / 2) {
        starts.add(next.getKey());
        bytes = 0;
      }
      bytes += next.getValue();
    }
    return starts;
  }

  private Comparator<Object> order(String name) {
    DataType type = typeOf(name);
    return (a, b) -> CompareUtils.compareLiteral(type, a, b);
  }

  /** Finds where rows belong. After each, its fields describe that row's slice. */
  private final class Locator implements Function<RowData, Key> {
    private final List<Integer> positions;
    private final KeyFormat partition;
    private final ToIntFunction<RowData> bucket;
    private final ToIntFunction<RowData> rangeOf;
    private final Key slice = new Key();
    private int group;
    private Ranges among = Ranges.ONE;
    private int range;

    Locator(List<Integer> positions) {
      this.positions = positions;
      this.partition = partitionFormat(name -> positionOf(columnOf(name)));
      this.bucket =
          buckets == null || bucketGroups == 1
              ? row -> 0
              : buckets.newFunction(buckets.columns().stream().map(this::positionOf).toList());
      this.rangeOf = sortedBy == null ? row -> 0 : search(sortedBy);
    }

    private int positionOf(int column) {
      return positions.get(columns.indexOf(column));
    }

    Function<RowData, Object> getter(String name) {
      InternalRow.FieldGetter getter =
          InternalRow.createFieldGetter(typeOf(name), positionOf(columnOf(name)));
      return row -> getter.getFieldOrNull(new FlinkRowWrapper(row));
    }

    private ToIntFunction<RowData> search(String name) {
      Function<RowData, Object> value = getter(name);
      Comparator<Object> order = order(name);
      return row -> Math.abs(Collections.binarySearch(among.starts, value.apply(row), order) + 1);
    }

    @Override
    public Key apply(RowData row) {
      if (!partition.encode(row, slice)) {
        slice.clear();
        return slice;
      }
      group = groupOf(bucket.applyAsInt(row));
      slice.add(group);
      among = ranges.getOrDefault(slice, Ranges.ONE);
      range = among.starts.isEmpty() ? 0 : rangeOf.applyAsInt(row);
      slice.add(range);
      return slice;
    }
  }

  private Locator locate(RowData key) {
    Locator locator = new Locator(IntStream.range(0, columns.size()).boxed().toList());
    var _ = locator.apply(key);
    return locator;
  }

  @Override
  public boolean isWhole() {
    return whole;
  }

  @Override
  public Function<RowData, Key> newFunction(List<Integer> positions) {
    return new Locator(positions);
  }

  @Override
  public double sizeOf(RowData key) {
    Ranges among = locate(key).among;
    return (double) among.bytes / (among.starts.size() + 1) / sliceBytes;
  }

  @Override
  public TableFeed.Snapshot read(RowData key, Commit at) throws IOException {
    Version version = Version.at(query, at);
    Locator slice = locate(key);
    RowType stored = version.table.rowType();
    PredicateBuilder builder = new PredicateBuilder(stored);
    List<Predicate> bounds = new ArrayList<>();
    for (String name : partitionKeys) {
      bounds.add(builder.equal(stored.getFieldIndex(name), slice.getter(name).apply(key)));
    }
    List<Object> starts = slice.among.starts;
    if (slice.range > 0) {
      bounds.add(
          builder.greaterOrEqual(stored.getFieldIndex(sortedBy), starts.get(slice.range - 1)));
    }
    if (slice.range < starts.size()) {
      bounds.add(builder.lessThan(stored.getFieldIndex(sortedBy), starts.get(slice.range)));
    }
    return version.rows(
        bucketsOf(slice.group), bounds.isEmpty() ? null : PredicateBuilder.and(bounds));
  }
}
