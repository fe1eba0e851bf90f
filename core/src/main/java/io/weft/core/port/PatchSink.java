package io.weft.core.port;

import org.apache.flink.api.common.functions.Partitioner;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamSink;

/**
 * Attaches a store's writer to a stream of one wide table's merged patches.
 *
 * <p>The store applies each part by the {@link io.weft.core.group.MergeRule}, against everything
 * that it was ever given: a deleted group keeps its sequence, and a patch of a later flush, attempt
 * or job wins a tie.
 */
public interface PatchSink {

  /** How many subtasks merge and write, given that the job would use {@code preferred}, or -1. */
  int parallelism(int preferred);

  /**
   * Assigns each patch to a subtask by its key alone. A store that needs a certain distribution
   * gives it here, so that its writer needs no shuffle of its own.
   */
  Partitioner<Patch> partitioner();

  /** Writes {@code patches}, which are already distributed by {@link #partitioner()}. */
  DataStreamSink<?> attach(DataStream<Patch> patches);
}
