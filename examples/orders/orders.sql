-- Merges orders and subsidies into a wide table, and looks up each order's customer on the way.
-- From the project's root: bin/weft sql examples/orders/orders.sql

CREATE CATALOG lake WITH ('type' = 'weft-paimon', 'warehouse' = 'target/example-warehouse');
USE CATALOG lake;
DROP TABLE IF EXISTS customers;
DROP TABLE IF EXISTS order_wide;

CREATE TEMPORARY TABLE customer_file (customer_id BIGINT, city STRING)
WITH ('connector' = 'filesystem', 'path' = 'examples/orders/customers.csv', 'format' = 'csv');

-- Order 1 is updated and order 3 is deleted.
CREATE TEMPORARY TABLE orders (
  order_id BIGINT, customer_id BIGINT, status STRING, total DECIMAL(12, 2), version BIGINT,
  arrived AS PROCTIME()
) WITH (
  'connector' = 'filesystem', 'path' = 'examples/orders/orders.debezium.json',
  'format' = 'debezium-json'
);

-- Order 1's older subsidy arrives last, and order 4 does not exist.
CREATE TEMPORARY TABLE subsidies (order_id BIGINT, amount DECIMAL(12, 2), version BIGINT)
WITH ('connector' = 'filesystem', 'path' = 'examples/orders/subsidies.json', 'format' = 'json');

CREATE TABLE customers (customer_id BIGINT PRIMARY KEY NOT ENFORCED, city STRING);
INSERT INTO customers SELECT * FROM customer_file;

CREATE TABLE order_wide (
  order_id BIGINT PRIMARY KEY NOT ENFORCED,
  city STRING, status STRING, total DECIMAL(12, 2), order_ver BIGINT,
  subsidy DECIMAL(12, 2), subsidy_ver BIGINT
) WITH (
  'weft.join' = 'left',
  'fields.order_ver.sequence-group'   = 'city,status,total',
  'fields.subsidy_ver.sequence-group' = 'subsidy'
);

EXECUTE STATEMENT SET BEGIN
  INSERT INTO order_wide (order_id, city, status, total, order_ver)
  SELECT o.order_id, c.city, o.status, o.total, o.version
  FROM orders AS o
  LEFT JOIN customers FOR SYSTEM_TIME AS OF o.arrived AS c ON o.customer_id = c.customer_id;

  INSERT INTO order_wide (order_id, subsidy, subsidy_ver)
  SELECT order_id, amount, version FROM subsidies;
END;

SET 'execution.runtime-mode' = 'batch';
SELECT * FROM order_wide ORDER BY order_id;
