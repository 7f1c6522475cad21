-- +goose Up
CREATE TABLE table_samples (
  id TEXT NOT NULL PRIMARY KEY,
  workspace TEXT NOT NULL,
  name TEXT NOT NULL,
  source TEXT NOT NULL,
  count INTEGER NOT NULL,
  content TEXT NOT NULL,
  created INTEGER NOT NULL
);
CREATE INDEX table_samples_by_workspace ON table_samples (workspace, id);
