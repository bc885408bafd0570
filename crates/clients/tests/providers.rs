//! A whole check against servers that enforce each provider's documented parameters and free tier.
#![allow(clippy::unwrap_used)]

mod common;

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Mutex;

use check::services::{Flow, Llm, Query, Search, Services};
use check::{Cause, Event, Report, Request, Stage, Status, Supplied};
use clients::http::Http;
use clients::llm::{Cap, Endpoint, HostedSearch, Meter, Model};
use clients::loopback::{Heard, Server, chunk, completion, json, response, stream, token};
use common::Rig;
use serde_json::{Value, json};

const ANSWER: &str = "Lower air pressure lowers the boiling point of water.";
const THOUGHT: &str =
    "Hmm, so I have a side to argue. Let me recall the physics first. Right, time to write it.";

fn filled(schema: &Value) -> Value {
    match schema["properties"].as_object() {
        Some(fields) => fields.iter().map(|(name, field)| (name.clone(), filled(field))).collect(),
        None if schema["type"] == "integer" => json!(90),
        None => schema["enum"][0].clone(),
    }
}

fn said(heard: &Heard) -> String {
    let schemas = [
        &heard.body["response_format"]["json_schema"]["schema"],
        &heard.body["output_config"]["format"]["schema"],
    ];
    schemas
        .into_iter()
        .find(|schema| schema.is_object())
        .map_or(ANSWER.into(), |schema| filled(schema).to_string())
}

fn answer(heard: &Heard, has_logprobs: bool) -> String {
    match heard.body["logprobs"] == true && has_logprobs {
        true => token(&[("Yes", 0.3), ("True", 0.3), ("Fact", 0.3), ("No", 0.05), ("False", 0.05)]),
        false => completion(&said(heard), "stop"),
    }
}

fn refuse(message: &str) -> String {
    json(400, &json!({ "error": { "message": message } }))
}

fn unknown_field(heard: &Heard, known: &str) -> Option<String> {
    let is_known =
        |name: &&String| format!("model messages stream {known}").split(' ').any(|own| own == *name);
    heard
        .body
        .as_object()?
        .keys()
        .find(|name| !is_known(name))
        .map(|name| refuse(&format!("Unknown parameter: '{name}'.")))
}

/// A reply that spends its cap on thinking.
fn thinking() -> String {
    stream(&(chunk(&json!({ "reasoning": THOUGHT }), None) + &chunk(&json!({}), Some("length"))))
}

/// The seconds to wait, once a limit by the minute or by the day is reached.
struct Quota(Mutex<Vec<u64>>, [usize; 2]);

impl Quota {
    fn wait(&self, heard: &Heard) -> Option<u64> {
        let (mut served, now) = (self.0.lock().unwrap(), now(heard));
        let recent: Vec<_> = served.iter().filter(|then| now < *then + 60).collect();
        if served.len() >= self.1[1] {
            return Some(40_000);
        } else if recent.len() >= self.1[0] {
            return Some(recent[0] + 60 - now);
        }
        served.push(now);
        None
    }
}

fn now(heard: &Heard) -> u64 {
    heard.headers.lines().find_map(|line| line.strip_prefix("x-now: ")?.parse().ok()).unwrap()
}

fn gemini(a_day: usize) -> Server {
    let quota = Quota(Mutex::default(), [5, a_day]);
    Server::start(move |heard, _| {
        let limited = quota.wait(heard).map(|wait| {
            let (period, value) = if wait > 60 { ("Day", a_day) } else { ("Minute", 5) };
            let violation = json!({ "quotaId": format!("GenerateRequestsPer{period}PerProjectPerModel-FreeTier"), "quotaValue": value.to_string() });
            let details = json!([{ "violations": [violation] }, { "retryDelay": format!("{}s", wait % 61) }]);
            json(429, &json!([{ "error": { "code": 429, "message": "You exceeded your current quota.", "details": details } }]))
        });
        let known = "stream_options temperature max_tokens response_format reasoning_effort";
        limited.or_else(|| unknown_field(heard, known)).unwrap_or_else(
            || match heard.body["reasoning_effort"].as_str() {
                Some("none") => refuse("Thinking can't be disabled for this model."),
                Some("minimal" | "low") => answer(heard, false),
                _ => thinking(),
            },
        )
    })
}

fn openrouter() -> Server {
    let quota = Quota(Mutex::default(), [20, 50]);
    Server::start(move |heard, _| match (quota.wait(heard), heard.body["reasoning"]["effort"].as_str()) {
        (Some(wait), _) => response(
            429,
            &format!("x-ratelimit-reset: {}\r\n", (now(heard) + wait) * 1000),
            "Rate limit exceeded",
        ),
        (_, Some("none")) => refuse("Reasoning is mandatory for this endpoint and cannot be disabled."),
        (_, Some(_)) => answer(heard, false),
        (_, None) => thinking(),
    })
}

fn openai(heard: &Heard, _: usize) -> String {
    let known = "stream_options temperature max_completion_tokens response_format reasoning_effort logprobs top_logprobs";
    unknown_field(heard, known).unwrap_or_else(|| match () {
        () if heard.body["top_logprobs"].as_u64() > Some(5) => {
            refuse("Invalid value for 'top_logprobs': must be less than or equal to 5.")
        }
        () if heard.body["max_completion_tokens"].as_u64() <= Some(16) => {
            refuse("Could not finish the message because max_tokens or model output limit was reached.")
        }
        () if heard.body["reasoning_effort"] != "none" => thinking(),
        () => answer(heard, true),
    })
}

fn anthropic(heard: &Heard, _: usize) -> String {
    unknown_field(heard, "max_tokens thinking output_config").unwrap_or_else(|| {
        if heard.body["thinking"]["type"] == "disabled" {
            return refuse(
                "\"thinking.type.disabled\" is not supported for this model. Use \"output_config.effort\".",
            );
        }
        let stop = if heard.body["output_config"]["effort"] == "low" { "end_turn" } else { "max_tokens" };
        let events = [
            json!({ "delta": { "type": "text_delta", "text": said(heard) } }),
            json!({ "delta": { "stop_reason": stop } }),
        ];
        stream(&events.map(|event| format!("data: {event}\n\n")).concat())
    })
}

/// It thinks unless its own switch is in the request.
fn thinks_without(switch: &'static str, has_logprobs: bool) -> Server {
    Server::start(move |heard, _| {
        if heard.body.to_string().contains(switch) { answer(heard, has_logprobs) } else { thinking() }
    })
}

fn endpoint(url: &str, model: &str) -> Endpoint {
    Endpoint { url: url.into(), model: model.into(), key: "sk-test-secret".into(), ..Endpoint::default() }
}

fn model(url: &str, name: &str, server: Server) -> (Model, Rc<Rig>) {
    let rig = Rig::over(server);
    (Model::new(endpoint(url, name), rig.clone(), Rc::default()).unwrap(), rig)
}

/// The report, and every notice on the way to it.
async fn check(model: &Model, rig: &Rig) -> (Report, Vec<String>) {
    let supplied = vec![Supplied { text: Some(ANSWER.into()), ..Supplied::default() }];
    let request =
        Request { supplied, ..Request::new("Water boils at a lower temperature on a high mountain.") };
    let (services, notices) =
        (Services { llms: vec![model], ..Services::default() }, RefCell::new(Vec::new()));
    let note = |event: &Event, _: &Report| {
        if let Event::Notice(notice) = event {
            notices.borrow_mut().push(notice.clone());
        }
    };
    (check::run(Report::new(request, rig.now()), &services, &note).await, notices.take())
}

#[tokio::test]
async fn a_whole_check_completes_on_every_provider() {
    for (url, name, server, states) in [
        ("gemini", "gemini-3-flash", gemini(20), true),
        ("openrouter", "some/model:free", openrouter(), true),
        ("openai", "gpt-5.4", Server::start(openai), false),
        ("anthropic", "claude", Server::start(anthropic), true),
        ("api.deepseek.com", "deepseek-v4", thinks_without(r#""thinking":{"type":"disabled"}"#, true), false),
        ("localhost:11434", "qwen3", thinks_without(r#""reasoning_effort":"none""#, true), false),
        ("llama.cpp", "qwen3", thinks_without(r#""enable_thinking":false"#, true), false),
        ("lm-studio", "qwen3", thinks_without(r#""reasoning_effort":"none""#, false), true),
    ] {
        let (model, rig) = model(url, name, server);
        let (report, _) = check(&model, &rig).await;
        println!(
            "{url}: {} requests, {}, waits {:?}",
            rig.server.heard().len(),
            report.usage.words(),
            rig.pauses
        );
        assert_eq!(report.status, Status::Done, "{url}");
        assert!(
            report.robustness.is_some()
                && !report.ratings.is_empty()
                && report.ratings.iter().all(|rating| rating.stated == states),
            "{url}"
        );
        assert!(model.shortcomings().iter().all(|lack| !lack.to_string().contains("thinks")), "{url}");
    }
}

#[tokio::test]
async fn a_free_tier_is_learnt_once_its_waits_are_shown_and_the_verdict_comes_first() {
    let (patient, rig) = model("gemini", "gemini-3-flash", gemini(20));
    let (report, notices) = check(&patient, &rig).await;
    assert_eq!(rig.server.heard().len() as u64, report.usage.calls + 1);
    assert!(
        notices.iter().any(|notice| notice.ends_with("is limiting requests. Waiting 61 s.")),
        "{notices:?}"
    );
    assert!(report.notices.iter().all(|notice| !notice.contains("Waiting")));

    let (spent, rig) = model("gemini", "gemini-3-other", gemini(report.usage.calls as usize - 1));
    let (report, _) = check(&spent, &rig).await;
    let Status::Failed { stage: Stage::Camps | Stage::Reframing, failure } = &report.status else {
        panic!("{:?}", report.status)
    };
    assert!(report.ruling.is_some() && failure.cause == Cause::Quota && failure.message.contains("tomorrow"));
}

#[tokio::test]
async fn a_wait_is_read_from_openrouters_header() {
    let (model, rig) = model("openrouter", "some/model", openrouter());
    for _ in 0..21 {
        model.write("Say it.", 100, &|_| Flow::More).await.unwrap();
    }
    assert_eq!(*rig.pauses.borrow(), [61.0]);
}

#[tokio::test]
async fn without_probabilities_all_ratings_take_one_call_and_one_left_out_another() {
    let answers = json!({ "q1": { "answer": "yes", "percent_sure": 75 }, "q3": { "answer": "no", "percent_sure": 75 } });
    let replies = [answers.to_string(), r#"{"answer": "no", "percent_sure": 50}"#.into()]
        .map(|text| completion(&text, "stop"));
    let (model, rig) = model("gemini", "m", Server::replying(&replies));
    let questions = ["a cook", "a judge", "a pilot"]
        .map(|who| (format!("The claim.\nYou are {who}."), &["yes", "no"][..]));
    let choices = model.choose_all(&questions).await.unwrap();
    assert_eq!(
        choices.iter().map(|choice| (choice.probabilities[0], choice.usage.calls)).collect::<Vec<_>>(),
        [(0.75, 1), (0.5, 1), (0.25, 0)]
    );
    assert_eq!(rig.server.heard()[0].prompt().matches("The claim.").count(), 1);
}

/// `text` a word a chunk, and then `end`.
fn streamed(text: &str, end: &str) -> String {
    stream(
        &(text.split_inclusive(' ').map(|word| chunk(&json!({ "content": word }), None)).collect::<String>()
            + end),
    )
}

#[tokio::test]
async fn only_the_answer_is_argued_however_it_is_wrapped_or_ended() {
    let parts = json!([{ "type": "thinking", "thinking": [{ "type": "text", "text": THOUGHT }] }, { "type": "text", "text": ANSWER }]);
    let stop = |reason| chunk(&json!({}), Some(reason));
    let channels = format!(
        "<|channel|>analysis<|message|>{THOUGHT}<|end|><|start|>assistant<|channel|>final<|message|>{ANSWER}"
    );
    for reply in [
        stream(&chunk(&json!({ "content": parts }), Some("stop"))),
        streamed(&format!("{THOUGHT}\n</think>\n\n{ANSWER}"), &stop("stop")),
        streamed(&format!("<thought>{THOUGHT}</thought>{ANSWER}"), &stop("stop")),
        streamed(&channels, &stop("stop")),
        streamed(ANSWER, "data: [DONE]\n\n"),
        streamed(ANSWER, &stop("eos_token")),
        json(200, &json!({ "choices": [{ "message": { "content": ANSWER } }] })),
    ] {
        let (model, _) = model("localhost:1", "m", Server::replying(std::slice::from_ref(&reply)));
        let one_sentence = |text: &str| if text.contains(". ") { Flow::Enough } else { Flow::More };
        for _ in 0..2 {
            assert_eq!(model.write("Argue.", 100, &one_sentence).await.unwrap().text, ANSWER, "{reply}");
        }
    }
    let capped = "data: {\"usage\": {\"completion_tokens\": 9000}}\n\ndata: [DONE]\n\n";
    for end in
        [String::new(), stop("error") + "data: [DONE]\n\n", stop("MAX_TOKENS"), stop("SAFETY"), capped.into()]
    {
        let (model, _) = model("localhost:1", "m", Server::replying(&[streamed("True, becau", &end)]));
        assert!(model.write("Argue.", 100, &|_| Flow::More).await.is_err(), "{end}");
    }
}

#[tokio::test]
async fn a_login_in_the_address_is_sent_and_never_shown() {
    let rig =
        Rig::new(&[completion(ANSWER, "stop"), refuse("Bad login desk:made@up-1 (ZGVzazptYWRlQHVwLTE=)")]);
    let endpoint = Endpoint { key: String::new(), ..endpoint("http://desk:made%40up-1@localhost:1", "m") };
    let model = Model::new(endpoint, rig.clone(), Rc::default()).unwrap();
    model.write("Argue.", 100, &|_| Flow::More).await.unwrap();
    assert!(
        rig.server.heard()[0].headers.contains(&"authorization: Basic ZGVzazptYWRlQHVwLTE=".to_lowercase())
    );
    let failure = format!("{:?}", model.write("Argue.", 100, &|_| Flow::More).await.unwrap_err());
    assert!(!failure.contains("up-1") && !failure.contains("ZGVz"), "{failure}");
}

#[tokio::test]
async fn a_trial_names_what_the_endpoint_lacks() {
    let thinks =
        |heard: &Heard, _| streamed(&format!("<think>{THOUGHT}</think>{}", said(heard)), "data: [DONE]\n\n");
    let (model, rig) = model("localhost:1", "m", Server::start(thinks));
    let trial = check::trial(&model, &[], rig.now()).await.unwrap();
    let lacks: Vec<_> = trial.lacks.iter().map(|lack| lack.to_string()[..16].to_owned()).collect();
    assert_eq!(lacks, ["It gives no toke", "Its confidence i", "It thinks althou"]);
}

#[tokio::test]
async fn a_hosted_search_gives_only_addresses_and_is_paid_for() {
    let page = json!({ "url": "https://news.example.org/a?utm_source=openai", "title": "News", "content": "Its words." });
    let invented = "See https://invented.example.org/.";
    let query = Query { terms: "bleach flu".into(), language: "en".into(), against: false };
    for (service, route, reply) in [
        (
            "openai",
            "/v1/responses",
            json!({ "output": [{ "action": { "sources": [page] } }, { "content": [{ "text": invented, "annotations": [page] }] }] }),
        ),
        (
            "anthropic",
            "/v1/messages",
            json!({ "content": [{ "type": "web_search_tool_result", "content": [page] }, { "text": invented }] }),
        ),
        (
            "openrouter",
            "/api/v1/chat/completions",
            json!({ "choices": [{ "message": { "content": invented, "annotations": [{ "url_citation": page }] } }], "usage": { "cost": 0.01 } }),
        ),
    ] {
        let rig = Rig::new(&[json(200, &reply)]);
        let meter = Rc::new(Meter { cap: Cap { tokens: None, cost: Some(0.01) }.into(), ..Meter::default() });
        let search = HostedSearch::new(&endpoint(service, "m"), rig.clone(), meter).unwrap();
        let [found] = &search.search(&query).await.unwrap()[..] else { panic!("one page from {service}") };
        assert_eq!(
            (found.url.as_deref(), &*found.text, found.snippet),
            (Some("https://news.example.org/a"), "", true)
        );
        assert_eq!(search.search(&query).await.unwrap_err().cause, Cause::Cap);
        let [heard] = &rig.server.heard()[..] else { panic!("one request") };
        assert!(
            heard.target == route && heard.body["tools"][0]["type"].as_str().unwrap().contains("web_search")
        );
    }
    assert!(HostedSearch::validate(&endpoint("gemini", "m")).is_err());
}
