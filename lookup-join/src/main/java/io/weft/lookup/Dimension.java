package io.weft.lookup;

import io.weft.core.port.KeyReader;
import io.weft.core.port.TableFeed;
import io.weft.core.row.KeyFormat;
import io.weft.core.store.StoreLayout;
import io.weft.lookup.cache.CacheMode;
import io.weft.lookup.cache.CachePolicy;
import io.weft.lookup.cache.CacheSpec;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.flink.table.connector.source.LookupTableSource;
import org.apache.flink.table.expressions.CallExpression;
import org.apache.flink.table.expressions.FieldReferenceExpression;
import org.apache.flink.table.expressions.ResolvedExpression;
import org.apache.flink.table.expressions.ValueLiteralExpression;
import org.apache.flink.table.functions.BuiltInFunctionDefinitions;
import org.jspecify.annotations.Nullable;

/**
 * A table to look up in, projected and filtered, with its options.
 *
 * @param filters those that were pushed down
 * @param applies whether the feed and the reader apply a filter, if it was pushed down, exactly
 * @param unfiltered the same table with no filter, and only these of the selected columns
 */
public record Dimension(
    TableFeed feed,
    KeyReader reader,
    CachePolicy policy,
    List<ResolvedExpression> filters,
    Predicate<ResolvedExpression> applies,
    Function<List<Integer>, Dimension> unfiltered) {

  /** Plans the lookup that the planner asks for. */
  public LookupSpec lookup(LookupTableSource.LookupContext asked) {
    return lookup(
        Arrays.stream(asked.getKeys()).map(path -> path[0]).toList(), asked.preferCustomShuffle());
  }

  /** Plans a lookup by these selected columns, with no I/O. */
  public LookupSpec lookup(List<Integer> joinColumns, boolean shuffled) {
    KeyFormat.check(feed.shape().type(), joinColumns);
    Duration limit = policy.timing().waitForMatch();
    return plan(
        joinColumns,
        shuffled,
        policy,
        limit == null ? null : waiting(limit, joinColumns, shuffled));
  }

  private LookupSpec plan(
      List<Integer> joinColumns, boolean shuffled, CachePolicy with, @Nullable Waiting waiting) {
    CacheSpec cache =
        new CacheSpec(feed, reader, StoreLayout.forJoin(feed.shape(), joinColumns), with);
    return new LookupSpec(new ShippedSpec(cache), List.copyOf(joinColumns), shuffled, waiting);
  }

  private Waiting waiting(Duration limit, List<Integer> joinColumns, boolean shuffled) {
    boolean cached = policy.mode() != CacheMode.NONE;
    boolean polls = !cached || !feed.followsChanges();
    CachePolicy watching = polls ? policy.uncached() : policy;
    List<Integer> identifying = identifying(joinColumns);
    boolean whole = identifying.size() == joinColumns.size();
    LookupSpec keys =
        whole && filters.stream().noneMatch(applies)
            ? null
            : unfiltered
                .apply(identifying)
                .plan(
                    IntStream.range(0, identifying.size()).boxed().toList(),
                    shuffled && identifying.equals(keyOf(joinColumns)),
                    watching,
                    null);
    return new Waiting(
        limit,
        polls,
        keys,
        identifying.stream().map(joinColumns::indexOf).toList(),
        polls && cached ? plan(joinColumns, false, watching, null) : null);
  }

  private List<Integer> keyOf(List<Integer> joinColumns) {
    return StoreLayout.forJoin(feed.shape(), joinColumns).keyColumns();
  }

  /**
   * The join columns that say which rows a fact waits for. Flink makes a join column of each
   * constant in ON too, which only filters them.
   */
  private List<Integer> identifying(List<Integer> joinColumns) {
    List<String> names = feed.shape().type().getFieldNames();
    List<Integer> varying =
        joinColumns.stream()
            .filter(
                column -> filters.stream().noneMatch(filter -> fixes(filter, names.get(column))))
            .toList();
    return feed.shape().isUniqueBy(joinColumns) || varying.isEmpty() ? keyOf(joinColumns) : varying;
  }

  private static boolean fixes(ResolvedExpression filter, String column) {
    return filter instanceof CallExpression call
        && call.getFunctionDefinition().equals(BuiltInFunctionDefinitions.EQUALS)
        && call.getResolvedChildren().stream().anyMatch(ValueLiteralExpression.class::isInstance)
        && call.getResolvedChildren().stream()
            .anyMatch(side ->
                side instanceof FieldReferenceExpression field && field.getName().equals(column));
  }
}
