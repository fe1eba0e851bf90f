SET 'execution.checkpointing.interval' = '1 s';
SET 'pipeline.object-reuse' = 'true';

-- Three change streams made from TPC-H data. The demo program feeds them; in production they
-- would be Kafka topics or CDC sources. A version is the position in the key's change log.
CREATE TABLE customer_changes (
  customer_id BIGINT PRIMARY KEY NOT ENFORCED,
  name STRING, nation STRING
);

CREATE TABLE order_changes (
  order_id BIGINT PRIMARY KEY NOT ENFORCED,
  customer_id BIGINT, status STRING, total DECIMAL(12, 2), version BIGINT,
  arrived AS PROCTIME()
);

CREATE TABLE subsidy_changes (
  order_id BIGINT PRIMARY KEY NOT ENFORCED,
  amount DECIMAL(12, 2), version BIGINT
);

-- The running total, which the demo program keeps.
CREATE TABLE totals (
  nation STRING, orders BIGINT, total DECIMAL(38, 2), subsidy DECIMAL(38, 2)
);

CREATE CATALOG lake WITH ('type' = 'weft-paimon', 'warehouse' = ${warehouse});
CREATE DATABASE lake.shop;

-- An ordinary Paimon table. In this catalog its lookups are Weft's.
CREATE TABLE lake.shop.customers (
  customer_id BIGINT PRIMARY KEY NOT ENFORCED,
  name STRING, nation STRING
) WITH ('bucket' = '1', 'continuous.discovery-interval' = '200 ms');

-- Reads as orders LEFT JOIN subsidies.
CREATE TABLE lake.shop.order_wide (
  order_id BIGINT PRIMARY KEY NOT ENFORCED,
  customer STRING, nation STRING, status STRING, total DECIMAL(12, 2), order_ver BIGINT,
  subsidy DECIMAL(12, 2), subsidy_ver BIGINT
) WITH (
  'weft.join' = 'left',
  'fields.order_ver.sequence-group'   = 'customer,nation,status,total',
  'fields.subsidy_ver.sequence-group' = 'subsidy',
  'continuous.discovery-interval' = '200 ms',
  'bucket' = '1'
);
