//! Mail: queued in the transaction that calls for it, and sent by a worker that retries.

mod compose;
pub mod inbox;
pub mod smtp;
pub(crate) mod worker;

use std::sync::Arc;

use auth_domain::Result;
use auth_domain::email::Email;
use auth_domain::entity::environment::Branding;
use auth_domain::id::{EnvironmentId, Id, MailId, RequestId, UserId, WorkspaceId};
use auth_domain::locale::Locale;
use auth_domain::time::{Timestamp, days};
use auth_store::Tx;
use auth_store::outbox::QueuedMail;
use serde::{Deserialize, Serialize};

use crate::Ctx;

const SEALED_MAIL: &str = "mail";

auth_domain::text_enum! {
    pub(crate) enum MailKind {
        SignIn = "sign-in",
        ChangeEmail = "change-email",
        EmailChanged = "email-changed",
        PasskeyAdded = "passkey-added",
        IdentityLinked = "identity-linked",
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Mail {
    pub kind: MailKind,
    pub to: Email,
    pub user: Option<UserId>,
    pub locale: Locale,
    pub code: Option<String>,
    pub detail: String,
    /// After this the mail is of no use, and is given up.
    pub expires_at: Timestamp,
}

impl Mail {
    pub fn notice(ctx: Ctx<'_>, kind: MailKind, to: &Email, user: UserId, detail: String) -> Self {
        let expires_at = ctx.app.now() + days(1);
        Self { kind, to: to.clone(), user: Some(user), locale: ctx.call.locale, code: None, detail, expires_at }
    }
}

/// A mail with all that is needed to send it and to audit its delivery.
#[derive(Serialize, Deserialize)]
struct Envelope {
    mail: Mail,
    sender_name: String,
    branding: Branding,
    workspace: WorkspaceId,
    environment: EnvironmentId,
    request: RequestId,
}

/// Where mail goes: to an SMTP server, to the development inbox, or to both.
#[derive(Default)]
pub struct Mailer {
    pub smtp: Option<smtp::Smtp>,
    pub inbox: Option<Arc<inbox::Inbox>>,
}

/// Queues a mail and commits, then wakes the worker.
pub(crate) async fn commit_with(ctx: Ctx<'_>, mut tx: Tx, mail: Mail) -> Result<()> {
    queue(ctx, &mut tx, mail).await?;
    tx.commit().await?;
    ctx.app.mail_queued.notify_one();
    Ok(())
}

/// The worker finds it at its next look.
pub(crate) async fn queue(ctx: Ctx<'_>, tx: &mut Tx, mail: Mail) -> Result<()> {
    let environment = &ctx.tenant.environment;
    let envelope = Envelope {
        mail,
        sender_name: environment.display_name().to_owned(),
        branding: environment.settings.branding.clone(),
        workspace: environment.workspace_id,
        environment: environment.id,
        request: ctx.call.id,
    };
    let id: MailId = ctx.app.new_id();
    let sealed_mail = ctx.app.keyring.seal(SEALED_MAIL, id.as_bytes(), serde_json::to_vec(&envelope)?)?;
    tx.insert(&QueuedMail { id, sealed_mail, attempts: 0, run_at: id.made_at() }).await
}
