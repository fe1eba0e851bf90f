package io.weft.sql;

import io.weft.core.row.RowEncoder;
import io.weft.sink.SharedWriter;
import java.util.HashMap;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.flink.api.common.functions.Partitioner;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamSink;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.connector.sink.DataStreamSinkProvider;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.factories.DynamicTableFactory;
import org.apache.flink.table.types.logical.RowType;
import org.apache.paimon.flink.LogicalTypeConversion;
import org.apache.paimon.flink.PaimonDataStreamSinkProvider;
import org.apache.paimon.flink.sink.FlinkTableSink;
import org.apache.paimon.table.BucketMode;
import org.apache.paimon.table.FileStoreTable;
import org.jspecify.annotations.Nullable;

/**
 * Paimon's sink for a plain partial-update table, with one writer for all of a statement set's
 * inserts. Two writers would each assign dynamic buckets, and so store a key twice. Rows reach
 * Paimon as they are, and a lone insert gives Paimon's own job graph.
 */
final class PartialUpdateTableSink extends FlinkTableSink {

  private final FileStoreTable stored;

  PartialUpdateTableSink(FileStoreTable table, DynamicTableFactory.Context context) {
    super(context.getObjectIdentifier(), table, context);
    stored = table;
  }

  /** The same for every catalog and name under which a table's branch can be reached. */
  static String physicalId(FileStoreTable table) {
    return table.location() + "#" + table.coreOptions().branch();
  }

  @Override
  public SinkRuntimeProvider getSinkRuntimeProvider(Context runtime) {
    var paimon = (DataStreamSinkProvider) super.getSinkRuntimeProvider(runtime);
    return overwrite
        ? paimon
        : new PaimonDataStreamSinkProvider(
            rows -> write(rows, paimon), tableIdentifier.asSummaryString(), table);
  }

  private DataStreamSink<?> write(DataStream<RowData> rows, DataStreamSinkProvider paimon) {
    String id = physicalId(stored);
    // Fixed buckets take several writers, so inserts with other hints may have their own.
    if (stored.bucketMode() == BucketMode.HASH_FIXED) {
      id += new TreeMap<>(table.options());
    }
    Optional<SharedWriter> writer = SharedWriter.find(rows.getExecutionEnvironment(), id);
    if (writer.isEmpty()) {
      return SharedWriter.start(
          rows,
          id,
          table.options(),
          all -> paimon.consumeDataStream(name -> Optional.empty(), all));
    }
    checkNoMaterializer(rows);
    // Between different parallelisms Flink would deal a key's rows out in turn.
    DataStream<RowData> ordered =
        rows.getParallelism() == writer.get().inputParallelism()
            ? rows
            : rows.partitionCustom(new ByKey(stored), row -> row);
    return writer.get().add(ordered, stored.fullName(), table.options());
  }

  /** Paimon makes this check too, but sees only the first insert. */
  private void checkNoMaterializer(DataStream<RowData> rows) {
    if (rows.getTransformation().getTransitivePredecessors().stream()
        .anyMatch(step -> step.getName().startsWith("SinkMaterializer"))) {
      throw new ValidationException(
          "Cannot insert into "
              + stored.fullName()
              + " through a SinkUpsertMaterializer, which would mix up partial rows. Set"
              + " 'table.exec.sink.upsert-materialize' to 'NONE'.");
    }
  }

  @Override
  public DynamicTableSink copy() {
    PartialUpdateTableSink copy = new PartialUpdateTableSink(stored, context);
    copy.staticPartitions = new HashMap<>(staticPartitions);
    copy.overwrite = overwrite;
    copy.deletePredicate = deletePredicate;
    return copy;
  }

  private static final class ByKey implements Partitioner<RowData> {
    private static final long serialVersionUID = 1L;

    private final RowType type;
    private final List<Integer> key;
    private transient @Nullable RowEncoder encoder;

    ByKey(FileStoreTable table) {
      type = LogicalTypeConversion.toLogicalType(table.rowType());
      key = table.primaryKeys().stream().map(type::getFieldIndex).toList();
    }

    @Override
    public int partition(RowData row, int subtasks) {
      if (encoder == null) {
        encoder = new RowEncoder(type, key);
      }
      return Math.floorMod(encoder.encode(row).hashCode(), subtasks);
    }
  }
}
