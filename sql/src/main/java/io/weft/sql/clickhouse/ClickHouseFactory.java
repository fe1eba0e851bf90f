package io.weft.sql.clickhouse;

import io.weft.sql.Refusal;
import io.weft.sql.UncheckedFactory;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.source.DynamicTableSource;

/** The connector {@code weft-clickhouse}. */
public final class ClickHouseFactory extends UncheckedFactory {
  @Override
  public String factoryIdentifier() {
    return "weft-clickhouse";
  }

  @Override
  public DynamicTableSink createDynamicTableSink(Context context) {
    return Refusal.orElseSink(() -> new ClickHouseTableSink(Declaration.of(context)));
  }

  @Override
  public DynamicTableSource createDynamicTableSource(Context context) {
    return Refusal.orElse(() -> {
      throw new ValidationException(
          "Cannot read %s: '%s' only writes. Query the table in ClickHouse."
              .formatted(context.getObjectIdentifier().asSummaryString(), factoryIdentifier()));
    });
  }
}
