package io.weft.sql.postgres;

import io.weft.core.port.ChangeLog;
import io.weft.postgres.read.PostgresQuery;
import io.weft.sql.Refusal;
import io.weft.sql.UncheckedFactory;
import java.util.Map;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.source.DynamicTableSource;

/** What the connectors for PostgreSQL and its dialects share. */
abstract class RowStoreFactory extends UncheckedFactory {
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
}
