//! A [`Chat`] over HTTP: streams a completion, and learns which fields the service refuses.

use std::cell::RefCell;

use std::rc::Rc;

use async_trait::async_trait;
use check::services::Flow;
use check::{Cause, Failure, told};
use futures::StreamExt;
use serde_json::Value;
use url::Url;

use super::chat::{Call, Chat, End, Problem, Reply};
use super::dialect::Dialect;
use super::endpoint::{Endpoint, Provider};
use super::events::Events;
use super::refusal::Refusal;
use super::{anthropic, openai, think};
use crate::http::{Http, Request, Response, place, too_large, within};

const MAX_REPLY_BYTES: usize = 16_000_000;
/// Of the text itself, with any reasoning in it.
const MAX_TEXT_BYTES: usize = 1_000_000;
/// A watcher reads the whole text each time, so a longer one is shown only when it has grown by a quarter.
const WATCHED_CLOSELY_BYTES: usize = 4_000;

pub struct Remote {
    endpoint: Endpoint,
    http: Rc<dyn Http>,
    dialect: RefCell<Dialect>,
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

/// A reply that has all arrived has ended, even if it does not say how.
fn whole(reply: Reply, body: &Value) -> Reply {
    let cap = body["max_tokens"].as_u64().or(body["max_completion_tokens"].as_u64());
    let end = if cap.is_some() && reply.tokens_out >= cap { End::Length } else { End::Complete };
    Reply { end: reply.end.or(Some(end)), ..reply }
}

impl Remote {
    pub fn new(endpoint: Endpoint, http: Rc<dyn Http>) -> Self {
        Self { endpoint, http, dialect: RefCell::default() }
    }

    fn is_anthropic(&self) -> bool {
        self.endpoint.kind() == Provider::Anthropic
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
        let is_whole = response
            .header("content-type")
            .is_some_and(|kind| kind.contains("/json") || kind.contains("html"));
        if response.is_success() && !is_whole {
            return self.stream(url, body, response, watch).await;
        }
        let bytes = within(http, patience, url, response.bytes(MAX_REPLY_BYTES)).await?;
        if !response.is_success() {
            return Err(Setback::Refusal(Refusal::of_response(&response, &bytes, http.now())));
        }
        let mut reply = Reply::default();
        self.absorb(&mut reply, &bytes, url)?;
        Ok(whole(reply, body))
    }

    async fn stream(
        &self,
        url: &Url,
        body: &Value,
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
                    return Ok(whole(reply, body));
                }
                self.absorb(&mut reply, &event.data, url)?;
                if event.name == b"message_stop" {
                    return Ok(whole(reply, body));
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
        // This ends, because each further round gives way on one of a few values.
        loop {
            let sent = self.dialect.borrow().clone();
            let body = sent.body(&self.endpoint, call);
            match self.exchange(&url, &body, watch).await {
                Ok(reply) => {
                    self.dialect.borrow_mut().thinks |= reply.reasoned || think::is_marked(&reply.text);
                    return Ok(reply);
                }
                Err(Setback::Failure(failure)) => return Err(failure.into()),
                Err(Setback::Refusal(refusal))
                    if self.dialect.borrow_mut().give_way(&sent, &self.endpoint, &body, &refusal) => {}
                Err(Setback::Refusal(refusal)) if refusal.ran_out() => {
                    return Ok(Reply { reasoned: true, end: Some(End::Length), ..Reply::default() });
                }
                Err(Setback::Refusal(refusal)) => {
                    let pace = self.endpoint.pace();
                    pace.limit.set(refusal.limit().or(pace.limit.get()));
                    return Err(refusal.problem(&place(&url), &self.endpoint.model));
                }
            }
        }
    }
}
