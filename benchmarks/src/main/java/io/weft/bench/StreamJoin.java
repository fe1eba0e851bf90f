package io.weft.bench;

import io.weft.api.LookupJoin;
import io.weft.api.LookupTable;
import java.util.List;
import org.apache.flink.api.common.functions.JoinFunction;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.utils.JoinedRowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.jspecify.annotations.Nullable;

/** Weft's DataStream join, for facts that begin with the dimension's key. */
record StreamJoin(Dimension dimension, List<Field> factFields) {
  LookupTable select(LookupTable table) {
    return table.select(dimension.selected().stream().map(Field::name).toArray(String[]::new));
  }

  LookupJoin<RowData, RowData> on(LookupTable table, DataStream<RowData> facts) {
    LookupJoin<RowData, RowData> join = select(table).join(facts).asRowData();
    for (Field key : dimension.key()) {
      int position = factFields.indexOf(key);
      join =
          switch (key.type()) {
            case BIGINT -> join.on(key.name(), fact -> fact.getLong(position));
            case INT -> join.on(key.name(), fact -> fact.getInt(position));
            default -> join.on(key.name(), fact -> fact.getString(position).toString());
          };
    }
    return join;
  }

  /** A fact's columns, and then the selected ones. */
  List<Field> joined() {
    return Field.concat(List.of(factFields, dimension.selected()));
  }

  DataStream<RowData> apply(LookupJoin<RowData, RowData> join) {
    return join.apply(pairing()).returns(InternalTypeInfo.of(Field.rowType(joined())));
  }

  Pairing pairing() {
    return new Pairing(dimension.selected().size());
  }

  /** Puts a fact before its row, or before so many NULL {@code columns}. */
  static final class Pairing implements JoinFunction<RowData, RowData, RowData> {
    private static final long serialVersionUID = 1;

    private final int columns;

    Pairing(int columns) {
      this.columns = columns;
    }

    @Override
    public RowData join(RowData fact, @Nullable RowData row) {
      return new JoinedRowData(
          fact.getRowKind(), fact, row == null ? new GenericRowData(columns) : row);
    }
  }
}
