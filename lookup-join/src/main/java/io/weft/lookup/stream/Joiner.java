package io.weft.lookup.stream;

import io.weft.core.store.Finds;
import io.weft.core.store.StoreLayout;
import io.weft.lookup.Lookup;
import io.weft.lookup.LookupSpec;
import io.weft.lookup.TimelyLookup;
import java.io.IOException;
import java.io.Serializable;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.api.common.functions.JoinFunction;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichFunction;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.api.common.functions.util.FunctionUtils;
import org.apache.flink.runtime.state.KeyedStateBackend;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;

/** One subtask's join of facts with their rows, however it waits for them. On the task's thread. */
@SuppressWarnings("NullAway.Init") // It is opened.
public final class Joiner<F, D, O> implements Serializable {
  private static final long serialVersionUID = 1L;

  private final LookupSpec spec;
  private final Probes<F> probes;
  private final Decoder<D> decoder;
  private final JoinFunction<F, D, O> function;
  private final boolean left;
  private transient Lookup lookup;
  private transient GenericRowData[] staged;
  private transient TimelyLookup timely;

  public Joiner(
      LookupSpec spec,
      Probes<F> probes,
      Decoder<D> decoder,
      JoinFunction<F, D, O> function,
      boolean left) {
    this.spec = spec;
    this.probes = probes;
    this.decoder = decoder;
    this.function = function;
    this.left = left;
  }

  /** Opens it for {@link #find}. */
  void open(RuntimeContext runtime, OpenContext context) throws Exception {
    openFunction(runtime, context);
    staged = new GenericRowData[Finds.CAPACITY];
    Arrays.setAll(staged, at -> probes.newProbe());
    lookup = Lookup.open(spec, runtime);
  }

  /** Opens it for {@link #findTimely}. */
  void openTimely(RuntimeContext runtime, OpenContext context, @Nullable Duration idleAfter)
      throws Exception {
    openFunction(runtime, context);
    timely = new TimelyLookup(spec, idleAfter, runtime);
  }

  private void openFunction(RuntimeContext runtime, OpenContext context) throws Exception {
    decoder.open(runtime.getUserCodeClassLoader());
    FunctionUtils.setFunctionRuntimeContext(function, runtime);
    FunctionUtils.openFunction(function, context);
  }

  List<RowData> find(F fact) throws Exception {
    return lookup.find(probes.getKey(fact));
  }

  boolean gainsFromBatches() {
    return lookup.gainsFromBatches();
  }

  /** Notes the fact at a place of the next {@link #search}. */
  void stage(int at, F fact) throws Exception {
    probes.fill(staged[at], fact);
  }

  void search(int count) throws IOException {
    lookup.search(staged, count);
  }

  List<RowData> found(int at) throws IOException {
    return lookup.found(at, staged[at]);
  }

  CompletableFuture<List<RowData>> findTimely(F fact, long eventTime, long arrived)
      throws Exception {
    return timely.find(probes.getKey(fact), eventTime, arrived);
  }

  /** The columns of a match. */
  List<RowType.RowField> columns() {
    StoreLayout layout = spec.cache().layout();
    return layout.shape().type().getFields().subList(0, layout.arity());
  }

  /** Whether the function can reach keyed state, in an operator with this backend. */
  boolean mayUseState(@Nullable KeyedStateBackend<?> keyed) {
    return keyed != null && function instanceof RichFunction;
  }

  int maxWaiting() {
    return spec.cache().policy().timing().maxWaiting();
  }

  /** How many results a fact with these matches has. Safe on any thread. */
  int count(List<RowData> matches) {
    return left && matches.isEmpty() ? 1 : matches.size();
  }

  O result(F fact, List<RowData> matches, int index) throws Exception {
    return function.join(fact, matches.isEmpty() ? null : decoder.decode(matches.get(index)));
  }

  void close() throws Exception {
    IOUtils.closeAll(lookup, timely);
    FunctionUtils.closeFunction(function);
  }
}
