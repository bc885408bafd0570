//! Anthropic's Messages API.

use serde_json::{Value, json};

use super::chat::{Call, End, Reply};
use super::endpoint::Endpoint;

/// There is no `temperature`, which newer models refuse.
pub fn body(endpoint: &Endpoint, call: &Call<'_>) -> Value {
    let mut body = json!({
        "model": endpoint.model.trim(),
        "max_tokens": call.max_tokens,
        "messages": [{ "role": "user", "content": call.prompt }],
        "stream": true,
    });
    if let Some(schema) = call.schema {
        body["output_config"] = json!({ "format": { "type": "json_schema", "schema": schema } });
    }
    body
}

pub fn absorb(reply: &mut Reply, event: &Value) {
    // The counts are running totals.
    for usage in [&event["message"]["usage"], &event["usage"]] {
        reply.tokens_in = usage["input_tokens"].as_u64().or(reply.tokens_in);
        reply.tokens_out = usage["output_tokens"].as_u64().or(reply.tokens_out);
    }
    let delta = &event["delta"];
    match delta["type"].as_str() {
        Some("text_delta") => reply.text.push_str(delta["text"].as_str().unwrap_or_default()),
        Some("thinking_delta") => reply.reasoned = true,
        _ => {}
    }
    match delta["stop_reason"].as_str() {
        Some("end_turn" | "stop_sequence") => reply.end = Some(End::Complete),
        Some("max_tokens" | "model_context_window_exceeded") => reply.end = Some(End::Length),
        Some("refusal") => reply.end = Some(End::Refused(String::new())),
        _ => {}
    }
}
