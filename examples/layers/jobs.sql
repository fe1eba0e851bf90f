-- 1. The two streams merge into the first layer.
EXECUTE STATEMENT SET BEGIN
  INSERT INTO lake.tpch.lineitem (ship_year, ship_month, order_id, line, price, discount, price_ver)
  SELECT * FROM price_changes;

  INSERT INTO lake.tpch.lineitem (ship_year, ship_month, order_id, line, ship_mode, shipping_ver)
  SELECT * FROM shipping_changes;
END;

-- 2. Its changelog keeps the second layer current. The only keyed state is one sum per group.
INSERT INTO lake.tpch.revenue SELECT * FROM revenue_now;
