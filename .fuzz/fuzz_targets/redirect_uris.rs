//! A URI that matches leads where the registered one does, and one that registers is safe in a header.
#![no_main]

use auth_domain::uri;
use url::Url;

libfuzzer_sys::fuzz_target!(|text: &str| {
    for requested in [text.to_owned(), format!("http://localhost{text}/cb")] {
        if uri::redirect_matches("http://localhost:3000/cb", &requested) {
            let url = Url::parse(&requested).unwrap();
            assert_eq!((url.host_str(), url.path(), url.username()), (Some("localhost"), "/cb", ""));
        }
    }
    if let Ok(url) = uri::check_redirect(text) {
        assert!(text.bytes().all(|byte| byte.is_ascii_graphic()));
        assert_eq!(Url::parse("https://issuer.example/login").unwrap().join(text).unwrap(), url);
        assert!(url.scheme() != "javascript" && (url.scheme() != "http" || uri::is_loopback(&url)));
    }
});
