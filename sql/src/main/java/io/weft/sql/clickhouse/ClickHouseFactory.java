package io.weft.sql.clickhouse;

import java.util.Set;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.factories.DynamicTableSinkFactory;

/** The connector {@code weft-clickhouse}. */
public final class ClickHouseFactory implements DynamicTableSinkFactory {
  @Override
  public String factoryIdentifier() {
    return "weft-clickhouse";
  }

  /** The sink checks the options: if this threw, Flink would list them all in the error. */
  @Override
  public DynamicTableSink createDynamicTableSink(Context context) {
    return new ClickHouseTableSink(context);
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
