package io.weft.sql.module;

import io.weft.core.filter.RowFilter;
import io.weft.core.filter.RowFilters;
import io.weft.foreign.Field;
import io.weft.foreign.ForeignQuery;
import io.weft.foreign.ForeignTable;
import io.weft.lookup.Dimension;
import io.weft.lookup.LookupSpec;
import io.weft.lookup.Policies;
import io.weft.lookup.cache.CacheMode;
import io.weft.lookup.cache.CachePolicy;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.table.connector.source.LookupTableSource;
import org.apache.flink.table.expressions.ResolvedExpression;
import org.apache.flink.table.factories.DynamicTableFactory;

/** Plans the lookups in another connector's table. */
final class ForeignLookups implements Lookups {
  private final ForeignTable table;
  private final boolean hasLookup;
  private final ReadableConfig options;
  private final ReadableConfig job;
  private final ClassLoader loader;

  /** The planner asks many times, and a connector may do I/O to plan its scan. */
  private final Set<List<?>> checked = new HashSet<>();

  ForeignLookups(
      ForeignTable table,
      boolean hasLookup,
      ForeignOptions options,
      DynamicTableFactory.Context context) {
    this.table = table;
    this.hasLookup = hasLookup;
    loader = context.getClassLoader();
    this.options = Configuration.fromMap(options.all());
    job = context.getConfiguration();
  }

  /** Not before a lookup is planned: a table that is only scanned needs no cache. */
  private CachePolicy policy() {
    CachePolicy policy =
        Policies.of(options, job, hasLookup ? CacheMode.NONE : CacheMode.FULL, false);
    if (readsKeys(policy) && !hasLookup) {
      throw table.lacksLookup();
    }
    return policy;
  }

  static List<RowFilter> applied(List<ResolvedExpression> filters) {
    return filters.stream().flatMap(filter -> RowFilters.of(filter).stream()).toList();
  }

  @Override
  public Dimension dimension(List<Field> fields, List<ResolvedExpression> filters) {
    ForeignQuery query = new ForeignQuery(table, fields, applied(filters));
    CachePolicy policy = policy();
    List<?> question = List.of(fields, applied(filters));
    if (policy.mode().replicates() && !checked.contains(question)) {
      query.checkScan(loader);
      checked.add(question);
    }
    return new Dimension(
        query.feed(),
        query.keyReader(hasLookup),
        policy,
        filters,
        filter -> RowFilters.of(filter).isPresent(),
        columns -> dimension(columns.stream().map(fields::get).toList(), List.of()));
  }

  @Override
  public LookupSpec plan(
      List<Field> fields, List<ResolvedExpression> filters, LookupTableSource.LookupContext asked) {
    LookupSpec spec = dimension(fields, filters).lookup(asked);
    if (readsKeys(spec.cache().policy())) {
      new ForeignQuery(table, fields, applied(filters))
          .checkLookup(spec.cache().layout().keyColumns(), loader);
    }
    return spec;
  }

  private static boolean readsKeys(CachePolicy policy) {
    return !policy.mode().replicates() || policy.timing().waitForMatch() != null;
  }
}
