package io.weft.foreign;

import io.weft.core.port.RowSink;
import java.io.Closeable;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.flink.api.common.io.InputFormat;
import org.apache.flink.api.common.io.RichInputFormat;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.core.io.InputSplit;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.transformations.SourceTransformation;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.connector.source.DataStreamScanProvider;
import org.apache.flink.table.connector.source.InputFormatProvider;
import org.apache.flink.table.connector.source.LookupTableSource;
import org.apache.flink.table.connector.source.ScanTableSource;
import org.apache.flink.table.connector.source.SourceProvider;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.connector.source.ScanRuntimeProviderContext;
import org.apache.flink.types.RowKind;

/** A connector's bounded scan, which runs inside a cache. Each instance is read once. */
sealed interface Scan {
  /** Where its rows hold the query's fields. */
  List<Integer> positions();

  /** Reads all rows. {@code onSplit} hears of each split before its first row. */
  void read(ForeignTable table, RowSink rows, Consumer<Object> onSplit) throws Exception;

  static Scan of(ForeignQuery.Pushed pushed, ForeignTable table) {
    if (!(pushed.source() instanceof ScanTableSource source)) {
      throw refusal(pushed, table, "has no scan");
    }
    if (!source.getChangelogMode().containsOnly(RowKind.INSERT)) {
      throw refusal(pushed, table, "reads a changelog, not the table's rows");
    }
    var provider = source.getScanRuntimeProvider(ScanRuntimeProviderContext.INSTANCE);
    if (!provider.isBounded()) {
      throw refusal(pushed, table, "has a scan that never ends");
    }
    if (provider instanceof SourceProvider plain) {
      return new OfSource(plain.createSource(), pushed.positions());
    }
    if (provider instanceof InputFormatProvider format) {
      return new OfFormat(format.createInputFormat(), pushed.positions());
    }
    if (!(provider instanceof DataStreamScanProvider stream)) {
      throw refusal(pushed, table, "scans with neither a Source nor an InputFormat");
    }
    var scratch = new StreamExecutionEnvironment(table.configuration());
    if (stream.produceDataStream(name -> Optional.empty(), scratch).getTransformation()
        instanceof SourceTransformation<RowData, ?, ?> bare) {
      return new OfSource(bare.getSource(), pushed.positions());
    }
    throw refusal(pushed, table, "scans with operators that run only in a job");
  }

  private static ValidationException refusal(
      ForeignQuery.Pushed pushed, ForeignTable table, String reason) {
    return new ValidationException(
        String.format(
            "Cannot keep a copy of %s: the connector '%s' %s. %s",
            table.name(),
            table.connector(),
            reason,
            pushed.source() instanceof LookupTableSource
                ? "Set 'weft.cache' = 'partial'."
                : "Remove what makes it so, or write the table into Paimon and look up there."));
  }

  record OfSource(Source<RowData, ?, ?> source, List<Integer> positions) implements Scan {
    @Override
    public void read(ForeignTable table, RowSink rows, Consumer<Object> onSplit) throws Exception {
      SourceRun.read(source, table.configuration(), rows, onSplit);
    }
  }

  record OfFormat(InputFormat<RowData, ?> format, List<Integer> positions) implements Scan {
    @Override
    public void read(ForeignTable table, RowSink rows, Consumer<Object> onSplit) throws Exception {
      format.configure(table.configuration());
      if (!(format instanceof RichInputFormat<RowData, ?> rich)) {
        readSplits(format, rows);
        return;
      }
      rich.setRuntimeContext(table.runtime());
      try (Closeable opened = rich::closeInputFormat) {
        rich.openInputFormat();
        readSplits(format, rows);
      }
    }

    private <S extends InputSplit> void readSplits(InputFormat<RowData, S> input, RowSink rows)
        throws IOException {
      RowData reuse = new GenericRowData(Collections.max(positions) + 1);
      for (S split : input.createInputSplits(1)) {
        try (Closeable opened = input::close) {
          input.open(split);
          while (!input.reachedEnd()) {
            RowData row = input.nextRecord(reuse);
            if (row != null) {
              rows.accept(row);
            }
          }
        }
      }
    }
  }
}
