//! A study's link, and the code that stands for it: `study@host`, or `study+PROLIFIC_PID@host`.

use url::{Host, Url};

use crate::is_id;
use crate::wire::Prolific;

#[derive(Debug, Clone, PartialEq)]
pub struct Invitation {
    /// The scheme, host and port.
    pub server: String,
    pub study: String,
    pub prolific: Option<Prolific>,
}

fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost" || name.ends_with(".localhost"),
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}

/// Whether nobody on the way can read what is sent to `url`.
pub fn is_safe(url: &Url) -> bool {
    url.scheme() == "https" || (url.scheme() == "http" && is_loopback(url))
}

impl Prolific {
    /// From a link's query. A preview leaves Prolific's `{{%PROLIFIC_PID%}}` unfilled, which is no id.
    pub fn in_query(query: &str) -> Option<Self> {
        let get = |wanted: &str| {
            let mut pairs = url::form_urlencoded::parse(query.as_bytes());
            let (_, value) = pairs.find(|(name, _)| name.eq_ignore_ascii_case(wanted))?;
            Some(value.trim().to_owned()).filter(|value| is_id(value))
        };
        Some(Self { participant: get("PROLIFIC_PID")?, study: get("STUDY_ID"), session: get("SESSION_ID") })
    }

    pub fn is_valid(&self) -> bool {
        [&self.participant].into_iter().chain(&self.study).chain(&self.session).all(|id| is_id(id))
    }
}

/// The server and the token of a participant's own link.
pub fn personal_link(typed: &str) -> Option<(String, String)> {
    let url =
        Url::parse(typed.trim().trim_matches(['<', '>', '"']).trim_end_matches('.')).ok().filter(is_safe)?;
    let token =
        url.path().strip_prefix("/p/")?.split('/').next().filter(|token| crate::wire::is_token(token))?;
    Some((url.origin().ascii_serialization(), token.into()))
}

impl Invitation {
    pub fn parse(typed: &str) -> Result<Self, String> {
        let bad = || {
            "That is not a study's link or code. A code looks like my-study@studies.example.org.".to_owned()
        };
        let typed = typed.trim().trim_matches(['<', '>', '"']).trim_end_matches('.');
        let link = match typed.split_once('@').filter(|_| !typed.contains('/')) {
            Some((name, host)) => {
                let (study, pid) = name.split_once('+').unwrap_or((name, ""));
                format!("{host}/join/{study}?PROLIFIC_PID={pid}")
            }
            None => typed.to_owned(),
        };
        let url = match link.contains("://") {
            true => Url::parse(&link),
            false => Url::parse(&format!("http://{link}")).and_then(|plain| {
                if is_loopback(&plain) { Ok(plain) } else { Url::parse(&format!("https://{link}")) }
            }),
        };
        let url = url.map_err(|_| bad())?;
        let study =
            url.path().trim_end_matches('/').strip_prefix("/join/").filter(|id| is_id(id)).ok_or_else(bad)?;
        if !is_safe(&url) {
            return Err("That study's link is not encrypted. Ask its team for an https link.".into());
        }
        Ok(Self {
            server: url.origin().ascii_serialization(),
            study: study.into(),
            prolific: url.query().and_then(Prolific::in_query),
        })
    }

    pub fn code(&self) -> String {
        let host = self.server.split_once("://").map_or(&*self.server, |(_, host)| host);
        let pid = self.prolific.as_ref().map(|ids| format!("+{}", ids.participant)).unwrap_or_default();
        format!("{}{pid}@{host}", self.study)
    }
}
