package io.weft.postgres.binlog;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.alibaba.hologres.client.BinlogShardGroupReader;
import com.alibaba.hologres.client.HoloClient;
import com.alibaba.hologres.client.HoloConfig;
import com.alibaba.hologres.client.Subscribe;
import com.alibaba.hologres.client.exception.HoloClientException;
import com.alibaba.hologres.client.impl.binlog.BinlogOffset;
import com.alibaba.hologres.client.model.binlog.BinlogRecord;
import io.weft.core.store.Workers;
import io.weft.postgres.Server;
import io.weft.postgres.table.TableName;
import java.io.IOException;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.TimeUnit;

/** holo-client's reader, which has a thread and a connection for each shard. */
final class Client implements Subscription {
  /** The properties that protect a connection and are no secret. */
  private static final Set<String> PROTECTING =
      Set.of("ssl", "sslmode", "sslrootcert", "sslcert", "sslkey");

  private static final long WAIT_MILLIS = 200;

  private final TableName table;
  private final HoloClient client;
  private final BinlogShardGroupReader reader;

  Client(Server server, TableName table, List<Position> positions) throws IOException {
    this.table = table;
    HoloClient opened = null;
    try {
      client = opened = new HoloClient(config(server, table));
      reader = client.binlogSubscribe(request(table, positions));
      opened = null;
    } catch (HoloClientException e) {
      throw failure(table, e);
    } finally {
      if (opened != null) {
        opened.close();
      }
    }
  }

  /** Only the URL's parameters reach the binlog's connections, and holo-client logs the URL. */
  static HoloConfig config(Server server, TableName table) throws IOException {
    Map<String, String> properties = new TreeMap<>(server.properties());
    StringJoiner url = new StringJoiner("&", server + "?", "").setEmptyValue(server.toString());
    for (Map.Entry<String, String> property : properties.entrySet()) {
      if (PROTECTING.contains(property.getKey())) {
        url.add(property.getKey() + "=" + URLEncoder.encode(property.getValue(), UTF_8));
      } else if (property.getKey().startsWith("ssl")) {
        throw Extent.refusal(
            table,
            "holo-client cannot be given 'properties." + property.getKey() + "'. Remove it.");
      }
    }
    HoloConfig config = new HoloConfig();
    config.setJdbcUrl(url.toString());
    config.setUsername(properties.get("user"));
    config.setPassword(properties.get("password"));
    config.setAppName("weft");
    return config;
  }

  /** Asks from the last record that was read, so it does not matter if the server includes that. */
  static Subscribe request(TableName table, List<Position> positions) {
    Subscribe.OffsetBuilder request = Subscribe.newOffsetBuilder(table.quoted());
    for (Position position : positions) {
      BinlogOffset offset = new BinlogOffset();
      request.addShardStartOffset(
          position.shard(), position.lsn() > 0 ? offset.setSequence(position.lsn()) : offset);
    }
    return request.build();
  }

  /** Takes from the reader's queue, as its own method cannot tell when a batch has ended. */
  @Override
  public List<BinlogRecord> poll() throws IOException {
    HoloClientException failure = reader.getCollector().getException();
    if (failure != null) {
      throw failure(table, failure);
    }
    BlockingQueue<BinlogRecord> queue = reader.getCollector().getQueue();
    List<BinlogRecord> records = new ArrayList<>();
    try {
      BinlogRecord first = queue.poll(WAIT_MILLIS, TimeUnit.MILLISECONDS);
      if (first != null) {
        records.add(first);
        queue.drainTo(records);
      }
      return records;
    } catch (InterruptedException e) {
      throw Workers.interrupted();
    }
  }

  private static IOException failure(TableName table, HoloClientException cause) {
    IOException failure =
        Extent.refusal(
            table,
            "holo-client reports "
                + cause.getMessage()
                + (cause.getCause() == null ? "" : ": " + cause.getCause().getMessage()));
    failure.initCause(cause);
    return failure;
  }

  @Override
  public void close() {
    // An interrupt would keep the client from waiting for its threads.
    boolean interrupted = Thread.interrupted();
    try (client) {
      reader.close();
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }
}
