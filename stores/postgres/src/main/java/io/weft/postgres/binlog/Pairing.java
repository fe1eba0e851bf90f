package io.weft.postgres.binlog;

import com.alibaba.hologres.client.impl.binlog.BinlogEventType;
import com.alibaba.hologres.client.model.binlog.BinlogRecord;
import io.weft.postgres.table.TableName;
import java.io.IOException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Makes changes of one shard's records, in which an update is two that follow each other. */
final class Pairing {
  private final TableName table;
  private final Changes changes;
  private long seen;
  private boolean first = true;
  private @Nullable BinlogRecord held;

  /** Takes whole changes. */
  interface Changes {
    /** One side may be null. The change ends with the record {@code last}. */
    void accept(@Nullable BinlogRecord before, @Nullable BinlogRecord after, BinlogRecord last)
        throws IOException;
  }

  /** Leaves out the records up to {@code lsn}. */
  Pairing(TableName table, long lsn, Changes changes) {
    this.table = table;
    this.seen = lsn;
    this.changes = changes;
  }

  void add(BinlogRecord record) throws IOException {
    BinlogEventType type = record.getBinlogEventType();
    if (type == BinlogEventType.HeartBeat
        || type == BinlogEventType.HEARTBEAT_LOG_EVENT
        || record.getBinlogLsn() <= seen) {
      return;
    }
    seen = record.getBinlogLsn();
    if (!replacesHeld(record)) {
      flush();
      // A start by time or at the oldest record may fall between an update's two.
      boolean whole = type == BinlogEventType.AFTER_UPDATE ? held != null || first : held == null;
      if (!whole) {
        throw Extent.refusal(
            table,
            "shard %d has half an update at record %d. Start the job without its state."
                .formatted(record.getShardId(), seen));
      }
    }
    first = false;
    if (type == BinlogEventType.DELETE || type == BinlogEventType.BEFORE_UPDATE) {
      held = record;
    } else {
      BinlogRecord before = held;
      held = null;
      changes.accept(before, record, record);
    }
  }

  /** Gives out a delete that was held for an insert of its key. Half an update stays. */
  void flush() throws IOException {
    BinlogRecord delete = held;
    if (delete != null && delete.getBinlogEventType() == BinlogEventType.DELETE) {
      held = null;
      changes.accept(delete, null, delete);
    }
  }

  /** The vendor's connectors' updates are logged as a delete and an insert. */
  private boolean replacesHeld(BinlogRecord record) {
    return held != null
        && held.getBinlogEventType() == BinlogEventType.DELETE
        && record.getBinlogEventType() == BinlogEventType.INSERT
        && record.getKeyIndex().length > 0
        && Arrays.deepEquals(key(held), key(record));
  }

  private static Object[] key(BinlogRecord record) {
    return Arrays.stream(record.getKeyIndex()).mapToObj(record::getObject).toArray();
  }
}
