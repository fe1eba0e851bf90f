package io.weft.postgres.log;

import io.weft.core.port.ChangeLog;
import io.weft.postgres.Link;
import io.weft.postgres.Retrying;
import io.weft.postgres.read.PostgresQuery;
import io.weft.postgres.read.Select;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.streaming.api.operators.Output;
import org.apache.flink.table.types.logical.RowType;
import org.codehaus.commons.compiler.io.Readers;
import org.jspecify.annotations.Nullable;

/**
 * A query's changelog, from logical replication. The slot is made first. Then the snapshot is read
 * in chunks, and then the log from the slot's start, less what the chunks have seen.
 */
public final class PostgresLog implements ChangeLog<Position> {
  private static final long serialVersionUID = 1L;

  /** A job that is ending waits for this. */
  private static final Duration DROP_LIMIT = Duration.ofSeconds(10);

  private final PostgresQuery query;
  private final LogOptions options;

  PostgresLog(PostgresQuery query, LogOptions options) {
    this.query = query;
    this.options = options;
  }

  public static ChangeLog<?> of(PostgresQuery query, LogOptions options) {
    return new PostgresLog(query, options);
  }

  @Override
  public String name() {
    return query.name();
  }

  @Override
  public RowType type() {
    return new RowType(query.shape().type().getFields().subList(0, query.shape().selected()));
  }

  @Override
  public SimpleVersionedSerializer<Position> positions() {
    return new PositionFormat();
  }

  @Override
  public List<Position> start(Readers readers) throws IOException {
    Beginning beginning = new Beginning(query, options);
    return run(link -> beginning.slices(link, readers));
  }

  @Override
  public void abandon(List<Position> started) throws IOException {
    Slot slot = started.get(0).slot();
    if (slot.kind() == Slot.Kind.CREATED) {
      try (Retrying connection = new Retrying(query.table().server(), DROP_LIMIT)) {
        connection.run(
            "drop the replication slot " + slot.name(),
            link -> {
              Slot.drop(link, slot.name());
              return true;
            });
      }
    }
  }

  @Override
  public List<Position> next(List<Position> ended) {
    Position first = ended.get(0);
    return List.of(
        first.at(
            first.layout(),
            ended.stream().flatMap(slice -> slice.chunks().stream()).toList(),
            first.lsn(),
            0));
  }

  @Override
  public void read(List<Position> slices, Output<Position> output) throws IOException {
    Position first = slices.get(0);
    if (first.lsn() != 0) {
      read(slices, null, output);
      return;
    }
    Map.Entry<Replication, Position> temporary = run(this::beginTemporary);
    try (Replication holder = temporary.getKey()) {
      read(List.of(temporary.getValue()), holder, output);
    }
  }

  private Map.Entry<Replication, Position> beginTemporary(Link link)
      throws SQLException, IOException {
    Replication holder = new Replication(query.table().server());
    try {
      return Map.entry(holder, new Beginning(query, options).temporary(link, holder));
    } catch (SQLException | IOException | RuntimeException e) {
      holder.close();
      throw e;
    }
  }

  private void read(List<Position> slices, @Nullable Replication holder, Output<Position> output)
      throws IOException {
    Position first = slices.get(0);
    Select select =
        run(link -> {
          first.slot().check(link, name(), first.lsn());
          Select bound = new Beginning(query, options).bind(link);
          first.layout().renewed(link, bound, first.slot(), options.ignoresTruncate());
          return bound;
        });
    List<Position> read = new ChunkReader(query, options.chunkRows(), slices, output).read();
    if (first.follows()) {
      output.pastSnapshot();
      try (Follower follower =
          new Follower(query, select, options.ignoresTruncate(), read.get(0), holder, output)) {
        follower.run();
      }
    }
  }

  private <T> T run(Retrying.Work<T> work) throws IOException {
    try (Retrying connection = new Retrying(query.table().server(), query.table().retryLimit())) {
      return connection.run("follow " + name(), work);
    }
  }
}
