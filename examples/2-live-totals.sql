-- Live totals that update as rows arrive
CREATE TABLE readings (
  sensor INT,
  celsius DOUBLE
) WITH (
  'connector' = 'datagen',
  'rows-per-second' = '50',
  'number-of-rows' = '1500',
  'fields.sensor.min' = '1',
  'fields.sensor.max' = '6',
  'fields.celsius.min' = '15',
  'fields.celsius.max' = '30'
);

CREATE TABLE totals (
  sensor INT,
  readings BIGINT,
  mean DOUBLE,
  peak DOUBLE
) WITH (
  'connector' = 'print'
);

INSERT INTO totals
SELECT sensor, COUNT(*), ROUND(AVG(celsius), 2), ROUND(MAX(celsius), 2)
FROM readings
GROUP BY sensor;
