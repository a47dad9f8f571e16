//! What a browser holds for one Environment, and what it should be given next.

use std::time::Duration;

use auth_domain::crypto::token::TokenKind;
use auth_domain::crypto::{random_bytes, same};
use auth_domain::email::Email;
use auth_domain::id::Id;
use auth_domain::time::days;
use auth_domain::{Code, Result};
use auth_store::sessions;
use data_encoding::BASE64URL_NOPAD;

use super::Person;
use crate::Ctx;

const SESSION: &str = "session";
const DEVICE: &str = "device";

/// The name ends in one random hex digit, so that tabs opened at once rarely overwrite each other's.
const IDENTITY: &str = "browser_";

const COOKIE_LIFETIME: Duration = days(365);
const ADDRESSES_PER_DEVICE: usize = 8;

pub struct Cookie {
    pub name: String,
    pub value: String,
    /// Zero removes it.
    pub max_age: Duration,
}

#[derive(Default)]
pub struct Browser {
    identities: Vec<String>,
    session: Option<String>,
    /// A random id, then a tag for each address that has signed in here.
    device: Vec<[u8; 16]>,
    pub to_set: Vec<Cookie>,
}

impl Browser {
    pub fn receive(&mut self, name: &str, value: &str) {
        match name {
            SESSION => self.session = Some(value.to_owned()),
            DEVICE => self.device = BASE64URL_NOPAD.decode(value.as_bytes()).unwrap_or_default().as_chunks().0.to_vec(),
            _ if name.starts_with(IDENTITY) && self.identities.len() < 16 => self.identities.push(value.to_owned()),
            _ => {}
        }
    }

    pub fn sent_cookies(&self) -> bool {
        !self.identities.is_empty() || self.session.is_some()
    }

    fn set(&mut self, name: &str, value: String, max_age: Duration) {
        self.to_set.push(Cookie { name: name.to_owned(), value, max_age });
    }

    /// A token that only this browser's cookies bear out. It binds flows, and guards forms against CSRF.
    pub fn binding(&mut self, ctx: Ctx<'_>) -> String {
        if self.identities.is_empty() {
            let random = random_bytes::<24>();
            self.identities.push(BASE64URL_NOPAD.encode(&random[1..]));
            self.set(&format!("{IDENTITY}{:x}", random[0] % 16), self.identities[0].clone(), COOKIE_LIFETIME);
        }
        binding_for(ctx, &self.identities[0])
    }

    pub fn is_bound_by(&self, ctx: Ctx<'_>, binding: &str) -> bool {
        self.identities.iter().any(|identity| same(binding_for(ctx, identity).as_bytes(), binding.as_bytes()))
    }

    pub fn check_csrf(&self, ctx: Ctx<'_>, token: &str) -> Result<()> {
        if self.is_bound_by(ctx, token) {
            Ok(())
        } else {
            Err(Code::Forbidden.because("the form's CSRF token does not belong to this browser's cookies"))
        }
    }

    pub async fn person(&self, ctx: Ctx<'_>) -> Result<Option<Person>> {
        let token = self
            .session
            .as_deref()
            .and_then(|token| ctx.app.keyring.read_token(TokenKind::Session, ctx.tenant.id(), token));
        let Some((id, serial)) = token else { return Ok(None) };
        let found = sessions::find_with_user(&mut ctx.read(), ctx.tenant.id(), id, ctx.app.now()).await?;
        Ok(found
            .filter(|(session, _)| session.cookie_serial() == serial)
            .map(|(session, user)| Person { session, user }))
    }

    pub(crate) fn remember(&mut self, ctx: Ctx<'_>, Person { session, user }: &Person) {
        let token =
            ctx.app.keyring.issue_token(TokenKind::Session, ctx.tenant.id(), session.id, session.cookie_serial());
        self.set(SESSION, token, COOKIE_LIFETIME);

        // An allowance of its own is for a browser of the address's proven owner.
        if !user.email_verified {
            return;
        }
        let id = self.device.first().copied().unwrap_or_else(random_bytes);
        let tag = device_tag(ctx, &id, &user.email);
        let others = self.device.iter().skip(1).filter(|other| **other != tag).take(ADDRESSES_PER_DEVICE - 1);
        let device: Vec<u8> = [&id, &tag].into_iter().chain(others).flatten().copied().collect();
        self.set(DEVICE, BASE64URL_NOPAD.encode(&device), COOKIE_LIFETIME);
    }

    pub(crate) fn forget_session(&mut self) {
        if self.session.take().is_some() {
            self.set(SESSION, String::new(), Duration::ZERO);
        }
    }

    /// The device's id, if it has signed in as this address before.
    pub(crate) fn known_to(&self, ctx: Ctx<'_>, email: &Email) -> Option<[u8; 16]> {
        let (id, tags) = self.device.split_first()?;
        let expected = device_tag(ctx, id, email);
        tags.iter().take(ADDRESSES_PER_DEVICE).any(|tag| same(tag, &expected)).then_some(*id)
    }
}

fn binding_for(ctx: Ctx<'_>, identity: &str) -> String {
    BASE64URL_NOPAD.encode(&ctx.app.keyring.tag("browser", &[ctx.tenant.id().as_bytes(), identity.as_bytes()]))
}

fn device_tag(ctx: Ctx<'_>, id: &[u8; 16], email: &Email) -> [u8; 16] {
    ctx.app.keyring.tag("device", &[ctx.tenant.id().as_bytes(), id, email.as_str().as_bytes()])
}
