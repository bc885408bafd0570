//! [`Http`] on reqwest, for the command.

use std::error::Error;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use check::{Cause, Result, told};
use futures::StreamExt;
use jiff::Timestamp;
use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use reqwest::{Client, ClientBuilder, redirect};

use crate::evidence::address;
use crate::http::{Http, Request, Response, place};

/// Refuses a name that leads to a private address. The connection uses the very addresses that were checked.
struct PublicOnly;

impl Resolve for PublicOnly {
    fn resolve(&self, name: Name) -> Resolving {
        Box::pin(async move {
            let found: Vec<_> = tokio::net::lookup_host((name.as_str(), 0)).await?.collect();
            if !found.iter().all(|socket| address::is_public_ip(socket.ip())) {
                return Err("it leads to a private network".into());
            }
            Ok(Box::new(found.into_iter()) as Addrs)
        })
    }
}

pub struct NativeHttp {
    remote: Client,
    local: Client,
    public_only: Client,
}

impl NativeHttp {
    pub fn new() -> Result<Self> {
        let build = |builder: ClientBuilder| {
            let builder = builder.redirect(redirect::Policy::none()).connect_timeout(Duration::from_secs(15));
            let client = builder.user_agent(crate::evidence::USER_AGENT).build();
            client.map_err(|error| told!("told_no_http", why = error.to_string()).fail(Cause::Network))
        };
        Ok(Self {
            remote: build(Client::builder())?,
            local: build(Client::builder().no_proxy())?,
            // A proxy would resolve the name itself, out of the guard's sight.
            public_only: build(Client::builder().no_proxy().dns_resolver(Arc::new(PublicOnly)))?,
        })
    }
}

fn root_cause(error: reqwest::Error) -> String {
    let error = error.without_url();
    let causes = std::iter::successors(Some(&error as &dyn Error), |error| (*error).source());
    causes.last().map(ToString::to_string).unwrap_or_default()
}

#[async_trait(?Send)]
impl Http for NativeHttp {
    async fn send(&self, request: Request) -> Result<Response> {
        let client = match (request.untrusted, address::is_public(&request.url)) {
            (true, _) => &self.public_only,
            (false, true) => &self.remote,
            (false, false) => &self.local,
        };
        let place = place(&request.url);
        let mut builder = match request.body {
            Some(body) => client.post(request.url).body(body),
            None => client.get(request.url),
        };
        for (name, value) in request.headers {
            builder = builder.header(name, value);
        }
        let response = builder.send().await.map_err(|error| {
            told!("told_unreachable", place = &place, quoted = root_cause(error)).fail(Cause::Network)
        })?;
        let header = |(name, value): (&reqwest::header::HeaderName, &reqwest::header::HeaderValue)| {
            (name.to_string(), String::from_utf8_lossy(value.as_bytes()).into_owned())
        };
        let broke = move |error| {
            told!("told_broke_off", place = &place, quoted = root_cause(error)).fail(Cause::CutOff)
        };
        Ok(Response {
            status: response.status().as_u16(),
            headers: response.headers().iter().map(header).collect(),
            body: response
                .bytes_stream()
                .map(move |chunk| chunk.map(Vec::from).map_err(&broke))
                .boxed_local(),
        })
    }

    async fn sleep(&self, time: Duration) {
        tokio::time::sleep(time).await;
    }

    fn now(&self) -> Timestamp {
        Timestamp::now()
    }
}
