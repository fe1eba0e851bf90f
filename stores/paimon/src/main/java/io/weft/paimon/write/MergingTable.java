package io.weft.paimon.write;

import io.weft.paimon.parquet.PagedParquet;
import io.weft.paimon.sort.RadixBuffers;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.KeyValue;
import org.apache.paimon.KeyValueFileStore;
import org.apache.paimon.data.BinaryRow;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.memory.MemoryPoolFactory;
import org.apache.paimon.mergetree.compact.LookupMergeFunction;
import org.apache.paimon.mergetree.compact.MergeFunction;
import org.apache.paimon.mergetree.compact.MergeFunctionFactory;
import org.apache.paimon.operation.FileStoreWrite;
import org.apache.paimon.schema.TableSchema;
import org.apache.paimon.table.FallbackReadFileStoreTable;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.PrimaryKeyFileStoreTable;
import org.apache.paimon.table.PrimaryKeyTableUtils;
import org.apache.paimon.table.PrimaryKeyTableUtils.PrimaryKeyFieldsExtractor;
import org.apache.paimon.table.sink.CommitMessage;
import org.apache.paimon.table.sink.TableCommitImpl;
import org.apache.paimon.table.sink.TableWriteImpl;
import org.apache.paimon.types.RowType;
import org.apache.paimon.utils.FileStorePathFactory;
import org.jspecify.annotations.Nullable;

/**
 * A stored wide table whose flushes and compactions use {@link RadixBuffers}, {@link GroupMerge}
 * and {@link PagedParquet}. It shares compaction with other jobs, through {@link SharedWrite} and
 * {@link SharedCommit}.
 */
final class MergingTable extends PrimaryKeyFileStoreTable {

  private static final long serialVersionUID = 1L;

  private transient @Nullable KeyValueFileStore store;

  /** Set in the table that a writer opens. */
  private transient @Nullable NewerSchemas guard;

  private MergingTable(FileStoreTable table) {
    super(table.fileIO(), table.location(), table.schema(), table.catalogEnvironment());
  }

  /**
   * Leaves alone a table that Paimon has wrapped, but for a fallback branch, which only reads use.
   */
  static FileStoreTable of(FileStoreTable table) {
    if (table instanceof FallbackReadFileStoreTable branches) {
      return of(branches.wrapped());
    }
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
              guard == null ? schemaManager() : guard,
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

  @Override
  public FileStoreTable copy(TableSchema schema) {
    return of(super.copy(schema));
  }

  @Override
  public TableCommitImpl newCommit(String user) {
    return sharesCompaction()
        ? new SharedCommit(this, user, newExpireRunnable())
        : super.newCommit(user);
  }

  @Override
  public TableWriteImpl<KeyValue> newWrite(String user, @Nullable Integer writeId) {
    MergingTable latest = new MergingTable(NewerSchemas.latest(this));
    latest.guard = new NewerSchemas(this, latest.schema());
    var write = latest.store().newWrite(user, writeId);
    return new Write(
        write,
        sharesCompaction() ? new SharedWrite(this, user, write) : null,
        new KeyValue(),
        latest.rowType(),
        NewerSchemas.view(schema(), latest.schema()));
  }

  private boolean sharesCompaction() {
    return !coreOptions().writeOnly() && Commits.compactionIsOptional(coreOptions());
  }

  /** Has no row kind generator or filter, as a wide table refuses their options. */
  private final class Write extends TableWriteImpl<KeyValue> {
    private final @Nullable SharedWrite shared;
    private final RowType written;

    Write(
        FileStoreWrite<KeyValue> write,
        @Nullable SharedWrite shared,
        KeyValue reused,
        RowType written,
        UnaryOperator<InternalRow> view) {
      super(
          rowType(),
          write,
          createRowKeyExtractor(),
          (record, kind) -> {
            if (shared != null) {
              shared.catchUp();
            }
            return reused.replace(record.primaryKey(), kind, view.apply(record.row()));
          },
          /* rowKindGenerator= */ null,
          /* rowKindFilter= */ null);
      this.shared = shared;
      this.written = written;
    }

    @Override
    public TableWriteImpl<KeyValue> withMemoryPoolFactory(MemoryPoolFactory memory) {
      return super.withMemoryPoolFactory(RadixBuffers.over(memory, keyType(), written));
    }

    /** A compaction job is told of new files, which {@link SharedWrite} would add a second time. */
    @Override
    public void notifyNewFiles(
        long snapshot, BinaryRow partition, int bucket, List<DataFileMeta> files) {
      super.notifyNewFiles(snapshot, partition, bucket, shared == null ? files : List.of());
    }

    @Override
    public void compact(BinaryRow partition, int bucket, boolean full) throws Exception {
      if (shared != null) {
        shared.catchUp();
      }
      super.compact(partition, bucket, full);
    }

    @Override
    public List<CommitMessage> prepareCommit(boolean wait, long checkpoint) throws Exception {
      if (shared == null) {
        return super.prepareCommit(wait, checkpoint);
      }
      shared.catchUp();
      List<CommitMessage> messages = super.prepareCommit(wait, checkpoint);
      shared.prepared(checkpoint, messages);
      return messages;
    }

    @Override
    public void restore(List<FileStoreWrite.State<KeyValue>> buckets) {
      super.restore(buckets);
      if (shared != null) {
        shared.restored();
      }
    }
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
