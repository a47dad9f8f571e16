use std::pin::Pin;

use data_encoding::BASE64;
use reqwest::header::HeaderMap;
use serde_json::Value;

/// A request that is sent by awaiting it. Redirects are not followed.
pub struct Request(reqwest::RequestBuilder);

impl Request {
    pub fn new(method: &str, url: impl AsRef<str>) -> Self {
        let client = reqwest::Client::builder().no_proxy().redirect(reqwest::redirect::Policy::none()).build().unwrap();
        Self(client.request(method.parse().unwrap(), url.as_ref()))
    }

    pub fn get(url: impl AsRef<str>) -> Self {
        Self::new("GET", url)
    }

    pub fn post(url: impl AsRef<str>) -> Self {
        Self::new("POST", url)
    }

    pub fn header(self, name: &str, value: impl AsRef<str>) -> Self {
        Self(self.0.header(name, value.as_ref().as_bytes()))
    }

    pub fn bearer(self, token: &str) -> Self {
        self.header("authorization", format!("Bearer {token}"))
    }

    pub fn basic(self, id: &str, secret: &str) -> Self {
        self.header("authorization", format!("Basic {}", BASE64.encode(format!("{id}:{secret}").as_bytes())))
    }

    pub fn key(self, idempotency_key: &str) -> Self {
        self.header("idempotency-key", idempotency_key)
    }

    /// Counts as coming from this address, since loopback is a trusted proxy by default.
    pub fn via(self, address: &str) -> Self {
        self.header("x-forwarded-for", address)
    }

    pub fn body(self, media_type: &str, body: impl Into<Vec<u8>>) -> Self {
        Self(self.0.body(body.into())).header("content-type", media_type)
    }

    pub fn json(self, body: Value) -> Self {
        self.body("application/json", body.to_string())
    }

    pub fn form(self, fields: &[(&str, &str)]) -> Self {
        self.body(
            "application/x-www-form-urlencoded",
            url::form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish(),
        )
    }

    /// For when the server may be gone.
    pub async fn try_send(self) -> reqwest::Result<Reply> {
        let response = self.0.send().await?;
        let (status, url, headers) =
            (response.status().as_u16(), response.url().to_string(), response.headers().clone());
        let text = String::from_utf8_lossy(&response.bytes().await?).into_owned();
        assert!(headers["x-request-id"].as_bytes().starts_with(b"req_"), "every response has a request id");
        Ok(Reply { status, url, headers, json: serde_json::from_str(&text).unwrap_or_default(), text })
    }
}

impl IntoFuture for Request {
    type Output = Reply;
    type IntoFuture = Pin<Box<dyn Future<Output = Reply> + Send>>;

    fn into_future(self) -> Self::IntoFuture {
        Box::pin(async { self.try_send().await.unwrap() })
    }
}

#[derive(Debug, Clone)]
pub struct Reply {
    pub status: u16,
    pub url: String,
    pub headers: HeaderMap,
    pub text: String,
    /// Null when the body is not JSON.
    pub json: Value,
}

impl Reply {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name).map(|value| value.to_str().unwrap())
    }

    pub fn request_id(&self) -> String {
        self.header("x-request-id").unwrap().to_owned()
    }

    #[track_caller]
    pub fn location(&self) -> String {
        self.header("location").unwrap_or_else(|| panic!("no Location in {self:?}")).to_owned()
    }

    /// A parameter of the `Location`'s query.
    #[track_caller]
    pub fn parameter(&self, name: &str) -> Option<String> {
        let location = url::Url::parse(&self.location()).unwrap();
        location.query_pairs().find(|(key, _)| key == name).map(|(_, value)| value.into_owned())
    }

    /// Asserts the status, and gives the JSON body.
    #[track_caller]
    pub fn expect(&self, status: u16) -> Value {
        assert_eq!(self.status, status, "{} answered {:.2000}", self.url, self.text);
        self.json.clone()
    }

    /// Asserts well-formed Problem Details with this status and code.
    #[track_caller]
    pub fn expect_problem(&self, status: u16, code: &str) -> Value {
        let problem = self.expect(status);
        assert_eq!(self.header("content-type"), Some("application/problem+json"));
        assert_eq!((&problem["code"], &problem["status"]), (&code.into(), &status.into()), "{problem}");
        assert_eq!(problem["title"], reqwest::StatusCode::from_u16(status).unwrap().canonical_reason().unwrap());
        assert!(super::text(&problem["type"]).ends_with(&format!("/errors/{}", code.replace('_', "-"))));
        assert_eq!(
            problem["request_id"].as_str(),
            self.header("x-original-request-id").or(self.header("x-request-id"))
        );
        problem
    }

    /// Asserts a 400 that lists this field.
    #[track_caller]
    pub fn expect_invalid(&self, pointer: &str) {
        let problem = self.expect_problem(400, "invalid_request");
        assert!(
            problem["errors"].as_array().into_iter().flatten().any(|error| error["pointer"] == pointer),
            "{pointer} is not in {problem}"
        );
    }

    #[track_caller]
    pub fn expect_rate_limited(&self, retry_after: u32) {
        assert_eq!(self.expect_problem(429, "rate_limited")["retry_after_seconds"], retry_after);
        assert_eq!(self.header("retry-after"), Some(retry_after.to_string().as_str()));
    }

    #[track_caller]
    pub fn expect_oauth_error(&self, status: u16, error: &str) {
        assert_eq!(self.expect(status)["error"], error, "{}", self.text);
        assert_eq!(self.header("content-type"), Some("application/json"));
    }

    /// An attribute of every element that a CSS selector finds.
    pub fn attributes(&self, selector: &str, attribute: &str) -> Vec<String> {
        let document = scraper::Html::parse_document(&self.text);
        document
            .select(&scraper::Selector::parse(selector).unwrap())
            .filter_map(|element| element.attr(attribute).map(str::to_owned))
            .collect()
    }

    /// The text of every element that a CSS selector finds.
    pub fn texts(&self, selector: &str) -> Vec<String> {
        let document = scraper::Html::parse_document(&self.text);
        document
            .select(&scraper::Selector::parse(selector).unwrap())
            .map(|element| element.text().collect::<String>().trim().to_owned())
            .collect()
    }
}
