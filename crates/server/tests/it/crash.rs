//! Keyed writes of every kind, retried blindly while the real binary is killed again and again.

use std::cell::Cell;

use auth_domain::time::Clock;
use auth_store::idempotency::Records;
use futures_util::{StreamExt, stream};
use rand::SeedableRng;
use rand::rngs::StdRng;
use rand::seq::SliceRandom;
use tokio::sync::Mutex;
use tokio::time::{sleep, timeout};

use crate::support::*;

const CALLERS: usize = 16;
const WRITES_PER_KILL: usize = 90;
/// Nearly fills the shelves of SQLite's late index, so that they are filed between the kills.
const EARLIER_RECORDS: usize = 15_000;
const RATE_LIMITS: &str =
    "management_key=1000000/60,management_workspace=1000000/60,ip=1000000/60,otp_start_ip=1000000/60";

/// The live rows of each kind, and how the template of its collection ends.
const ROWS: [(&str, &str); 10] = [
    ("api_keys WHERE deleted_at IS NULL", "/api-keys"),
    ("environments WHERE deleted_at IS NULL", "/environments"),
    ("clients", "/clients"),
    ("users", "/users"),
    ("sessions", "/sessions"),
    ("passkeys", "/passkeys"),
    ("identities", "/identities"),
    ("members", "/members"),
    ("providers", "/providers"),
    ("webhooks", "/webhooks"),
];

/// Few of the writes that need new RSA keys or meet an Environment's limit, and some of those that need a
/// whole sign-in first.
fn copies(method: &str, route: &str) -> usize {
    match (method, route) {
        ("POST", "/environments") | ("DELETE", "/environments/{environment_id}") => 2,
        _ if route.contains("/signing-keys/") || route.contains("/webhooks") => 2,
        _ if route.contains("/providers") => 4,
        _ if route.contains("/users/{user_id}/") => 12,
        _ => 119,
    }
}

/// Runs the tasks in their order, as 16 callers would, and gives the results in the same order.
async fn by_callers<T>(tasks: impl Iterator<Item = impl Future<Output = T>>) -> Vec<T> {
    let numbered = tasks.enumerate().map(|(index, task)| async move { (index, task.await) });
    let finished = stream::iter(numbered).buffer_unordered(CALLERS).collect::<Vec<(usize, T)>>();
    let mut results = timeout(MINUTE * 10, finished).await.expect("no write is stuck");
    results.sort_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}

async fn prepare(environment: &Environment) -> Vec<Fixture> {
    let fixtures = Fixtures::new(environment).await;
    let mut routes: Vec<(String, &'static str)> = Vec::new();
    for (method, route) in Fixtures::write_routes() {
        let count = copies(&method, route);
        routes.extend(std::iter::repeat_n((method, route), count));
    }
    routes.shuffle(&mut StdRng::seed_from_u64(9457));
    by_callers(routes.iter().map(|entry| fixtures.make(&entry.0, entry.1))).await
}

async fn add_earlier_records(database: &Database) {
    let (db, clock) = (database.open(), Clock::default());
    let (records, mut tx) = (Records::of(&db), db.begin().await.unwrap());
    for _ in 0..EARLIER_RECORDS {
        records.store(&mut tx, clock.new_id(), &rand::random(), b"unread").await.unwrap();
    }
    tx.commit().await.unwrap();
}

fn keyed(write: &Fixture, index: usize, caller: &Environment) -> Request {
    write.by(caller).key(&format!("write {index}"))
}

/// A server that is killed and restarted as the writes progress.
struct Storm<'a> {
    installation: &'a Installation,
    server: Mutex<Process>,
    kills: Cell<usize>,
    retries: Cell<usize>,
}

impl Storm<'_> {
    async fn crash(&self) {
        // A pause of chance length spreads the kills over every stage of the other callers' writes.
        sleep(SECOND / 1000 * rand::random_range(0..10_u32)).await;
        let mut process = self.server.lock().await;
        process.child.kill().await.unwrap();
        self.kills.set(self.kills.get() + 1);
        *process = self.installation.start("serve").await;
    }

    async fn write_blindly(&self, write: &Fixture, index: usize, caller: &Environment) -> Reply {
        if index % WRITES_PER_KILL == WRITES_PER_KILL / 2 {
            self.crash().await;
        }
        loop {
            match keyed(write, index, caller).try_send().await {
                Ok(reply) if reply.status < 500 => return reply,
                _ => self.retries.set(self.retries.get() + 1),
            }
            sleep(SECOND / 40).await;
        }
    }
}

/// The id of the request that had the effect.
fn original_id(reply: &Reply) -> String {
    reply.header("x-original-request-id").map_or_else(|| reply.request_id(), str::to_owned)
}

/// The request ids of the changes that API keys have made, newest first.
async fn audited_requests(environment: &Environment) -> Vec<String> {
    let events = environment.list_all("/audit-events").await;
    events.iter().filter(|event| event["actor_type"] == "api_key").map(|event| text(&event["request_id"])).collect()
}

async fn rows(database: &Database) -> Vec<usize> {
    let mut counts = Vec::new();
    for (table, _) in ROWS {
        counts.push(database.count(table).await);
    }
    counts
}

fn rows_after(writes: &[Fixture], before: Vec<usize>) -> Vec<usize> {
    let count = |method: &str, collection: &str| {
        let within = |write: &&Fixture| {
            let parent = write.route.rsplit_once("/{").filter(|_| method == "DELETE");
            write.method == method
                && parent.map_or(write.route.trim_end_matches("/import"), |(parent, _)| parent).ends_with(collection)
        };
        writes.iter().filter(within).count()
    };
    before.into_iter().zip(ROWS).map(|(rows, (_, name))| rows + count("POST", name) - count("DELETE", name)).collect()
}

#[tokio::test]
async fn every_write_has_one_effect_through_twenty_kills() {
    let mut installation = Installation::new().await;
    installation.variables.extend([
        ("AUTH_RATE_LIMITS", RATE_LIMITS.to_owned()),
        ("AUTH_LOG", "warn".to_owned()),
        ("AUTH_OUTBOUND_ALLOW", "127.0.0.0/8".to_owned()),
    ]);
    let environment = installation.create_workspace().await;
    add_earlier_records(&installation.database).await;
    let server = Mutex::new(installation.start("serve").await);
    let writes = prepare(&environment).await;
    let expected_rows = rows_after(&writes, rows(&installation.database).await);
    let earlier_events = audited_requests(&environment).await.len();

    let storm = Storm { installation: &installation, server, kills: Cell::new(0), retries: Cell::new(0) };
    let answers =
        by_callers(writes.iter().enumerate().map(|(index, write)| storm.write_blindly(write, index, &environment)))
            .await;
    let (kills, retries) = (storm.kills.get(), storm.retries.get());
    assert!(writes.len() >= 2000 && kills >= 20, "{} writes, {kills} kills", writes.len());
    assert!(retries >= kills, "the kills cut into writes");

    let replays = writes.iter().enumerate().map(|(index, write)| keyed(write, index, &environment).into_future());
    for (answer, replay) in answers.iter().zip(by_callers(replays).await) {
        assert!(answer.status < 300, "{answer:?}");
        assert_eq!(replay.header("idempotent-replayed"), Some("true"), "{replay:?}");
        assert_eq!((replay.status, &replay.text), (answer.status, &answer.text));
        assert_eq!(replay.header("location"), answer.header("location"));
        assert_eq!(original_id(&replay), original_id(answer));
    }

    let mut audited = audited_requests(&environment).await;
    assert_eq!(audited.len(), earlier_events + writes.len());
    audited.truncate(writes.len());
    audited.sort();
    let mut answered: Vec<String> = answers.iter().map(original_id).collect();
    answered.sort();
    assert!(audited == answered, "each answer is that of the request which left the event");

    assert_eq!(rows(&installation.database).await, expected_rows, "{ROWS:?}");
    assert_eq!(installation.database.count("idempotency_records").await, EARLIER_RECORDS + writes.len());
    let rotations = writes.iter().filter(|write| write.route.ends_with("/signing-keys/rotate")).count();
    assert_eq!(installation.database.count("signing_keys WHERE status = 'retired' AND alg = 'RS256'").await, rotations);
}
