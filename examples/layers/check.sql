-- The groups in which the second layer differs from a batch query of the first.
SELECT COUNT(*) FROM revenue_now AS expected
FULL JOIN lake.tpch.revenue AS stored USING (ship_year, ship_mode)
WHERE expected.items IS DISTINCT FROM stored.items OR expected.revenue IS DISTINCT FROM stored.revenue;
