//! Hourly counts for the console's charts.

use auth_domain::Result;
use auth_domain::crypto::leading;
use auth_domain::id::{EnvironmentId, Id};
use auth_domain::time::Timestamp;

use crate::{Conn, Tx};

const HOUR_AT: usize = 16;
const NAME_AT: usize = HOUR_AT + 4;

pub struct Count {
    /// Since the Unix epoch.
    pub hour: u32,
    pub name: String,
    pub count: i64,
}

fn id(environment: EnvironmentId, hour: u32, name: &str) -> Vec<u8> {
    [environment.as_bytes().as_slice(), &hour.to_be_bytes(), name.as_bytes()].concat()
}

pub async fn add(tx: &mut Tx, environment: EnvironmentId, count: &Count, expires_at: Timestamp) -> Result<()> {
    let upsert = sql!(
        "INSERT INTO statistics (id, count, expires_at) VALUES ($1, $2, $3)
         ON CONFLICT (id) DO UPDATE SET count = statistics.count + excluded.count"
    );
    tx.write(upsert, &[&id(environment, count.hour, &count.name), &count.count, &expires_at]).await
}

pub async fn since(conn: &mut Conn, environment: EnvironmentId, hour: u32) -> Result<Vec<Count>> {
    let query = sql!("SELECT id, count FROM statistics WHERE id >= $1 AND id < $2");
    let rows: Vec<(Vec<u8>, i64)> =
        conn.all(query, &[&id(environment, hour, ""), &id(environment, u32::MAX, "")]).await?;
    let read = |(id, count): (Vec<u8>, i64)| Count {
        hour: u32::from_be_bytes(leading(&id[HOUR_AT..])),
        name: String::from_utf8_lossy(&id[NAME_AT..]).into_owned(),
        count,
    };
    Ok(rows.into_iter().map(read).collect())
}
