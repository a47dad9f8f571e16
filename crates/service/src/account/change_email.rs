//! Changing one's address: a code to the new one, and a notice to the old.

use auth_domain::email::Email;
use auth_domain::entity::challenge::{Challenge, Purpose};
use auth_domain::entity::user::User;
use auth_domain::{Code, Result};
use auth_store::users;

use super::Holder;
use crate::mail::{self, Mail, MailKind};
use crate::people;
use crate::sign_in::challenge;
use crate::sign_in::email_code::{self, EmailChallenge, Mailed, Requester};
use crate::sign_in::hosted::AwaitedCode;

impl Holder<'_> {
    /// A taken address gets its code too: only its owner may learn that it has an account.
    pub async fn start_email_change(&self, to: Email) -> Result<EmailChallenge> {
        self.check_fresh()?;
        if self.ctx.tenant.is_console() {
            return Err(Code::Forbidden.because("a member is known by their address; an owner adds the new one"));
        }
        if !self.ctx.tenant.environment.allows_mail_domain(&to) {
            return Err(Code::Forbidden.because("the new address's domain is not among signup_domains"));
        }
        let purpose = Purpose::ChangeEmail { user: self.user.id, session: self.session, from: self.user.email.clone() };
        let requester = Requester { ip: self.ctx.call.ip, back_end: None, known_device: None };
        email_code::start(self.ctx, to, purpose, self.ctx.call.locale, &requester).await
    }

    async fn own_email_challenge(&self, id: &str) -> Result<(Challenge, Email)> {
        let challenge = challenge::find_unexpired(self.ctx, id).await?;
        match challenge.purpose.clone() {
            Purpose::ChangeEmail { user, session, from } if (user, session) == (self.user.id, self.session) => {
                Ok((challenge, from))
            }
            _ => Err(challenge::not_theirs()),
        }
    }

    pub async fn awaited_code(&self, challenge_id: &str) -> Result<AwaitedCode> {
        let (challenge, _) = self.own_email_challenge(challenge_id).await?;
        let mailed = Mailed::of(&challenge)?;
        Ok(AwaitedCode { email: mailed.email.clone(), length: mailed.length, used: challenge.outcome.is_some() })
    }

    pub async fn finish_email_change(&self, challenge_id: &str, typed: &str) -> Result<()> {
        let ctx = self.ctx;
        let (challenge, from) = self.own_email_challenge(challenge_id).await?;
        let mailed = Mailed::of(&challenge)?;
        mailed.admit_guess(ctx)?;
        let (mut tx, before) = self.begin().await?;
        let changed = async {
            if mailed.judge(ctx, &mut tx, typed, None).await?.is_some() {
                return Ok(false);
            }
            if before.email != from {
                return Err(challenge::unknown());
            }
            if users::find_by_email(&mut tx, ctx.tenant.id(), mailed.email).await?.is_some() {
                return Err(Code::AlreadyExists.because("another user has the new address"));
            }
            challenge::use_up(ctx, &mut tx, &challenge).await?;
            let mut after = User { email: mailed.email.clone(), email_verified: true, ..before.clone() };
            people::update(&mut tx, &self.author(), &before, &mut after).await?;
            Ok(true)
        }
        .await;
        match changed {
            Ok(true) => {
                mail::commit_with(
                    ctx,
                    tx,
                    Mail::notice(ctx, MailKind::EmailChanged, &from, before.id, mailed.email.to_string()),
                )
                .await
            }
            // The form was sent twice, or is refused.
            other => tx.finish_keeping_refusal(other).await.map(drop),
        }
    }
}
