//! Makes any [`Chat`] dependable. No reply that is cut off, empty, refused or unreadable gets past here.

use std::cell::Cell;
use std::rc::Rc;
use std::time::Duration;

use async_lock::Semaphore;
use async_trait::async_trait;
use check::profile::Profile;
use check::services::{Choice, Flow, Llm, Usage, Written};
use check::{Cause, Failure, Result, Told, told};
use futures::{StreamExt, TryStreamExt, stream};
use text::words;

use super::chat::{Call, Chat, End, Problem, Reply};
use super::endpoint::{Endpoint, Provider};
use super::remote::Remote;
use super::spending::Meter;
use super::{labels, think};
use crate::http::Http;

/// Tokens added to the cap of a model that reasons before it answers.
const ROOM_TO_THINK: u32 = 4_000;
/// With the default evidence and a reply, this fills Ollama's 4,096 tokens, beyond which it silently drops text.
const REST_OF_PROMPT: usize = 3_200;
/// Questions in one call.
const MAX_AT_ONCE: usize = 40;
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
    /// Its template opens a thought, so only `</think>` shows that a reply began with reasoning.
    /// Until that is known, no reply is ended early.
    starts_in_thought: Cell<Option<bool>>,
    has_reasoned: Cell<bool>,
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
        let kind = endpoint.kind();
        let is_known = Profile::find(endpoint.model.trim(), &[]).is_some()
            || matches!(kind, Provider::Openai | Provider::Anthropic | Provider::Gemini | Provider::Browser);
        Self {
            endpoint,
            chat,
            http,
            meter,
            slots,
            needs_room: Cell::new(false),
            gives_logprobs: matches!(kind, Provider::Anthropic | Provider::Gemini).then_some(false).into(),
            starts_in_thought: is_known.then_some(false).into(),
            has_reasoned: Cell::new(false),
        }
    }

    pub fn endpoint(&self) -> &Endpoint {
        &self.endpoint
    }

    fn bad_reply(&self, cause: Cause, what: Told) -> Failure {
        told!("told_bad_reply", model = self.model(), what).fail(cause)
    }

    fn usage(&self, call: &Call<'_>, reply: &Reply, milliseconds: u64) -> Usage {
        let tokens_in = reply.tokens_in.unwrap_or(words::estimate_tokens(call.prompt) as u64);
        let tokens_out = reply.tokens_out.unwrap_or(words::estimate_tokens(&reply.text) as u64);
        let priced = self.endpoint.price(tokens_in, tokens_out);
        let estimated = reply.tokens_in.is_none() || reply.tokens_out.is_none();
        Usage { calls: 1, tokens_in, tokens_out, estimated, milliseconds, cost: reply.cost.or(priced) }
    }

    fn fits(&self, prompt: &str, reply_tokens: usize) -> bool {
        !self.endpoint.is_local()
            || words::estimate_tokens(prompt) + reply_tokens <= self.evidence_tokens() + REST_OF_PROMPT
    }

    /// One reply, after any waits that the service calls for.
    async fn complete(&self, call: &Call<'_>, watch: Watch<'_>, total: &mut Usage) -> Result<Reply> {
        let _slot = self.slots.acquire().await;
        let (pace, mut wait, mut retries) = (self.endpoint.pace(), Duration::ZERO, 0);
        loop {
            pace.turn(&*self.http, wait).await;
            let started = self.http.now();
            self.meter.allow(started)?;
            let most = |failure: &Failure| {
                if failure.cause == Cause::RateLimit { RATE_LIMIT_RETRIES } else { ERROR_RETRIES }
            };
            match self.chat.complete(call, watch).await {
                Ok(reply) => {
                    let elapsed = self.http.now().duration_since(started).as_millis();
                    let usage = self.usage(call, &reply, u64::try_from(elapsed).unwrap_or(0));
                    self.meter.record(started, usage);
                    *total += usage;
                    return Ok(reply);
                }
                Err(Problem::Passing(failure, asked)) if retries < most(&failure) => {
                    pace.refused();
                    wait = asked.unwrap_or(Duration::from_millis(500 << retries));
                    retries += 1;
                }
                Err(Problem::Passing(failure, _) | Problem::Final(failure)) => {
                    return Err(self.endpoint.redact(failure));
                }
            }
        }
    }

    /// One whole reply without its reasoning.
    async fn call(&self, call: &Call<'_>, watch: Watch<'_>, total: &mut Usage) -> Result<Reply> {
        if !self.fits(call.prompt, 0) {
            return Err(told!("told_over_context").fail(Cause::Input));
        }
        let heard_enough = Cell::new(false);
        let watch_answer = |text: &str| match self.starts_in_thought.get().filter(|_| !think::is_marked(text))
        {
            Some(true) => Flow::More,
            None if !think::is_marked(text) && words::estimate_tokens(text) < 2 * ROOM_TO_THINK as usize => {
                heard_enough.set(watch(&think::visible(text)) == Flow::Enough);
                Flow::More
            }
            _ => watch(&think::visible(text)),
        };
        let mut reply = self.complete(call, &watch_answer, total).await?;
        let had_room = call.max_tokens > ROOM_TO_THINK;
        if heard_enough.get() && !think::is_marked(&reply.text) && had_room && reply.end == Some(End::Length)
        {
            reply.end = Some(End::Stopped);
        }
        reply.reasoned |= think::is_marked(&reply.text);
        self.has_reasoned.set(self.has_reasoned.get() || reply.reasoned);
        if think::was_opened_for_it(&reply.text) {
            self.starts_in_thought.set(Some(true));
        } else if reply.reasoned
            || (!call.logprobs
                && call.schema.is_none()
                && matches!(reply.end, Some(End::Complete | End::Stopped)))
        {
            self.starts_in_thought.update(|known| known.or(Some(false)));
        }
        reply.text = think::visible(&reply.text);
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
            let thinks =
                reply.reasoned || reply.text.is_empty() || self.starts_in_thought.get() == Some(true);
            self.needs_room.set(thinks);
            call.max_tokens =
                if thinks || self.starts_in_thought.get().is_none() { cap + ROOM_TO_THINK } else { cap * 3 };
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

    fn states(&self) -> bool {
        self.gives_logprobs.get() == Some(false) || self.starts_in_thought.get() == Some(true)
    }

    async fn state(&self, prompt: &str, labels: &[&str], mut usage: Usage) -> Result<Choice> {
        let (prompt, schema) = (labels::stating_prompt(prompt, labels), labels::schema(labels));
        let call = Call { prompt: &prompt, max_tokens: 150, logprobs: false, schema: Some(&schema) };
        let text = self.finished_text(call, &|_| Flow::More, &mut usage).await?;
        let unreadable = || told!("told_unreadable_answer", quoted = words::clip(&words::squeeze(&text), 80));
        let probabilities = labels::from_json(&text, labels)
            .ok_or_else(|| self.bad_reply(Cause::Unreadable, unreadable()))?;
        Ok(Choice { probabilities, stated: true, usage })
    }

    /// As many of `questions` as one call holds. One that the reply leaves out is asked again alone.
    async fn state_many(&self, questions: &[(String, &[&str])]) -> Result<Vec<Choice>> {
        let reply_tokens = |count: usize| 50 + 30 * count;
        let holds =
            |count: &usize| self.fits(&labels::stating_all(&questions[..*count]).0, reply_tokens(*count));
        let questions = &questions[..(2..=questions.len().min(MAX_AT_ONCE)).rev().find(holds).unwrap_or(1)];
        let (mut usage, mut text) = (Usage::default(), String::new());
        if questions.len() > 1 {
            let (prompt, schema) = labels::stating_all(questions);
            let max_tokens = reply_tokens(questions.len()) as u32;
            let call = Call { prompt: &prompt, max_tokens, logprobs: false, schema: Some(&schema) };
            text = self.finished_text(call, &|_| Flow::More, &mut usage).await?;
        }
        let mut choices = Vec::new();
        for ((prompt, labels), answer) in questions.iter().zip(labels::all_from_json(&text, questions)) {
            let usage = std::mem::take(&mut usage);
            choices.push(match answer {
                Some(probabilities) => Choice { probabilities, stated: true, usage },
                None => self.state(prompt, labels, usage).await?,
            });
        }
        Ok(choices)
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
        if !self.states()
            && let Some(probabilities) = self.read_tokens(prompt, labels, &mut usage).await?
        {
            return Ok(Choice { probabilities, stated: false, usage });
        }
        self.state(prompt, labels, usage).await
    }

    async fn choose_all(&self, questions: &[(String, &[&str])]) -> Result<Vec<Choice>> {
        let mut choices = Vec::new();
        while let rest @ [(prompt, labels), ..] = &questions[choices.len()..] {
            if self.states() {
                choices.extend(self.state_many(rest).await?);
            } else if self.gives_logprobs.get().is_none() {
                choices.push(self.choose(prompt, labels).await?);
            } else {
                let each = stream::iter(rest.iter().map(|(prompt, labels)| self.choose(prompt, labels)));
                choices.extend(each.buffered(self.parallel().max(1)).try_collect::<Vec<_>>().await?);
            }
        }
        Ok(choices)
    }

    async fn waiting(&self) -> Told {
        self.endpoint.pace().next_wait(&self.endpoint.place()).await
    }

    fn shortcomings(&self) -> Vec<Told> {
        let limit =
            self.endpoint.pace().limit.get().map(|limit| told!("told_lacks_pace", calls = limit.calls));
        let is_gemini = self.endpoint.kind() == Provider::Gemini && self.endpoint.parallel.is_none();
        let thinks = self.has_reasoned.get().then(|| told!("told_lacks_quiet"));
        thinks.into_iter().chain(limit.or(is_gemini.then(|| told!("told_lacks_tier")))).collect()
    }
}
