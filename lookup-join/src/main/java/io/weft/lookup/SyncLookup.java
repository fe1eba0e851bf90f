package io.weft.lookup;

import java.io.IOException;
import java.util.Collection;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.functions.FunctionContext;
import org.apache.flink.table.functions.LookupFunction;

/**
 * A lookup join's function. It loads in {@code open}, where Flink starts no checkpoint, so a long
 * load times none out.
 */
public final class SyncLookup extends LookupFunction {
  private static final long serialVersionUID = 1L;

  private final LookupSpec spec;

  @SuppressWarnings("UnusedVariable") // It acts when it is serialized.
  private final MergedJoins.Guard guard;

  private transient Lookup lookup;

  SyncLookup(LookupSpec spec, MergedJoins.Guard guard) {
    this.guard = guard;
    this.spec = spec;
  }

  @Override
  public void open(FunctionContext context) throws IOException {
    RuntimeContext task = FlinkInternals.runtimeOf(context);
    InFlight.refuseOthers(task);
    lookup = Lookup.open(spec, task);
  }

  @Override
  public Collection<RowData> lookup(RowData probe) throws IOException {
    return lookup.find(probe);
  }

  @Override
  public void close() {
    if (lookup != null) {
      lookup.close();
    }
  }
}
