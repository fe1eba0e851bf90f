package io.weft.sql.hologres;

import static io.weft.sql.hologres.Aliases.CONFLICTS;
import static io.weft.sql.hologres.Aliases.DELETES;
import static io.weft.sql.hologres.Aliases.GUARD;
import static io.weft.sql.hologres.Aliases.GUARD_OPERATOR;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.weft.core.group.Group;
import io.weft.core.group.GroupOptions;
import io.weft.postgres.binlog.Start;
import io.weft.sql.hologres.Settings.Setting;
import java.net.URLEncoder;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.flink.table.api.ValidationException;

/**
 * Says a Hologres table's options as {@code weft-postgres} spells them.
 *
 * @param table its name, for messages
 * @param columns the DDL's physical columns
 */
public record Translation(String table, List<String> columns, List<String> key) {
  private static final Pattern HOST_AND_PORT =
      Pattern.compile("([\\w.-]+|\\[[\\p{XDigit}:.]+])(:\\d{1,5})?");

  private static final List<String> RECORD_FIELDS =
      List.of("hg_binlog_lsn", "hg_binlog_event_type", "hg_binlog_timestamp_us");

  /** What {@code 'cache' = 'LRU'} keeps without a {@code cacheSize}. */
  private static final String LRU_ROWS = "10000";

  /**
   * Translates the options that matter to this use of the table.
   *
   * @param own the names of {@code weft-postgres}'s options
   * @throws ValidationException for an option that is unknown, or that Weft cannot honour
   */
  public Map<String, String> of(
      Map<String, String> given, Collection<String> own, boolean forWriting) {
    Settings settings = new Settings(table, given, own, forWriting ? Aliases.SINK : Aliases.SOURCE);
    Map<String, String> options = settings.toMap();
    options.keySet().removeAll(List.of(Aliases.ENDPOINT, Aliases.DATABASE, GUARD, GUARD_OPERATOR));
    options.put("url", url(settings));
    require(settings, Aliases.TABLE, "tablename");
    if (settings.get(Aliases.CACHE).filter(Translation::isLru).isPresent()) {
      options.putIfAbsent(Aliases.CACHE_ROWS, LRU_ROWS);
    }
    if (forWriting) {
      checkAndPut(settings, options);
      settleDefaults(settings, options);
    }
    return options;
  }

  /**
   * Where a stream begins. A start time overrides the mode, as it does in the vendor's connector.
   *
   * @param zone that of a start time
   * @throws ValidationException for a binlog option that Weft cannot honour
   */
  public Start start(Map<String, String> given, Collection<String> own, ZoneId zone) {
    Settings settings = new Settings(table, given, own, Aliases.BINLOG);
    for (String column : columns) {
      if (RECORD_FIELDS.contains(column)) {
        throw new ValidationException(
            String.format(
                "Cannot read column `%s` of %s: a changelog has only the table's own columns. Remove it.",
                column, table));
      }
    }
    Setting time = settings.get(Aliases.START_TIME).orElse(null);
    if (time != null) {
      try {
        LocalDateTime local = LocalDateTime.parse(time.value().strip().replace(' ', 'T'));
        return new Start.At(local.atZone(zone).toInstant());
      } catch (DateTimeParseException e) {
        throw settings.refusal(time.key(), "it is no time. Write it as yyyy-MM-dd HH:mm:ss.");
      }
    }
    Setting mode = settings.get(Aliases.STARTUP).orElse(null);
    if (mode != null && mode.value().equals(Aliases.AT_TIME)) {
      throw settings.refusal(mode.key(), "it needs a time. Set 'startTime'.");
    }
    return mode == null ? Start.Mode.SNAPSHOT : Start.Mode.valueOf(mode.value());
  }

  private static boolean isLru(Setting cache) {
    return cache.key().equalsIgnoreCase("cache") && cache.value().equals("PARTIAL");
  }

  private String url(Settings settings) {
    Setting endpoint = require(settings, Aliases.ENDPOINT, "endpoint");
    if (!HOST_AND_PORT.matcher(endpoint.value()).matches()) {
      throw settings.refusal(endpoint.key(), "it is no address. Write it as host:port.");
    }
    String database = require(settings, Aliases.DATABASE, "dbname").value();
    return "jdbc:postgresql://" + endpoint.value() + "/" + URLEncoder.encode(database, UTF_8);
  }

  private Setting require(Settings settings, String target, String name) {
    return settings
        .get(target)
        .orElseThrow(() ->
            new ValidationException(
                "Cannot use " + table + " without the option '" + name + "'. Set it."));
  }

  /** A check that lets equal values through is a sequence group of all the other columns. */
  private void checkAndPut(Settings settings, Map<String, String> options) {
    Setting guard = settings.get(GUARD).orElse(null);
    if (guard == null) {
      return;
    }
    Setting operator = settings.get(GUARD_OPERATOR).orElse(null);
    if (operator == null || !operator.value().equals("GREATER_OR_EQUAL")) {
      throw settings.refusal(
          (operator == null ? guard : operator).key(),
          (operator == null ? "its operator is GREATER by default, but " : "")
              + "in Weft the higher value wins, and of equal ones the later. If that will do, set"
              + " the operator to 'GREATER_OR_EQUAL'.");
    }
    List<String> members = new ArrayList<>(columns);
    members.removeAll(key);
    if (key.isEmpty() || !members.remove(guard.value())) {
      throw settings.refusal(
          guard.key(),
          key.isEmpty()
              ? "the table has no primary key. Declare it."
              : "it names none of the columns outside the key. Use one of " + members + ".");
    }
    if (!GroupOptions.groups(options).isEmpty()) {
      throw settings.refusal(
          guard.key(), "it would guard columns that have a group of their own. Remove it.");
    }
    if ("ignore".equals(options.get(CONFLICTS))) {
      throw settings.refusal(
          guard.key(), "the table keeps each key's first row. Use 'INSERT_OR_UPDATE'.");
    }
    Group group = new Group(Group.Order.SEQUENCE, List.of(guard.value()), members);
    options.put(group.optionKey(), group.optionValue());
  }

  /**
   * A DDL does not tell which connector it was written for, and their defaults differ. Only a wide
   * table cannot have been written for any, and only a table with no key has nothing to decide.
   */
  private void settleDefaults(Settings settings, Map<String, String> options) {
    if (options.containsKey(GroupOptions.JOIN.key())) {
      settings
          .get(DELETES)
          .filter(deletes -> deletes.values().contains(Aliases.OWN_COLUMNS))
          .ifPresent(deletes -> options.remove(DELETES));
      return;
    }
    List<String> missing = new ArrayList<>();
    if (!options.containsKey(CONFLICTS)) {
      missing.add(
          "'"
              + CONFLICTS
              + "' to INSERT_OR_UPDATE (the default of open-source 1.6 and VVR 11),"
              + " INSERT_OR_IGNORE (that of 1.4 and VVR 8) or INSERT_OR_REPLACE");
    }
    if (!options.containsKey(DELETES)) {
      missing.add(
          "'"
              + DELETES
              + "' to CHANGELOG_STANDARD (the default of VVR 11), IGNORE_DELETE (that of 1.4, 1.6"
              + " and VVR 8), DELETE_ROW_ON_PK, NON_PK_FIELD_TO_NULL or OWN_COLUMNS");
    }
    if (!key.isEmpty() && !missing.isEmpty()) {
      throw new ValidationException(
          String.format(
              "Cannot write to %s by default rules: the Hologres connectors disagree on them. Set"
                  + " %s.",
              table, String.join(", and ", missing)));
    }
  }
}
