package io.weft.core.port;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * The form of a table feed that gives full changes: a table's rows, projected and filtered, and
 * then every change to them with its true before-image. It describes, and does no I/O until it is
 * started.
 *
 * <p>The log comes in <em>slices</em>, which readers follow side by side. A key is in one slice at
 * a time. A slice's position is all that a checkpoint holds of it, and after a restart or a rescale
 * a reader may get any of the slices together.
 *
 * @param <P> a slice and how far it has been read. It is immutable.
 */
public interface ChangeLog<P> extends Serializable {
  /** Names the table in logs and errors. It holds no secret. */
  String name();

  /** The query's columns. */
  RowType type();

  SimpleVersionedSerializer<P> positions();

  /**
   * The first slices, at least one. Readers get runs of neighbours. It is called on the JobManager,
   * and again if the job restarts before a checkpoint holds its result.
   */
  List<P> start(Readers readers) throws IOException;

  /**
   * The slices that take over when all of these, which are in their original order, have ended and
   * a checkpoint has pushed their rows through the job. None ends the stream. Called on the
   * JobManager.
   */
  default List<P> next(List<P> ended) throws IOException {
    return List.of();
  }

  /**
   * A completed checkpoint has every slice at or past these positions. Called on the JobManager.
   */
  default void release(List<P> positions) throws IOException {}

  /**
   * Undoes a {@link #start} whose result no checkpoint holds or ever will, as the job is ending or
   * starting anew. Called on the JobManager.
   */
  default void abandon(List<P> started) throws IOException {}

  /**
   * Follows some slices, on a thread of their own, until they have all ended or it is interrupted.
   */
  void read(List<P> slices, Output<P> output) throws IOException;

  /**
   * The job that reads.
   *
   * @param checkpointed whether it takes checkpoints. If not, a restart begins anew.
   * @param aligned whether it does, and no barrier overtakes a row. Only then may slices end for
   *     others to take over.
   */
  record Readers(int count, boolean checkpointed, boolean aligned) implements Serializable {}

  /** Takes what a call of {@link #read} finds. */
  interface Output<P> {
    /**
     * One row's change. Either side is null where the query shows no row, and nothing is emitted if
     * the two are equal in the query's columns. Rows may have further columns at the end, and need
     * be valid only during the call.
     */
    void change(@Nullable RowData before, @Nullable RowData after);

    /**
     * Whether enough has been said since the last {@link #reached} that it should be called now.
     */
    boolean isFull();

    /**
     * Emits the changes so far, with no checkpoint between them, and waits if the job is behind.
     *
     * @param positions from which a read would give exactly what follows, in the order of the
     *     slices
     */
    void reached(List<P> positions) throws InterruptedIOException;

    /**
     * Says that the table's first rows, which are in no order of time, have all been {@link
     * #reached}. Until then watermarks are held back. A read that starts past them says so at once.
     */
    void pastSnapshot() throws InterruptedIOException;

    /**
     * The positions that the last completed checkpoint holds, if one has completed during this
     * read.
     */
    Optional<List<P>> checkpointed();

    /** The reader's task. */
    RuntimeContext task();
  }
}
