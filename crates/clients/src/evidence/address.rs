//! Tells the public web from the reader's own network.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use url::{Host, Url};

const PRIVATE_SUFFIXES: [&str; 11] = [
    "localhost",
    "local",
    "localdomain",
    "internal",
    "intranet",
    "lan",
    "home",
    "corp",
    "arpa",
    "test",
    "onion",
];

fn is_public_v4(ip: Ipv4Addr) -> bool {
    let shared_or_reserved =
        matches!(ip.octets(), [0 | 224.., ..] | [100, 64..=127, ..] | [192, 0, 0, _] | [198, 18..=19, ..]);
    !(shared_or_reserved
        || ip.is_private()
        || ip.is_loopback()
        || ip.is_link_local()
        || ip.is_documentation())
}

/// Only global unicast, without the ranges that tunnel to IPv4.
fn is_public_v6(ip: Ipv6Addr) -> bool {
    let [first, second, ..] = ip.segments();
    (0x2000..0x4000).contains(&first)
        && first != 0x2002
        && !(first == 0x2001 && (second < 0x200 || second == 0xdb8))
}

pub fn is_public_ip(ip: IpAddr) -> bool {
    match ip {
        IpAddr::V4(ip) => is_public_v4(ip),
        IpAddr::V6(ip) => is_public_v6(ip),
    }
}

/// Judges by the address alone. Where a name leads is for the [`crate::http::Http`] to guard.
pub fn is_public(url: &Url) -> bool {
    match url.host() {
        Some(Host::Ipv4(ip)) => is_public_v4(ip),
        Some(Host::Ipv6(ip)) => is_public_v6(ip),
        Some(Host::Domain(name)) => name
            .trim_end_matches('.')
            .rsplit_once('.')
            .is_some_and(|(_, suffix)| !PRIVATE_SUFFIXES.contains(&suffix)),
        None => false,
    }
}

/// Whether a post or a search result may send us to `url`.
pub fn is_public_page(url: &Url) -> bool {
    let plain = url.port().is_none() && url.username().is_empty() && url.password().is_none();
    matches!(url.scheme(), "http" | "https") && plain && is_public(url)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_public_pages_pass() {
        let passes = |url| is_public_page(&Url::parse(url).unwrap());
        assert!(passes("https://example.org/a") && passes("http://example.org:80/"));
        for url in [
            "http://localhost/",
            "http://app.localhost./",
            "http://router/",
            "http://nas.local/",
            "http://127.1/",
            "http://2130706433/",
            "http://0x7f.0.0.1/",
            "http://0.0.0.0/",
            "http://10.0.0.1/",
            "http://172.16.0.1/",
            "http://192.168.1.1/",
            "http://169.254.0.1/",
            "http://100.64.0.1/",
            "http://[::1]/",
            "http://[::ffff:10.0.0.1]/",
            "http://[fd00::1]/",
            "http://[2002:a00:1::]/",
            "http://example.org:8080/",
            "http://me@example.org/",
            "ftp://example.org/",
            "file:///etc/hosts",
        ] {
            assert!(!passes(url), "{url}");
        }
    }
}
