SET 'execution.runtime-mode' = 'batch';

SELECT * FROM lake.shop.order_wide ORDER BY order_id LIMIT 8;

SELECT * FROM totals ORDER BY total DESC LIMIT 5;
