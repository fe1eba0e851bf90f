package io.weft.sql.postgres;

import io.weft.core.port.ChangeLog;
import io.weft.postgres.binlog.Binlog;
import io.weft.postgres.binlog.Start;
import io.weft.postgres.hologres.Hologres;
import io.weft.postgres.read.PostgresQuery;
import io.weft.sql.hologres.Translation;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.table.api.TableConfig;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.types.DataType;

/** The connector {@code weft-hologres}. */
public final class HologresFactory extends RowStoreFactory {
  private static final List<String> OWN =
      PostgresOptions.ALL.stream().map(ConfigOption::key).toList();

  @Override
  public String factoryIdentifier() {
    return "weft-hologres";
  }

  @Override
  Declaration declare(Map<String, String> options, Context context, boolean forWriting) {
    String id = context.getObjectIdentifier().asSummaryString();
    Declaration declared =
        Declaration.of(translation(context).of(options, OWN, forWriting), new Hologres(), context);
    List<String> partitionKey = declared.table().partitionKey();
    if (declared.table().create() && partitionKey.size() > 1) {
      throw new ValidationException(
          String.format(
              "Cannot create %s partitioned by %s: Hologres has no partitions of partitions. Name"
                  + " one column.",
              id, partitionKey));
    }
    return declared;
  }

  @Override
  ChangeLog<?> changeLog(Declaration declared, PostgresQuery query) {
    Context context = declared.context();
    TableConfig config = TableConfig.getDefault();
    config.setRootConfiguration(context.getConfiguration());
    ZoneId zone = config.getLocalTimeZone();
    Start start = translation(context).start(context.getCatalogTable().getOptions(), OWN, zone);
    return new Binlog(declared.table(), query, start);
  }

  private static Translation translation(Context context) {
    List<String> columns = DataType.getFieldNames(context.getPhysicalRowDataType());
    List<String> key =
        Arrays.stream(context.getPrimaryKeyIndexes()).mapToObj(columns::get).toList();
    return new Translation(context.getObjectIdentifier().asSummaryString(), columns, key);
  }
}
