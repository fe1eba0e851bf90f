package io.weft.sql;

import io.weft.changelog.ChangelogTable;
import io.weft.core.group.Group;
import io.weft.core.group.GroupOptions;
import io.weft.lookup.LookupOptions;
import io.weft.sink.WideWriter;
import io.weft.sql.postgres.PostgresFactory;
import io.weft.sql.postgres.PostgresOptions;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.factories.FactoryUtil;

/** Every {@code weft.*} option that a table can have. */
public final class WeftOptions {

  static final List<ConfigOption<?>> ALL =
      Stream.concat(
              Stream.of(
                  GroupOptions.JOIN,
                  GroupOptions.REQUIRED,
                  GroupOptions.ADD_TO_SUMS,
                  WideWriter.BUFFER_SIZE,
                  WideWriter.BACKFILL,
                  PostgresOptions.CREATE_TABLE,
                  ChangelogTable.ENABLED),
              LookupOptions.ALL.stream())
          .toList();

  private WeftOptions() {}

  /** Refuses unknown {@code weft.*} options, malformed values, and options that lack a join. */
  public static void check(String table, Map<String, String> options) {
    checkAmong(table, options, key -> key.startsWith("weft."), ALL);
    if (Configuration.fromMap(options).get(LookupOptions.FOLLOW_LOG)
        && !PostgresFactory.IDENTIFIER.equals(options.get(FactoryUtil.CONNECTOR.key()))) {
      throw new ValidationException(
          String.format(
              "Cannot use option '%s' on %s: only '%s' has it. Remove it. A cache on Paimon follows its table anyway,"
                  + " and one on Hologres is loaded again every '%s'.",
              LookupOptions.FOLLOW_LOG.key(),
              table,
              PostgresFactory.IDENTIFIER,
              LookupOptions.REFRESH_INTERVAL.key()));
    }
    if (!options.containsKey(GroupOptions.JOIN.key())) {
      for (var option :
          List.of(GroupOptions.REQUIRED, GroupOptions.ADD_TO_SUMS, WideWriter.BACKFILL)) {
        if (options.containsKey(option.key())) {
          throw lacksJoin(table, option.key());
        }
      }
      for (Group group : GroupOptions.groups(options)) {
        if (group.order() == Group.Order.ARRIVAL) {
          throw lacksJoin(table, group.optionKey());
        }
      }
    }
  }

  /**
   * Refuses an option that is {@code checked} but not {@code valid}, and a malformed value of one
   * that is.
   */
  public static void checkAmong(
      String table,
      Map<String, String> options,
      Predicate<String> checked,
      List<ConfigOption<?>> valid) {
    List<String> known = valid.stream().map(ConfigOption::key).toList();
    for (String key : options.keySet()) {
      if (checked.test(key) && !known.contains(key)) {
        throw new ValidationException(
            String.format(
                "Cannot use option '%s' on %s: Weft has no such option. Did you mean '%s'?",
                key, table, nearest(key, known)));
      }
    }
    Configuration values = Configuration.fromMap(options);
    for (ConfigOption<?> option : valid) {
      try {
        values.get(option);
      } catch (IllegalArgumentException e) {
        throw new ValidationException(
            String.format(
                "Cannot use '%s' = '%s' on %s. %s",
                option.key(),
                options.get(option.key()),
                table,
                (e.getCause() == null ? e : e.getCause()).getMessage()),
            e);
      }
    }
  }

  private static ValidationException lacksJoin(String table, String key) {
    return new ValidationException(
        String.format(
            "Cannot use option '%s' on %s: it is no wide table. Create it with 'weft.join'.",
            key, table));
  }

  /** The known option that is closest in spelling. */
  public static String nearest(String key, Collection<String> known) {
    return known.stream().min(Comparator.comparingInt(k -> editDistance(key, k))).orElseThrow();
  }

  private static int editDistance(String a, String b) {
    int[] costs = new int[b.length() + 1];
    Arrays.setAll(costs, j -> j);
    for (int i = 1; i <= a.length(); i++) {
      int diagonal = costs[0];
      costs[0] = i;
      for (int j = 1; j <= b.length(); j++) {
        int replace = diagonal + (a.charAt(i - 1) == b.charAt(j - 1) ? 0 : 1);
        diagonal = costs[j];
        costs[j] = Math.min(replace, 1 + Math.min(costs[j], costs[j - 1]));
      }
    }
    return costs[b.length()];
  }
}
