-- Three streaming jobs that run at the same time.

-- 1. Customers sign up and move.
INSERT INTO lake.shop.customers SELECT * FROM customer_changes;

-- 2. Orders look up their customer and merge with their subsidies, with no join and no keyed state.
--
-- Flink looks a retraction up again, and the customer may have moved since. That is harmless here:
-- a wide table retracts by key and version, whatever the other columns say. LEFT JOIN lets every
-- retraction through. Summing by nation straight after the lookup would not be safe.
EXECUTE STATEMENT SET BEGIN
  INSERT INTO lake.shop.order_wide (order_id, customer, nation, status, total, order_ver)
  SELECT o.order_id, c.name, c.nation, o.status, o.total, o.version
  FROM order_changes AS o
  LEFT JOIN lake.shop.customers FOR SYSTEM_TIME AS OF o.arrived AS c
    ON o.customer_id = c.customer_id;

  INSERT INTO lake.shop.order_wide (order_id, subsidy, subsidy_ver)
  SELECT order_id, amount, version FROM subsidy_changes;
END;

-- 3. The wide table's changelog retracts exactly what it emitted, so a running total stays right.
INSERT INTO totals
SELECT nation, COUNT(*), SUM(total), SUM(subsidy) FROM lake.shop.order_wide GROUP BY nation;
