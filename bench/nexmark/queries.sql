-- The tables and queries of the benchmark, modelled on Nexmark's auction site. The state of a "growing" query has no bound.
CREATE TABLE events (
  kind INT,
  person ROW<id BIGINT, name STRING, email STRING, card STRING, city STRING, state STRING, extra STRING>,
  auction ROW<id BIGINT, item STRING, description STRING, opening BIGINT, reserve BIGINT, expires TIMESTAMP(3), seller BIGINT, category BIGINT, extra STRING>,
  bid ROW<auction BIGINT, bidder BIGINT, price BIGINT, channel STRING, url STRING, extra STRING>,
  ts TIMESTAMP(3),
  WATERMARK FOR ts AS ts - INTERVAL '4' SECOND
) WITH ('connector' = 'filesystem', 'path' = '${dir}/events', 'format' = 'json');
CREATE TABLE labels (id BIGINT, label STRING) WITH ('connector' = 'filesystem', 'path' = '${dir}/labels.csv', 'format' = 'csv');
CREATE VIEW people AS SELECT person.id, person.name, person.city, person.state, ts FROM events WHERE kind = 0;
CREATE VIEW auctions AS
  SELECT auction.id, auction.item, auction.description, auction.opening, auction.reserve, auction.expires, auction.seller, auction.category, auction.extra, ts
  FROM events WHERE kind = 1;
CREATE VIEW bids AS SELECT bid.auction, bid.bidder, bid.price, bid.channel, bid.url, bid.extra, ts FROM events WHERE kind = 2;
CREATE VIEW arrivals AS SELECT bidder, PROCTIME() AS arrived FROM bids;

-- q0: pass every bid through
SELECT auction, bidder, price, ts, extra FROM bids;
-- q1: convert the currency
SELECT auction, bidder, 0.908 * price AS euros, ts, extra FROM bids;
-- q2: select a few auctions
SELECT auction, price FROM bids WHERE MOD(auction, 123) = 0;
-- q3, growing: who sells one category in three states
SELECT p.name, p.city, p.state, a.id FROM auctions a JOIN people p ON a.seller = p.id WHERE a.category = 10 AND p.state IN ('OR', 'ID', 'CA');
-- q4, growing: the mean winning price of each category
SELECT category, AVG(best) AS mean FROM (
  SELECT a.category, MAX(b.price) AS best FROM auctions a JOIN bids b ON a.id = b.auction AND b.ts BETWEEN a.ts AND a.expires GROUP BY a.id, a.category
) GROUP BY category;
-- q5: the auctions with the most bids in a sliding window
SELECT window_end, auction, bid_count FROM (
  SELECT *, ROW_NUMBER() OVER (PARTITION BY window_start, window_end ORDER BY bid_count DESC, auction) AS place FROM (
    SELECT window_start, window_end, auction, COUNT(*) AS bid_count
    FROM TABLE(HOP(TABLE bids, DESCRIPTOR(ts), INTERVAL '2' SECOND, INTERVAL '10' SECOND)) GROUP BY window_start, window_end, auction)
) WHERE place <= 3;
-- q6, growing: the mean winning price of each seller
SELECT seller, AVG(best) AS mean FROM (
  SELECT a.seller, MAX(b.price) AS best FROM auctions a JOIN bids b ON a.id = b.auction AND b.ts BETWEEN a.ts AND a.expires GROUP BY a.id, a.seller
) GROUP BY seller;
-- q7: the highest bids of each window
SELECT b.auction, b.price, b.bidder, b.extra FROM bids b JOIN (
  SELECT MAX(price) AS best, window_time AS closes FROM TABLE(TUMBLE(TABLE bids, DESCRIPTOR(ts), INTERVAL '10' SECOND)) GROUP BY window_start, window_end, window_time
) w ON b.price = w.best AND b.ts BETWEEN w.closes - INTERVAL '10' SECOND AND w.closes;
-- q8: people who open an auction in the window in which they join
SELECT p.id, p.name, p.window_start FROM (
  SELECT id, name, window_start, window_end FROM TABLE(TUMBLE(TABLE people, DESCRIPTOR(ts), INTERVAL '10' SECOND)) GROUP BY id, name, window_start, window_end
) p JOIN (
  SELECT seller, window_start, window_end FROM TABLE(TUMBLE(TABLE auctions, DESCRIPTOR(ts), INTERVAL '10' SECOND)) GROUP BY seller, window_start, window_end
) a ON p.id = a.seller AND p.window_start = a.window_start AND p.window_end = a.window_end;
-- q9, growing: the winning bid of each auction
SELECT id, item, description, seller, bidder, price, extra FROM (
  SELECT a.id, a.item, a.description, a.seller, b.bidder, b.price, b.extra, ROW_NUMBER() OVER (PARTITION BY a.id ORDER BY b.price DESC, b.bidder, b.extra) AS place
  FROM auctions a JOIN bids b ON a.id = b.auction AND b.ts BETWEEN a.ts AND a.expires
) WHERE place <= 1;
-- q10: write the bids to partitioned files
SELECT auction, bidder, price, ts, extra, DATE_FORMAT(ts, 'yyyy-MM-dd') AS dt, DATE_FORMAT(ts, 'HH:mm') AS hm FROM bids;
-- q11: the bids of each bidder's session
SELECT bidder, COUNT(*) AS bid_count, SESSION_START(ts, INTERVAL '10' SECOND) AS began, SESSION_END(ts, INTERVAL '10' SECOND) AS ended
FROM bids GROUP BY bidder, SESSION(ts, INTERVAL '10' SECOND);
-- q12: the bids of each bidder, in windows of processing time
SELECT bidder, COUNT(*) AS bid_count, window_start
FROM TABLE(TUMBLE(TABLE arrivals, DESCRIPTOR(arrived), INTERVAL '10' SECOND)) GROUP BY bidder, window_start, window_end;
-- q13, growing: enrich the bids from a small table
SELECT b.auction, b.bidder, b.price, l.label FROM bids b JOIN labels l ON MOD(b.auction, 10000) = l.id;
-- q14: compute on each bid
SELECT auction, bidder, 0.908 * price AS euros,
  CASE WHEN HOUR(ts) BETWEEN 8 AND 18 THEN 'day' WHEN HOUR(ts) <= 6 OR HOUR(ts) >= 20 THEN 'night' ELSE 'dusk' END AS part,
  extra, CHAR_LENGTH(extra) - CHAR_LENGTH(REPLACE(extra, 'c', '')) AS cs
FROM bids WHERE 0.908 * price BETWEEN 1000000 AND 50000000;
-- q15, growing: distinct bidders and auctions of each day, by price
SELECT DATE_FORMAT(ts, 'yyyy-MM-dd') AS dt, COUNT(*) AS bid_count,
  COUNT(*) FILTER (WHERE price < 10000) AS low, COUNT(*) FILTER (WHERE price >= 1000000) AS high,
  COUNT(DISTINCT bidder) AS bidders, COUNT(DISTINCT bidder) FILTER (WHERE price < 10000) AS low_bidders, COUNT(DISTINCT bidder) FILTER (WHERE price >= 1000000) AS high_bidders,
  COUNT(DISTINCT auction) AS lots, COUNT(DISTINCT auction) FILTER (WHERE price < 10000) AS low_lots, COUNT(DISTINCT auction) FILTER (WHERE price >= 1000000) AS high_lots
FROM bids GROUP BY DATE_FORMAT(ts, 'yyyy-MM-dd');
-- q16, growing: the same for each channel
SELECT channel, DATE_FORMAT(ts, 'yyyy-MM-dd') AS dt, MAX(DATE_FORMAT(ts, 'HH:mm')) AS latest, COUNT(*) AS bid_count,
  COUNT(DISTINCT bidder) AS bidders, COUNT(DISTINCT bidder) FILTER (WHERE price < 10000) AS low_bidders, COUNT(DISTINCT bidder) FILTER (WHERE price >= 1000000) AS high_bidders,
  COUNT(DISTINCT auction) AS lots, COUNT(DISTINCT auction) FILTER (WHERE price < 10000) AS low_lots, COUNT(DISTINCT auction) FILTER (WHERE price >= 1000000) AS high_lots
FROM bids GROUP BY channel, DATE_FORMAT(ts, 'yyyy-MM-dd');
-- q17, growing: the prices of each auction and day
SELECT auction, DATE_FORMAT(ts, 'yyyy-MM-dd') AS dt, COUNT(*) AS bid_count, COUNT(*) FILTER (WHERE price < 10000) AS low, COUNT(*) FILTER (WHERE price >= 1000000) AS high,
  MIN(price) AS lowest, MAX(price) AS highest, AVG(price) AS mean, SUM(price) AS total
FROM bids GROUP BY auction, DATE_FORMAT(ts, 'yyyy-MM-dd');
-- q18, growing: each bidder's last bid on each auction
SELECT auction, bidder, price, channel, url, extra FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY bidder, auction ORDER BY ts DESC) AS place FROM bids) WHERE place <= 1;
-- q19, growing: the ten highest bids of each auction
SELECT auction, bidder, price, channel, url, extra, place FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY auction ORDER BY price DESC, extra) AS place FROM bids) WHERE place <= 10;
-- q20, growing: the bids of one category, with their auctions
SELECT b.auction, b.bidder, b.price, b.channel, b.url, b.extra, a.item, a.description, a.reserve, a.seller FROM bids b JOIN auctions a ON b.auction = a.id WHERE a.category = 10;
-- q21: find each bid's channel in its address
SELECT auction, bidder, price,
  CASE LOWER(channel) WHEN 'web' THEN '0' WHEN 'app' THEN '1' WHEN 'mail' THEN '2' WHEN 'phone' THEN '3' ELSE REGEXP_EXTRACT(url, '(&|^)channel_id=([^&]*)', 2) END AS channel_id
FROM bids WHERE REGEXP_EXTRACT(url, '(&|^)channel_id=([^&]*)', 2) IS NOT NULL OR LOWER(channel) IN ('web', 'app', 'mail', 'phone');
-- q22: split each bid's address
SELECT auction, bidder, price, channel, SPLIT_INDEX(url, '/', 3) AS dir1, SPLIT_INDEX(url, '/', 4) AS dir2, SPLIT_INDEX(url, '/', 5) AS dir3 FROM bids;
