package io.weft.foreign;

import io.weft.core.port.Commit;
import io.weft.core.port.KeyReader;
import io.weft.core.port.RowSink;
import io.weft.core.row.Key;
import io.weft.core.row.KeyFormat;
import io.weft.core.store.Workers;
import java.io.IOException;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.stream.IntStream;
import org.apache.flink.table.connector.source.LookupTableSource;
import org.apache.flink.table.connector.source.lookup.AsyncLookupFunctionProvider;
import org.apache.flink.table.connector.source.lookup.FullCachingLookupProvider;
import org.apache.flink.table.connector.source.lookup.LookupFunctionProvider;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.functions.AsyncLookupFunction;
import org.apache.flink.table.functions.FunctionContext;
import org.apache.flink.table.functions.LookupFunction;
import org.apache.flink.table.functions.UserDefinedFunction;
import org.apache.flink.table.runtime.connector.source.LookupRuntimeProviderContext;
import org.apache.flink.util.IOUtils;
import org.apache.flink.util.InstantiationUtil;
import org.jspecify.annotations.Nullable;

/** Reads keys with a connector's own lookup function, less any cache that it would put in front. */
final class Finder implements KeyReader.Session {
  private final ForeignQuery query;
  private final UserDefinedFunction function;
  private final List<Integer> positions;

  /** For a key's values, in the order in which the function takes them. */
  private final List<RowData.FieldGetter> arguments;

  private final KeyFormat keyOfRow;
  private final KeyFormat keyOfProbe;
  private final Key asked = new Key();
  private final Key found = new Key();

  private Finder(
      ForeignQuery query,
      List<Integer> columns,
      ForeignQuery.Pushed pushed,
      LookupTableSource source) {
    this.query = query;
    positions = pushed.positions();
    List<Integer> places = IntStream.range(0, columns.size()).boxed().toList();
    // The planner gives keys in the order of their columns.
    List<Integer> order =
        places.stream().sorted(Comparator.comparing(at -> positions.get(columns.get(at)))).toList();
    arguments = order.stream().map(query.getters(columns)::get).toList();
    keyOfRow = KeyFormat.toJoin(query.shape.type(), columns);
    keyOfProbe = keyOfRow.at(places);
    int[][] keys =
        order.stream().map(at -> new int[] {positions.get(columns.get(at))}).toArray(int[][]::new);
    var provider = source.getLookupRuntimeProvider(new LookupRuntimeProviderContext(keys, false));
    if (provider instanceof AsyncLookupFunctionProvider async) {
      function = InstantiationUtil.cloneUnchecked(async.createAsyncLookupFunction());
    } else if (provider instanceof LookupFunctionProvider sync
        && !(sync instanceof FullCachingLookupProvider)) {
      function = InstantiationUtil.cloneUnchecked(sync.createLookupFunction());
    } else {
      throw query.table.lacksLookup();
    }
  }

  /** Plans one, which is not open yet. */
  static Finder of(ForeignQuery query, List<Integer> columns, ClassLoader loader) {
    ForeignQuery.Pushed pushed = query.push(loader);
    if (pushed.source() instanceof LookupTableSource source) {
      return new Finder(query, columns, pushed, source);
    }
    throw query.table.lacksLookup();
  }

  Finder open() throws IOException {
    try {
      function.open(new FunctionContext(query.table.runtime()));
      return this;
    } catch (Exception e) {
      IOUtils.closeQuietly(this);
      throw new IOException(e.getMessage(), e);
    }
  }

  @Override
  public void read(Collection<? extends RowData> keys, @Nullable Commit at, RowSink rows)
      throws IOException {
    // A store that ignores case would give one row for two keys.
    RowSink matching =
        query.sieve(
            positions,
            row -> {
              if (keyOfRow.encode(row, found) && found.equals(asked)) {
                rows.accept(row);
              }
            });
    if (function instanceof LookupFunction sync) {
      for (RowData key : keys) {
        Workers.checkInterrupt();
        deliver(key, sync.lookup(argumentsOf(key)), matching);
      }
      return;
    }
    var answers =
        keys.stream()
            .map(key -> ((AsyncLookupFunction) function).asyncLookup(argumentsOf(key)))
            .toList()
            .iterator();
    for (RowData key : keys) {
      try {
        deliver(key, answers.next().get(), matching);
      } catch (InterruptedException e) {
        throw Workers.interrupted();
      } catch (ExecutionException e) {
        throw new IOException(e.getMessage(), e.getCause());
      }
    }
  }

  private RowData argumentsOf(RowData key) {
    GenericRowData values = new GenericRowData(arguments.size());
    for (int i = 0; i < values.getArity(); i++) {
      values.setField(i, arguments.get(i).getFieldOrNull(key));
    }
    return values;
  }

  private void deliver(RowData key, @Nullable Collection<RowData> answer, RowSink matching)
      throws IOException {
    if (answer != null && keyOfProbe.encode(key, asked)) {
      for (RowData row : answer) {
        matching.accept(row);
      }
    }
  }

  @Override
  public void close() throws IOException {
    try {
      function.close();
    } catch (Exception e) {
      throw new IOException(e.getMessage(), e);
    }
  }
}
