//! What the engine asks of its TypeScript host (`extension/engine-host.ts`).

use std::time::Duration;

use app::ports::{Browser, Clock};
use async_trait::async_trait;
use check::services::{Embedder, Entailer, Entailment, Flow};
use check::{Cause, Failure, Result};
use clients::llm::{Call, Chat, End, Problem, Reply};
use futures::StreamExt;
use futures::future::LocalBoxFuture;
use jiff::Timestamp;
use wasm_bindgen::prelude::*;

use crate::fetch::chunks;

#[wasm_bindgen]
extern "C" {
    #[derive(Clone)]
    pub type Host;

    #[wasm_bindgen(method, catch, js_name = embed)]
    async fn embed_texts(this: &Host, texts: Vec<String>) -> Result<JsValue, JsValue>;

    #[wasm_bindgen(method, catch, js_name = entail)]
    async fn entail_pairs(this: &Host, pairs: JsValue) -> Result<JsValue, JsValue>;

    #[wasm_bindgen(method, catch, js_name = askBuiltIn)]
    async fn ask_built_in(this: &Host, prompt: &str, schema: Option<String>) -> Result<JsValue, JsValue>;

    #[wasm_bindgen(method, js_name = openApp)]
    fn open_app(this: &Host, route: &str);

    #[wasm_bindgen(method, js_name = setBusy)]
    fn set_busy(this: &Host, busy: bool);

    #[wasm_bindgen(method, js_name = announceChange)]
    fn announce_change(this: &Host);

    #[wasm_bindgen(method)]
    fn language(this: &Host) -> String;

    #[wasm_bindgen(js_namespace = crypto, js_name = getRandomValues)]
    fn fill_random(bytes: &mut [u8]);
}

pub fn now() -> Timestamp {
    Timestamp::from_millisecond(js_sys::Date::now() as i64).unwrap_or_default()
}

impl Clock for Host {
    fn now(&self) -> Timestamp {
        now()
    }

    fn sleep(&self, time: Duration) -> LocalBoxFuture<'static, ()> {
        Box::pin(gloo_timers::future::sleep(time))
    }
}

impl Browser for Host {
    fn open_app(&self, route: &str) {
        Host::open_app(self, route);
    }

    fn set_busy(&self, busy: bool) {
        Host::set_busy(self, busy);
    }

    fn announce_change(&self) {
        Host::announce_change(self);
    }

    fn language(&self) -> String {
        Host::language(self)
    }

    fn fill_random(&self, bytes: &mut [u8]) {
        fill_random(bytes);
    }

    fn spawn(&self, work: LocalBoxFuture<'static, ()>) {
        wasm_bindgen_futures::spawn_local(work);
    }

    fn built_in_model(&self) -> Box<dyn Chat> {
        Box::new(self.clone())
    }
}

pub fn describe(error: &JsValue) -> String {
    let message = js_sys::Reflect::get(error, &"message".into()).ok().and_then(|message| message.as_string());
    message.or_else(|| error.as_string()).unwrap_or_else(|| "no reason given".into())
}

#[async_trait(?Send)]
impl Embedder for Host {
    async fn embed(&self, texts: &[String]) -> Result<Vec<Vec<f32>>> {
        let failed = |why: String| Failure::new(Cause::Service, format!("The embedder could not run: {why}"));
        let vectors = self.embed_texts(texts.to_vec()).await.map_err(|error| failed(describe(&error)))?;
        serde_wasm_bindgen::from_value(vectors).map_err(|error| failed(error.to_string()))
    }
}

#[async_trait(?Send)]
impl Entailer for Host {
    async fn entail(&self, pairs: &[(String, String)]) -> Result<Vec<Entailment>> {
        let failed =
            |why: String| Failure::new(Cause::Service, format!("The entailment model could not run: {why}"));
        let pairs = serde_wasm_bindgen::to_value(pairs).map_err(|error| failed(error.to_string()))?;
        let answers = self.entail_pairs(pairs).await.map_err(|error| failed(describe(&error)))?;
        let answers: Vec<[f32; 3]> =
            serde_wasm_bindgen::from_value(answers).map_err(|e| failed(e.to_string()))?;
        Ok(answers.into_iter().map(Entailment::from).collect())
    }
}

/// Chrome's built-in model.
#[async_trait(?Send)]
impl Chat for Host {
    async fn complete(
        &self,
        call: &Call<'_>,
        watch: &dyn for<'t> Fn(&'t str) -> Flow,
    ) -> Result<Reply, Problem> {
        let mut reply = Reply { end: Some(End::Complete), ..Reply::default() };
        // It has no token probabilities, so asking for them would only waste a turn.
        if call.logprobs {
            return Ok(reply);
        }
        let stream = self.ask_built_in(call.prompt, call.schema.map(ToString::to_string)).await;
        let stream = stream.map_err(|error| Failure::new(Cause::Setup, describe(&error)))?;
        let mut pieces = chunks(stream.unchecked_into(), "Chrome's model".into());
        while let Some(piece) = pieces.next().await {
            reply.text += &piece?.as_string().unwrap_or_default();
            if watch(&reply.text) == Flow::Enough {
                return Ok(Reply { end: Some(End::Stopped), ..reply });
            }
            if check::text::words::estimate_tokens(&reply.text) > call.max_tokens as usize {
                return Ok(Reply { end: Some(End::Length), ..reply });
            }
        }
        Ok(reply)
    }
}
