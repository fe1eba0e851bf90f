package io.weft.sql.module;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.commons.lang3.ClassUtils;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.abilities.SupportsProjectionPushDown;
import org.apache.flink.table.connector.source.abilities.SupportsReadingMetadata;
import org.apache.flink.table.factories.DynamicTableSinkFactory;
import org.apache.flink.table.factories.DynamicTableSourceFactory;
import org.apache.flink.table.module.Module;
import org.apache.flink.table.types.DataType;
import org.jspecify.annotations.Nullable;

/**
 * Offers the {@link Interceptor} to one session's planner.
 *
 * <p>To merge the scans of a table, the planner opens it again, and then prefers a module's factory
 * to the catalog's, which no module can reach. It does not say which table it wants the factory
 * for. But it has just asked that table's source for its metadata. So the module watches its own
 * sources, and offers no factory for a merge unless one of them was asked.
 */
final class WeftModule implements Module {
  private boolean ownScanIsPicked;

  @Override
  public Optional<DynamicTableSourceFactory> getTableSourceFactory() {
    boolean offered = ownScanIsPicked || !PlannerStep.MERGING_SCANS.isRunning();
    ownScanIsPicked = false;
    return offered ? Optional.of(new Interceptor(this::watched)) : Optional.empty();
  }

  @Override
  public Optional<DynamicTableSinkFactory> getTableSinkFactory() {
    return Optional.of(new Interceptor());
  }

  /** A proxy, since the planner finds a source's abilities by its interfaces, which vary. */
  @SuppressWarnings("ReferenceEquality") // A proxy equals only itself.
  private DynamicTableSource watched(DynamicTableSource source) {
    if (!(source instanceof SupportsProjectionPushDown)) {
      return source;
    }
    Set<Class<?>> abilities = new LinkedHashSet<>(ClassUtils.getAllInterfaces(source.getClass()));
    abilities.add(SupportsReadingMetadata.class);
    return (DynamicTableSource)
        Proxy.newProxyInstance(
            source.getClass().getClassLoader(),
            abilities.toArray(Class<?>[]::new),
            (proxy, method, arguments) ->
                method.getName().equals("equals")
                    ? proxy == arguments[0]
                    : call(source, method, arguments));
  }

  private @Nullable Object call(DynamicTableSource source, Method method, Object[] arguments)
      throws Throwable {
    ownScanIsPicked |=
        method.getName().equals("listReadableMetadata") && PlannerStep.PICKING_SCAN.isRunning();
    try {
      Object result =
          method.invoke(
              method.getDeclaringClass().isInstance(source) ? source : new NoMetadata(), arguments);
      return result instanceof DynamicTableSource copy ? watched(copy) : result;
    } catch (InvocationTargetException e) {
      throw e.getTargetException();
    }
  }

  private static final class NoMetadata implements SupportsReadingMetadata {
    @Override
    public Map<String, DataType> listReadableMetadata() {
      return Map.of();
    }

    @Override
    public void applyReadableMetadata(List<String> keys, DataType producedType) {}
  }
}
