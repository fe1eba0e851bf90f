package io.weft.sql.module;

import io.weft.changelog.ChangelogTable;
import io.weft.core.group.GroupOptions;
import io.weft.foreign.ForeignTable;
import io.weft.foreign.Pushdown;
import io.weft.lookup.DimensionSource;
import io.weft.sql.Refusal;
import io.weft.sql.UncheckedFactory;
import io.weft.sql.postgres.HologresFactory;
import io.weft.sql.postgres.PostgresFactory;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.LookupTableSource;
import org.apache.flink.table.factories.FactoryUtil;

/** Serves a table that has a {@code weft.*} option, and leaves any other to its own connector. */
public final class Interceptor extends UncheckedFactory {
  private final UnaryOperator<DynamicTableSource> served;

  /** For a caller other than the planner. */
  public Interceptor() {
    this(UnaryOperator.identity());
  }

  /** Passes each source that is Weft's through {@code served}. */
  Interceptor(UnaryOperator<DynamicTableSource> served) {
    this.served = served;
  }

  @Override
  public String factoryIdentifier() {
    return "weft";
  }

  @Override
  public DynamicTableSource createDynamicTableSource(Context context) {
    Map<String, String> options = optionsOf(context);
    if (!isAsked(options)) {
      return Connectors.untouched(context);
    }
    return served.apply(
        isHologres(options)
            ? new HologresFactory().createDynamicTableSource(context)
            : Refusal.orElse(
                () -> JdbcOptions.isPostgresTable(options) ? postgres(context) : foreign(context)));
  }

  @Override
  public DynamicTableSink createDynamicTableSink(Context context) {
    Map<String, String> options = optionsOf(context);
    if (!isAsked(options)) {
      return Connectors.sink(context);
    }
    if (isHologres(options)) {
      return new HologresFactory().createDynamicTableSink(context);
    }
    if (JdbcOptions.isPostgresTable(options)) {
      return new PostgresFactory()
          .createDynamicTableSink(with(context, JdbcOptions.forPostgres(options, false)));
    }
    return Refusal.orElseSink(
        () -> Connectors.sink(with(context, ForeignOptions.of(context).forConnector())));
  }

  private static boolean isAsked(Map<String, String> options) {
    String connector = options.get(FactoryUtil.CONNECTOR.key());
    return connector != null
        && !connector.startsWith("weft-")
        && options.keySet().stream().anyMatch(key -> key.startsWith("weft."));
  }

  private static boolean isHologres(Map<String, String> options) {
    return "hologres".equals(options.get(FactoryUtil.CONNECTOR.key()));
  }

  /** A scan that has always ended goes on doing so, unless the table asks for a changelog. */
  private static DynamicTableSource postgres(Context context) {
    Map<String, String> options = optionsOf(context);
    boolean scanned =
        options.containsKey(GroupOptions.JOIN.key())
            || Boolean.parseBoolean(options.get(ChangelogTable.ENABLED.key()));
    // A table that is refused says why when it is copied.
    DynamicTableSource weft =
        new PostgresFactory()
            .createDynamicTableSource(with(context, JdbcOptions.forPostgres(options, scanned)))
            .copy();
    if (scanned) {
      return weft;
    }
    DynamicTableSource jdbc;
    try {
      jdbc = Connectors.source(with(context, Connectors.known(options, context.getClassLoader())));
    } catch (ValidationException | IllegalStateException e) {
      // Lookups need no JDBC connector on the class path.
      jdbc = ForeignScans.unavailable(e);
    }
    ForeignTable table = ForeignTable.of(context, Map.of());
    Lookups lookups =
        (fields, filters) -> {
          DynamicTableSource query = weft.copy();
          Pushdown.apply(query, table, fields, filters, List.of());
          return ((DimensionSource) query).dimension();
        };
    return ForeignSource.of(jdbc, table, lookups, context);
  }

  private static DynamicTableSource foreign(Context context) {
    ForeignOptions options = ForeignOptions.of(context);
    DynamicTableSource own = Connectors.source(with(context, options.forConnector()));
    ForeignTable table = ForeignTable.of(context, options.forCache());
    return ForeignSource.of(
        own,
        table,
        new ForeignLookups(table, own instanceof LookupTableSource, options, context),
        context);
  }

  private static Context with(Context context, Map<String, String> options) {
    return describing(context, context.getCatalogTable().copy(options));
  }
}
