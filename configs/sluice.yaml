# Every setting of "sluice serve --config FILE", with its default.
# The environment overrides the file (SLUICE_DEBUG_ROWS for debug.rows), and flags override both.

listen: 127.0.0.1:8080 # Only loopback: Sluice has no login.
hosts: [] # More names that Host and Origin may carry, for a proxy with a login in front.
data: sluice-data # The folder for SQLite.
store: "" # mysql://user:password@host:port/db keeps the catalog and jobs in MySQL instead.
files: [] # The folders that filesystem tables may use; DATA/files if none. Relative paths start in the first.

log:
  level: info # debug, info, warn or error
  format: text # or json

catalog: # Where every script starts.
  name: default_catalog
  database: default_database

limits:
  script: 2MiB
  request: 16MiB # A request's whole body.
  memory: 4GiB # The state of all jobs and debug sessions together.
  job_memory: 2GiB # The state of one job.
  parallelism: 64

debug:
  rows: 1000000 # A session ends after so many rows,
  time: 10m # or after this long.
  sessions: 64
  memory: 512MiB # The state of one session.
  replay: 4MiB # Events kept for a client that is late or reconnects; when it is full the run waits.
  wait: 1m # How long a session waits for its first client.
  grace: 5s # How long it waits for a lost client.

jobs:
  running: 64 # On this server; more stay pending.
  poll: 500ms # How often the store is asked for work.
  lease: 10s # A job fails if its server has been silent for this long.
