//! Takes mail from the outbox and sends it. Delivery is at least once.

use std::sync::Arc;
use std::time::Duration;

use auth_domain::entity::audit::EventType;
use auth_domain::id::{Id, MailId};
use auth_domain::locale::Locale;
use auth_domain::time::SECOND;
use auth_domain::{Result, TextEnum};
use auth_store::outbox::{self, QueuedMail};
use tokio::task::JoinSet;

use super::compose::compose;
use super::inbox::CaughtMail;
use super::smtp::Undelivered;
use super::{Envelope, Mailer, SEALED_MAIL};
use crate::audit::{Actor, Author, Event};
use crate::jobs::{Stop, report};
use crate::statistics::{self, Measure};
use crate::{App, Call};

const IN_FLIGHT: usize = 64;
const LEASE: Duration = Duration::from_secs(9);
const RENEW_EVERY: Duration = Duration::from_secs(3);

/// Someone is waiting for a code; a notice can wait.
const LONGEST_PAUSE_FOR_A_CODE: Duration = Duration::from_secs(10);
const LONGEST_PAUSE: Duration = Duration::from_mins(5);

pub(crate) async fn run(app: Arc<App>, mailer: Mailer, mut stop: Stop) {
    let mailer = Arc::new(mailer);
    let mut sending = JoinSet::new();
    loop {
        while sending.try_join_next().is_some() {}
        let room = IN_FLIGHT - sending.len();
        let claimed = report("mail", claim(&app, room).await).unwrap_or_default();
        let more_may_wait = claimed.len() == room;
        for queued in claimed {
            let (app, mailer) = (Arc::clone(&app), Arc::clone(&mailer));
            sending.spawn(async move { report("mail", attempt(&app, &mailer, queued).await) });
        }
        tokio::select! {
            () = stop.requested() => break,
            _ = sending.join_next(), if more_may_wait => {}
            () = app.mail_queued.notified() => {}
            () = tokio::time::sleep(SECOND / 2) => {}
        }
    }
    sending.join_all().await;
}

async fn claim(app: &App, room: usize) -> Result<Vec<QueuedMail>> {
    let now = app.now();
    if room == 0 || !outbox::any_due(&mut app.db.read(), now).await? {
        return Ok(Vec::new());
    }
    let mut tx = app.db.begin_single().await?;
    let claimed = outbox::claim(&mut tx, now, now + LEASE, room as i64).await;
    tx.finish(claimed).await
}

async fn attempt(app: &App, mailer: &Mailer, queued: QueuedMail) -> Result<()> {
    let QueuedMail { id, sealed_mail, attempts, .. } = queued;
    let envelope: Envelope = serde_json::from_slice(&app.keyring.open(SEALED_MAIL, id.as_bytes(), sealed_mail)?)?;
    let mail = &envelope.mail;
    let time_left = mail.expires_at.since(app.now());
    let outcome = tokio::select! {
        biased;
        () = tokio::time::sleep(time_left) => None,
        outcome = deliver(app, mailer, id, &envelope), if !time_left.is_zero() => Some(outcome),
        never = keep_lease(app, id) => match never {},
    };
    // A mail server's answer may quote the subject, and so the code.
    let redacted = |reason: String| {
        let printable: String = reason.chars().filter(|c| !c.is_control()).take(500).collect();
        mail.code.as_ref().map_or(printable.clone(), |code| printable.replace(code, "[code]"))
    };
    let (event, label) = match outcome {
        Some(Ok(())) => (Event::on(EventType::MailDelivered, id), "delivered"),
        None => (
            Event::on(EventType::MailFailed, id).detail("reason", "it expired before the mail server took it"),
            "failed",
        ),
        Some(Err(Undelivered::ForGood(reason))) => {
            (Event::on(EventType::MailFailed, id).detail("reason", redacted(reason)), "failed")
        }
        Some(Err(Undelivered::ForNow(reason))) => {
            tracing::warn!(request_id = %envelope.request, attempts, reason = redacted(reason), "a mail is delayed");
            app.metrics.count_delivery("mail", "delayed");
            let longest = if mail.code.is_some() { LONGEST_PAUSE_FOR_A_CODE } else { LONGEST_PAUSE };
            return postpone(app, id, (SECOND * (1 << (attempts - 1).clamp(0, 10))).min(longest)).await;
        }
    };
    app.metrics.count_delivery("mail", label);

    let delay_ms = app.now().0 - id.made_at().0;
    app.tally(
        envelope.environment,
        Measure::MailDelay,
        statistics::mail_delay((label == "delivered").then_some(delay_ms)),
    );
    let event = event.user(mail.user).email(&mail.to).detail("kind", mail.kind.as_str());
    let call = Call::new(envelope.request, None, None, Locale::default());
    let author = Author {
        app,
        call: &call,
        workspace: envelope.workspace,
        environment: Some(envelope.environment),
        actor: Actor::System,
    };
    let mut tx = app.db.begin().await?;
    if outbox::delete(&mut tx, id).await? {
        author.record(&mut tx, event.detail("attempts", attempts).detail("delay_ms", delay_ms)).await?;
    }
    tx.commit().await
}

async fn deliver(app: &App, mailer: &Mailer, id: MailId, envelope: &Envelope) -> Result<(), Undelivered> {
    let composed = compose(envelope).map_err(|error| Undelivered::ForGood(error.to_string()))?;
    if let Some(inbox) = &mailer.inbox {
        inbox.catch(CaughtMail {
            to: envelope.mail.to.to_string(),
            subject: composed.subject.clone(),
            text: composed.text.clone(),
            code: envelope.mail.code.clone(),
            received_at: app.now(),
        });
    }
    match &mailer.smtp {
        Some(smtp) => smtp.send(id, envelope, composed).await,
        None => Ok(()),
    }
}

/// The lease is short so that a dead node's mail moves on soon; a live node renews it.
async fn keep_lease(app: &App, id: MailId) -> std::convert::Infallible {
    loop {
        tokio::time::sleep(RENEW_EVERY).await;
        report("mail", postpone(app, id, LEASE).await);
    }
}

async fn postpone(app: &App, id: MailId, by: Duration) -> Result<()> {
    let mut tx = app.db.begin_single().await?;
    outbox::postpone(&mut tx, id, app.now() + by).await?;
    tx.commit().await
}
