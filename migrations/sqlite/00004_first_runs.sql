-- +goose Up
-- Each job so far becomes a job with one run, of the same id.
INSERT INTO runs (id, workspace, job_id, version, cluster, engine_id, cause, state, want, after_run, error, report, orders, progress, fingerprint, owner, fence, created, started, ended, seen)
SELECT id, workspace, id, 1, '', id, 'submit', state, CASE WHEN cancelling THEN 'cancel' ELSE '' END, '', error, report, '{}',
  CASE WHEN state = 'pending' THEN '{}' ELSE '{"known":true}' END, '', '', 0, created, started, ended, ended
FROM jobs;
