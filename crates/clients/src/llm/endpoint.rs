//! Where a model lives, however the reader typed it.

use std::rc::Rc;

use check::{Cause, Failure, Result, told};
use serde::{Deserialize, Serialize};
use url::Url;

use crate::evidence::address;
use crate::http::{Request, place, take_login};
use crate::pace::{Limit, Pace};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Provider {
    /// Any OpenAI-compatible server. A known host is still treated as its own kind.
    #[default]
    Compatible,
    Ollama,
    LlamaCpp,
    LmStudio,
    Openai,
    Openrouter,
    Anthropic,
    Gemini,
    /// Chrome's built-in model.
    Browser,
}

impl Provider {
    pub const ALL: [Self; 9] = [
        Self::Ollama,
        Self::LlamaCpp,
        Self::LmStudio,
        Self::Browser,
        Self::Openrouter,
        Self::Openai,
        Self::Anthropic,
        Self::Gemini,
        Self::Compatible,
    ];

    /// Its name on the command line, its title, its usual address, and the variable that holds its key.
    fn facts(self) -> [&'static str; 4] {
        match self {
            Self::Compatible => ["compatible", "Another OpenAI-compatible server", "", ""],
            Self::Ollama => ["ollama", "Ollama", "http://localhost:11434", ""],
            Self::LlamaCpp => ["llama.cpp", "llama.cpp", "http://localhost:8080", ""],
            Self::LmStudio => ["lm-studio", "LM Studio", "http://localhost:1234", ""],
            Self::Openai => ["openai", "OpenAI", "https://api.openai.com/v1", "OPENAI_API_KEY"],
            Self::Openrouter => {
                ["openrouter", "OpenRouter", "https://openrouter.ai/api/v1", "OPENROUTER_API_KEY"]
            }
            Self::Anthropic => {
                ["anthropic", "Anthropic", "https://api.anthropic.com/v1", "ANTHROPIC_API_KEY"]
            }
            Self::Gemini => [
                "gemini",
                "Gemini",
                "https://generativelanguage.googleapis.com/v1beta/openai",
                "GEMINI_API_KEY",
            ],
            Self::Browser => ["browser", "Chrome's built-in model", "", ""],
        }
    }

    pub fn name(self) -> &'static str {
        self.facts()[0]
    }

    pub fn title(self) -> &'static str {
        self.facts()[1]
    }

    pub fn usual_url(self) -> &'static str {
        self.facts()[2]
    }

    /// Only hosted services have one.
    pub fn key_variable(self) -> Option<&'static str> {
        Some(self.facts()[3]).filter(|name| !name.is_empty())
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|provider| provider.name().eq_ignore_ascii_case(name.trim()))
    }

    /// The hosted service at `url`, if it is a known one.
    pub fn hosting(url: &Url) -> Option<Self> {
        let hosts =
            |provider: &Self| Url::parse(provider.usual_url()).is_ok_and(|usual| usual.host() == url.host());
        Self::ALL.into_iter().filter(|provider| provider.key_variable().is_some()).find(hosts)
    }
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Endpoint {
    pub provider: Provider,
    pub url: String,
    pub model: String,
    pub key: String,
    /// Calls at once. By default one for a local server or a free tier, and six for a hosted one.
    pub parallel: Option<usize>,
    /// Seconds of silence to put up with. By default 300 for a local server and 120 for a hosted one.
    pub timeout: Option<u64>,
    /// Tokens of evidence in a prompt. By default 450 for a local server and 2,000 for a hosted one.
    pub evidence_tokens: Option<usize>,
    /// US dollars for a million tokens in, and out.
    pub prices: Option<[f64; 2]>,
}

impl std::fmt::Debug for Endpoint {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Endpoint").field("model", &self.model).finish_non_exhaustive()
    }
}

impl Endpoint {
    pub fn is_set(&self) -> bool {
        self.provider == Provider::Browser || !(self.url.trim().is_empty() || self.model.trim().is_empty())
    }

    /// The address as it was typed, with any user and password.
    fn address(&self) -> Result<Url> {
        let typed = self.url.trim();
        let typed = Provider::named(typed).map_or(typed, |provider| provider.usual_url());
        let bad = || told!("told_the_endpoint_is_not_a").fail(Cause::Setup);
        let url = match typed.contains("://") {
            true => Url::parse(typed).map_err(|_| bad())?,
            false => {
                let plain = Url::parse(&format!("http://{typed}")).map_err(|_| bad())?;
                let secure = Url::parse(&format!("https://{typed}")).map_err(|_| bad())?;
                if address::is_public(&plain) { secure } else { plain }
            }
        };
        if matches!(url.scheme(), "http" | "https") { Ok(url) } else { Err(bad()) }
    }

    fn login(&self) -> Option<String> {
        take_login(&mut self.address().ok()?)
    }

    /// The API's root, without a final slash, a user or a password.
    pub fn base(&self) -> Result<Url> {
        let mut url = self.address()?;
        take_login(&mut url);
        let mut path = url.path().trim_end_matches('/');
        for route in
            ["/chat/completions", "/completions", "/messages", "/models", "/api/chat", "/api/generate"]
        {
            path = path.strip_suffix(route).unwrap_or(path);
        }
        let usual = Provider::hosting(&url).and_then(|provider| Url::parse(provider.usual_url()).ok());
        let path = match usual {
            Some(usual) if usual.path().starts_with(path) => usual.path().to_owned(),
            _ if path.is_empty() => "/v1".to_owned(),
            _ => path.to_owned(),
        };
        url.set_path(&path);
        url.set_fragment(None);
        Ok(url)
    }

    pub fn route(&self, route: &str) -> Result<Url> {
        let mut url = self.base()?;
        url.set_path(&format!("{}/{route}", url.path()));
        Ok(url)
    }

    pub fn kind(&self) -> Provider {
        self.base().ok().and_then(|url| Provider::hosting(&url)).unwrap_or(self.provider)
    }

    /// US dollars at the reader's own prices.
    pub(super) fn price(&self, tokens_in: u64, tokens_out: u64) -> Option<f64> {
        self.prices.map(|[input, output]| (input * tokens_in as f64 + output * tokens_out as f64) / 1e6)
    }

    /// Whether text stays on the reader's own machine or network.
    pub fn is_local(&self) -> bool {
        self.provider == Provider::Browser || self.base().is_ok_and(|url| !address::is_public(&url))
    }

    pub fn parallel(&self) -> usize {
        // One at a time also puts the verdict before the camps, where a day's calls may run out.
        let may_be_free = self.kind() == Provider::Gemini || self.pace().limit.get().is_some();
        self.parallel.unwrap_or(if self.is_local() || may_be_free { 1 } else { 6 })
    }

    pub fn timeout(&self) -> u64 {
        self.timeout.unwrap_or(if self.is_local() { 300 } else { 120 })
    }

    pub fn validate(&self) -> Result<()> {
        if self.provider == Provider::Browser {
            return Ok(());
        }
        let url = self.base()?;
        let key = self.key.trim();
        let limits = [
            ("parallel", self.parallel.map(|n| n as u64), 1..=32),
            ("timeout", self.timeout, 1..=3_600),
            ("evidence_tokens", self.evidence_tokens.map(|n| n as u64), 300..=50_000),
        ];
        if let Some((name, _, range)) =
            limits.iter().find(|(_, n, range)| n.is_some_and(|n| !range.contains(&n)))
        {
            Err(told!("told_out_of_range", name = *name, least = *range.start(), most = *range.end())
                .fail(Cause::Setup))
        } else if self.prices.iter().flatten().any(|price| !(0.0..1e6).contains(price)) {
            Err(told!("told_bad_price").fail(Cause::Setup))
        } else if !key.chars().all(|c| c.is_ascii_graphic()) {
            Err(told!("told_odd_key").fail(Cause::Setup))
        } else if (!key.is_empty() || self.login().is_some()) && url.scheme() == "http" && !self.is_local() {
            Err(told!("told_unencrypted").fail(Cause::Setup))
        } else {
            Ok(())
        }
    }

    pub(super) fn place(&self) -> String {
        self.base().map_or_else(|_| self.provider.title().into(), |url| place(&url))
    }

    /// Gemini limits each model apart, and OpenRouter all its free ones together.
    pub(super) fn pace(&self) -> Rc<Pace> {
        match self.model.trim() {
            model if model.ends_with(":free") || model == "openrouter/free" => {
                Pace::of(&self.place(), Some(Limit::a_minute(20)))
            }
            model => Pace::of(&format!("{} {model}", self.place()), None),
        }
    }

    pub(super) fn authorize(&self, mut request: Request) -> Request {
        let (key, login) = (self.key.trim(), self.login());
        request.headers.extend(login.clone().map(|login| ("authorization", login)));
        match self.kind() {
            Provider::Anthropic => request
                .header("x-api-key", key)
                .header("anthropic-version", "2023-06-01")
                .header("anthropic-dangerous-direct-browser-access", "true"),
            _ if key.is_empty() => request,
            // The login has the usual header.
            _ if login.is_some() => request.header("x-api-key", key),
            _ => request.header("authorization", format!("Bearer {key}")),
        }
    }

    pub(super) fn redact(&self, failure: Failure) -> Failure {
        let typed = self.address().ok().and_then(|url| url.password().map(str::to_owned)).unwrap_or_default();
        let password = percent_encoding::percent_decode_str(&typed).decode_utf8_lossy();
        let login = self.login().unwrap_or_default();
        [self.key.trim(), &typed, &password, login.trim_start_matches("Basic ")]
            .into_iter()
            .fold(failure, Failure::hiding)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chat(url: &str) -> Result<String> {
        Endpoint { url: url.into(), ..Endpoint::default() }.route("chat/completions").map(String::from)
    }

    #[test]
    fn every_way_of_typing_an_address_reaches_the_same_place() {
        for typed in [
            "localhost:11434",
            " http://localhost:11434/ ",
            "http://localhost:11434/v1",
            "http://localhost:11434/v1/",
            "http://localhost:11434/v1/chat/completions",
            "http://localhost:11434/chat/completions/",
            "http://localhost:11434/api/chat",
            "ollama",
            "desk:secret@localhost:11434",
        ] {
            assert_eq!(chat(typed).unwrap(), "http://localhost:11434/v1/chat/completions", "{typed}");
        }
        assert_eq!(chat("openrouter.ai").unwrap(), "https://openrouter.ai/api/v1/chat/completions");
        assert_eq!(
            chat("llm.example.org/x/v2?v=1").unwrap(),
            "https://llm.example.org/x/v2/chat/completions?v=1"
        );
    }

    #[test]
    fn unusable_addresses_are_refused() {
        for typed in ["", "ftp://example.org", "not an address", "ftp://me:secret@example.org"] {
            assert!(chat(typed).is_err_and(|failure| !failure.message.contains("secret")), "{typed}");
        }
        let exposed = Endpoint { url: "http://example.org".into(), key: "k".into(), ..Endpoint::default() };
        for exposed in
            [exposed, Endpoint { url: "http://me:secret@example.org".into(), ..Endpoint::default() }]
        {
            assert!(exposed.validate().unwrap_err().message.contains("unencrypted"));
        }
    }
}
