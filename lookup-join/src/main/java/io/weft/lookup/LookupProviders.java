package io.weft.lookup;

import static org.apache.flink.table.api.config.ExecutionConfigOptions.TABLE_EXEC_ASYNC_LOOKUP_BUFFER_CAPACITY;
import static org.apache.flink.table.api.config.ExecutionConfigOptions.TABLE_EXEC_ASYNC_LOOKUP_TIMEOUT;

import java.time.Duration;
import java.util.Collections;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.connector.source.LookupTableSource.LookupRuntimeProvider;
import org.apache.flink.table.connector.source.lookup.AsyncLookupFunctionProvider;
import org.apache.flink.table.connector.source.lookup.LookupFunctionProvider;
import org.apache.flink.table.factories.DynamicTableFactory;
import org.apache.flink.table.functions.AsyncLookupFunction;
import org.apache.flink.table.functions.LookupFunction;
import org.apache.flink.util.TimeUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Hands a planned lookup to Flink's planner. */
public final class LookupProviders {
  private static final Logger LOG = LoggerFactory.getLogger(LookupProviders.class);

  /** What the timeout must leave beyond the wait, for the last look at the store. */
  private static final Duration MARGIN = Duration.ofSeconds(5);

  /**
   * The planner asks many times for each query. By a job's configuration, the tables that it has
   * been advised on.
   */
  private static final Map<ReadableConfig, Set<String>> ADVISED =
      Collections.synchronizedMap(new WeakHashMap<>());

  private LookupProviders() {}

  /**
   * A replica or a cache of slices answers synchronously, as Flink's asynchronous operator costs
   * several times a local answer, and a lookup that waits for a match asynchronously. Otherwise
   * both functions are offered, and Flink takes the asynchronous one unless the hint says {@code
   * 'async'='false'}.
   */
  public static LookupRuntimeProvider of(LookupSpec spec, DynamicTableFactory.Context table) {
    Supplier<MergedJoins.Guard> guard = MergedJoins.watch(table);
    Waiting waiting = spec.waiting();
    if (waiting != null) {
      check(spec.cache().feed().name(), waiting.limit(), table.getConfiguration());
      return (AsyncLookupFunctionProvider) () -> new AsyncLookup(spec, guard.get());
    }
    return (spec.isLocal() || spec.cache().loadsSlices())
            && !spec.cache().policy().timing().latest()
        ? (LookupFunctionProvider) () -> new SyncLookup(spec, guard.get())
        : new Remote(spec, guard);
  }

  /** The same, but Flink takes the asynchronous function even for a local answer. */
  public static LookupRuntimeProvider preferringAsync(
      LookupSpec spec, DynamicTableFactory.Context table) {
    return spec.waiting() == null ? new Remote(spec, MergedJoins.watch(table)) : of(spec, table);
  }

  /** Goes by the job's configuration, as a connector cannot see the LOOKUP hint. */
  private static void check(String table, Duration wait, ReadableConfig job) {
    Duration timeout = job.get(TABLE_EXEC_ASYNC_LOOKUP_TIMEOUT);
    if (!timeout.isZero() && timeout.compareTo(wait.plus(MARGIN)) < 0) {
      throw new ValidationException(
          String.format(
              "Cannot wait %s for a match in %s: Flink would fail the job after %s. Set '%s' to at least %s, or wait less.",
              TimeUtils.formatWithHighestUnit(wait),
              table,
              TimeUtils.formatWithHighestUnit(timeout),
              TABLE_EXEC_ASYNC_LOOKUP_TIMEOUT.key(),
              TimeUtils.formatWithHighestUnit(wait.plus(MARGIN))));
    }
    if (job.getOptional(TABLE_EXEC_ASYNC_LOOKUP_BUFFER_CAPACITY).isEmpty()
        && ADVISED.computeIfAbsent(job, _ -> ConcurrentHashMap.newKeySet()).add(table)) {
      LOG.warn(
          "Lookups in {} wait up to {} for a match. By default Flink holds 100 rows per subtask and emits them in order, so each miss stalls the"
              + " join. Unless the query has it, add the hint LOOKUP('table'='<alias>', 'capacity'='100000', 'output-mode'='allow_unordered').",
          table,
          TimeUtils.formatWithHighestUnit(wait));
    }
  }

  private record Remote(LookupSpec spec, Supplier<MergedJoins.Guard> guard)
      implements LookupFunctionProvider, AsyncLookupFunctionProvider {
    @Override
    public LookupFunction createLookupFunction() {
      return new SyncLookup(spec, guard.get());
    }

    @Override
    public AsyncLookupFunction createAsyncLookupFunction() {
      return new AsyncLookup(spec, guard.get());
    }
  }
}
