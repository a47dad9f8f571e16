//! Signing in with a passkey (WebAuthn section 7.2).

use auth_domain::crypto::same;
use auth_domain::email::Email;
use auth_domain::entity::audit::EventType;
use auth_domain::entity::challenge::{Challenge, LIFETIME, Proof, Purpose};
use auth_domain::entity::client::Client;
use auth_domain::entity::passkey::Passkey;
use auth_domain::entity::session::SignInMethod;
use auth_domain::id::{ChallengeId, Id, UserId};
use auth_domain::json::JsonObject;
use auth_domain::rate_limit::Rule;
use auth_domain::{Code, Error, Result};
use auth_store::{Tx, passkeys, users};
use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use url::Url;
use webauthn_rs_core::WebauthnCore;
use webauthn_rs_core::error::WebauthnError;
use webauthn_rs_core::proto::{AuthenticationResult, Credential, PublicKeyCredential, UserVerificationPolicy};

use super::{Admitted, Entry, challenge};
use crate::Ctx;
use crate::audit::{Actor, Event};
use crate::limits::exact::{self, Counter};

/// The flags follow the RP ID's hash in the authenticator data (WebAuthn section 6.1).
const FLAGS_AT: usize = 32;
const BACKUP_ELIGIBLE: u8 = 0b1000;

#[derive(Debug, Serialize, JsonSchema)]
pub struct PasskeyChallenge {
    pub challenge_id: ChallengeId,
    /// For `parseRequestOptionsFromJSON` or `parseCreationOptionsFromJSON`.
    pub options: JsonObject,
}

/// Accepts the issuer's origin, and those of the Client that draws its own screen.
pub(crate) fn relying_party(ctx: Ctx<'_>, client: Option<&Client>) -> WebauthnCore {
    let listed = client.into_iter().flat_map(|client| &client.settings.allowed_origins);
    let origins = listed.chain([&ctx.tenant.issuer.origin]).filter_map(|origin| Url::parse(origin).ok()).collect();
    let name = ctx.tenant.environment.display_name();
    WebauthnCore::new_unsafe_experts_only(name, ctx.tenant.passkey_rp_id(), origins, LIFETIME, None, None)
}

/// The same for all of a user's passkeys, and unrelated to the user's id for anyone without our key.
pub(crate) fn user_handle(ctx: Ctx<'_>, user: UserId) -> [u8; 32] {
    ctx.app.keyring.mac("user handle", &[user.as_bytes()])
}

pub(crate) fn refused(reason: impl Into<String>) -> Error {
    Code::InvalidCredential.because(reason.into())
}

pub(crate) fn refused_by_library(error: WebauthnError) -> Error {
    refused(match error {
        WebauthnError::InvalidRPOrigin => {
            "the origin is neither the issuer's nor among the Client's allowed_origins".to_owned()
        }
        WebauthnError::InvalidRPIDHash => "the credential is for another RP ID".to_owned(),
        WebauthnError::UserNotVerified => "the authenticator did no user verification".to_owned(),
        WebauthnError::MismatchedChallenge => "the credential answers another challenge; it may be a replay".to_owned(),
        WebauthnError::AuthenticationFailure => "the signature is wrong".to_owned(),
        other => other.to_string(),
    })
}

/// We ask for no extension, so whatever a browser or password manager reports of them is dropped.
pub(crate) fn read_credential<C: DeserializeOwned>(credential: &JsonObject) -> Result<C> {
    let read = || {
        let mut members: serde_json::Map<String, Value> = serde_json::from_str(credential.as_str())?;
        members.retain(|name, _| name != "clientExtensionResults" && name != "extensions");
        serde_json::from_value(members.into())
    };
    read().map_err(|error| refused(format!("the credential is not in WebAuthn's JSON form: {error}")))
}

pub(crate) fn ceremony_state<S: DeserializeOwned>(challenge: &Challenge) -> Result<S> {
    match &challenge.proof {
        Proof::Passkey { ceremony } => Ok(serde_json::from_str(ceremony)?),
        Proof::EmailCode { .. } | Proof::Upstream => Err(challenge::not_theirs()),
    }
}

pub(crate) async fn store_ceremony(
    ctx: Ctx<'_>,
    email: Option<Email>,
    purpose: Purpose,
    state: &(impl Serialize + Sync),
    options: JsonObject,
) -> Result<PasskeyChallenge> {
    ctx.app.admit_stranger(ctx.call)?;
    let challenge = challenge::new(ctx, email, purpose, Proof::Passkey { ceremony: serde_json::to_string(state)? });
    let mut tx = ctx.begin_single().await?;
    tx.insert(&challenge).await?;
    tx.finish(Ok(PasskeyChallenge { challenge_id: challenge.id, options })).await
}

pub(crate) async fn start(ctx: Ctx<'_>, purpose: Purpose) -> Result<PasskeyChallenge> {
    let party = relying_party(ctx, None);
    let (request, state) = party
        .new_challenge_authenticate_builder(Vec::new(), Some(UserVerificationPolicy::Required))
        .and_then(|builder| party.generate_challenge_authenticate(builder))
        .map_err(Error::internal)?;
    store_ceremony(ctx, None, purpose, &state, JsonObject::of(&request.public_key)?).await
}

/// `client` is the one whose own origins are accepted.
pub(crate) async fn sign_in(
    ctx: Ctx<'_>,
    challenge: &Challenge,
    credential: &JsonObject,
    client: Option<&Client>,
    entry: &Entry<'_>,
) -> Result<Admitted> {
    let state = ceremony_state(challenge)?;
    let assertion: PublicKeyCredential = read_credential(credential)?;
    let passkey = passkeys::find_by_credential(&mut ctx.read(), ctx.tenant.id(), &assertion.raw_id).await?;
    let counters = Vec::from_iter(
        passkey.iter().map(|passkey| Counter::new(ctx, Rule::PasskeyVerifyCredential, passkey.id.as_bytes(), &[])),
    );
    exact::admit(ctx, &counters).await?;

    let verified =
        passkey.ok_or_else(|| refused("no passkey of this Environment has that credential id")).and_then(|passkey| {
            let mut stored = check_claims(ctx, &passkey, &assertion)?;
            // The counter is compared under the user's lock. Eligibility for backup may be gained, which
            // the library refuses when the first such assertion is already backed up.
            stored.counter = 0;
            stored.backup_eligible =
                assertion.response.authenticator_data.get(FLAGS_AT).is_some_and(|flags| flags & BACKUP_ELIGIBLE != 0);
            let result = relying_party(ctx, client).authenticate_single_credential(&assertion, &state, &stored);
            Ok((passkey, result.map_err(refused_by_library)?))
        });

    let mut tx = exact::count(ctx, ctx.begin().await?, &counters).await?;
    let admitted = async {
        challenge::use_up(ctx, &mut tx, challenge).await?;
        let (passkey, result) = verified?;
        let user = users::lock(&mut tx, ctx.tenant.id(), passkey.user_id)
            .await?
            .ok_or_else(|| refused("the user was deleted"))?;
        if user.disabled {
            return Err(refused("the user is disabled"));
        }
        note_use(ctx, &mut tx, &passkey, &result).await?;
        let method = if result.backup_eligible() { SignInMethod::SyncedPasskey } else { SignInMethod::Passkey };
        super::admit(ctx, &mut tx, user, method, entry).await
    }
    .await;
    tx.finish_keeping_refusal(admitted).await
}

/// The checks that the library leaves to us.
fn check_claims(ctx: Ctx<'_>, passkey: &Passkey, assertion: &PublicKeyCredential) -> Result<Credential> {
    let response = &assertion.response;
    if !response.user_handle.as_ref().is_some_and(|handle| same(handle, &user_handle(ctx, passkey.user_id))) {
        return Err(refused("the user handle is missing, or is not that of the passkey's user"));
    }
    if serde_json::from_slice::<Value>(&response.client_data_json).is_ok_and(|data| data["crossOrigin"] == true) {
        return Err(refused("the assertion was made in a frame of another origin"));
    }
    Ok(serde_json::from_str(&passkey.credential)?)
}

async fn note_use(ctx: Ctx<'_>, tx: &mut Tx, passkey: &Passkey, result: &AuthenticationResult) -> Result<()> {
    let mut passkey =
        passkeys::find(tx, passkey.user_id, passkey.id).await?.ok_or_else(|| refused("the passkey was removed"))?;
    let mut stored: Credential = serde_json::from_str(&passkey.credential)?;
    // Synced passkeys report zero every time.
    if stored.counter > 0 && result.counter() <= stored.counter {
        let event = Event::on(EventType::PasskeyCounterRegressed, passkey.id).user(passkey.user_id);
        ctx.author(Actor::System)
            .record(tx, event.detail("stored", stored.counter).detail("presented", result.counter()))
            .await?;
        return Err(refused("the signature counter did not advance; the authenticator may have been cloned"));
    }
    (stored.counter, stored.backup_eligible, stored.backup_state) =
        (result.counter(), result.backup_eligible(), result.backup_state());
    (passkey.backup_eligible, passkey.backed_up) = (stored.backup_eligible, stored.backup_state);
    passkey.last_used_at = Some(ctx.app.now());
    passkey.credential = serde_json::to_string(&stored)?;
    passkeys::update(tx, &passkey).await
}
