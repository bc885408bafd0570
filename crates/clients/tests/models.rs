//! Each model service's documented replies and errors, and the faults that other products have shipped.
#![allow(clippy::unwrap_used)]

mod common;

use std::cell::RefCell;
use std::rc::Rc;

use check::services::{Flow, Llm, Written};
use check::{Cause, Result};
use clients::llm::openrouter::SignIn;
use clients::llm::{Cap, Endpoint, Meter, Model, list_models};
use clients::loopback::{Server, chunk, completion, json, response, stream, token};
use clients::native::NativeHttp;
use common::Rig;
use serde_json::json;

const KEY: &str = "sk-test-secret";

fn endpoint(service: &str) -> Endpoint {
    Endpoint { url: service.into(), model: "m".into(), key: KEY.into(), ..Endpoint::default() }
}

fn model(service: &str, responses: &[String]) -> (Model, Rc<Rig>) {
    let rig = Rig::new(responses);
    (Model::new(endpoint(service), rig.clone(), Rc::default()).unwrap(), rig)
}

async fn write(model: &Model) -> Result<Written> {
    model.write("Say it.", 100, &|_| Flow::More).await
}

fn error(status: u16, error: serde_json::Value) -> String {
    json(status, &json!({ "error": error }))
}

fn anthropic(text: &str, stop: &str) -> String {
    let events = [
        json!({ "type": "message_start", "message": { "usage": { "input_tokens": 9, "output_tokens": 1 } } }),
        json!({ "type": "ping" }),
        json!({ "type": "content_block_delta", "delta": { "type": "thinking_delta", "thinking": "Hmm." } }),
        json!({ "type": "content_block_delta", "delta": { "type": "text_delta", "text": text } }),
        json!({ "type": "message_delta", "delta": { "stop_reason": stop }, "usage": { "output_tokens": 4 } }),
        json!({ "type": "message_stop" }),
    ];
    stream(
        &events
            .map(|event| format!("event: {}\ndata: {event}\n\n", event["type"].as_str().unwrap()))
            .concat(),
    )
}

#[tokio::test]
async fn every_compatible_service_streams_through_comments_and_split_characters() {
    let usage =
        json!({ "choices": [], "usage": { "prompt_tokens": 9, "completion_tokens": 4, "cost": 0.002 } });
    let body = [
        ": OPENROUTER PROCESSING\n\n".to_owned(),
        chunk(&json!({ "role": "assistant", "content": null, "reasoning": "Hmm." }), None),
        chunk(&json!({ "content": "Café 🌍" }), None).replace('\n', "\r\n"),
        chunk(&json!({}), Some("stop")),
        format!("data: {usage}\n\ndata: [DONE]"),
    ];
    for (service, path, cap) in [
        ("openai", "/v1", "max_completion_tokens"),
        ("openrouter", "/api/v1", "max_tokens"),
        ("gemini", "/v1beta/openai", "max_tokens"),
        ("ollama", "/v1", "max_tokens"),
        ("llama.cpp", "/v1", "max_tokens"),
        ("lm-studio", "/v1", "max_tokens"),
    ] {
        let (model, rig) = model(service, &[stream(&body.concat())]);
        let Written { text, usage } = write(&model).await.unwrap();
        assert_eq!(
            (text.as_str(), usage.tokens(), usage.estimated, usage.cost),
            ("Café 🌍", 13, false, Some(0.002))
        );
        let heard = &rig.server.heard()[0];
        assert_eq!((&heard.target, &heard.body[cap]), (&format!("{path}/chat/completions"), &json!(100)));
        assert!(heard.headers.contains(&format!("authorization: bearer {KEY}")));
    }
}

#[tokio::test]
async fn anthropic_gets_its_browser_header_and_states_its_probabilities() {
    let (model, rig) =
        model("anthropic", &[anthropic("{\"answer\": \"yes\", \"percent_sure\": 75}", "end_turn")]);
    let choice = model.choose("Is it?", &["yes", "no"]).await.unwrap();
    assert_eq!((choice.probabilities, choice.stated, choice.usage.tokens()), (vec![0.75, 0.25], true, 13));
    assert_eq!(model.choose("Again?", &["yes", "no"]).await.unwrap().usage.calls, 1);
    let heard = &rig.server.heard()[1];
    assert!(
        heard.headers.contains("anthropic-dangerous-direct-browser-access: true")
            && heard.headers.contains("x-api-key")
    );
    assert_eq!(
        (heard.target.as_str(), &heard.body["output_config"]["format"]["type"]),
        ("/v1/messages", &json!("json_schema"))
    );
    assert!(heard.body.get("temperature").is_none());
}

#[tokio::test]
async fn a_rating_is_read_from_token_probabilities() {
    let (model, _) = model("ollama", &[token(&[("Yes", 0.6), ("No", 0.2), ("The", 0.1)])]);
    let choice = model.choose("Is it?", &["yes", "no"]).await.unwrap();
    assert!((choice.probabilities[0] - 0.75).abs() < 1e-9 && !choice.stated);
}

#[tokio::test]
async fn a_refused_field_is_dropped_and_remembered() {
    let cap = error(400, json!({ "message": "Use 'max_completion_tokens' instead.", "param": "max_tokens" }));
    let temperature = error(400, json!({ "message": "Unsupported value", "param": "temperature" }));
    let gemini =
        json(400, &json!([{ "error": { "code": 400, "message": "Unknown name \"stream_options\"" } }]));
    let (model, rig) =
        model("https://llm.example.org", &[cap, temperature, gemini, completion("Fine.", "stop")]);
    write(&model).await.unwrap();
    write(&model).await.unwrap();
    let heard = rig.server.heard();
    let fields: Vec<_> = heard[4].body.as_object().unwrap().keys().collect();
    assert_eq!(
        (heard.len(), fields.len(), &heard[4].body["max_completion_tokens"]),
        (5, 4, &json!(100)),
        "{fields:?}"
    );
}

#[tokio::test]
async fn thinking_is_never_shown_nor_taken_for_the_answer() {
    let pieces = [
        "<thi",
        "nk>{\"answer\": \"yes\", \"percent_sure\": 99}</th",
        "ink>",
        "{\"answer\": \"no\", \"percent_sure\": 75}",
    ];
    let body = pieces.map(|piece| chunk(&json!({ "content": piece }), None)).concat()
        + &chunk(&json!({}), Some("stop"));
    let (model, _) = model("llama.cpp", &[stream(&body)]);
    let shown = RefCell::new(String::new());
    let watch = |text: &str| {
        shown.borrow_mut().push_str(text);
        Flow::More
    };
    model.write("Say it.", 100, &watch).await.unwrap();
    assert_eq!(*shown.borrow(), pieces[3]);
    assert_eq!(model.choose("Is it?", &["yes", "no"]).await.unwrap().probabilities, [0.25, 0.75]);
}

#[tokio::test]
async fn a_model_that_thinks_its_cap_away_is_given_room() {
    let (model, rig) = model("openai", &[completion("", "length"), completion("Done.", "stop")]);
    assert_eq!(write(&model).await.unwrap().text, "Done.");
    write(&model).await.unwrap();
    let caps: Vec<_> =
        rig.server.heard().iter().map(|heard| heard.body["max_completion_tokens"].clone()).collect();
    assert_eq!(caps, [100, 4100, 4100]);
}

#[tokio::test]
async fn no_bad_reply_becomes_an_answer() {
    let half = chunk(&json!({ "content": "True, becau" }), None);
    let overflow = json!({ "type": "exceed_context_size_error", "message": "too long" });
    for (service, reply, cause, words) in [
        ("ollama", stream(&half), Cause::CutOff, "stream ended"),
        ("ollama", completion("True, becau", "length"), Cause::CutOff, "token limit"),
        ("ollama", completion("<think>True", "length"), Cause::CutOff, "reasoning"),
        ("ollama", completion("<think>True", "stop"), Cause::Empty, "empty"),
        ("ollama", completion(" ", "stop"), Cause::Empty, "empty"),
        ("ollama", error(404, json!({ "message": "model 'm' not found" })), Cause::Setup, "pull it"),
        ("ollama", response(403, "", ""), Cause::Setup, "refused the request"),
        ("ollama", response(200, "content-type: text/html\r\n", "<p>Hello"), Cause::Unreadable, "address"),
        ("ollama", stream("data: {\"choi\n\n"), Cause::Unreadable, "JSON"),
        ("llama.cpp", error(400, overflow), Cause::Setup, "too long"),
        ("openai", completion("", "content_filter"), Cause::Refused, "refused"),
        ("openai", stream(&chunk(&json!({ "refusal": "No." }), Some("stop"))), Cause::Refused, "No."),
        ("openai", completion("I'm sorry, but I can't help with that.", "stop"), Cause::Refused, "refused"),
        (
            "openai",
            error(401, json!({ "message": format!("Incorrect API key: {KEY}") })),
            Cause::Setup,
            "[key]",
        ),
        (
            "openai",
            error(429, json!({ "type": "insufficient_quota", "message": "No more" })),
            Cause::Quota,
            "Add credit",
        ),
        (
            "openai",
            response(307, "location: https://elsewhere.example.org/\r\n", ""),
            Cause::Setup,
            "address",
        ),
        ("openrouter", error(402, json!({ "code": 402, "message": "Out" })), Cause::Quota, "Add credit"),
        (
            "openrouter",
            stream(&format!("{half}data: {}\n\n", json!({ "error": { "code": 502, "message": "Down" } }))),
            Cause::Service,
            "Down",
        ),
        (
            "gemini",
            json(400, &json!([{ "error": { "code": 400, "message": "API key not valid" } }])),
            Cause::Setup,
            "key",
        ),
        ("anthropic", anthropic("", "refusal"), Cause::Refused, "refused"),
        ("anthropic", anthropic("True, becau", "max_tokens"), Cause::CutOff, "token limit"),
        (
            "anthropic",
            stream(
                "event: error\ndata: {\"error\":{\"type\":\"overloaded_error\",\"message\":\"Busy\"}}\n\n",
            ),
            Cause::Service,
            "Busy",
        ),
    ] {
        let (model, _) = model(service, &[reply]);
        let failure = write(&model).await.unwrap_err();
        assert!(
            failure.cause == cause && failure.message.contains(words) && !failure.message.contains(KEY),
            "{words}: {failure:?}"
        );
        assert!(model.choose("Is it?", &["true", "false"]).await.is_err(), "{words}");
    }
    let (model, _) = model("ollama", &[completion("It is true, I think.", "stop")]);
    assert_eq!(model.choose("Is it?", &["true", "false"]).await.unwrap_err().cause, Cause::Unreadable);
}

#[tokio::test]
async fn a_rate_limit_is_waited_out_and_a_spent_quota_is_not() {
    let limited = |headers| response(429, headers, "{\"error\":{\"code\":\"rate_limit_exceeded\"}}");
    let waits = [
        "",
        "",
        "retry-after: 7\r\n",
        "retry-after-ms: 250\r\nretry-after: 7\r\n",
        "retry-after: Fri, 25 Dec 2026 12:00:18 GMT\r\n",
    ];
    let (patient, rig) = model("openai", &[&waits.map(limited)[..], &[completion("Fine.", "stop")]].concat());
    write(&patient).await.unwrap();
    assert_eq!(*rig.pauses.borrow(), [0.5, 1.0, 7.0, 0.25, 9.25]);

    for (reply, calls) in [
        (limited(""), 6),
        (limited("retry-after: 3600\r\n"), 1),
        (error(429, json!({ "type": "insufficient_quota" })), 1),
    ] {
        let (model, rig) = model("openai", &[reply]);
        assert!(write(&model).await.is_err());
        assert_eq!(rig.server.heard().len(), calls);
    }
}

#[tokio::test]
async fn silence_times_out() {
    let server = Server::replying(&[String::new()]);
    let endpoint = Endpoint { timeout: Some(1), ..endpoint(&server.url) };
    let model = Model::new(endpoint, Rc::new(NativeHttp::new().unwrap()), Rc::default()).unwrap();
    assert_eq!(write(&model).await.unwrap_err().cause, Cause::Silence);
}

#[tokio::test]
async fn the_daily_cap_stops_further_calls() {
    let rig = Rig::new(&[anthropic("Fine.", "end_turn")]);
    let meter = Rc::new(Meter { cap: Cap { tokens: None, cost: Some(0.01) }.into(), ..Meter::default() });
    let model =
        Model::new(Endpoint { prices: Some([1000.0, 2000.0]), ..endpoint("anthropic") }, rig.clone(), meter)
            .unwrap();
    assert_eq!(write(&model).await.unwrap().usage.cost, Some(0.017));
    assert_eq!((write(&model).await.unwrap_err().cause, rig.server.heard().len()), (Cause::Cap, 1));
}

#[tokio::test]
async fn models_are_listed_across_pages() {
    let pages = [
        json!({ "data": [{ "id": "b" }], "has_more": true, "last_id": "b" }),
        json!({ "data": [{ "id": "models/gemini-x" }], "has_more": false }),
    ];
    let rig = Rig::new(&pages.map(|page| json(200, &page)));
    assert_eq!(list_models(&endpoint("anthropic"), &*rig).await.unwrap(), ["b", "gemini-x"]);
    assert_eq!(rig.server.heard()[1].target, "/v1/models?after_id=b");
}

#[tokio::test]
async fn openrouters_sign_in_follows_pkce() {
    // The verifier and the challenge of RFC 7636, appendix B.
    let sign_in = SignIn::new([
        116, 24, 223, 180, 151, 153, 224, 37, 79, 250, 96, 125, 216, 173, 187, 186, 22, 212, 37, 77, 105,
        214, 191, 240, 91, 88, 5, 88, 83, 132, 141, 121,
    ]);
    let (openrouter, rig) = (endpoint("openrouter"), Rig::new(&[json(200, &json!({ "key": "sk-or-new" }))]));
    let page = sign_in.page(&openrouter, "https://back.example.org/").unwrap().to_string();
    assert!(
        page.starts_with("https://openrouter.ai/auth?")
            && page.contains("E9Melhoa2OwvFrEMTJguCHaoeK1t8URWbuGJSstw-cM")
    );
    assert!(sign_in.finish(&openrouter, &*rig, "https://back.example.org/?error=denied").await.is_err());
    assert_eq!(
        sign_in.finish(&openrouter, &*rig, "https://back.example.org/?code=abc").await.unwrap(),
        "sk-or-new"
    );
    let heard = &rig.server.heard()[0];
    assert_eq!((heard.target.as_str(), &heard.body["code"]), ("/api/v1/auth/keys", &json!("abc")));
    assert_eq!(*rig.hosts.borrow(), ["openrouter.ai"]);
}

#[tokio::test]
async fn a_prompt_that_ollama_would_cut_is_not_sent() {
    let (model, rig) = model("ollama", &[completion("Fine.", "stop")]);
    let failure = model.write(&"地球".repeat(2_000), 100, &|_| Flow::More).await.unwrap_err();
    assert!(failure.message.contains("Select less") && rig.server.heard().is_empty());
}
