# Every setting of "sluice serve --config FILE", with its default.
# The environment overrides the file (SLUICE_DEBUG_ROWS for debug.rows), and flags override both.

listen: 127.0.0.1:8080 # Off loopback, every request needs a login.
hosts: [] # More names that Host and Origin may carry, for a proxy in front. With a login, Host may carry any.
advertise: "" # Where TaskManagers and the other servers reach this one; LISTEN, or the machine's name, if empty.
data: sluice-data # The folder for SQLite.
store: "" # mysql://user:password@host:port/db keeps the catalog and jobs in MySQL instead.
files: [] # The folders that filesystem tables may use; DATA/files if none. Relative paths start in the first.

state: "" # The folder for checkpoints and savepoints; DATA/state if empty. Servers that share a store share it.

auth:
  required: false # Need a login on loopback too.
  admin_password: "" # That of the user "admin", made if there is no user; if empty, a random one goes to DATA/admin-password.
  session: 12h # How long a browser's login lasts.
  attempts: 5 # Wrong passwords for one name from one address, and ten times as many for either alone,
  lockout: 5m # within this time.
  proxies: [] # Addresses or ranges whose X-Forwarded-For is believed: proxies, and the other servers.
  oidc:
    issuer: "" # Setting it makes a login necessary.
    client_id: ""
    client_secret: ""
    console: "" # Where browsers reach Sluice, if that is through a proxy.
    scopes: [] # Beside openid, profile and email.
    name_claim: email
    groups_claim: groups
    groups: [] # Each GROUP=WORKSPACE:ROLE, GROUP=WORKSPACE:ROLE+jars or GROUP=server-admin. The group * is everybody.

tls: # Files in the PEM format.
  cert: "" # It is read again when it changes.
  key: ""
  ca: "" # What the other servers' certificates are signed by, if the system does not trust that.

allowed_hosts: [] # The only hosts that any workspace's connectors and webhooks may reach; any if none. See docs/secrets.md.

secrets:
  keys: "" # The file of keys that encrypt named secrets; DATA/secrets.key if empty. Servers that share a store need the same.

log:
  level: info # debug, info, warn or error
  format: text # or json

catalog: # Where every script starts.
  name: default_catalog
  database: default_database

limits:
  script: 2MiB
  request: 16MiB # A request's whole body.
  jar: 256MiB
  # memory: 4GiB # The state and the buffers of all jobs and debug sessions. In a container, the default follows its limit.
  job_memory: 2GiB # The state of one job.
  parallelism: 64

quotas: # Of each workspace that has none of its own. 0 is no limit.
  jobs: 0 # Saved jobs.
  runs: 0 # Runs that have not ended, on any engine.
  debug_sessions: 0 # On each server.
  samples: 0
  jar_bytes: 0 # All versions in the library, such as 2GiB.

retention: # How long things are kept, such as 2160h. 0 is for ever.
  history: 0 # Ended runs, events, failed savepoints and webhooks' deliveries.
  samples: 0
  audit: 0

debug:
  rows: 1000000 # A session ends after so many rows,
  time: 10m # or after this long.
  sessions: 64
  memory: 512MiB # The state of one session.
  replay: 4MiB # Events kept for a client that is late or reconnects; when it is full the run waits.
  wait: 1m # How long a session waits for its first client.
  grace: 5s # How long it waits for a lost client.
  cluster: "" # Where a script that needs Flink is debugged, if the request names no cluster.
  kafka: "" # The brokers that have the twins of topics; unset, a twin lies beside its topic.
  mysql: "" # The same for tables: a JDBC URL with user and password.

sessions: # Of the Flink SQL Gateway protocol and of "sluice shell".
  open: 100 # In one workspace, on this server.
  operations: 32 # In one session; the oldest that has ended makes room.
  buffer: 256KiB # Rows that wait for one operation's client; when it is full the query waits.
  idle: 10m # A session without a request for this long is closed.

jobs:
  running: 64 # On this server's embedded engine; more stay pending.
  poll: 500ms # How often the store is asked for work.
  lease: 10s # Other servers take over from one that has been silent for this long.
  start: 5m # A job that is not running after this long has failed.
  trial: 15s # An upgrade holds once the new version has completed a checkpoint, or has run this long.
  absence: 15s # How long a cluster has to bring back a job that it no longer knows.

flink:
  poll: 1s # How often a cluster is asked about each of its jobs; less often on a server with over a hundred runs.
  homes: [] # Flink installations, for clusters of the types yarn and kubernetes.

alerts:
  restarts: 3 # So many restarts
  window: 10m # within this time raise an alert,
  checkpoint: 10m # as does a checkpoint that is this much overdue,
  unreachable: 2m # and a cluster that is silent, or a job that waits out an outage, for this long.
  lag: 100000 # A job that is more than so many records behind its input
  lag_time: 5m # for this long raises one too.
  retry: 5s # The wait after a failed delivery; it doubles, for ten attempts.
