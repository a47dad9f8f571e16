//! Adding, renaming and removing one's passkeys (WebAuthn section 7.1).

use auth_domain::entity::audit::EventType;
use auth_domain::entity::challenge::Purpose;
use auth_domain::entity::passkey::{self, MAX_PER_USER, Passkey};
use auth_domain::id::{ClientId, Id, PasskeyId};
use auth_domain::input::{Opaque, Text};
use auth_domain::json::JsonObject;
use auth_domain::{Code, Error, Result, input_object};
use auth_store::{Conn, Page, passkeys};
use serde_cbor_2::Value as Cbor;
use webauthn_rs_core::proto::{COSEAlgorithm, RegisterPublicKeyCredential, RegistrationState, UserVerificationPolicy};

use super::Holder;
use crate::audit::Event;
use crate::mail::{self, Mail, MailKind};
use crate::paging::{Listing, Paging};
use crate::sign_in::challenge;
use crate::sign_in::passkey::{self as webauthn, PasskeyChallenge};
use crate::{i18n, people};

/// The AAGUID follows the RP ID's hash, the flags and the counter (WebAuthn section 6.5.1).
const AAGUID_AT: usize = 37;
const MAX_CREDENTIAL_ID_BYTES: usize = 1023;

pub type PasskeyName = Text<100>;

input_object! {
    pub struct NewPasskey {
        challenge_id: Opaque<200>,
        /// The result of `navigator.credentials.create`, as `toJSON` gives it.
        credential: JsonObject,
        /// Default: the provider's name, where it is known.
        name: Option<PasskeyName>,
    }
}

fn parse_id(id: &str) -> Result<PasskeyId> {
    PasskeyId::parse(id).ok_or_else(|| Error::not_found("passkey"))
}

impl Holder<'_> {
    fn client_id(&self) -> Option<ClientId> {
        self.token.as_ref().map(|(_, client)| client.id)
    }

    pub async fn passkeys(&self, paging: &Paging) -> Result<Listing<Passkey>> {
        let rows = passkeys::list(&mut self.ctx.read(), self.user.id, paging.page::<PasskeyId>()?).await?;
        Ok(paging.listing(rows, |passkey| passkey.id))
    }

    pub async fn passkey(&self, id: &str) -> Result<Passkey> {
        passkeys::find(&mut self.ctx.read(), self.user.id, parse_id(id)?)
            .await?
            .ok_or_else(|| Error::not_found("passkey"))
    }

    async fn passkeys_leaving_room(&self, conn: &mut Conn) -> Result<Vec<Passkey>> {
        let existing = passkeys::list(conn, self.user.id, Page::first(MAX_PER_USER)).await?;
        if existing.len() == MAX_PER_USER {
            return Err(Code::InvalidRequest
                .saying(format!("A user can have at most {MAX_PER_USER} passkeys. Remove one first.")));
        }
        Ok(existing)
    }

    pub async fn start_passkey(&self) -> Result<PasskeyChallenge> {
        self.check_fresh()?;
        let (ctx, user) = (self.ctx, &self.user);
        let existing = self.passkeys_leaving_room(&mut ctx.read()).await?;
        let party = webauthn::relying_party(ctx, None);
        let (email, handle) = (user.email.as_str(), webauthn::user_handle(ctx, user.id));
        let builder = party
            .new_challenge_register_builder(&handle, email, user.name.as_deref().unwrap_or(email))
            .map_err(Error::internal)?
            .user_verification_policy(UserVerificationPolicy::Required)
            .require_resident_key(true)
            .credential_algorithms(vec![COSEAlgorithm::ES256, COSEAlgorithm::RS256])
            .exclude_credentials(Some(existing.into_iter().map(|passkey| passkey.credential_id).collect()));
        let (creation, state) = party.generate_challenge_register(builder).map_err(Error::internal)?;
        let purpose = Purpose::AddPasskey { user: user.id, session: self.session, client: self.client_id() };
        webauthn::store_ceremony(ctx, Some(user.email.clone()), purpose, &state, JsonObject::of(&creation.public_key)?)
            .await
    }

    pub async fn add_passkey(&self, body: NewPasskey) -> Result<Passkey> {
        self.check_fresh()?;
        let ctx = self.ctx;
        let challenge = challenge::find_open(ctx, &body.challenge_id).await?;
        let own = (self.user.id, self.session, self.client_id());
        if !matches!(challenge.purpose, Purpose::AddPasskey { user, session, client } if (user, session, client) == own)
        {
            return Err(challenge::not_theirs());
        }
        let verified = self.verify_registration(body, &webauthn::ceremony_state(&challenge)?);

        let (mut tx, user) = self.begin().await?;
        let added = async {
            challenge::use_up(ctx, &mut tx, &challenge).await?;
            let passkey = verified?;
            self.passkeys_leaving_room(&mut tx).await?;
            if !tx.try_insert(&passkey).await? {
                return Err(webauthn::refused("the credential is already registered"));
            }
            let event = Event::on(EventType::PasskeyCreated, passkey.id).user(user.id).client(self.client_id());
            self.author().record(&mut tx, event).await?;
            Ok(passkey)
        }
        .await;
        let Ok(passkey) = added else { return tx.finish_keeping_refusal(added).await };
        mail::commit_with(
            ctx,
            tx,
            Mail::notice(ctx, MailKind::PasskeyAdded, &user.email, user.id, passkey.name.clone()),
        )
        .await?;
        Ok(passkey)
    }

    fn verify_registration(&self, body: NewPasskey, state: &RegistrationState) -> Result<Passkey> {
        let ctx = self.ctx;
        let registration: RegisterPublicKeyCredential = webauthn::read_credential(&body.credential)?;
        let party = webauthn::relying_party(ctx, self.token.as_ref().map(|(_, client)| &client.client));
        let credential = party.register_credential(&registration, state, None).map_err(webauthn::refused_by_library)?;
        if !(1..=MAX_CREDENTIAL_ID_BYTES).contains(&credential.cred_id.len()) {
            return Err(webauthn::refused("the credential id is empty or longer than 1023 bytes"));
        }
        let provider = aaguid(&registration).and_then(passkey::provider_name).map(str::to_owned);
        Ok(Passkey {
            id: ctx.app.new_id(),
            environment_id: ctx.tenant.id(),
            user_id: self.user.id,
            name: body
                .name
                .or(provider.clone())
                .unwrap_or_else(|| i18n::text(ctx.call.locale, "passkey-default-name", None)),
            provider,
            backup_eligible: credential.backup_eligible,
            backed_up: credential.backup_state,
            created_at: ctx.app.now(),
            last_used_at: None,
            credential: serde_json::to_string(&credential)?,
            credential_id: credential.cred_id,
        })
    }

    pub async fn rename_passkey(&self, id: &str, name: String) -> Result<Passkey> {
        let id = parse_id(id)?;
        let (mut tx, user) = self.begin().await?;
        let renamed = async {
            let passkey = Passkey {
                name,
                ..passkeys::find(&mut tx, user.id, id).await?.ok_or_else(|| Error::not_found("passkey"))?
            };
            passkeys::update(&mut tx, &passkey).await?;
            self.author().record(&mut tx, Event::on(EventType::PasskeyUpdated, id).user(user.id)).await?;
            Ok(passkey)
        }
        .await;
        tx.finish(renamed).await
    }

    pub async fn remove_passkey(&self, id: &str) -> Result<()> {
        self.check_fresh()?;
        let id = parse_id(id)?;
        let (mut tx, user) = self.begin().await?;
        let removed = people::delete_passkey(&mut tx, &self.author(), user.id, id).await;
        tx.finish(removed).await
    }
}

/// The library keeps the AAGUID only with an attestation, and we ask for none.
fn aaguid(registration: &RegisterPublicKeyCredential) -> Option<[u8; 16]> {
    let Cbor::Map(object) = serde_cbor_2::from_slice(&registration.response.attestation_object).ok()? else {
        return None;
    };
    let Cbor::Bytes(data) = object.get(&Cbor::Text("authData".to_owned()))? else { return None };
    data.get(AAGUID_AT..)?.first_chunk().copied()
}
