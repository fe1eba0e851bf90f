package io.weft.lookup;

import io.weft.core.port.KeyReader;
import io.weft.core.port.TableFeed;
import io.weft.core.row.KeyFormat;
import io.weft.core.store.StoreLayout;
import io.weft.lookup.cache.CachePolicy;
import io.weft.lookup.cache.CacheSpec;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import org.apache.flink.table.connector.source.LookupTableSource;
import org.apache.flink.table.expressions.ResolvedExpression;

/**
 * A table to look up in, projected and filtered, with its options.
 *
 * @param applies whether the feed and the reader apply a filter, if it was pushed down, exactly
 */
public record Dimension(
    TableFeed feed, KeyReader reader, CachePolicy policy, Predicate<ResolvedExpression> applies) {

  /** Plans the lookup that the planner asks for. */
  public LookupSpec lookup(LookupTableSource.LookupContext asked) {
    return lookup(
        Arrays.stream(asked.getKeys()).map(path -> path[0]).toList(), asked.preferCustomShuffle());
  }

  /** Plans a lookup by these selected columns, with no I/O. */
  public LookupSpec lookup(List<Integer> joinColumns, boolean shuffled) {
    KeyFormat.check(feed.shape().type(), joinColumns);
    CacheSpec cache =
        new CacheSpec(feed, reader, StoreLayout.forJoin(feed.shape(), joinColumns), policy);
    return new LookupSpec(cache, cache.fingerprint(), List.copyOf(joinColumns), shuffled);
  }
}
