package io.weft.postgres.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A row in the log: the server's text of each column, still inside its message. */
final class Tuple {
  private static final int NULL = -1;

  /** A value that is stored out of line (TOAST), and that an update has left alone. */
  private static final int LEFT_OUT = -2;

  private final byte[] message;

  /** For each column, where its text starts and ends; or twice one of the two marks. */
  private final int[] bounds;

  private Tuple(byte[] message, int[] bounds) {
    this.message = message;
    this.bounds = bounds;
  }

  /** Reads a row, and takes what it leaves out from the message's old row, where that has it. */
  static Tuple read(ByteBuffer in, @Nullable Tuple old) {
    int[] bounds = new int[2 * Short.toUnsignedInt(in.getShort())];
    if (old != null && old.bounds.length != bounds.length) {
      throw new IllegalArgumentException("its rows differ in width");
    }
    for (int i = 0; i < bounds.length; i += 2) {
      byte kind = in.get();
      if (kind == 't') {
        int length = in.getInt();
        if (length < 0 || length > in.remaining()) {
          throw new BufferUnderflowException();
        }
        bounds[i] = in.arrayOffset() + in.position();
        bounds[i + 1] = bounds[i] + length;
        in.position(in.position() + length);
      } else if (kind == 'u' && old != null && old.bounds[i] >= 0) {
        bounds[i] = old.bounds[i];
        bounds[i + 1] = old.bounds[i + 1];
      } else if (kind == 'u' || kind == 'n') {
        bounds[i] = bounds[i + 1] = kind == 'n' ? NULL : LEFT_OUT;
      } else {
        throw new IllegalArgumentException("a value is of the unknown kind " + kind);
      }
    }
    return new Tuple(in.array(), bounds);
  }

  int width() {
    return bounds.length / 2;
  }

  boolean has(int column) {
    return bounds[2 * column] != LEFT_OUT;
  }

  /** The text of a column that it {@link #has}, or null for NULL. */
  byte @Nullable [] bytes(int column) {
    int start = bounds[2 * column];
    return start == NULL ? null : Arrays.copyOfRange(message, start, bounds[2 * column + 1]);
  }

  /** The text of a column that holds a value. */
  String text(int column) {
    return new String(Objects.requireNonNull(bytes(column)), UTF_8);
  }

  boolean agrees(Tuple other, int column) {
    int at = 2 * column;
    return (bounds[at] < 0 || other.bounds[at] < 0)
        ? bounds[at] == other.bounds[at]
        : Arrays.equals(
            message,
            bounds[at],
            bounds[at + 1],
            other.message,
            other.bounds[at],
            other.bounds[at + 1]);
  }

  /** Roughly the heap that it keeps. */
  int size() {
    return message.length + Integer.BYTES * bounds.length + 64;
  }
}
