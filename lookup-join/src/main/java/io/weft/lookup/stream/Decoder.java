package io.weft.lookup.stream;

import java.io.Serializable;
import org.apache.flink.table.data.RowData;

/**
 * Turns a cached row into an object that the user owns, and may keep or change. It reads the row's
 * leading columns: keys that were not selected follow them.
 */
public interface Decoder<D> extends Serializable {
  void open(ClassLoader loader) throws ReflectiveOperationException;

  D decode(RowData row) throws ReflectiveOperationException;
}
