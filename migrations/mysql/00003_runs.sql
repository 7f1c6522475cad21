-- +goose NO TRANSACTION
-- +goose Up
-- A run belongs to its owner for as long as that server's lease holds; the fence counts its owners.
CREATE TABLE IF NOT EXISTS runs (
  id VARBINARY(64) NOT NULL,
  workspace VARBINARY(512) NOT NULL,
  job_id VARBINARY(64) NOT NULL,
  version BIGINT NOT NULL,
  cluster VARBINARY(512) NOT NULL,
  engine_id VARBINARY(64) NOT NULL,
  cause VARBINARY(64) NOT NULL,
  state VARBINARY(64) NOT NULL,
  want VARBINARY(64) NOT NULL,
  after_run VARBINARY(64) NOT NULL,
  error LONGTEXT NOT NULL,
  report LONGTEXT NOT NULL,
  orders LONGTEXT NOT NULL,
  progress LONGTEXT NOT NULL,
  idempotency_key VARBINARY(64),
  fingerprint VARBINARY(64) NOT NULL,
  owner VARBINARY(64) NOT NULL,
  fence BIGINT NOT NULL,
  created BIGINT NOT NULL,
  started BIGINT NOT NULL,
  ended BIGINT NOT NULL,
  seen BIGINT NOT NULL,
  PRIMARY KEY (id),
  UNIQUE (job_id, idempotency_key),
  INDEX (job_id, id),
  INDEX (state)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4;

-- What is too large to read with every run: its own program, and its details.
CREATE TABLE IF NOT EXISTS run_attachments (
  run_id VARBINARY(64) NOT NULL,
  kind VARBINARY(64) NOT NULL,
  content LONGTEXT NOT NULL,
  PRIMARY KEY (run_id, kind)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4;

CREATE TABLE IF NOT EXISTS savepoints (
  id VARBINARY(64) NOT NULL,
  workspace VARBINARY(512) NOT NULL,
  job_id VARBINARY(64) NOT NULL,
  run_id VARBINARY(64) NOT NULL,
  version BIGINT NOT NULL,
  kind VARBINARY(64) NOT NULL,
  state VARBINARY(64) NOT NULL,
  folder LONGTEXT NOT NULL,
  path LONGTEXT NOT NULL,
  error LONGTEXT NOT NULL,
  created BIGINT NOT NULL,
  PRIMARY KEY (id),
  INDEX (job_id, id)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4;

CREATE TABLE IF NOT EXISTS events (
  id VARBINARY(64) NOT NULL,
  workspace VARBINARY(512) NOT NULL,
  job_id VARBINARY(64) NOT NULL,
  run_id VARBINARY(64) NOT NULL,
  type VARBINARY(64) NOT NULL,
  message LONGTEXT NOT NULL,
  created BIGINT NOT NULL,
  PRIMARY KEY (id),
  INDEX (job_id, id)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4;

CREATE TABLE IF NOT EXISTS servers (
  id VARBINARY(64) NOT NULL,
  address LONGTEXT NOT NULL,
  expires BIGINT NOT NULL,
  PRIMARY KEY (id)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4;

-- Jobs that should not be running on a cluster, and still may be.
CREATE TABLE IF NOT EXISTS strays (
  id VARBINARY(64) NOT NULL,
  workspace VARBINARY(512) NOT NULL,
  cluster VARBINARY(512) NOT NULL,
  job_id VARBINARY(64) NOT NULL,
  run_id VARBINARY(64) NOT NULL,
  server VARBINARY(64) NOT NULL,
  expires BIGINT NOT NULL,
  PRIMARY KEY (id)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4;

CREATE TABLE IF NOT EXISTS clusters (
  workspace VARBINARY(512) NOT NULL,
  name VARBINARY(512) NOT NULL,
  type VARBINARY(64) NOT NULL,
  urls LONGTEXT NOT NULL,
  flink VARBINARY(64) NOT NULL,
  config LONGTEXT NOT NULL,
  created BIGINT NOT NULL,
  PRIMARY KEY (workspace, name)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4;

CREATE TABLE IF NOT EXISTS jars (
  id VARBINARY(64) NOT NULL,
  workspace VARBINARY(512) NOT NULL,
  name VARBINARY(512) NOT NULL,
  version BIGINT NOT NULL,
  digest VARBINARY(64) NOT NULL,
  size BIGINT NOT NULL,
  flink VARBINARY(64) NOT NULL,
  info LONGTEXT NOT NULL,
  created BIGINT NOT NULL,
  PRIMARY KEY (id),
  UNIQUE (workspace, name, version)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4;

-- In chunks, since MySQL bounds the size of a statement.
CREATE TABLE IF NOT EXISTS jar_chunks (
  digest VARBINARY(64) NOT NULL,
  number BIGINT NOT NULL,
  content MEDIUMBLOB NOT NULL,
  PRIMARY KEY (digest, number)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4;

CREATE TABLE IF NOT EXISTS webhooks (
  id VARBINARY(64) NOT NULL,
  workspace VARBINARY(512) NOT NULL,
  name LONGTEXT NOT NULL,
  url LONGTEXT NOT NULL,
  format VARBINARY(64) NOT NULL,
  secret LONGTEXT NOT NULL,
  events LONGTEXT NOT NULL,
  job_id VARBINARY(64) NOT NULL,
  created BIGINT NOT NULL,
  PRIMARY KEY (id)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4;

CREATE TABLE IF NOT EXISTS deliveries (
  id VARBINARY(64) NOT NULL,
  workspace VARBINARY(512) NOT NULL,
  webhook_id VARBINARY(64) NOT NULL,
  alert LONGTEXT NOT NULL,
  state VARBINARY(64) NOT NULL,
  attempts BIGINT NOT NULL,
  error LONGTEXT NOT NULL,
  due BIGINT NOT NULL,
  PRIMARY KEY (id),
  INDEX (webhook_id, id),
  INDEX (state)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4;
