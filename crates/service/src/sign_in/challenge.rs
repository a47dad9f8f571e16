//! Making and finding challenges.

use auth_domain::email::Email;
use auth_domain::entity::challenge::{Challenge, LIFETIME, Outcome, Proof, Purpose};
use auth_domain::id::{ChallengeId, Id};
use auth_domain::{Code, Error, Result};
use auth_store::{Tx, challenges};

use crate::Ctx;

pub(crate) fn new(ctx: Ctx<'_>, email: Option<Email>, purpose: Purpose, proof: Proof) -> Challenge {
    let expires_at = ctx.app.now() + LIFETIME;
    Challenge {
        id: ctx.app.new_id(),
        environment_id: ctx.tenant.id(),
        email,
        purpose,
        proof,
        wrong_guesses: 0,
        outcome: None,
        expires_at,
    }
}

pub(crate) fn unknown() -> Error {
    Code::InvalidChallenge.because("the challenge is unknown here, or was ended by a change of the user's address")
}

pub(crate) fn used() -> Error {
    Code::InvalidChallenge.because("the challenge was already used")
}

pub(crate) fn not_theirs() -> Error {
    Code::InvalidChallenge.because("the challenge was started for another caller or purpose")
}

/// Finds a used challenge too.
pub(crate) async fn find_unexpired(ctx: Ctx<'_>, id: &str) -> Result<Challenge> {
    let id = ChallengeId::parse(id).ok_or_else(unknown)?;
    let challenge = challenges::find(&mut ctx.read(), ctx.tenant.id(), id).await?;
    // An expired row is soon swept, but the id still tells its age.
    if challenge.as_ref().map_or(id.made_at() + LIFETIME, |challenge| challenge.expires_at) <= ctx.app.now() {
        return Err(Code::InvalidChallenge.because("the challenge has expired; it lives 10 minutes"));
    }
    challenge.ok_or_else(unknown)
}

pub(crate) async fn find_open(ctx: Ctx<'_>, id: &str) -> Result<Challenge> {
    let challenge = find_unexpired(ctx, id).await?;
    if challenge.outcome.is_some() { Err(used()) } else { Ok(challenge) }
}

/// For the challenges that take one answer, right or wrong.
pub(crate) async fn use_up(ctx: Ctx<'_>, tx: &mut Tx, challenge: &Challenge) -> Result<()> {
    let outcome = Outcome { at: ctx.app.now(), ..Outcome::default() };
    if challenges::use_up(tx, challenge.id, &outcome).await? { Ok(()) } else { Err(used()) }
}
