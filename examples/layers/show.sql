SELECT * FROM lake.tpch.lineitem WHERE ship_year = 1995 AND ship_month = 3 ORDER BY order_id, line LIMIT 4;

SELECT * FROM lake.tpch.revenue WHERE ship_year = 1995 ORDER BY ship_mode;
