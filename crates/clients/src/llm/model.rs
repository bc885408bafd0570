//! Makes any [`Chat`] dependable. No reply that is cut off, empty, refused or unreadable gets past here.

use std::cell::Cell;
use std::rc::Rc;
use std::time::Duration;

use async_lock::Semaphore;
use async_trait::async_trait;
use check::services::{Choice, Flow, Llm, Usage, Written};
use check::{Cause, Failure, Result, told};
use text::words;

use super::chat::{Call, Chat, End, Problem, Reply};
use super::endpoint::Endpoint;
use super::remote::Remote;
use super::spending::Meter;
use super::{labels, think};
use crate::http::Http;

/// Tokens added to the cap of a model that reasons before it answers.
const ROOM_TO_THINK: u32 = 4_000;
/// With the default evidence and a reply, this fills Ollama's 4,096 tokens, beyond which it silently drops text.
const REST_OF_PROMPT: usize = 3_200;
const RATE_LIMIT_RETRIES: u32 = 5;
const ERROR_RETRIES: u32 = 2;

type Watch<'a> = &'a dyn for<'t> Fn(&'t str) -> Flow;

pub struct Model {
    endpoint: Endpoint,
    chat: Box<dyn Chat>,
    http: Rc<dyn Http>,
    meter: Rc<Meter>,
    slots: Semaphore,
    needs_room: Cell<bool>,
    /// The first reply settles this, so that one odd reply later on does not.
    gives_logprobs: Cell<Option<bool>>,
}

/// A reply that only declines, as opposed to one that argues back.
fn only_declines(text: &str) -> bool {
    let said = words::words(text).join(" ");
    let declines = ["i can t", "i cannot", "i won t", "i m unable to", "i am unable to", "i m not able to"];
    let requests = ["help", "assist", "comply", "do that", "fulfil"];
    said.len() < 100
        && declines.iter().any(|no| requests.iter().any(|ask| said.contains(&format!("{no} {ask}"))))
}

impl Model {
    pub fn new(endpoint: Endpoint, http: Rc<dyn Http>, meter: Rc<Meter>) -> Result<Self> {
        endpoint.validate()?;
        if !endpoint.is_set() {
            return Err(told!("told_no_model_name").fail(Cause::Setup));
        }
        Ok(Self::over(Box::new(Remote::new(endpoint.clone(), http.clone())), endpoint, http, meter))
    }

    /// A model that is not behind HTTP. `http` then serves only as a clock.
    pub fn over(chat: Box<dyn Chat>, endpoint: Endpoint, http: Rc<dyn Http>, meter: Rc<Meter>) -> Self {
        let slots = Semaphore::new(endpoint.parallel());
        Self {
            endpoint,
            chat,
            http,
            meter,
            slots,
            needs_room: Cell::new(false),
            gives_logprobs: Cell::new(None),
        }
    }

    pub fn endpoint(&self) -> &Endpoint {
        &self.endpoint
    }

    fn bad_reply(&self, cause: Cause, what: check::Told) -> Failure {
        told!("told_bad_reply", model = self.model(), what).fail(cause)
    }

    fn usage(&self, call: &Call<'_>, reply: &Reply, milliseconds: u64) -> Usage {
        let tokens_in = reply.tokens_in.unwrap_or(words::estimate_tokens(call.prompt) as u64);
        let tokens_out = reply.tokens_out.unwrap_or(words::estimate_tokens(&reply.text) as u64);
        let priced = self
            .endpoint
            .prices
            .map(|[input, output]| (input * tokens_in as f64 + output * tokens_out as f64) / 1e6);
        let estimated = reply.tokens_in.is_none() || reply.tokens_out.is_none();
        Usage { calls: 1, tokens_in, tokens_out, estimated, milliseconds, cost: reply.cost.or(priced) }
    }

    /// One whole reply without its reasoning, after any waits that the service calls for.
    async fn call(&self, call: &Call<'_>, watch: Watch<'_>, total: &mut Usage) -> Result<Reply> {
        if self.endpoint.is_local()
            && words::estimate_tokens(call.prompt) > self.evidence_tokens() + REST_OF_PROMPT
        {
            return Err(told!("told_over_context").fail(Cause::Input));
        }
        // The slot is held through a backoff, which slows the other calls too.
        let _slot = self.slots.acquire().await;
        let mut retries = 0;
        let mut reply = loop {
            let started = self.http.now();
            self.meter.allow(started)?;
            match self.chat.complete(call, &|text| watch(&think::visible(text))).await {
                Ok(reply) => {
                    let elapsed = self.http.now().duration_since(started).as_millis();
                    let usage = self.usage(call, &reply, u64::try_from(elapsed).unwrap_or(0));
                    self.meter.record(started, usage);
                    *total += usage;
                    break reply;
                }
                Err(Problem::Passing(failure, wait))
                    if retries
                        < if failure.cause == Cause::RateLimit {
                            RATE_LIMIT_RETRIES
                        } else {
                            ERROR_RETRIES
                        } =>
                {
                    self.http.sleep(wait.unwrap_or(Duration::from_millis(500 << retries))).await;
                    retries += 1;
                }
                Err(Problem::Passing(failure, _) | Problem::Final(failure)) => {
                    return Err(self.endpoint.redact(failure));
                }
            }
        };
        let shown = think::visible(&reply.text);
        reply.reasoned |= shown != reply.text.trim();
        reply.text = shown;
        match &reply.end {
            None => Err(self.bad_reply(Cause::CutOff, told!("told_stream_ended"))),
            Some(End::Refused(said)) if !said.is_empty() => {
                Err(self
                    .bad_reply(Cause::Refused, told!("told_refused_saying", quoted = words::clip(said, 200))))
            }
            Some(end) if matches!(end, End::Refused(_)) || only_declines(&reply.text) => {
                Err(self.bad_reply(Cause::Refused, told!("told_refused")))
            }
            Some(_) => Ok(reply),
        }
    }

    /// A finished, non-empty text. A reply that runs into its cap gets one more try, with room.
    async fn finished_text(&self, mut call: Call<'_>, watch: Watch<'_>, usage: &mut Usage) -> Result<String> {
        let (cap, had_room) = (call.max_tokens, self.needs_room.get());
        call.max_tokens = if had_room { cap + ROOM_TO_THINK } else { cap };
        let mut reply = self.call(&call, watch, usage).await?;
        if reply.end == Some(End::Length) && !had_room {
            let thinks = reply.reasoned || reply.text.is_empty();
            self.needs_room.set(thinks);
            call.max_tokens = if thinks { cap + ROOM_TO_THINK } else { cap * 3 };
            reply = self.call(&call, watch, usage).await?;
        }
        match (reply.end == Some(End::Length), reply.text.is_empty()) {
            (true, true) => Err(self.bad_reply(Cause::CutOff, told!("told_only_reasoned"))),
            (true, false) => Err(self.bad_reply(Cause::CutOff, told!("told_token_limit"))),
            (false, true) => Err(self.bad_reply(Cause::Empty, told!("told_empty_reply"))),
            (false, false) => Ok(reply.text),
        }
    }

    async fn read_tokens(
        &self,
        prompt: &str,
        labels: &[&str],
        usage: &mut Usage,
    ) -> Result<Option<Vec<f64>>> {
        // Every token is slow on a local server, and some hosted ones refuse a cap below 16.
        let max_tokens = if self.endpoint.is_local() { 1 } else { 16 };
        let reply = self
            .call(&Call { prompt, max_tokens, logprobs: true, schema: None }, &|_| Flow::More, usage)
            .await?;
        let usable = !reply.reasoned && reply.tokens.iter().any(|token| !token.rivals.is_empty());
        self.gives_logprobs.update(|known| known.or(Some(usable)));
        Ok(labels::from_tokens(&reply.tokens, labels).filter(|_| usable))
    }
}

#[async_trait(?Send)]
impl Llm for Model {
    fn model(&self) -> &str {
        self.endpoint.model.trim()
    }

    fn parallel(&self) -> usize {
        self.endpoint.parallel()
    }

    fn evidence_tokens(&self) -> usize {
        self.endpoint.evidence_tokens.unwrap_or(if self.endpoint.is_local() { 450 } else { 2_000 })
    }

    async fn write(
        &self,
        prompt: &str,
        max_tokens: u32,
        watch: &dyn for<'t> Fn(&'t str) -> Flow,
    ) -> Result<Written> {
        let mut usage = Usage::default();
        let text = self
            .finished_text(Call { prompt, max_tokens, logprobs: false, schema: None }, watch, &mut usage)
            .await?;
        Ok(Written { text, usage })
    }

    async fn choose(&self, prompt: &str, labels: &[&str]) -> Result<Choice> {
        let mut usage = Usage::default();
        if self.gives_logprobs.get() != Some(false)
            && let Some(probabilities) = self.read_tokens(prompt, labels, &mut usage).await?
        {
            return Ok(Choice { probabilities, stated: false, usage });
        }
        let (prompt, schema) = (labels::stating_prompt(prompt, labels), labels::schema(labels));
        let call = Call { prompt: &prompt, max_tokens: 150, logprobs: false, schema: Some(&schema) };
        let text = self.finished_text(call, &|_| Flow::More, &mut usage).await?;
        let unreadable = || told!("told_unreadable_answer", quoted = words::clip(&words::squeeze(&text), 80));
        let probabilities = labels::from_json(&text, labels)
            .ok_or_else(|| self.bad_reply(Cause::Unreadable, unreadable()))?;
        Ok(Choice { probabilities, stated: true, usage })
    }
}
