//! Finds pages through the web search of the reader's model service. Only their addresses are kept.

use std::rc::Rc;
use std::time::Duration;

use async_trait::async_trait;
use check::services::{Document, Query, Search, Usage};
use check::{Cause, Result, told};
use serde_json::{Value, json};

use super::chat::Problem;
use super::endpoint::{Endpoint, Provider};
use super::refusal::Refusal;
use super::spending::Meter;
use crate::http::{Http, Request, within};

const PAGES: usize = 5;
/// US dollars for one search, as OpenAI and Anthropic list it. OpenRouter reports its own cost.
const FEE: f64 = 0.01;
const MAX_TOKENS: u32 = 2_000;
const MAX_REPLY_BYTES: usize = 4_000_000;
const SECONDS: u64 = 120;

pub struct HostedSearch {
    endpoint: Endpoint,
    http: Rc<dyn Http>,
    meter: Rc<Meter>,
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

/// What the service's search returned. An address in the model's own words may be invented.
fn results(reply: &Value) -> impl Iterator<Item = &Value> {
    let cited = items(&reply["output"])
        .flat_map(|item| items(&item["content"]))
        .flat_map(|part| items(&part["annotations"]));
    let consulted = items(&reply["output"]).flat_map(|item| items(&item["action"]["sources"]));
    let anthropic = items(&reply["content"]).flat_map(|block| items(&block["content"]));
    let openrouter = items(&reply["choices"][0]["message"]["annotations"]).map(|note| &note["url_citation"]);
    cited.chain(consulted).chain(anthropic).chain(openrouter)
}

impl HostedSearch {
    /// Gemini can search too, but its terms forbid using the links to find pages to fetch.
    pub fn new(endpoint: &Endpoint, http: Rc<dyn Http>, meter: Rc<Meter>) -> Result<Self> {
        Self::validate(endpoint)?;
        Ok(Self { endpoint: endpoint.clone(), http, meter })
    }

    pub fn validate(endpoint: &Endpoint) -> Result<()> {
        match endpoint.kind() {
            Provider::Openai | Provider::Anthropic | Provider::Openrouter => endpoint.validate(),
            _ => Err(told!("told_cannot_search").fail(Cause::Setup)),
        }
    }

    fn request(&self, query: &Query) -> Result<Request> {
        let prompt = format!(
            "Search the web once for reliable sources on the subject below, and cite the best {PAGES} in one line each.\n\n{}",
            query.terms
        );
        let (model, messages) = (self.endpoint.model.trim(), json!([{ "role": "user", "content": prompt }]));
        let chat = |tool: Value| json!({ "model": model, "messages": messages, "max_tokens": MAX_TOKENS, "tools": [tool] });
        let (route, body) = match self.endpoint.kind() {
            Provider::Anthropic => (
                "messages",
                chat(json!({ "type": "web_search_20250305", "name": "web_search", "max_uses": 1 })),
            ),
            Provider::Openrouter => {
                let parameters = json!({ "max_results": PAGES, "max_total_results": PAGES });
                (
                    "chat/completions",
                    chat(json!({ "type": "openrouter:web_search", "parameters": parameters })),
                )
            }
            _ => {
                let body = json!({
                    "model": model,
                    "input": prompt,
                    "tools": [{ "type": "web_search", "search_context_size": "low" }],
                    "include": ["web_search_call.action.sources"],
                    "max_tool_calls": 1,
                    "max_output_tokens": MAX_TOKENS,
                    "store": false,
                });
                ("responses", body)
            }
        };
        Ok(self.endpoint.authorize(Request::post(self.endpoint.route(route)?, &body)))
    }

    fn usage(&self, usage: &Value) -> Usage {
        let count = |names: [&str; 2]| names.iter().find_map(|name| usage[name].as_u64()).unwrap_or(0);
        let (tokens_in, tokens_out) =
            (count(["input_tokens", "prompt_tokens"]), count(["output_tokens", "completion_tokens"]));
        let reported = usage["cost"].as_f64().filter(|cost| (0.0..1e6).contains(cost));
        let cost = reported.unwrap_or(FEE + self.endpoint.price(tokens_in, tokens_out).unwrap_or(0.0));
        Usage { calls: 1, tokens_in, tokens_out, cost: Some(cost), ..Usage::default() }
    }
}

#[async_trait(?Send)]
impl Search for HostedSearch {
    fn name(&self) -> &str {
        self.endpoint.kind().title()
    }

    fn is_paid(&self) -> bool {
        true
    }

    async fn search(&self, query: &Query) -> Result<Vec<Document>> {
        let (http, request) = (&*self.http, self.request(query)?);
        self.endpoint.pace().turn(http, Duration::ZERO).await;
        self.meter.allow(http.now())?;
        let url = request.url.clone();
        let mut response = within(http, SECONDS, &url, http.send(request)).await?;
        let body = within(http, SECONDS, &url, response.bytes(MAX_REPLY_BYTES)).await?;
        let reply: Value = serde_json::from_slice(&body).unwrap_or_default();
        if !response.is_success() || !reply.is_object() || !reply["error"].is_null() {
            let (Problem::Final(failure) | Problem::Passing(failure, _)) =
                Refusal::of_response(&response, &body, http.now())
                    .problem(&self.endpoint.place(), &self.endpoint.model);
            return Err(self.endpoint.redact(failure));
        }
        self.meter.record(http.now(), self.usage(&reply["usage"]));
        if let Some(quoted) =
            items(&reply["content"]).find_map(|block| block["content"]["error_code"].as_str())
        {
            return Err(told!("told_source_failed", quoted).fail(Cause::Service));
        }
        let mut found: Vec<Document> = Vec::new();
        for result in results(&reply) {
            let url = result["url"]
                .as_str()
                .map(|url| text::pattern!(r"[?&]utm_source=\w+$").replace(url, "").into_owned());
            if let Some(publisher) = url.as_deref().and_then(check::evidence::host)
                && found.len() < PAGES
                && found.iter().all(|page| page.url != url)
            {
                let title = text::words::clip(result["title"].as_str().unwrap_or_default(), 200);
                found.push(Document { url, title, publisher, snippet: true, ..Document::default() });
            }
        }
        Ok(found)
    }
}
