-- One job merges both topics. It has no keyed state: its checkpoints hold Kafka's offsets.
EXECUTE STATEMENT SET BEGIN
  INSERT INTO order_wide (order_id, status, total, order_lsn)
  SELECT id, status, total, lsn FROM orders;

  INSERT INTO order_wide (order_id, subsidy, subsidized)
  SELECT order_id, amount, TRUE FROM subsidies;
END;
