//! OpenID Connect RP-Initiated Logout 1.0.

use auth_domain::email::Email;
use auth_domain::form::Form;
use auth_domain::id::{ClientId, Id};
use auth_domain::{Code, Result, uri};
use auth_store::sessions;

use super::client_auth;
use crate::Ctx;
use crate::audit::Actor;
use crate::people::{self, Ending};
use crate::sign_in::Person;
use crate::sign_in::browser::Browser;

pub const PARAMETERS: [&str; 5] = ["id_token_hint", "client_id", "post_logout_redirect_uri", "state", "ui_locales"];

pub enum Logout {
    /// Nothing shows that an app of this very session sent the person here, so they are asked (section 2).
    Confirm(Email),
    Done {
        redirect_to: Option<String>,
    },
}

pub async fn logout(ctx: Ctx<'_>, form: &Form<'_>, browser: &mut Browser, confirmed: bool) -> Result<Logout> {
    let hint = form.get("id_token_hint")?.map(|token| super::read_id_token_hint(ctx, token)).transpose()?;
    let client_id = match (form.get("client_id")?.map(ClientId::parse), &hint) {
        (Some(given), Some(hint)) if given != Some(hint.aud) => {
            return Err(Code::InvalidRequest.saying("The client_id is not the id_token_hint's audience."));
        }
        (given, hint) => given.or(hint.as_ref().map(|hint| Some(hint.aud))),
    };
    let redirect_to = match (form.get("post_logout_redirect_uri")?, client_id) {
        (None, _) => None,
        (Some(_), None) => {
            return Err(Code::InvalidRequest.saying("A post_logout_redirect_uri needs id_token_hint or client_id."));
        }
        (Some(target), Some(id)) => {
            if !client_auth::find(ctx, id).await?.redirects_after_logout_to(target) {
                let reason = format!("{target:.300} is not among the Client's post_logout_redirect_uris");
                return Err(Code::InvalidRedirectUri.because(reason));
            }
            Some(uri::with_query(target, form.bounded("state", 4096)?.map(|state| ("state", state))))
        }
    };

    let person = browser.person(ctx).await?;
    if let Some(Person { user, session }) = &person
        && !confirmed
        && hint.as_ref().is_none_or(|hint| hint.sid != session.id)
    {
        return Ok(Logout::Confirm(user.email.clone()));
    }
    // The hint's own session ends too: an app that drew its own sign-in screen has no cookie here.
    let hinted = match hint.filter(|hint| person.as_ref().is_none_or(|person| person.user.subject == hint.sub)) {
        Some(hint) => sessions::find_with_user(&mut ctx.read(), ctx.tenant.id(), hint.sid, ctx.app.now()).await?,
        None => None,
    };
    for session in [person.map(|person| person.session), hinted.map(|(session, _)| session)].into_iter().flatten() {
        ctx.call.exempt_from_ip_limit();
        let mut tx = ctx.begin().await?;
        people::end_session(
            &mut tx,
            &ctx.author(Actor::User(session.user_id)),
            session.user_id,
            session.id,
            Ending::SignOut,
        )
        .await?;
        tx.commit().await?;
    }
    browser.forget_session();
    Ok(Logout::Done { redirect_to })
}
