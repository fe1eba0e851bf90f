package io.weft.clickhouse.write;

import io.weft.clickhouse.encode.Layout;
import io.weft.clickhouse.server.Engine;
import io.weft.clickhouse.server.Server;
import java.io.Serializable;
import java.util.List;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamSink;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.streaming.api.transformations.PartitionTransformation;
import org.apache.flink.streaming.runtime.partitioner.KeyGroupStreamPartitioner;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/**
 * Writes an insert's changes to a table, or to the local tables of a cluster.
 *
 * @param shardKey the columns that {@link Routing#HASH} goes by
 */
public record ClickHouseWriter(
    List<Server> shards,
    Layout layout,
    Routing routing,
    List<String> shardKey,
    Delivery delivery,
    Limits limits)
    implements Serializable {

  /** Whether rows meet in the table, so that those of a key need one subtask and one shard. */
  boolean isKeyed() {
    return routing == Routing.HASH && layout.table().engine().family() != Engine.Family.APPENDING;
  }

  /**
   * Adds the sink to a job.
   *
   * @param uid of the operator that has the state; null for none
   * @param parallelism null for that of {@code rows}
   */
  public DataStreamSink<?> attach(
      DataStream<RowData> rows, @Nullable String uid, @Nullable Integer parallelism) {
    DataStream<RowData> dealt = rows;
    if (isKeyed()) {
      // As keyBy deals, but with no keyed state backend to start.
      var byKey =
          new KeyGroupStreamPartitioner<>(
              new KeyHash(layout, layout.key()),
              KeyGroupRangeAssignment.DEFAULT_LOWER_BOUND_MAX_PARALLELISM);
      dealt =
          new DataStream<>(
              rows.getExecutionEnvironment(),
              new PartitionTransformation<>(rows.getTransformation(), byKey));
    }
    DataStream<Void> written =
        dealt.transform(
            "WeftWrite[" + layout.table().name() + "]", Types.VOID, new WriteOperator(this));
    DataStreamSink<Void> end = written.sinkTo(new DiscardingSink<>()).name("end");
    if (uid != null) {
      written.getTransformation().setUid(uid);
      end.uid(uid + " end");
    }
    int subtasks = parallelism == null ? rows.getParallelism() : parallelism;
    boolean configured = parallelism != null || rows.getTransformation().isParallelismConfigured();
    written.getTransformation().setParallelism(subtasks, configured);
    end.getTransformation().setParallelism(subtasks, configured);
    return end;
  }
}
