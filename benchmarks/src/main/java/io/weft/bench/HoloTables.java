package io.weft.bench;

import com.alibaba.hologres.client.HoloConfig;
import com.alibaba.hologres.client.model.OnConflictAction;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.sink.SinkV2Provider;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.LookupTableSource;
import org.apache.flink.table.connector.source.lookup.AsyncLookupFunctionProvider;
import org.apache.flink.table.factories.DynamicTableFactory;
import org.apache.flink.table.factories.DynamicTableSinkFactory;
import org.apache.flink.table.factories.DynamicTableSourceFactory;
import org.apache.flink.table.types.logical.RowType;

/**
 * The thinnest connector around holo-client, the engine of the Hologres Flink connector, which has
 * no build for Flink 2.2. Public only for Flink's service loader.
 */
public final class HoloTables implements DynamicTableSourceFactory, DynamicTableSinkFactory {
  static final String SIDE = "holo-client";

  /** The column by which a sink guards its writes with {@code checkAndPut}. */
  static final String GUARD = "guard";

  /** What holo-client asks of a Hologres server before it reads or writes. */
  static final String STUBS =
      """
      CREATE FUNCTION hg_version() RETURNS text LANGUAGE sql AS $$SELECT 'Hologres 3.0.30 (stub)'$$;
      CREATE SCHEMA hologres;
      CREATE FUNCTION hologres.hg_internal_refresh_meta(int) RETURNS void LANGUAGE sql AS $$SELECT$$;
      CREATE FUNCTION hologres.hg_internal_check_table_meta(text) RETURNS text LANGUAGE sql
        AS $$SELECT 'Check meta succeeded'$$;
      CREATE VIEW hologres.hg_table_properties AS
        SELECT n.nspname::text table_namespace, c.relname::text table_name,
          p.k property_key, p.v property_value
        FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace,
          LATERAL (VALUES ('table_id', c.oid::text), ('schema_version', '1'),
            ('orientation', 'row'), ('table_group', 'tg'),
            ('distribution_key', (
              SELECT string_agg(a.attname, ',' ORDER BY a.attnum)
              FROM pg_index i JOIN pg_attribute a
                ON a.attrelid = i.indrelid AND a.attnum = ANY (i.indkey)
              WHERE i.indrelid = c.oid AND i.indisprimary))) p(k, v)
        WHERE c.relkind IN ('r', 'p') AND p.v IS NOT NULL;
      CREATE VIEW hologres.hg_table_group_properties AS
        SELECT 'tg'::text tablegroup_name, 'shard_count'::text property_key,
          '1'::text property_value;
      """;

  /** The options of a table whose client has so many connections, and batches of so many rows. */
  static Map<String, String> options(String url, String table, int threads, int batch) {
    Map<String, String> options = Postgres.options(SIDE, url, table);
    options.put("threads", String.valueOf(threads));
    options.put("batch", String.valueOf(batch));
    return options;
  }

  @Override
  public String factoryIdentifier() {
    return SIDE;
  }

  @Override
  public Set<ConfigOption<?>> requiredOptions() {
    return Set.of();
  }

  @Override
  public Set<ConfigOption<?>> optionalOptions() {
    return Set.of();
  }

  @Override
  public DynamicTableSource createDynamicTableSource(DynamicTableFactory.Context context) {
    return new Source(table(context));
  }

  @Override
  public DynamicTableSink createDynamicTableSink(DynamicTableFactory.Context context) {
    return new Sink(
        new HoloSink(table(context), context.getCatalogTable().getOptions().get(GUARD)));
  }

  private static HoloTable table(DynamicTableFactory.Context context) {
    Map<String, String> options = context.getCatalogTable().getOptions();
    int threads = Integer.parseInt(options.get("threads"));
    int batch = Integer.parseInt(options.get("batch"));
    HoloConfig config = new HoloConfig();
    config.setJdbcUrl(options.get("url"));
    config.setUsername(options.get("username"));
    config.setPassword(options.get("password"));
    config.setReadThreadSize(threads);
    config.setReadBatchSize(batch);
    config.setReadBatchQueueSize(2 * batch);
    config.setWriteThreadSize(threads);
    config.setWriteBatchSize(batch);
    config.setOnConflictAction(OnConflictAction.INSERT_OR_UPDATE);
    // A deadlock between two sinks is tried again at once.
    config.setRetryCount(100);
    config.setRetrySleepInitMs(1);
    config.setRetrySleepStepMs(1);
    RowType row = (RowType) context.getPhysicalRowDataType().getLogicalType();
    List<Field> fields = row.getFields().stream().map(HoloTables::field).toList();
    return new HoloTable(config, Objects.requireNonNull(options.get("table-name")), fields);
  }

  private static Field field(RowType.RowField column) {
    String type = column.getType().copy(true).asSummaryString();
    return new Field(
        column.getName(),
        Arrays.stream(Field.Type.values())
            .filter(known -> known.flink.equals(type))
            .findFirst()
            .orElseThrow());
  }

  private record Source(HoloTable table) implements LookupTableSource {
    @Override
    public LookupRuntimeProvider getLookupRuntimeProvider(LookupContext context) {
      return AsyncLookupFunctionProvider.of(new HoloLookup(table));
    }

    @Override
    public DynamicTableSource copy() {
      return this;
    }

    @Override
    public String asSummaryString() {
      return SIDE;
    }
  }

  private record Sink(HoloSink sink) implements DynamicTableSink {
    @Override
    public ChangelogMode getChangelogMode(ChangelogMode requested) {
      return ChangelogMode.insertOnly();
    }

    @Override
    public SinkRuntimeProvider getSinkRuntimeProvider(DynamicTableSink.Context context) {
      return SinkV2Provider.of(sink);
    }

    @Override
    public DynamicTableSink copy() {
      return this;
    }

    @Override
    public String asSummaryString() {
      return SIDE;
    }
  }
}
