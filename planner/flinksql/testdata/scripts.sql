EXECUTE /* now */ INSERT INTO /* the sink */ default_database . totals /*+ OPTIONS('sink.parallelism' = '1') */ (id) SELECT id FROM source

INSERT ${target} SELECT id FROM source WHERE id < ${n}

CREATE TABLE copied (first_one AS 1) WITH ('connector' = 'blackhole') AS /* all */ (SELECT id FROM source)

CREATE OR REPLACE TABLE sink WITH ('connector' = 'blackhole') ${query}

EXECUTE STATEMENT SET BEGIN
INSERT INTO totals SELECT id, COUNT(*) FROM everything GROUP BY id;
EXECUTE INSERT INTO bucketed PARTITION (part = 1) SELECT id FROM source;
END

SET 'execution.runtime-mode' = 'batch';
INSERT INTO sink VALUES (1);
INSERT INTO sink SELECT id FROM later;
CREATE VIEW later AS SELECT 2 AS id;
SELECT shout('a')

ALTER TABLE source SET ('number-of-rows' = '1');
CREATE TABLE sink WITH ('connector' = 'print') LIKE source (EXCLUDING OPTIONS);
CREATE TABLE IF NOT EXISTS totals (x INT);
INSERT INTO sink SELECT * FROM source

CREATE TEMPORARY TABLE legacy (id INT) WITH (
  'connector.type' = 'kafka', 'connector.version' = 'universal', 'connector.topic' = 't', 'format.type' = 'json',
  'connector.properties.bootstrap.servers' = 'b', 'connector.properties.group.id' = 'g');
INSERT INTO sink SELECT id FROM legacy

USE CATALOG lake;
CREATE TABLE kept (id INT) WITH ('connector' = 'blackhole');
INSERT INTO kept SELECT id FROM unseen /*+ OPTIONS('uri' = 'thrift://elsewhere:9083') */

LOAD MODULE hive;
CALL lake.sys.compact('t');
INSERT INTO sink SELEC id FROM source
