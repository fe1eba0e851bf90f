package io.weft.changelog.derive;

import io.weft.core.row.Key;
import io.weft.core.row.RowShape;
import io.weft.core.store.Room;
import io.weft.core.store.RowStore;
import io.weft.core.store.StoreBuilder;
import io.weft.core.store.StoreLayout;
import java.io.IOException;
import java.util.List;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.util.function.ThrowingConsumer;
import org.jspecify.annotations.Nullable;

/** Rows by key in a budgeted row store, for one thread that sees its own changes at once. */
final class Replica implements AutoCloseable {
  /** Few enough that the store's index of staged changes stays in the processor's cache. */
  private static final int MOST_STAGED = 8192;

  private final RowStore store;
  private int staged;

  /** Loads rows of {@code arity} columns with distinct keys. */
  Replica(
      int arity, Room room, boolean onDisk, ThrowingConsumer<StoreBuilder.Writer, IOException> load)
      throws IOException {
    // Keys come encoded, so all that the store must know of them is that they are unique.
    StoreLayout layout =
        new StoreLayout(
            new RowShape(RowType.of(new BigIntType(false)), arity, List.of(0)), List.of(0));
    try (StoreBuilder builder =
        onDisk ? StoreBuilder.onDisk(layout, room) : StoreBuilder.inMemory(layout, room)) {
      StoreBuilder.Writer writer = builder.newWriter();
      load.accept(writer);
      writer.finish();
      store = builder.build();
    }
  }

  @Nullable BinaryRowData get(Key key) throws IOException {
    return store.get(key);
  }

  void set(Key key, @Nullable BinaryRowData row) throws IOException {
    if (row == null) {
      store.remove(key);
    } else {
      store.put(key, row);
    }
    if (++staged == MOST_STAGED) {
      staged = 0;
      store.commit();
    }
  }

  /** The same for a key whose row was just read as {@code held}, which is not valid afterwards. */
  void replace(Key key, @Nullable BinaryRowData held, @Nullable BinaryRowData row)
      throws IOException {
    if (held == null || row == null || !store.overwrite(held, row)) {
      set(key, row);
    }
  }

  boolean isWorn() {
    return store.isWorn();
  }

  @Override
  public void close() {
    store.close();
  }
}
