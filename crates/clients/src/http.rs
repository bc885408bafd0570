//! The one way out: each shell implements [`Http`].

use std::future::Future;
use std::pin::pin;
use std::time::Duration;

use async_trait::async_trait;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use check::{Cause, Failure, Result, told};
use futures::StreamExt;
use futures::future::{Either, select};
use futures::stream::LocalBoxStream;
use jiff::Timestamp;
use percent_encoding::percent_decode_str;
use url::Url;

#[derive(Debug, Clone)]
pub struct Request {
    pub url: Url,
    pub headers: Vec<(&'static str, String)>,
    /// JSON to POST. Without it the request is a GET.
    pub body: Option<String>,
    /// The address came from a post or a search result, so it must not reach a private network.
    pub untrusted: bool,
    /// It holds no secret, so a browser, which hides where a redirect leads, may follow one itself.
    pub may_redirect: bool,
}

impl Request {
    pub fn get(url: Url) -> Self {
        Self { url, headers: Vec::new(), body: None, untrusted: false, may_redirect: false }
    }

    pub fn post(url: Url, body: &serde_json::Value) -> Self {
        Self { body: Some(body.to_string()), ..Self::get(url) }.header("content-type", "application/json")
    }

    pub fn header(mut self, name: &'static str, value: impl Into<String>) -> Self {
        self.headers.push((name, value.into()));
        self
    }
}

pub struct Response {
    pub status: u16,
    /// Names are in lower case.
    pub headers: Vec<(String, String)>,
    /// Dropping it closes the connection.
    pub body: LocalBoxStream<'static, Result<Vec<u8>>>,
}

/// Sends requests without cookies, and follows no redirect: a key must not travel to another host.
#[async_trait(?Send)]
pub trait Http {
    async fn send(&self, request: Request) -> Result<Response>;
    async fn sleep(&self, time: Duration);
    fn now(&self) -> Timestamp;
}

impl Response {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    pub fn is_success(&self) -> bool {
        (200..300).contains(&self.status)
    }

    /// How long the service asks to be left alone.
    pub(crate) fn wait(&self, now: Timestamp) -> Option<Duration> {
        let number = |name| self.header(name)?.trim().parse::<f64>().ok();
        let date =
            || jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(self.header("retry-after")?).ok();
        let seconds = number("retry-after-ms").map(|ms| ms / 1000.0).or_else(|| number("retry-after"));
        let seconds = seconds.or_else(|| date().map(|date| date.duration_since(now).as_secs_f64()));
        let reset = || until_reset(number("x-ratelimit-reset").filter(|_| self.status == 429)?, now);
        seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds.max(0.0)).ok()).or_else(reset)
    }

    pub async fn bytes(&mut self, limit: usize) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        while let Some(chunk) = self.body.next().await {
            bytes.extend(chunk?);
            if bytes.len() > limit {
                return Err(too_large(limit));
            }
        }
        Ok(bytes)
    }
}

/// `X-RateLimit-Reset` is a time in milliseconds or seconds, or else the seconds to go.
pub(crate) fn until_reset(reset: f64, now: Timestamp) -> Option<Duration> {
    let now = now.as_millisecond() as f64 / 1e3;
    let seconds = if reset > 1e12 {
        reset / 1e3 - now
    } else if reset > 1e9 {
        reset - now
    } else {
        reset
    };
    Duration::try_from_secs_f64(seconds.max(0.0) + 1.0).ok()
}

/// Takes the user and the password out of `url`, and gives them as HTTP Basic's header.
pub(crate) fn take_login(url: &mut Url) -> Option<String> {
    let login = format!("{}:{}", url.username(), url.password().unwrap_or_default());
    url.set_password(None).and(url.set_username("")).ok().filter(|()| login != ":")?;
    Some(format!("Basic {}", STANDARD.encode(percent_decode_str(&login).collect::<Vec<_>>())))
}

pub fn too_large(limit: usize) -> Failure {
    told!("told_too_large", megabytes = limit.div_ceil(1_000_000)).fail(Cause::Unreadable)
}

/// The host and port, which is all of an address that a message may show: a query can hold a key.
pub fn place(url: &Url) -> String {
    let host = url.host_str().unwrap_or_default();
    url.port().map_or_else(|| host.to_owned(), |port| format!("{host}:{port}"))
}

/// Gives up on `work` after `seconds`.
pub async fn within<T>(
    http: &dyn Http,
    seconds: u64,
    url: &Url,
    work: impl Future<Output = Result<T>>,
) -> Result<T> {
    match select(pin!(work), http.sleep(Duration::from_secs(seconds))).await {
        Either::Left((result, _)) => result,
        Either::Right(_) => {
            Err(told!("told_was_silent_for_s_try", place = place(url), seconds).fail(Cause::Silence))
        }
    }
}

/// A file at an address that the reader chose, wherever it redirects to.
pub async fn download(http: &dyn Http, address: &str, limit: usize) -> Result<Vec<u8>> {
    let mut next = Url::parse(address.trim()).ok();
    for _ in 0..5 {
        let url = next.filter(|url| matches!(url.scheme(), "http" | "https"));
        let url = url.ok_or_else(|| told!("told_no_web_address").fail(Cause::Input))?;
        let request = Request { may_redirect: true, ..Request::get(url.clone()) };
        let mut response = within(http, 30, &url, http.send(request)).await?;
        match response.header("location").filter(|_| (300..400).contains(&response.status)) {
            Some(location) => next = url.join(location).ok(),
            None if response.is_success() => return within(http, 600, &url, response.bytes(limit)).await,
            None => {
                return Err(told!("told_download_refused", place = place(&url), status = response.status)
                    .fail(Cause::Service));
            }
        }
    }
    Err(told!("told_download_loops").fail(Cause::Service))
}

/// A whole small reply, with its status.
pub async fn fetch(http: &dyn Http, request: Request, limit: usize) -> Result<(Response, Vec<u8>)> {
    let url = request.url.clone();
    let work = async {
        let mut response = http.send(request).await?;
        let bytes = response.bytes(limit).await?;
        Ok((response, bytes))
    };
    within(http, 20, &url, work).await
}
