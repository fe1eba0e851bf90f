-- Looks up each order's customer with a standard lookup join.
-- From the project's root: bin/weft sql examples/lookup/lookup.sql

CREATE CATALOG lake WITH ('type' = 'weft-paimon', 'warehouse' = 'target/lookup-warehouse');
USE CATALOG lake;
SET 'execution.runtime-mode' = 'batch';
DROP TABLE IF EXISTS customers;

CREATE TABLE customers (
  customer_id BIGINT PRIMARY KEY NOT ENFORCED, name STRING, city STRING, active BOOLEAN
) WITH ('bucket' = '1');
INSERT INTO customers VALUES
  (1, 'Acme', 'Zürich', TRUE), (2, 'Globex', 'Lagos', TRUE), (3, 'Initech', 'Lima', FALSE);

CREATE TEMPORARY VIEW orders AS
SELECT order_id, CAST(buyer AS BIGINT) AS buyer, PROCTIME() AS arrived
FROM (VALUES (10, 1), (11, 2), (12, 3)) AS t(order_id, buyer);

SELECT o.order_id, c.name, c.city
FROM orders AS o
LEFT JOIN customers /*+ OPTIONS('weft.cache.memory' = '64 mb') */ FOR SYSTEM_TIME AS OF o.arrived AS c
  ON o.buyer = c.customer_id AND c.active;
