//! The OpenAPI documents, and the pages that explain the APIs.

use std::fs;

use auth_domain::{Code, TextEnum, problem};
use auth_web::openapi::{Api, document};
use auth_web::routes;

use crate::support::*;

const SERVER: &str = "http://localhost:8080";
const APIS: [(Api, &str, &str); 2] =
    [(Api::Management, "management.json", "/management/v1/"), (Api::Public, "public.json", "/auth/v1/")];

#[test]
fn the_committed_documents_are_the_generated_ones() {
    for (api, name, _) in APIS {
        let (path, generated) = (format!("{}/../../openapi/{name}", env!("CARGO_MANIFEST_DIR")), document(api, SERVER));
        if std::env::var("UPDATE_OPENAPI").is_ok_and(|value| value == "1") {
            fs::write(&path, serde_json::to_string_pretty(&generated).unwrap() + "\n").unwrap();
        }
        let committed: Value = serde_json::from_str(&fs::read_to_string(&path).unwrap()).unwrap();
        assert!(committed == generated, "openapi/{name} is out of date: run this test with UPDATE_OPENAPI=1");
    }
}

#[test]
fn every_route_of_both_apis_is_documented() {
    for (api, _, base) in APIS {
        let document = document(api, SERVER);
        assert_eq!(document["openapi"], "3.1.0");
        let mut names = std::collections::BTreeSet::new();
        for route in routes::all() {
            if matches!(route.path.strip_prefix(base), None | Some("openapi.json" | "reference")) {
                continue;
            }
            let method = route.method.as_str().to_ascii_lowercase();
            let operation = &document["paths"][route.path][method.as_str()];
            assert!(operation["summary"].is_string(), "{method} {} is not documented", route.path);
            assert!(names.insert(text(&operation["operationId"])), "{method} {} shares its name", route.path);
            assert!(["429", "500", "503"].into_iter().all(|status| operation["responses"][status].is_object()));
            let keyed = operation["parameters"].as_array().unwrap().iter().any(|one| one["name"] == "Idempotency-Key");
            assert_eq!(keyed, api == Api::Management && method != "get", "{method} {}", route.path);
        }
        assert!(!names.is_empty());
    }
}

#[tokio::test]
async fn each_document_is_served_without_a_key_as_json_and_as_a_page_with_no_outside_assets() {
    let world = World::start().await;
    for (api, _, base) in APIS {
        let served = world.request("GET", &format!("{base}openapi.json")).await.expect(200);
        assert!(served == document(api, &world.url), "{base}openapi.json is the generated document");

        let page = world.request("GET", &format!("{base}reference")).await;
        page.expect(200);
        let shown = page.texts("body").concat();
        for path in served["paths"].as_object().unwrap().keys() {
            assert!(shown.contains(path.as_str()), "{path} is not on the page");
        }
        let assets = [page.attributes("link", "href"), page.attributes("[src]", "src")].concat();
        assert!(!assets.is_empty());
        for asset in assets {
            assert!(asset.starts_with('/') && !asset.starts_with("//"), "{asset}");
            world.request("GET", &asset).await.expect(200);
        }
    }
}

#[tokio::test]
async fn the_type_of_every_problem_is_a_page_about_it() {
    let world = World::start().await;
    let not_found = world.api("GET", "/nothing").await.expect_problem(404, "not_found");
    assert_eq!(not_found["type"], format!("{}/errors/not-found", world.url));
    for code in Code::ALL.iter().copied().filter(|&code| problem::explain(code).is_some()) {
        let page = world.request("GET", &format!("/errors/{}", code.as_str().replace('_', "-"))).await;
        page.expect(200);
        assert_eq!(page.texts("h1"), [code.as_str()]);
    }
    world.request("GET", "/errors/nothing").await.expect_problem(404, "not_found");
}
