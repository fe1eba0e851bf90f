package io.weft.sql.postgres;

import static io.weft.sql.postgres.PostgresOptions.CHUNK_SIZE;
import static io.weft.sql.postgres.PostgresOptions.IGNORE_TRUNCATE;
import static io.weft.sql.postgres.PostgresOptions.PUBLICATION_NAME;
import static io.weft.sql.postgres.PostgresOptions.SLOT_NAME;
import static io.weft.sql.postgres.PostgresOptions.STARTUP_LSN;
import static io.weft.sql.postgres.PostgresOptions.STARTUP_MODE;

import io.weft.core.port.ChangeLog;
import io.weft.postgres.Dialect;
import io.weft.postgres.log.LogOptions;
import io.weft.postgres.log.Lsn;
import io.weft.postgres.log.PostgresLog;
import io.weft.postgres.read.PostgresQuery;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.ValidationException;

/** The connector {@code weft-postgres}. */
public final class PostgresFactory extends RowStoreFactory {
  public static final String IDENTIFIER = "weft-postgres";

  private static final Pattern SLOT = Pattern.compile("[a-z_][a-z0-9_]{0,62}");

  @Override
  public String factoryIdentifier() {
    return IDENTIFIER;
  }

  @Override
  Declaration declare(Map<String, String> options, Context context, boolean forWriting) {
    return Declaration.of(options, new Dialect.Postgres(), context);
  }

  @Override
  ChangeLog<?> changeLog(Declaration declared, PostgresQuery query) {
    Configuration options = declared.options();
    LogOptions.Start start = options.get(STARTUP_MODE);
    String slot = options.get(SLOT_NAME);
    String lsn = options.get(STARTUP_LSN);
    if (slot != null && !SLOT.matcher(slot).matches()) {
      throw refusal(
          declared,
          SLOT_NAME,
          "Use up to 63 lower-case letters, digits and underscores, with no digit first.");
    }
    if (slot == null && start.adoptsSlot()) {
      throw refusal(
          declared,
          STARTUP_MODE,
          "Only an existing slot has earlier changes. Name it in 'slot.name'.");
    }
    if (lsn == null && start == LogOptions.Start.SPECIFIC_OFFSET) {
      throw refusal(declared, STARTUP_MODE, "Give the position in 'scan.startup.lsn'.");
    }
    if (lsn != null && start != LogOptions.Start.SPECIFIC_OFFSET) {
      throw refusal(declared, STARTUP_LSN, "Set 'scan.startup.mode' = 'specific-offset' too.");
    }
    if (lsn != null && !Lsn.isValid(lsn)) {
      throw refusal(declared, STARTUP_LSN, "Write it as the server does, such as 16/B374D848.");
    }
    if (options.get(CHUNK_SIZE) < 1) {
      throw refusal(declared, CHUNK_SIZE, "Use at least 1.");
    }
    return PostgresLog.of(
        query,
        new LogOptions(
            start,
            lsn == null ? 0 : Lsn.parse(lsn),
            slot,
            options.get(PUBLICATION_NAME),
            options.get(CHUNK_SIZE),
            options.get(IGNORE_TRUNCATE)));
  }

  private static ValidationException refusal(
      Declaration declared, ConfigOption<?> option, String remedy) {
    return new ValidationException(
        String.format(
            "Cannot use '%s' = '%s' on %s. %s",
            option.key(), declared.options().get(option), declared.table().name(), remedy));
  }
}
