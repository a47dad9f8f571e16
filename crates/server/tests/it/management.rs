//! The Management API's objects, lists and audit events.

use crate::support::*;

const ADDRESS: &str = "someone@example.com";

fn column(items: &[Value], name: &str) -> Vec<String> {
    items.iter().map(|item| text(&item[name])).collect()
}

/// One page of users: their addresses, and the next cursor.
async fn users(world: &World, query: &str) -> (Vec<String>, Value) {
    let page = world.manage("GET", &format!("/users?{query}")).await.expect(200);
    (column(page["data"].as_array().unwrap(), "email"), page["next_cursor"].clone())
}

async fn create_users(world: &World, names: &[&str]) {
    for name in names {
        world.create_user(json!({ "email": format!("{name}@x.test") })).await;
    }
}

#[tokio::test]
async fn every_object_is_created_read_changed_listed_and_deleted_with_an_event_for_each_change() {
    let world = World::start().await;
    let (clients, users) = (format!("/environments/{}/clients", world.id), format!("/environments/{}/users", world.id));
    let kinds = [
        ("/api-keys", "api_key", "key_", json!({ "name": "A", "scopes": ["read"] })),
        ("/environments", "environment", "env_", json!({ "name": "A", "signup": "closed", "code_length": 6 })),
        (clients.as_str(), "client", "client_", json!({ "name": "A", "type": "confidential", "direct_auth": true })),
        (users.as_str(), "user", "user_", json!({ "name": "A", "email": ADDRESS, "metadata": { "plan": [1] } })),
    ];
    for (collection, kind, prefix, body) in kinds {
        let created = world.api("POST", collection).json(body.clone()).await;
        let mut object = created.expect(201);
        let id = text(&object["id"]);
        let path = format!("{collection}/{id}");
        assert!(id.starts_with(prefix) && text(&object["created_at"]).ends_with('Z'), "{object}");
        assert!(created.location().ends_with(&format!("/management/v1{path}")));
        assert!(body.as_object().unwrap().iter().all(|(name, value)| object[name] == *value), "{object}");

        let secret = object.as_object_mut().unwrap().remove("secret");
        assert_eq!(secret.is_some(), matches!(kind, "api_key" | "client"));
        assert_eq!(world.api("GET", &path).await.expect(200), object, "a secret is shown once");
        assert!(world.list_all(collection).await.contains(&object));

        let patched = world.api("PATCH", &path).json(json!({ "name": "B" })).await;
        let changed = patched.expect(200);
        object["name"] = "B".into();
        for (name, value) in object.as_object().unwrap().iter().filter(|(name, _)| *name != "updated_at") {
            assert_eq!(changed[name], *value, "{name} after a PATCH of the {kind}'s name");
        }
        assert_eq!(world.api("GET", &path).await.expect(200), changed);

        let deleted = world.api("DELETE", &path).await;
        deleted.expect(204);
        for method in ["GET", "PATCH", "DELETE"] {
            world.api(method, &path).json(json!({})).await.expect_problem(404, "not_found");
        }
        assert!(!column(&world.list_all(collection).await, "id").contains(&id));

        for (reply, verb) in [(created, "created"), (patched, "updated"), (deleted, "deleted")] {
            let events = world.events(&format!("request_id={}", reply.request_id())).await;
            assert_eq!(column(&events, "type"), [format!("{kind}.{verb}")]);
            assert_eq!(events[0]["target_id"], id);
            assert_eq!(events[0]["actor_type"], "api_key");
        }
    }
}

#[tokio::test]
async fn the_workspace_is_renamed() {
    let world = World::start().await;
    let mut workspace = world.api("GET", "/workspace").await.expect(200);
    assert!(text(&workspace["id"]).starts_with("ws_"));
    workspace["name"] = "株式会社".into();
    assert_eq!(world.api("PATCH", "/workspace").json(json!({ "name": "株式会社" })).await.expect(200), workspace);
    assert_eq!(world.api("GET", "/workspace").await.expect(200), workspace);
}

#[tokio::test]
async fn a_client_has_the_documented_defaults() {
    let world = World::start().await;
    let client = world.manage("POST", "/clients").json(json!({ "name": "App", "type": "public" })).await.expect(201);
    let defaults = json!({
        "grant_types": ["authorization_code", "refresh_token"],
        "scopes": ["openid", "email", "profile", "offline_access"],
        "require_pkce": true,
        "direct_auth": false,
        "access_token_ttl": 900,
        "access_token_alg": "RS256",
        "id_token_alg": "RS256",
        "disabled": false,
        "secret": null,
    });
    for (name, value) in defaults.as_object().unwrap() {
        assert_eq!(client[name], *value, "{name}");
    }
}

#[tokio::test]
async fn branding_changes_member_by_member_and_null_clears_one() {
    let world = World::start().await;
    let mut expected =
        json!({ "display_name": "Notebook", "primary_color": null, "logo_url": "https://app.example/logo.png" });
    world.configure(json!({ "branding": expected })).await;
    for changes in [json!({ "primary_color": "#000000" }), json!({}), json!({ "logo_url": null })] {
        let changed = world.configure(json!({ "branding": changes })).await;
        expected = merged(expected, changes);
        assert_eq!(changed["branding"], expected);
    }
    assert_eq!(world.manage("GET", "").await.expect(200)["branding"], expected);
}

#[tokio::test]
async fn an_invalid_field_is_named_by_its_pointer_and_nothing_changes() {
    let world = World::start().await;
    let client = world.direct_client().await;
    let of_client = format!("/clients/{}", client.id);
    let of_user = format!("/users/{}", text(&world.create_user(json!({ "email": ADDRESS })).await["id"]));
    let events = world.events("").await;
    let cases: &[(&str, &str, Value, &str)] = &[
        ("POST", "/clients", json!({ "type": "public" }), "/name"),
        ("POST", "/clients", json!({ "name": "A", "type": "secretive" }), "/type"),
        ("POST", "/clients", json!({ "name": "A\0", "type": "public" }), "/name"),
        ("PATCH", &of_client, json!({ "redirect_uris": [CALLBACK, "http://app.example/"] }), "/redirect_uris/1"),
        ("PATCH", &of_client, json!({ "redirect_uris": ["https://app.example/#part"] }), "/redirect_uris/0"),
        ("PATCH", &of_client, json!({ "grant_types": ["client_credentials"] }), "/grant_types/0"),
        ("PATCH", &of_client, json!({ "require_pkce": false }), "/require_pkce"),
        ("PATCH", &of_client, json!({ "access_token_ttl": 0 }), "/access_token_ttl"),
        ("PATCH", &of_client, json!({ "access_token_alg": "none" }), "/access_token_alg"),
        ("PATCH", &of_client, json!({ "type": "confidential" }), "/type"),
        ("POST", "/users", json!({ "email": "Name <name@example.com>" }), "/email"),
        ("POST", "/users", json!({ "email": "new@example.com", "subject": client.id }), "/subject"),
        ("PATCH", &of_user, json!({ "subject": "another" }), "/subject"),
        ("PATCH", &of_user, json!({ "metadata": [] }), "/metadata"),
        ("PATCH", &of_user, json!({ "name": "Valid", "un/known": 1 }), "/un~1known"),
        ("PATCH", "", json!({ "code_length": 7 }), "/code_length"),
        ("PATCH", "", json!({ "issuer": "https://app.example" }), "/issuer"),
        ("PATCH", "", json!({ "branding": { "primary_color": "red" } }), "/branding/primary_color"),
    ];
    for (method, path, body, pointer) in cases {
        world.manage(method, path).json(body.clone()).await.expect_invalid(pointer);
    }
    let several = world.manage("POST", "/users").json(json!({ "disabled": 1, "colour": "red" })).await;
    for pointer in ["/email", "/disabled", "/colour"] {
        several.expect_invalid(pointer);
    }
    assert_eq!(world.events("").await, events);
}

#[tokio::test]
async fn what_is_refused_before_any_handler_is_problem_details_too() {
    let world = World::start().await;
    let cases = [
        (world.api("GET", "/nothing"), 404, "not_found"),
        (world.api("PUT", "/workspace"), 405, "method_not_allowed"),
        (world.api("PATCH", "/workspace").body("application/json", "[]"), 400, "invalid_request"),
        (world.api("GET", "/api-keys?limit=0"), 400, "invalid_request"),
        (world.api("GET", "/api-keys?limit=201"), 400, "invalid_request"),
        (world.api("GET", "/api-keys?cursor=nonsense"), 400, "invalid_request"),
        (world.api("GET", "/audit-events?since=yesterday"), 400, "invalid_request"),
    ];
    for (request, status, code) in cases {
        let reply = request.header("x-request-id", "req_chosen").await;
        reply.expect_problem(status, code);
        assert_ne!(reply.request_id(), "req_chosen");
    }
}

#[tokio::test]
async fn two_secrets_can_be_live_and_a_deleted_one_stops_at_once() {
    let world = World::start().await;
    let old = world.client(json!({ "grant_types": ["client_credentials"] })).await;
    let secrets = format!("/clients/{}/secrets", old.id);
    let token = |client: &Client| client.call("token", &[("grant_type", "client_credentials")]);
    let first = world.manage("GET", &secrets).await.expect(200)["data"][0].clone();

    let added = world.manage("POST", &secrets).json(json!({})).await.expect(201);
    let new = Client { secret: Some(text(&added["secret"])), ..old.clone() };
    token(&old).await.expect(200);
    token(&new).await.expect(200);
    world.manage("POST", &secrets).json(json!({})).await.expect_problem(409, "already_exists");
    assert!(!world.manage("GET", &secrets).await.text.contains(&text(&added["secret"])));

    world.manage("DELETE", &format!("{secrets}/{}", text(&first["id"]))).await.expect(204);
    token(&old).await.expect_oauth_error(401, "invalid_client");
    token(&new).await.expect(200);

    let of_public = format!("/clients/{}/secrets", world.direct_client().await.id);
    world.manage("POST", &of_public).json(json!({})).await.expect_problem(400, "invalid_request");
}

#[tokio::test]
async fn addresses_and_subjects_are_unique_and_a_new_address_is_unverified() {
    let world = World::start().await;
    let user = world.create_user(json!({ "email": " Someone@Example.COM ", "email_verified": true })).await;
    assert_eq!(user["email"], ADDRESS);
    assert_eq!(user["subject"], user["id"]);
    for body in [json!({ "email": ADDRESS }), json!({ "email": "new@x.test", "subject": user["id"] })] {
        world.manage("POST", "/users").json(body).await.expect_problem(409, "already_exists");
    }

    create_users(&world, &["taken"]).await;
    let change = |body: Value| world.manage("PATCH", &format!("/users/{}", text(&user["id"]))).json(body);
    change(json!({ "email": "taken@x.test" })).await.expect_problem(409, "already_exists");
    for (body, verified) in [
        (json!({ "email": ADDRESS }), true),
        (json!({ "email": "second@x.test", "email_verified": true }), true),
        (json!({ "email": "third@x.test" }), false),
    ] {
        assert_eq!(change(body).await.expect(200)["email_verified"], verified);
    }
}

#[tokio::test]
async fn ending_a_session_or_a_grant_signs_that_one_out() {
    let world = World::start().await;
    let client = world.direct_client().await;
    let staying = client.sign_in_directly(ADDRESS, "openid").await;
    let user = format!("/environments/{}/users/{}", world.id, text(&world.user(ADDRESS).await["id"]));
    for kind in ["sessions", "grants"] {
        let tokens = client.sign_in_directly(ADDRESS, "openid offline_access").await;
        let newest = text(&world.list_all(&format!("{user}/{kind}")).await[0]["id"]);
        world.api("DELETE", &format!("{user}/{kind}/{newest}")).await.expect(204);
        client.refresh(&tokens).await.expect_oauth_error(400, "invalid_grant");
        client.user_info(&staying).await.expect(200);
    }
}

#[tokio::test]
async fn users_are_found_by_address_prefix_and_subject() {
    let world = World::start().await;
    create_users(&world, &["ab", "a_b", "aa", "b"]).await;
    world.create_user(json!({ "email": "c@x.test", "subject": "old-7" })).await;
    let cases: &[(&str, &[&str])] = &[
        ("email=AB@x.test", &["ab@x.test"]),
        ("email=a@x.test", &[]),
        ("email_prefix=A", &["a_b@x.test", "aa@x.test", "ab@x.test"]),
        ("email_prefix=a_", &["a_b@x.test"]),
        ("email_prefix=%25", &[]),
        ("subject=old-7", &["c@x.test"]),
    ];
    for (query, expected) in cases {
        assert_eq!(users(&world, query).await.0, *expected, "{query}");
    }
}

#[tokio::test]
async fn a_cursor_skips_and_repeats_nothing_when_the_list_changes() {
    let world = World::start().await;
    for (prefix, filter) in [("a", "limit=2"), ("b", "limit=2&email_prefix=b")] {
        let address = |number: u8| format!("{prefix}{number}@x.test");
        let mut made = Vec::new();
        for number in 1..=4 {
            made.push(world.create_user(json!({ "email": address(number) })).await);
        }
        let (page, cursor) = users(&world, filter).await;
        assert_eq!(page, [address(1), address(2)]);

        for user in &made[..2] {
            world.manage("DELETE", &format!("/users/{}", text(&user["id"]))).await.expect(204);
        }
        world.create_user(json!({ "email": address(5) })).await;
        let (page, cursor) = users(&world, &format!("{filter}&cursor={}", text(&cursor))).await;
        assert_eq!(page, [address(3), address(4)]);
        let last = users(&world, &format!("{filter}&cursor={}", text(&cursor))).await;
        assert_eq!(last, (vec![address(5)], Value::Null));
    }
}

#[tokio::test]
async fn a_page_holds_fifty_by_default() {
    let world = World::start().await;
    for number in 0..51 {
        world.create_user(json!({ "email": format!("{number}@x.test") })).await;
    }
    let (page, cursor) = users(&world, "").await;
    assert!(page.len() == 50 && cursor.is_string());
    let (page, cursor) = users(&world, "limit=51").await;
    assert!(page.len() == 51 && cursor.is_null());
}

#[tokio::test]
async fn metadata_may_fill_a_body_and_pages_of_such_users_are_short_but_lose_nobody() {
    let world = World::start().await;
    let metadata = json!({ "notes": "x".repeat(1024 * 1024 - 100) });
    let addresses: Vec<String> = (0..6).map(|number| format!("a{number}@x.test")).collect();
    for address in &addresses {
        world.create_user(json!({ "email": address, "metadata": metadata })).await;
    }
    assert!(world.user(&addresses[0]).await["metadata"] == metadata, "the metadata came back changed");

    for filter in ["limit=200", "limit=200&email_prefix=a"] {
        let (mut listed, mut cursor) = users(&world, filter).await;
        assert!(listed.len() < addresses.len(), "{filter}");
        while !cursor.is_null() {
            let (page, next) = users(&world, &format!("{filter}&cursor={}", text(&cursor))).await;
            listed.extend(page);
            cursor = next;
        }
        assert_eq!(listed, addresses, "{filter}");
    }
}

#[tokio::test]
async fn events_are_found_by_user_client_type_and_time_newest_first() {
    let world = World::start().await;
    world.advance(HOUR);
    let early = world.app.now() - MINUTE;
    let user = text(&world.create_user(json!({ "email": ADDRESS })).await["id"]);
    let client = world.direct_client().await;
    world.advance(HOUR);
    let late = world.app.now() - MINUTE;
    client.configure(json!({ "name": "Renamed" })).await;
    world.manage("DELETE", &format!("/users/{user}")).await.expect(204);

    let cases = [
        (format!("user_id={user}"), vec!["user.deleted", "user.created"]),
        (format!("client_id={}", client.id), vec!["client.updated", "client.created"]),
        (format!("type=user.created&user_id={user}"), vec!["user.created"]),
        (format!("since={late}"), vec!["user.deleted", "client.updated"]),
        (format!("since={early}&until={late}"), vec!["client.created", "user.created"]),
    ];
    for (query, expected) in cases {
        assert_eq!(column(&world.events(&query).await, "type"), expected, "{query}");
    }

    client.sign_in_directly(ADDRESS, "openid").await;
    let signed_in = world.events("type=user.signed_in").await;
    assert_eq!(column(&signed_in, "client_id"), [client.id]);
    assert_eq!(signed_in[0]["user_id"], world.user(ADDRESS).await["id"]);
}

#[tokio::test]
async fn every_combination_of_filters_finds_just_the_events_that_match() {
    let world = World::start().await;
    let (staging, foreign) = (world.another_environment().await, world.another_workspace().await);
    for environment in [&foreign, &staging, &world.environment] {
        let client = environment.direct_client().await;
        for address in ["neighbour@example.com", ADDRESS] {
            client.sign_in_directly(address, "openid").await;
        }
    }
    eventually("the mail's events", async || (world.events("type=mail.delivered").await.len() == 4).then_some(()))
        .await;
    let all = world.events("").await;

    // No one event has a value for every filter.
    let filters = ["request_id", "user_id", "email", "client_id", "type", "environment_id"];
    let samples =
        ["user.signed_in", "mail.delivered"].map(|kind| all.iter().find(|event| event["type"] == kind).unwrap());
    assert!(filters.iter().all(|name| samples.iter().any(|sample| sample[*name].is_string())), "{samples:?}");
    for sample in samples {
        let mut combinations: Vec<Vec<&str>> = vec![Vec::new()];
        for name in filters.into_iter().filter(|name| sample[*name].is_string()) {
            let longer: Vec<_> = combinations.iter().map(|names| [names.as_slice(), &[name]].concat()).collect();
            combinations.extend(longer);
        }
        for names in combinations {
            let pairs: Vec<String> = names.iter().map(|name| format!("{name}={}", text(&sample[*name]))).collect();
            let matching: Vec<Value> =
                all.iter().filter(|event| names.iter().all(|name| event[*name] == sample[*name])).cloned().collect();
            assert_eq!(world.events(&pairs.join("&")).await, matching, "{pairs:?}");
        }
    }
    assert!(world.events(&format!("type=user.signed_in&environment_id={}", foreign.id)).await.is_empty());
}

#[tokio::test]
async fn events_are_swept_after_their_retention() {
    let world = World::start().await;
    create_users(&world, &["old"]).await;
    world.advance(days(89));
    create_users(&world, &["recent"]).await;
    world.do_housekeeping().await;
    let events = world.events("type=user.created").await;
    assert_eq!(events.len(), 2);

    world.advance(days(2));
    world.do_housekeeping().await;
    assert_eq!(world.events("type=user.created").await, events[..1]);
}
