package io.weft.postgres.binlog;

import com.alibaba.hologres.client.model.binlog.BinlogRecord;
import io.weft.postgres.Server;
import io.weft.postgres.table.TableName;
import java.io.IOException;
import java.util.List;

/** The records of some shards. Each shard's come in order, and may begin before its position. */
interface Subscription extends AutoCloseable {
  /** Subscribes to the shards of these positions. */
  interface Opener {
    Subscription open(Server server, TableName table, List<Position> positions) throws IOException;
  }

  /** The records that have arrived, after a short wait if there are none. */
  List<BinlogRecord> poll() throws IOException;

  @Override
  void close();
}
