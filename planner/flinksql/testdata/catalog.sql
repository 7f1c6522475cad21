CREATE TABLE source (id INT) WITH ('connector' = 'datagen');
CREATE TABLE sink (id INT) WITH ('connector' = 'blackhole');
CREATE DATABASE `DATABASE` COMMENT 'it''s odd';
CREATE TABLE `DATABASE`.events (
  id INT COMMENT 'key',
  ts TIMESTAMP_LTZ(3) METADATA FROM 'timestamp' VIRTUAL,
  twice AS id * 2,
  WATERMARK FOR ts AS ts - INTERVAL '1' SECOND
) WITH (
  'connector' = 'kafka', 'topic' = 'events', 'format' = 'json',
  'properties.bootstrap.servers' = 'broker:9092', 'properties.group.id' = 'production'
);
CREATE TABLE totals (id INT PRIMARY KEY NOT ENFORCED, n BIGINT) WITH (
  'connector' = 'jdbc', 'url' = 'jdbc:mysql://db/shop', 'table-name' = 'totals', 'username' = 'u', 'password' = '${secret:db}'
);
CREATE TABLE bucketed (id INT, part INT) DISTRIBUTED BY HASH(id) INTO 2 BUCKETS PARTITIONED BY (part) WITH ('connector' = 'blackhole');
CREATE VIEW everything AS SELECT * FROM `DATABASE`.events;
CREATE FUNCTION shout AS 'demo.Shout' USING JAR 'file:///a.jar', JAR 'file:///b.jar';
CREATE CATALOG lake WITH ('type' = 'hive');
