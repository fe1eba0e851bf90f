package io.weft.api;

import io.weft.sink.WriteTarget;
import io.weft.sql.Opener;
import io.weft.sql.module.Interceptor;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.api.internal.TableEnvironmentInternal;
import org.apache.flink.table.catalog.Catalog;
import org.apache.flink.table.catalog.CatalogManager;
import org.apache.flink.table.catalog.ContextResolvedTable;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.connector.Projection;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.abilities.SupportsFilterPushDown;
import org.apache.flink.table.connector.source.abilities.SupportsProjectionPushDown;
import org.apache.flink.table.expressions.Expression;
import org.apache.flink.table.expressions.ResolvedExpression;
import org.apache.flink.table.factories.DynamicTableSinkFactory;
import org.apache.flink.table.factories.DynamicTableSourceFactory;
import org.apache.flink.table.factories.Factory;
import org.apache.flink.table.factories.FactoryUtil;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.RowType;

/** A catalog's table, opened as Flink's planner would open it. */
final class Origin {
  private final TableEnvironmentInternal tables;
  private final ContextResolvedTable entry;
  private final ResolvedCatalogTable table;
  private final DataType row;

  Origin(TableEnvironment environment, String path) {
    tables = (TableEnvironmentInternal) environment;
    CatalogManager catalogs = tables.getCatalogManager();
    ObjectIdentifier id =
        orRefuse(
            "Cannot read the table path \"" + path + "\"",
            () -> catalogs.qualifyIdentifier(tables.getParser().parseIdentifier(path)));
    entry =
        orRefuse("Cannot find table " + id.asSummaryString(), () -> catalogs.getTable(id))
            .orElseThrow(() ->
                new ValidationException(
                    "Cannot find table "
                        + id.asSummaryString()
                        + ". Check the path and the current catalog."));
    if (!(entry.getResolvedTable() instanceof ResolvedCatalogTable resolved)) {
      throw new ValidationException(
          String.format(
              "Cannot use %s: it is a %s. Name a table.",
              id.asSummaryString(),
              entry.getTable().getTableKind().name().toLowerCase(Locale.ROOT).replace('_', ' ')));
    }
    table = resolved;
    row = table.getResolvedSchema().toPhysicalRowDataType();
  }

  /**
   * Runs a step on a user's text. Flink has many kinds of error for that, some hidden in its
   * planner.
   */
  private static <T> T orRefuse(String refusal, Supplier<T> step) {
    try {
      return step.get();
    } catch (OutOfMemoryError | LinkageError e) {
      throw e;
    } catch (RuntimeException | Error e) {
      String reason = String.valueOf(ExceptionUtils.getRootCause(e).getMessage());
      // A parser's further lines list every token that it would have taken.
      throw new ValidationException(refusal + ": " + reason.lines().findFirst().orElse(""), e);
    }
  }

  String name() {
    return entry.getIdentifier().asSummaryString();
  }

  List<String> columns() {
    return DataType.getFieldNames(row);
  }

  /** The type of rows of these columns, which must exist and be distinct. */
  RowType typeOf(List<String> columns) {
    return (RowType) projection(columns).project(row.getLogicalType());
  }

  private Projection projection(List<String> columns) {
    List<String> stored = columns();
    if (columns.isEmpty()) {
      throw new ValidationException(
          String.format("Cannot use no columns of %s. Name some of %s.", name(), stored));
    }
    for (String column : columns) {
      if (!stored.contains(column)) {
        throw new ValidationException(
            String.format("Cannot find column '%s' in %s. It stores %s.", column, name(), stored));
      }
      if (columns.indexOf(column) != columns.lastIndexOf(column)) {
        throw new ValidationException(
            String.format("Cannot use column '%s' of %s twice. Name it once.", column, name()));
      }
    }
    return Projection.of(columns.stream().mapToInt(stored::indexOf).toArray());
  }

  Condition condition(String text, Expression predicate) {
    Optional<List<ResolvedExpression>> parts =
        orRefuse(
            String.format("Cannot filter %s by \"%s\"", name(), text),
            () -> FilterPlanner.plan(tables, row, predicate));
    return new Condition(text, parts.orElseThrow(() -> Condition.refuse(text, name())));
  }

  /**
   * The table's source, with the selection pushed into it.
   *
   * @param action completes "Cannot …" where the source is not of this {@code kind}
   */
  <S> S open(Selection selection, Class<S> kind, String action) {
    // A table that is refused says why when it is copied.
    DynamicTableSource source =
        create(
                DynamicTableSourceFactory.class,
                FactoryUtil::createDynamicTableSource,
                selection.options())
            .copy();
    if (!kind.isInstance(source)) {
      throw new ValidationException(
          String.format(
              "Cannot %s %s: its source, %s, is not Weft's. Use an ordinary table of a 'weft-paimon' catalog, one of Weft's connectors, or a 'weft.*' option.",
              action, name(), source.asSummaryString()));
    }
    if (!selection.conditions().isEmpty()) {
      ((SupportsFilterPushDown) source)
          .applyFilters(
              selection.conditions().stream().flatMap(each -> each.parts().stream()).toList());
    }
    Projection projection = projection(selection.columns().getFieldNames());
    ((SupportsProjectionPushDown) source)
        .applyProjection(projection.toNestedIndexes(), projection.project(row));
    return kind.cast(source);
  }

  /** The table's sink, which must be a wide table's. */
  WriteTarget sink(Map<String, String> hinted) {
    if (create(DynamicTableSinkFactory.class, FactoryUtil::createDynamicTableSink, hinted).copy()
        instanceof WriteTarget target) {
      return target;
    }
    throw WriteTarget.notWide(name());
  }

  private <F, T> T create(Class<F> kind, Opener<F, T> opener, Map<String, String> hinted) {
    Map<String, String> options = new HashMap<>(table.getOptions());
    options.putAll(hinted);
    Factory factory =
        entry
            .getCatalog()
            .flatMap(Catalog::getFactory)
            .filter(kind::isInstance)
            .orElseGet(Interceptor::new);
    return opener.open(
        kind.cast(factory),
        new FactoryUtil.DefaultDynamicTableContext(
            entry.getIdentifier(),
            hinted.isEmpty() ? table : table.copy(options),
            Map.of(),
            tables.getConfig(),
            Thread.currentThread().getContextClassLoader(),
            entry.isTemporary()));
  }
}
