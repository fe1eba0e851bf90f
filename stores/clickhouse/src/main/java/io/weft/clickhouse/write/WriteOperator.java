package io.weft.clickhouse.write;

import io.weft.clickhouse.encode.RowBuffer;
import io.weft.clickhouse.server.Column;
import io.weft.clickhouse.server.Link;
import io.weft.clickhouse.server.Server;
import io.weft.clickhouse.server.StoredTable;
import io.weft.clickhouse.server.Survey;
import io.weft.core.metric.Readings;
import io.weft.core.row.Key;
import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.LongSupplier;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StatePartitionStreamProvider;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.IOUtils;

/**
 * Fills a batch for each shard, and sends it at once or after its checkpoint.
 *
 * <p>A subtask's waiting batches are one partition of raw operator state, so they pass through no
 * heap and keep their order at any new parallelism. Whoever restores them sends them before it
 * opens. A new batch is sent only after the next checkpoint, which needs all subtasks open, and so
 * never overtakes a restored one.
 */
@SuppressWarnings("NullAway.Init") // initializeState fills the fields.
final class WriteOperator extends AbstractStreamOperator<Void>
    implements OneInputStreamOperator<RowData, Void> {
  private static final long serialVersionUID = 1L;

  private final ClickHouseWriter plan;
  private final KeyHash shardKey;
  private transient List<Lane> lanes;
  private transient Courier courier;
  private transient Spool spool;
  private transient long laneBytes;
  private transient int turn;

  /** What a subtask has for one shard. */
  private record Lane(int shard, RowBuffer buffer, LongSupplier versions, int capacity) {}

  WriteOperator(ClickHouseWriter plan) {
    this.plan = plan;
    shardKey = new KeyHash(plan.layout(), plan.shardKey());
  }

  @Override
  public void initializeState(StateInitializationContext context) throws Exception {
    StoredTable table = plan.layout().table();
    TaskInfo task = getRuntimeContext().getTaskInfo();
    if (plan.delivery() == Delivery.DIRECT_WITH_TOKENS && task.getAttemptNumber() > 0) {
      throw new SuppressRestartsException(
          table.refusal(
              "the job has restarted with no checkpoints, and would write its rows again. Remove them and run it anew, in streaming mode with checkpoints if it is to survive failures."));
    }
    List<Destination> destinations =
        plan.shards().stream()
            .map(s -> new Destination(s, table.name(), plan.limits().retries()))
            .toList();
    Readings readings = new Readings(getMetricGroup());
    courier = new Courier(destinations, readings);
    File[] directories =
        getContainingTask().getEnvironment().getIOManager().getSpillingDirectories();
    spool =
        new Spool(
            directories[task.getIndexOfThisSubtask() % directories.length].toPath(),
            plan.shards().stream().map(Server::url).toList());
    readings.gauge("pendingBytes", spool::bytes);
    laneBytes = plan.limits().bytes() / destinations.size();

    lanes = new ArrayList<>();
    for (Destination destination : destinations) {
      Survey survey = destination.open(plan.delivery(), plan.limits());
      int capacity =
          plan.delivery().capacity(survey, plan.limits(), task.getNumberOfParallelSubtasks());
      lanes.add(
          new Lane(
              lanes.size(),
              new RowBuffer(plan.layout()),
              versions(destination.link(), task),
              capacity));
    }
    for (StatePartitionStreamProvider state : context.getRawOperatorStateInputs()) {
      spool.replay(state.getStream(), plan.isKeyed(), courier::send);
    }
    courier.await();
  }

  private LongSupplier versions(Link link, TaskInfo task) throws IOException {
    StoredTable table = plan.layout().table();
    Column version = plan.layout().ownVersion();
    return version == null || table.engine().isSigned()
        ? () -> 0
        : Versions.above(link, table, version, task.getAttemptNumber())::nextPair;
  }

  @Override
  public void open() {
    if (!plan.delivery().holds() && !plan.limits().interval().isZero()) {
      schedule();
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // A timer that throws fails the task.
  private void schedule() {
    var clock = getProcessingTimeService();
    clock.registerTimer(
        clock.getCurrentProcessingTime() + plan.limits().interval().toMillis(),
        time -> {
          courier.check();
          sealAll();
          schedule();
        });
  }

  @Override
  public void processElement(StreamRecord<RowData> element) throws IOException {
    RowData row = element.getValue();
    Lane lane = lanes.get(lanes.size() == 1 ? 0 : shardOf(row));
    lane.buffer.add(row);
    if (lane.buffer.count() >= plan.limits().rows() || lane.buffer.bytes() >= laneBytes) {
      seal(lane);
    }
  }

  private int shardOf(RowData row) {
    return switch (plan.routing()) {
      case HASH -> Key.spread(shardKey.of(row), lanes.size());
      case ROUND_ROBIN -> {
        turn = (turn + 1) % lanes.size();
        yield turn;
      }
      case RANDOM -> ThreadLocalRandom.current().nextInt(lanes.size());
    };
  }

  private void sealAll() throws IOException {
    for (Lane lane : lanes) {
      seal(lane);
    }
  }

  private void seal(Lane lane) throws IOException {
    int rows = lane.buffer.count();
    byte[] body = lane.buffer.drain(rows == 0 ? 0 : lane.versions.getAsLong());
    if (rows == 0) {
      return;
    }
    Batch batch =
        new Batch(lane.shard, "weft-" + UUID.randomUUID(), plan.layout().columns(), rows, body);
    if (!plan.delivery().holds()) {
      courier.send(batch);
    } else if (spool.count(lane.shard) < lane.capacity) {
      spool.add(batch);
    } else {
      StoredTable table = plan.layout().table();
      throw table.refusal(
          "%d batches of one subtask wait for a checkpoint, which is as many as can be replayed safely. Take checkpoints more often, or raise 'sink.buffer-flush.max-rows' and 'sink.buffer-flush.max-size'%s.",
          lane.capacity,
          lane.capacity < Delivery.MOST_HELD
              ? ", or the table's " + table.engine().windowSetting()
              : "");
    }
  }

  @Override
  public void snapshotState(StateSnapshotContext context) throws Exception {
    finish();
    var state = context.getRawOperatorStateOutput();
    state.startNewPartition();
    spool.snapshot(context.getCheckpointId(), state);
  }

  @Override
  public void notifyCheckpointComplete(long checkpoint) throws Exception {
    super.notifyCheckpointComplete(checkpoint);
    if (plan.delivery().holds()) {
      spool.release(checkpoint, courier::send);
      courier.await();
    }
  }

  /** Held batches go with the final checkpoint. */
  @Override
  public void finish() throws IOException {
    sealAll();
    courier.await();
  }

  @Override
  public void close() throws Exception {
    IOUtils.closeAll(courier, spool, super::close);
  }
}
