package io.weft.changelog;

import io.weft.core.port.ChangeLog;
import org.apache.flink.api.connector.source.SourceEvent;

/** What readers and their coordinator tell each other. */
final class Events {
  private Events() {}

  /** From a reader as it starts. Only a task can see the job's configuration. */
  record Started(ChangeLog.Readers readers) implements SourceEvent {}

  /** From a reader: slices as a completed checkpoint holds them, as a serialized {@link Phase}. */
  @SuppressWarnings("ArrayRecordComponent")
  record Checkpointed(byte[] phase) implements SourceEvent {}

  /**
   * To a reader: it has been sent all its slices of this phase, and those of earlier ones are done
   * with.
   */
  record Assigned(int phase) implements SourceEvent {}
}
