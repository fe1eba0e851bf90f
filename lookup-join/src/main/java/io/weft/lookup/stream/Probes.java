package io.weft.lookup.stream;

import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/** Turns facts into probes. A probe is valid until the next one. One per thread. */
public final class Probes<F> implements KeySelector<F, RowData> {
  private static final long serialVersionUID = 1L;

  private final List<FactKey<F>> keys;
  private transient @Nullable GenericRowData probe;

  public Probes(List<FactKey<F>> keys) {
    this.keys = new ArrayList<>(keys);
  }

  @Override
  public RowData getKey(F fact) throws Exception {
    if (probe == null) {
      probe = newProbe();
    }
    return fill(probe, fact);
  }

  GenericRowData newProbe() {
    // A partitioner's selector is never opened.
    keys.forEach(key -> key.open(Thread.currentThread().getContextClassLoader()));
    return new GenericRowData(keys.size());
  }

  RowData fill(GenericRowData into, F fact) throws Exception {
    for (int i = 0; i < keys.size(); i++) {
      into.setField(i, keys.get(i).of(fact));
    }
    return into;
  }
}
