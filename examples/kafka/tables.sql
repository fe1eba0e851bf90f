-- Two Kafka topics, and the wide table that holds their left join. For your own cluster, put your
-- brokers and your warehouse in place of the two variables.

CREATE CATALOG lake WITH ('type' = 'weft-paimon', 'warehouse' = ${warehouse});
USE CATALOG lake;

-- Debezium's changes to a PostgreSQL table. The log position orders all changes to an order, also
-- across a delete and a re-insert, and a change that Debezium sends again keeps its position.
CREATE TEMPORARY TABLE orders (
  id BIGINT,
  status STRING,
  total DECIMAL(12, 2),
  origin MAP<STRING, STRING> METADATA FROM 'value.source.properties' VIRTUAL,
  lsn AS CAST(origin['lsn'] AS BIGINT)
) WITH (
  'connector' = 'kafka',
  'topic' = 'orders',
  'properties.bootstrap.servers' = ${brokers},
  'properties.group.id' = 'order-wide',
  'scan.startup.mode' = 'earliest-offset',
  'value.format' = 'debezium-json'
);

-- The latest subsidy of each order. A tombstone withdraws it, and holds only the key.
CREATE TEMPORARY TABLE subsidies (
  order_id BIGINT PRIMARY KEY NOT ENFORCED,
  amount DECIMAL(12, 2)
) WITH (
  'connector' = 'upsert-kafka',
  'topic' = 'subsidies',
  'properties.bootstrap.servers' = ${brokers},
  'properties.group.id' = 'order-wide',
  'key.format' = 'json',
  'value.format' = 'json',
  'value.fields-include' = 'EXCEPT_KEY'
);

CREATE TABLE order_wide (
  order_id BIGINT PRIMARY KEY NOT ENFORCED,
  status STRING, total DECIMAL(12, 2), order_lsn BIGINT,
  subsidy DECIMAL(12, 2), subsidized BOOLEAN
) WITH (
  'weft.join' = 'left',
  'bucket' = '2',
  'fields.order_lsn.sequence-group' = 'status,total',
  -- A tombstone has no version, but Kafka keeps each key's records in order.
  'fields.subsidized.arrival-group' = 'subsidy'
);

SET 'parallelism.default' = '2';
-- The table shows new rows at each checkpoint.
SET 'execution.checkpointing.interval' = '500 ms';
