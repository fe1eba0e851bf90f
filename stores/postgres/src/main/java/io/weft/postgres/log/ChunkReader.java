package io.weft.postgres.log;

import io.weft.core.port.ChangeLog;
import io.weft.postgres.Link;
import io.weft.postgres.Retrying;
import io.weft.postgres.Sql;
import io.weft.postgres.read.Fetch;
import io.weft.postgres.read.PostgresQuery;
import io.weft.postgres.read.Select;
import io.weft.postgres.table.TableName;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.table.data.GenericRowData;
import org.jspecify.annotations.Nullable;

/**
 * Reads ranges of a table's snapshot in the order of its key, one short transaction after another.
 * Wherever that is cut off, the rows so far make a chunk, and the next one begins after them.
 */
final class ChunkReader {
  /** The size doubles after this many, so that a checkpoint holds few even of a huge table. */
  private static final int CHUNKS_PER_SIZE = 32;

  private final PostgresQuery query;
  private final int chunkRows;
  private final ChangeLog.Output<Position> output;
  private final List<Position> positions;
  private @Nullable Select select;

  ChunkReader(
      PostgresQuery query,
      int chunkRows,
      List<Position> slices,
      ChangeLog.Output<Position> output) {
    this.query = query;
    this.chunkRows = chunkRows;
    this.output = output;
    this.positions = new ArrayList<>(slices);
  }

  /** Reads all that is unread, and returns the positions after it. */
  List<Position> read() throws IOException {
    try (Retrying connection = new Retrying(query.table().server(), query.table().retryLimit())) {
      for (int i = 0; i < positions.size(); i++) {
        int slice = i;
        while (positions.get(slice).unread() != null) {
          if (!connection.run("read " + query.name(), link -> readChunk(link, slice))) {
            connection.close();
          }
        }
      }
    }
    return positions;
  }

  /** Returns false if the connection was lost after some rows, which are kept. */
  private boolean readChunk(Link link, int slice) throws SQLException, IOException {
    Position from = positions.get(slice);
    Position.Range range = Objects.requireNonNull(from.unread());
    if (select == null) {
      select = query.bind(link, query.shape().selected());
    }
    KeyColumns key = new KeyColumns(select.table().stored(), from.key());
    long limit = (long) chunkRows << Math.min(20, from.chunks().size() / CHUNKS_PER_SIZE);
    String within =
        (range.after().isEmpty() ? "TRUE" : key.compared(">"))
            + (range.last().isEmpty() ? "" : " AND " + key.compared("<="));
    // By position, since a key's column may be selected twice.
    int first = select.sieve().columns().size() + 1;
    String order =
        Sql.list(
            IntStream.range(first, first + from.key().size()).boxed().toList(), String::valueOf);
    String sql = select.sql(within, key.quoted()) + " ORDER BY " + order + " LIMIT " + limit;
    List<String> bounds = Stream.concat(range.after().stream(), range.last().stream()).toList();

    Moment moment = begin(link, select.from());
    Fetch rows = query.fetch(link, select, sql, select.parametersAfter(bounds));
    GenericRowData row = new GenericRowData(query.shape().selected());
    String[] last = new String[from.key().size()];
    long count = 0;
    try {
      while (rows.next(row)) {
        for (int i = 0; i < last.length; i++) {
          last[i] = rows.further(i);
        }
        output.change(null, row);
        count++;
        if (output.isFull()) {
          reach(slice, upTo(from, List.of(last), moment));
        }
      }
      link.call(() -> {
        link.connection().commit();
        return true;
      });
    } catch (SQLException e) {
      if (count == 0) {
        throw e;
      }
      reach(slice, upTo(from, List.of(last), moment));
      return false;
    }
    reach(
        slice,
        count == limit
            ? upTo(from, List.of(last), moment)
            : from.with(new Position.Chunk(range.last(), moment), null));
    return true;
  }

  /** Locks first: to a moment from before a table was rewritten, it looks empty. */
  private static Moment begin(Link link, TableName table) throws SQLException {
    // A selective filter can keep the server silent for long.
    link.liftTimeout();
    link.connection().setAutoCommit(false);
    link.query("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY");
    link.query("LOCK TABLE " + table.quoted() + " IN ACCESS SHARE MODE");
    return Moment.of(link);
  }

  private static Position upTo(Position from, List<String> last, Moment moment) {
    return from.with(
        new Position.Chunk(last, moment),
        new Position.Range(last, Objects.requireNonNull(from.unread()).last()));
  }

  private void reach(int slice, Position position) throws InterruptedIOException {
    positions.set(slice, position);
    output.reached(positions);
  }
}
