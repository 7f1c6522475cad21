-- +goose NO TRANSACTION
-- +goose Up
CREATE TABLE IF NOT EXISTS jobs (
  id VARBINARY(64) NOT NULL,
  workspace VARBINARY(512) NOT NULL,
  name LONGTEXT NOT NULL,
  state VARBINARY(64) NOT NULL,
  cancelling BOOLEAN NOT NULL,
  error LONGTEXT NOT NULL,
  report LONGTEXT NOT NULL,
  idempotency_key VARBINARY(64),
  fingerprint VARBINARY(64) NOT NULL,
  lease_owner VARBINARY(64) NOT NULL,
  lease_expires BIGINT NOT NULL,
  created BIGINT NOT NULL,
  started BIGINT NOT NULL,
  ended BIGINT NOT NULL,
  PRIMARY KEY (id),
  UNIQUE (workspace, idempotency_key),
  INDEX (workspace, id),
  INDEX (state)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4;

-- A version never changes. Its program is the plan, so that a newer planner cannot alter a job.
CREATE TABLE IF NOT EXISTS job_versions (
  job_id VARBINARY(64) NOT NULL,
  number BIGINT NOT NULL,
  workspace VARBINARY(512) NOT NULL,
  program LONGTEXT NOT NULL,
  PRIMARY KEY (job_id, number)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4;
