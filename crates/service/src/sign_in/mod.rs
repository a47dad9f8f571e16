//! Signing in. The Hosted Login and the Public Authentication API are two fronts on the same
//! challenges, and both end here: in a session and an authorization code.

pub mod browser;
pub(crate) mod challenge;
pub mod direct;
pub mod email_code;
pub mod flow;
pub mod hosted;
pub mod passkey;
pub mod via_provider;

use std::net::IpAddr;

use auth_domain::email::Email;
use auth_domain::entity::audit::EventType;
use auth_domain::entity::challenge::Outcome;
use auth_domain::entity::client::Client;
use auth_domain::entity::grant::{Authorization, CODE_LIFETIME, Grant};
use auth_domain::entity::session::{self, Session, SignInMethod, TOUCH_INTERVAL};
use auth_domain::entity::user::User;
use auth_domain::id::{GrantId, SessionId};
use auth_domain::time::{Timestamp, days};
use auth_domain::{Code, Error, Result, TextEnum, scope};
use auth_store::{Page, Tx, members, passkeys, sessions, users};

use crate::Ctx;
use crate::audit::{Actor, Event};
use crate::people::{self, Ending};
use crate::statistics::Measure;
use crate::upstream::Arrival;

const PASSKEY_OFFER_EVERY: std::time::Duration = days(30);

/// Someone whose browser has a live session.
pub struct Person {
    pub session: Session,
    pub user: User,
}

/// The Client that a sign-in is for.
#[derive(Clone, Copy)]
pub(crate) struct Request<'a> {
    pub client: &'a Client,
    pub authorization: &'a Authorization,
    pub expected_subject: Option<&'a str>,
}

impl Request<'_> {
    fn check_admits(&self, user: &User) -> Result<()> {
        if self.expected_subject.is_some_and(|subject| subject != user.subject) {
            return Err(Code::LoginRequired.saying("Someone other than the id_token_hint's subject signed in."));
        }
        self.client.check_admits(user)
    }
}

/// The circumstances of a sign-in, whatever its proof.
pub(crate) struct Entry<'a> {
    pub request: Option<Request<'a>>,
    /// The session that the browser already has.
    pub previous: Option<&'a Session>,
    pub ip: Option<IpAddr>,
    pub may_offer_passkey: bool,
    /// An upstream account that joins the user once an address is proved.
    pub arrival: Option<&'a Arrival>,
}

pub(crate) enum Next {
    Code(GrantId),
    /// The person is signed in, but not to this Client.
    Refused(Error),
    /// The code, which lives a minute, is issued once the offer is answered.
    OfferPasskey,
    Nothing,
}

pub(crate) struct Admitted {
    pub person: Person,
    pub next: Next,
}

impl Admitted {
    pub fn outcome(&self) -> Outcome {
        let grant = if let Next::Code(grant) = self.next { Some(grant) } else { None };
        Outcome { session: Some(self.person.session.id), grant, at: self.person.session.auth_time }
    }
}

/// Why this address cannot sign in. Callers are never told, or they would learn who has an account.
pub(crate) async fn obstacle(
    ctx: Ctx<'_>,
    tx: &mut Tx,
    user: Option<&User>,
    email: &Email,
) -> Result<Option<&'static str>> {
    if ctx.tenant.is_console() {
        return Ok((!members::exists(tx, email).await?).then_some("the address is no member of any Workspace"));
    }
    Ok(match user {
        Some(user) => user.disabled.then_some("the user is disabled"),
        None => ctx.tenant.environment.refuses_signup(email),
    })
}

/// The owner of an address that was just proved, made now if `found` is none.
pub(crate) async fn owner_of_proved(
    ctx: Ctx<'_>,
    tx: &mut Tx,
    found: Option<User>,
    email: &Email,
    arrival: Option<&Arrival>,
) -> Result<User> {
    let is_new_user = found.is_none();
    let user = match found {
        Some(user) => user,
        None => sign_up(ctx, tx, email, arrival.and_then(|arrival| arrival.name.clone())).await?,
    };
    let user = people::prove_address(tx, &ctx.author(Actor::User(user.id)), user).await?;
    if let Some(arrival) = arrival {
        arrival.link(ctx, tx, &user, is_new_user).await?;
    }
    Ok(user)
}

async fn sign_up(ctx: Ctx<'_>, tx: &mut Tx, email: &Email, name: Option<String>) -> Result<User> {
    let user = User {
        email_verified: true,
        name,
        ..User::new(ctx.app.new_id(), ctx.tenant.id(), email.clone(), ctx.app.now())
    };
    match people::create(tx, &ctx.author(Actor::User(user.id)), &user).await {
        Ok(()) => Ok(user),
        Err(error) if error.is_fault() => Err(error),
        // Another request made the user first.
        Err(_) => users::lock_by_email(tx, ctx.tenant.id(), email)
            .await?
            .filter(|user| !user.disabled)
            .ok_or_else(|| Error::unavailable("the user changed during the sign-in")),
    }
}

/// Signs in a locked user whose proof has been checked.
pub(crate) async fn admit(
    ctx: Ctx<'_>,
    tx: &mut Tx,
    user: User,
    method: SignInMethod,
    entry: &Entry<'_>,
) -> Result<Admitted> {
    let now = ctx.app.now();
    let session = establish_session(ctx, tx, &user, method, entry).await?;
    users::note_sign_in(tx, user.id, now).await?;
    ctx.app.tally(ctx.tenant.id(), Measure::SignIns, method.as_str());
    let event = Event::on(EventType::UserSignedIn, session.id)
        .user(user.id)
        .client(entry.request.map(|request| request.client.id));
    ctx.author(Actor::User(user.id)).record(tx, event.detail("method", method.as_str())).await?;

    let next = if let Some(Err(refusal)) = entry.request.map(|request| request.check_admits(&user)) {
        Next::Refused(refusal)
    } else if entry.may_offer_passkey
        && user.passkey_offered_at.is_none_or(|offered| now.since(offered) >= PASSKEY_OFFER_EVERY)
        && passkeys::list(tx, user.id, Page::first(1)).await?.is_empty()
    {
        users::note_passkey_offer(tx, user.id, now).await?;
        Next::OfferPasskey
    } else if let Some(request) = entry.request {
        Next::Code(issue_code(ctx, tx, &session, request.authorization).await?)
    } else {
        Next::Nothing
    };
    Ok(Admitted { person: Person { session, user }, next })
}

/// The same person keeps their session, so that one sign-out still ends all of its grants.
/// Another person's is signed out.
async fn establish_session(
    ctx: Ctx<'_>,
    tx: &mut Tx,
    user: &User,
    method: SignInMethod,
    entry: &Entry<'_>,
) -> Result<Session> {
    let now = ctx.app.now();
    let kept = match entry.previous {
        Some(previous) if previous.user_id == user.id => sessions::lock(tx, previous.id, now).await?,
        Some(previous) => {
            people::end_session(tx, &ctx.author(Actor::User(user.id)), previous.user_id, previous.id, Ending::SignOut)
                .await?;
            None
        }
        None => None,
    };
    let session = Session {
        id: kept.as_ref().map_or_else(|| ctx.app.new_id(), |kept| kept.id),
        environment_id: user.environment_id,
        user_id: user.id,
        method,
        auth_time: now,
        ip: entry.ip.map(|ip| ip.to_string()).unwrap_or_default(),
        user_agent: ctx.call.user_agent.clone(),
        created_at: kept.as_ref().map_or(now, |kept| kept.created_at),
        last_used_at: now,
        expires_at: session::expiry(now, now),
    };
    match kept {
        Some(_) => sessions::update(tx, &session).await?,
        None => tx.insert(&session).await?,
    }
    Ok(session)
}

async fn issue_code(ctx: Ctx<'_>, tx: &mut Tx, session: &Session, authorization: &Authorization) -> Result<GrantId> {
    let now = ctx.app.now();
    let grant = Grant {
        id: ctx.app.new_id(),
        environment_id: session.environment_id,
        client_id: authorization.client_id,
        user_id: session.user_id,
        session_id: session.id,
        scope: authorization.scope.clone(),
        resource: authorization.resource.clone(),
        offline: authorization.scope.contains(scope::OFFLINE_ACCESS),
        method: session.method,
        auth_time: session.auth_time,
        exchange: authorization.exchange.clone(),
        exchanged: false,
        serial: 0,
        previous_serial: None,
        rotated_at: now,
        created_at: now,
        last_used_at: now,
        expires_at: now + CODE_LIFETIME,
    };
    tx.insert(&grant).await?;
    Ok(grant.id)
}

/// Locks a session and extends its life; `None` if it has ended.
pub(crate) async fn use_session(tx: &mut Tx, id: SessionId, now: Timestamp) -> Result<Option<Session>> {
    let Some(mut session) = sessions::lock(tx, id, now).await? else { return Ok(None) };
    if now.since(session.last_used_at) >= TOUCH_INTERVAL {
        session.last_used_at = now;
        session.expires_at = session::expiry(session.auth_time, now);
        sessions::update(tx, &session).await?;
    }
    Ok(Some(session))
}

/// Issues a code on the strength of a session; `None` if that has just ended.
pub(crate) async fn single_sign_on(ctx: Ctx<'_>, person: &Person, request: Request<'_>) -> Result<Option<GrantId>> {
    ctx.app.admit_person(ctx.call, person.user.id)?;
    request.check_admits(&person.user)?;
    let mut tx = ctx.begin().await?;
    let grant = match use_session(&mut tx, person.session.id, ctx.app.now()).await? {
        Some(session) => Some(issue_code(ctx, &mut tx, &session, request.authorization).await?),
        None => None,
    };
    tx.finish(Ok(grant)).await
}
