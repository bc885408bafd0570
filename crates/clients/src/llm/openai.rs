//! OpenAI's chat completions, which most services speak.

use serde_json::{Value, json};

use super::chat::{Call, End, Reply, Token};
use super::endpoint::{Endpoint, Provider};

const FILTERED: [&str; 7] =
    ["filter", "safety", "recitation", "blocklist", "prohibited", "sensitive", "refusal"];

/// The request with every optional field. [`super::dialect`] drops those that a service refuses.
pub fn body(endpoint: &Endpoint, call: &Call<'_>) -> Value {
    let kind = endpoint.kind();
    let mut body = json!({
        "model": endpoint.model.trim(),
        "messages": [{ "role": "user", "content": call.prompt }],
        "stream": true,
        "stream_options": { "include_usage": true },
        "temperature": 0,
    });
    body[if kind == Provider::Openai { "max_completion_tokens" } else { "max_tokens" }] =
        call.max_tokens.into();
    if call.logprobs && kind != Provider::Gemini {
        body["logprobs"] = true.into();
        body["top_logprobs"] = 20.into();
    }
    if let Some(schema) = call.schema {
        let format = json!({ "name": "answer", "strict": true, "schema": schema });
        body["response_format"] = json!({ "type": "json_schema", "json_schema": format });
    }
    body
}

fn token(entry: &Value) -> Option<Token> {
    let rival = |rival: &Value| Some((rival["token"].as_str()?.to_owned(), rival["logprob"].as_f64()?));
    let rivals = entry["top_logprobs"].as_array()?.iter().filter_map(rival).collect();
    Some(Token { text: entry["token"].as_str()?.to_owned(), rivals })
}

/// Adds one chunk of a stream, or a whole reply from a server that does not stream.
pub fn absorb(reply: &mut Reply, chunk: &Value) {
    let usage = &chunk["usage"];
    reply.tokens_in = usage["prompt_tokens"].as_u64().or(reply.tokens_in);
    reply.tokens_out = usage["completion_tokens"].as_u64().or(reply.tokens_out);
    // A cost below zero would lift the daily cap, and an endless one cannot be stored.
    reply.cost = usage["cost"].as_f64().filter(|cost| (0.0..1e6).contains(cost)).or(reply.cost);
    reply.reasoned |=
        usage["completion_tokens_details"]["reasoning_tokens"].as_u64().is_some_and(|count| count > 0);

    let choice = &chunk["choices"][0];
    let delta = if choice["delta"].is_object() { &choice["delta"] } else { &choice["message"] };
    let text = |field: &str| delta[field].as_str().filter(|text| !text.is_empty());
    reply.text.push_str(text("content").unwrap_or_default());
    for part in delta["content"].as_array().into_iter().flatten() {
        match part["text"].as_str().or(part.as_str()) {
            Some(text)
                if part["type"]
                    .as_str()
                    .is_none_or(|kind| kind.ends_with("text") && !kind.contains("reason"))
                    && part["thought"] != true =>
            {
                reply.text.push_str(text);
            }
            _ => reply.reasoned |= part["type"] != "reference",
        }
    }
    reply.reasoned |= text("reasoning").or(text("reasoning_content")).is_some();
    reply.tokens.extend(choice["logprobs"]["content"].as_array().into_iter().flatten().filter_map(token));
    let finish = choice["finish_reason"].as_str().unwrap_or_default().to_lowercase();
    match (&mut reply.end, text("refusal"), &*finish) {
        (Some(End::Refused(said)), more, _) => said.push_str(more.unwrap_or_default()),
        (end, Some(said), _) => *end = Some(End::Refused(said.to_owned())),
        (_, _, "" | "null") => {}
        (end, _, reason) if reason.contains("length") || reason.contains("max_") => *end = Some(End::Length),
        (end, _, reason) if FILTERED.iter().any(|word| reason.contains(word)) => {
            *end = Some(End::Refused(String::new()))
        }
        (end, ..) => *end = Some(End::Complete),
    }
}
