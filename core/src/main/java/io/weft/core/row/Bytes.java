package io.weft.core.row;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** Little-endian numbers in byte arrays, each read or written with one instruction. */
public final class Bytes {
  private static final VarHandle INTS =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private Bytes() {}

  public static int getInt(byte[] bytes, int offset) {
    return (int) INTS.get(bytes, offset);
  }

  public static void putInt(byte[] bytes, int offset, int value) {
    INTS.set(bytes, offset, value);
  }

  public static long getLong(byte[] bytes, int offset) {
    return (long) LONGS.get(bytes, offset);
  }

  public static void putLong(byte[] bytes, int offset, long value) {
    LONGS.set(bytes, offset, value);
  }

  /** Whether the key's words stand at this offset. */
  public static boolean hasKey(byte[] bytes, int offset, Key key) {
    for (int i = 0; i < key.length(); i++) {
      if (getLong(bytes, offset + i * Long.BYTES) != key.word(i)) {
        return false;
      }
    }
    return true;
  }

  /** Writes the key's words, and returns the offset after them. */
  public static int putKey(byte[] bytes, int offset, Key key) {
    for (int i = 0; i < key.length(); i++) {
      putLong(bytes, offset + i * Long.BYTES, key.word(i));
    }
    return offset + key.length() * Long.BYTES;
  }
}
