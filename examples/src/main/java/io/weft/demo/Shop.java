package io.weft.demo;

import static org.apache.flink.types.RowKind.DELETE;
import static org.apache.flink.types.RowKind.INSERT;
import static org.apache.flink.types.RowKind.UPDATE_AFTER;
import static org.apache.flink.types.RowKind.UPDATE_BEFORE;

import io.trino.tpch.Customer;
import io.trino.tpch.CustomerGenerator;
import io.trino.tpch.Distribution;
import io.trino.tpch.Distributions;
import io.trino.tpch.Order;
import io.trino.tpch.OrderGenerator;
import io.trino.tpch.TextPool;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.types.RowKind;

/**
 * TPC-H customers and orders, with a life made up for each. A life depends only on its key, so the
 * streams can be generated again instead of being kept.
 *
 * <p>Customers sign up in round 0, and half of them move in one of the later rounds. An order never
 * changes in the round in which its customer moves, so its lookup has one right answer.
 */
final class Shop {
  static final int ROUNDS = 3;

  private static final int NEVER = -1;
  private static final Distributions WORDS = Distributions.getDefaultDistributions();
  private static final Distribution NATIONS = WORDS.getNations();

  /** The demo reads no comments, so it has no use for the generator's 300 MB of text. */
  private static final TextPool COMMENTS = new TextPool(10_000, WORDS);

  private final double scale;

  Shop(double scale) {
    this.scale = scale;
  }

  Iterable<Customer> customers() {
    return new CustomerGenerator(scale, 1, 1, WORDS, () -> COMMENTS);
  }

  Iterable<Order> orders() {
    return new OrderGenerator(scale, 1, 1, WORDS, () -> COMMENTS);
  }

  static List<Change> customerChanges(Customer customer) {
    long key = customer.customerKey();
    int home = (int) customer.nationKey();
    String from = NATIONS.getValue(home);
    Change signUp = new Change(0, customer(INSERT, key, customer.name(), from));
    int round = movesIn(key);
    if (round == NEVER) {
      return List.of(signUp);
    }
    String to = NATIONS.getValue((home + round) % NATIONS.size());
    return List.of(
        signUp,
        new Change(round, customer(UPDATE_BEFORE, key, customer.name(), from)),
        new Change(round, customer(UPDATE_AFTER, key, customer.name(), to)));
  }

  static List<Change> orderChanges(Order order) {
    long key = order.orderKey();
    long customer = order.customerKey();
    long cents = order.totalPriceInCents();
    return life(
        new SplittableRandom(key),
        movesIn(customer),
        (kind, version) ->
            version == 1
                ? order(kind, key, customer, "placed", cents, version)
                : order(kind, key, customer, "shipped", cents + 495, version));
  }

  /** Half of the orders get a subsidy, which may come before its order and may outlive it. */
  static List<Change> subsidyChanges(Order order) {
    long key = order.orderKey();
    long cents = order.totalPriceInCents() / 100;
    SplittableRandom random = new SplittableRandom(-key);
    return random.nextBoolean()
        ? life(random, NEVER, (kind, version) -> subsidy(kind, key, cents * version, version))
        : List.of();
  }

  /** An insert, then perhaps an update, a delete, and a late repeat of the insert. */
  private static List<Change> life(
      SplittableRandom random, int avoidedRound, BiFunction<RowKind, Long, RowData> row) {
    int[] allowed = IntStream.rangeClosed(1, ROUNDS).filter(r -> r != avoidedRound).toArray();
    int[] rounds = random.ints(4, 0, allowed.length).map(i -> allowed[i]).sorted().toArray();
    List<Change> changes = new ArrayList<>();
    long version = 1;
    changes.add(new Change(rounds[0], row.apply(INSERT, version)));
    if (random.nextInt(100) < 40) {
      changes.add(new Change(rounds[1], row.apply(UPDATE_BEFORE, version)));
      changes.add(new Change(rounds[1], row.apply(UPDATE_AFTER, ++version)));
    }
    if (random.nextInt(100) < 10) {
      changes.add(new Change(rounds[2], row.apply(DELETE, ++version)));
    }
    if (version > 1 && random.nextInt(100) < 25) {
      changes.add(new Change(rounds[3], row.apply(INSERT, 1L)));
    }
    return changes;
  }

  private static int movesIn(long customer) {
    int round = 1 + new SplittableRandom(customer).nextInt(2 * ROUNDS);
    return round <= ROUNDS ? round : NEVER;
  }

  static RowData customer(RowKind kind, long key, String name, String nation) {
    return GenericRowData.ofKind(
        kind, key, StringData.fromString(name), StringData.fromString(nation));
  }

  static RowData order(
      RowKind kind, long key, long customer, String status, long cents, long version) {
    return GenericRowData.ofKind(
        kind, key, customer, StringData.fromString(status), money(cents), version);
  }

  static RowData subsidy(RowKind kind, long key, long cents, long version) {
    return GenericRowData.ofKind(kind, key, money(cents), version);
  }

  private static DecimalData money(long cents) {
    return DecimalData.fromUnscaledLong(cents, 12, 2);
  }
}
