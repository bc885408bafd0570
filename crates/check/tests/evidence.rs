//! Gathering and choosing sources.
#![allow(clippy::unwrap_used)]

use std::cell::RefCell;

use async_trait::async_trait;
use check::evidence::Evidence;
use check::services::{Document, Pages, Query, Review, Search, Services};
use check::testing::{Scripted, finish, start};
use check::text::words::estimate_tokens;
use check::{Cause, Failure, Request, Result, Scope, Supplied};

const CLAIM: &str = "Bleach cures influenza.";

#[derive(Default)]
struct Web {
    hits: Vec<Document>,
    down: bool,
    read: RefCell<Vec<String>>,
}

#[async_trait(?Send)]
impl Search for Web {
    fn name(&self) -> &str {
        "Index"
    }

    async fn search(&self, _: &Query) -> Result<Vec<Document>> {
        if self.down { Err(Failure::new(Cause::Network, "It is down.")) } else { Ok(self.hits.clone()) }
    }
}

#[async_trait(?Send)]
impl Pages for Web {
    async fn read(&self, url: &str) -> Result<Document> {
        self.read.borrow_mut().push(url.into());
        Ok(page(url, &format!("The whole page at {url} says that bleach never cures influenza.")))
    }
}

fn page(url: &str, text: &str) -> Document {
    Document { url: Some(url.into()), text: text.into(), ..Document::default() }
}

fn gather(web: &Web, mut request: Request) -> Evidence {
    request.options.scope = Scope::Evidence;
    finish(start(request), &Services { searches: vec![web], pages: Some(web), ..Services::default() })
        .evidence
        .unwrap()
}

fn urls(evidence: &Evidence) -> Vec<&str> {
    evidence.passages.iter().flat_map(|passage| passage.url.as_deref()).collect()
}

#[test]
fn without_a_model_there_are_still_passages_and_fact_checks() {
    let review = Review { claim: "Bleach cures the flu".into(), rating: "Pants on fire".into() };
    let hits = vec![
        page("https://pets.example/", "Cats sleep for most of the day."),
        Document { snippet: true, ..page("https://health.example/", "Bleach and influenza") },
        Document { review: Some(review), ..page("https://checks.example/", "") },
    ];
    let evidence = gather(&Web { hits, ..Web::default() }, Request::new(CLAIM));
    assert_eq!(urls(&evidence), ["https://health.example/", "https://checks.example/"]);
    assert!(evidence.passages[0].text.starts_with("The whole page"));
    assert_eq!(evidence.fact_checks[0].review.rating, "Pants on fire");
    assert_eq!(
        evidence.queries.iter().map(|query| query.against).collect::<Vec<_>>(),
        [false, false, false, true]
    );
}

#[test]
fn the_post_social_sites_and_blocked_domains_are_no_evidence() {
    let all = [
        "https://blog.example/post",
        "https://x.com/a/status/1",
        "https://www.spam.example/",
        "https://plain.example/",
        "https://liked.example/",
    ];
    let hits =
        all.iter().map(|url| page(url, &format!("Bleach never cures influenza, says {url}"))).collect();
    let mut request = Request::new(CLAIM);
    request.post.url = Some("https://blog.example/post#top".into());
    (request.options.blocked_domains, request.options.preferred_domains) =
        (vec!["spam.example".into()], vec!["liked.example".into()]);
    assert_eq!(
        urls(&gather(&Web { hits, ..Web::default() }, request)),
        ["https://liked.example/", "https://plain.example/"]
    );
}

#[test]
fn supplied_text_is_never_fetched_and_a_failed_source_is_named() {
    let web = Web { down: true, ..Web::default() };
    let mut request = Request::new(CLAIM);
    request.supplied = vec![
        Supplied { text: Some("No.".into()), url: Some("https://given.example/".into()), date: None },
        Supplied::typed("https://named.example/").unwrap(),
    ];
    request.post.links = vec!["https://linked.example/".into()];
    let evidence = gather(&web, request);
    assert_eq!(*web.read.borrow(), ["https://named.example/", "https://linked.example/"]);
    assert_eq!((evidence.passages.len(), evidence.failures[0].source.as_str()), (3, "Index"));
}

#[test]
fn evidence_is_budgeted_to_the_context() {
    let filler: String = (0..2_000).map(|n| format!("Filler number {n} is about nothing at all. ")).collect();
    let mut request = Request::new(CLAIM);
    request.supplied.push(Supplied::typed(&format!("{filler}Bleach never cures influenza.")).unwrap());
    let model = Scripted::default();
    let report = model.check(request);
    assert!(model.prompts.borrow().iter().all(|prompt| estimate_tokens(prompt) < 500));
    assert!(model.asked("Bleach never cures influenza.") > 0);
    assert!(report.notices[0].contains("fit the model's context"));
}

struct Paid(std::cell::Cell<usize>);

#[async_trait::async_trait(?Send)]
impl check::services::Search for Paid {
    fn name(&self) -> &str {
        "Paid"
    }

    fn is_paid(&self) -> bool {
        true
    }

    async fn search(&self, _: &check::services::Query) -> check::Result<Vec<check::services::Document>> {
        self.0.update(|asked| asked + 1);
        Ok(Vec::new())
    }
}

#[test]
fn a_paid_search_gets_one_query_a_check() {
    let (model, paid) = (Scripted::default(), Paid(0.into()));
    let services = Services { llms: vec![&model], searches: vec![&paid], ..Services::default() };
    let report = check::Report::new(Request::new("Ohio banned hats in Dayton."), jiff::Timestamp::UNIX_EPOCH);
    let report = futures::executor::block_on(check::run(report, &services, &|_, _| ()));
    assert_eq!((report.evidence.unwrap().queries.len() > 1, paid.0.get()), (true, 1));
}
