package io.weft.api;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.api.TableDescriptor;
import org.apache.flink.table.api.internal.TableEnvironmentInternal;
import org.apache.flink.table.catalog.GenericInMemoryCatalog;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.ScanTableSource;
import org.apache.flink.table.connector.source.abilities.SupportsFilterPushDown;
import org.apache.flink.table.connector.source.abilities.SupportsLimitPushDown;
import org.apache.flink.table.expressions.Expression;
import org.apache.flink.table.expressions.ResolvedExpression;
import org.apache.flink.table.factories.DynamicTableSourceFactory;
import org.apache.flink.table.factories.Factory;
import org.apache.flink.table.types.DataType;
import org.jspecify.annotations.Nullable;

/**
 * Turns a predicate into the filters that Flink's planner would offer a source, so that it means
 * what it means in a query.
 *
 * <p>Parsed SQL is opaque outside the planner, whose classes a cluster hides. So this plans, and
 * never runs, a filter and a limit over a stand-in table. The planner pushes the limit only into a
 * source that has taken the whole filter.
 */
final class FilterPlanner implements DynamicTableSourceFactory {
  private @Nullable List<ResolvedExpression> whole;

  private FilterPlanner() {}

  /** Empty if the planner would keep a part of the predicate to itself. */
  @SuppressWarnings("deprecation") // There is no other way to add a catalog object.
  static Optional<List<ResolvedExpression>> plan(
      TableEnvironmentInternal tables, DataType row, Expression predicate) {
    FilterPlanner planner = new FilterPlanner();
    String catalog = "weft-" + UUID.randomUUID();
    String path = ObjectIdentifier.of(catalog, "filters", "dimension").asSerializableString();
    tables.registerCatalog(
        catalog,
        new GenericInMemoryCatalog(catalog, "filters") {
          @Override
          public Optional<Factory> getFactory() {
            return Optional.of(planner);
          }
        });
    try {
      tables.createTable(
          path,
          TableDescriptor.forConnector(planner.factoryIdentifier())
              .schema(Schema.newBuilder().fromRowDataType(row).build())
              .build());
      // Unlike explaining, compiling leaves the user's execution environment as it is.
      tables
          .from(path)
          .filter(predicate)
          .fetch(1)
          .insertInto(TableDescriptor.forConnector("blackhole").build())
          .compilePlan();
    } finally {
      tables.getCatalogManager().unregisterCatalog(catalog, true);
    }
    return Optional.ofNullable(planner.whole);
  }

  @Override
  public DynamicTableSource createDynamicTableSource(Context context) {
    return new StandIn(List.of());
  }

  @Override
  public String factoryIdentifier() {
    return "weft-filter";
  }

  @Override
  public Set<ConfigOption<?>> requiredOptions() {
    return Set.of();
  }

  @Override
  public Set<ConfigOption<?>> optionalOptions() {
    return Set.of();
  }

  private final class StandIn
      implements ScanTableSource, SupportsFilterPushDown, SupportsLimitPushDown {
    private List<ResolvedExpression> filters;

    StandIn(List<ResolvedExpression> filters) {
      this.filters = filters;
    }

    @Override
    public Result applyFilters(List<ResolvedExpression> offered) {
      filters = List.copyOf(offered);
      return Result.of(filters, List.of());
    }

    @Override
    public void applyLimit(long limit) {
      whole = filters;
    }

    @Override
    public ChangelogMode getChangelogMode() {
      return ChangelogMode.insertOnly();
    }

    @Override
    public ScanRuntimeProvider getScanRuntimeProvider(ScanContext context) {
      return () -> true;
    }

    @Override
    public DynamicTableSource copy() {
      return new StandIn(filters);
    }

    @Override
    public String asSummaryString() {
      return factoryIdentifier();
    }
  }
}
