//! Redirect URIs, origins, audiences and host names.

use url::{Host, Url};

const ANDROID_ORIGIN: &str = "android:apk-key-hash:";
const SCHEMES_THAT_RUN_OR_READ: [&str; 9] =
    ["javascript", "data", "vbscript", "file", "blob", "about", "ftp", "ws", "wss"];

pub fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost" || name.ends_with(".localhost"),
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}

pub fn is_host_name(text: &str) -> bool {
    let is_label = |label: &str| {
        (1..=63).contains(&label.len())
            && label.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
            && !label.starts_with('-')
            && !label.ends_with('-')
    };
    let ends_in_number = text.rsplit('.').next().is_some_and(|last| last.bytes().all(|byte| byte.is_ascii_digit()));
    text.len() <= 253 && text.split('.').all(is_label) && !ends_in_number
}

/// Parses an absolute URI that is safe to put in a header as it was typed.
pub fn absolute(text: &str) -> Result<Url, &'static str> {
    if !text.bytes().all(|byte| byte.is_ascii_graphic() && !b"\\\"<>".contains(&byte)) {
        return Err("must be a URI with spaces, quotes and non-ASCII characters percent-encoded");
    }
    let url = Url::parse(text).map_err(|_| "must be an absolute URI")?;
    if url.fragment().is_some() {
        Err("must not have a fragment")
    } else if !url.username().is_empty() || url.password().is_some() {
        Err("must not hold a user name or password")
    } else if url.is_special() && !text[url.scheme().len()..].starts_with("://") {
        // A browser would resolve `https:path` against our own origin.
        Err("must be an absolute URI")
    } else {
        Ok(url)
    }
}

/// An address that a browser may be sent to: https, http on loopback, or an app's own scheme.
pub fn check_redirect(text: &str) -> Result<Url, &'static str> {
    let url = absolute(text)?;
    if SCHEMES_THAT_RUN_OR_READ.contains(&url.scheme()) {
        Err("must use https or a native app's own scheme")
    } else if url.scheme() == "http" && !is_loopback(&url) {
        Err("must use https, unless its host is loopback")
    } else if url.host_str().is_some_and(|host| host.contains('*')) {
        Err("must not have a wildcard: it is matched exactly")
    } else if !url.is_special() && url.path().starts_with(|first: char| first.is_ascii_digit()) {
        Err("must start with a scheme, such as https://")
    } else {
        Ok(url)
    }
}

/// Exact, but for the port of a loopback URI (RFC 8252 section 7.3).
pub fn redirect_matches(registered: &str, requested: &str) -> bool {
    registered == requested
        || loopback_without_port(registered).is_some_and(|parts| Some(parts) == loopback_without_port(requested))
}

fn loopback_without_port(uri: &str) -> Option<(&str, &str)> {
    let origin =
        ["http://127.0.0.1", "http://[::1]", "http://localhost"].into_iter().find(|origin| uri.starts_with(origin))?;
    let rest = &uri[origin.len()..];
    let (port, rest) = rest.split_at(rest.find(['/', '?']).unwrap_or(rest.len()));
    let is_port = |digits: &str| digits.bytes().all(|byte| byte.is_ascii_digit()) && digits.parse::<u16>().is_ok();
    (port.is_empty() || port.strip_prefix(':').is_some_and(is_port)).then_some((origin, rest))
}

/// The origin of an http or https URI, as a browser's `Origin` header spells it.
pub fn web_origin(uri: &str) -> Option<String> {
    Url::parse(uri)
        .ok()
        .filter(|url| url.scheme().starts_with("http") && url.is_special())
        .map(|url| url.origin().ascii_serialization())
}

/// Appends parameters, leaving what is there untouched.
pub fn with_query<'a>(uri: &str, parameters: impl IntoIterator<Item = (&'a str, &'a str)>) -> String {
    let query = url::form_urlencoded::Serializer::new(String::new()).extend_pairs(parameters).finish();
    if query.is_empty() { uri.to_owned() } else { format!("{uri}{}{query}", if uri.contains('?') { '&' } else { '?' }) }
}

fn check_origin(text: &str) -> Result<String, &'static str> {
    if let Some(hash) = text.strip_prefix(ANDROID_ORIGIN) {
        let is_base64url = |byte: u8| byte.is_ascii_alphanumeric() || b"-_".contains(&byte);
        return if !hash.is_empty() && hash.bytes().all(is_base64url) {
            Ok(text.to_owned())
        } else {
            Err("must end in the signing certificate's SHA-256 hash, in base64url without padding")
        };
    }
    let url = check_redirect(text)?;
    if !url.has_host() || !matches!(url.path(), "" | "/") || url.query().is_some() {
        return Err("must be an origin without a path, such as https://app.example.com");
    }
    Ok(web_origin(text).unwrap_or_else(|| text.trim_end_matches('/').to_owned()))
}

crate::input_string!(RedirectUri, max 2000, example "https://app.example.com/callback", |text| {
    check_redirect(text).map(|_| text.to_owned())
});

crate::input_string!(Origin, max 300, example "https://app.example.com", check_origin);

crate::input_string!(Audience, max 500, example "https://api.example.com", |text| absolute(text).map(|_| text.to_owned()));

crate::input_string!(ImageUrl, max 2000, example "https://example.com/logo.png", |text| {
    let url = check_redirect(text)?;
    // The host goes into a Content-Security-Policy header.
    let plain_host = url.domain().is_none_or(is_host_name);
    if web_origin(text).is_some() && plain_host { Ok(text.to_owned()) } else { Err("must be an https URL") }
});

crate::input_string!(HostName, max 253, example "example.com", |text| {
    if is_host_name(text) { Ok(text.to_ascii_lowercase()) } else { Err("must be a host name without scheme or port, such as example.com") }
});

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn only_a_loopback_port_may_differ() {
        for (registered, requested, expected) in [
            ("http://127.0.0.1/cb", "http://127.0.0.1:49152/cb", true),
            ("http://localhost:3000/cb?a=1", "http://localhost:4000/cb?a=1", true),
            ("http://[::1]:1/cb", "http://[::1]/cb", true),
            ("com.example.app:/cb", "com.example.app:/cb", true),
            ("http://localhost/cb", "http://127.0.0.1/cb", false),
            ("http://localhost/cb", "http://localhost:80@evil.example/cb", false),
            ("http://localhost/cb", "http://localhost.evil.example/cb", false),
            ("http://localhost/cb", "http://localhost:99999/cb", false),
            ("http://localhost/cb", "http://localhost:3000/cb/", false),
            ("https://app.example/cb", "https://app.example:8443/cb", false),
            ("https://app.example/cb", "https://APP.example/cb", false),
        ] {
            assert_eq!(redirect_matches(registered, requested), expected, "{requested}");
        }
    }

    #[test]
    fn unsafe_redirect_uris_cannot_be_registered() {
        for text in [
            "/cb",
            "JavaScript:alert(1)",
            "http://app.example/cb",
            "https://app.example/cb#x",
            "https://*.example/cb",
            "https://a@app.example/",
            "https:cb",
            "localhost:3000/cb",
            "https://app.example/a b",
        ] {
            assert!(check_redirect(text).is_err(), "{text}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded_cases())]

        #[test]
        fn a_matching_uri_always_leads_to_the_registered_host(middle in r"[:0-9@./\\a?#+]{0,8}") {
            let requested = format!("http://localhost{middle}/cb");
            if redirect_matches("http://localhost:3000/cb", &requested) {
                let url = Url::parse(&requested).unwrap();
                prop_assert_eq!((url.host_str(), url.path()), (Some("localhost"), "/cb"));
            }
        }
    }
}
