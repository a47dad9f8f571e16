//! Who is calling: the address behind trusted proxies, and the networks that limits count by.

use std::net::{IpAddr, Ipv6Addr, SocketAddr};

use ipnet::IpNet;
use serde_json::{Value, json};

use crate::input::{self, Input, Read};
use crate::json::Json;

/// A list of CIDRs, from a setting.
#[derive(Debug, Clone, Default)]
pub struct Networks(Vec<IpNet>);

impl Networks {
    pub fn parse(text: &str) -> Result<Self, String> {
        if text.trim().eq_ignore_ascii_case("none") {
            return Ok(Self::default());
        }
        let network = |item: &str| {
            item.parse()
                .or_else(|_| item.parse::<IpAddr>().map(IpNet::from))
                .map_err(|_| format!("`{item}` is not a CIDR such as 10.0.0.0/8"))
        };
        text.split(',').map(str::trim).filter(|item| !item.is_empty()).map(network).collect::<Result<_, _>>().map(Self)
    }

    pub fn contains(&self, address: IpAddr) -> bool {
        self.0.iter().any(|network| network.contains(&address.to_canonical()))
    }

    pub fn covers_everyone(&self) -> bool {
        self.0.iter().any(|network| network.prefix_len() == 0)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Reads `X-Forwarded-For` lines from the right for as long as the sender is one of these
    /// proxies. An entry that is no address ends the walk: nothing to its left is vouched for.
    pub fn caller<'a>(&self, peer: IpAddr, forwarded_for: impl DoubleEndedIterator<Item = &'a [u8]>) -> IpAddr {
        let mut entries = forwarded_for.rev().flat_map(|line| line.rsplit(|&byte| byte == b','));
        let mut caller = peer;
        while self.contains(caller)
            && let Some(address) = entries.next().and_then(parse_entry)
        {
            caller = address;
        }
        caller.to_canonical()
    }
}

fn parse_entry(entry: &[u8]) -> Option<IpAddr> {
    let entry = str::from_utf8(entry).ok()?.trim();
    let bare = entry.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).unwrap_or(entry);
    bare.parse().ok().or_else(|| entry.parse::<SocketAddr>().ok().map(|socket| socket.ip()))
}

/// What a limit counts by: an IPv4 address, or the leading bits of an IPv6 one.
pub fn bucket(address: IpAddr, ipv6_prefix: u32) -> [u8; 16] {
    match address.to_canonical() {
        IpAddr::V4(address) => address.to_ipv6_mapped().octets(),
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() & (u128::MAX << (128 - ipv6_prefix))).octets(),
    }
}

impl Input for IpAddr {
    type Value = Self;

    fn read(json: &Json) -> Read<Self> {
        input::string(json)?.parse().map_err(|_| "must be an IPv4 or IPv6 address".into())
    }

    fn schema() -> Value {
        json!({ "type": "string", "examples": ["203.0.113.7"] })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn caller(peer: &str, lines: &[&str]) -> String {
        let proxies = Networks::parse("10.0.0.0/8, ::1").unwrap();
        proxies.caller(peer.parse().unwrap(), lines.iter().map(|line| line.as_bytes())).to_string()
    }

    #[test]
    fn forwarded_addresses_count_only_from_trusted_proxies() {
        let header = ["198.51.100.9, 203.0.113.7, 10.0.0.2"];
        assert_eq!(caller("10.0.0.1", &header), "203.0.113.7");
        assert_eq!(caller("::ffff:10.0.0.1", &header), "203.0.113.7");
        assert_eq!(caller("192.0.2.1", &header), "192.0.2.1");
        assert_eq!(caller("10.0.0.1", &["198.51.100.9", "203.0.113.7:4711"]), "203.0.113.7");
        assert_eq!(caller("::1", &["[2001:db8::1]:443"]), "2001:db8::1");
        assert_eq!(caller("10.0.0.1", &["203.0.113.7, unknown"]), "10.0.0.1");
    }

    #[test]
    fn ipv6_counts_by_network() {
        let of = |text: &str, prefix| bucket(text.parse().unwrap(), prefix);
        assert_eq!(of("2001:db8:1:2::1", 64), of("2001:db8:1:2:ffff::9", 64));
        assert_ne!(of("2001:db8:1:2::1", 64), of("2001:db8:1:3::1", 64));
        assert_eq!(of("2001:db8:1:2::1", 48), of("2001:db8:1:3::1", 48));
        assert_ne!(of("::ffff:192.0.2.1", 48), of("::ffff:192.0.2.2", 48));
    }

    proptest! {
        #![proptest_config(crate::seeded_cases())]

        #[test]
        fn nothing_a_caller_prepends_changes_its_address(forged in ".{0,40}") {
            prop_assert_eq!(caller("10.0.0.1", &[&format!("{forged}, 203.0.113.7")]), "203.0.113.7");
        }
    }
}
