package io.weft.bench;

import com.alibaba.hologres.client.Get;
import com.alibaba.hologres.client.exception.HoloClientException;
import com.alibaba.hologres.client.model.Record;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.functions.AsyncLookupFunction;
import org.apache.flink.table.functions.FunctionContext;

/** holo-client's batched gets. Public only because Flink's generated code calls it. */
public final class HoloLookup extends AsyncLookupFunction {
  private static final long serialVersionUID = 1;

  private final HoloTable table;
  private transient HoloTable.Client client;

  HoloLookup(HoloTable table) {
    this.table = table;
  }

  @Override
  public void open(FunctionContext context) throws HoloClientException {
    client = table.open();
  }

  @Override
  public CompletableFuture<Collection<RowData>> asyncLookup(RowData key) {
    try {
      return client
          .holo
          .get(new Get(client.fill(Record.build(client.schema), key), false))
          .thenApply(found -> found == null ? List.of() : List.of(client.row(found)));
    } catch (HoloClientException e) {
      return CompletableFuture.failedFuture(e);
    }
  }

  @Override
  public void close() {
    if (client != null) {
      client.holo.close();
    }
  }
}
