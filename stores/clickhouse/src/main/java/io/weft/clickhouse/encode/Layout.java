package io.weft.clickhouse.encode;

import io.weft.clickhouse.server.Column;
import io.weft.clickhouse.server.Engine;
import io.weft.clickhouse.server.StoredTable;
import java.io.Serializable;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/**
 * How the rows of one insert become rows of a table.
 *
 * @param type of the rows that arrive
 * @param primaryKey the declared one, or none
 * @param identity the written columns by which changes within a batch are netted
 * @param others the remaining written columns
 * @param marker the column that says that a row is deleted
 */
public record Layout(
    StoredTable table,
    RowType type,
    List<String> primaryKey,
    List<Column> identity,
    List<Column> others,
    @Nullable Column marker)
    implements Serializable {

  /**
   * Refuses what cannot be written whatever the changes are.
   *
   * @param written the columns that the insert lists
   * @param markerName the deleted marker, for a ReplacingMergeTree that names none
   */
  public static Layout of(
      StoredTable table,
      RowType type,
      List<String> written,
      List<String> primaryKey,
      String markerName) {
    written.forEach(name -> checkColumn(table, type, name));
    Engine engine = table.engine();
    boolean replacing = engine.family() == Engine.Family.REPLACING;
    Predicate<String> identifies =
        replacing && written.containsAll(table.placedBy())
            ? name -> table.placedBy().contains(name) || name.equals(engine.version())
            : name -> true;
    List<Column> columns =
        table.columns().stream().filter(c -> written.contains(c.name())).toList();
    Layout layout =
        new Layout(
            table,
            type,
            primaryKey,
            columns.stream().filter(c -> identifies.test(c.name())).toList(),
            columns.stream().filter(c -> !identifies.test(c.name())).toList(),
            replacing
                ? table.column(Objects.requireNonNullElse(engine.marker(), markerName)).orElse(null)
                : null);
    layout.checkEngineColumns();
    return layout;
  }

  private static void checkColumn(StoredTable table, RowType type, String name) {
    Column column =
        table
            .column(name)
            .orElseThrow(() ->
                table.refusal(
                    "it has no column `%s` that takes values. It has %s.",
                    name, table.columns().stream().map(Column::name).toList()));
    if (name.equals(table.engine().sign())) {
      throw table.refusal(
          "its sign `%s` comes from each change's kind. Leave it out of the insert.", name);
    }
    LogicalType from = type.getTypeAt(type.getFieldIndex(name));
    if (Codec.of(from, column.type(), table.zone()) == null) {
      throw table.refusal(
          "column `%s` is %s there, which takes no %s. Change one of the types.",
          name, column.type(), from.asSummaryString());
    }
  }

  private void checkEngineColumns() {
    Column version = ownVersion();
    if (version != null && !List.of("UInt64", "Int64").contains(version.type())) {
      throw table.refusal(
          "its version `%s` is %s, which is too small for the versions that Weft makes. Make it UInt64, or write it in the insert.",
          version.name(), version.type());
    }
    if (marker != null && !List.of("UInt8", "Int8", "Bool").contains(marker.type())) {
      throw table.refusal(
          "its deleted marker `%s` is %s. Make it UInt8.", marker.name(), marker.type());
    }
  }

  /** The version column, if the insert leaves it to the sink. */
  public @Nullable Column ownVersion() {
    String name = table.engine().version();
    return name == null || writes(name) ? null : table.column(name).orElseThrow();
  }

  /** The deleted marker, if the insert leaves it to the sink. */
  @Nullable Column ownMarker() {
    return marker == null || writes(marker.name()) ? null : marker;
  }

  /** The written columns, in the order in which they are sent. */
  public List<Column> written() {
    return Stream.concat(identity.stream(), others.stream()).toList();
  }

  /** All columns of a sent row: those written, and then the sink's version and sign or marker. */
  public List<Column> columns() {
    String sign = table.engine().sign();
    Column last = sign == null ? ownMarker() : table.column(sign).orElseThrow();
    return Stream.concat(written().stream(), Stream.of(ownVersion(), last).filter(Objects::nonNull))
        .toList();
  }

  private boolean writes(String name) {
    return written().stream().anyMatch(column -> column.name().equals(name));
  }

  /**
   * Columns in which all rows agree that the engine may merge, or that are one row to Flink. Rows
   * that agree in them must share a subtask and a shard.
   */
  public List<String> key() {
    List<String> plain =
        table.plainKey().stream()
            .filter(name -> writes(name) && !name.equals(table.engine().version()))
            .toList();
    List<String> declared = plain.stream().filter(primaryKey::contains).toList();
    return declared.isEmpty() ? plain : declared;
  }

  public List<Integer> positions(List<String> names) {
    return names.stream().map(type::getFieldIndex).toList();
  }

  /** The changes to ask the planner for. Refuses those that the table cannot follow. */
  public ChangelogMode changelogMode(ChangelogMode offered) {
    if (offered.containsOnly(RowKind.INSERT)) {
      return offered;
    }
    Engine engine = table.engine();
    if (engine.family() == Engine.Family.APPENDING) {
      throw table.refusal(
          "the input has updates or deletes, but a %s only adds rows. Use a ReplacingMergeTree, CollapsingMergeTree or VersionedCollapsingMergeTree.",
          engine.name());
    }
    // A version that is a hash of the row keeps all rows apart.
    boolean hashed = engine.isSigned() && ownVersion() != null;
    if (!hashed
        && !table.placedBy().containsAll(primaryKey)
        && table.placedBy().stream().allMatch(this::writes)) {
      throw table.refusal(
          "it is sorted by %s, so it would merge rows that the primary key %s keeps apart. Put the whole key in its ORDER BY.",
          table.sortedBy(), primaryKey);
    }
    return engine.isSigned() ? ChangelogMode.all() : upserts(offered);
  }

  private ChangelogMode upserts(ChangelogMode offered) {
    List<String> placedBy = table.placedBy();
    if (!placedBy.stream().allMatch(this::writes)) {
      throw table.refusal(
          "the input has updates or deletes, which find their rows by %s. Write all those columns in the insert.",
          placedBy);
    }
    // With this key the planner retracts a row that moves, and repairs the order of changes.
    if (primaryKey.isEmpty() || !primaryKey.containsAll(placedBy)) {
      throw table.refusal(
          "the input has updates or deletes, which find their rows by the columns of its ORDER BY and PARTITION BY. Declare PRIMARY KEY (%s) NOT ENFORCED.",
          String.join(", ", placedBy));
    }
    if (marker == null && offered.contains(RowKind.DELETE)) {
      throw lacksMarker();
    }
    // A deleted row needs its version, and the values by which it expires.
    boolean keyIsEnough =
        ownVersion() != null
            && !table.expires()
            && type.getFields().stream()
                .allMatch(f -> f.getType().isNullable() || primaryKey.contains(f.getName()));
    return ChangelogMode.upsert(keyIsEnough);
  }

  ValidationException lacksMarker() {
    return table.refusal(
        "the input deletes rows, but the table has no deleted marker. Add a column is_deleted UInt8, or name one in 'sink.deleted-column'.");
  }
}
