//! Importing users through the batch route, and the commands `users import` and `users export`.

use std::fs;

use crate::support::*;

async fn import_batch(environment: &Environment, users: Value) -> Reply {
    environment.manage("POST", "/users/import").json(json!({ "users": users })).await
}

fn counts(result: &Value) -> [u64; 3] {
    ["created", "existing", "failed"].map(|name| result[name].as_u64().unwrap())
}

/// One member of each object in an array.
fn each(objects: &Value, name: &str) -> Vec<Value> {
    objects.as_array().unwrap().iter().map(|object| object[name].clone()).collect()
}

#[tokio::test]
async fn each_row_of_a_batch_stands_alone_and_a_repeat_changes_nothing() {
    let world = World::start().await;
    let rows = json!([
        { "email": " A@Example.com", "subject": "auth0|1", "roles": ["admin"], "created_at": "2020-01-02T03:04:05Z" },
        { "email": "no address" },
        { "email": "a@example.com", "subject": "auth0|2" },
        { "email": "b@example.com", "subject": "auth0|1" },
        { "email": "c@example.com", "password": "unknown here" },
        { "email": "d@example.com" },
    ]);
    let first = import_batch(&world, rows.clone()).await.expect(200);
    assert_eq!(counts(&first), [2, 0, 4]);
    assert_eq!(each(&first["results"], "status"), ["created", "failed", "failed", "failed", "failed", "created"]);
    for (row, pointer) in [(1, "/email"), (2, "/email"), (3, "/subject"), (4, "/password")] {
        assert_eq!(each(&first["results"][row]["errors"], "pointer"), [pointer], "row {row}");
    }
    let user = world.user("a@example.com").await;
    assert_eq!(user["id"], first["results"][0]["user_id"]);
    assert_eq!((&user["roles"], &user["created_at"]), (&rows[0]["roles"], &rows[0]["created_at"]));

    assert_eq!(counts(&import_batch(&world, rows).await.expect(200)), [0, 2, 4]);
    let changed = import_batch(&world, json!([{ "email": "a@example.com", "name": "A" }])).await.expect(200);
    assert_eq!(changed["results"][0]["differences"], json!(["name", "roles"]));
    assert_eq!(world.user("a@example.com").await, user);
    assert_eq!(world.database.count("audit_events WHERE actor_type = 'api_key'").await, 1);
}

#[tokio::test]
async fn a_batch_has_at_most_a_thousand_rows() {
    let world = World::start().await;
    let rows = |count: usize| (0..count).map(|n| json!({ "email": format!("{n}@example.com") })).collect::<Value>();
    import_batch(&world, rows(1001)).await.expect_invalid("/users");
    assert_eq!(counts(&import_batch(&world, rows(1000)).await.expect(200)), [1000, 0, 0]);
    assert_eq!(world.database.count("users").await, 1000);
}

/// An operator at the command line, with one Environment.
struct Operator<'a> {
    installation: &'a Installation,
    environment: Environment,
}

impl<'a> Operator<'a> {
    async fn new(installation: &'a Installation) -> Self {
        Self { installation, environment: installation.create_workspace().await }
    }

    fn write(&self, file: &str, content: impl AsRef<[u8]>) {
        fs::write(self.installation.database.directory.path().join(file), content).unwrap();
    }

    fn arguments<'b>(&'b self, command: &'b str, rest: &[&'b str]) -> Vec<&'b str> {
        ["users", command, "--environment", self.environment.id.as_str()].iter().chain(rest).copied().collect()
    }

    /// The result of a command that must succeed.
    async fn run(&self, command: &str, rest: &[&str]) -> Value {
        self.installation.json(&self.arguments(command, rest)).await
    }

    async fn refusal(&self, rest: &[&str]) -> String {
        self.installation.refusal(&self.arguments("import", rest)).await
    }

    /// By address, and without the ids that each Environment gives anew.
    async fn users(&self) -> Vec<Value> {
        let mut users = self.run("export", &[]).await.as_array().unwrap().clone();
        for user in &mut users {
            user.as_object_mut().unwrap().retain(|name, _| name != "id" && name != "environment_id");
        }
        users.sort_by_key(|user| text(&user["email"]));
        users
    }
}

#[tokio::test]
async fn a_dry_run_foretells_the_import_and_a_rerun_changes_nothing() {
    let installation = Installation::new().await;
    let operator = Operator::new(&installation).await;
    let rows = "a@example.com;1;x\r\n;;\r\nb@example.com;2;y\r\n A@example.com ;1;z\r\n";
    operator.write("users.csv", format!("\u{feff}Our users\r\nE-Mail;ID;Shoe size\r\n{rows}"));

    let mut foretold = operator.run("import", &["users.csv", "--dry-run"]).await;
    assert_eq!(counts(&foretold), [2, 1, 0]);
    assert_eq!((&foretold["unused_columns"], &foretold["lines_above_header"]), (&json!(["Shoe size"]), &json!(1)));
    assert!(operator.users().await.is_empty());

    foretold["dry_run"] = false.into();
    assert_eq!(operator.run("import", &["users.csv"]).await, foretold);
    let before = installation.database.dump().await;
    assert_eq!(counts(&operator.run("import", &["users.csv"]).await), [0, 3, 0]);
    assert!(installation.database.dump().await == before, "the rerun wrote something");
}

#[tokio::test]
async fn bad_rows_are_named_by_line_and_fail_the_command_while_the_rest_go_in() {
    let installation = Installation::new().await;
    let operator = Operator::new(&installation).await;
    let lines = [
        "email,id,verified",
        "a@example.com,1,yes",
        "",
        "no address,2,yes",
        "c@example.com,1,yes",
        "d@example.com,4,perhaps",
        "e@example.com,5,no",
    ];
    operator.write("users.csv", lines.join("\n"));
    for arguments in [&["users.csv", "--dry-run"][..], &["users.csv"][..]] {
        let message = operator.refusal(arguments).await;
        for words in ["line 4: email", "line 5: subject belongs to", "line 6: verified must be true or false"] {
            assert!(message.contains(words), "{words:?} is not in {message:?}");
        }
    }
    assert_eq!(each(&operator.users().await.into(), "subject"), ["1", "5"]);
}

#[tokio::test]
async fn a_row_without_its_id_is_reported_and_so_in_a_dry_run() {
    let installation = Installation::new().await;
    let operator = Operator::new(&installation).await;
    operator.write("users.csv", "email,user_id,blocked\na@example.com,1,no\nb@example.com,,no\nc@example.com\n");
    for arguments in [&["users.csv", "--dry-run"][..], &["users.csv"][..]] {
        let result = operator.run("import", arguments).await;
        assert_eq!(counts(&result), [3, 0, 0]);
        assert_eq!(each(&result["problems"], "line"), [3, 4]);
        assert!(result["problems"][0].to_string().contains("new subject"), "{result}");
    }
    operator.write("without-ids.csv", "email\nd@example.com\n");
    assert_eq!(operator.run("import", &["without-ids.csv"]).await["problems"], json!([]));
}

#[tokio::test]
async fn a_list_of_verified_addresses_may_be_an_array() {
    let installation = Installation::new().await;
    let operator = Operator::new(&installation).await;
    let rows = ["a@example.com", "b@example.com"]
        .map(|email| json!({ "primary_email_address": email, "verified_email_addresses": ["a@example.com"] }));
    operator.write("clerk.json", json!(rows).to_string());
    operator.run("import", &["clerk.json"]).await;
    assert_eq!(each(&operator.users().await.into(), "email_verified"), [true, false]);
}

#[tokio::test]
async fn users_with_large_metadata_span_batches_and_pages_and_none_is_lost() {
    let installation = Installation::new().await;
    let operator = Operator::new(&installation).await;
    let metadata = json!({ "notes": "x".repeat(1_000_000) });
    let row = |number: u8| json!({ "email": format!("{number}@example.com"), "metadata": metadata });
    operator.write("users.json", (0..6).map(row).collect::<Value>().to_string());
    assert_eq!(counts(&operator.run("import", &["users.json"]).await), [6, 0, 0]);
    assert_eq!(operator.users().await.iter().filter(|user| user["metadata"] == metadata).count(), 6);
}

#[tokio::test]
async fn a_file_in_another_encoding_needs_the_flag_and_none_of_it_goes_in_without() {
    let installation = Installation::new().await;
    let operator = Operator::new(&installation).await;
    operator.write("users.csv", b"email,name\r\na@example.com,Ann\r\nb@example.com,\x8e\x52\x93\x63\r\n");
    let message = operator.refusal(&["users.csv"]).await;
    assert!(message.contains("line 3") && message.contains("--encoding"), "{message}");
    assert!(operator.users().await.is_empty());
    operator.run("import", &["users.csv", "--encoding", "Shift_JIS"]).await;

    let utf16 = "\u{feff}email\tname\r\nc@example.com\tZoë\r\n".encode_utf16().flat_map(u16::to_le_bytes);
    operator.write("users.txt", utf16.collect::<Vec<u8>>());
    operator.run("import", &["users.txt"]).await;
    assert_eq!(each(&operator.users().await.into(), "name"), ["Ann", "山田", "Zoë"]);
}

#[tokio::test]
async fn export_then_import_loses_nothing_in_any_format() {
    let installation = Installation::new().await;
    let source = Operator::new(&installation).await;
    let users = json!([
        { "email": "plain@example.com" },
        { "email": "+plus@example.com", "subject": "-007", "name": "=1+1", "disabled": true },
        {
            "email": "full@example.com", "subject": "auth0|1", "name": "山田 \"花\"; O'Neil, Jr.",
            "email_verified": true, "roles": ["a,b", "@c"], "metadata": { "a.b": [1, null], "text": "two\nlines" },
            "created_at": "2020-01-02T03:04:05.678Z", "last_sign_in_at": "2021-01-02T03:04:05Z",
        },
    ]);
    source.write("seed.json", users.to_string());
    assert_eq!(counts(&source.run("import", &["seed.json"]).await), [3, 0, 0]);
    let expected = source.users().await;
    assert_eq!(expected[1]["metadata"], users[2]["metadata"]);

    for file in ["users.csv", "users.jsonl", "users.json"] {
        assert_eq!(source.run("export", &[file]).await["users"], 3);
        assert_eq!(counts(&source.run("import", &[file]).await), [0, 3, 0], "{file}");
        let copy = Operator::new(&installation).await;
        copy.run("import", &[file]).await;
        assert_eq!(copy.users().await, expected, "{file}");
    }
    let csv = fs::read_to_string(installation.database.directory.path().join("users.csv")).unwrap();
    assert!(["\"'=1+1\"", "\"'-007\"", "\"'+plus@"].iter().all(|cell| csv.contains(*cell)), "{csv}");
}

#[tokio::test]
async fn someone_imported_beside_a_running_server_signs_in_with_their_old_sub() {
    let installation = Installation::new().await;
    let operator = Operator::new(&installation).await;
    let _server = installation.start("serve").await;
    let exported = json!({ "user_id": "auth0|5f7c8ec7", "email": "a@example.com", "email_verified": false });
    operator.write("auth0.json", format!("{exported}\n"));
    operator.run("import", &["auth0.json"]).await;

    let client = operator.environment.client(json!({})).await;
    let tokens = client.sign_in("a@example.com").await;
    let user_info = client.user_info(&tokens).await.expect(200);
    for said in [claims(&tokens["id_token"]), claims(&tokens["access_token"]), user_info] {
        assert_eq!(said["sub"], exported["user_id"]);
    }
}
