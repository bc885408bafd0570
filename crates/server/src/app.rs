//! What every handler shares.

use std::sync::Arc;
use std::time::Duration;

use axum::body::{Body, Bytes};
use axum::http::{HeaderMap, header};
use axum_extra::headers::authorization::Bearer;
use axum_extra::headers::{Authorization, HeaderMapExt};
use jiff::Timestamp;
use tokio::sync::Semaphore;

use crate::db::Db;
use crate::error::{Error, Result};
use crate::watch::Counters;

const BODY_PATIENCE: Duration = Duration::from_secs(60);

pub type Lookup = Arc<dyn Fn(&str) -> Option<String> + Send + Sync>;

#[derive(Clone)]
pub struct Config {
    /// The scheme, host and port that participants use. By default, each request's own.
    pub public_url: Option<String>,
    pub clock: Arc<dyn Fn() -> Timestamp + Send + Sync>,
    /// Finds a relay's key by its variable's name.
    pub environment: Lookup,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            public_url: None,
            clock: Arc::new(Timestamp::now),
            environment: Arc::new(|name| std::env::var(name).ok()),
        }
    }
}

#[derive(Clone)]
pub struct App {
    pub(crate) db: Db,
    pub(crate) config: Config,
    pub(crate) counters: Arc<Counters>,
    /// One analysis at a time, so that participants are not kept waiting.
    pub(crate) analyses: Arc<Semaphore>,
    pub(crate) relay: crate::relay::Clients,
}

/// 256 random bits.
pub fn new_token() -> Result<String> {
    let mut bytes = [0; 32];
    getrandom::fill(&mut bytes).map_err(Error::internal)?;
    Ok(study::hex(&bytes))
}

pub fn text_header(headers: &HeaderMap, name: impl header::AsHeaderName) -> Option<&str> {
    headers.get(name)?.to_str().ok()
}

pub fn bearer(headers: &HeaderMap) -> Option<String> {
    headers.typed_get::<Authorization<Bearer>>().map(|given| given.token().into())
}

pub async fn read_body(body: Body, limit: usize) -> Result<Bytes> {
    let read = tokio::time::timeout(BODY_PATIENCE, axum::body::to_bytes(body, limit)).await;
    let read = read.map_err(|_| {
        Error::new(408, "too_slow", "The request took over a minute to arrive. Send it again.")
    })?;
    read.map_err(|_| {
        Error::new(413, "too_large", format!("The request is over {limit} bytes. Send less at a time."))
    })
}

pub async fn read_json<T: serde::de::DeserializeOwned>(body: Body, limit: usize) -> Result<T> {
    serde_json::from_slice(&read_body(body, limit).await?).map_err(|error| {
        let why: String = error.to_string().chars().take(400).collect();
        Error::new(400, "malformed", format!("The body is not as /openapi.json describes it: {why}."))
    })
}

impl App {
    pub fn new(db: Db, config: Config) -> anyhow::Result<Self> {
        let (counters, analyses) = (Arc::default(), Arc::new(Semaphore::new(1)));
        Ok(Self { db, config, counters, analyses, relay: crate::relay::Clients::new()? })
    }

    pub(crate) fn now(&self) -> Timestamp {
        (self.config.clock)()
    }

    pub(crate) fn origin(&self, headers: &HeaderMap) -> String {
        self.config.public_url.clone().unwrap_or_else(|| {
            let scheme =
                if text_header(headers, "x-forwarded-proto") == Some("https") { "https" } else { "http" };
            format!("{scheme}://{}", text_header(headers, header::HOST).unwrap_or("localhost"))
        })
    }
}
