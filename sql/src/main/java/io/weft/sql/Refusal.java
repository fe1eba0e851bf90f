package io.weft.sql;

import io.weft.lookup.Dimension;
import io.weft.lookup.DimensionSource;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.sink.abilities.SupportsPartitioning;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.ScanTableSource;

/**
 * A table that cannot be used, and says why when it is first asked anything. A factory that threw
 * would have Flink list all the table's options in the error, with any password in a URL.
 */
public record Refusal(ValidationException reason) {
  public static DynamicTableSource orElse(Supplier<DynamicTableSource> source) {
    try {
      return source.get();
    } catch (ValidationException e) {
      return new Refusal(e).new Source();
    }
  }

  public static DynamicTableSink orElseSink(Supplier<DynamicTableSink> sink) {
    try {
      return sink.get();
    } catch (ValidationException e) {
      return new Refusal(e).new Sink();
    }
  }

  private final class Source implements ScanTableSource, DimensionSource {
    @Override
    public ChangelogMode getChangelogMode() {
      throw reason;
    }

    @Override
    public ScanRuntimeProvider getScanRuntimeProvider(ScanContext context) {
      throw reason;
    }

    @Override
    public Dimension dimension() {
      throw reason;
    }

    @Override
    public DynamicTableSource copy() {
      throw reason;
    }

    @Override
    public String asSummaryString() {
      throw reason;
    }
  }

  /** The planner would refuse a partitioned table's sink first, if it took no partitions. */
  private final class Sink implements DynamicTableSink, SupportsPartitioning {
    @Override
    public void applyStaticPartition(Map<String, String> partition) {
      throw reason;
    }

    @Override
    public ChangelogMode getChangelogMode(ChangelogMode offered) {
      throw reason;
    }

    @Override
    public SinkRuntimeProvider getSinkRuntimeProvider(Context context) {
      throw reason;
    }

    @Override
    public DynamicTableSink copy() {
      throw reason;
    }

    @Override
    public String asSummaryString() {
      throw reason;
    }
  }
}
