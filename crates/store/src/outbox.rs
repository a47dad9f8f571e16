//! Mail that waits to be sent. A node takes a mail by moving its `run_at` ahead; if that node dies,
//! the time comes and another takes it.

use auth_domain::Result;
use auth_domain::id::MailId;
use auth_domain::time::Timestamp;

use crate::db::{Record, Sql};
use crate::{Conn, Tx};

pub struct QueuedMail {
    pub id: MailId,
    pub sealed_mail: Vec<u8>,
    pub attempts: i64,
    pub run_at: Timestamp,
}

record!(QueuedMail, "outbox", [id, sealed_mail, attempts, run_at]);

pub async fn any_due(conn: &mut Conn, now: Timestamp) -> Result<bool> {
    conn.exists(sql!("SELECT 1 FROM outbox WHERE run_at <= $1 LIMIT 1"), &[&now]).await
}

pub async fn claim(tx: &mut Tx, now: Timestamp, until: Timestamp, limit: i64) -> Result<Vec<QueuedMail>> {
    let update = sql!(
        "UPDATE outbox SET run_at = $2, attempts = attempts + 1
         WHERE id IN (SELECT id FROM outbox WHERE run_at <= $1 ORDER BY run_at LIMIT $3 FOR UPDATE SKIP LOCKED) RETURNING {}",
        QueuedMail::COLUMNS.join(", ")
    );
    tx.all(update, &[&now, &until, &limit]).await
}

pub async fn postpone(tx: &mut Tx, id: MailId, run_at: Timestamp) -> Result<()> {
    tx.write(sql!("UPDATE outbox SET run_at = $2 WHERE id = $1"), &[&id, &run_at]).await
}

pub async fn delete(tx: &mut Tx, id: MailId) -> Result<bool> {
    Ok(tx.execute(sql!("DELETE FROM outbox WHERE id = $1"), &[&id]).await? == 1)
}

pub async fn oldest(conn: &mut Conn) -> Result<Option<MailId>> {
    conn.optional(&Sql::scanning("SELECT id FROM outbox ORDER BY id LIMIT 1".to_owned()), &[]).await
}
