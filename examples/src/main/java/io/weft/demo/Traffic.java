package io.weft.demo;

import static org.apache.flink.types.RowKind.DELETE;
import static org.apache.flink.types.RowKind.INSERT;

import io.trino.tpch.Customer;
import io.trino.tpch.Order;
import io.weft.cli.Patience;
import java.util.Iterator;

/**
 * Sends the shop's changes, a round at a time.
 *
 * <p>A round ends with a marker: customer 0 moves to a nation named after the round, and order 0
 * and its subsidy are written until that nation shows in the running total. Each stream is in
 * order, so by then lookups see all of the round's moves, and all of its orders have been looked
 * up.
 */
final class Traffic {
  private static final long MARKER = 0;
  private static final int ORDERS_PER_CUSTOMER = 10;

  final Pipe customers;
  final Pipe orders;
  final Pipe subsidies;

  private final Shop shop;
  private final Totals totals;
  private final Patience patience;
  private long markerVersion;
  private String markerNation = "";

  Traffic(Shop shop, Totals totals, Patience patience) {
    this.shop = shop;
    this.totals = totals;
    this.patience = patience;
    customers = new Pipe(patience::checkJobs);
    orders = new Pipe(patience::checkJobs);
    subsidies = new Pipe(patience::checkJobs);
  }

  /** Spreads the customers' changes between those of the orders, so that both happen at once. */
  void round(int round) throws InterruptedException {
    Iterator<Customer> next = shop.customers().iterator();
    if (round > 0) {
      for (Order order : shop.orders()) {
        orders.send(Shop.orderChanges(order), round);
        subsidies.send(Shop.subsidyChanges(order), round);
        if (order.rowNumber() % ORDERS_PER_CUSTOMER == 0 && next.hasNext()) {
          customers.send(Shop.customerChanges(next.next()), round);
        }
      }
    }
    while (next.hasNext()) {
      customers.send(Shop.customerChanges(next.next()), round);
    }
    markerNation = "round " + round;
    customers.send(Shop.customer(INSERT, MARKER, "marker", markerNation));
    awaitMarker();
  }

  /** Returns once the running total is complete. It then ends the streams, without the marker. */
  void end() throws InterruptedException {
    // The last marker may have been read before other rows of its commit; the next one cannot be.
    awaitMarker();
    orders.send(Shop.order(DELETE, MARKER, MARKER, "marker", 0, ++markerVersion));
    customers.end();
    orders.end();
    subsidies.end();
  }

  String markerNation() {
    return markerNation;
  }

  private void awaitMarker() throws InterruptedException {
    long cents = ++markerVersion;
    subsidies.send(Shop.subsidy(INSERT, MARKER, cents, markerVersion));
    patience.until(
        markerNation + " reaches the running total",
        () -> {
          if (totals.hasSubsidy(markerNation, cents)) {
            return true;
          }
          orders.send(Shop.order(INSERT, MARKER, MARKER, "marker", 0, ++markerVersion));
          return false;
        });
  }
}
