package io.weft.foreign;

import java.io.Serializable;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.flink.api.common.ExecutionConfig;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.api.common.TaskInfoImpl;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.api.common.functions.util.RuntimeUDFContext;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.metrics.groups.UnregisteredMetricsGroup;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.catalog.CatalogTable;
import org.apache.flink.table.catalog.Column;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.catalog.UniqueConstraint;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.factories.DynamicTableFactory;
import org.apache.flink.table.factories.DynamicTableSourceFactory;
import org.apache.flink.table.factories.FactoryUtil;
import org.apache.flink.table.types.logical.RowType;

/**
 * Another connector's table, in a form from which a TaskManager can open it too.
 *
 * @param options as that connector takes them
 * @param job the job's configuration
 */
public record ForeignTable(
    ObjectIdentifier id,
    RowType type,
    List<String> key,
    List<String> partitionKey,
    Map<String, String> options,
    Map<String, String> job)
    implements Serializable {

  /** The table of a factory's context, with these options. */
  public static ForeignTable of(DynamicTableFactory.Context context, Map<String, String> options) {
    RowType type = (RowType) context.getPhysicalRowDataType().getLogicalType();
    Map<String, String> job = new TreeMap<>(context.getConfiguration().toMap());
    // A connector that could also follow its table then gives a scan that ends.
    job.put(ExecutionOptions.RUNTIME_MODE.key(), RuntimeExecutionMode.BATCH.name());
    return new ForeignTable(
        context.getObjectIdentifier(),
        type,
        Arrays.stream(context.getPrimaryKeyIndexes()).mapToObj(type.getFieldNames()::get).toList(),
        List.copyOf(context.getCatalogTable().getPartitionKeys()),
        new TreeMap<>(options),
        job);
  }

  String name() {
    return id.asSummaryString();
  }

  String connector() {
    return options.getOrDefault(FactoryUtil.CONNECTOR.key(), "");
  }

  Configuration configuration() {
    return Configuration.fromMap(job);
  }

  public ValidationException lacksLookup() {
    return new ValidationException(
        String.format(
            "Cannot read %s key by key: the connector '%s' has no lookup function. Set 'weft.cache' = 'full', without 'weft.wait-for-match'.",
            name(), connector()));
  }

  /** A new source, into which nothing has been pushed. */
  DynamicTableSource open(ClassLoader loader) {
    ResolvedSchema schema =
        new ResolvedSchema(
            type.getFields().stream()
                .<Column>map(
                    field -> Column.physical(field.getName(), DataTypes.of(field.getType())))
                .toList(),
            List.of(),
            key.isEmpty() ? null : UniqueConstraint.primaryKey("primary_key", key),
            List.of());
    CatalogTable table =
        CatalogTable.newBuilder()
            .schema(Schema.newBuilder().fromResolvedSchema(schema).build())
            .partitionKeys(partitionKey)
            .options(options)
            .build();
    return FactoryUtil.discoverFactory(loader, DynamicTableSourceFactory.class, connector())
        .createDynamicTableSource(
            new FactoryUtil.DefaultDynamicTableContext(
                id,
                new ResolvedCatalogTable(table, schema),
                Map.of(),
                configuration(),
                loader,
                true));
  }

  /** For a connector's function, which runs in no task. */
  RuntimeContext runtime() {
    return new RuntimeUDFContext(
        new TaskInfoImpl(name(), 1, 0, 1, 0),
        Thread.currentThread().getContextClassLoader(),
        new ExecutionConfig(configuration()),
        Map.of(),
        new HashMap<>(),
        UnregisteredMetricsGroup.createOperatorMetricGroup());
  }
}
