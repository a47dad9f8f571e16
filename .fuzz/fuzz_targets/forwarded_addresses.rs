//! Nothing that a caller writes in X-Forwarded-For changes the address that a trusted proxy appends.
#![no_main]

use std::net::IpAddr;

use auth_domain::client_address::Networks;

libfuzzer_sys::fuzz_target!(|forged: &[u8]| {
    let proxies = Networks::parse("10.0.0.0/8").unwrap();
    let (proxy, caller) = (IpAddr::from([10, 0, 0, 1]), IpAddr::from([203, 0, 113, 7]));
    assert_eq!(proxies.caller(proxy, [[forged, b", 203.0.113.7"].concat().as_slice()].into_iter()), caller);
    assert_eq!(proxies.caller(caller, [forged].into_iter()), caller);
    assert!(proxies.caller(proxy, [forged].into_iter()).to_string().parse::<IpAddr>().is_ok());
});
