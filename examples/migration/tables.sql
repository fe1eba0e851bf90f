CREATE CATALOG lake WITH ('type' = 'weft-paimon', 'warehouse' = 'target/migration');
USE CATALOG lake;

-- Stand-ins for two change streams. Order 1 was placed at 23:59, and its subsidy paid at 00:01.
CREATE TEMPORARY VIEW orders AS
SELECT * FROM (VALUES
  (1, TIMESTAMP '2024-03-01 23:59:00', CAST('shipped' AS STRING), 2),
  (2, TIMESTAMP '2024-03-02 08:00:00', 'placed', 1)
) AS t (order_id, placed_at, status, version);

CREATE TEMPORARY VIEW subsidies AS
SELECT *, PROCTIME() AS arrived FROM (VALUES
  (1, TIMESTAMP '2024-03-02 00:01:00', 15.00, 1),
  (2, TIMESTAMP '2024-03-02 08:30:00', 3.50, 1)
) AS t (order_id, paid_at, amount, version);

-- The day of each order, for streams that do not carry it.
CREATE TABLE IF NOT EXISTS order_days (order_id INT PRIMARY KEY NOT ENFORCED, order_day DATE) WITH ('bucket' = '1');

-- What the join writes today.
CREATE TABLE IF NOT EXISTS order_joined (
  order_day DATE, order_id INT, status STRING, order_ver INT, subsidy DECIMAL(12, 2), subsidy_ver INT,
  PRIMARY KEY (order_day, order_id) NOT ENFORCED
) PARTITIONED BY (order_day) WITH ('bucket' = '1');

-- Its replacement.
CREATE TABLE IF NOT EXISTS order_wide (
  order_day DATE, order_id INT, status STRING, order_ver INT, subsidy DECIMAL(12, 2), subsidy_ver INT,
  PRIMARY KEY (order_day, order_id) NOT ENFORCED
) PARTITIONED BY (order_day) WITH (
  'bucket' = '1',
  'weft.join' = 'left',
  'fields.order_ver.sequence-group'   = 'status',
  'fields.subsidy_ver.sequence-group' = 'subsidy'
);
