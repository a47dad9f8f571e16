// Generated from openapi/management.json by `npm run generate`. Do not edit.

export type ActorType = 'api_key' | 'member' | 'user' | 'client' | 'operator' | 'system';

export type Algorithm = 'RS256' | 'ES256' | 'EdDSA';

/** A credential for the Management API. */
export interface ApiKey {
  created_at: string;
  /** The only Environment that the key reaches, if it is confined. */
  environment_id: string | null;
  expires_at: string | null;
  id: string;
  name: string;
  scopes: KeyScope[];
}

export interface ApiKeyChanges {
  name?: string;
}

export interface ApiKeyList {
  data: ApiKey[];
  /** Null on the last page. */
  next_cursor: string | null;
}

/** A credential for the Management API. */
export interface ApiKeyWithSecret {
  created_at: string;
  /** The only Environment that the key reaches, if it is confined. */
  environment_id: string | null;
  expires_at: string | null;
  id: string;
  name: string;
  scopes: KeyScope[];
  /** Shown only in this answer, and in replays of it. */
  secret: string;
}

/** Who did what. It is written in the transaction of the change that it tells of. */
export interface AuditEvent {
  /** The id of the key, user or Client, or a member's address. */
  actor_id: string | null;
  actor_type: ActorType;
  client_id: string | null;
  created_at: string;
  details: Record<string, unknown>;
  email: string | null;
  environment_id: string | null;
  id: string;
  ip: string | null;
  request_id: string;
  /** The id of the object that it happened to. */
  target_id: string | null;
  type: EventType;
  user_id: string | null;
}

export interface AuditEventList {
  data: AuditEvent[];
  /** Null on the last page. */
  next_cursor: string | null;
}

export interface Branding {
  display_name: string | null;
  logo_url: string | null;
  primary_color: string | null;
}

/** An application. Its `id` is the OAuth `client_id`. */
export interface Client {
  access_token_alg: Algorithm;
  access_token_ttl: number;
  allowed_origins: string[];
  audiences: string[];
  created_at: string;
  direct_auth: boolean;
  disabled: boolean;
  environment_id: string;
  grant_types: GrantType[];
  id: string;
  id_token_alg: Algorithm;
  name: string;
  post_logout_redirect_uris: string[];
  redirect_uris: string[];
  require_pkce: boolean;
  required_role: string | null;
  scopes: string[];
  type: ClientType;
  updated_at: string;
}

export interface ClientChanges {
  /** Default: `RS256`. */
  access_token_alg?: 'RS256' | 'ES256' | 'EdDSA';
  /** In seconds. Default: 900. */
  access_token_ttl?: number;
  /** Origins for CORS and for passkeys; `android:apk-key-hash:…` is one too. */
  allowed_origins?: string[];
  /** The values of `resource` that it may ask for. */
  audiences?: string[];
  /** Whether it may use the Public Authentication API. Default: false. */
  direct_auth?: boolean;
  disabled?: boolean;
  /** Default: `authorization_code` and `refresh_token`. */
  grant_types?: ('authorization_code' | 'refresh_token' | 'client_credentials')[];
  /** Default: `RS256`. */
  id_token_alg?: 'RS256' | 'ES256' | 'EdDSA';
  name?: string;
  post_logout_redirect_uris?: string[];
  /** Matched exactly, but for the port of a loopback one. */
  redirect_uris?: string[];
  /** Only a confidential Client may turn it off. Default: true. */
  require_pkce?: boolean;
  /** Users without this role are turned away. */
  required_role?: string | null;
  /** The scopes that it can be granted. Default: `openid`, `email`, `profile` and `offline_access`. */
  scopes?: string[];
}

export interface ClientList {
  data: Client[];
  /** Null on the last page. */
  next_cursor: string | null;
}

export interface ClientSecret {
  client_id: string;
  created_at: string;
  /** The secret's last four characters, to tell two apart. */
  hint: string;
  id: string;
}

export interface ClientSecretList {
  data: ClientSecret[];
  /** Null on the last page. */
  next_cursor: string | null;
}

export interface ClientSecretWithSecret {
  client_id: string;
  created_at: string;
  /** The secret's last four characters, to tell two apart. */
  hint: string;
  id: string;
  /** Shown only in this answer, and in replays of it. */
  secret: string;
}

export type ClientType = 'confidential' | 'public';

/** An application. Its `id` is the OAuth `client_id`. */
export interface CreatedClient {
  access_token_alg: Algorithm;
  access_token_ttl: number;
  allowed_origins: string[];
  audiences: string[];
  created_at: string;
  direct_auth: boolean;
  disabled: boolean;
  environment_id: string;
  grant_types: GrantType[];
  id: string;
  id_token_alg: Algorithm;
  name: string;
  post_logout_redirect_uris: string[];
  redirect_uris: string[];
  require_pkce: boolean;
  required_role: string | null;
  scopes: string[];
  /** A confidential Client's secret, shown only in this answer and in replays of it. */
  secret?: string | null;
  type: ClientType;
  updated_at: string;
}

/** One event on its way to one webhook. Its `id` is the `webhook-id` header of every attempt. */
export interface Delivery {
  attempts: number;
  created_at: string;
  id: string;
  last_attempt_at: string | null;
  last_error: string | null;
  /** The HTTP status of the receiver's last answer. */
  last_status: number | null;
  next_attempt_at: string | null;
  /** The request's body. */
  payload: Record<string, unknown>;
  status: DeliveryStatus;
  type: WebhookEvent;
  webhook_id: string;
}

export interface DeliveryList {
  data: Delivery[];
  /** Null on the last page. */
  next_cursor: string | null;
}

export type DeliveryStatus = 'pending' | 'delivered' | 'failed';

export type Empty = Record<string, never>;

/** One OIDC issuer, with its own signing keys, users and Clients. */
export interface Environment {
  android_apps: {
    package_name: string;
    sha256_cert_fingerprints: string[];
  }[];
  apple_app_ids: string[];
  branding: Branding;
  code_length: number;
  created_at: string;
  domain: string | null;
  id: string;
  issuer: string;
  name: string;
  passkey_rp_id: string | null;
  /** Limits that take the place of the defaults, by rule. */
  rate_limits: Record<string, string>;
  signup: Signup;
  signup_domains: string[];
  updated_at: string;
}

export interface EnvironmentChanges {
  /** Android apps that may use the domain's passkeys. */
  android_apps?: {
    package_name: string;
    sha256_cert_fingerprints: string[];
  }[];
  /** iOS and macOS apps that may use the domain's passkeys, as `TEAMID.bundle.id`. */
  apple_app_ids?: string[];
  /** Only the members given are changed; null clears one. */
  branding?: {
    /** The name on pages and in mail. Default: the Environment's name. */
    display_name?: string | null;
    logo_url?: string | null;
    /** The colour of buttons, as #rrggbb. */
    primary_color?: string | null;
  };
  /** Digits in an email code. Default: 8. */
  code_length?: 6 | 8;
  /** A host that the operator allows. The issuer becomes `https://{domain}`. */
  domain?: string | null;
  name?: string;
  /** Default: the issuer's host. It is frozen once a passkey exists. */
  passkey_rp_id?: string | null;
  /** Limits tighter than the operator's, as `count/seconds`. Replaced whole. */
  rate_limits?: {
    otp_start_email?: string | null;
    otp_start_environment?: string | null;
    otp_start_ip?: string | null;
    otp_verify_challenge?: string | number | null;
    passkey_verify_credential?: string | null;
    token_client?: string | null;
    token_user?: string | null;
  };
  /** Whether a first sign-in creates the user. Default: `open`. */
  signup?: 'open' | 'closed';
  /** The only mail domains that may sign up; empty for any. */
  signup_domains?: string[];
}

export interface EnvironmentList {
  data: Environment[];
  /** Null on the last page. */
  next_cursor: string | null;
}

export type EventType =
  | 'workspace.created'
  | 'workspace.updated'
  | 'api_key.created'
  | 'api_key.updated'
  | 'api_key.deleted'
  | 'environment.created'
  | 'environment.updated'
  | 'environment.deleted'
  | 'client.created'
  | 'client.updated'
  | 'client.deleted'
  | 'client_secret.created'
  | 'client_secret.deleted'
  | 'signing_key.rotated'
  | 'signing_key.revoked'
  | 'user.created'
  | 'user.updated'
  | 'user.deleted'
  | 'user.signed_in'
  | 'users.imported'
  | 'identity.linked'
  | 'identity.unlinked'
  | 'session.revoked'
  | 'grant.revoked'
  | 'passkey.created'
  | 'passkey.updated'
  | 'passkey.deleted'
  | 'passkey.counter_regressed'
  | 'provider.created'
  | 'provider.updated'
  | 'provider.deleted'
  | 'webhook.created'
  | 'webhook.updated'
  | 'webhook.deleted'
  | 'webhook.redelivered'
  | 'member.created'
  | 'member.updated'
  | 'member.deleted'
  | 'mail.delivered'
  | 'mail.failed'
  | 'mail.withheld';

export interface FieldError {
  detail: string;
  /** A JSON Pointer into the request's body. */
  pointer: string;
}

/** A person's sign-in to one Client: first an authorization code, then the tokens that came of it. */
export interface Grant {
  auth_time: string;
  client_id: string;
  created_at: string;
  expires_at: string;
  id: string;
  /** Accurate to an hour. */
  last_used_at: string;
  method: SignInMethod;
  /** Whether it outlives a sign-out. */
  offline: boolean;
  resource: string | null;
  /** Distinct scope names, separated by single spaces. */
  scope: string;
  session_id: string;
  user_id: string;
}

export interface GrantList {
  data: Grant[];
  /** Null on the last page. */
  next_cursor: string | null;
}

export type GrantType = 'authorization_code' | 'refresh_token' | 'client_credentials';

/** A user's account at an upstream provider. */
export interface Identity {
  created_at: string;
  /** What the provider gave as the address when the account was linked. */
  email: string | null;
  id: string;
  provider_id: string;
  /** The provider's own id for the person. */
  subject: string;
  user_id: string;
}

export interface IdentityList {
  data: Identity[];
  /** Null on the last page. */
  next_cursor: string | null;
}

export interface ImportResult {
  created: number;
  existing: number;
  failed: number;
  /** One for each row, in order. */
  results: RowResult[];
}

/** `write` includes `read`. */
export type KeyScope = 'read' | 'write';

export type KeyStatus = 'next' | 'active' | 'retired' | 'revoked';

/** Someone who may open a Workspace in the console, by proving this address. */
export interface Member {
  created_at: string;
  email: string;
  id: string;
  role: MemberRole;
}

export interface MemberChanges {
  role?: 'owner' | 'viewer';
}

export interface MemberList {
  data: Member[];
  /** Null on the last page. */
  next_cursor: string | null;
}

export type MemberRole = 'owner' | 'viewer';

export interface NewApiKey {
  /** Confines the key to one Environment. */
  environment_id?: string | null;
  expires_at?: string | null;
  name: string;
  /** `read`, or `write`, which includes it. */
  scopes: ('read' | 'write')[];
}

export interface NewClient {
  /** Default: `RS256`. */
  access_token_alg?: 'RS256' | 'ES256' | 'EdDSA';
  /** In seconds. Default: 900. */
  access_token_ttl?: number;
  /** Origins for CORS and for passkeys; `android:apk-key-hash:…` is one too. */
  allowed_origins?: string[];
  /** The values of `resource` that it may ask for. */
  audiences?: string[];
  /** Whether it may use the Public Authentication API. Default: false. */
  direct_auth?: boolean;
  disabled?: boolean;
  /** Default: `authorization_code` and `refresh_token`. */
  grant_types?: ('authorization_code' | 'refresh_token' | 'client_credentials')[];
  /** Default: `RS256`. */
  id_token_alg?: 'RS256' | 'ES256' | 'EdDSA';
  name: string;
  post_logout_redirect_uris?: string[];
  /** Matched exactly, but for the port of a loopback one. */
  redirect_uris?: string[];
  /** Only a confidential Client may turn it off. Default: true. */
  require_pkce?: boolean;
  /** Users without this role are turned away. */
  required_role?: string | null;
  /** The scopes that it can be granted. Default: `openid`, `email`, `profile` and `offline_access`. */
  scopes?: string[];
  /** `confidential` if it can keep a secret. It cannot be changed. */
  type: 'confidential' | 'public';
}

export interface NewEnvironment {
  /** Android apps that may use the domain's passkeys. */
  android_apps?: {
    package_name: string;
    sha256_cert_fingerprints: string[];
  }[];
  /** iOS and macOS apps that may use the domain's passkeys, as `TEAMID.bundle.id`. */
  apple_app_ids?: string[];
  /** Only the members given are changed; null clears one. */
  branding?: {
    /** The name on pages and in mail. Default: the Environment's name. */
    display_name?: string | null;
    logo_url?: string | null;
    /** The colour of buttons, as #rrggbb. */
    primary_color?: string | null;
  };
  /** Digits in an email code. Default: 8. */
  code_length?: 6 | 8;
  /** A host that the operator allows. The issuer becomes `https://{domain}`. */
  domain?: string | null;
  name: string;
  /** Default: the issuer's host. It is frozen once a passkey exists. */
  passkey_rp_id?: string | null;
  /** Limits tighter than the operator's, as `count/seconds`. Replaced whole. */
  rate_limits?: {
    otp_start_email?: string | null;
    otp_start_environment?: string | null;
    otp_start_ip?: string | null;
    otp_verify_challenge?: string | number | null;
    passkey_verify_credential?: string | null;
    token_client?: string | null;
    token_user?: string | null;
  };
  /** Whether a first sign-in creates the user. Default: `open`. */
  signup?: 'open' | 'closed';
  /** The only mail domains that may sign up; empty for any. */
  signup_domains?: string[];
}

export interface NewMember {
  email: string;
  /** An `owner` can change everything; a `viewer` can only look. */
  role: 'owner' | 'viewer';
}

export interface NewProvider {
  apple_key_id?: string | null;
  apple_team_id?: string | null;
  /** Mail domains that the provider runs, so that its `email_verified` proves an address there. Any other address is proved by our own code. */
  authoritative_domains?: string[];
  client_id: string;
  /** For Apple, the text of the .p8 key. It is stored encrypted, and never shown. */
  client_secret: string;
  disabled?: boolean;
  /** Required for `oidc`; for a preset, another tenant or host than the usual. It cannot be changed. */
  issuer?: string;
  /** The button says "Continue with" this. Default: the preset's name. */
  name?: string;
  /** Default: what the preset needs for an address and a name. */
  scopes?: string[];
  /** A preset, or `oidc` for any other provider. It cannot be changed. */
  type: 'oidc' | 'google' | 'microsoft' | 'apple' | 'github' | 'line';
}

export interface NewUser {
  /** Disabling ends the user's sessions and grants. */
  disabled?: boolean;
  email: string;
  /** While false, the first code that proves the address removes the user's passkeys, linked accounts and sign-ins. Default: false. */
  email_verified?: boolean;
  /** Any JSON object, never put in tokens. Replaced whole. */
  metadata?: Record<string, unknown>;
  name?: string | null;
  /** The `roles` claim. */
  roles?: string[];
  /** The `sub` claim: unique in the Environment, and fixed. Default: the user's id. */
  subject?: string;
}

export interface NewWebhook {
  /** A disabled webhook hears of nothing. Default: false. */
  disabled?: boolean;
  events: (
    | 'user.created'
    | 'user.updated'
    | 'user.deleted'
    | 'user.signed_in'
    | 'session.revoked'
    | 'grant.revoked'
    | 'passkey.created'
    | 'passkey.deleted'
  )[];
  /** An https URL on a public address, unless the operator allows its network. */
  url: string;
}

export interface Passkey {
  backed_up: boolean;
  backup_eligible: boolean;
  created_at: string;
  id: string;
  last_used_at: string | null;
  name: string;
  /** The password manager or platform that holds it, by the authenticator's own unverified word. */
  provider: string | null;
  user_id: string;
}

export interface PasskeyList {
  data: Passkey[];
  /** Null on the last page. */
  next_cursor: string | null;
}

/** An error of the Management API or the Public Authentication API. */
export interface Problem {
  /** The stable key to branch on. */
  code:
    | 'invalid_request'
    | 'invalid_client'
    | 'invalid_code'
    | 'invalid_challenge'
    | 'invalid_credential'
    | 'unauthorized'
    | 'forbidden'
    | 'reauthentication_required'
    | 'not_found'
    | 'method_not_allowed'
    | 'idempotency_key_conflict'
    | 'already_exists'
    | 'payload_too_large'
    | 'unsupported_media_type'
    | 'rate_limited'
    | 'internal_error'
    | 'service_unavailable';
  detail?: string | null;
  errors?: FieldError[];
  request_id: string;
  /** The same number as the Retry-After header of a 429. */
  retry_after_seconds?: number | null;
  status: number;
  /** The status's reason phrase. */
  title: string;
  /** A page about this error. */
  type: string;
}

/** Another service that people can sign in with. */
export interface Provider {
  apple_key_id: string | null;
  apple_team_id: string | null;
  authoritative_domains: string[];
  client_id: string;
  created_at: string;
  disabled: boolean;
  environment_id: string;
  id: string;
  issuer: string;
  name: string;
  /** Register this with the provider. */
  redirect_uri: string;
  scopes: string[];
  type: ProviderKind;
  updated_at: string;
}

export interface ProviderChanges {
  apple_key_id?: string | null;
  apple_team_id?: string | null;
  /** Mail domains that the provider runs, so that its `email_verified` proves an address there. Any other address is proved by our own code. */
  authoritative_domains?: string[];
  client_id?: string;
  client_secret?: string;
  disabled?: boolean;
  /** The button says "Continue with" this. Default: the preset's name. */
  name?: string;
  /** Default: what the preset needs for an address and a name. */
  scopes?: string[];
}

export type ProviderKind = 'oidc' | 'google' | 'microsoft' | 'apple' | 'github' | 'line';

export interface ProviderList {
  data: Provider[];
  /** Null on the last page. */
  next_cursor: string | null;
}

/** Why a request failed. */
export interface RequestFailure {
  client_id: string | null;
  /** The `code` or OAuth `error` that the caller got. */
  code: string;
  created_at: string;
  environment_id: string | null;
  id: string;
  method: string;
  /** The precise cause, which the caller may not have been told. */
  reason: string;
  request_id: string;
  /** The path template. */
  route: string;
  status: number;
}

export interface RowResult {
  /** The fields in which a user who was already there differs from the row. */
  differences: string[];
  /** Why the row failed, by pointers into the row. */
  errors: FieldError[];
  status: RowStatus;
  user_id: string | null;
}

export type RowStatus = 'created' | 'existing' | 'failed';

/** One browser's or one app's sign-in. */
export interface Session {
  auth_time: string;
  created_at: string;
  expires_at: string;
  id: string;
  ip: string;
  /** Accurate to an hour. */
  last_used_at: string;
  method: SignInMethod;
  user_agent: string | null;
  user_id: string;
}

export interface SessionList {
  data: Session[];
  /** Null on the last page. */
  next_cursor: string | null;
}

export type SignInMethod = 'email_code' | 'passkey' | 'synced_passkey' | 'upstream';

/** A key that signs an Environment's tokens. Its `id` is the `kid`. */
export interface SigningKey {
  alg: Algorithm;
  created_at: string;
  id: string;
  public_jwk: Record<string, unknown>;
  status: KeyStatus;
  /** When it got its present status. */
  updated_at: string;
}

export interface SigningKeyList {
  data: SigningKey[];
  /** Null on the last page. */
  next_cursor: string | null;
}

export type Signup = 'open' | 'closed';

/** A person with an account in one Environment. */
export interface User {
  created_at: string;
  disabled: boolean;
  email: string;
  email_verified: boolean;
  environment_id: string;
  id: string;
  last_sign_in_at: string | null;
  metadata: Record<string, unknown>;
  name: string | null;
  roles: string[];
  /** The `sub` claim. */
  subject: string;
  updated_at: string;
}

export interface UserChanges {
  /** Disabling ends the user's sessions and grants. */
  disabled?: boolean;
  /** A new address clears `email_verified`, unless that is given too, and ends open challenges. */
  email?: string;
  /** While false, the first code that proves the address removes the user's passkeys, linked accounts and sign-ins. Default: false. */
  email_verified?: boolean;
  /** Any JSON object, never put in tokens. Replaced whole. */
  metadata?: Record<string, unknown>;
  name?: string | null;
  /** The `roles` claim. */
  roles?: string[];
}

export interface UserImport {
  /** Give each user's id in the old system as `subject`, and apps keep their data. */
  users: {
    created_at?: string;
    /** Disabling ends the user's sessions and grants. */
    disabled?: boolean;
    email: string;
    /** While false, the first code that proves the address removes the user's passkeys, linked accounts and sign-ins. Default: false. */
    email_verified?: boolean;
    last_sign_in_at?: string | null;
    /** Any JSON object, never put in tokens. Replaced whole. */
    metadata?: Record<string, unknown>;
    name?: string | null;
    /** The `roles` claim. */
    roles?: string[];
    /** The `sub` claim: unique in the Environment, and fixed. Default: the user's id. */
    subject?: string;
    updated_at?: string;
  }[];
}

export interface UserList {
  data: User[];
  /** Null on the last page. */
  next_cursor: string | null;
}

export interface Webhook {
  created_at: string;
  disabled: boolean;
  environment_id: string;
  events: WebhookEvent[];
  id: string;
  updated_at: string;
  url: string;
}

export interface WebhookChanges {
  disabled?: boolean;
  events?: (
    | 'user.created'
    | 'user.updated'
    | 'user.deleted'
    | 'user.signed_in'
    | 'session.revoked'
    | 'grant.revoked'
    | 'passkey.created'
    | 'passkey.deleted'
  )[];
  url?: string;
}

/** The audit events that a webhook can hear of. */
export type WebhookEvent =
  | 'user.created'
  | 'user.updated'
  | 'user.deleted'
  | 'user.signed_in'
  | 'session.revoked'
  | 'grant.revoked'
  | 'passkey.created'
  | 'passkey.deleted';

export interface WebhookList {
  data: Webhook[];
  /** Null on the last page. */
  next_cursor: string | null;
}

export interface WebhookWithSecret {
  created_at: string;
  disabled: boolean;
  environment_id: string;
  events: WebhookEvent[];
  id: string;
  /** Shown only in this answer, and in replays of it. */
  secret: string;
  updated_at: string;
  url: string;
}

/** The owner of API keys and Environments. */
export interface Workspace {
  created_at: string;
  id: string;
  name: string;
}

export interface WorkspaceChanges {
  name?: string;
}

export interface ListApiKeysQuery {
  /** The `next_cursor` of the page before, with the same filters. */
  cursor?: string;
  /** How many items a page has at most. */
  limit?: number;
}

export interface ListAuditEventsQuery {
  client_id?: string;
  /** The `next_cursor` of the page before, with the same filters. */
  cursor?: string;
  /** Mail to this address, and its removal from a user. */
  email?: string;
  environment_id?: string;
  /** How many items a page has at most. */
  limit?: number;
  request_id?: string;
  /** At this time or later. */
  since?: string | Date;
  type?:
    | 'workspace.created'
    | 'workspace.updated'
    | 'api_key.created'
    | 'api_key.updated'
    | 'api_key.deleted'
    | 'environment.created'
    | 'environment.updated'
    | 'environment.deleted'
    | 'client.created'
    | 'client.updated'
    | 'client.deleted'
    | 'client_secret.created'
    | 'client_secret.deleted'
    | 'signing_key.rotated'
    | 'signing_key.revoked'
    | 'user.created'
    | 'user.updated'
    | 'user.deleted'
    | 'user.signed_in'
    | 'users.imported'
    | 'identity.linked'
    | 'identity.unlinked'
    | 'session.revoked'
    | 'grant.revoked'
    | 'passkey.created'
    | 'passkey.updated'
    | 'passkey.deleted'
    | 'passkey.counter_regressed'
    | 'provider.created'
    | 'provider.updated'
    | 'provider.deleted'
    | 'webhook.created'
    | 'webhook.updated'
    | 'webhook.deleted'
    | 'webhook.redelivered'
    | 'member.created'
    | 'member.updated'
    | 'member.deleted'
    | 'mail.delivered'
    | 'mail.failed'
    | 'mail.withheld';
  /** Before this time. */
  until?: string | Date;
  user_id?: string;
}

export interface ListEnvironmentsQuery {
  /** The `next_cursor` of the page before, with the same filters. */
  cursor?: string;
  /** How many items a page has at most. */
  limit?: number;
}

export interface ListClientsQuery {
  /** The `next_cursor` of the page before, with the same filters. */
  cursor?: string;
  /** How many items a page has at most. */
  limit?: number;
}

export interface ListClientSecretsQuery {
  /** The `next_cursor` of the page before, with the same filters. */
  cursor?: string;
  /** How many items a page has at most. */
  limit?: number;
}

export interface ListProvidersQuery {
  /** The `next_cursor` of the page before, with the same filters. */
  cursor?: string;
  /** How many items a page has at most. */
  limit?: number;
}

export interface ListSigningKeysQuery {
  /** The `next_cursor` of the page before, with the same filters. */
  cursor?: string;
  /** How many items a page has at most. */
  limit?: number;
}

export interface ListUsersQuery {
  /** The `next_cursor` of the page before, with the same filters. */
  cursor?: string;
  /** Exactly this address. */
  email?: string;
  /** Addresses that start with this, in their order. */
  email_prefix?: string;
  /** How many items a page has at most. */
  limit?: number;
  /** Exactly this subject. */
  subject?: string;
}

export interface ListGrantsQuery {
  /** The `next_cursor` of the page before, with the same filters. */
  cursor?: string;
  /** How many items a page has at most. */
  limit?: number;
}

export interface ListIdentitiesQuery {
  /** The `next_cursor` of the page before, with the same filters. */
  cursor?: string;
  /** How many items a page has at most. */
  limit?: number;
}

export interface ListPasskeysQuery {
  /** The `next_cursor` of the page before, with the same filters. */
  cursor?: string;
  /** How many items a page has at most. */
  limit?: number;
}

export interface ListSessionsQuery {
  /** The `next_cursor` of the page before, with the same filters. */
  cursor?: string;
  /** How many items a page has at most. */
  limit?: number;
}

export interface ListWebhooksQuery {
  /** The `next_cursor` of the page before, with the same filters. */
  cursor?: string;
  /** How many items a page has at most. */
  limit?: number;
}

export interface ListDeliveriesQuery {
  /** The `next_cursor` of the page before, with the same filters. */
  cursor?: string;
  /** How many items a page has at most. */
  limit?: number;
}

export interface ListMembersQuery {
  /** The `next_cursor` of the page before, with the same filters. */
  cursor?: string;
  /** How many items a page has at most. */
  limit?: number;
}
