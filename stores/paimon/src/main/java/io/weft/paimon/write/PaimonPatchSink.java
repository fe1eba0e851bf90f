package io.weft.paimon.write;

import io.weft.core.group.WideTable;
import io.weft.core.port.Patch;
import io.weft.core.port.PatchSink;
import io.weft.paimon.WideLayout;
import org.apache.flink.api.common.functions.Partitioner;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamSink;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.operators.ChainingStrategy;
import org.apache.flink.streaming.api.transformations.PhysicalTransformation;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.flink.FlinkConnectorOptions;
import org.apache.paimon.flink.sink.AdaptiveParallelism;
import org.apache.paimon.flink.sink.Committable;
import org.apache.paimon.flink.sink.Committer;
import org.apache.paimon.flink.sink.FixedBucketSink;
import org.apache.paimon.flink.sink.FlinkSink;
import org.apache.paimon.flink.sink.RowAssignerChannelComputer;
import org.apache.paimon.flink.sink.RowDataChannelComputer;
import org.apache.paimon.flink.sink.RowDynamicBucketSink;
import org.apache.paimon.flink.utils.InternalRowTypeSerializer;
import org.apache.paimon.flink.utils.InternalTypeInfo;
import org.apache.paimon.flink.utils.ParallelismUtils;
import org.apache.paimon.manifest.ManifestCommittable;
import org.apache.paimon.table.BucketMode;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.sink.ChannelComputer;
import org.apache.paimon.types.RowType;
import org.apache.paimon.utils.UriReaderFactory;
import org.jspecify.annotations.Nullable;

/**
 * Writes patches through Paimon's own writer and committer. With fixed buckets, patches are
 * shuffled as Paimon would shuffle rows, so the writer chains to the merge.
 */
public final class PaimonPatchSink implements PatchSink {

  private final FileStoreTable table;
  private final WideTable wide;
  private final boolean fixedBuckets;
  private final boolean backfill;

  /** With {@code backfill}, patches lose every tie against those written without it. */
  public PaimonPatchSink(FileStoreTable table, boolean backfill) {
    this.backfill = backfill;
    this.table = MergingTable.of(table);
    wide = WideLayout.declaration(table);
    fixedBuckets = table.bucketMode() == BucketMode.HASH_FIXED;
  }

  @Override
  public int parallelism(int preferred) {
    Integer set = table.coreOptions().toConfiguration().get(FlinkConnectorOptions.SINK_PARALLELISM);
    if (set != null) {
      return set;
    }
    return fixedBuckets && table.partitionKeys().isEmpty()
        ? Math.min(preferred, table.bucketSpec().getNumBuckets())
        : preferred;
  }

  @Override
  public Partitioner<Patch> partitioner() {
    return new Router(
        wide,
        table.rowType(),
        fixedBuckets
            ? new RowDataChannelComputer(table.schema())
            : new RowAssignerChannelComputer(table.schema(), null));
  }

  @Override
  public DataStreamSink<?> attach(DataStream<Patch> patches) {
    DataStreamSink<?> sink = write(patches);
    // Chained to a lone writer, the committer would take that one's maximum parallelism, and its
    // savepoint would not restore into a job with more writers.
    if (FlinkSink.isStreaming(patches.getExecutionEnvironment())
        && sink.getTransformation().getInputs().getFirst()
            instanceof PhysicalTransformation<?> committer
        && committer.getMaxParallelism() == 1) {
      committer.setChainingStrategy(ChainingStrategy.HEAD);
    }
    return sink;
  }

  private DataStreamSink<?> write(DataStream<Patch> patches) {
    var rows =
        patches
            .map(
                new Stamper(table, wide, backfill),
                new InternalTypeInfo<>(new Uncopied(table.rowType())))
            .name("WeftStamp");
    ParallelismUtils.forwardParallelism(rows, patches);
    if (fixedBuckets) {
      return new Fixed(table, backfill).sinkFrom(rows);
    }
    // Bucket assigners must know their number, so the batch scheduler may not choose it.
    StreamExecutionEnvironment env = patches.getExecutionEnvironment();
    int parallelism =
        rows.getParallelism() < 0 && !FlinkSink.isStreaming(env)
            ? AdaptiveParallelism.getDefaultMaxParallelism(env.getConfiguration(), env.getConfig())
            : rows.getParallelism();
    return new Dynamic(table, backfill).build(rows, parallelism);
  }

  private static Committer.Factory<Committable, ManifestCommittable> guarded(
      Committer.Factory<Committable, ManifestCommittable> paimon,
      FileStoreTable table,
      boolean backfill) {
    return SumGuard.around(GuardedCommitter.around(paimon, table), table, backfill);
  }

  private static final class Fixed extends FixedBucketSink {
    private static final long serialVersionUID = 1L;

    private final boolean backfill;

    Fixed(FileStoreTable table, boolean backfill) {
      super(table, null);
      this.backfill = backfill;
    }

    @Override
    protected Committer.Factory<Committable, ManifestCommittable> createCommitterFactory() {
      return guarded(super.createCommitterFactory(), table, backfill);
    }
  }

  private static final class Dynamic extends RowDynamicBucketSink {
    private static final long serialVersionUID = 1L;

    private final boolean backfill;

    Dynamic(FileStoreTable table, boolean backfill) {
      super(table, null);
      this.backfill = backfill;
    }

    @Override
    protected Committer.Factory<Committable, ManifestCommittable> createCommitterFactory() {
      return guarded(super.createCommitterFactory(), table, backfill);
    }
  }

  /** Asks one of Paimon's channel computers where a patch's key belongs. */
  private static final class Router implements Partitioner<Patch> {
    private static final long serialVersionUID = 1L;

    private final WideTable wide;
    private final RowType stored;
    private final ChannelComputer<InternalRow> channels;
    private transient @Nullable StoredRow row;

    Router(WideTable wide, RowType stored, ChannelComputer<InternalRow> channels) {
      this.wide = wide;
      this.stored = stored;
      this.channels = channels;
    }

    @Override
    public int partition(Patch patch, int subtasks) {
      if (subtasks == 1) {
        return 0;
      }
      if (row == null) {
        row = new StoredRow(wide, stored, new UriReaderFactory(null));
        channels.setup(subtasks);
      }
      return channels.channel(row.showKey(patch));
    }
  }

  /** Paimon's writer and the network both encode a row at once, so it needs no copy before. */
  private static final class Uncopied extends InternalRowTypeSerializer {
    private static final long serialVersionUID = 1L;

    private final RowType type;

    Uncopied(RowType type) {
      super(type);
      this.type = type;
    }

    @Override
    public TypeSerializer<InternalRow> duplicate() {
      return new Uncopied(type);
    }

    @Override
    public InternalRow copy(InternalRow row) {
      return row;
    }
  }
}
