package io.weft.foreign;

import io.weft.core.port.KeyReader;
import java.io.IOException;
import java.util.List;
import org.apache.flink.table.api.Session;

/** Reads keys with another connector's lookup function, where it has one. */
record ForeignReader(ForeignQuery query, boolean hasLookup) implements KeyReader {
  @Override
  public boolean findsBy(List<Integer> columns) {
    return hasLookup && query.shape.isUniqueBy(columns);
  }

  /** Most such functions wait for the store once per key. */
  @Override
  public int sessions() {
    return 4;
  }

  @Override
  public Session open(List<Integer> columns) throws IOException {
    return Finder.of(query, columns, Thread.currentThread().getContextClassLoader()).open();
  }
}
