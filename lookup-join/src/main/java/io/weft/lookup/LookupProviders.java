package io.weft.lookup;

import org.apache.flink.table.connector.source.LookupTableSource.LookupRuntimeProvider;
import org.apache.flink.table.connector.source.lookup.AsyncLookupFunctionProvider;
import org.apache.flink.table.connector.source.lookup.LookupFunctionProvider;
import org.apache.flink.table.functions.AsyncLookupFunction;
import org.apache.flink.table.functions.LookupFunction;

/** Hands a planned lookup to Flink's planner. */
public final class LookupProviders {
  private LookupProviders() {}

  /**
   * A replica answers synchronously. Otherwise both functions are offered, and Flink takes the
   * asynchronous one unless the hint says {@code 'async'='false'}.
   */
  public static LookupRuntimeProvider of(LookupSpec spec) {
    return spec.isLocal() ? LookupFunctionProvider.of(new SyncLookup(spec)) : new Remote(spec);
  }

  private record Remote(LookupSpec spec)
      implements LookupFunctionProvider, AsyncLookupFunctionProvider {
    @Override
    public LookupFunction createLookupFunction() {
      return new SyncLookup(spec);
    }

    @Override
    public AsyncLookupFunction createAsyncLookupFunction() {
      return new AsyncLookup(spec);
    }
  }
}
