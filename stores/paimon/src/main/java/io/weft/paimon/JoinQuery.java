package io.weft.paimon;

import io.weft.core.group.Visibility;
import io.weft.core.group.WideTable;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.flink.table.api.ValidationException;
import org.apache.paimon.catalog.Identifier;
import org.apache.paimon.table.FileStoreTable;

/** The SQL with which an engine that has only Paimon's connector reads a wide table's join. */
public final class JoinQuery {

  /** The query is standard SQL, so engines differ only in how they quote a name. */
  private static final Map<String, String> QUOTES =
      new TreeMap<>(Map.of("flink", "`", "spark", "`", "starrocks", "`", "trino", "\""));

  private final String quote;
  private final Masks masks;

  private JoinQuery(String quote, Masks masks) {
    this.quote = quote;
    this.masks = masks;
  }

  /** The query for {@code table}, which its catalog knows as {@code name}. */
  public static String of(Identifier name, FileStoreTable table, String engine) {
    String quote = QUOTES.get(engine.toLowerCase(Locale.ROOT));
    if (quote == null) {
      throw new ValidationException(
          "Cannot write a query for the engine '%s'. Name one of %s."
              .formatted(engine, QUOTES.keySet()));
    }
    if (!WideLayout.isWide(table.options())) {
      throw new ValidationException(
          "Cannot write the join's query for %s: it is no wide table. Read it as it is."
              .formatted(name.getFullName()));
    }
    WideTable wide = WideLayout.declaration(table);
    return new JoinQuery(quote, Masks.of(wide)).select(name, wide);
  }

  private String select(Identifier name, WideTable wide) {
    Visibility shown = wide.visibility();
    return "SELECT %s FROM %s.%s WHERE %s"
        .formatted(
            wide.type().getFieldNames().stream().map(this::value).collect(Collectors.joining(", ")),
            quoted(name.getDatabaseName()),
            quoted(name.getObjectName()),
            shown.columns().stream()
                .map(this::isPresent)
                .collect(Collectors.joining(shown.all() ? " AND " : " OR ")));
  }

  private String value(String column) {
    return masks.countsOf(column).isEmpty()
        ? quoted(column)
        : "CASE WHEN %1$s THEN %2$s END AS %2$s".formatted(isPresent(column), quoted(column));
  }

  private String isPresent(String column) {
    List<String> counts = masks.countsOf(column);
    return counts.isEmpty()
        ? quoted(column) + " IS NOT NULL"
        : counts.stream().map(count -> quoted(count) + " > 0").collect(Collectors.joining(" AND "));
  }

  private String quoted(String name) {
    return quote + name.replace(quote, quote + quote) + quote;
  }
}
