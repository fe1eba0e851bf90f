package io.weft.postgres.binlog;

import io.weft.core.port.ChangeLog;
import io.weft.core.row.RowShape;
import io.weft.postgres.Retrying;
import io.weft.postgres.read.LoggedQuery;
import io.weft.postgres.read.PostgresQuery;
import io.weft.postgres.table.DeclaredTable;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.streaming.api.operators.Output;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.types.logical.RowType;
import org.codehaus.commons.compiler.io.Readers;

/**
 * A query's changelog from a Hologres table's binlog, with one slice for each shard. It needs no
 * slot, and so leaves nothing on the server. This class loads without holo-client.
 */
public final class Binlog implements ChangeLog<Position> {
  private static final long serialVersionUID = 1L;
  private static final String CLIENT = "com.alibaba.hologres.client.HoloClient";
  private static final Duration CHECK_INTERVAL = Duration.ofSeconds(30);

  private final DeclaredTable table;
  private final PostgresQuery query;
  private final Start start;

  /**
   * Plans the read, with no I/O.
   *
   * @throws ValidationException if holo-client is absent
   */
  public Binlog(DeclaredTable table, PostgresQuery query, Start start) {
    this.table = table;
    this.query = query;
    this.start = start;
    requireClient();
  }

  private void requireClient() {
    try {
      Class.forName(CLIENT, false, Binlog.class.getClassLoader());
    } catch (ClassNotFoundException e) {
      throw new ValidationException(
          "Cannot read the binlog of "
              + name()
              + " without holo-client. Add"
              + " com.alibaba.hologres:holo-client:2.5.8 in the same way as Weft's jar, or read in batch mode.",
          e);
    }
  }

  @Override
  public String name() {
    return table.name().toString();
  }

  @Override
  public RowType type() {
    RowShape shape = query.feed().shape();
    return new RowType(shape.type().getFields().subList(0, shape.selected()));
  }

  @Override
  public SimpleVersionedSerializer<Position> positions() {
    return new Position.Format();
  }

  @Override
  public List<Position> start(Readers readers) throws IOException {
    try (Retrying connection = connect()) {
      return connection.run(
          action(), link -> new Extent(link, new LoggedQuery(query, link).table()).start(start));
    }
  }

  @Override
  public void read(List<Position> slices, Output<Position> output) throws IOException {
    requireClient();
    read(slices, output, Client::new, CHECK_INTERVAL);
  }

  void read(
      List<Position> slices,
      Output<Position> output,
      Subscription.Opener opener,
      Duration checkInterval)
      throws IOException {
    try (Retrying connection = connect()) {
      LoggedQuery bound = connection.run(action(), link -> new LoggedQuery(query, link));
      new Follower(table, connection, bound, slices, output, checkInterval).follow(opener);
    }
  }

  private Retrying connect() {
    return new Retrying(table.server(), table.retryLimit());
  }

  private String action() {
    return "read the binlog of " + name();
  }
}
