//! The console: who gets in, what each may do there, and what its pages show.

use auth_domain::uri;
use auth_web::routes::Surface;

use crate::support::*;

const OWNER: &str = "owner@example.com";
const VIEWER: &str = "viewer@example.com";
const STRANGER: &str = "stranger@example.com";
const ADDRESS: &str = "someone@example.com";

/// A member who is signed in.
struct Member {
    browser: Browser,
    /// The URL of their Workspace's page.
    home: String,
    csrf: String,
    /// Under `/management/v1`.
    api_path: String,
}

/// A console route within a Workspace, filled in with objects that no other page shares.
struct Page {
    route: &'static str,
    /// Under the Workspace's page.
    path: String,
    takes_post: bool,
}

fn add_member(workspace: &Environment, email: &str, role: &str) -> Request {
    workspace.api("POST", "/members").json(json!({ "email": email, "role": role }))
}

async fn home_of(workspace: &Environment) -> String {
    let id = text(&workspace.api("GET", "/workspace").await.expect(200)["id"]);
    format!("{}/console/workspaces/{id}", workspace.url)
}

impl Member {
    async fn join(workspace: &Environment, email: &str, role: &str) -> Self {
        let id = text(&add_member(workspace, email, role).await.expect(201)["id"]);
        let (browser, home) = (Browser::new(), home_of(workspace).await);
        let page = browser.sign_in(workspace, &home, email).await;
        assert_eq!((page.status, &page.url), (200, &home));
        let csrf = page.attributes("input[name=csrf]", "value").remove(0);
        Self { browser, home, csrf, api_path: format!("/members/{id}") }
    }

    async fn open(&self, path: &str) -> Reply {
        self.browser.open(&format!("{}{path}", self.home)).await
    }

    async fn search(&self, query: &str) -> Reply {
        self.open(&uri::with_query("/search", [("q", query)])).await
    }

    /// Sends a form in which nothing is filled in.
    async fn post(&self, url: &str, csrf: &str) -> Reply {
        self.browser.send(Request::post(url).form(&[("csrf", csrf), ("idempotency_key", &random_key())])).await
    }

    /// Sends an edit form with its fields as they were shown, but for one.
    async fn change(&self, form: &Reply, name: &str, value: &str) -> Reply {
        let shown = |attribute| form.attributes("input[name^='was.']", attribute);
        let (names, values) = (shown("name"), shown("value"));
        let fields = names.iter().zip(&values).map(|(own, was)| (own.trim_start_matches("was."), was.as_str()));
        let fields: Vec<_> = fields.filter(|(own, _)| *own != name).chain([(name, value)]).collect();
        self.browser.submit(form, "/edit", &fields).await
    }
}

fn random_key() -> String {
    format!("{:032x}", rand::random::<u128>())
}

async fn world_with_owner() -> (World, Member) {
    let world = World::start().await;
    let owner = Member::join(&world, OWNER, "owner").await;
    (world, owner)
}

/// The console's paths are those of the Management API, so its fixtures serve here too.
async fn every_page(fixtures: &Fixtures) -> Vec<Page> {
    let routes: Vec<_> = auth_web::routes::all()
        .into_iter()
        .filter(|route| route.surface == Surface::Console)
        .map(|route| (route.method.to_string(), route.path))
        .collect();
    let mut pages = Vec::new();
    for &(_, template) in routes.iter().filter(|(method, template)| method == "GET" && *template != "/") {
        let route = template.strip_prefix("/workspaces/{workspace_id}").unwrap();
        let (object, rest) = route.split_at(route.rfind('}').map_or(0, |end| end + 1));
        let method = if rest == "/delete" { "DELETE" } else { "GET" };
        let object = if object.is_empty() { String::new() } else { fixtures.make(method, object).await.path };
        let takes_post = routes.iter().any(|(method, own)| method == "POST" && *own == template);
        pages.push(Page { route, path: object + rest, takes_post });
    }
    let covered = 1 + pages.len() + pages.iter().filter(|page| page.takes_post).count();
    assert_eq!(covered, routes.len(), "besides the console's home, every route is a page or its form");
    pages
}

#[track_caller]
fn expect_sent_to_sign_in(reply: &Reply) {
    reply.expect(303);
    assert!(reply.location().contains("/console/login?"), "{} led to {}", reply.url, reply.location());
}

#[tokio::test]
async fn every_route_turns_away_the_signed_out_viewers_other_owners_and_forged_forms() {
    let (world, owner) = world_with_owner().await;
    let viewer = Member::join(&world, VIEWER, "viewer").await;
    let stranger = Member::join(&world.another_workspace().await, STRANGER, "owner").await;
    let fixtures = Fixtures::new(&world).await;
    expect_sent_to_sign_in(&Browser::new().send(Request::get(format!("{}/console/", world.url))).await);

    for Page { route, path, takes_post } in every_page(&fixtures).await {
        let url = format!("{}{path}", owner.home);
        // Our ids are tried under the stranger's own Workspace too.
        let mut out_of_reach = vec![url.clone()];
        out_of_reach.extend(route.contains('{').then(|| format!("{}{path}", stranger.home)));

        expect_sent_to_sign_in(&Browser::new().send(Request::get(&url)).await);
        for url in &out_of_reach {
            stranger.browser.open(url).await.expect(404);
        }
        let seen = viewer.open(&path).await;
        let shows_settings = ["/edit", "/branding", "/limits"].iter().any(|end| route.ends_with(end));
        seen.expect(if takes_post && !shows_settings { 403 } else { 200 });
        let offers = seen.texts("main form[method=post] button, main a[href$='/new'], main a[href$='/delete']");
        assert!(offers.is_empty(), "{route} offers a viewer {offers:?}");

        if takes_post {
            expect_sent_to_sign_in(&Browser::new().send(Request::post(&url).form(&[("csrf", &owner.csrf)])).await);
            for url in &out_of_reach {
                stranger.post(url, &stranger.csrf).await.expect(404);
            }
            viewer.post(&url, &viewer.csrf).await.expect(403);
            owner.post(&url, "").await.expect(403);
            owner.post(&url, &stranger.csrf).await.expect(403);
        }
    }
    assert!(world.events("").await.iter().all(|event| event["actor_type"] != "member"));
}

#[tokio::test]
async fn an_owner_sees_every_page_in_both_languages_and_can_send_every_form() {
    let (world, owner) = world_with_owner().await;
    let fixtures = Fixtures::new(&world).await;
    for Page { route, path, takes_post } in every_page(&fixtures).await {
        let url = format!("{}{path}", owner.home);
        for language in ["en", "ja"] {
            let page = owner.browser.sending("accept-language", language).open(&url).await;
            page.expect(200);
            assert_eq!(page.attributes("html", "lang"), [language]);
            // A field without a text goes by its API name.
            let mut labels = page.texts("th, .facts-list dt, label[for], legend");
            labels.retain(|label| label.starts_with(|first: char| first.is_ascii_lowercase()));
            assert!(labels.is_empty(), "{route} has no text for {labels:?}");
        }
        if takes_post {
            let status = match route.rsplit('/').next() {
                _ if route.ends_with("/secrets/new") => 200,
                Some("new" | "import") => 400,
                _ => 303,
            };
            owner.post(&url, &owner.csrf).await.expect(status);
        }
    }
}

#[tokio::test]
async fn only_an_unconfined_write_key_without_expiry_changes_members() {
    let (world, viewer) = (World::start().await, json!({ "role": "viewer" }));
    add_member(&world, OWNER, "owner").await.expect(201);
    let path = format!("/members/{}", text(&add_member(&world, VIEWER, "owner").await.expect(201)["id"]));
    for fields in [
        json!({ "scopes": ["read"] }),
        json!({ "scopes": ["write"], "environment_id": world.id }),
        json!({ "scopes": ["write"], "expires_at": world.app.now() + days(1) }),
    ] {
        let weak = world.with_key(fields).await;
        add_member(&weak, STRANGER, "viewer").await.expect_problem(403, "forbidden");
        weak.api("PATCH", &path).json(viewer.clone()).await.expect_problem(403, "forbidden");
        weak.api("DELETE", &path).await.expect_problem(403, "forbidden");
    }
    add_member(&world, VIEWER, "viewer").await.expect_problem(409, "already_exists");
    assert_eq!(world.api("PATCH", &path).json(viewer).await.expect(200)["role"], "viewer");
    world.api("DELETE", &path).await.expect(204);
}

#[tokio::test]
async fn the_last_owner_can_be_neither_removed_nor_demoted() {
    let (world, owner) = world_with_owner().await;
    add_member(&world, VIEWER, "viewer").await.expect(201);
    world.api("DELETE", &owner.api_path).await.expect_problem(400, "invalid_request");
    world.api("PATCH", &owner.api_path).json(json!({ "role": "viewer" })).await.expect_problem(400, "invalid_request");
    let refused = owner.post(&format!("{}{}/delete", owner.home, owner.api_path), &owner.csrf).await;
    assert!(refused.texts("[role=alert]").concat().contains("last owner"), "{refused:?}");

    add_member(&world, STRANGER, "owner").await.expect(201);
    world.api("DELETE", &owner.api_path).await.expect(204);
}

#[tokio::test]
async fn a_demotion_or_removal_holds_from_the_next_request() {
    let world = World::start().await;
    add_member(&world, OWNER, "owner").await.expect(201);
    let member = Member::join(&world, VIEWER, "owner").await;
    let form = member.open("/edit").await;
    world.api("PATCH", &member.api_path).json(json!({ "role": "viewer" })).await.expect(200);
    member.change(&form, "name", "Mine").await.expect(403);
    member.open("").await.expect(200);
    world.api("DELETE", &member.api_path).await.expect(204);
    assert!(member.open("").await.url.contains("/console/login?"));

    add_member(&world, VIEWER, "owner").await.expect(201);
    assert!(
        member.open("").await.url.contains("/console/login?"),
        "the old session does not come back with the address"
    );
}

#[tokio::test]
async fn one_person_has_a_role_in_each_of_several_workspaces() {
    let (world, member) = world_with_owner().await;
    let console = format!("{}/console", world.url);
    assert_eq!(member.browser.open(&console).await.url, member.home);

    let other = world.another_workspace().await;
    add_member(&other, OWNER, "viewer").await.expect(201);
    let other_home = home_of(&other).await;
    let links = member.browser.open(&console).await.attributes("main a", "href");
    let mut listed: Vec<_> = links.iter().map(|path| format!("{}{path}", world.url)).collect();
    listed.sort_by_key(|url| *url == other_home);
    assert_eq!(listed, [member.home.as_str(), other_home.as_str()]);
    member.post(&format!("{}/edit", member.home), &member.csrf).await.expect(303);
    member.post(&format!("{other_home}/edit"), &member.csrf).await.expect(403);
}

#[tokio::test]
async fn an_apps_session_is_no_console_session_and_a_tenant_has_no_say_in_who_gets_in() {
    let (world, at_app) = (World::start().await, Browser::new());
    world.client(json!({})).await.sign_in_with(&at_app, OWNER, &[]).await;
    let owner = Member::join(&world, OWNER, "owner").await;
    expect_sent_to_sign_in(&at_app.send(Request::get(&owner.home)).await);
    assert_eq!(owner.browser.send(world.request("GET", "/account")).await.status, 303);

    // Nor do the app's cookies pass under the console's names.
    let pool = owner.browser.cookies().into_keys().next().unwrap();
    let pool = &pool[pool.find("env_").unwrap()..][..world.id.len()];
    let renamed =
        at_app.cookies().into_iter().map(|(name, value)| format!("{}={value}", name.replace(&world.id, pool)));
    expect_sent_to_sign_in(&Request::get(&owner.home).header("cookie", renamed.collect::<Vec<_>>().join("; ")).await);

    let user = format!("/users/{}", text(&world.user(OWNER).await["id"]));
    world.manage("PATCH", &user).json(json!({ "disabled": true })).await.expect(200);
    world.configure(json!({ "signup": "closed" })).await;
    assert_eq!(Browser::new().sign_in(&world, &owner.home, OWNER).await.url, owner.home);
}

#[tokio::test]
async fn a_stranger_sees_the_code_form_and_gets_no_code() {
    let (world, browser) = (World::start().await, Browser::new());
    world.create_user(json!({ "email": STRANGER })).await;
    let form = browser.open(&format!("{}/console", world.url)).await;
    let next = browser.submit(&form, "/login", &[("email", STRANGER)]).await;
    assert_eq!((next.status, next.texts("input[name=code]").len()), (200, 1));
    eventually("an empty outbox", async || (world.database.count("outbox").await == 0).then_some(())).await;
    assert_eq!(world.mail.unread(STRANGER), 0);
}

#[tokio::test]
async fn a_form_sent_twice_makes_one_client_and_its_event_names_the_member() {
    let (world, owner) = world_with_owner().await;
    let form = owner.open(&format!("/environments/{}/clients/new", world.id)).await;
    let fields = [("name", "Shop"), ("type", "confidential"), ("grant_types", "client_credentials")];
    let send = || owner.browser.submit(&form, "/new", &fields);
    let (first, second) = futures_util::future::join(send(), send()).await;
    assert_eq!((first.texts("#secret").len(), first.texts("#secret")), (1, second.texts("#secret")));

    let events = world.events("type=client.created").await;
    assert_eq!(events.len(), 1);
    assert_eq!((&events[0]["actor_type"], &events[0]["actor_id"]), (&json!("member"), &json!(OWNER)));
    let later = owner.search(&text(&events[0]["target_id"])).await;
    assert_eq!(later.texts("h1"), ["Shop"]);
    assert!(!later.text.contains(&first.texts("#secret")[0]));
}

#[tokio::test]
async fn an_edit_form_does_not_undo_what_was_changed_meanwhile() {
    let (world, owner) = world_with_owner().await;
    let id = text(&world.create_user(json!({ "email": ADDRESS, "name": "Before", "roles": ["admin"] })).await["id"]);
    let form = owner.open(&format!("/environments/{}/users/{id}/edit", world.id)).await;
    world.manage("PATCH", &format!("/users/{id}")).json(json!({ "disabled": true, "roles": [] })).await.expect(200);
    owner.change(&form, "name", "After").await.expect(200);
    let user = world.user(ADDRESS).await;
    assert_eq!(json!([user["name"], user["disabled"], user["roles"]]), json!(["After", true, []]));
}

#[tokio::test]
async fn refusals_are_in_the_language_of_the_page() {
    let (world, owner) = world_with_owner().await;
    let send = async |language: &str, path: &str, fields: &[(&str, &str)]| {
        let browser = owner.browser.sending("accept-language", language);
        let form = browser.open(&format!("{}{path}", owner.home)).await;
        browser.submit(&form, path, fields).await
    };

    let (new_client, long_name) = (format!("/environments/{}/clients/new", world.id), "n".repeat(201));
    let fields = [("name", long_name.as_str()), ("type", "public"), ("redirect_uris", "<b id=injected>")];
    assert_eq!(
        send("ja", &new_client, &fields).await.texts(".field-problem[lang=ja]"),
        [
            "200文字以内で入力してください。",
            "「<b id=injected>」：URI に含まれる空白、引用符、ASCII 以外の文字は、パーセントエンコードしてください。",
        ]
    );
    let english = send("en", &new_client, &fields).await.texts(".field-problem[lang=en]");
    assert_eq!(english[0], "This must have at most 200 characters.");

    assert_eq!(
        send("ja", &format!("{}/delete", owner.api_path), &[]).await.texts("[role=alert] [lang=ja]"),
        ["このワークスペースの最後のオーナーです。先に別のオーナーを追加してください。"]
    );

    let import = format!("/environments/{}/users/import", world.id);
    let file = "email,email_verified\nnobody,true\nsomeone@example.com,<b>maybe";
    assert_eq!(
        send("ja", &import, &[("users", file)]).await.texts("td [lang=ja]"),
        [
            "email：メールアドレスの形式で入力してください（例：name@example.com）。",
            "email_verified：「<b>maybe」は使えません。true または false を指定してください。",
        ]
    );
    let too_many = format!("[{}]", ["{}"; 1001].join(","));
    assert_eq!(
        send("ja", &import, &[("users", too_many.as_str())]).await.texts(".field-problem[lang=ja]"),
        ["1000行を超えています。分割するか、auth-platform users import を実行してください。"]
    );

    let from_api = add_member(&world, OWNER, "owner").header("accept-language", "ja").await;
    assert_eq!(from_api.expect(409)["detail"], "This address is already a member.");
}

#[tokio::test]
async fn search_leads_from_each_kind_of_id_to_its_page_and_finds_nothing_foreign() {
    const SHOWN_BY_PARENT: [&str; 6] = ["secrets", "passkeys", "sessions", "grants", "identities", "deliveries"];
    let (world, owner) = world_with_owner().await;
    let stranger = Member::join(&world.another_workspace().await, STRANGER, "owner").await;
    let fixtures = Fixtures::new(&world).await;
    for Page { route, path, .. } in every_page(&fixtures).await {
        let Some(object) = path.strip_suffix("/delete").or(route.ends_with('}').then_some(path.as_str())) else {
            continue;
        };
        let (collection, id) = object.rsplit_once('/').unwrap();
        let (parent, kind) = collection.rsplit_once('/').unwrap();
        let expected = if SHOWN_BY_PARENT.contains(&kind) { parent } else { object };
        let found = owner.search(&format!(" \"{id}\", ")).await;
        assert_eq!((found.status, found.url), (200, format!("{}{expected}", owner.home)));

        let foreign = stranger.search(id).await;
        assert_eq!(foreign.texts("h1"), ["Search results"], "{route}");
        assert!(foreign.texts("main td").is_empty(), "{route}");
    }
}

#[tokio::test]
async fn search_by_address_shows_the_person_their_history_and_what_became_of_their_mail() {
    let (world, owner) = world_with_owner().await;
    let stranger = Member::join(&world.another_workspace().await, STRANGER, "owner").await;
    let client = world.direct_client().await;
    let recorded = async |query: &str| eventually(query, async || world.events(query).await.pop()).await;
    client.sign_in_directly(ADDRESS, "openid").await;
    recorded("type=mail.delivered").await;
    world.mail.behave(Behaviour::Refuse);
    client.start("/otp/start", json!({ "email": ADDRESS })).await.expect(200);
    recorded("type=mail.failed").await;

    let found = owner.search("Someone@Example.com").await;
    let rows = found.texts(".row-link");
    for row in [ADDRESS, "user.signed_in", "mail.delivered", "mail.failed"] {
        assert!(rows.iter().any(|own| own == row), "{row} is not in {rows:?}");
    }
    assert!(found.text.contains("no such mailbox"));
    assert!(stranger.search(ADDRESS).await.texts("main td").is_empty());
}

#[tokio::test]
async fn what_users_wrote_stays_text() {
    const MARKUP: &str = "\"'></textarea></title><b id=injected>";
    let (world, owner) = world_with_owner().await;
    let fields = json!({ "email": ADDRESS, "name": MARKUP, "metadata": { "note": MARKUP } });
    let (home, id) = (format!("/environments/{}", world.id), text(&world.create_user(fields).await["id"]));
    world.configure(json!({ "name": MARKUP })).await;
    assert_eq!(owner.open(&home).await.texts("h1"), [MARKUP]);
    assert!(owner.search(&id).await.texts("dd").contains(&MARKUP.to_owned()));
    let form = owner.open(&format!("{home}/users/{id}/edit")).await;
    assert_eq!(form.attributes("#name", "value"), [MARKUP]);

    let mut pages = vec![owner.change(&form, "email", MARKUP).await, owner.search(MARKUP).await, form];
    for path in [String::new(), "/users".to_owned(), format!("/users/{id}"), "/branding".to_owned()] {
        pages.push(owner.open(&format!("{home}{path}")).await);
    }
    for page in pages {
        assert!(page.text.contains("injected") && page.texts("#injected").is_empty(), "{}", page.url);
    }
}

#[tokio::test]
async fn charts_count_an_environments_own_sign_ins_failures_refusals_and_mail() {
    let world = World::limited("otp_start_email=2/600").await;
    let (owner, client) = (Member::join(&world, OWNER, "owner").await, world.direct_client().await);
    let sibling = world.another_environment().await;
    client.sign_in_directly(ADDRESS, "openid").await;
    client.sign_in_directly(ADDRESS, "openid").await;
    client.start("/otp/start", json!({ "email": ADDRESS })).await.expect(429);
    client.exchange("unknown", &[]).await.expect_oauth_error(400, "invalid_grant");

    let overview = async |id: &str, range: &str| owner.open(&format!("/environments/{id}?range={range}")).await;
    let page = eventually("the counts", async || {
        tokio::time::sleep(SECOND / 10).await;
        Some(overview(&world.id, "day").await).filter(|page| page.texts(".chart-total") == ["2", "1", "1", "2"])
    })
    .await;
    assert_eq!(page.texts(".legend dt")[..3], ["Email code", "invalid_grant", "otp_start_email"]);
    assert_eq!(overview(&sibling.id, "day").await.texts(".chart-total"), ["0"; 4]);

    world.advance(25 * HOUR);
    assert_eq!(overview(&world.id, "day").await.texts(".chart-total"), ["0"; 4]);
    assert_eq!(overview(&world.id, "fortnight").await.texts(".chart-total"), ["2", "1", "1", "2"]);
}
