-- +goose NO TRANSACTION
-- +goose Up
-- A job's state is that of the run that it shows. MySQL has no ADD COLUMN IF NOT EXISTS.
SET @step = IF(
  EXISTS (SELECT 1 FROM information_schema.columns WHERE table_schema = DATABASE() AND table_name = 'jobs' AND column_name = 'run_id'),
  'DO 0',
  'ALTER TABLE jobs ADD run_id VARBINARY(64), ADD version BIGINT NOT NULL DEFAULT 1,
    DROP state, DROP cancelling, DROP error, DROP report, DROP lease_owner, DROP lease_expires, DROP started, DROP ended'
);
PREPARE step FROM @step;
EXECUTE step;
UPDATE jobs SET run_id = id WHERE run_id IS NULL;
