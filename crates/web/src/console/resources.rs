//! Everything that the console manages.

use auth_domain::TextEnum;
use auth_domain::crypto::jose::Algorithm;
use auth_domain::entity::api_key::KeyScope;
use auth_domain::entity::audit::EventType;
use auth_domain::entity::client::{ClientType, GrantType};
use auth_domain::entity::environment::Signup;
use auth_domain::entity::member::MemberRole;
use auth_domain::entity::provider::ProviderKind;
use auth_domain::entity::webhook::WebhookEvent;
use auth_service::management::{
    api_keys, audit_events, client_secrets, clients, environments, members, providers, requests, signing_keys,
    user_access, users, webhooks, workspace,
};

use super::forms::Field;
use super::forms::Kind::{Checks, Choice, Environment, Flag, Json, Line, Lines, Number, Secret, Time};
use super::resource::{Action, Resource, read, write};
use super::{guides, support};

const NAME: Field = Field("name", Line);
const EMAIL: Field = Field("email", Line);
const ROLE: Field = Field("role", Choice(MemberRole::words));
const DISABLED: Field = Field("disabled", Flag);
const EVENTS: Field = Field("events", Checks(WebhookEvent::words));

const ENVIRONMENT: &[Field] = &[
    NAME,
    Field("domain", Line),
    Field("signup", Choice(Signup::words)),
    Field("signup_domains", Lines),
    Field("code_length", Number),
    Field("passkey_rp_id", Line),
    Field("apple_app_ids", Lines),
    Field("android_apps", Json),
];
const BRANDING: &[Field] =
    &[Field("branding.display_name", Line), Field("branding.primary_color", Line), Field("branding.logo_url", Line)];
const LIMITS: &[Field] = &[
    Field("rate_limits.otp_start_email", Line),
    Field("rate_limits.otp_start_ip", Line),
    Field("rate_limits.otp_start_environment", Line),
    Field("rate_limits.otp_verify_challenge", Line),
    Field("rate_limits.passkey_verify_credential", Line),
    Field("rate_limits.token_client", Line),
    Field("rate_limits.token_user", Line),
];
const NEW_CLIENT: &[Field] = &[
    NAME,
    Field("type", Choice(ClientType::words)),
    Field("redirect_uris", Lines),
    Field("grant_types", Checks(GrantType::words)),
];
const CLIENT: &[Field] = &[
    NAME,
    Field("redirect_uris", Lines),
    Field("post_logout_redirect_uris", Lines),
    Field("grant_types", Checks(GrantType::words)),
    Field("scopes", Lines),
    Field("audiences", Lines),
    Field("required_role", Line),
    Field("allowed_origins", Lines),
    Field("access_token_ttl", Number),
    Field("access_token_alg", Choice(Algorithm::words)),
    Field("id_token_alg", Choice(Algorithm::words)),
    Field("require_pkce", Flag),
    Field("direct_auth", Flag),
    DISABLED,
];
const NEW_USER: &[Field] = &[
    EMAIL,
    Field("email_verified", Flag),
    NAME,
    Field("roles", Lines),
    Field("subject", Line),
    Field("metadata", Json),
];
const USER: &[Field] =
    &[EMAIL, Field("email_verified", Flag), NAME, Field("roles", Lines), Field("metadata", Json), DISABLED];
const NEW_PROVIDER: &[Field] = &[
    Field("type", Choice(ProviderKind::words)),
    NAME,
    Field("issuer", Line),
    Field("client_id", Line),
    Field("client_secret", Secret),
    Field("authoritative_domains", Lines),
    Field("apple_team_id", Line),
    Field("apple_key_id", Line),
];
const PROVIDER: &[Field] = &[
    NAME,
    Field("client_id", Line),
    Field("client_secret", Secret),
    Field("scopes", Lines),
    Field("authoritative_domains", Lines),
    Field("apple_team_id", Line),
    Field("apple_key_id", Line),
    DISABLED,
];
const NEW_API_KEY: &[Field] =
    &[NAME, Field("scopes", Checks(KeyScope::words)), Field("environment_id", Environment), Field("expires_at", Time)];

pub(super) static RESOURCES: &[Resource] = &[
    Resource {
        parent: None,
        get: Some(read::<workspace::GetWorkspace>),
        item_actions: &[Action::new("edit", &[NAME], write::<workspace::UpdateWorkspace>)],
        ..Resource::new("", "workspaces", "workspace_id", &["name"])
    },
    Resource {
        list: Some(read::<environments::ListEnvironments>),
        get: Some(read::<environments::GetEnvironment>),
        inline: true,
        list_actions: &[Action::new("new", &[NAME], write::<environments::CreateEnvironment>)],
        item_actions: &[
            Action::new("edit", ENVIRONMENT, write::<environments::UpdateEnvironment>),
            Action {
                extras: Some(guides::branding_preview),
                ..Action::new("branding", BRANDING, write::<environments::UpdateEnvironment>)
            },
            Action {
                extras: Some(guides::limits_in_force),
                ..Action::new("limits", LIMITS, write::<environments::UpdateEnvironment>)
            },
            Action::new("delete", &[], write::<environments::DeleteEnvironment>),
        ],
        extras: Some(guides::overview),
        ..Resource::new("workspaces", "environments", "environment_id", &["name", "issuer", "created_at"])
    },
    Resource {
        list: Some(read::<api_keys::ListApiKeys>),
        get: Some(read::<api_keys::GetApiKey>),
        list_actions: &[Action {
            defaults: r#"{"scopes":["read"]}"#,
            ..Action::new("new", NEW_API_KEY, write::<api_keys::CreateApiKey>)
        }],
        item_actions: &[
            Action::new("edit", &[NAME], write::<api_keys::UpdateApiKey>),
            Action::new("delete", &[], write::<api_keys::DeleteApiKey>),
        ],
        ..Resource::new(
            "workspaces",
            "api-keys",
            "key_id",
            &["name", "scopes", "environment_id", "expires_at", "created_at"],
        )
    },
    Resource {
        list: Some(read::<members::ListMembers>),
        get: Some(read::<members::GetMember>),
        list_actions: &[Action {
            defaults: r#"{"role":"viewer"}"#,
            ..Action::new("new", &[EMAIL, ROLE], write::<members::CreateMember>)
        }],
        item_actions: &[
            Action::new("edit", &[ROLE], write::<members::UpdateMember>),
            Action::new("delete", &[], write::<members::DeleteMember>),
        ],
        ..Resource::new("workspaces", "members", "member_id", &["email", "role", "created_at"])
    },
    Resource {
        list: Some(read::<audit_events::ListAuditEvents>),
        get: Some(read::<audit_events::GetAuditEvent>),
        filters: &[
            Field("type", Choice(EventType::words)),
            Field("environment_id", Environment),
            Field("since", Time),
            Field("until", Time),
        ],
        ..Resource::new(
            "workspaces",
            "audit-events",
            "event_id",
            &["type", "created_at", "actor_id", "target_id", "email"],
        )
    },
    Resource {
        get: Some(read::<requests::GetRequest>),
        extras: Some(support::explain_failure),
        ..Resource::new("workspaces", "requests", "request_id", &["request_id"])
    },
    Resource {
        list: Some(read::<clients::ListClients>),
        get: Some(read::<clients::GetClient>),
        list_actions: &[Action {
            defaults: r#"{"redirect_uris":["http://localhost:3000/auth/callback"],"grant_types":["authorization_code","refresh_token"]}"#,
            ..Action::new("new", NEW_CLIENT, write::<clients::CreateClient>)
        }],
        item_actions: &[
            Action::new("edit", CLIENT, write::<clients::UpdateClient>),
            Action::new("delete", &[], write::<clients::DeleteClient>),
        ],
        extras: Some(guides::connect_client),
        ..Resource::new("environments", "clients", "client_id", &["name", "type", "id", "disabled", "created_at"])
    },
    Resource {
        list: Some(read::<client_secrets::ListClientSecrets>),
        inline: true,
        list_actions: &[Action::new("new", &[], write::<client_secrets::CreateClientSecret>)],
        item_actions: &[Action::new("delete", &[], write::<client_secrets::DeleteClientSecret>)],
        ..Resource::new("clients", "secrets", "secret_id", &["hint", "created_at"])
    },
    Resource {
        list: Some(read::<users::ListUsers>),
        get: Some(read::<users::GetUser>),
        filters: &[Field("email_prefix", Line)],
        list_actions: &[Action::new("new", NEW_USER, write::<users::CreateUser>)],
        item_actions: &[
            Action::new("edit", USER, write::<users::UpdateUser>),
            Action::new("delete", &[], write::<users::DeleteUser>),
        ],
        extras: Some(support::user_history),
        ..Resource::new("environments", "users", "user_id", &["email", "name", "roles", "disabled", "last_sign_in_at"])
    },
    Resource {
        list: Some(read::<user_access::ListPasskeys>),
        inline: true,
        item_actions: &[Action::new("delete", &[], write::<user_access::DeletePasskey>)],
        ..Resource::new("users", "passkeys", "passkey_id", &["name", "provider", "created_at", "last_used_at"])
    },
    Resource {
        list: Some(read::<user_access::ListSessions>),
        inline: true,
        item_actions: &[Action::new("delete", &[], write::<user_access::DeleteSession>)],
        ..Resource::new("users", "sessions", "session_id", &["method", "ip", "user_agent", "last_used_at"])
    },
    Resource {
        list: Some(read::<user_access::ListGrants>),
        inline: true,
        item_actions: &[Action::new("delete", &[], write::<user_access::DeleteGrant>)],
        ..Resource::new("users", "grants", "grant_id", &["client_id", "scope", "created_at", "last_used_at"])
    },
    Resource {
        list: Some(read::<user_access::ListIdentities>),
        inline: true,
        item_actions: &[Action::new("delete", &[], write::<user_access::DeleteIdentity>)],
        ..Resource::new("users", "identities", "identity_id", &["provider_id", "email", "created_at"])
    },
    Resource {
        list: Some(read::<providers::ListProviders>),
        get: Some(read::<providers::GetProvider>),
        list_actions: &[Action {
            defaults: r#"{"type":"google"}"#,
            ..Action::new("new", NEW_PROVIDER, write::<providers::CreateProvider>)
        }],
        item_actions: &[
            Action::new("edit", PROVIDER, write::<providers::UpdateProvider>),
            Action::new("delete", &[], write::<providers::DeleteProvider>),
        ],
        ..Resource::new("environments", "providers", "provider_id", &["name", "type", "issuer", "disabled"])
    },
    Resource {
        list: Some(read::<webhooks::ListWebhooks>),
        get: Some(read::<webhooks::GetWebhook>),
        list_actions: &[Action::new("new", &[Field("url", Line), EVENTS], write::<webhooks::CreateWebhook>)],
        item_actions: &[
            Action::new("edit", &[Field("url", Line), EVENTS, DISABLED], write::<webhooks::UpdateWebhook>),
            Action::new("delete", &[], write::<webhooks::DeleteWebhook>),
        ],
        ..Resource::new("environments", "webhooks", "webhook_id", &["url", "events", "disabled"])
    },
    Resource {
        list: Some(read::<webhooks::ListDeliveries>),
        get: Some(read::<webhooks::GetDelivery>),
        inline: true,
        item_actions: &[Action::new("redeliver", &[], write::<webhooks::RedeliverDelivery>)],
        ..Resource::new(
            "webhooks",
            "deliveries",
            "delivery_id",
            &["type", "status", "attempts", "last_error", "created_at"],
        )
    },
    Resource {
        list: Some(read::<signing_keys::ListSigningKeys>),
        get: Some(read::<signing_keys::GetSigningKey>),
        list_actions: &[Action::new("rotate", &[], write::<signing_keys::RotateSigningKeys>)],
        item_actions: &[Action::new("revoke", &[], write::<signing_keys::RevokeSigningKey>)],
        ..Resource::new("environments", "signing-keys", "key_id", &["id", "alg", "status", "updated_at"])
    },
];
