//! Reads a service's error: what went wrong, and whether waiting helps.

use std::time::Duration;

use check::{Cause, told};
use jiff::Timestamp;
use serde_json::Value;
use text::words;

use super::chat::Problem;
use crate::http::{Response, until_reset};
use crate::pace::Limit;

/// A service that asks for a longer wait than this has in effect said no.
const MAX_WAIT: Duration = Duration::from_secs(120);
const DAILY: [&str; 3] = ["perday", "per-day", "per day"];
/// Finish reasons that are the service's own failure.
const BROKEN: &str = "error abort aborted cancelled timeout network_error insufficient_system_resource";
const SPENT: [&str; 7] = [
    "insufficient_quota",
    "credit_balance",
    "credit balance",
    "spend_limit",
    "usage_limit",
    "usage limit",
    "billing_error",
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
    /// Calls a minute.
    limit: Option<usize>,
}

impl Refusal {
    pub fn of_response(response: &Response, body: &[u8], now: Timestamp) -> Self {
        let text = String::from_utf8_lossy(body);
        let json: Value = serde_json::from_str(&text).unwrap_or_default();
        let plain = if text.trim_start().starts_with('<') { "" } else { text.trim() };
        let said = Self::in_chunk(&json).map_or_else(|| plain.to_owned(), |inner| inner.said);
        let should_retry = response.header("x-should-retry").map(|value| value == "true");
        let detail = text.to_lowercase();
        // Gemini says it in the body, and OpenRouter repeats its headers there.
        let number = |pattern: &text::Regex| pattern.captures(&detail)?[1].parse::<f64>().ok();
        let delay =
            || Duration::try_from_secs_f64(number(text::pattern!(r#"retrydelay\W+([\d.]+)s"#))? + 1.0).ok();
        let reset = || until_reset(number(text::pattern!(r#"x-ratelimit-reset\W+([\d.]+)"#))?, now);
        let wait = response.wait(now).or_else(delay).or_else(reset);
        let stated = text::pattern!(r"(?:quotavalue|x-ratelimit-limit)\W+(\d+)").captures_iter(&detail);
        let limits = stated.filter_map(|found| found[1].parse().ok());
        let limit =
            limits.chain(response.header("x-ratelimit-limit").and_then(|limit| limit.parse().ok())).min();
        Self { status: response.status, said, detail, wait, should_retry, limit }
    }

    /// The limit that the service has named.
    pub fn limit(&self) -> Option<Limit> {
        let is_by_minute =
            self.status == 429 && self.has(&["perminute", "per-min", "per min"]) && !self.has(&DAILY);
        self.limit.filter(|calls| is_by_minute && (1..=200).contains(calls)).map(Limit::a_minute)
    }

    /// OpenAI's way of saying that a reply hit its cap.
    pub fn ran_out(&self) -> bool {
        self.status == 400 && self.has(&["output limit was reached"])
    }

    fn has(&self, words: &[&str]) -> bool {
        words.iter().any(|word| self.detail.contains(word))
    }

    /// The error inside a JSON body, which may have come with status 200.
    pub fn in_chunk(chunk: &Value) -> Option<Self> {
        let error = [&chunk["error"], &chunk[0]["error"], &chunk["choices"][0]["error"]]
            .into_iter()
            .find(|e| !e.is_null());
        let finish = &chunk["choices"][0]["finish_reason"];
        let error = error
            .or(Some(finish).filter(|finish| finish.as_str().is_some_and(|own| text::listed(BROKEN, own))))?;
        let said = error["message"].as_str().or(error.as_str()).unwrap_or_default().to_owned();
        let detail = error.to_string().to_lowercase();
        let status = match error["code"].as_u64().and_then(|code| u16::try_from(code).ok()) {
            Some(code) => code,
            None if detail.contains("overloaded") => 529,
            None if detail.contains("rate_limit") => 429,
            None => 200,
        };
        Some(Self { status, said, detail, wait: None, should_retry: None, limit: None })
    }

    pub fn problem(&self, place: &str, model: &str) -> Problem {
        let has = |words: &[&str]| self.has(words);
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
            429 if has(&DAILY) => (Cause::Quota, told!("told_day_spent", place, quoted)),
            429 => (Cause::RateLimit, told!("told_rate_limited", place, quoted)),
            401 if self.said.is_empty() => (Cause::Setup, told!("told_needs_login", place, quoted)),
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
