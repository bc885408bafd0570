//! A [`Chat`] over HTTP: streams a completion, and learns which fields the service refuses.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use async_trait::async_trait;
use check::services::Flow;
use check::{Cause, Failure, told};
use futures::StreamExt;
use serde_json::Value;
use url::Url;

use super::chat::{Call, Chat, End, Problem, Reply};
use super::endpoint::{Endpoint, Provider};
use super::events::Events;
use super::refusal::Refusal;
use super::{anthropic, openai};
use crate::http::{Http, Request, Response, place, too_large, within};

const MAX_REPLY_BYTES: usize = 16_000_000;
/// Of the text itself, with any reasoning in it.
const MAX_TEXT_BYTES: usize = 1_000_000;
/// A watcher reads the whole text each time, so a longer one is shown only when it has grown by a quarter.
const WATCHED_CLOSELY_BYTES: usize = 4_000;
/// Fields that a call can do without, and the words by which an error names each.
const OPTIONAL: [(&str, &[&str]); 7] = [
    ("max_tokens", &["max_tokens"]),
    ("max_completion_tokens", &["max_completion_tokens"]),
    ("temperature", &["temperature"]),
    ("logprobs", &["logprob"]),
    ("stream_options", &["stream_options", "include_usage"]),
    ("response_format", &["response_format", "json_schema"]),
    ("output_config", &["output_config", "output format", "structured output"]),
];

pub struct Remote {
    endpoint: Endpoint,
    http: Rc<dyn Http>,
    refused: RefCell<BTreeSet<&'static str>>,
}

enum Setback {
    Refusal(Refusal),
    Failure(Failure),
}

impl From<Failure> for Setback {
    fn from(failure: Failure) -> Self {
        Self::Failure(failure)
    }
}

impl Remote {
    pub fn new(endpoint: Endpoint, http: Rc<dyn Http>) -> Self {
        Self { endpoint, http, refused: RefCell::default() }
    }

    fn is_anthropic(&self) -> bool {
        self.endpoint.kind() == Provider::Anthropic
    }

    fn body(&self, call: &Call<'_>) -> Value {
        let mut body = if self.is_anthropic() { anthropic::body } else { openai::body }(&self.endpoint, call);
        let refused = self.refused.borrow();
        if let Some(fields) = body.as_object_mut() {
            for (old, new) in
                [("max_tokens", "max_completion_tokens"), ("max_completion_tokens", "max_tokens")]
            {
                if refused.contains(old) && fields.remove(old).is_some() {
                    fields.insert(new.into(), call.max_tokens.into());
                }
            }
            fields.retain(|name, _| !refused.contains(name.trim_start_matches("top_")));
        }
        body
    }

    /// Remembers the field of `body` that `refusal` names, and tells whether there was one.
    fn adapt(&self, body: &Value, refusal: &Refusal) -> bool {
        let required = |field: &str| self.is_anthropic() && field == "max_tokens";
        let named = |(field, words): &&(&str, &[&str])| {
            body.get(field).is_some()
                && !required(field)
                && words.iter().any(|word| refusal.detail.contains(word))
        };
        let about_the_request =
            matches!(refusal.status, 400 | 403 | 422) && !refusal.detail.contains("context");
        let field = OPTIONAL.iter().find(named).filter(|_| about_the_request);
        self.refused.borrow_mut().extend(field.map(|(field, _)| *field));
        field.is_some()
    }

    fn absorb(&self, reply: &mut Reply, data: &[u8], url: &Url) -> Result<(), Setback> {
        let chunk: Value = serde_json::from_slice(data)
            .map_err(|_| told!("told_not_chat_json", place = place(url)).fail(Cause::Unreadable))?;
        if let Some(refusal) = Refusal::in_chunk(&chunk) {
            return Err(Setback::Refusal(refusal));
        }
        (if self.is_anthropic() { anthropic::absorb } else { openai::absorb })(reply, &chunk);
        if reply.text.len() > MAX_TEXT_BYTES {
            return Err(too_large(MAX_TEXT_BYTES).into());
        }
        Ok(())
    }

    async fn exchange(
        &self,
        url: &Url,
        body: &Value,
        watch: &dyn for<'t> Fn(&'t str) -> Flow,
    ) -> Result<Reply, Setback> {
        let (http, patience) = (&*self.http, self.endpoint.timeout());
        let request = self.endpoint.authorize(Request::post(url.clone(), body));
        let mut response = within(http, patience, url, http.send(request)).await?;
        let whole = response
            .header("content-type")
            .is_some_and(|kind| kind.contains("/json") || kind.contains("html"));
        if response.is_success() && !whole {
            return self.stream(url, response, watch).await;
        }
        let bytes = within(http, patience, url, response.bytes(MAX_REPLY_BYTES)).await?;
        if !response.is_success() {
            return Err(Setback::Refusal(Refusal::of_response(&response, &bytes, http.now())));
        }
        let mut reply = Reply::default();
        self.absorb(&mut reply, &bytes, url)?;
        Ok(reply)
    }

    async fn stream(
        &self,
        url: &Url,
        mut response: Response,
        watch: &dyn for<'t> Fn(&'t str) -> Flow,
    ) -> Result<Reply, Setback> {
        let (mut events, mut reply) = (Events::default(), Reply::default());
        let (mut received, mut watched, mut ended) = (0, 0, false);
        while !ended {
            // Keep-alive comments are not events, so a service that only pings still times out.
            let next = async {
                while let Some(chunk) = response.body.next().await.transpose()? {
                    received += chunk.len();
                    if received > MAX_REPLY_BYTES {
                        return Err(too_large(MAX_REPLY_BYTES));
                    }
                    let found: Vec<_> = events.read(&chunk).collect();
                    if !found.is_empty() {
                        return Ok(found);
                    }
                }
                ended = true;
                // Some servers omit the blank line after their last event.
                Ok(events.read(b"\n\n").collect())
            };
            for event in within(&*self.http, self.endpoint.timeout(), url, next).await? {
                if event.data == b"[DONE]" {
                    return Ok(reply);
                }
                self.absorb(&mut reply, &event.data, url)?;
                if event.name == b"message_stop" {
                    return Ok(reply);
                }
                let length = reply.text.len();
                let step = if length > WATCHED_CLOSELY_BYTES { watched / 4 } else { 0 };
                if reply.end.is_none() && length > watched + step {
                    watched = length;
                    if watch(&reply.text) == Flow::Enough {
                        return Ok(Reply { end: Some(End::Stopped), ..reply });
                    }
                }
            }
        }
        Ok(reply)
    }
}

#[async_trait(?Send)]
impl Chat for Remote {
    async fn complete(
        &self,
        call: &Call<'_>,
        watch: &dyn for<'t> Fn(&'t str) -> Flow,
    ) -> Result<Reply, Problem> {
        let url = self.endpoint.route(if self.is_anthropic() { "messages" } else { "chat/completions" })?;
        // This ends, because each further round has one optional field fewer.
        loop {
            let body = self.body(call);
            match self.exchange(&url, &body, watch).await {
                Ok(reply) => return Ok(reply),
                Err(Setback::Failure(failure)) => return Err(failure.into()),
                Err(Setback::Refusal(refusal)) if self.adapt(&body, &refusal) => {}
                Err(Setback::Refusal(refusal)) => {
                    return Err(refusal.problem(&place(&url), &self.endpoint.model));
                }
            }
        }
    }
}
