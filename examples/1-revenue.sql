-- Revenue per shop and minute
CREATE TABLE orders (
  id INT,
  shop STRING,
  item STRING,
  amount DECIMAL(8, 2),
  placed TIMESTAMP(3),
  WATERMARK FOR placed AS placed - INTERVAL '10' SECOND
) WITH (
  'connector' = 'filesystem',
  'path' = 'examples/data/orders.csv',
  'format' = 'csv'
);

CREATE TABLE revenue (
  minute_start TIMESTAMP(3),
  shop STRING,
  orders BIGINT,
  total DECIMAL(12, 2)
) WITH (
  'connector' = 'filesystem',
  'path' = 'output/revenue',
  'format' = 'json',
  'json.encode.decimal-as-plain-number' = 'true'
);

INSERT INTO revenue
SELECT window_start, shop, COUNT(*), SUM(amount)
FROM TABLE(TUMBLE(TABLE orders, DESCRIPTOR(placed), INTERVAL '1' MINUTE))
GROUP BY window_start, window_end, shop;
