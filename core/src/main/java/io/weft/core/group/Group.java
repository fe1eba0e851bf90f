package io.weft.core.group;

import java.io.Serializable;
import java.util.List;
import java.util.stream.Stream;

/**
 * The columns that one stream writes together.
 *
 * @param order what decides between two changes to a key
 * @param leaders the columns in the option's key: the sequence, or an arrival group's marker. A
 *     {@link PlainTable}'s other columns have none.
 * @param members the columns in the option's value
 */
public record Group(Order order, List<String> leaders, List<String> members)
    implements Serializable {

  /** What decides between two changes to a key. */
  public enum Order {
    SEQUENCE(".sequence-group"),
    ARRIVAL(".arrival-group"),
    /** The first change stays. Only a {@link PlainTable} has such a group. */
    FIRST(""),
    /** That of {@link PlainTable#REMOVAL}. */
    REMOVAL("");

    final String suffix;

    Order(String suffix) {
      this.suffix = suffix;
    }
  }

  public Group {
    leaders = List.copyOf(leaders);
    members = List.copyOf(members);
  }

  /** The column that names the group. It reads NULL exactly when the group is absent. */
  public String name() {
    return columns().stream().findFirst().orElse("");
  }

  /** The columns that order changes, compared left to right. None in an arrival group. */
  public List<String> sequence() {
    return order == Order.SEQUENCE ? leaders : List.of();
  }

  /** All the group's columns, leaders first. */
  public List<String> columns() {
    return Stream.concat(leaders.stream(), members.stream()).toList();
  }

  public String optionKey() {
    return GroupOptions.PREFIX + String.join(",", leaders) + order.suffix;
  }

  public String optionValue() {
    return String.join(",", members);
  }
}
