package io.weft.cluster;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What a {@link Pipeline}'s results must be at rest, worked out from maps. */
record Model(ChangeStream orders, ChangeStream payments, Dimension customers, Dimension accounts) {
  private static final int SHOWN = 10;

  List<String> wide() {
    return orders.rows().values().stream().map(this::joined).toList();
  }

  List<String> wideWithCities() {
    return orders.rows().values().stream()
        .map(order -> print(joined(order), Dimension.cityOf(order.customer())))
        .toList();
  }

  private String joined(ChangeStream.Row order) {
    ChangeStream.Row payment = payments.rows().get(order.id());
    return print(
        order.id(),
        order.customer(),
        order.amount(),
        order.version(),
        payment == null ? print("", "") : print(payment.amount(), payment.version()));
  }

  List<String> totals() {
    Map<String, int[]> cities = new HashMap<>();
    for (ChangeStream.Row order : orders.rows().values()) {
      ChangeStream.Row payment = payments.rows().get(order.id());
      int[] sums = cities.computeIfAbsent(Dimension.cityOf(order.customer()), _ -> new int[3]);
      sums[0]++;
      sums[1] += order.amount();
      sums[2] += payment == null ? 0 : payment.amount();
    }
    List<String> totals = new ArrayList<>();
    cities.forEach((city, sums) -> totals.add(print(city, sums[0], sums[0], sums[1], sums[2])));
    return totals;
  }

  List<String> answers(Collection<Integer> keys) {
    return keys.stream()
        .map(id ->
            print(
                id,
                customers
                    .find(id)
                    .map(row -> Dimension.cityOf(id) + "/" + row.credit() + "/" + row.credit())
                    .orElse(""),
                accounts.find(id).map(Dimension.Row::credit).orElse(null),
                accounts.find(id).map(row -> Dimension.cityOf(id) + "/" + row.credit()).orElse("")))
        .toList();
  }

  static String print(Object... values) {
    return Stream.of(values)
        .map(value -> Objects.toString(value, ""))
        .collect(Collectors.joining(", "));
  }

  /** The first few rows that are missing, and the first few that are too many. */
  static List<String> differences(List<String> expected, List<String> actual) {
    return Stream.concat(surplus("missing ", expected, actual), surplus("extra ", actual, expected))
        .toList();
  }

  private static Stream<String> surplus(String label, List<String> rows, List<String> others) {
    Map<String, Integer> counts = new TreeMap<>();
    rows.forEach(row -> counts.merge(row, 1, Integer::sum));
    others.forEach(row -> counts.merge(row, -1, Integer::sum));
    return counts.keySet().stream()
        .filter(row -> counts.get(row) > 0)
        .limit(SHOWN)
        .map(label::concat);
  }
}
