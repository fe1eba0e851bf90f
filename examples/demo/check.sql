-- What the answer must be, from the inputs alone, by Flink's own batch joins.
SET 'execution.runtime-mode' = 'batch';

-- Every change that was sent, as a plain row, with its kind and the round that sent it.
CREATE TABLE IF NOT EXISTS customer_log (customer_id BIGINT, name STRING, nation STRING, op STRING, sent INT);
CREATE TABLE IF NOT EXISTS order_log (
  order_id BIGINT, customer_id BIGINT, status STRING, total DECIMAL(12, 2), version BIGINT,
  op STRING, sent INT
);
CREATE TABLE IF NOT EXISTS subsidy_log (
  order_id BIGINT, amount DECIMAL(12, 2), version BIGINT, op STRING, sent INT
);

CREATE VIEW IF NOT EXISTS orders AS
SELECT * FROM (
  SELECT *, ROW_NUMBER() OVER (PARTITION BY order_id ORDER BY version DESC) AS n
  FROM order_log WHERE op <> '-U'
) WHERE n = 1 AND op <> '-D';

CREATE VIEW IF NOT EXISTS subsidies AS
SELECT * FROM (
  SELECT *, ROW_NUMBER() OVER (PARTITION BY order_id ORDER BY version DESC) AS n
  FROM subsidy_log WHERE op <> '-U'
) WHERE n = 1 AND op <> '-D';

-- An order keeps its customer as of its own last change. The two never change in the same round,
-- and a round starts only when lookups see the one before, so exactly one answer is right.
CREATE VIEW IF NOT EXISTS expected AS
SELECT o.order_id, o.name AS customer, o.nation, o.status, o.total, o.version AS order_ver,
       s.amount AS subsidy, s.version AS subsidy_ver
FROM (
  SELECT o.order_id, o.status, o.total, o.version, c.name, c.nation,
         ROW_NUMBER() OVER (PARTITION BY o.order_id ORDER BY c.sent DESC) AS n
  FROM orders AS o
  JOIN customer_log AS c ON o.customer_id = c.customer_id AND c.sent < o.sent AND c.op <> '-U'
) AS o
LEFT JOIN subsidies AS s ON o.order_id = s.order_id
WHERE o.n = 1;

CREATE VIEW IF NOT EXISTS expected_totals AS
SELECT nation, COUNT(*) AS orders, SUM(total) AS total, SUM(subsidy) AS subsidy FROM expected GROUP BY nation;
