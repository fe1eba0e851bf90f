SET 'execution.runtime-mode' = 'batch';

SELECT order_day, COUNT(*) AS orphans
FROM order_wide /*+ OPTIONS('weft.join' = 'full') */
WHERE order_ver IS NULL
GROUP BY order_day;
