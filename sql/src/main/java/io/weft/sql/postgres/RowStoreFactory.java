package io.weft.sql.postgres;

import io.weft.core.port.ChangeLog;
import io.weft.postgres.read.PostgresQuery;
import java.util.Map;
import java.util.Set;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.factories.DynamicTableSinkFactory;
import org.apache.flink.table.factories.DynamicTableSourceFactory;

/** What the connectors for PostgreSQL and its dialects share. */
abstract class RowStoreFactory implements DynamicTableSourceFactory, DynamicTableSinkFactory {
  /** Reads and checks a table's options, which are this connector's. */
  abstract Declaration declare(Map<String, String> options, Context context, boolean forWriting);

  /** The changelog of a query on a table that this connector has declared. It does no I/O. */
  abstract ChangeLog<?> changeLog(Declaration declared, PostgresQuery query);

  @Override
  public DynamicTableSource createDynamicTableSource(Context context) {
    return Refusal.orElse(
        () -> new PostgresTableSource(this, declare(optionsOf(context), context, false)));
  }

  @Override
  public DynamicTableSink createDynamicTableSink(Context context) {
    return Refusal.orElseSink(
        () -> new PostgresTableSink(declare(optionsOf(context), context, true)));
  }

  private static Map<String, String> optionsOf(Context context) {
    return context.getCatalogTable().getOptions();
  }

  // Options are checked by their declaration, which names the nearest valid one.
  @Override
  public Set<ConfigOption<?>> requiredOptions() {
    return Set.of();
  }

  @Override
  public Set<ConfigOption<?>> optionalOptions() {
    return Set.of();
  }
}
