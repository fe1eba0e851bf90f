package io.weft.api;

import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.api.TableException;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.catalog.UniqueConstraint;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.Projection;
import org.apache.flink.table.runtime.typeutils.ExternalTypeInfo;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeUtils;
import org.apache.flink.table.types.utils.TypeConversions;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/**
 * A join of a Table API table with a {@link LookupTable}, being built. Where the table is updating,
 * each retraction carries the values that its insert was given. Instances are immutable.
 */
public final class TableJoin {
  private final LookupTable dimension;
  private final StreamTableEnvironment tables;
  private final Table facts;

  // Set only on a fresh copy.
  private final Map<String, String> keys = new LinkedHashMap<>();
  private List<String> identity;
  private @Nullable Duration retention;
  private @Nullable String uid;
  private boolean left;

  TableJoin(LookupTable dimension, StreamTableEnvironment tables, Table facts) {
    this.dimension = dimension;
    this.tables = tables;
    this.facts = facts;
    this.identity =
        facts
            .getResolvedSchema()
            .getPrimaryKey()
            .map(UniqueConstraint::getColumns)
            .orElse(List.of());
  }

  /**
   * Matches rows whose {@code column} equals the fact's. Call it once for each column of the key.
   */
  public TableJoin on(String column, String factColumn) {
    if (keys.containsKey(column)) {
      throw new ValidationException(
          String.format(
              "Cannot use column '%s' of %s twice. Name it once.", column, dimension.name()));
    }
    return with(next -> next.keys.put(column, factColumn));
  }

  /** The columns that tell a fact from all others. By default they are the table's primary key. */
  public TableJoin identifiedBy(String... factColumns) {
    return with(next -> next.identity = List.of(factColumns));
  }

  /** As {@link LookupJoin#retention}. */
  public TableJoin retention(Duration time) {
    return with(next -> next.retention = time);
  }

  /** Also joins a fact that has no match, once, with NULLs. */
  public TableJoin left() {
    return with(next -> next.left = true);
  }

  /** Names the operator that has the join's state, so that it restores into a changed job. */
  public TableJoin uid(String uid) {
    return with(next -> next.uid = uid);
  }

  /** The facts' columns, then the selected ones. It has no time attribute. */
  public Table toTable() {
    RowType factType = (RowType) facts.getResolvedSchema().toSourceRowDataType().getLogicalType();
    DataType result = resultType(factType);
    Optional<DataStream<Row>> inserts = asInserts(factType);
    LookupJoin<Row, Row> join =
        dimension.join(
            inserts.orElseGet(
                () -> tables.toChangelogStream(facts, schemaOf(factType), ChangelogMode.all())));
    for (Map.Entry<String, String> key : keys.entrySet()) {
      int at = positionOf(key.getValue(), factType);
      join =
          join.on(
              key.getKey(),
              fact -> fact.getField(at),
              factType.getTypeAt(at).getDefaultConversion());
    }
    if (inserts.isEmpty()) {
      join = tracking(join, factType);
    }
    Row nulls = new Row(dimension.selected().getFieldCount());
    DataStream<Row> joined =
        (left ? join.left() : join)
            .<Row>apply(
                (fact, row) -> Row.join(fact, row == null ? nulls : row),
                ExternalTypeInfo.of(result));
    Optional.ofNullable(uid).ifPresent(joined.getTransformation()::setUid);
    return tables.fromChangelogStream(
        joined,
        Schema.newBuilder().build(),
        inserts.isEmpty() ? ChangelogMode.all() : ChangelogMode.insertOnly());
  }

  private LookupJoin<Row, Row> tracking(LookupJoin<Row, Row> join, RowType factType) {
    if (identity.isEmpty()) {
      throw new ValidationException(
          "Cannot join an updating table that has no primary key. Call identifiedBy(columns).");
    }
    int[] positions = identity.stream().mapToInt(column -> positionOf(column, factType)).toArray();
    DataType type =
        Projection.of(positions).project(TypeConversions.fromLogicalToDataType(plain(factType)));
    KeySelector<Row, Row> selector =
        fact -> {
          Row key = Row.project(fact, positions);
          key.setKind(RowKind.INSERT);
          return key;
        };
    LookupJoin<Row, Row> tracked = join.changes(selector, ExternalTypeInfo.of(type), Row::getKind);
    return retention == null ? tracked : tracked.retention(retention);
  }

  /** Empty if the table is updating. Flink tells that only by refusing to convert it. */
  private Optional<DataStream<Row>> asInserts(RowType type) {
    try {
      return Optional.of(
          tables.toChangelogStream(facts, schemaOf(type), ChangelogMode.insertOnly()));
    } catch (TableException updating) {
      return Optional.empty();
    }
  }

  private DataType resultType(RowType factType) {
    List<RowType.RowField> fields = new ArrayList<>(plain(factType).getFields());
    for (RowType.RowField field : dimension.selected().getFields()) {
      if (factType.getFieldIndex(field.getName()) >= 0) {
        throw new ValidationException(
            String.format(
                "Cannot join %s: both sides have a column '%s'. Rename the facts', or leave it out with select.",
                dimension.name(), field.getName()));
      }
      fields.add(new RowType.RowField(field.getName(), field.getType().copy(true)));
    }
    return TypeConversions.fromLogicalToDataType(new RowType(fields));
  }

  private static Schema schemaOf(RowType type) {
    return Schema.newBuilder()
        .fromRowDataType(TypeConversions.fromLogicalToDataType(plain(type)))
        .build();
  }

  private static RowType plain(RowType type) {
    return (RowType) LogicalTypeUtils.removeTimeAttributes(type);
  }

  private static int positionOf(String column, RowType type) {
    if (type.getFieldIndex(column) < 0) {
      throw new ValidationException(
          String.format(
              "Cannot find column '%s' in the facts. They have %s.", column, type.getFieldNames()));
    }
    return type.getFieldIndex(column);
  }

  private TableJoin with(Consumer<TableJoin> change) {
    TableJoin next = new TableJoin(dimension, tables, facts);
    next.keys.putAll(keys);
    next.identity = identity;
    next.retention = retention;
    next.uid = uid;
    next.left = left;
    change.accept(next);
    return next;
  }
}
