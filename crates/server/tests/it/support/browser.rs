use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use super::{Environment, Reply, Request};

/// A browser without JavaScript. A clone is another tab of it.
#[derive(Clone, Default)]
pub struct Browser {
    cookies: Arc<Mutex<BTreeMap<String, String>>>,
    headers: Vec<(&'static str, String)>,
}

impl Browser {
    pub fn new() -> Self {
        Self::default()
    }

    /// The same browser, sending one more header with every request.
    pub fn sending(&self, name: &'static str, value: &str) -> Self {
        let mut browser = self.clone();
        browser.headers.push((name, value.to_owned()));
        browser
    }

    /// Another browser that begins with this one's cookies.
    pub fn copy(&self) -> Self {
        Self { cookies: Arc::new(Mutex::new(self.cookies())), ..self.clone() }
    }

    pub fn cookies(&self) -> BTreeMap<String, String> {
        self.cookies.lock().unwrap().clone()
    }

    /// Sends one request with the cookies, and keeps those that come back.
    pub async fn send(&self, request: Request) -> Reply {
        let cookies: Vec<String> = self.cookies().iter().map(|(name, value)| format!("{name}={value}")).collect();
        let request = self.headers.iter().fold(request, |request, (name, value)| request.header(name, value));
        let reply = request.header("accept", "text/html").header("cookie", cookies.join("; ")).await;
        let mut jar = self.cookies.lock().unwrap();
        for line in reply.headers.get_all("set-cookie").iter().map(|line| line.to_str().unwrap()) {
            let (name, value) = line.split(';').next().unwrap().split_once('=').unwrap();
            if line.contains("Max-Age=0") {
                jar.remove(name)
            } else {
                jar.insert(name.to_owned(), value.to_owned())
            };
        }
        reply
    }

    /// Sends a request and follows redirects within its origin. A redirect to an app is the result.
    pub async fn follow(&self, request: Request) -> Reply {
        let origin = |url: &str| url::Url::parse(url).unwrap().origin();
        let mut reply = self.send(request).await;
        while reply.status == 303 && origin(&reply.location()) == origin(&reply.url) {
            reply = self.send(Request::get(reply.location())).await;
        }
        reply
    }

    pub async fn open(&self, url: &str) -> Reply {
        self.follow(Request::get(url)).await
    }

    /// Submits the page's form whose action ends in `action`, with its hidden inputs. `fields` add to
    /// them or replace them.
    pub async fn submit(&self, page: &Reply, action: &str, fields: &[(&str, &str)]) -> Reply {
        let form = format!("form[action$='{action}']");
        let target = page
            .attributes(&form, "action")
            .into_iter()
            .next()
            .unwrap_or_else(|| panic!("no form {action} in {page:?}"));
        let hidden = |attribute| page.attributes(&format!("form[action='{target}'] input[type=hidden]"), attribute);
        let (names, values) = (hidden("name"), hidden("value"));
        let kept = names
            .iter()
            .map(String::as_str)
            .zip(values.iter().map(String::as_str))
            .filter(|(name, _)| fields.iter().all(|(own, _)| own != name));
        let all: Vec<_> = kept.chain(fields.iter().copied()).collect();
        self.follow(Request::post(url::Url::parse(&page.url).unwrap().join(&target).unwrap()).form(&all)).await
    }

    /// From the address form: gives the code form and the mailed code.
    pub async fn ask_for_code(&self, environment: &Environment, address_form: &Reply, email: &str) -> (Reply, String) {
        let code_form = self.submit(address_form, "/login", &[("email", email)]).await;
        code_form.expect(200);
        (code_form, environment.mail.next(email).await.code())
    }

    /// Opens a URL that leads to the address form, signs in, and gives where that ends.
    pub async fn sign_in(&self, environment: &Environment, url: &str, email: &str) -> Reply {
        let (code_form, code) = self.ask_for_code(environment, &self.open(url).await, email).await;
        self.submit(&code_form, "/login/code", &[("code", &code)]).await
    }
}
