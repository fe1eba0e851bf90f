package io.weft.sql.module;

import io.weft.foreign.Field;
import io.weft.lookup.Dimension;
import io.weft.lookup.LookupSpec;
import java.util.List;
import org.apache.flink.table.connector.source.LookupTableSource;
import org.apache.flink.table.expressions.ResolvedExpression;

/** Plans the lookups in a table whose scans stay another connector's. */
interface Lookups {
  Dimension dimension(List<Field> fields, List<ResolvedExpression> filters);

  default LookupSpec plan(
      List<Field> fields, List<ResolvedExpression> filters, LookupTableSource.LookupContext asked) {
    return dimension(fields, filters).lookup(asked);
  }
}
