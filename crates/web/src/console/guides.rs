//! What teaches and shows: an Environment's overview, a Client's snippets, previews.

use auth_domain::crypto::random_bytes;
use auth_domain::json::Json;
use auth_domain::rate_limit::Rule;
use auth_domain::{Result, TextEnum, pkce, uri};
use auth_service::management::Target;
use auth_service::management::audit_events::ListAuditEvents;
use auth_service::management::clients::ListClients;
use auth_service::{console, statistics};
use data_encoding::BASE64URL_NOPAD;
use futures_util::future::BoxFuture;
use serde_json::json;

use super::charts::Chart;
use super::desk::{Desk, text};
use super::resource::{query, read};
use super::screen::{Block, Cell, Link, Preview, Snippet, Step, Table};

pub(super) type Extras<'a> = BoxFuture<'a, Result<Vec<Block>>>;

const LATEST_FAILURES: i64 = 10;

/// Each is its name in the query, its periods, and their length in hours.
const RANGES: [(&str, u32, u32); 2] = [("day", 24, 1), ("fortnight", 14, 24)];

pub(super) fn overview<'a>(desk: &'a Desk<'a>, at: &'a Target<'a>, _: &'a Json) -> Extras<'a> {
    Box::pin(async move {
        let (range, periods, hours) =
            RANGES.into_iter().find(|(name, ..)| *name == desk.form.field("range")).unwrap_or(RANGES[0]);
        let series = statistics::series(at, periods, hours).await?;
        let charts =
            series.counts.iter().map(|(&measure, counts)| Chart::new(&desk.page, measure, &series.starts, counts));
        let ranges = RANGES.map(|(name, ..)| {
            Link::new(desk.page.t(&format!("chart-range-{name}")), format!("?range={name}")).marked_if(name == range)
        });

        let failures = Json::of(&console::latest_failures(at, LATEST_FAILURES).await?)?;
        let table = desk.table(&["code", "created_at", "route", "reason"], failures.items(), |failure| {
            Some(desk.search_for(text(failure, "id")))
        });
        let failures = Block::Table(Table { title: Some(desk.page.t("console-latest-failures")), ..table });
        Ok(first_steps(desk, at)
            .await?
            .into_iter()
            .chain([Block::Charts(ranges.into(), charts.collect()), failures])
            .collect())
    })
}

/// Shown until someone has signed in.
async fn first_steps(desk: &Desk<'_>, at: &Target<'_>) -> Result<Option<Block>> {
    let environment = desk.exchange.parameter("environment_id");
    // Only the latest events are read, so that the page costs the same however many there are.
    let events = read::<ListAuditEvents>(at, &query([("environment_id", environment), ("limit", "50")])).await?;
    let events = events.get("data").map_or(&[][..], Json::items);
    if events.len() == 50 || events.iter().any(|event| text(event, "type") == "user.signed_in") {
        return Ok(None);
    }
    let clients = read::<ListClients>(at, &query([("limit", "1")])).await?;
    let client = clients.get("data").and_then(|list| list.items().first());
    let clients = desk.in_workspace(&format!("/environments/{environment}/clients"));
    let step = |name: &str, href, done| Step {
        link: Link::new(desk.page.t(&format!("first-{name}")), href).marked_if(done),
        text: desk.page.t(&format!("first-{name}-text")),
    };
    let client_page = client.map_or(clients.clone(), |client| format!("{clients}/{}", text(client, "id")));
    Ok(Some(Block::Steps(vec![
        step(
            "client",
            if client.is_none() && desk.caller.may_write { format!("{clients}/new") } else { clients },
            client.is_some(),
        ),
        step("connect", client_page, false),
        step("try", format!("{}/account", at.tenant()?.issuer.url), false),
    ])))
}

pub(super) fn connect_client<'a>(desk: &'a Desk<'a>, at: &'a Target<'a>, client: &'a Json) -> Extras<'a> {
    Box::pin(async move {
        let (issuer, id) = (&at.tenant()?.issuer.url, text(client, "id"));
        let list = |name| client.get(name).map_or(&[][..], Json::items).iter().filter_map(Json::as_str);
        let redirect_uri =
            list("redirect_uris").next().filter(|_| list("grant_types").any(|grant| grant == "authorization_code"));
        let secret = (text(client, "type") == "confidential")
            .then(|| client.get("secret").and_then(Json::as_str).unwrap_or("…"));
        let snippet = |name: &str, code| {
            Block::Snippet(Snippet { title: desk.page.t(name), lead: desk.page.t(&format!("{name}-lead")), code })
        };

        let settings = [
            ("ISSUER", Some(issuer.as_str())),
            ("CLIENT_ID", Some(id)),
            ("CLIENT_SECRET", secret),
            ("REDIRECT_URI", redirect_uri),
        ];
        let settings: Vec<_> =
            settings.into_iter().filter_map(|(name, value)| Some(format!("OIDC_{name}={}", value?))).collect();
        let mut blocks = vec![snippet("snippet-oidc", settings.join("\n"))];
        if let Some(base_url) = redirect_uri.and_then(uri::web_origin).filter(|_| secret.is_some()) {
            let code = format!(
                "import {{ createAuth }} from \"@auth-platform/server\";\n\nexport const auth = createAuth({{\n  issuer: {},\n  clientId: {},\n  \
                 clientSecret: process.env.OIDC_CLIENT_SECRET,\n  baseUrl: {},\n  secret: process.env.SESSION_SECRET,\n}});",
                json!(issuer),
                json!(id),
                json!(base_url)
            );
            blocks.push(snippet("snippet-sdk", code));
        }
        if let Some(redirect_uri) = redirect_uri {
            let challenge = pkce::challenge_for(&BASE64URL_NOPAD.encode(&random_bytes::<32>()));
            let parameters = [
                ("client_id", id),
                ("redirect_uri", redirect_uri),
                ("response_type", "code"),
                ("scope", "openid email"),
                ("code_challenge", &challenge),
                ("code_challenge_method", "S256"),
            ];
            let link = Link::new(
                desk.page.t("client-try-open"),
                uri::with_query(&format!("{issuer}/oauth2/authorize"), parameters),
            );
            blocks.push(Block::Callout(
                desk.page.t("client-try"),
                vec![desk.page.t1("client-try-text", "uri", redirect_uri)],
                vec![link],
            ));
        }
        Ok(blocks)
    })
}

pub(super) fn branding_preview<'a>(_: &'a Desk<'a>, _: &'a Target<'a>, environment: &'a Json) -> Extras<'a> {
    let logo_url =
        environment.get("branding").and_then(|branding| branding.get("logo_url")?.as_str()).map(str::to_owned);
    Box::pin(async { Ok(vec![Block::Preview(Preview { name: text(environment, "name").to_owned(), logo_url })]) })
}

pub(super) fn limits_in_force<'a>(desk: &'a Desk<'a>, at: &'a Target<'a>, _: &'a Json) -> Extras<'a> {
    Box::pin(async move {
        let (environment, server) = (&at.tenant()?.environment, &at.app.config.rate_limits);
        let row = |&rule: &Rule| {
            vec![
                Cell::Word(rule.to_string()),
                Cell::Text(environment.limit(rule, server).to_string()),
                Cell::Text(environment.ceiling(rule, server).to_string()),
            ]
        };
        let columns = ["rule", "limit", "ceiling"].map(|field| desk.label(field)).into();
        Ok(vec![Block::Table(Table {
            title: Some(desk.page.t("console-limits-in-force")),
            columns,
            rows: Rule::ALL.iter().map(row).collect(),
            ..Table::default()
        })])
    })
}
