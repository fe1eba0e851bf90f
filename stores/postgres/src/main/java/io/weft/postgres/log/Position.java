package io.weft.postgres.log;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A slice of a table's changelog, and how far it has been read: first a range of the snapshot, and
 * then perhaps the log.
 *
 * @param key the columns by which the snapshot is cut
 * @param chunks what has been read of the snapshot, in the order of the key, until the log is past
 *     it
 * @param unread the rest of the slice's range
 * @param follows whether the slice goes on into the log, or ends with its range
 * @param lsn the transactions whose commits start before it have been read
 * @param changes how many changes have been read of the transaction whose commit starts there
 */
record Position(
    Slot slot,
    Layout layout,
    List<String> key,
    List<Chunk> chunks,
    @Nullable Range unread,
    boolean follows,
    long lsn,
    long changes) {

  /**
   * The keys after those of the chunk before, as one moment saw them.
   *
   * @param last the greatest of them, or empty if there is no limit
   */
  record Chunk(List<String> last, Moment moment) {}

  /** The keys above one, up to and with another. An empty one is no limit. */
  record Range(List<String> after, List<String> last) {}

  /** With one more chunk, and what is left to read after it. */
  Position with(Chunk chunk, @Nullable Range rest) {
    List<Chunk> all = Stream.concat(chunks.stream(), Stream.of(chunk)).toList();
    return new Position(slot, layout, key, all, rest, follows, lsn, changes);
  }

  /** A position in the log. */
  Position at(Layout layout, List<Chunk> chunks, long lsn, long changes) {
    return new Position(slot, layout, key, chunks, null, true, lsn, changes);
  }
}
