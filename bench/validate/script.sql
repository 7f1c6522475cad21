CREATE TABLE orders_0 (
  id BIGINT,
  customer INT,
  amount DECIMAL(10, 2),
  status STRING,
  placed TIMESTAMP(3),
  WATERMARK FOR placed AS placed - INTERVAL '5' SECOND
) WITH (
  'connector' = 'datagen'
);
CREATE TABLE customers_0 (
  id INT,
  name STRING,
  region STRING
) WITH (
  'connector' = 'filesystem',
  'path' = 'customers.csv',
  'format' = 'csv'
);
CREATE TABLE leaders_0 (
  region STRING,
  place BIGINT,
  name STRING,
  total DECIMAL(38, 2),
  PRIMARY KEY (region, place) NOT ENFORCED
) WITH (
  'connector' = 'blackhole'
);
CREATE VIEW hourly_0 AS
SELECT window_start, customer,
  COUNT(*) AS orders,
  SUM(CASE WHEN status = 'refund' THEN -amount ELSE amount END) AS net
FROM TABLE(TUMBLE(TABLE orders_0, DESCRIPTOR(placed), INTERVAL '1' HOUR))
WHERE status <> 'test'
GROUP BY window_start, window_end, customer;
CREATE VIEW totals_0 AS
SELECT UPPER(c.region) AS region, c.name,
  SUM(h.net) AS total
FROM hourly_0 AS h
JOIN customers_0 AS c ON c.id = h.customer
WHERE h.orders > 1
GROUP BY UPPER(c.region), c.name;
INSERT INTO leaders_0
SELECT region, place, name, total
FROM (
  SELECT *,
    ROW_NUMBER() OVER (PARTITION BY region ORDER BY total DESC) AS place
  FROM totals_0
)
WHERE place <= 10;
