SET 'execution.runtime-mode' = 'batch';

SELECT * FROM order_wide ORDER BY order_id;
