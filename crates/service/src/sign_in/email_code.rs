//! Email codes: sending one, sending it again, and checking a guess.

use std::net::IpAddr;

use auth_domain::email::Email;
use auth_domain::entity::audit::EventType;
use auth_domain::entity::challenge::{Challenge, Outcome, Proof, Purpose};
use auth_domain::entity::session::SignInMethod;
use auth_domain::id::{ChallengeId, ClientId, Id};
use auth_domain::locale::Locale;
use auth_domain::rate_limit::Rule;
use auth_domain::{Code, Error, Result, client_address, otp};
use auth_store::{Tx, challenges, counters, users};
use schemars::JsonSchema;
use serde::Serialize;

use super::{Admitted, Entry, challenge};
use crate::Ctx;
use crate::audit::{Actor, Event};
use crate::limits::exact::{self, Counter};
use crate::mail::{self, Mail, MailKind};

const IPV6_PREFIX: u32 = 48;

/// Stored in place of the count, so that a looser limit later does not revive the challenge.
const DEAD: i64 = i64::MAX;

/// A code was sent, or nobody is to know that it was not.
#[derive(Debug, Serialize, JsonSchema)]
pub struct EmailChallenge {
    pub challenge_id: ChallengeId,
    /// Seconds until the code expires. A resend does not add to them.
    pub expires_in: u64,
    pub code_length: u32,
}

/// Who asks for a mail, as the limits see it.
pub(crate) struct Requester {
    pub ip: Option<IpAddr>,
    /// A back end that names no visitor counts apart from strangers at its own address.
    pub back_end: Option<ClientId>,
    pub known_device: Option<[u8; 16]>,
}

impl Requester {
    fn counters(&self, ctx: Ctx<'_>, email: &Email) -> Vec<Counter> {
        let device = self.known_device.as_ref().map_or(&[][..], |id| id);
        let back_end = self.back_end.as_ref().map_or(&[][..], |id| id.as_bytes());
        let counters = [
            Some(Counter::new(ctx, Rule::OtpStartEmail, email.as_str().as_bytes(), device)),
            self.ip.map(|ip| Counter::new(ctx, Rule::OtpStartIp, &client_address::bucket(ip, IPV6_PREFIX), back_end)),
            // All Workspaces share the console, where strangers get no mail to begin with.
            (self.known_device.is_none() && !ctx.tenant.is_console())
                .then(|| Counter::new(ctx, Rule::OtpStartEnvironment, &[], &[])),
        ];
        counters.into_iter().flatten().collect()
    }
}

/// A challenge whose proof is an email code.
pub(crate) struct Mailed<'a> {
    challenge: &'a Challenge,
    pub email: &'a Email,
    pub length: u32,
    locale: Locale,
}

impl<'a> Mailed<'a> {
    pub fn of(challenge: &'a Challenge) -> Result<Self> {
        match (&challenge.email, &challenge.proof) {
            (Some(email), &Proof::EmailCode { length, locale }) => Ok(Self { challenge, email, length, locale }),
            _ => Err(challenge::not_theirs()),
        }
    }

    fn code(&self, ctx: Ctx<'_>) -> String {
        otp::code(&ctx.app.keyring, self.challenge.id, self.length)
    }

    /// Comes before the `ip` rule, so that a dead challenge is never told to wait and try again.
    pub fn admit_guess(&self, ctx: Ctx<'_>) -> Result<()> {
        check_alive(ctx, self.challenge.wrong_guesses)?;
        ctx.app.admit_stranger(ctx.call)
    }

    /// Judges a guess under the challenge's lock, and returns the outcome if it was already used.
    /// A wrong guess is counted, so the caller commits the refusal. With an `obstacle`, every guess is wrong.
    pub async fn judge(
        &self,
        ctx: Ctx<'_>,
        tx: &mut Tx,
        typed: &str,
        obstacle: Option<&'static str>,
    ) -> Result<Option<Outcome>> {
        let (wrong_guesses, outcome) =
            challenges::lock_state(tx, self.challenge.id).await?.ok_or_else(challenge::unknown)?;
        check_alive(ctx, wrong_guesses)?;
        if otp::matches(typed, &self.code(ctx)) && obstacle.is_none() {
            return Ok(outcome);
        }
        let count = if check_alive(ctx, wrong_guesses + 1).is_ok() { wrong_guesses + 1 } else { DEAD };
        challenges::set_wrong_guesses(tx, self.challenge.id, count).await?;
        counters::record_wrong_guess(tx, &guess_history_id(ctx, self.email), ctx.app.now()).await?;
        Err(Code::InvalidCode.because(obstacle.unwrap_or("the code is wrong")))
    }

    /// Counts the request, queues the mail or notes why there is none, and commits.
    async fn send(&self, ctx: Ctx<'_>, mut tx: Tx, counters: &[Counter]) -> Result<EmailChallenge> {
        let (kind, user, obstacle) = match self.challenge.purpose {
            Purpose::ChangeEmail { user, .. } => (MailKind::ChangeEmail, Some(user), None),
            _ => {
                let user = users::find_by_email(&mut tx, ctx.tenant.id(), self.email).await?;
                (
                    MailKind::SignIn,
                    user.as_ref().map(|user| user.id),
                    super::obstacle(ctx, &mut tx, user.as_ref(), self.email).await?,
                )
            }
        };
        let mut tx = exact::count(ctx, tx, counters).await?;
        let expires_at = self.challenge.expires_at;
        if let Some(reason) = obstacle {
            let event = Event::new(EventType::MailWithheld).user(user).email(self.email).detail("reason", reason);
            ctx.author(Actor::System).record(&mut tx, event).await?;
            tx.commit().await?;
        } else {
            let mail = Mail {
                kind,
                to: self.email.clone(),
                user,
                locale: self.locale,
                code: Some(self.code(ctx)),
                detail: String::new(),
                expires_at,
            };
            mail::commit_with(ctx, tx, mail).await?;
        }
        let expires_in = expires_at.since(ctx.app.now()).as_secs_f64().round() as u64;
        Ok(EmailChallenge { challenge_id: self.challenge.id, expires_in, code_length: self.length })
    }
}

fn check_alive(ctx: Ctx<'_>, wrong_guesses: i64) -> Result<()> {
    let limit = ctx.limit(Rule::OtpVerifyChallenge);
    if wrong_guesses < limit.count.into() { Ok(()) } else { Err(Error::from(limit.exceeded(Rule::OtpVerifyChallenge))) }
}

/// The history belongs to the address, not the user, so deleting the user does not reset it.
fn guess_history_id(ctx: Ctx<'_>, email: &Email) -> [u8; 16] {
    ctx.app.keyring.tag("wrong guesses", &[ctx.tenant.id().as_bytes(), email.as_str().as_bytes()])
}

/// Begins the transaction of a start or a resend, unless a limit is known to be reached.
async fn begin(ctx: Ctx<'_>, email: &Email, requester: &Requester) -> Result<(Tx, Vec<Counter>)> {
    let counters = requester.counters(ctx, email);
    exact::admit(ctx, &counters).await?;
    Ok((ctx.begin().await?, counters))
}

pub(crate) async fn start(
    ctx: Ctx<'_>,
    email: Email,
    purpose: Purpose,
    locale: Locale,
    requester: &Requester,
) -> Result<EmailChallenge> {
    let (mut tx, counters) = begin(ctx, &email, requester).await?;
    let guesses = counters::wrong_guesses(&mut tx, &guess_history_id(ctx, &email)).await?;
    let length = guesses.code_length(ctx.tenant.environment.settings.code_length, ctx.app.now());
    let challenge = challenge::new(ctx, Some(email), purpose, Proof::EmailCode { length, locale });
    tx.insert(&challenge).await?;
    Mailed::of(&challenge)?.send(ctx, tx, &counters).await
}

pub(crate) async fn resend(ctx: Ctx<'_>, mailed: &Mailed<'_>, requester: &Requester) -> Result<EmailChallenge> {
    check_alive(ctx, mailed.challenge.wrong_guesses)?;
    let (tx, counters) = begin(ctx, mailed.email, requester).await?;
    mailed.send(ctx, tx, &counters).await
}

pub(crate) enum Verified {
    Now(Box<Admitted>),
    Before(Outcome),
}

pub(crate) async fn sign_in(ctx: Ctx<'_>, mailed: &Mailed<'_>, typed: &str, entry: &Entry<'_>) -> Result<Verified> {
    mailed.admit_guess(ctx)?;
    let mut tx = ctx.begin().await?;
    let verified = async {
        // The user is locked before the challenge, in the order that a change of address takes them.
        let found = users::lock_by_email(&mut tx, ctx.tenant.id(), mailed.email).await?;
        let obstacle = super::obstacle(ctx, &mut tx, found.as_ref(), mailed.email).await?;
        if let Some(outcome) = mailed.judge(ctx, &mut tx, typed, obstacle).await? {
            return Ok(Verified::Before(outcome));
        }
        let user = super::owner_of_proved(ctx, &mut tx, found, mailed.email, entry.arrival).await?;
        let admitted = super::admit(ctx, &mut tx, user, SignInMethod::EmailCode, entry).await?;
        challenges::set_outcome(&mut tx, mailed.challenge.id, &admitted.outcome()).await?;
        Ok(Verified::Now(Box::new(admitted)))
    }
    .await;
    tx.finish_keeping_refusal(verified).await
}
