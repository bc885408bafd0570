//! Reads a service's error: what went wrong, and whether waiting helps.

use std::time::Duration;

use check::{Cause, told};
use jiff::Timestamp;
use serde_json::Value;
use text::words;

use super::chat::Problem;
use crate::http::Response;

/// A service that asks for a longer wait than this has in effect said no.
const MAX_WAIT: Duration = Duration::from_secs(120);
const SPENT: [&str; 8] = [
    "insufficient_quota",
    "credit_balance",
    "credit balance",
    "spend_limit",
    "usage_limit",
    "usage limit",
    "billing_error",
    "perday",
];

const TOO_LONG: [&str; 5] =
    ["context_size", "context_length", "context length", "too long", "request_too_large"];

pub struct Refusal {
    pub status: u16,
    /// The service's own words.
    pub said: String,
    /// The whole error in lower case, to search for codes.
    pub detail: String,
    wait: Option<Duration>,
    should_retry: Option<bool>,
}

impl Refusal {
    pub fn of_response(response: &Response, body: &[u8], now: Timestamp) -> Self {
        let text = String::from_utf8_lossy(body);
        let json: Value = serde_json::from_str(&text).unwrap_or_default();
        let plain = if text.trim_start().starts_with('<') { "" } else { text.trim() };
        let said = Self::in_chunk(&json).map_or_else(|| plain.to_owned(), |inner| inner.said);
        let should_retry = response.header("x-should-retry").map(|value| value == "true");
        Self {
            status: response.status,
            said,
            detail: text.to_lowercase(),
            wait: response.wait(now),
            should_retry,
        }
    }

    /// The error inside a JSON body, which may have come with status 200.
    pub fn in_chunk(chunk: &Value) -> Option<Self> {
        let error = [&chunk["error"], &chunk[0]["error"], &chunk["choices"][0]["error"]]
            .into_iter()
            .find(|e| !e.is_null())?;
        let said = error["message"].as_str().or(error.as_str()).unwrap_or_default().to_owned();
        let detail = error.to_string().to_lowercase();
        let status = match error["code"].as_u64().and_then(|code| u16::try_from(code).ok()) {
            Some(code) => code,
            None if detail.contains("overloaded") => 529,
            None if detail.contains("rate_limit") => 429,
            None => 200,
        };
        Some(Self { status, said, detail, wait: None, should_retry: None })
    }

    pub fn problem(&self, place: &str, model: &str) -> Problem {
        let has = |words: &[&str]| words.iter().any(|word| self.detail.contains(word));
        let spent = self.status == 402 || has(&SPENT);
        let in_flight = has(&["in_flight_budget"]) && self.wait.is_some();
        let lacks_model = self.status == 404 && has(&["model"]);
        let said = words::clip(words::squeeze(&self.said).trim_end_matches('.'), 400);
        let status = if self.status == 200 { String::new() } else { format!("HTTP {}", self.status) };
        let missing = if lacks_model { format!("`{model}`") } else { String::new() };
        let detail: Vec<_> = [missing, status, said].into_iter().filter(|part| !part.is_empty()).collect();
        let quoted = detail.join(": ");
        let (cause, told) = match self.status {
            402 | 429 if in_flight => (Cause::RateLimit, told!("told_in_flight", place, quoted)),
            _ if spent => (Cause::Quota, told!("told_spent", place, quoted)),
            429 => (Cause::RateLimit, told!("told_rate_limited", place, quoted)),
            status if status == 401 || has(&["api key not valid", "api_key_invalid"]) => {
                (Cause::Setup, told!("told_bad_key", place, quoted))
            }
            403 if self.said.is_empty() => (Cause::Setup, told!("told_bad_origin", place, quoted)),
            403 => (Cause::Refused, told!("told_forbidden", place, quoted)),
            _ if lacks_model => (Cause::Setup, told!("told_lacks_model", place, quoted)),
            300..=399 | 404 | 405 => (Cause::Setup, told!("told_no_chat_api", place, quoted)),
            _ if has(&TOO_LONG) => (Cause::Setup, told!("told_prompt_too_long", place, quoted)),
            _ => (Cause::Service, told!("told_service_error", place, quoted)),
        };
        let passing = cause == Cause::RateLimit
            || (cause == Cause::Service && matches!(self.status, 408 | 409 | 500..));
        match self.wait {
            Some(wait) if wait > MAX_WAIT => Problem::Final(
                told!("told_long_wait", why = told, minutes = wait.as_secs().div_ceil(60)).fail(cause),
            ),
            wait if self.should_retry.unwrap_or(passing) => Problem::Passing(told.fail(cause), wait),
            _ => Problem::Final(told.fail(cause)),
        }
    }
}
