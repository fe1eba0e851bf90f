package io.weft.changelog.derive;

import io.weft.core.feed.Sharding;
import io.weft.core.port.RowSink;
import io.weft.core.port.TableFeed;
import io.weft.core.port.TableHistory;
import io.weft.core.row.Key;
import io.weft.core.row.KeyFormat;
import io.weft.core.row.RowEncoder;
import io.weft.core.row.RowShape;
import io.weft.core.store.Room;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** Turns keys' new states into changes, with the before-images that a replica holds. */
final class Deriver implements TableHistory.Changes, AutoCloseable {
  private final TableHistory.Cursor cursor;
  private final Ledger ledger;
  private final Room room;
  private final boolean onDisk;
  private final int arity;
  private final Sharding.Dealer dealer;
  private final KeyFormat identity;
  private final RowEncoder encoder;
  private final Function<RowData, @Nullable RowData> viewBefore;
  private final Function<RowData, @Nullable RowData> viewAfter;
  private @Nullable Replica replica;

  // The current key.
  private final Key key = new Key();
  private int slot;
  private @Nullable BinaryRowData stored;

  Deriver(
      RowShape states,
      Sharding sharding,
      TableHistory.Cursor cursor,
      Ledger ledger,
      Room room,
      boolean onDisk) {
    this.cursor = cursor;
    this.ledger = ledger;
    this.room = room;
    this.onDisk = onDisk;
    this.arity = states.selected();
    this.dealer =
        sharding.newDealer(IntStream.range(0, states.type().getFieldCount()).boxed().toList());
    this.identity = states.identity();
    this.encoder = states.newEncoder();
    this.viewBefore = cursor.newView();
    this.viewAfter = cursor.newView();
  }

  /** Reads the cursor's commit: for the replica, and for the shards that lack its rows. */
  void load() throws IOException {
    boolean emits = ledger.oldest().withRows();
    ledger.beginRows();
    if (cursor.needsReplica()) {
      replica = copy(List.of(cursor::snapshot), emits);
    } else if (emits) {
      cursor.snapshot(state -> tell(null, state));
    }
    ledger.end();
  }

  private Replica copy(List<TableFeed.Part> parts, boolean emits) throws IOException {
    return new Replica(
        arity,
        room,
        onDisk,
        writer ->
            readOwn(
                parts,
                state -> {
                  BinaryRowData row = encode(state);
                  writer.add(key, row);
                  if (emits) {
                    emit(null, row);
                  }
                }));
  }

  /** Whether loading again would give a clearly smaller and faster replica. */
  boolean isWorn() {
    return replica != null && replica.isWorn();
  }

  @Override
  public boolean seek(RowData row) throws IOException {
    boolean own = turnTo(row);
    stored = own ? Objects.requireNonNull(replica).get(key) : null;
    return own;
  }

  @Override
  public @Nullable RowData stored() {
    return stored;
  }

  @Override
  public void set(@Nullable RowData state) throws IOException {
    move(Objects.requireNonNull(replica), stored, state);
  }

  @Override
  public void tell(@Nullable RowData before, @Nullable RowData after) throws IOException {
    RowData either = after == null ? before : after;
    if (either != null && turnTo(either)) {
      emit(before, after);
    }
  }

  @Override
  public void replace(List<TableFeed.Part> states, List<TableFeed.Part> earlier)
      throws IOException {
    Replica all = replica;
    if (all == null) {
      replaceWithoutReplica(states, earlier);
    } else if (earlier.isEmpty()) {
      readOwn(states, state -> move(all, all.get(key), state));
    } else {
      BinaryRowData blank = new RowEncoder(RowType.of(), List.of()).encode(GenericRowData.of());
      try (Replica kept = new Replica(0, room, onDisk, none -> {})) {
        readOwn(
            states,
            state -> {
              kept.set(key, blank);
              move(all, all.get(key), state);
            });
        readOwn(
            earlier,
            state -> {
              if (kept.get(key) == null) {
                move(all, all.get(key), null);
              }
            });
      }
    }
  }

  private void replaceWithoutReplica(List<TableFeed.Part> states, List<TableFeed.Part> earlier)
      throws IOException {
    try (Replica left = copy(earlier, false)) {
      readOwn(
          states,
          state -> {
            BinaryRowData before = left.get(key);
            if (before != null) {
              left.set(key, null);
            }
            emit(before, state);
          });
      readOwn(earlier, state -> emit(left.get(key), null));
    }
  }

  private void move(Replica in, @Nullable BinaryRowData before, @Nullable RowData state)
      throws IOException {
    BinaryRowData after = state == null ? null : encode(state);
    if (!Objects.equals(before, after)) {
      emit(before, after);
      in.replace(key, before, after);
    }
  }

  private void emit(@Nullable RowData before, @Nullable RowData after) throws IOException {
    ledger.change(
        slot,
        before == null ? null : viewBefore.apply(before),
        after == null ? null : viewAfter.apply(after));
  }

  private BinaryRowData encode(RowData state) {
    BinaryRowData row = encoder.encode(state);
    row.setRowKind(state.getRowKind());
    return row;
  }

  /** Passes on this reader's rows, each while its key is the current one. */
  private void readOwn(List<TableFeed.Part> parts, RowSink sink) throws IOException {
    for (TableFeed.Part part : parts) {
      part.read(row -> {
        if (turnTo(row)) {
          sink.accept(row);
        }
      });
    }
  }

  private boolean turnTo(RowData row) {
    slot = ledger.slotOf(dealer.shardOf(row, Position.SHARDS));
    return slot >= 0 && identity.encode(row, key);
  }

  @Override
  public void close() {
    if (replica != null) {
      replica.close();
    }
  }
}
