package io.weft.cli.local;

import java.util.Collection;
import java.util.function.Function;
import org.apache.flink.table.data.RowData;

/** The answers of a local lookup table. */
@FunctionalInterface
public interface Finder {
  /** One subtask's function from a key to its rows. */
  Function<RowData, Collection<RowData>> open(int subtask, int parallelism);
}
