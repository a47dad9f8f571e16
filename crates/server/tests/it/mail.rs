//! The outbox, and what the mails hold.

use crate::support::*;

const ADDRESS: &str = "someone@example.com";

async fn direct_client(world: &World) -> Client {
    world.client(json!({ "type": "public", "direct_auth": true })).await
}

async fn only_event(world: &World, kind: &str) -> Value {
    eventually(kind, async || world.events(&format!("type={kind}")).await.pop()).await
}

#[tokio::test]
async fn a_mail_server_that_is_down_delays_the_code_and_fails_no_request() {
    for trouble in [Behaviour::Down, Behaviour::Defer] {
        let world = World::start().await;
        let client = direct_client(&world).await;
        world.mail.behave(trouble);
        let started = client.start("/otp/start", json!({ "email": ADDRESS })).await;
        eventually("an attempt", async || (world.mail.refusals() > 0).then_some(())).await;

        world.mail.behave(Behaviour::Accept);
        let code = world.mail.next(ADDRESS).await.code();
        client.verify(&text(&started.expect(200)["challenge_id"]), &code).await.expect(200);
        let delivered = only_event(&world, "mail.delivered").await;
        assert_eq!(delivered["request_id"], started.request_id());
        assert!(delivered["details"]["attempts"].as_u64() >= Some(2));
    }
}

#[tokio::test]
async fn a_permanent_refusal_ends_the_retries() {
    let world = World::start().await;
    world.mail.behave(Behaviour::Refuse);
    direct_client(&world).await.start("/otp/start", json!({ "email": ADDRESS })).await.expect(200);
    assert!(text(&only_event(&world, "mail.failed").await["details"]["reason"]).contains("no such mailbox"));
    assert_eq!((world.database.count("outbox").await, world.mail.refusals()), (0, 1));
}

#[tokio::test]
async fn an_expired_code_is_not_sent() {
    let world = World::start().await;
    world.mail.behave(Behaviour::Defer);
    direct_client(&world).await.start("/otp/start", json!({ "email": ADDRESS })).await.expect(200);
    eventually("an attempt", async || (world.mail.refusals() > 0).then_some(())).await;
    world.advance(MINUTE * 10);
    world.mail.behave(Behaviour::Accept);
    assert!(text(&only_event(&world, "mail.failed").await["details"]["reason"]).contains("expired"));
    assert_eq!((world.database.count("outbox").await, world.mail.unread(ADDRESS)), (0, 0));
}

#[tokio::test]
async fn connections_are_pooled_and_two_nodes_send_each_mail_once() {
    let world = World::start().await;
    let client = direct_client(&world).await;
    let nodes = [client.clone(), client.at(&world.another_node().await)];
    for index in 0..40 {
        nodes[index % 2].challenge(&format!("{index}@example.com"), json!({})).await;
    }
    eventually("an empty outbox", async || (world.database.count("outbox").await == 0).then_some(())).await;
    assert!((0..40).all(|index| world.mail.unread(&format!("{index}@example.com")) == 0));
    assert!(world.mail.connections() <= 16);
}

#[tokio::test]
async fn mail_has_the_asked_language_and_the_branding_as_text() {
    let world = World::start().await;
    let name = "<b>Acme</b> \"24\", Bcc: x@example.com";
    world.configure(json!({ "branding": { "display_name": name, "primary_color": "#FFCC00" } })).await;
    let client = direct_client(&world).await;
    client
        .start("/otp/start", json!({ "email": ADDRESS, "locale": "ja-JP" }))
        .header("accept-language", "en")
        .await
        .expect(200);

    let mail = world.mail.next(ADDRESS).await;
    assert!(mail.subject.contains("コード") && mail.text.contains(name));
    assert!(mail.text.contains(&format!("\n{}", mail.code())) && mail.html.contains(&mail.code()));
    assert!(mail.html.contains("#ffcc00") && !mail.html.contains("<b>Acme"));
    assert!(!mail.html.contains("href"), "a mail scanner finds no link to use the code up with");
    assert!(!mail.raw.split("\r\n\r\n").next().unwrap().contains("\nBcc:"));
}
