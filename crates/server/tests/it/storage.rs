//! What the database holds, what leaves it, and how transactions behave on both kinds.

use std::fs::File;
use std::ops::Range;
use std::os::unix::fs::FileExt;

use auth_domain::entity::environment::Placement;
use auth_domain::id::{EnvironmentId, Id};
use auth_domain::time::Timestamp;
use auth_service::jobs::housekeeping;
use auth_store::sweep::Expired;
use auth_store::{Db, Tx, counters, environments, meta, migrations};
use futures_util::future::join_all;

use crate::email_codes::{Attempt, world_with_client};
use crate::support::*;

const ADDRESS: &str = "someone@example.com";

/// The object identifiers that PKCS #8 puts before an RSA, an EC and an Ed25519 private key.
const PRIVATE_KEY_MARKS: [&[u8]; 3] =
    [b"\x2a\x86\x48\x86\xf7\x0d\x01\x01\x01", b"\x2a\x86\x48\xce\x3d\x02\x01", b"\x06\x03\x2b\x65\x70"];

async fn migrated() -> (Database, Db) {
    let database = Database::new().await;
    let db = database.open();
    migrations::run(&db).await.unwrap();
    (database, db)
}

/// Counts in a window that closed long ago, as far as a sweep is concerned.
async fn try_increment(tx: &mut Tx, counter: u128) -> auth_domain::Result<i64> {
    Ok(counters::increment(tx, &[(counter.to_be_bytes(), Timestamp(1))], Timestamp(0)).await?[0].1)
}

async fn increment(tx: &mut Tx, counter: u128) -> i64 {
    try_increment(tx, counter).await.unwrap()
}

async fn committed_count(db: &Db, counter: u128) -> i64 {
    counters::count(&mut db.read(), &counter.to_be_bytes(), Timestamp(0)).await.unwrap()
}

async fn add_expired_rows(db: &Db, ids: Range<u128>) {
    let mut tx = db.begin().await.unwrap();
    for id in ids {
        increment(&mut tx, id).await;
    }
    tx.commit().await.unwrap();
}

#[tokio::test]
async fn a_dump_holds_no_secret_code_token_or_private_key() {
    let ((world, client), browser) = (world_with_client().await, Browser::new());
    let code = client.authorization_code(&browser, ADDRESS, &[]).await;
    let tokens = client.exchange(&code, &[]).await.expect(200);
    let path = format!("/clients/{}/secrets", client.id);
    let replayable = world.manage("POST", &path).key("kept").json(json!({})).await.expect(201);
    client.exchange(&code, &[("code_verifier", "")]).await.expect(400);
    world.mail.behave(Behaviour::Defer);
    Attempt::without_mail(&client, "queued@example.com").await;
    eventually("the failure's record", async || (world.database.count("request_failures").await > 0).then_some(()))
        .await;

    let dump = world.database.dump().await;
    assert!(dump.contains(ADDRESS) && world.database.count("outbox").await > 0);
    world.mail.behave(Behaviour::Accept);
    let mut secrets = vec![world.mail.next("queued@example.com").await.code(), code, VERIFIER.to_owned()];
    secrets.extend([world.api_key.clone(), client.secret.clone().unwrap(), text(&replayable["secret"])]);
    secrets.extend(["access_token", "refresh_token", "id_token"].map(|name| text(&tokens[name])));
    secrets.extend(browser.cookies().into_values());
    secrets.extend(PRIVATE_KEY_MARKS.map(|mark| String::from_utf8_lossy(mark).into_owned()));
    secrets.extend(["PRIVATE KEY", "\"d\":\""].map(str::to_owned));
    for secret in secrets {
        assert!(!dump.contains(&secret), "{secret:?} is in the dump");
    }
}

#[tokio::test]
async fn housekeeping_keeps_what_lives_and_deletes_all_that_has_expired() {
    let (world, client) = world_with_client().await;
    let attempt = Attempt::begin(&client, ADDRESS).await;
    attempt.guess_wrongly(1).await;
    let tokens = client.exchange(&attempt.finish().await, &[]).await.expect(200);
    client.call("revoke", &[("token", text(&tokens["access_token"]).as_str())]).await.expect(200);
    world.manage("PATCH", "").key("kept").json(json!({ "name": "Live" })).await.expect(200);
    eventually("the failure's record", async || (world.database.count("request_failures").await > 0).then_some(()))
        .await;
    let tables = [
        "sessions",
        "grants",
        "challenges",
        "counters",
        "wrong_guesses",
        "revoked_tokens",
        "idempotency_records",
        "request_failures",
        "audit_events WHERE kind = 'user.signed_in'",
    ];
    world.do_housekeeping().await;
    for table in tables {
        assert!(world.database.count(table).await > 0, "{table}");
    }

    add_expired_rows(&world.database.open(), 0..350).await;
    world.advance(days(91));
    world.do_housekeeping().await;
    for table in tables {
        // The server's own round may still hold some of the rows.
        eventually(table, async || (world.database.count(table).await == 0).then_some(())).await;
    }
    assert_eq!(claims(&client.sign_in(ADDRESS).await["id_token"])["sub"], claims(&tokens["id_token"])["sub"]);
}

#[tokio::test]
async fn a_chore_that_keeps_failing_lets_the_others_finish() {
    let world = World::start().await;
    let doomed = world.another_environment().await;
    doomed.create_user(json!({ "email": ADDRESS })).await;
    for environment in [doomed, world.another_environment().await] {
        environment.manage("DELETE", "").await.expect(204);
    }
    world.database.sabotage("DELETE", "counters").await;
    add_expired_rows(&world.database.open(), 0..1).await;
    world.advance(HOUR);

    housekeeping::sweep(&world.app).await.unwrap_err();
    assert_eq!(world.database.count("environments WHERE purged_at IS NOT NULL").await, 2);
}

#[tokio::test]
async fn a_table_that_cannot_be_swept_holds_up_no_other() {
    let (world, client) = world_with_client().await;
    client.sign_in(ADDRESS).await;
    world.database.sabotage("DELETE", "sessions").await;
    world.advance(days(91));
    assert!(housekeeping::sweep(&world.app).await.is_err());
    for table in ["grants", "challenges", "counters"] {
        eventually(table, async || (world.database.count(table).await == 0).then_some(())).await;
    }
}

#[tokio::test]
async fn one_transaction_sweeps_only_a_small_batch() {
    let (database, db) = migrated().await;
    add_expired_rows(&db, 0..350).await;
    for expired in Expired::all(Timestamp(0) + days(365), days(90)) {
        let mut tx = db.begin().await.unwrap();
        expired.delete_batch(&mut tx, 100).await.unwrap();
        tx.commit().await.unwrap();
    }
    assert_eq!(database.count("counters").await, 250);
}

#[tokio::test]
async fn a_deleted_environment_is_purged_and_its_neighbour_is_not() {
    let (world, client) = world_with_client().await;
    let tokens = client.sign_in(ADDRESS).await;
    let tables = ["users", "clients", "client_secrets", "client_origins", "sessions", "grants", "signing_keys"];
    let before = join_all(tables.map(|table| world.database.count(table))).await;

    let staging = world.another_environment().await;
    staging.client(json!({})).await.sign_in(ADDRESS).await;
    for index in 0..30 {
        staging.create_user(json!({ "email": format!("{index}@example.com") })).await;
    }
    staging.manage("DELETE", "").await.expect(204);
    world.advance(HOUR);
    world.do_housekeeping().await;
    assert_eq!(join_all(tables.map(|table| world.database.count(table))).await, before);
    client.refresh(&tokens).await.expect(200);
}

#[tokio::test]
async fn a_node_starts_and_serves_one_tenant_without_reading_hundreds_of_others() {
    let (world, client) = world_with_client().await;
    let tokens = client.sign_in(ADDRESS).await;
    let db = world.database.open();
    let mut tenant =
        environments::find(&mut db.read(), EnvironmentId::parse(&world.id).unwrap()).await.unwrap().unwrap();
    tenant.placement = Placement::Own;
    let mut tx = db.begin().await.unwrap();
    for _ in 0..300 {
        tenant.id = world.app.new_id();
        tx.insert(&tenant).await.unwrap();
    }
    tx.commit().await.unwrap();
    // Reading any of them is now a fault, which shows without measuring time.
    world.database.execute("UPDATE environments SET settings = 'unreadable' WHERE placement = 'own'").await;

    let node = world.another_node().await;
    client.at(&node).refresh(&tokens).await.expect(200);
    node.request("GET", &format!("/e/{}/.well-known/jwks.json", tenant.id)).await.expect(500);
}

#[tokio::test]
async fn a_database_from_a_newer_release_is_refused() {
    let installation = Installation::new().await;
    installation.create_workspace().await;
    installation.database.execute("INSERT INTO schema_migrations (version) VALUES (9999)").await;
    let message = installation.refusal(&["serve"]).await;
    assert!(message.contains("newer release") && message.contains("9999"), "{message}");
}

#[tokio::test]
async fn processes_that_start_together_share_one_schema_one_set_of_keys_and_one_first_issuer() {
    let installation = Installation::new().await;
    let creations = join_all((0..3).map(|_| installation.create_workspace()));
    let (_server, workspaces) = tokio::join!(installation.start("serve"), creations);
    assert_eq!(workspaces.iter().filter(|workspace| workspace.issuer == installation.url).count(), 1);
    for workspace in workspaces {
        // Signing opens a key that another process sealed.
        let client = workspace.client(json!({ "grant_types": ["client_credentials"] })).await;
        client.call("token", &[("grant_type", "client_credentials")]).await.expect(200);
    }
}

#[tokio::test]
async fn concurrent_transactions_lose_no_update_and_keep_no_abandoned_one() {
    let (database, db) = migrated().await;
    let nodes = [db, database.open()];
    let transactions = (0..36).map(|index: usize| {
        let db = &nodes[index % 2];
        async move {
            let mut tx = db.begin().await.unwrap();
            let count = increment(&mut tx, 1).await;
            match index % 3 {
                0 => tx.commit().await.unwrap(),
                1 => {
                    tx.rollback().await.unwrap();
                    return None;
                }
                _ => return None,
            }
            assert!(committed_count(db, 1).await >= count, "a commit is visible once it has returned");
            Some(count)
        }
    });
    let mut counts: Vec<i64> = join_all(transactions).await.into_iter().flatten().collect();
    counts.sort_unstable();
    assert_eq!(counts, (1..=12).collect::<Vec<i64>>());
    assert_eq!(committed_count(&nodes[0], 1).await, 12);
}

#[tokio::test]
async fn a_single_statement_commits_or_fails_alone_and_takes_no_second() {
    let (database, db) = migrated().await;
    database.sabotage("UPDATE", "counters").await;
    let singles = [1, 2, 1, 3].map(|counter| {
        let db = &db;
        async move {
            let mut tx = db.begin_single().await.unwrap();
            let counted = try_increment(&mut tx, counter).await;
            assert!(try_increment(&mut tx, 9).await.is_err());
            tx.finish(counted).await.is_ok()
        }
    });
    assert_eq!(join_all(singles).await.iter().filter(|&&committed| committed).count(), 3);
    assert_eq!(join_all([1, 2, 3, 9].map(|counter| committed_count(&db, counter))).await, [1, 1, 1, 0]);
}

#[tokio::test]
async fn the_wal_is_reused_while_writes_never_pause() {
    let directory = tempfile::tempdir().unwrap();
    let db = Db::sqlite(&directory.path().join("auth.db")).unwrap();
    migrations::run(&db).await.unwrap();
    // The WAL's header counts the times that it was begun again.
    let reuses = || {
        let (wal, mut count) = (File::open(directory.path().join("auth.db-wal")).unwrap(), [0; 4]);
        wal.read_exact_at(&mut count, 12).unwrap();
        u32::from_be_bytes(count)
    };
    let write = async |name: &str| {
        for round in (0..=u8::MAX).cycle().take(5000).take_while(|_| reuses() < 2) {
            let mut tx = db.begin().await.unwrap();
            meta::set(&mut tx, name, &vec![round; 100_000]).await.unwrap();
            tx.commit().await.unwrap();
        }
    };
    join_all(["a", "b", "c", "d"].map(write)).await;
    assert!(reuses() >= 2);
}

#[tokio::test]
async fn a_plain_read_does_not_see_an_open_transaction() {
    let (_database, db) = migrated().await;
    let mut tx = db.begin().await.unwrap();
    increment(&mut tx, 1).await;
    assert_eq!(committed_count(&db, 1).await, 0);
    tx.commit().await.unwrap();
    assert_eq!(committed_count(&db, 1).await, 1);
}

#[tokio::test]
async fn after_a_failed_statement_a_transaction_commits_only_from_a_savepoint() {
    let (database, db) = migrated().await;
    database.sabotage("UPDATE", "counters").await;
    for recovers in [false, true] {
        let mut tx = db.begin().await.unwrap();
        increment(&mut tx, 1).await;
        tx.savepoint().unwrap();
        increment(&mut tx, 2).await;
        assert!(try_increment(&mut tx, 1).await.is_err());
        if recovers {
            tx.rollback_to_savepoint().unwrap();
        }
        assert_eq!(tx.commit().await.is_ok(), recovers);
        assert_eq!((committed_count(&db, 1).await, committed_count(&db, 2).await), (i64::from(recovers), 0));
    }
}

#[tokio::test]
async fn transactions_that_share_a_commit_undo_only_their_own_part() {
    let (_database, db) = migrated().await;
    let transactions = (0..12_u128).map(|index| {
        let db = &db;
        async move {
            let mut tx = db.begin().await.unwrap();
            if index % 2 == 0 {
                increment(&mut tx, 100 + index).await;
            }
            tx.savepoint().unwrap();
            increment(&mut tx, 200 + index).await;
            if index % 3 == 0 {
                tx.rollback_to_savepoint().unwrap();
            }
            tx.expect_commit().unwrap();
            increment(&mut tx, 300 + index).await;
            tokio::task::yield_now().await;
            tx.commit().await.unwrap();
            let counts = join_all([100, 200, 300].map(|base| committed_count(db, base + index))).await;
            assert_eq!(counts, [index % 2 == 0, index % 3 != 0, true].map(i64::from), "transaction {index}");
        }
    });
    join_all(transactions).await;
}

#[tokio::test]
async fn a_failed_write_whose_result_is_not_read_fails_the_commit() {
    let (database, db) = migrated().await;
    database.sabotage("INSERT", "meta").await;
    let mut tx = db.begin().await.unwrap();
    increment(&mut tx, 1).await;
    drop(meta::set(&mut tx, "name", b"value").await);
    assert!(tx.commit().await.is_err());
    assert_eq!(committed_count(&db, 1).await, 0);
}
