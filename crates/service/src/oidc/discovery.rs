//! What an issuer publishes about itself. Only what works whole is listed: clients use all of it.

use auth_domain::crypto::jose::Algorithm;
use auth_domain::entity::client::GrantType;
use auth_domain::json::JsonObject;
use auth_domain::locale::Locale;
use auth_domain::{Result, TextEnum, scope};
use auth_store::clients;
use serde_json::{Value, json};

use crate::Ctx;
use crate::tenant::Tenant;

pub fn metadata(tenant: &Tenant) -> &str {
    tenant.discovery.get_or_init(|| {
        let issuer = &tenant.issuer.url;
        let at = |path: &str| format!("{issuer}{path}");
        let any_client = ["client_secret_basic", "client_secret_post", "none"];
        let document = json!({
            "issuer": issuer,
            "authorization_endpoint": at("/oauth2/authorize"),
            "token_endpoint": at("/oauth2/token"),
            "userinfo_endpoint": at("/oauth2/userinfo"),
            "revocation_endpoint": at("/oauth2/revoke"),
            "introspection_endpoint": at("/oauth2/introspect"),
            "end_session_endpoint": at("/oauth2/logout"),
            "jwks_uri": at("/.well-known/jwks.json"),
            "scopes_supported": [scope::OPENID, scope::EMAIL, scope::PROFILE, scope::OFFLINE_ACCESS, scope::GROUPS],
            "response_types_supported": ["code"],
            "response_modes_supported": ["query", "form_post"],
            "grant_types_supported": GrantType::words(),
            "subject_types_supported": ["public"],
            "id_token_signing_alg_values_supported": Algorithm::words(),
            "token_endpoint_auth_methods_supported": any_client,
            "revocation_endpoint_auth_methods_supported": any_client,
            "introspection_endpoint_auth_methods_supported": any_client[..2],
            "code_challenge_methods_supported": ["S256"],
            "prompt_values_supported": ["none", "login", "select_account"],
            "claims_supported": [
                "iss", "sub", "aud", "exp", "iat", "auth_time", "nonce", "amr", "sid", "email", "email_verified", "name",
                "updated_at", "roles", "groups",
            ],
            "ui_locales_supported": Locale::words(),
            "authorization_response_iss_parameter_supported": true,
            "claims_parameter_supported": false,
            "request_parameter_supported": false,
            "request_uri_parameter_supported": false,
        });
        document.to_string()
    })
}

pub fn key_set(ctx: Ctx<'_>) -> String {
    let keys: Vec<&str> = ctx.tenant.published_keys(ctx.app.now()).map(JsonObject::as_str).collect();
    format!(r#"{{"keys":[{}]}}"#, keys.join(","))
}

/// WebAuthn's related origins: the pages that may use this host as their RP ID.
pub async fn related_origins(ctx: Ctx<'_>) -> Result<Value> {
    let mut origins = clients::direct_auth_origins(&mut ctx.read(), ctx.tenant.id()).await?;
    origins.retain(|origin| *origin != ctx.tenant.issuer.origin);
    origins.insert(0, ctx.tenant.issuer.origin.clone());
    Ok(json!({ "origins": origins }))
}

pub fn apple_association(tenant: &Tenant) -> Value {
    json!({ "webcredentials": { "apps": tenant.environment.settings.apple_app_ids } })
}

/// Apps get the host's credentials but not its links, which would let them catch the login pages.
pub fn android_association(tenant: &Tenant) -> Value {
    let statements = tenant.environment.settings.android_apps.iter().map(|app| {
        json!({
            "relation": ["delegate_permission/common.get_login_creds"],
            "target": {
                "namespace": "android_app",
                "package_name": app.package_name,
                "sha256_cert_fingerprints": app.sha256_cert_fingerprints,
            },
        })
    });
    statements.collect()
}
