package io.weft.cli.local;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.table.catalog.GenericInMemoryCatalog;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.sink.SinkV2Provider;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.LookupTableSource;
import org.apache.flink.table.connector.source.LookupTableSource.LookupRuntimeProvider;
import org.apache.flink.table.connector.source.ScanTableSource;
import org.apache.flink.table.connector.source.ScanTableSource.ScanRuntimeProvider;
import org.apache.flink.table.connector.source.SourceProvider;
import org.apache.flink.table.connector.source.lookup.LookupFunctionProvider;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.factories.DynamicTableFactory;
import org.apache.flink.table.factories.DynamicTableSinkFactory;
import org.apache.flink.table.factories.DynamicTableSourceFactory;
import org.apache.flink.table.factories.Factory;
import org.apache.flink.table.functions.LookupFunction;

/**
 * A catalog of tables that this process serves. Bind a name here, and declare its columns with a
 * {@code CREATE TABLE} that has no options. Closing the catalog lets go of the bound objects.
 */
public final class LocalTables extends GenericInMemoryCatalog {
  private final Map<String, DynamicTableSource> sources = new HashMap<>();
  private final Map<String, DynamicTableSink> sinks = new HashMap<>();
  private final List<Shared<?>> shared = new ArrayList<>();

  public LocalTables() {
    super("default_catalog", "default_database");
  }

  public void source(String table, ChangelogMode changes, Feed feed) {
    sources.put(table, new Scan(changes, share(feed)));
  }

  public void lookup(String table, Finder finder) {
    sources.put(table, new Lookup(share(finder)));
  }

  public void sink(String table, Supplier<Drain> drains) {
    sinks.put(table, new Write(share(drains)));
  }

  /** Binds a sink of the caller's, which {@code front} builds on the one that fills the drains. */
  public void sink(
      String table, Supplier<Drain> drains, Function<Sink<RowData>, DynamicTableSink> front) {
    sinks.put(table, front.apply(new DrainSink(share(drains))));
  }

  /** A feed as the source of a DataStream program. */
  public Source<RowData, ?, ?> streamSource(Feed feed) {
    return new FeedSource(share(feed));
  }

  /** Drains as the sink of a DataStream program. */
  public Sink<RowData> streamSink(Supplier<Drain> drains) {
    return new DrainSink(share(drains));
  }

  /** A finder as a function that another one may call. */
  public LookupFunction lookupFunction(Finder finder) {
    return new FinderFunction(share(finder));
  }

  private <T> Shared<T> share(T object) {
    Shared<T> handle = new Shared<>(object);
    shared.add(handle);
    return handle;
  }

  @Override
  public Optional<Factory> getFactory() {
    return Optional.of(new Bindings());
  }

  @Override
  public void close() {
    shared.forEach(Shared::release);
  }

  private final class Bindings implements DynamicTableSourceFactory, DynamicTableSinkFactory {
    @Override
    public DynamicTableSource createDynamicTableSource(DynamicTableFactory.Context context) {
      return bound(sources, context);
    }

    @Override
    public DynamicTableSink createDynamicTableSink(DynamicTableFactory.Context context) {
      return bound(sinks, context).copy();
    }

    private static <T> T bound(Map<String, T> tables, DynamicTableFactory.Context context) {
      String name = context.getObjectIdentifier().getObjectName();
      T table = tables.get(name);
      if (table == null) {
        throw new IllegalArgumentException("Cannot use local table " + name + ". Bind it first.");
      }
      return table;
    }

    @Override
    public String factoryIdentifier() {
      return "local";
    }

    @Override
    public Set<ConfigOption<?>> requiredOptions() {
      return Set.of();
    }

    @Override
    public Set<ConfigOption<?>> optionalOptions() {
      return Set.of();
    }
  }

  private record Scan(ChangelogMode changes, Shared<Feed> feed) implements ScanTableSource {
    @Override
    public ChangelogMode getChangelogMode() {
      return changes;
    }

    @Override
    public ScanRuntimeProvider getScanRuntimeProvider(ScanContext context) {
      return SourceProvider.of(new FeedSource(feed));
    }

    @Override
    public DynamicTableSource copy() {
      return this;
    }

    @Override
    public String asSummaryString() {
      return "local";
    }
  }

  private record Lookup(Shared<Finder> finder) implements LookupTableSource {
    @Override
    public LookupRuntimeProvider getLookupRuntimeProvider(LookupContext context) {
      return LookupFunctionProvider.of(new FinderFunction(finder));
    }

    @Override
    public DynamicTableSource copy() {
      return this;
    }

    @Override
    public String asSummaryString() {
      return "local";
    }
  }

  private record Write(Shared<Supplier<Drain>> drains) implements DynamicTableSink {
    @Override
    public ChangelogMode getChangelogMode(ChangelogMode requested) {
      return requested;
    }

    @Override
    public SinkRuntimeProvider getSinkRuntimeProvider(DynamicTableSink.Context context) {
      return SinkV2Provider.of(new DrainSink(drains));
    }

    @Override
    public DynamicTableSink copy() {
      return this;
    }

    @Override
    public String asSummaryString() {
      return "local";
    }
  }
}
