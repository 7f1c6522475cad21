-- +goose NO TRANSACTION
-- +goose Up
-- Names are binary, since collations fold case, accents or trailing spaces.

CREATE TABLE IF NOT EXISTS workspaces (
  name VARBINARY(512) NOT NULL,
  catalog_revision BIGINT NOT NULL,
  PRIMARY KEY (name)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4;

-- The id is a hash of the full name. A dropped object keeps its row, which says so.
CREATE TABLE IF NOT EXISTS catalog_objects (
  workspace VARBINARY(512) NOT NULL,
  id VARBINARY(64) NOT NULL,
  revision BIGINT NOT NULL,
  definition LONGTEXT NOT NULL,
  PRIMARY KEY (workspace, id),
  INDEX (workspace, revision)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4;
