-- +goose Up

CREATE TABLE workspaces (
  name TEXT NOT NULL,
  catalog_revision INTEGER NOT NULL,
  PRIMARY KEY (name)
);

-- The id is a hash of the full name. A dropped object keeps its row, which says so.
CREATE TABLE catalog_objects (
  workspace TEXT NOT NULL,
  id TEXT NOT NULL,
  revision INTEGER NOT NULL,
  definition TEXT NOT NULL,
  PRIMARY KEY (workspace, id)
);
CREATE INDEX catalog_objects_by_workspace_revision ON catalog_objects (workspace, revision);
