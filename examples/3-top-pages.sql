-- The two most viewed pages per country, from nested JSON
CREATE TABLE clicks (
  visitor ROW<id INT, country STRING>,
  url STRING,
  page AS PARSE_URL(url, 'PATH')
) WITH (
  'connector' = 'filesystem',
  'path' = 'examples/data/clicks.json',
  'format' = 'json'
);

CREATE TABLE top_pages (
  country STRING,
  place BIGINT,
  page STRING,
  hits BIGINT
) WITH (
  'connector' = 'print'
);

CREATE VIEW page_hits AS
SELECT visitor.country AS country, page, COUNT(*) AS hits
FROM clicks
GROUP BY visitor.country, page;

INSERT INTO top_pages
SELECT country, place, page, hits
FROM (
  SELECT *, ROW_NUMBER() OVER (PARTITION BY country ORDER BY hits DESC, page) AS place
  FROM page_hits
)
WHERE place <= 2;
