package io.weft.postgres.log;

import io.weft.postgres.Link;
import io.weft.postgres.table.StoredTable;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.PrimitiveIterator;
import org.jspecify.annotations.Nullable;

/**
 * Joins the log to the snapshot. The log starts before every chunk, so a change counts only if its
 * key's chunk did not see its transaction. Where the chunks disagree, changes wait here until the
 * server has placed a batch of their keys.
 */
final class Overlap {
  private static final int MOST_CHANGES = 1024;
  private static final int MOST_BYTES = 1 << 20;

  /** Takes a change, less the sides that the snapshot has covered. */
  interface Sink {
    void accept(Decoder decoder, @Nullable Tuple before, @Nullable Tuple after)
        throws SQLException, IOException;
  }

  private record Waiting(int xid, Decoder decoder, Message.Change change) {}

  private final StoredTable table;
  private final List<String> key;
  private final Sink sink;
  private final long end;
  private final List<Waiting> waiting = new ArrayList<>();
  private List<Position.Chunk> chunks;
  private long bytes;

  // The current transaction.
  private int xid;
  private boolean seenBySome;
  private boolean seenByAll;

  Overlap(StoredTable table, Position position, Sink sink) {
    this.table = table;
    this.key = position.key();
    this.sink = sink;
    this.chunks = position.chunks();
    this.end = chunks.stream().mapToLong(chunk -> chunk.moment().lsn()).max().orElse(0);
  }

  void begin(Message.Begin transaction) {
    xid = transaction.xid();
    long seeing =
        transaction.lsn() >= end
            ? 0
            : chunks.stream().filter(chunk -> chunk.moment().sees(xid)).count();
    seenBySome = seeing > 0;
    seenByAll = seenBySome && seeing == chunks.size();
  }

  /** Whether the snapshot has all that the current transaction did. */
  boolean coversTransaction() {
    return seenByAll;
  }

  /** Takes a change of a transaction that it does not cover. */
  void add(Decoder decoder, Message.Change change) throws SQLException, IOException {
    if (!seenBySome && waiting.isEmpty()) {
      sink.accept(decoder, change.before(), change.after());
    } else {
      waiting.add(new Waiting(xid, decoder, change));
      bytes += change.size();
    }
  }

  boolean isFull() {
    return waiting.size() >= MOST_CHANGES || bytes >= MOST_BYTES;
  }

  /**
   * Passes on all that waits. After an {@link SQLException} it has passed on nothing.
   *
   * @return the chunks that still matter to a read from {@code lsn}
   */
  List<Position.Chunk> flush(Link link, long lsn) throws SQLException, IOException {
    if (!waiting.isEmpty()) {
      PrimitiveIterator.OfInt places = Arrays.stream(place(link)).iterator();
      for (Waiting next : waiting) {
        Tuple before = unseen(next.change.before(), next.xid, places);
        sink.accept(next.decoder, before, unseen(next.change.after(), next.xid, places));
      }
      waiting.clear();
      bytes = 0;
    }
    if (lsn >= end) {
      chunks = List.of();
    }
    return chunks;
  }

  /** The chunk of each row that waits. The two of an update may be in different ones. */
  private int[] place(Link link) throws SQLException, IOException {
    List<List<String>> keys = new ArrayList<>();
    for (Waiting next : waiting) {
      for (Tuple row : Arrays.asList(next.change.before(), next.change.after())) {
        if (row != null) {
          keys.add(next.decoder.texts(row, key));
        }
      }
    }
    List<List<String>> bounds =
        chunks.subList(0, chunks.size() - 1).stream().map(Position.Chunk::last).toList();
    return new KeyColumns(table, key).rank(link, keys, bounds);
  }

  private @Nullable Tuple unseen(
      @Nullable Tuple row, int transaction, PrimitiveIterator.OfInt places) {
    return row == null || chunks.get(places.nextInt()).moment().sees(transaction) ? null : row;
  }
}
