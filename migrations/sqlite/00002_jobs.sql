-- +goose Up

CREATE TABLE servers (
  id TEXT NOT NULL,
  machine TEXT NOT NULL,
  address TEXT NOT NULL,
  expires INTEGER NOT NULL,
  PRIMARY KEY (id)
);

CREATE TABLE clusters (
  workspace TEXT NOT NULL,
  name TEXT NOT NULL,
  type TEXT NOT NULL,
  urls TEXT,
  checkpoint_dir TEXT NOT NULL,
  savepoint_dir TEXT NOT NULL,
  config TEXT,
  created INTEGER NOT NULL,
  PRIMARY KEY (workspace, name)
);

CREATE TABLE jars (
  id TEXT NOT NULL,
  workspace TEXT NOT NULL,
  name TEXT NOT NULL,
  version INTEGER NOT NULL,
  sha256 TEXT NOT NULL,
  size INTEGER NOT NULL,
  info TEXT NOT NULL,
  created INTEGER NOT NULL,
  PRIMARY KEY (id),
  UNIQUE (workspace, name, version)
);

CREATE TABLE jar_chunks (
  workspace TEXT NOT NULL,
  jar_id TEXT NOT NULL,
  seq INTEGER NOT NULL,
  data BLOB NOT NULL,
  PRIMARY KEY (jar_id, seq)
);

CREATE TABLE jar_uses (
  workspace TEXT NOT NULL,
  jar_id TEXT NOT NULL,
  job_id TEXT NOT NULL,
  PRIMARY KEY (jar_id, job_id)
);
CREATE INDEX jar_uses_by_job_id ON jar_uses (job_id);

CREATE TABLE jobs (
  id TEXT NOT NULL,
  workspace TEXT NOT NULL,
  name TEXT NOT NULL,
  cluster TEXT NOT NULL,
  state TEXT NOT NULL,
  settled BOOLEAN NOT NULL,
  error TEXT NOT NULL,
  version INTEGER NOT NULL,
  versions INTEGER NOT NULL,
  parallelism INTEGER NOT NULL,
  policy TEXT NOT NULL,
  run_id TEXT NOT NULL,
  active BOOLEAN NOT NULL,
  lease_owner TEXT NOT NULL,
  lease_token INTEGER NOT NULL,
  created INTEGER NOT NULL,
  updated INTEGER NOT NULL,
  PRIMARY KEY (id)
);
CREATE INDEX jobs_by_workspace_id ON jobs (workspace, id);
CREATE INDEX jobs_by_active ON jobs (active);

CREATE TABLE programs (
  id TEXT NOT NULL,
  workspace TEXT NOT NULL,
  job_id TEXT NOT NULL,
  body BLOB NOT NULL,
  PRIMARY KEY (id)
);
CREATE INDEX programs_by_job_id ON programs (job_id);

CREATE TABLE versions (
  workspace TEXT NOT NULL,
  job_id TEXT NOT NULL,
  number INTEGER NOT NULL,
  program_id TEXT NOT NULL,
  comment TEXT NOT NULL,
  created INTEGER NOT NULL,
  PRIMARY KEY (job_id, number)
);

CREATE TABLE runs (
  id TEXT NOT NULL,
  workspace TEXT NOT NULL,
  job_id TEXT NOT NULL,
  version INTEGER NOT NULL,
  program_id TEXT NOT NULL,
  cause TEXT NOT NULL,
  state TEXT NOT NULL,
  desired TEXT NOT NULL,
  parallelism INTEGER NOT NULL,
  step INTEGER NOT NULL,
  steps INTEGER NOT NULL,
  engine_id TEXT NOT NULL,
  restore_from TEXT NOT NULL,
  restored TEXT NOT NULL,
  restore_point TEXT NOT NULL,
  restarts INTEGER NOT NULL,
  row_counts TEXT,
  error TEXT NOT NULL,
  diagnostics TEXT,
  next_id TEXT NOT NULL,
  log TEXT,
  live BOOLEAN NOT NULL,
  progress TEXT NOT NULL,
  created INTEGER NOT NULL,
  started INTEGER NOT NULL,
  ended INTEGER NOT NULL,
  last_seen INTEGER NOT NULL,
  PRIMARY KEY (id)
);
CREATE INDEX runs_by_job_id_live ON runs (job_id, live);

CREATE TABLE savepoints (
  id TEXT NOT NULL,
  workspace TEXT NOT NULL,
  job_id TEXT NOT NULL,
  run_id TEXT NOT NULL,
  version INTEGER NOT NULL,
  stop BOOLEAN NOT NULL,
  state TEXT NOT NULL,
  dir TEXT NOT NULL,
  path TEXT NOT NULL,
  error TEXT NOT NULL,
  created INTEGER NOT NULL,
  PRIMARY KEY (id)
);
CREATE INDEX savepoints_by_job_id_state ON savepoints (job_id, state);

CREATE TABLE events (
  id TEXT NOT NULL,
  workspace TEXT NOT NULL,
  job_id TEXT NOT NULL,
  run_id TEXT NOT NULL,
  kind TEXT NOT NULL,
  message TEXT NOT NULL,
  created INTEGER NOT NULL,
  PRIMARY KEY (id)
);
CREATE INDEX events_by_job_id_id ON events (job_id, id);

CREATE TABLE strays (
  id TEXT NOT NULL,
  workspace TEXT NOT NULL,
  cluster TEXT NOT NULL,
  job_id TEXT NOT NULL,
  run_id TEXT NOT NULL,
  server TEXT NOT NULL,
  expires INTEGER NOT NULL,
  PRIMARY KEY (id)
);

CREATE TABLE idempotency_keys (
  workspace TEXT NOT NULL,
  id TEXT NOT NULL,
  fingerprint TEXT NOT NULL,
  job_id TEXT NOT NULL,
  run_id TEXT NOT NULL,
  PRIMARY KEY (workspace, id)
);
CREATE INDEX idempotency_keys_by_job_id ON idempotency_keys (job_id);

CREATE TABLE webhooks (
  workspace TEXT NOT NULL,
  name TEXT NOT NULL,
  url TEXT NOT NULL,
  format TEXT NOT NULL,
  secret TEXT NOT NULL,
  kinds TEXT,
  created INTEGER NOT NULL,
  PRIMARY KEY (workspace, name)
);

CREATE TABLE deliveries (
  id TEXT NOT NULL,
  workspace TEXT NOT NULL,
  webhook TEXT NOT NULL,
  alert TEXT NOT NULL,
  state TEXT NOT NULL,
  attempts INTEGER NOT NULL,
  due INTEGER NOT NULL,
  error TEXT NOT NULL,
  PRIMARY KEY (id)
);
CREATE INDEX deliveries_by_state_due ON deliveries (state, due);
CREATE INDEX deliveries_by_workspace_webhook_id ON deliveries (workspace, webhook, id);
