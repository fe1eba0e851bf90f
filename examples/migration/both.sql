SET 'table.exec.sink.upsert-materialize' = 'NONE';

-- The job of today.
INSERT INTO order_joined
SELECT CAST(o.placed_at AS DATE), o.order_id, o.status, o.version, s.amount, s.version
FROM orders AS o LEFT JOIN subsidies AS s ON o.order_id = s.order_id;

INSERT INTO order_days SELECT order_id, CAST(placed_at AS DATE) FROM orders;

-- The new job. A subsidy takes its order's day, not its own.
EXECUTE STATEMENT SET BEGIN
  INSERT INTO order_wide (order_day, order_id, status, order_ver)
  SELECT CAST(placed_at AS DATE), order_id, status, version FROM orders;

  INSERT INTO order_wide (order_day, order_id, subsidy, subsidy_ver)
  SELECT /*+ LOOKUP('table' = 'd', 'capacity' = '100000', 'output-mode' = 'allow_unordered') */
         COALESCE(d.order_day, CAST(s.paid_at AS DATE)), s.order_id, s.amount, s.version
  FROM subsidies AS s
  LEFT JOIN order_days /*+ OPTIONS('weft.wait-for-match' = '2 min') */ FOR SYSTEM_TIME AS OF s.arrived AS d
    ON s.order_id = d.order_id;
END;
