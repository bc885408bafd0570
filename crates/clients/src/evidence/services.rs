//! The search services: what each is asked, and how its answer is read.
//!
//! A new one is a [`Service`], with its setting in `Sources`. Date a document only by its publication, since a
//! date lets it refute a recent event.

use std::rc::Rc;
use std::time::Duration;

use async_trait::async_trait;
use check::services::{Document, Query, Review, Search};
use check::{Cause, Failure, Result, Told, told};
use serde_json::Value;
use text::words;
use url::Url;

use super::wikipedia::{self, Wikipedia};
use super::{USER_AGENT, contact, parse_date, without_markup};
use crate::http::{Http, Request, fetch, take_login};
use crate::pace::{Limit, Pace};

const MAX_REPLY_BYTES: usize = 4_000_000;
/// Wikipedia asks for waits of up to 39 s.
const MAX_WAIT: Duration = Duration::from_secs(60);
const GDELT: Limit = Limit { calls: 1, within: Duration::from_secs(5) };
const FACT_CHECK_PAGES: usize = 2;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Service {
    Wikipedia,
    Gdelt,
    FactCheck,
    Brave,
    Searxng,
}

impl Service {
    pub fn name(self) -> &'static str {
        match self {
            Self::Wikipedia => "Wikipedia",
            Self::Gdelt => "GDELT",
            Self::FactCheck => "Google Fact Check",
            Self::Brave => "Brave Search",
            Self::Searxng => "SearXNG",
        }
    }
}

#[derive(Clone)]
pub struct WebSearch {
    pub service: Service,
    pub url: String,
    pub key: String,
    pub http: Rc<dyn Http>,
}

pub(super) fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

pub(super) fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}

/// A search hit whose page has not been read.
pub(super) fn hit(url: &Value, title: &Value, snippet: &Value, date: &Value) -> Option<Document> {
    Some(Document {
        publisher: check::evidence::host(url.as_str()?)?,
        url: Some(text(url)),
        title: without_markup(&text(title)),
        text: without_markup(&text(snippet)),
        date: parse_date(&text(date)),
        snippet: true,
        ..Document::default()
    })
}

impl WebSearch {
    fn failure(&self, status: u16, said: &str) -> Failure {
        let said = if self.key.is_empty() { said.to_owned() } else { said.replace(&self.key, "[key]") };
        let quoted = match words::clip(&said, 160) {
            said if said.is_empty() || said.starts_with('<') => format!("HTTP {status}"),
            said => format!("HTTP {status}: {said}"),
        };
        match (self.service, status) {
            (Service::Searxng, 429) => told!("told_searxng_limiter", quoted).fail(Cause::Setup),
            (Service::Searxng, 403) => told!("told_searxng_json", quoted).fail(Cause::Setup),
            (Service::Wikipedia, 403 | 429) if !wikipedia::is_identified() => {
                told!("told_wikipedia_contact", quoted).fail(Cause::RateLimit)
            }
            (_, 429) => told!("told_source_limited", quoted).fail(Cause::RateLimit),
            (Service::FactCheck | Service::Brave, 400..=403 | 422) => {
                told!("told_source_key", quoted).fail(Cause::Setup)
            }
            _ => told!("told_source_failed", quoted).fail(Cause::Service),
        }
    }

    pub(super) fn is_wikimedia(&self) -> bool {
        check::evidence::on_domain(&self.url.replace("{language}", "en"), ["wikipedia.org"])
    }

    pub(super) fn pace(&self) -> Rc<Pace> {
        match self.service {
            Service::Gdelt => Pace::of(&self.url, Some(GDELT)),
            _ if self.is_wikimedia() => Pace::of("wikipedia.org", Some(wikipedia::limit())),
            _ => Pace::of(&self.url, None),
        }
    }

    /// A request that is turned away or fails is sent once more.
    pub(super) async fn get(&self, language: &str, parameters: &[(&str, &str)]) -> Result<Value> {
        let url = Url::parse_with_params(&self.url.replace("{language}", language), parameters)
            .map_err(|_| told!("told_bad_source_address", source = self.service.name()).fail(Cause::Setup))?;
        let mut request = Request::get(url);
        let login = take_login(&mut request.url);
        request.headers.extend(login.map(|login| ("authorization", login)));
        match self.service {
            Service::Wikipedia => {
                let agent = contact()
                    .map_or(USER_AGENT.into(), |contact| USER_AGENT.replace(')', &format!("; {contact})")));
                // A browser keeps `user-agent` for itself.
                request
                    .headers
                    .extend(cfg!(not(target_arch = "wasm32")).then(|| ("user-agent", agent.clone())));
                request.headers.push(("api-user-agent", agent));
            }
            Service::Brave => {
                request =
                    request.header("x-subscription-token", &self.key).header("accept", "application/json");
            }
            _ => {}
        }
        let (http, pace) = (&*self.http, self.pace());
        let send = async |wait| {
            pace.turn(http, wait).await;
            fetch(http, request.clone(), MAX_REPLY_BYTES).await
        };
        let first = send(Duration::ZERO).await;
        let usual = if self.service == Service::Gdelt { GDELT.within } else { Duration::from_secs(1) };
        let wait = match &first {
            Ok((response, _)) if matches!(response.status, 429 | 500..) => {
                Some(response.wait(http.now()).unwrap_or(usual))
            }
            Err(failure) if failure.cause == Cause::CutOff => Some(usual),
            _ => None,
        };
        let (response, body) = match wait.filter(|wait| *wait <= MAX_WAIT) {
            Some(wait) => {
                pace.refused();
                send(wait).await?
            }
            None => first?,
        };
        match serde_json::from_slice::<Value>(&body) {
            Ok(reply) if response.is_success() && reply["error"].is_null() => Ok(reply),
            Ok(reply) => {
                let said = ["message", "info", "detail", "code"]
                    .iter()
                    .find_map(|field| reply["error"][field].as_str());
                Err(self.failure(response.status, said.unwrap_or_default()))
            }
            Err(_) => Err(self.failure(response.status, String::from_utf8_lossy(&body).trim())),
        }
    }

    async fn gdelt(&self, query: &Query) -> Result<Vec<Document>> {
        // It refuses short words, and takes a bare hyphen for an operator.
        let terms: Vec<_> =
            words::words(&query.terms).into_iter().filter(|word| word.len() > 2).take(5).collect();
        let parameters =
            [("query", &*terms.join(" ")), ("mode", "artlist"), ("format", "json"), ("maxrecords", "8")];
        let reply = self.get("", &parameters).await?;
        Ok(items(&reply["articles"])
            .filter_map(|a| hit(&a["url"], &a["title"], &a["title"], &a["seendate"]))
            .collect())
    }

    async fn fact_checks(&self, query: &Query) -> Result<Vec<Document>> {
        let (mut documents, mut token) = (Vec::new(), String::new());
        for _ in 0..FACT_CHECK_PAGES {
            let all = [
                ("key", &*self.key),
                ("query", &query.terms),
                ("languageCode", &query.language),
                ("pageToken", &token),
            ];
            let reply = self.get("", &all[..if token.is_empty() { 3 } else { 4 }]).await?;
            for claim in items(&reply["claims"]) {
                documents.extend(items(&claim["claimReview"]).filter_map(|review| {
                    let found = hit(&review["url"], &review["title"], &Value::Null, &review["reviewDate"])?;
                    Some(Document {
                        publisher: review["publisher"]["name"]
                            .as_str()
                            .map_or(found.publisher.clone(), str::to_owned),
                        review: Some(Review {
                            claim: claim["text"].as_str()?.into(),
                            rating: review["textualRating"].as_str()?.into(),
                        }),
                        snippet: false,
                        ..found
                    })
                }));
            }
            token = text(&reply["nextPageToken"]);
            if token.is_empty() {
                break;
            }
        }
        Ok(documents)
    }

    async fn brave(&self, query: &Query) -> Result<Vec<Document>> {
        let reply =
            self.get("", &[("q", &query.terms), ("count", "8"), ("text_decorations", "false")]).await?;
        Ok(items(&reply["web"]["results"])
            .filter_map(|r| hit(&r["url"], &r["title"], &r["description"], &r["page_age"]))
            .collect())
    }

    async fn searxng(&self, query: &Query) -> Result<Vec<Document>> {
        let reply =
            self.get("", &[("q", &query.terms), ("format", "json"), ("language", &query.language)]).await?;
        let results = items(&reply["results"])
            .filter_map(|r| hit(&r["url"], &r["title"], &r["content"], &r["publishedDate"]));
        Ok(results.take(8).collect())
    }
}

#[async_trait(?Send)]
impl Search for WebSearch {
    fn name(&self) -> &str {
        self.service.name()
    }

    async fn waiting(&self) -> Told {
        self.pace().next_wait(self.service.name()).await
    }

    async fn search(&self, query: &Query) -> Result<Vec<Document>> {
        match self.service {
            Service::Wikipedia => Wikipedia::new(self.clone()).search(query).await,
            // GDELT takes one request in five seconds, and fact-checks cover both sides already.
            Service::Gdelt | Service::FactCheck if query.against => Ok(Vec::new()),
            Service::Gdelt => self.gdelt(query).await,
            Service::FactCheck => self.fact_checks(query).await,
            Service::Brave => self.brave(query).await,
            Service::Searxng => self.searxng(query).await,
        }
    }
}
