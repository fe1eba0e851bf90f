package io.weft.core.group;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.table.api.ValidationException;

/** The options that declare a wide table, and their syntax. */
public final class GroupOptions {

  public static final ConfigOption<Join> JOIN =
      ConfigOptions.key("weft.join")
          .enumType(Join.class)
          .noDefaultValue()
          .withDescription("Makes the table a wide table that equals this join of its groups.");

  public static final ConfigOption<String> REQUIRED =
      ConfigOptions.key("weft.join.required")
          .stringType()
          .noDefaultValue()
          .withDescription(
              "With `left`: the groups that must be present, separated by commas. Each is named by its first sequence column, or its marker. By default, the table's first group.");

  public static final ConfigOption<Boolean> ADD_TO_SUMS =
      ConfigOptions.key("weft.sink.add-to-sums")
          .booleanType()
          .defaultValue(false)
          .withDescription(
              "Lets a job add to sums that already hold rows of another job or run. Set it only if none of its rows has been counted before.");

  static final String PREFIX = "fields.";

  private GroupOptions() {}

  /** Whether {@code key} declares a group. */
  public static boolean isGroup(String key) {
    return orderOf(key).isPresent();
  }

  /** The groups that {@code options} declare, not yet checked against any schema. */
  public static List<Group> groups(Map<String, String> options) {
    List<Group> groups = new ArrayList<>();
    new TreeMap<>(options)
        .forEach((key, value) -> orderOf(key).ifPresent(o -> groups.add(group(o, key, value))));
    return groups;
  }

  private static Optional<Group.Order> orderOf(String key) {
    return Stream.of(Group.Order.SEQUENCE, Group.Order.ARRIVAL)
        .filter(o -> key.startsWith(PREFIX) && key.endsWith(o.suffix))
        .findAny();
  }

  private static Group group(Group.Order order, String key, String value) {
    int end = Math.max(PREFIX.length(), key.length() - order.suffix.length());
    List<String> leaders = names(key.substring(PREFIX.length(), end));
    if (leaders.isEmpty() || (order == Group.Order.ARRIVAL && leaders.size() > 1)) {
      throw new ValidationException(
          String.format(
              "Cannot read option '%s': it names %d columns. A sequence group is named by one or"
                  + " more columns, an arrival group by exactly one.",
              key, leaders.size()));
    }
    return new Group(
        order, leaders, names(value).stream().filter(c -> !leaders.contains(c)).toList());
  }

  static List<String> names(String list) {
    return Arrays.stream(list.split(",", -1))
        .map(String::strip)
        .filter(name -> !name.isEmpty())
        .distinct()
        .toList();
  }
}
