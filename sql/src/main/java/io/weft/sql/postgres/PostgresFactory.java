package io.weft.sql.postgres;

import io.weft.postgres.Dialect;
import java.util.Map;

/** The connector {@code weft-postgres}. */
public final class PostgresFactory extends RowStoreFactory {
  @Override
  public String factoryIdentifier() {
    return "weft-postgres";
  }

  @Override
  Declaration declare(Map<String, String> options, Context context, boolean forWriting) {
    return Declaration.of(options, new Dialect.Postgres(), context);
  }
}
