package io.weft.paimon.write;

import io.weft.paimon.parquet.PagedParquet;
import io.weft.paimon.sort.RadixBuffers;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.KeyValue;
import org.apache.paimon.KeyValueFileStore;
import org.apache.paimon.memory.MemoryPoolFactory;
import org.apache.paimon.mergetree.compact.LookupMergeFunction;
import org.apache.paimon.mergetree.compact.MergeFunction;
import org.apache.paimon.mergetree.compact.MergeFunctionFactory;
import org.apache.paimon.schema.TableSchema;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.PrimaryKeyFileStoreTable;
import org.apache.paimon.table.PrimaryKeyTableUtils;
import org.apache.paimon.table.PrimaryKeyTableUtils.PrimaryKeyFieldsExtractor;
import org.apache.paimon.table.sink.TableWriteImpl;
import org.apache.paimon.types.RowType;
import org.apache.paimon.utils.FileStorePathFactory;
import org.jspecify.annotations.Nullable;

/**
 * A stored wide table whose flushes and compactions use {@link RadixBuffers}, {@link GroupMerge}
 * and {@link PagedParquet}. A copy of it is Paimon's own table again, which writes the same files.
 */
final class MergingTable extends PrimaryKeyFileStoreTable {

  private static final long serialVersionUID = 1L;

  private transient @Nullable KeyValueFileStore store;

  private MergingTable(FileStoreTable table) {
    super(table.fileIO(), table.location(), table.schema(), table.catalogEnvironment());
  }

  /** Leaves alone a table that Paimon has wrapped, as for a fallback branch. */
  static FileStoreTable of(FileStoreTable table) {
    return table.getClass() == PrimaryKeyFileStoreTable.class ? new MergingTable(table) : table;
  }

  @Override
  public KeyValueFileStore store() {
    if (store == null) {
      TableSchema schema = schema();
      CoreOptions options = PagedParquet.select(schema.options());
      RowType keyType = keyType();
      MergeFunctionFactory<KeyValue> merges =
          new Merges(schema, PrimaryKeyTableUtils.createMergeFunctionFactory(schema));
      store =
          new KeyValueFileStore(
              fileIO(),
              schemaManager(),
              schema,
              false,
              options,
              schema.logicalPartitionType(),
              keyType,
              schema.logicalRowType(),
              PrimaryKeyFieldsExtractor.EXTRACTOR,
              options.needLookup()
                  ? LookupMergeFunction.wrap(merges, options, keyType, schema.logicalRowType())
                  : merges,
              name(),
              catalogEnvironment()) {
            @Override
            protected FileStorePathFactory pathFactory(CoreOptions options, String format) {
              return super.pathFactory(options, PagedParquet.storedAs(format));
            }
          };
    }
    return store;
  }

  /** Has no row kind generator or filter, as a wide table refuses their options. */
  @Override
  public TableWriteImpl<KeyValue> newWrite(String commitUser, @Nullable Integer writeId) {
    KeyValue reused = new KeyValue();
    return new TableWriteImpl<KeyValue>(
        rowType(),
        store().newWrite(commitUser, writeId),
        createRowKeyExtractor(),
        (record, kind) -> reused.replace(record.primaryKey(), kind, record.row()),
        /* rowKindGenerator= */ null,
        /* rowKindFilter= */ null) {
      @Override
      public TableWriteImpl<KeyValue> withMemoryPoolFactory(MemoryPoolFactory memory) {
        return super.withMemoryPoolFactory(RadixBuffers.over(memory, keyType(), rowType()));
      }
    };
  }

  private RowType keyType() {
    return new RowType(PrimaryKeyFieldsExtractor.EXTRACTOR.keyFields(schema()));
  }

  private record Merges(TableSchema schema, MergeFunctionFactory<KeyValue> paimon)
      implements MergeFunctionFactory<KeyValue> {

    @Override
    public MergeFunction<KeyValue> create(@Nullable RowType projection) {
      return projection != null
          ? paimon.create(projection)
          : new GroupMerge(
              schema.logicalRowType(), schema.primaryKeys(), schema.options(), paimon.create());
    }

    @Override
    public RowType adjustReadType(RowType projection) {
      return paimon.adjustReadType(projection);
    }
  }
}
