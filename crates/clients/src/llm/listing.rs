//! The models that an endpoint offers.

use check::{Cause, Result, told};
use serde_json::Value;

use super::chat::Problem;
use super::endpoint::Endpoint;
use super::refusal::Refusal;
use crate::http::{Http, Request, fetch, place};

const MAX_PAGES: usize = 20;

pub async fn list_models(endpoint: &Endpoint, http: &dyn Http) -> Result<Vec<String>> {
    endpoint.validate()?;
    let (mut names, mut after) = (Vec::new(), None::<String>);
    for _ in 0..MAX_PAGES {
        let mut url = endpoint.route("models")?;
        if let Some(last) = &after {
            url.query_pairs_mut().append_pair("after_id", last);
        }
        let place = place(&url);
        let (response, body) = fetch(http, endpoint.authorize(Request::get(url)), 8_000_000).await?;
        if !response.is_success() {
            let (Problem::Final(failure) | Problem::Passing(failure, _)) =
                Refusal::of_response(&response, &body, http.now()).problem(&place, &endpoint.model);
            return Err(endpoint.redact(failure));
        }
        let page: Value = serde_json::from_slice(&body)
            .map_err(|_| told!("told_no_listing", place).fail(Cause::Unreadable))?;
        let ids = page["data"].as_array().into_iter().flatten().filter_map(|model| model["id"].as_str());
        // Gemini lists "models/x" and takes "x".
        names.extend(ids.map(|id| {
            id.strip_prefix("models/gemini").map_or(id.to_owned(), |rest| format!("gemini{rest}"))
        }));
        after = page["last_id"].as_str().filter(|_| page["has_more"] == true).map(str::to_owned);
        if after.is_none() {
            break;
        }
    }
    names.sort();
    names.dedup();
    Ok(names)
}
