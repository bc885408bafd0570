//! What a request asks for, and how that gives way to what its service has refused.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::chat::Call;
use super::endpoint::{Endpoint, Provider};
use super::refusal::Refusal;
use super::{anthropic, openai};

/// Tokens added for a model that thinks a little, or that fails rather than stop at a small cap.
const ROOM: u32 = 1_000;
const SMALL_CAP: &str = "small cap";
/// What a request can do without, and the words by which an error names each. The first that fits is meant.
const OPTIONAL: [(&str, &[&str]); 14] = [
    (SMALL_CAP, &["output limit was reached", "below minimum", "below_min"]),
    ("max_tokens", &["max_tokens"]),
    ("max_completion_tokens", &["max_completion_tokens"]),
    ("temperature", &["temperature"]),
    ("top_logprobs", &["less than or equal to 5", "at most 5", "<= 5", "0 and 5", "top_logprobs"]),
    ("logprobs", &["logprob"]),
    ("stream_options", &["stream_options", "include_usage"]),
    ("response_format", &["response_format", "json_schema"]),
    ("chat_template_kwargs", &["chat_template", "enable_thinking"]),
    ("thinking", &["thinking"]),
    ("reasoning_effort", &["reasoning", "think", "budget"]),
    ("reasoning", &["reasoning", "think"]),
    ("effort", &["effort"]),
    ("output_config", &["output_config", "output format", "structured output"]),
];

#[derive(Clone, Default)]
pub struct Dialect {
    /// How many values of each field were refused.
    refused: BTreeMap<&'static str, usize>,
    /// A reply has shown it.
    pub thinks: bool,
}

impl Dialect {
    fn times(&self, field: &str) -> usize {
        self.refused.get(field).copied().unwrap_or(0)
    }

    /// The fields that ask for no thinking, each with its values from the least up.
    fn quiet(&self, endpoint: &Endpoint) -> Vec<(&'static str, Vec<Value>)> {
        let model = endpoint.model.to_lowercase();
        let named = |names: &[&str]| names.iter().any(|name| model.contains(name));
        let least = match () {
            () if named(&["gpt-3", "gpt-4", "gemini-1", "gemini-2.0"]) => 3,
            () if named(&["gpt-oss"]) || (named(&["gemini"]) && named(&["pro"])) => 2,
            () if named(&["gemini-3"]) => 1,
            () => 0,
        };
        let efforts = &["none", "minimal", "low"][least..];
        let effort = ("reasoning_effort", efforts.iter().map(|effort| json!(effort)).collect());
        let disabled = ("thinking", vec![json!({ "type": "disabled" })]);
        let template = ("chat_template_kwargs", vec![json!({ "enable_thinking": false })]);
        match endpoint.kind() {
            Provider::Anthropic => vec![disabled],
            Provider::Openrouter => {
                vec![("reasoning", efforts.iter().map(|effort| json!({ "effort": effort })).collect())]
            }
            Provider::Openai | Provider::Gemini | Provider::Ollama => vec![effort],
            _ if named(&["gpt-", "gemini"]) => vec![effort],
            _ if endpoint.url.contains("deepseek.com") => vec![disabled],
            _ if named(&["deepseek"]) && endpoint.is_local() => vec![disabled, effort, template],
            // An unknown service is sent nothing unusual until it is seen to think.
            _ if endpoint.is_local() || self.thinks => vec![effort, template],
            _ => Vec::new(),
        }
    }

    pub fn body(&self, endpoint: &Endpoint, call: &Call<'_>) -> Value {
        let is_anthropic = endpoint.kind() == Provider::Anthropic;
        let quiet = self.quiet(endpoint).into_iter();
        let quiet: Vec<_> = quiet
            .filter_map(|(field, values)| Some((field, values.get(self.times(field))?.clone())))
            .collect();
        let must_think = is_anthropic && self.times("thinking") > 0;
        let thinks_a_little = must_think
            || quiet.iter().any(|(_, value)| {
                matches!(value.get("effort").unwrap_or(value).as_str(), Some("minimal" | "low"))
            });
        let room = if thinks_a_little || self.times(SMALL_CAP) > 0 { ROOM } else { 0 };
        let call = Call { max_tokens: call.max_tokens + room, ..*call };
        let mut body = if is_anthropic { anthropic::body } else { openai::body }(endpoint, &call);
        let Some(fields) = body.as_object_mut() else { return body };
        for (old, new) in [("max_tokens", "max_completion_tokens"), ("max_completion_tokens", "max_tokens")] {
            if self.times(old) > 0 && fields.remove(old).is_some() {
                fields.insert(new.into(), call.max_tokens.into());
            }
        }
        fields.retain(|name, _| self.times(name) == 0);
        // GPT-5 allows five.
        let is_few = endpoint.kind() == Provider::Openai || self.times("top_logprobs") > 0;
        match fields.remove("logprobs").filter(|_| self.times("top_logprobs") < 2) {
            Some(wanted) => fields.extend([
                ("logprobs".into(), wanted),
                ("top_logprobs".into(), json!(if is_few { 5 } else { 20 })),
            ]),
            None => drop(fields.remove("top_logprobs")),
        }
        fields.extend(quiet.into_iter().map(|(field, value)| (field.into(), value)));
        if must_think && self.times("effort") == 0 {
            body["output_config"]["effort"] = "low".into();
        }
        body
    }

    /// Gives way on the field of `body` that `refusal` names, and tells whether there was one.
    /// `sent` made `body`, so calls that are refused together give way only once.
    pub fn give_way(&mut self, sent: &Self, endpoint: &Endpoint, body: &Value, refusal: &Refusal) -> bool {
        let was_sent = |field: &str| match field {
            SMALL_CAP => sent.times(SMALL_CAP) == 0,
            "max_tokens" | "max_completion_tokens" if refusal.ran_out() => false,
            "max_tokens" if endpoint.kind() == Provider::Anthropic => false,
            _ => body.get(field).or(body["output_config"].get(field)).is_some(),
        };
        let is_about_the_request =
            matches!(refusal.status, 400 | 403 | 422) && !refusal.detail.contains("context");
        let named = OPTIONAL
            .iter()
            .find(|(field, words)| was_sent(field) && words.iter().any(|word| refusal.detail.contains(word)));
        let Some((field, _)) = named.filter(|_| is_about_the_request) else { return false };
        self.refused.insert(field, self.times(field).max(sent.times(field) + 1));
        true
    }
}
