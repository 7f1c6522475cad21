-- +goose Up
-- A job's state is that of the run that it shows.
ALTER TABLE jobs ADD run_id TEXT;
ALTER TABLE jobs ADD version INTEGER NOT NULL DEFAULT 1;
DROP INDEX jobs_by_state;
ALTER TABLE jobs DROP state;
ALTER TABLE jobs DROP cancelling;
ALTER TABLE jobs DROP error;
ALTER TABLE jobs DROP report;
ALTER TABLE jobs DROP lease_owner;
ALTER TABLE jobs DROP lease_expires;
ALTER TABLE jobs DROP started;
ALTER TABLE jobs DROP ended;
UPDATE jobs SET run_id = id;
