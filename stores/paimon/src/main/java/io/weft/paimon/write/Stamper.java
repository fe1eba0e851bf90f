package io.weft.paimon.write;

import io.weft.core.group.WideTable;
import io.weft.core.port.Patch;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichMapFunction;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.flink.FlinkConnectorOptions;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.utils.UriReaderFactory;
import org.jspecify.annotations.Nullable;

/** Turns merged patches into stored rows, with one stamp per flush. */
final class Stamper extends RichMapFunction<Patch, InternalRow> {

  private static final long serialVersionUID = 1L;

  private final FileStoreTable table;
  private final WideTable wide;

  /** Stamps are positive, so a backfill's keep their order and lie below all others. */
  private final long offset;

  /** The memory in which Paimon sorts rows, and which each must fit. */
  private final long mostBytes;

  private transient StoredRow row;

  /** Made at the first flush, so that it sees what was committed while the job was starting. */
  private transient @Nullable Stamps stamps;

  private transient int flush;

  Stamper(FileStoreTable table, WideTable wide, boolean backfill) {
    offset = backfill ? Long.MIN_VALUE : 0;
    this.table = table;
    this.wide = wide;
    CoreOptions options = table.coreOptions();
    mostBytes =
        options.toConfiguration().get(FlinkConnectorOptions.SINK_USE_MANAGED_MEMORY)
            ? Long.MAX_VALUE
            : options.writeBufferSize();
  }

  @Override
  public void open(OpenContext context) {
    row =
        new StoredRow(
            wide,
            table.rowType(),
            new UriReaderFactory(table.catalogEnvironment().catalogContext()));
  }

  @Override
  public InternalRow map(Patch patch) {
    if (patch.bytes().length > mostBytes) {
      throw tooLarge(patch);
    }
    if (stamps == null) {
      stamps = new Stamps(table, wide);
    } else if (patch.flush() == flush) {
      return row.show(patch);
    }
    flush = patch.flush();
    row.setStamp(offset + stamps.next());
    return row.show(patch);
  }

  private IllegalArgumentException tooLarge(Patch patch) {
    return new IllegalArgumentException(
        "Cannot write a row of %d bytes to %s: it must fit in '%s', which is %d bytes. Raise that option."
            .formatted(
                patch.bytes().length, wide.name(), CoreOptions.WRITE_BUFFER_SIZE.key(), mostBytes));
  }
}
