package io.weft.postgres.table;

import static java.util.stream.Collectors.joining;

import io.weft.core.group.WideTable;
import io.weft.postgres.Sql;
import io.weft.postgres.type.Codec;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.flink.table.types.logical.RowType;

/** A declared table together with the real one. */
public record Binding(DeclaredTable declared, StoredTable stored) {
  /**
   * These declared or hidden columns, in this order.
   *
   * @throws IOException if one is missing or of another type
   */
  public List<Column> columns(List<String> names) throws IOException {
    Mismatches mismatches = new Mismatches(this);
    List<Column> columns = columns(names, mismatches);
    mismatches.check();
    return columns;
  }

  /** Those of the columns that fit. The others are noted. */
  public List<Column> columns(List<String> names, Mismatches mismatches) {
    Map<String, RowType.RowField> fields = new HashMap<>();
    declared.storedFields().forEach(field -> fields.put(field.getName(), field));
    List<Column> columns = new ArrayList<>();
    for (String name : names) {
      RowType.RowField field = Objects.requireNonNull(fields.get(name), name);
      StoredColumn found = stored.column(name).orElse(null);
      if (found == null) {
        noteMissing(field, mismatches);
        continue;
      }
      Column column = new Column(field, found, Codec.of(field.getType()).orElseThrow());
      if (found.type().matches(field.getType())) {
        columns.add(column);
      } else {
        noteType(column, "", mismatches);
      }
    }
    return columns;
  }

  private void noteMissing(RowType.RowField field, Mismatches mismatches) {
    String fault = "column `" + field.getName() + "` is missing";
    mismatches.alter(fault, "ADD COLUMN " + Creation.definition(field));
    DeclaredTable.shownBy(field.getName())
        .flatMap(stored::column)
        .ifPresent(shown ->
            mismatches.run(
                fault,
                "UPDATE %s SET %s = %s"
                    .formatted(
                        stored.name().quoted(),
                        Sql.quote(field.getName()),
                        Sql.quote(shown.name()))));
  }

  /** Notes that a column's type does not suit its declaration. */
  public static void noteType(Column column, String consequence, Mismatches mismatches) {
    mismatches.redefine(
        String.format(
            "column `%s` is %s, but declared as %s%s",
            column.declared().getName(),
            column.serverType().shown(),
            column.type().copy(true).asSummaryString(),
            consequence),
        "ALTER COLUMN %1$s TYPE %2$s USING %1$s::%2$s"
            .formatted(column.quoted(), column.codec().ddl()));
  }

  /** In a wide table, the condition for the rows that its join shows. */
  public Optional<String> visibility() throws IOException {
    WideTable wide = declared.wide();
    if (wide == null) {
      return Optional.empty();
    }
    return Optional.of(
        columns(wide.visibility().columns()).stream()
            .map(column -> column.quoted() + " IS NOT NULL")
            .collect(joining(wide.visibility().all() ? " AND " : " OR ", "(", ")")));
  }
}
