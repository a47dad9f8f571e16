//! Where the server may send requests of its own: webhooks, and calls to upstream providers.

use std::net::{IpAddr, Ipv4Addr};

use url::{Host, Url};

use crate::client_address::Networks;
use crate::uri;

/// Names that only private networks resolve.
const INTERNAL_SUFFIXES: [&str; 6] = [".internal", ".local", ".lan", ".svc", ".home.arpa", ".test"];

pub fn is_public(address: IpAddr) -> bool {
    match address.to_canonical() {
        IpAddr::V4(address) => !matches!(
            address.octets(),
            [0 | 10 | 127 | 224.., ..]
                | [100, 64..=127, ..]
                | [169, 254, ..]
                | [172, 16..=31, ..]
                | [192, 168, ..]
                | [192, 0, 0, _]
                | [198, 18 | 19, ..]
                | [168, 63, 129, 16]
        ),
        IpAddr::V6(address) => match address.segments() {
            // NAT64 leads to the IPv4 address inside.
            [0x64, 0xff9b, 0, 0, 0, 0, ..] => is_public(Ipv4Addr::from_bits(address.to_bits() as u32).into()),
            // Teredo and 6to4 tunnel to IPv4 addresses of the sender's choosing.
            [0x2001, 0, ..] | [0x2002, ..] => false,
            [first, ..] => (0x2000..=0x3fff).contains(&first),
        },
    }
}

/// The operator's networks take anything; public addresses take https; nothing else is reachable.
pub fn check_address(address: IpAddr, https: bool, allowed: &Networks) -> Result<(), &'static str> {
    if allowed.contains(address) {
        Ok(())
    } else if !is_public(address) {
        Err(
            "must not lead to a loopback, private or link-local address, unless the operator's AUTH_OUTBOUND_ALLOW lists it",
        )
    } else if https {
        Ok(())
    } else {
        Err(NEEDS_HTTPS)
    }
}

const NEEDS_HTTPS: &str = "must use https, unless its address is in the operator's AUTH_OUTBOUND_ALLOW";

/// Refuses what the URL alone shows to be out of bounds. Names are checked again once resolved.
pub fn check_url(text: &str, allowed: &Networks) -> Result<Url, &'static str> {
    let url = uri::absolute(text)?;
    let https = match url.scheme() {
        "https" => true,
        "http" => false,
        _ => return Err("must be an https URL"),
    };
    match url.host().ok_or("must have a host")? {
        Host::Ipv4(address) => check_address(address.into(), https, allowed)?,
        Host::Ipv6(address) => check_address(address.into(), https, allowed)?,
        Host::Domain(name) => {
            let name = name.trim_end_matches('.');
            let is_internal = !name.contains('.') || INTERNAL_SUFFIXES.iter().any(|suffix| name.ends_with(suffix));
            if name == "localhost" || name.ends_with(".localhost") {
                check_address(Ipv4Addr::LOCALHOST.into(), https, allowed)?;
            } else if !https && (allowed.is_empty() || !is_internal) {
                return Err(NEEDS_HTTPS);
            }
        }
    }
    Ok(url)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn private_addresses_are_refused_however_they_are_spelled() {
        for host in [
            "127.0.0.1",
            "127.1",
            "2130706433",
            "0x7f.0.0.1",
            "0.0.0.0",
            "10.1.2.3",
            "172.31.0.1",
            "192.168.0.1",
            "169.254.169.254",
            "100.100.100.200",
            "224.0.0.1",
            "255.255.255.255",
            "[::1]",
            "[::]",
            "[::ffff:10.0.0.1]",
            "[::10.0.0.1]",
            "[fe80::1]",
            "[fd00::1]",
            "[64:ff9b::a00:1]",
            "[2002:a00:1::]",
            "localhost",
            "LOCALHOST.",
            "app.localhost",
        ] {
            assert!(check_url(&format!("https://{host}/hook"), &Networks::default()).is_err(), "{host}");
        }
    }

    #[test]
    fn public_hosts_need_https_and_allowed_networks_do_not() {
        let allowed = Networks::parse("10.0.0.0/8,127.0.0.0/8").unwrap();
        for (url, accepted) in [
            ("https://example.com/hook", true),
            ("https://172.32.0.1/hook", true),
            ("https://[2001:4860::1]/hook", true),
            ("http://10.0.0.5:3000/hook", true),
            ("http://localhost:3000/hook", true),
            ("http://backend:3000/hook", true),
            ("http://example.com/hook", false),
            ("http://172.32.0.1/hook", false),
            ("https://192.168.0.1/hook", false),
            ("https://user:pass@example.com/", false),
            ("ftp://example.com/", false),
        ] {
            assert_eq!(check_url(url, &allowed).is_ok(), accepted, "{url}");
        }
        assert!(check_url("http://backend:3000/hook", &Networks::default()).is_err());
    }
}
