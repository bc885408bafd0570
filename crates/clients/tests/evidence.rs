//! Each evidence service's documented replies, errors and paging, and the page reader's guards.
#![allow(clippy::unwrap_used)]

mod common;

use std::rc::Rc;

use check::Result;
use check::services::{Document, Pages, Query};
use clients::evidence::{Sources, WebPages};
use clients::http::{Http, Request};
use clients::loopback::{Server, json, response};
use clients::native::NativeHttp;
use common::Rig;
use jiff::civil::date;
use serde_json::json;

const HTML: &str = "content-type: text/html\r\n";

fn only(change: impl FnOnce(&mut Sources)) -> Sources {
    let mut sources = Sources { wikipedia: false, ..Sources::default() };
    change(&mut sources);
    sources
}

async fn search(sources: &Sources, responses: &[String]) -> (Result<Vec<Document>>, Rc<Rig>) {
    let rig = Rig::new(responses);
    let query = Query { terms: "bleach flu".into(), language: "de".into(), against: false };
    (sources.searches(&(rig.clone() as Rc<dyn Http>)).unwrap()[0].search(&query).await, rig)
}

#[tokio::test]
async fn wikipedia_loosens_an_empty_search_and_reads_its_best_articles() {
    let page = |index: u32| {
        json!({ "pageid": index, "index": index, "title": format!("T{index}"), "extract": "Lead.",
                "fullurl": "https://de.wikipedia.org/wiki/T", "revisions": [{ "timestamp": "2026-01-02T03:04:05Z" }] })
    };
    let replies = [
        json!({ "batchcomplete": true }),
        json!({ "query": { "pages": [page(3), page(1), page(2)] } }),
        json!({ "query": { "pages": [{ "extract": "Whole." }] } }),
    ];
    let (found, rig) = search(&Sources::default(), &replies.map(|reply| json(200, &reply))).await;
    let found = found.unwrap();
    let texts: Vec<_> = found.iter().map(|page| format!("{} {}", page.title, page.text)).collect();
    assert_eq!(texts, ["T1 Whole.", "T2 Whole.", "T3 Lead."]);
    assert!(found[0].living && found[0].date == Some(date(2026, 1, 2)));
    let heard = &rig.server.heard()[1];
    assert!(
        heard.target.contains("gsrsearch=bleach+OR+flu")
            && heard.headers.contains("api-user-agent: crucible/")
    );
    assert_eq!(rig.hosts.borrow()[0], "de.wikipedia.org");
}

/// Five articles for any search. Each query's share all but one with the query before.
fn encyclopedia() -> Rc<Rig> {
    Rig::over(Server::start(|heard, _| {
        let url = url::Url::parse(&format!("http://wiki.example{}", heard.target)).unwrap();
        let number =
            |name| url.query_pairs().find(|(key, _)| key == name).map(|(_, n)| n.parse::<u32>().unwrap());
        let lead = |id| json!({ "pageid": id, "index": id, "title": format!("T{id}"), "extract": "Lead." });
        let extract = "Lead.\n\n\n== Life ==\nBody.\n== See also ==\n=== Lists ===\nOther things";
        let pages = match number("gsrsearch") {
            Some(first) => (first..first + 5).rev().map(lead).collect(),
            None => vec![json!({ "pageid": number("pageids"), "extract": extract })],
        };
        json(200, &json!({ "query": { "pages": pages } }))
    }))
}

async fn ask_each(sources: &Sources, rig: &Rc<Rig>, queries: u32) -> Vec<Vec<Document>> {
    let searches = sources.searches(&(rig.clone() as Rc<dyn Http>)).unwrap();
    let query = |n: u32| Query { terms: n.to_string(), language: "en".into(), against: false };
    let queries: Vec<_> = (0..queries).map(query).collect();
    futures::future::try_join_all(queries.iter().map(|query| searches[0].search(query))).await.unwrap()
}

#[tokio::test]
async fn articles_come_whole_in_rank_order_and_none_is_fetched_twice() {
    let mirror = Sources { wikipedia_url: "https://wiki.example/api.php".into(), ..Sources::default() };
    let rig = encyclopedia();
    let found = ask_each(&mirror, &rig, 3).await;
    assert_eq!(found[2].iter().map(|page| &*page.title).collect::<Vec<_>>(), ["T2", "T3", "T4", "T5", "T6"]);
    assert!(found.iter().flatten().all(|page| page.text == "Lead.\nBody."));
    assert_eq!(rig.server.heard().len(), 3 + 7);
}

#[tokio::test]
async fn without_a_contact_wikipedia_hears_ten_requests_a_minute() {
    let rig = encyclopedia();
    ask_each(&Sources::default(), &rig, 5).await;
    assert!(rig.pauses.borrow().is_empty() && (6..=10).contains(&rig.server.heard().len()));
    ask_each(&Sources::default(), &rig, 5).await;
    assert_eq!(*rig.pauses.borrow(), [61.0]);
}

#[tokio::test]
async fn a_search_waits_as_long_as_it_is_asked_to_and_gdelt_five_seconds_between_calls() {
    let replies = [response(429, "retry-after: 39\r\n", ""), json(200, &json!({}))];
    let (found, rig) = search(&Sources::default(), &replies).await;
    assert_eq!((found.unwrap(), rig.pauses.take()), (vec![], vec![39.0]));
    let rig = Rig::new(&replies[1..]);
    ask_each(&only(|sources| sources.gdelt = true), &rig, 3).await;
    assert_eq!(*rig.pauses.borrow(), [5.0, 5.0]);
}

#[tokio::test]
async fn fact_checks_are_read_across_pages() {
    let review = json!({ "publisher": { "name": "Checkers" }, "url": "https://checks.example.org/1", "textualRating": "False", "reviewDate": "2025-10-08T11:00:00Z" });
    let claims = json!([{ "text": "Bleach cures flu", "claimReview": [review, {}] }, {}]);
    let replies = [json!({ "claims": claims, "nextPageToken": "next" }), json!({ "claims": claims })];
    let (found, rig) = search(
        &only(|sources| sources.google_key = "secret".into()),
        &replies.map(|reply| json(200, &reply)),
    )
    .await;
    let found = found.unwrap();
    assert_eq!(
        (found.len(), found[0].publisher.as_str(), found[0].review.as_ref().unwrap().rating.as_str()),
        (2, "Checkers", "False")
    );
    assert!(rig.server.heard()[1].target.ends_with("pageToken=next"));
}

#[tokio::test]
async fn web_and_news_results_become_dated_snippets() {
    let url = "https://www.news.example.org/a";
    for (sources, reply) in [
        (
            only(|s| s.gdelt = true),
            json!({ "articles": [{ "url": url, "title": "Bleach & flu", "seendate": "20250301T101500Z" }] }),
        ),
        (
            only(|s| s.brave_key = "k".into()),
            json!({ "web": { "results": [{ "url": url, "description": "<strong>Bleach</strong> &amp; flu", "page_age": "2025-03-01T10:15:00" }] } }),
        ),
        (
            only(|s| s.searxng_url = "http://localhost:8888/".into()),
            json!({ "results": [{ "url": null }, { "url": url, "content": "Bleach & flu", "publishedDate": "2025-03-01T10:15:00" }] }),
        ),
    ] {
        let (found, rig) =
            search(&sources, &[response(429, "retry-after: 2\r\n", "Slow down"), json(200, &reply)]).await;
        let [hit] = &found.unwrap()[..] else { panic!("one hit from {reply}") };
        assert_eq!(
            (hit.text.as_str(), hit.publisher.as_str(), hit.date),
            ("Bleach & flu", "news.example.org", Some(date(2025, 3, 1)))
        );
        assert_eq!(*rig.pauses.borrow(), [2.0]);
        assert_eq!(search(&sources, &[json(200, &json!({}))]).await.0.unwrap(), []);
    }
}

#[tokio::test]
async fn a_services_error_names_the_cure_and_hides_the_key() {
    for (sources, reply, words) in [
        (
            Sources::default(),
            json(200, &json!({ "error": { "code": "ratelimited", "info": "Too fast" } })),
            "Too fast",
        ),
        (
            only(|s| s.gdelt = true),
            response(200, HTML, "Your search contained a keyword that was too short."),
            "too short",
        ),
        (
            only(|s| s.searxng_url = "http://localhost".into()),
            response(403, HTML, "<h1>Forbidden"),
            "search.formats",
        ),
        (
            only(|s| s.searxng_url = "http://localhost".into()),
            response(429, HTML, "Too Many Requests"),
            "server.limiter",
        ),
        (
            only(|s| s.google_key = "secret".into()),
            json(400, &json!({ "error": { "message": "Bad key secret" } })),
            "Check its key",
        ),
        (
            only(|s| s.brave_key = "secret".into()),
            json(429, &json!({ "error": { "code": "RATE_LIMITED" } })),
            "rate limiting",
        ),
    ] {
        let message = search(&sources, &[reply]).await.0.unwrap_err().message;
        assert!(message.contains(words) && !message.contains("secret"), "{message}");
    }
}

#[tokio::test]
async fn a_page_gives_its_own_words_date_and_rating() {
    let html = r#"<title>Bleach</title><script type="application/ld+json">{"@graph": [{"datePublished": "2025-03-01",
        "claimReviewed": "Bleach cures flu", "reviewRating": {"alternateName": "False"}}]}</script><nav><p>Menu</nav>
        <article><p>It does <b>not</b>.<span hidden>It does.</span><blockquote><p>A post.</blockquote><p>Ever.</article>"#;
    let rig = Rig::new(&[response(301, "location: /moved\r\n", ""), response(200, HTML, html)]);
    let page = WebPages(rig.clone()).read("https://example.org/a").await.unwrap();
    assert_eq!(
        (page.text.as_str(), page.url.as_deref(), page.date),
        ("It does not.\nEver.", Some("https://example.org/moved"), Some(date(2025, 3, 1)))
    );
    assert_eq!(page.review.unwrap().rating, "False");
    assert!(!rig.server.heard()[0].headers.contains("cookie"));
}

#[tokio::test]
async fn a_page_that_is_private_endless_or_not_text_is_refused() {
    for (reply, words, requests) in [
        (response(302, "location: http://localhost/admin\r\n", ""), "not on the public web", 1),
        (response(302, "location: /again\r\n", ""), "too often", 6),
        (response(200, "content-type: application/pdf\r\n", "%PDF"), "damaged", 1),
        (response(200, "content-type: image/png\r\n", "PNG"), "neither HTML", 1),
        (response(200, HTML, &"x".repeat(3_000_001)), "over the limit", 1),
        (response(404, HTML, "<p>Gone"), "HTTP 404", 1),
    ] {
        let rig = Rig::new(&[reply]);
        let message = WebPages(rig.clone()).read("https://example.org/").await.unwrap_err().message;
        assert!(message.contains(words) && rig.server.heard().len() == requests, "{message}");
    }
}

#[tokio::test]
async fn a_name_that_leads_to_the_readers_own_machine_is_never_reached() {
    let server = Server::replying(&[response(200, HTML, "<p>Private")]);
    let (http, by_name) = (Rc::new(NativeHttp::new().unwrap()), server.url.replace("127.0.0.1", "localhost"));
    assert!(WebPages(http.clone()).read(&server.url).await.is_err());
    let sent = http.send(Request { untrusted: true, ..Request::get(by_name.parse().unwrap()) }).await;
    assert!(sent.err().unwrap().message.contains("private network"));
    assert_eq!(server.heard().len(), 0);
}
