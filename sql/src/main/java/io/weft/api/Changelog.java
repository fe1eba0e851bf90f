package io.weft.api;

import io.weft.changelog.ChangelogSource;
import io.weft.core.state.Uids;
import java.util.List;
import java.util.Optional;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichMapFunction;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.conversion.RowRowConverter;
import org.apache.flink.table.expressions.Expression;
import org.apache.flink.table.runtime.typeutils.ExternalTypeInfo;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.utils.TypeConversions;
import org.apache.flink.types.Row;
import org.jspecify.annotations.Nullable;

/**
 * A table's complete changelog, for DataStream: its rows, then every change with its true
 * before-image. Checkpoints hold only positions.
 *
 * <pre>{@code
 * DataStream<Row> changes = Changelog.of(tables, "orders").select("id", "total").where("total > 0").rows(env);
 * }</pre>
 *
 * <p>Instances are immutable. A mistake throws a {@link
 * org.apache.flink.table.api.ValidationException} while the program is built.
 */
public final class Changelog {
  private final Selection selection;
  private final @Nullable String uid;

  private Changelog(Selection selection, @Nullable String uid) {
    this.selection = selection;
    this.uid = uid;
  }

  /** All stored columns and rows of the table at {@code path}, which is written as in SQL. */
  public static Changelog of(TableEnvironment tables, String path) {
    return new Changelog(Selection.all(tables, path), null);
  }

  /** Emits only these columns, in this order, and nothing for a change to the others. */
  public Changelog select(String... columns) {
    return new Changelog(selection.select(List.of(columns)), uid);
  }

  /**
   * Keeps only the rows for which a SQL condition, and all earlier ones, are true. An update that
   * crosses it becomes an insert or a delete. The store must be able to apply it exactly.
   */
  public Changelog where(String condition) {
    return new Changelog(selection.where(condition), uid);
  }

  /** The same for a Table API expression. */
  public Changelog where(Expression condition) {
    return new Changelog(selection.where(condition), uid);
  }

  /** Sets a table option, such as where to start, as an {@code OPTIONS} hint does. */
  public Changelog option(String key, String value) {
    return new Changelog(selection.option(key, value), uid);
  }

  /** Names the source that {@link #rows} adds, so that its state restores into a changed job. */
  public Changelog uid(String uid) {
    return new Changelog(selection, uid);
  }

  /**
   * The source, for {@link StreamExecutionEnvironment#fromSource}. Its rows are in Flink's binary
   * format, which is the cheapest.
   */
  public Source<RowData, ?, ?> source() {
    return ChangelogSource.of(selection.changeLog());
  }

  /**
   * Adds the source to a job, with no watermarks. Each row has its kind, and its fields have their
   * columns' names.
   */
  public DataStream<Row> rows(StreamExecutionEnvironment env) {
    DataType type = TypeConversions.fromLogicalToDataType(selection.columns());
    DataStream<RowData> changes =
        env.fromSource(
            source(), WatermarkStrategy.noWatermarks(), "Changelog " + selection.origin().name());
    Optional.ofNullable(uid).ifPresent(changes.getTransformation()::setUid);
    return Uids.under(uid)
        .give(
            changes,
            changes
                .map(new ToRow(RowRowConverter.create(type)), ExternalTypeInfo.of(type))
                .name("ToRow"));
  }

  private static final class ToRow extends RichMapFunction<RowData, Row> {
    private static final long serialVersionUID = 1L;

    private final RowRowConverter converter;

    ToRow(RowRowConverter converter) {
      this.converter = converter;
    }

    @Override
    public void open(OpenContext context) {
      converter.open(getRuntimeContext().getUserCodeClassLoader());
    }

    @Override
    public Row map(RowData row) {
      return converter.toExternal(row);
    }
  }
}
