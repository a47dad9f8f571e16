-- Written for SQLite; db/sql.rs translates the column types for PostgreSQL, and opens each "Only on" comment.
-- Ids are 16 bytes and sort by time. Times are milliseconds since the Unix epoch.

CREATE TABLE meta (
  name TEXT PRIMARY KEY,
  value BLOB NOT NULL
);

CREATE TABLE sequences (
  id BLOB PRIMARY KEY,
  value BIGINT NOT NULL
) WITHOUT ROWID;

CREATE TABLE changes (
  number BIGINT PRIMARY KEY,
  stamp BIGINT NOT NULL,
  id BLOB NOT NULL
) WITHOUT ROWID;

CREATE TABLE workspaces (
  id BLOB PRIMARY KEY,
  name TEXT NOT NULL,
  created_at BIGINT NOT NULL
) WITHOUT ROWID;

CREATE TABLE members (
  id BLOB PRIMARY KEY,
  workspace_id BLOB NOT NULL,
  email TEXT NOT NULL,
  role TEXT NOT NULL,
  created_at BIGINT NOT NULL
) WITHOUT ROWID;
CREATE INDEX members_by_workspace ON members (workspace_id, id);
CREATE UNIQUE INDEX members_by_email ON members (email, workspace_id);

CREATE TABLE api_keys (
  id BLOB PRIMARY KEY,
  workspace_id BLOB NOT NULL,
  name TEXT NOT NULL,
  scopes TEXT NOT NULL,
  environment_id BLOB,
  expires_at BIGINT,
  created_at BIGINT NOT NULL,
  secret_hash BLOB NOT NULL,
  deleted_at BIGINT
) WITHOUT ROWID;
CREATE INDEX api_keys_by_workspace ON api_keys (workspace_id, id) WHERE deleted_at IS NULL;
CREATE INDEX api_keys_by_environment ON api_keys (environment_id) WHERE environment_id IS NOT NULL;
CREATE INDEX api_keys_by_deletion ON api_keys (deleted_at) WHERE deleted_at IS NOT NULL;

CREATE TABLE environments (
  id BLOB PRIMARY KEY,
  workspace_id BLOB NOT NULL,
  placement TEXT NOT NULL,
  name TEXT NOT NULL,
  domain TEXT,
  settings TEXT NOT NULL,
  operator_limits TEXT NOT NULL,
  created_at BIGINT NOT NULL,
  updated_at BIGINT NOT NULL,
  deleted_at BIGINT,
  purged_at BIGINT
) WITHOUT ROWID;
CREATE INDEX environments_by_workspace ON environments (workspace_id, id) WHERE deleted_at IS NULL;
CREATE UNIQUE INDEX environments_by_domain ON environments (domain) WHERE domain IS NOT NULL;
CREATE UNIQUE INDEX environments_by_placement ON environments (placement) WHERE placement <> 'own';
CREATE INDEX environments_to_purge ON environments (deleted_at) WHERE deleted_at IS NOT NULL AND purged_at IS NULL;

CREATE TABLE signing_keys (
  id BLOB PRIMARY KEY,
  environment_id BLOB NOT NULL,
  alg TEXT NOT NULL,
  status TEXT NOT NULL,
  public_jwk TEXT NOT NULL,
  created_at BIGINT NOT NULL,
  updated_at BIGINT NOT NULL,
  sealed_private_key BLOB NOT NULL
);
CREATE INDEX signing_keys_by_environment ON signing_keys (environment_id, id);
CREATE INDEX signing_keys_by_status ON signing_keys (status, updated_at);

CREATE TABLE clients (
  id BLOB PRIMARY KEY,
  environment_id BLOB NOT NULL,
  name TEXT NOT NULL,
  kind TEXT NOT NULL,
  settings TEXT NOT NULL,
  created_at BIGINT NOT NULL,
  updated_at BIGINT NOT NULL
) WITHOUT ROWID;
CREATE INDEX clients_by_environment ON clients (environment_id, id);

CREATE TABLE client_secrets (
  id BLOB PRIMARY KEY,
  client_id BLOB NOT NULL,
  environment_id BLOB NOT NULL,
  hint TEXT NOT NULL,
  created_at BIGINT NOT NULL,
  secret_hash BLOB NOT NULL
) WITHOUT ROWID;
CREATE INDEX client_secrets_by_client ON client_secrets (client_id, id);

-- A CORS preflight names no Client, so origins are also found by Environment.
CREATE TABLE client_origins (
  environment_id BLOB NOT NULL,
  origin TEXT NOT NULL,
  direct_auth BOOLEAN NOT NULL,
  client_id BLOB NOT NULL,
  PRIMARY KEY (environment_id, origin, direct_auth, client_id)
) WITHOUT ROWID;
CREATE INDEX client_origins_by_client ON client_origins (client_id);

CREATE TABLE users (
  id BLOB PRIMARY KEY,
  environment_id BLOB NOT NULL,
  subject TEXT NOT NULL,
  email TEXT NOT NULL,
  email_verified BOOLEAN NOT NULL,
  name TEXT,
  disabled BOOLEAN NOT NULL,
  roles TEXT NOT NULL,
  metadata TEXT NOT NULL,
  created_at BIGINT NOT NULL,
  updated_at BIGINT NOT NULL,
  last_sign_in_at BIGINT,
  passkey_offered_at BIGINT
) WITHOUT ROWID;
CREATE INDEX users_by_environment ON users (environment_id, id);
CREATE UNIQUE INDEX users_by_email ON users (environment_id, email);
CREATE UNIQUE INDEX users_by_subject ON users (environment_id, subject);

CREATE TABLE passkeys (
  id BLOB PRIMARY KEY,
  environment_id BLOB NOT NULL,
  user_id BLOB NOT NULL,
  name TEXT NOT NULL,
  provider TEXT,
  backup_eligible BOOLEAN NOT NULL,
  backed_up BOOLEAN NOT NULL,
  created_at BIGINT NOT NULL,
  last_used_at BIGINT,
  credential_id BLOB NOT NULL,
  credential TEXT NOT NULL
) WITHOUT ROWID;
CREATE UNIQUE INDEX passkeys_by_credential ON passkeys (environment_id, credential_id);
CREATE INDEX passkeys_by_user ON passkeys (user_id, id);

CREATE TABLE providers (
  id BLOB PRIMARY KEY,
  environment_id BLOB NOT NULL,
  kind TEXT NOT NULL,
  issuer TEXT NOT NULL,
  settings TEXT NOT NULL,
  created_at BIGINT NOT NULL,
  updated_at BIGINT NOT NULL,
  sealed_secret BLOB NOT NULL
) WITHOUT ROWID;
CREATE INDEX providers_by_environment ON providers (environment_id, id);

CREATE TABLE identities (
  id BLOB PRIMARY KEY,
  user_id BLOB NOT NULL,
  provider_id BLOB NOT NULL,
  subject TEXT NOT NULL,
  email TEXT,
  created_at BIGINT NOT NULL
) WITHOUT ROWID;
CREATE UNIQUE INDEX identities_by_subject ON identities (provider_id, subject);
CREATE INDEX identities_by_user ON identities (user_id, id);

CREATE TABLE sessions (
  id BLOB PRIMARY KEY,
  environment_id BLOB NOT NULL,
  user_id BLOB NOT NULL,
  method TEXT NOT NULL,
  auth_time BIGINT NOT NULL,
  ip TEXT NOT NULL,
  user_agent TEXT,
  created_at BIGINT NOT NULL,
  last_used_at BIGINT NOT NULL,
  expires_at BIGINT NOT NULL
) WITHOUT ROWID;
CREATE INDEX sessions_by_user ON sessions (user_id, id);
CREATE INDEX sessions_by_expiry ON sessions (expires_at);

CREATE TABLE grants (
  id BLOB PRIMARY KEY,
  environment_id BLOB NOT NULL,
  client_id BLOB NOT NULL,
  user_id BLOB NOT NULL,
  session_id BLOB NOT NULL,
  scope TEXT NOT NULL,
  resource TEXT,
  offline BOOLEAN NOT NULL,
  method TEXT NOT NULL,
  auth_time BIGINT NOT NULL,
  exchange TEXT NOT NULL,
  exchanged BOOLEAN NOT NULL,
  serial BIGINT NOT NULL,
  previous_serial BIGINT,
  rotated_at BIGINT NOT NULL,
  created_at BIGINT NOT NULL,
  last_used_at BIGINT NOT NULL,
  expires_at BIGINT NOT NULL
) WITHOUT ROWID;
CREATE INDEX grants_by_user ON grants (user_id, id);
CREATE INDEX grants_by_expiry ON grants (expires_at);

CREATE TABLE revoked_tokens (
  id BLOB PRIMARY KEY
) WITHOUT ROWID;

CREATE TABLE challenges (
  id BLOB PRIMARY KEY,
  environment_id BLOB NOT NULL,
  email TEXT,
  purpose TEXT NOT NULL,
  proof TEXT NOT NULL,
  wrong_guesses BIGINT NOT NULL,
  outcome TEXT,
  expires_at BIGINT NOT NULL
) WITHOUT ROWID;
CREATE INDEX challenges_by_email ON challenges (environment_id, email) WHERE email IS NOT NULL;

-- The exact rate limits. An id is a keyed hash of the rule and what it counts.
CREATE TABLE counters (
  id BLOB PRIMARY KEY,
  count BIGINT NOT NULL,
  expires_at BIGINT NOT NULL
) WITHOUT ROWID;
CREATE INDEX counters_by_expiry ON counters (expires_at);

CREATE TABLE wrong_guesses (
  id BLOB PRIMARY KEY,
  times TEXT NOT NULL,
  expires_at BIGINT NOT NULL
) WITHOUT ROWID;
CREATE INDEX wrong_guesses_by_expiry ON wrong_guesses (expires_at);

-- What each node has counted against the volume limits since its last report.
CREATE TABLE usage_reports (
  id BLOB PRIMARY KEY,
  usage BLOB NOT NULL
);

CREATE TABLE outbox (
  id BLOB PRIMARY KEY,
  sealed_mail BLOB NOT NULL,
  attempts BIGINT NOT NULL,
  run_at BIGINT NOT NULL
) WITHOUT ROWID;
CREATE INDEX outbox_by_time ON outbox (run_at);

CREATE TABLE webhooks (
  id BLOB PRIMARY KEY,
  environment_id BLOB NOT NULL,
  url TEXT NOT NULL,
  events TEXT NOT NULL,
  disabled BOOLEAN NOT NULL,
  created_at BIGINT NOT NULL,
  updated_at BIGINT NOT NULL,
  sealed_secret BLOB NOT NULL
) WITHOUT ROWID;
CREATE INDEX webhooks_by_environment ON webhooks (environment_id, id);

-- Both the queue and the log: a delivery is pending while it has a next attempt.
CREATE TABLE deliveries (
  id BLOB PRIMARY KEY,
  webhook_id BLOB NOT NULL,
  kind TEXT NOT NULL,
  status TEXT NOT NULL,
  payload TEXT NOT NULL,
  attempts BIGINT NOT NULL,
  next_attempt_at BIGINT,
  last_attempt_at BIGINT,
  last_status BIGINT,
  last_error TEXT,
  created_at BIGINT NOT NULL
);
CREATE INDEX deliveries_by_webhook ON deliveries (webhook_id, id);
CREATE INDEX deliveries_pending ON deliveries (webhook_id, next_attempt_at) WHERE next_attempt_at IS NOT NULL;

-- `bucket` is the start of `key_hash`. It keeps the index's entries short.
CREATE TABLE idempotency_records (
  id BLOB PRIMARY KEY,
  bucket BIGINT NOT NULL,
  key_hash BLOB NOT NULL,
  sealed_record BLOB NOT NULL
);
/* Only on PostgreSQL
CREATE INDEX idempotency_records_by_bucket ON idempotency_records (bucket);
-- */
/* Only on SQLite, where idempotency/late_index.rs fills the index.
CREATE TABLE late_index (
  bucket BIGINT NOT NULL,
  id BLOB NOT NULL,
  PRIMARY KEY (bucket, id)
) WITHOUT ROWID;
CREATE TRIGGER late_index_follows_deletes AFTER DELETE ON idempotency_records BEGIN
  DELETE FROM late_index WHERE bucket = OLD.bucket AND id = OLD.id;
END;

CREATE TABLE late_index_marks (
  shelf BIGINT PRIMARY KEY,
  last_filed BLOB NOT NULL
) WITHOUT ROWID;
-- */

CREATE TABLE audit_events (
  id BLOB PRIMARY KEY,
  kind TEXT NOT NULL,
  workspace_id BLOB NOT NULL,
  environment_id BLOB,
  actor_type TEXT NOT NULL,
  actor_id TEXT,
  target_id TEXT,
  user_id BLOB,
  client_id BLOB,
  email TEXT,
  request_id BLOB NOT NULL,
  ip TEXT,
  details TEXT NOT NULL,
  created_at BIGINT NOT NULL
) WITHOUT ROWID;
CREATE INDEX audit_events_by_workspace ON audit_events (workspace_id, id);
CREATE INDEX audit_events_by_kind ON audit_events (workspace_id, kind, id);
CREATE INDEX audit_events_by_request ON audit_events (request_id, id);
CREATE INDEX audit_events_by_environment ON audit_events (environment_id, id) WHERE environment_id IS NOT NULL;
CREATE INDEX audit_events_by_environment_and_kind ON audit_events (environment_id, kind, id) WHERE environment_id IS NOT NULL;
CREATE INDEX audit_events_by_user ON audit_events (user_id, id) WHERE user_id IS NOT NULL;
CREATE INDEX audit_events_by_client ON audit_events (client_id, id) WHERE client_id IS NOT NULL;
CREATE INDEX audit_events_by_email ON audit_events (email, id) WHERE email IS NOT NULL;

-- `owner_id` is the Environment, or else the Workspace; `number` counts within it.
CREATE TABLE request_failures (
  id BLOB PRIMARY KEY,
  owner_id BLOB NOT NULL,
  number BIGINT NOT NULL,
  workspace_id BLOB NOT NULL,
  environment_id BLOB,
  client_id BLOB,
  method TEXT NOT NULL,
  route TEXT NOT NULL,
  status BIGINT NOT NULL,
  code TEXT NOT NULL,
  reason TEXT NOT NULL
) WITHOUT ROWID;
CREATE INDEX request_failures_by_owner ON request_failures (owner_id, number);

-- The console's charts. An id is the Environment, the hour (4 bytes) and what was counted, as text.
CREATE TABLE statistics (
  id BLOB PRIMARY KEY,
  count BIGINT NOT NULL,
  expires_at BIGINT NOT NULL
) WITHOUT ROWID;
CREATE INDEX statistics_by_expiry ON statistics (expires_at);
