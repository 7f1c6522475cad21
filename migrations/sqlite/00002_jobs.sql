-- +goose Up
CREATE TABLE jobs (
  id TEXT NOT NULL,
  workspace TEXT NOT NULL,
  name TEXT NOT NULL,
  state TEXT NOT NULL,
  cancelling BOOLEAN NOT NULL,
  error TEXT NOT NULL,
  report TEXT NOT NULL,
  idempotency_key TEXT,
  fingerprint TEXT NOT NULL,
  lease_owner TEXT NOT NULL,
  lease_expires INTEGER NOT NULL,
  created INTEGER NOT NULL,
  started INTEGER NOT NULL,
  ended INTEGER NOT NULL,
  PRIMARY KEY (id),
  UNIQUE (workspace, idempotency_key)
);
CREATE INDEX jobs_by_workspace ON jobs (workspace, id);
CREATE INDEX jobs_by_state ON jobs (state);

-- A version never changes. Its program is the plan, so that a newer planner cannot alter a job.
CREATE TABLE job_versions (
  job_id TEXT NOT NULL,
  number INTEGER NOT NULL,
  workspace TEXT NOT NULL,
  program TEXT NOT NULL,
  PRIMARY KEY (job_id, number)
);
