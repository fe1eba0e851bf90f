package io.weft.postgres.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.weft.postgres.table.TableName;
import java.io.IOException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What {@code pgoutput} sends in version 1 of its protocol: whole transactions, in commit order.
 */
sealed interface Message {
  /** The server counts time from the year 2000. */
  long EPOCH_MILLIS = 946_684_800_000L;

  /**
   * Opens a transaction.
   *
   * @param lsn where its commit starts. A stream from there begins with this transaction.
   */
  record Begin(long lsn, long timeMillis, int xid) implements Message {}

  /** Closes it. A stream from {@code lsn} begins with the next. */
  record End(long lsn) implements Message {}

  /** Comes before a table's first change, and again after its definition may have changed. */
  record Relation(long oid, TableName name, List<String> columns) implements Message {}

  /**
   * An insert, update or delete.
   *
   * @param before null for an insert, and for an update of which only the new row is logged
   * @param whole whether it says all about the old row, rather than its key or nothing
   */
  record Change(long relation, @Nullable Tuple before, boolean whole, @Nullable Tuple after)
      implements Message {
    int size() {
      return Objects.requireNonNull(after == null ? before : after).size();
    }
  }

  record Truncate(Set<Long> relations) implements Message {}

  /** A type's name or a transaction's origin. */
  record Remark() implements Message {}

  /** Reads one message. Its rows keep the buffer's array. */
  static Message parse(ByteBuffer in) throws IOException {
    try {
      byte type = in.get();
      return switch (type) {
        case 'B' ->
            new Begin(in.getLong(), EPOCH_MILLIS + Math.floorDiv(in.getLong(), 1000), in.getInt());
        // After the flags and the commit's start.
        case 'C' -> new End(in.getLong(in.position() + 1 + Long.BYTES));
        case 'R' -> relation(in);
        case 'I', 'U', 'D' -> change(type, in);
        case 'T' -> truncate(in);
        case 'Y', 'O' -> new Remark();
        default -> throw new IllegalArgumentException("it is of the unknown type " + type);
      };
    } catch (BufferUnderflowException | IndexOutOfBoundsException e) {
      throw new IOException("Cannot read a message of pgoutput: it is cut short.", e);
    } catch (IllegalArgumentException e) {
      throw new IOException("Cannot read a message of pgoutput: " + e.getMessage() + ".", e);
    }
  }

  private static Relation relation(ByteBuffer in) {
    long oid = oid(in);
    TableName name = new TableName(string(in), string(in));
    in.get(); // The replica identity, which each change shows for itself.
    List<String> columns = new ArrayList<>();
    for (int left = Short.toUnsignedInt(in.getShort()); left > 0; left--) {
      in.get(); // Flags.
      columns.add(string(in));
      in.getLong(); // The type and its modifier.
    }
    return new Relation(oid, name, columns);
  }

  private static Change change(byte type, ByteBuffer in) {
    long relation = oid(in);
    byte first = in.get();
    Tuple before = type != 'I' && (first == 'O' || first == 'K') ? Tuple.read(in, null) : null;
    if (type == 'D' ? before == null : (before == null ? first : in.get()) != 'N') {
      throw new IllegalArgumentException("a change lacks its row");
    }
    return new Change(
        relation, before, type == 'I' || first == 'O', type == 'D' ? null : Tuple.read(in, before));
  }

  private static Truncate truncate(ByteBuffer in) {
    int count = in.getInt();
    in.get(); // CASCADE and RESTART IDENTITY.
    Set<Long> relations = new HashSet<>();
    for (int i = 0; i < count; i++) {
      relations.add(oid(in));
    }
    return new Truncate(relations);
  }

  private static long oid(ByteBuffer in) {
    return Integer.toUnsignedLong(in.getInt());
  }

  private static String string(ByteBuffer in) {
    int start = in.position();
    int length = 0;
    while (in.get() != 0) {
      length++;
    }
    return new String(in.array(), in.arrayOffset() + start, length, UTF_8);
  }
}
