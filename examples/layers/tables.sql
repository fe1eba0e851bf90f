SET 'execution.checkpointing.interval' = '1 s';

-- Two change streams made from TPC-H lineitem. The example program feeds them.
CREATE TABLE price_changes (
  ship_year INT, ship_month INT, order_id BIGINT, line INT,
  price DECIMAL(12, 2), discount DECIMAL(4, 2), version INT
);

CREATE TABLE shipping_changes (
  ship_year INT, ship_month INT, order_id BIGINT, line INT,
  ship_mode STRING, version INT
);

CREATE CATALOG lake WITH ('type' = 'weft-paimon', 'warehouse' = ${warehouse});
CREATE DATABASE lake.tpch;

-- The first layer reads as prices JOIN shipping. It needs no changelog producer.
CREATE TABLE lake.tpch.lineitem (
  ship_year INT, ship_month INT, order_id BIGINT, line INT,
  price DECIMAL(12, 2), discount DECIMAL(4, 2), price_ver INT,
  ship_mode STRING, shipping_ver INT,
  PRIMARY KEY (ship_year, ship_month, order_id, line) NOT ENFORCED
) PARTITIONED BY (ship_year, ship_month) WITH (
  'weft.join' = 'inner',
  'fields.price_ver.sequence-group'    = 'price,discount',
  'fields.shipping_ver.sequence-group' = 'ship_mode',
  'continuous.discovery-interval' = '200 ms',
  'bucket' = '1'
);

-- The second layer. The output of a GROUP BY has no version, so it is an arrival group.
CREATE TABLE lake.tpch.revenue (
  ship_year INT, ship_mode STRING,
  items BIGINT, revenue DECIMAL(20, 4),
  PRIMARY KEY (ship_year, ship_mode) NOT ENFORCED
) WITH (
  'weft.join' = 'full',
  'fields.items.arrival-group' = 'revenue',
  'bucket' = '1'
);

CREATE TEMPORARY VIEW revenue_now AS
SELECT ship_year, COALESCE(ship_mode, '?') AS ship_mode,
       COUNT(*) AS items, CAST(SUM(price * (1 - discount)) AS DECIMAL(20, 4)) AS revenue
FROM lake.tpch.lineitem
GROUP BY ship_year, COALESCE(ship_mode, '?');
