//! What a Management API key can reach, and what keys it can make.

use crate::support::*;

#[tokio::test]
async fn every_route_holds_against_foreign_read_only_and_confined_keys() {
    let world = World::start().await;
    let fixtures = Fixtures::new(&world).await;
    let workspace = text(&world.api("GET", "/workspace").await.expect(200)["id"]);
    let unknown = Environment { api_key: "nonsense".to_owned(), ..world.environment.clone() };
    let foreign = world.another_workspace().await;
    let read_only = world.with_key(json!({ "scopes": ["read"] })).await;
    let elsewhere = world.another_environment().await.id;
    let confined = world.with_key(json!({ "scopes": ["write"], "environment_id": elsewhere })).await;

    for (method, route) in Fixtures::routes() {
        let fixture = fixtures.make(&method, route).await;
        let (reads, names_an_object) = (method == "GET", route.contains('{'));
        fixture.by(&unknown).await.expect_problem(401, "unauthorized");

        let reply = fixture.by(&read_only).await;
        if reads {
            reply.expect(200);
        } else {
            reply.expect_problem(403, "forbidden");
        }

        let reply = fixture.by(&foreign).await;
        if names_an_object {
            reply.expect_problem(404, "not_found");
        } else {
            assert!(reply.status < 300, "{method} {route} works within the key's own Workspace: {reply:?}");
            assert!(!reply.text.contains(&workspace) && !reply.text.contains(&world.id), "{reply:?}");
        }

        let reply = fixture.by(&confined).await;
        if route.starts_with("/members") {
            reply.expect_problem(403, "forbidden");
        } else if names_an_object {
            reply.expect_problem(404, "not_found");
        } else if reads {
            reply.expect(200);
            assert!(!reply.text.contains(&world.id), "{reply:?}");
        } else {
            reply.expect_problem(403, "forbidden");
        }

        let reply = fixture.by(&world).await;
        assert!(reply.status < 300, "{method} {route} was refused only for its key: {reply:?}");
    }
}

#[tokio::test]
async fn a_confined_key_works_in_its_environment_and_ends_with_it() {
    let world = World::start().await;
    let staging = world.another_environment().await;
    let confined = staging.with_key(json!({ "scopes": ["write"], "environment_id": staging.id })).await;
    confined.create_user(json!({ "email": "someone@example.com" })).await;
    confined.configure(json!({ "name": "Renamed" })).await;
    for (list, field) in [("/environments", "id"), ("/api-keys", "environment_id"), ("/audit-events", "environment_id")]
    {
        let items = confined.list_all(list).await;
        assert!(!items.is_empty() && items.iter().all(|item| item[field] == staging.id), "{list}");
    }
    assert!(confined.events(&format!("environment_id={}", world.id)).await.is_empty());

    confined.manage("DELETE", "").await.expect_problem(403, "forbidden");
    staging.manage("DELETE", "").await.expect(204);
    confined.api("GET", "/workspace").await.expect_problem(401, "unauthorized");
}

#[tokio::test]
async fn no_key_makes_a_stronger_wider_or_longer_lived_one() {
    let world = World::start().await;
    let other = world.another_environment().await.id;
    let (end, later) = (world.app.now() + HOUR, world.app.now() + HOUR + SECOND);
    let reader = world.with_key(json!({ "scopes": ["read"] })).await;
    let confined = world.with_key(json!({ "scopes": ["write"], "environment_id": world.id })).await;
    let expiring = world.with_key(json!({ "scopes": ["write"], "expires_at": end })).await;
    let cases = [
        (&reader, json!({}), 403),
        (&confined, json!({}), 403),
        (&confined, json!({ "environment_id": null }), 403),
        (&confined, json!({ "environment_id": other }), 403),
        (&confined, json!({ "environment_id": world.id }), 201),
        (&expiring, json!({}), 403),
        (&expiring, json!({ "expires_at": null }), 403),
        (&expiring, json!({ "expires_at": later }), 403),
        (&expiring, json!({ "expires_at": end }), 201),
    ];
    for (caller, mut body, status) in cases {
        body["name"] = "New".into();
        body["scopes"] = json!(["write"]);
        assert_eq!(caller.api("POST", "/api-keys").json(body.clone()).await.status, status, "{body}");
    }

    let path = format!("/api-keys/{}", text(&world.list_all("/api-keys").await[1]["id"]));
    for (name, value) in [("scopes", json!(["write"])), ("environment_id", Value::Null), ("expires_at", Value::Null)] {
        world.api("PATCH", &path).json(json!({ name: value })).await.expect_invalid(&format!("/{name}"));
    }
}

#[tokio::test]
async fn a_key_needs_a_scope_a_future_and_an_environment_of_its_workspace() {
    let world = World::start().await;
    let cases = [
        ("scopes", json!([]), "/scopes"),
        ("scopes", json!(["admin"]), "/scopes/0"),
        ("expires_at", json!("2001-01-01T00:00:00Z"), "/expires_at"),
        ("environment_id", json!(world.another_workspace().await.id), "/environment_id"),
    ];
    for (name, value, pointer) in cases {
        let mut body = json!({ "name": "New", "scopes": ["read"] });
        body[name] = value;
        world.api("POST", "/api-keys").json(body).await.expect_invalid(pointer);
    }
}

#[tokio::test]
async fn a_key_may_expire_on_the_last_day_of_the_year_9999() {
    let world = World::start().await;
    let lasting = world.with_key(json!({ "scopes": ["read"], "expires_at": "9999-12-31T23:59:59Z" })).await;
    let keys = lasting.list_all("/api-keys").await;
    assert!(text(&keys[1]["expires_at"]).starts_with("9999-12-3"), "{keys:?}");

    let no_such_day = json!({ "name": "New", "scopes": ["read"], "expires_at": "9999-12-32T00:00:00Z" });
    world.api("POST", "/api-keys").json(no_such_day).await.expect_invalid("/expires_at");
}

#[tokio::test]
async fn an_expired_or_deleted_key_stops_at_once_and_its_workspace_can_see_why() {
    let world = World::start().await;
    let expiring = world.with_key(json!({ "scopes": ["read"], "expires_at": world.app.now() + HOUR })).await;
    let deleted = world.with_key(json!({ "scopes": ["read"] })).await;
    world.advance(MINUTE * 50);
    expiring.api("GET", "/workspace").await.expect(200);
    deleted.api("GET", "/workspace").await.expect(200);

    world.advance(MINUTE * 10);
    let newest = text(&world.list_all("/api-keys").await[2]["id"]);
    world.api("DELETE", &format!("/api-keys/{newest}")).await.expect(204);
    for (caller, reason) in [(deleted, "was deleted"), (expiring, "has expired")] {
        let reply = caller.api("GET", "/workspace").await;
        reply.expect_problem(401, "unauthorized");
        assert_eq!(reply.header("www-authenticate"), Some("Bearer"));
        world.expect_reason(&reply, reason).await;
    }
}
