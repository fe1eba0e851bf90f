package io.weft.bench;

import com.alibaba.hologres.client.HoloClient;
import com.alibaba.hologres.client.HoloConfig;
import com.alibaba.hologres.client.exception.HoloClientException;
import com.alibaba.hologres.client.model.Record;
import com.alibaba.hologres.client.model.TableSchema;
import java.io.Serializable;
import java.util.List;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;

/** Some columns of a table, the key first, as holo-client reaches them. */
record HoloTable(HoloConfig config, String name, List<Field> fields) implements Serializable {
  /** One subtask's client. */
  final class Client {
    final HoloClient holo = new HoloClient(config);
    final TableSchema schema = holo.getTableSchema(name);

    private final int[] positions =
        fields.stream().map(Field::name).mapToInt(schema::getColumnIndex).toArray();
    private final Field.Type[] types = fields.stream().map(Field::type).toArray(Field.Type[]::new);

    private Client() throws HoloClientException {}

    /** Sets the columns that {@code row} has. The others become NULL, which selects them. */
    Record fill(Record record, RowData row) {
      for (int i = 0; i < types.length; i++) {
        record.setObject(positions[i], i < row.getArity() ? types[i].toJava(row, i) : null);
      }
      return record;
    }

    RowData row(Record record) {
      GenericRowData row = new GenericRowData(types.length);
      for (int i = 0; i < types.length; i++) {
        row.setField(i, types[i].fromJava(record.getObject(positions[i])));
      }
      return row;
    }
  }

  Client open() throws HoloClientException {
    return new Client();
  }
}
