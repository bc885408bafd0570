//! A [`Chat`] over HTTP: streams a completion, and learns which fields the service refuses.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use async_trait::async_trait;
use check::services::Flow;
use check::{Cause, Failure};
use eventsource_stream::{EventStreamError, Eventsource};
use futures::{StreamExt, stream};
use serde_json::Value;
use url::Url;

use super::chat::{Call, Chat, End, Problem, Reply};
use super::endpoint::{Endpoint, Provider};
use super::refusal::Refusal;
use super::{anthropic, openai};
use crate::http::{Http, Request, Response, place, too_large, within};

const MAX_REPLY_BYTES: usize = 16_000_000;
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
        let chunk: Value = serde_json::from_slice(data).map_err(|_| {
            let message = format!(
                "{} sent a reply that is not a chat API's JSON. Check the endpoint's address.",
                place(url)
            );
            Failure::new(Cause::Unreadable, message)
        })?;
        if let Some(refusal) = Refusal::in_chunk(&chunk) {
            return Err(Setback::Refusal(refusal));
        }
        (if self.is_anthropic() { anthropic::absorb } else { openai::absorb })(reply, &chunk);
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
        response: Response,
        watch: &dyn for<'t> Fn(&'t str) -> Flow,
    ) -> Result<Reply, Setback> {
        let mut received = 0;
        let limited = response.body.map(move |chunk| {
            received += chunk.as_ref().map_or(0, Vec::len);
            if received > MAX_REPLY_BYTES { Err(too_large(MAX_REPLY_BYTES)) } else { chunk }
        });
        // Some servers omit the blank line after their last event.
        let mut events = limited.chain(stream::iter([Ok(b"\n\n".to_vec())])).eventsource();
        let mut reply = Reply::default();
        // Keep-alive comments are not events, so a service that only pings still times out.
        while let Some(event) =
            within(&*self.http, self.endpoint.timeout(), url, async { Ok(events.next().await) }).await?
        {
            let event = event.map_err(|error| match error {
                EventStreamError::Transport(failure) => failure,
                _ => Failure::new(
                    Cause::Unreadable,
                    format!("{} sent a garbled stream. Try again.", place(url)),
                ),
            })?;
            match event.data.trim() {
                "" => continue,
                "[DONE]" => break,
                data => self.absorb(&mut reply, data.as_bytes(), url)?,
            }
            if event.event == "message_stop" {
                break;
            }
            if reply.end.is_none() && watch(&reply.text) == Flow::Enough {
                reply.end = Some(End::Stopped);
                break;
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
