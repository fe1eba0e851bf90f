package io.weft.sql.postgres;

import io.weft.postgres.hologres.Hologres;
import io.weft.sql.hologres.Translation;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.types.DataType;

/** The connector {@code weft-hologres}. */
public final class HologresFactory extends RowStoreFactory {

  @Override
  public String factoryIdentifier() {
    return "weft-hologres";
  }

  @Override
  Declaration declare(Map<String, String> options, Context context, boolean forWriting) {
    String id = context.getObjectIdentifier().asSummaryString();
    List<String> columns = DataType.getFieldNames(context.getPhysicalRowDataType());
    List<String> key =
        Arrays.stream(context.getPrimaryKeyIndexes()).mapToObj(columns::get).toList();
    List<String> own = PostgresOptions.ALL.stream().map(ConfigOption::key).toList();
    Declaration declared =
        Declaration.of(
            new Translation(id, columns, key).of(options, own, forWriting),
            new Hologres(),
            context);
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
}
