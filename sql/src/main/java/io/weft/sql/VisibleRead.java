package io.weft.sql;

import io.weft.core.group.Visibility;
import io.weft.core.group.WideTable;
import io.weft.paimon.Masks;
import io.weft.paimon.WideLayout;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.disk.IOManager;
import org.apache.paimon.metrics.MetricRegistry;
import org.apache.paimon.predicate.Predicate;
import org.apache.paimon.reader.RecordReader;
import org.apache.paimon.table.source.InnerTableRead;
import org.apache.paimon.table.source.Split;
import org.apache.paimon.table.source.TableRead;
import org.apache.paimon.types.DataField;
import org.apache.paimon.types.RowType;
import org.apache.paimon.utils.ProjectedRow;

/** Reads the columns that decide what shows along with those asked for, and applies them. */
final class VisibleRead implements InnerTableRead {

  private final InnerTableRead stored;
  private final RowType storedType;
  private final Visibility visibility;
  private final Masks masks;
  private RowType askedType;
  private RowType readType;

  VisibleRead(InnerTableRead stored, RowType storedType, WideTable wide) {
    this.stored = stored;
    this.storedType = storedType;
    visibility = wide.visibility();
    masks = Masks.of(wide);
    askedType = storedType;
    readType = storedType;
  }

  @Override
  public InnerTableRead withReadType(RowType asked) {
    List<DataField> fields = new ArrayList<>(asked.getFields());
    List<String> needed = new ArrayList<>(asked.getFieldNames());
    needed.addAll(visibility.columns());
    masks.withCounts(needed).stream()
        .filter(column -> !asked.containsField(column))
        .forEach(column -> fields.add(storedType.getField(column)));
    askedType = asked;
    readType = asked.copy(fields);
    stored.withReadType(readType);
    return this;
  }

  @Override
  public InnerTableRead withFilter(Predicate predicate) {
    stored.withFilter(predicate);
    return this;
  }

  @Override
  public InnerTableRead withMetricRegistry(MetricRegistry registry) {
    stored.withMetricRegistry(registry);
    return this;
  }

  @Override
  public TableRead withIOManager(IOManager manager) {
    stored.withIOManager(manager);
    return this;
  }

  @Override
  public RecordReader<InternalRow> createReader(Split split) throws IOException {
    Predicate visible = WideLayout.predicate(visibility, readType);
    ProjectedRow asked = ProjectedRow.from(IntStream.range(0, askedType.getFieldCount()).toArray());
    UnaryOperator<InternalRow> masking = masks.over(readType.getFieldNames());
    RecordReader<InternalRow> rows = stored.createReader(split);
    return (masks.counts().isEmpty() ? rows : rows.transform(masking))
        .filter(visible::test)
        .transform(asked::replaceRow);
  }
}
