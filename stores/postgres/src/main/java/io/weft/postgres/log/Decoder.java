package io.weft.postgres.log;

import io.weft.postgres.read.Select;
import io.weft.postgres.read.Sieve;
import io.weft.postgres.table.Binding;
import io.weft.postgres.table.Column;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.table.data.GenericRowData;
import org.jspecify.annotations.Nullable;

/** Turns the logged rows of one relation into a query's. */
final class Decoder {
  private final Message.Relation relation;
  private final Sieve sieve;
  private final Column[] columns;
  private final int selected;

  /** For each of the sieve's columns, its place in the relation. */
  private final int[] places;

  /** The places of the query's columns that are part of a key. */
  private final int[] keyPlaces;

  /**
   * Finds the query's columns.
   *
   * @param select with its conditions in its sieve
   */
  Decoder(Select select, Message.Relation relation) throws IOException {
    this.relation = relation;
    this.sieve = select.sieve();
    this.columns = sieve.columns().toArray(Column[]::new);
    this.selected = select.columns().size();
    this.places = new int[columns.length];
    for (int i = 0; i < columns.length; i++) {
      places[i] = placeOf(columns[i].stored().name());
    }
    Binding table = select.table();
    this.keyPlaces =
        IntStream.range(0, selected)
            .filter(i ->
                table.declared().key().contains(columns[i].declared().getName())
                    || table.stored().primaryKey().contains(columns[i].stored().name()))
            .map(i -> places[i])
            .toArray();
  }

  private int placeOf(String column) throws IOException {
    int place = relation.columns().indexOf(column);
    if (place < 0) {
      throw Layout.broken(
          relation.name(), "the log has a change without the column `" + column + "`");
    }
    return place;
  }

  /** Whether the log has left out none of the values that the query needs. */
  boolean isComplete(Tuple row) {
    for (int place : places) {
      if (!row.has(place)) {
        return false;
      }
    }
    return true;
  }

  /** Whether an update changes one of the query's key columns. */
  boolean movesKey(Tuple before, Tuple after) {
    for (int place : keyPlaces) {
      if (!before.agrees(after, place)) {
        return true;
      }
    }
    return false;
  }

  /** The texts of some columns that hold no NULL. */
  List<String> texts(Tuple row, List<String> names) throws IOException {
    List<String> texts = new ArrayList<>(names.size());
    for (String name : names) {
      texts.add(row.text(placeOf(name)));
    }
    return texts;
  }

  /** Fills {@code into} and returns it, or returns null if the query does not show the row. */
  @Nullable GenericRowData read(Tuple row, GenericRowData into) throws SQLException, IOException {
    return read(row, into, null, null);
  }

  /** The same, but takes what has not changed from an old row that has been read. */
  @Nullable GenericRowData read(
      Tuple row, GenericRowData into, @Nullable Tuple old, @Nullable GenericRowData oldValues)
      throws SQLException, IOException {
    if (!sieve.passes(at -> value(row, at))) {
      return null;
    }
    for (int i = 0; i < selected; i++) {
      into.setField(
          i,
          old != null && oldValues != null && old.agrees(row, places[i])
              ? oldValues.getField(i)
              : value(row, i));
    }
    return into;
  }

  /** Fills only these of the query's columns. */
  GenericRowData readOnly(List<Integer> wanted, Tuple row, GenericRowData into) throws IOException {
    for (int column : wanted) {
      into.setField(column, value(row, column));
    }
    return into;
  }

  private @Nullable Object value(Tuple row, int column) throws IOException {
    int place = places[column];
    if (place >= row.width() || !row.has(place)) {
      throw Layout.broken(
          relation.name(),
          "the log has a row without a value for `" + relation.columns().get(place) + "`");
    }
    return columns[column].parse(row.bytes(place), relation.name());
  }
}
