//! GitHub, which has OAuth and a REST API in place of OpenID Connect.

use auth_domain::Result;
use auth_domain::entity::provider::Provider;
use serde_json::{Value, json};

use super::{Trip, failed};

fn site(provider: &Provider) -> &str {
    provider.issuer.trim_end_matches('/')
}

pub(super) fn authorization_endpoint(provider: &Provider) -> String {
    format!("{}/login/oauth/authorize", site(provider))
}

impl Trip<'_> {
    /// What an ID token would say.
    pub(super) async fn github_claims(&self, code: &str) -> Result<Value> {
        let site = site(self.provider());
        // GitHub Enterprise Server has its API under its own host.
        let api =
            if site == "https://github.com" { "https://api.github.com".to_owned() } else { format!("{site}/api/v3") };
        let tokens = self.exchange(&format!("{site}/login/oauth/access_token"), code, &self.secret()?, true).await?;
        let token = Some(tokens["access_token"].as_str().ok_or_else(|| failed("it sent no access token"))?);
        let user = self.get(&format!("{api}/user"), token).await?;
        // Without the scope for addresses, the person types theirs.
        let addresses = self.get(&format!("{api}/user/emails"), token).await.unwrap_or_default();
        let primary = addresses
            .as_array()
            .into_iter()
            .flatten()
            .find(|address| address["primary"] == true)
            .unwrap_or(&Value::Null);
        // The number never changes; a login can pass to someone else.
        let subject = user["id"].as_u64().map(|id| id.to_string());
        Ok(
            json!({ "sub": subject, "name": user["name"], "email": primary["email"], "email_verified": primary["verified"] }),
        )
    }
}
