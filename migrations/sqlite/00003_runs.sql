-- +goose Up
-- A run belongs to its owner for as long as that server's lease holds; the fence counts its owners.
CREATE TABLE runs (
  id TEXT NOT NULL,
  workspace TEXT NOT NULL,
  job_id TEXT NOT NULL,
  version INTEGER NOT NULL,
  cluster TEXT NOT NULL,
  engine_id TEXT NOT NULL,
  cause TEXT NOT NULL,
  state TEXT NOT NULL,
  want TEXT NOT NULL,
  after_run TEXT NOT NULL,
  error TEXT NOT NULL,
  report TEXT NOT NULL,
  orders TEXT NOT NULL,
  progress TEXT NOT NULL,
  idempotency_key TEXT,
  fingerprint TEXT NOT NULL,
  owner TEXT NOT NULL,
  fence INTEGER NOT NULL,
  created INTEGER NOT NULL,
  started INTEGER NOT NULL,
  ended INTEGER NOT NULL,
  seen INTEGER NOT NULL,
  PRIMARY KEY (id),
  UNIQUE (job_id, idempotency_key)
);
CREATE INDEX runs_by_job_id ON runs (job_id, id);
CREATE INDEX runs_by_state ON runs (state);

-- What is too large to read with every run: its own program, and its details.
CREATE TABLE run_attachments (
  run_id TEXT NOT NULL,
  kind TEXT NOT NULL,
  content TEXT NOT NULL,
  PRIMARY KEY (run_id, kind)
);

CREATE TABLE savepoints (
  id TEXT NOT NULL,
  workspace TEXT NOT NULL,
  job_id TEXT NOT NULL,
  run_id TEXT NOT NULL,
  version INTEGER NOT NULL,
  kind TEXT NOT NULL,
  state TEXT NOT NULL,
  folder TEXT NOT NULL,
  path TEXT NOT NULL,
  error TEXT NOT NULL,
  created INTEGER NOT NULL,
  PRIMARY KEY (id)
);
CREATE INDEX savepoints_by_job_id ON savepoints (job_id, id);

CREATE TABLE events (
  id TEXT NOT NULL,
  workspace TEXT NOT NULL,
  job_id TEXT NOT NULL,
  run_id TEXT NOT NULL,
  type TEXT NOT NULL,
  message TEXT NOT NULL,
  created INTEGER NOT NULL,
  PRIMARY KEY (id)
);
CREATE INDEX events_by_job_id ON events (job_id, id);

CREATE TABLE servers (
  id TEXT NOT NULL,
  address TEXT NOT NULL,
  expires INTEGER NOT NULL,
  PRIMARY KEY (id)
);

-- Jobs that should not be running on a cluster, and still may be.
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

CREATE TABLE clusters (
  workspace TEXT NOT NULL,
  name TEXT NOT NULL,
  type TEXT NOT NULL,
  urls TEXT NOT NULL,
  flink TEXT NOT NULL,
  config TEXT NOT NULL,
  created INTEGER NOT NULL,
  PRIMARY KEY (workspace, name)
);

CREATE TABLE jars (
  id TEXT NOT NULL,
  workspace TEXT NOT NULL,
  name TEXT NOT NULL,
  version INTEGER NOT NULL,
  digest TEXT NOT NULL,
  size INTEGER NOT NULL,
  flink TEXT NOT NULL,
  info TEXT NOT NULL,
  created INTEGER NOT NULL,
  PRIMARY KEY (id),
  UNIQUE (workspace, name, version)
);

-- In chunks, since MySQL bounds the size of a statement.
CREATE TABLE jar_chunks (
  digest TEXT NOT NULL,
  number INTEGER NOT NULL,
  content BLOB NOT NULL,
  PRIMARY KEY (digest, number)
);

CREATE TABLE webhooks (
  id TEXT NOT NULL,
  workspace TEXT NOT NULL,
  name TEXT NOT NULL,
  url TEXT NOT NULL,
  format TEXT NOT NULL,
  secret TEXT NOT NULL,
  events TEXT NOT NULL,
  job_id TEXT NOT NULL,
  created INTEGER NOT NULL,
  PRIMARY KEY (id)
);

CREATE TABLE deliveries (
  id TEXT NOT NULL,
  workspace TEXT NOT NULL,
  webhook_id TEXT NOT NULL,
  alert TEXT NOT NULL,
  state TEXT NOT NULL,
  attempts INTEGER NOT NULL,
  error TEXT NOT NULL,
  due INTEGER NOT NULL,
  PRIMARY KEY (id)
);
CREATE INDEX deliveries_by_webhook_id ON deliveries (webhook_id, id);
CREATE INDEX deliveries_by_state ON deliveries (state);
