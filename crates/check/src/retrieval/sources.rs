//! Whole documents: the pages that the reader or the post names, and what searches find.

use futures::future::join_all;

use super::fact_checks;
use crate::evidence::{self, Evidence, Passage, SourceFailure};
use crate::services::{Document, Query, Search};
use crate::session::Session;
use crate::text::{scrub, words};
use crate::told;
use crate::{Cause, Claim, Failure, Result};

const MAX_LINKS: usize = 3;
const MAX_PAGES_FROM_SEARCH: usize = 4;

pub fn clean(session: &Session<'_>, text: &str) -> String {
    let (text, addressed) = scrub::as_data(text);
    if addressed {
        session.notice(told!("told_a_source_holds_instructions_to"));
    }
    text
}

pub fn supplied(session: &Session<'_>) -> Vec<Passage> {
    let mut passages = Vec::new();
    for source in &session.request.supplied {
        let document = Document {
            url: source.url.clone(),
            publisher: source.url.as_deref().and_then(evidence::host).unwrap_or_default(),
            date: source.date,
            ..Document::default()
        };
        let texts = evidence::split(&clean(session, source.text.as_deref().unwrap_or_default()), "");
        passages
            .extend(texts.into_iter().map(|text| Passage { supplied: true, ..Passage::of(&document, text) }));
    }
    passages
}

pub fn is_blocked(session: &Session<'_>, url: &str) -> bool {
    evidence::on_domain(url, session.request.options.blocked_domains.iter().map(String::as_str))
}

fn is_admissible(session: &Session<'_>, url: &str) -> bool {
    let same_page = |post: &str| post.split('#').next() == url.split('#').next();
    !evidence::is_social(url)
        && !is_blocked(session, url)
        && !session.request.post.url.as_deref().is_some_and(same_page)
}

pub fn note_failure(session: &Session<'_>, evidence: &mut Evidence, source: &str, failure: Failure) {
    evidence.failures.push(SourceFailure { source: source.to_owned(), message: session.keep(failure) });
}

/// A page that was not read is named by its host alone, so that no unvisited address is shown.
async fn read(session: &Session<'_>, urls: &[&str], evidence: &mut Evidence) -> Vec<Option<Document>> {
    let Some(pages) = session.services.pages else {
        return vec![None; urls.len()];
    };
    let results = join_all(urls.iter().map(|url| pages.read(url))).await;
    let keep = |(url, result): (&&str, Result<Document>)| {
        let host = evidence::host(url).unwrap_or_else(|| "A link".into());
        let mut page = result.map_err(|failure| note_failure(session, evidence, &host, failure)).ok()?;
        let reached = page.url.as_deref().filter(|url| is_admissible(session, url))?;
        // Any page can carry a fact-check's markup.
        page.review = page.review.take().filter(|_| fact_checks::is_trusted(session, reached));
        Some(page)
    };
    urls.iter().zip(results).map(keep).collect()
}

/// The pages that the reader named, and those that the post links to.
pub async fn named(session: &Session<'_>, evidence: &mut Evidence) -> Vec<Document> {
    let request = &session.request;
    let mut urls: Vec<_> =
        request.supplied.iter().filter(|s| s.text.is_none()).flat_map(|s| s.url.as_deref()).collect();
    if !urls.is_empty() && session.services.pages.is_none() {
        session.notice(told!("told_reading_web_pages_is_off"));
    }
    let links = request.post.links.iter().map(String::as_str);
    // X wraps every link in its own shortener. Where that leads is tested once it is known.
    let is_worth_reading = |url: &&str| is_admissible(session, url) || evidence::on_domain(url, ["t.co"]);
    urls.extend(links.filter(is_worth_reading).take(MAX_LINKS));
    read(session, &urls, evidence).await.into_iter().flatten().collect()
}

/// One service's queries go one after another, as services ask. Its second failure ends them.
async fn ask(service: &dyn Search, queries: &[Query]) -> (Vec<Vec<Document>>, Option<Failure>) {
    let (mut found, mut may_retry) = (Vec::new(), !service.is_paid());
    let queries = &queries[..queries.len().min(if service.is_paid() { 1 } else { usize::MAX })];
    while let Some(query) = queries.get(found.len()) {
        match service.search(query).await {
            Ok(documents) => found.push(documents),
            Err(failure)
                if may_retry && matches!(failure.cause, Cause::Network | Cause::Service | Cause::Silence) =>
            {
                may_retry = false;
            }
            Err(failure) => return (found, Some(failure)),
        }
    }
    (found, None)
}

/// What `queries` find, each document once with its standing from 0 to 1. A service that has failed is not asked.
pub async fn search(
    session: &Session<'_>,
    queries: &[Query],
    evidence: &mut Evidence,
) -> Vec<(Document, f64)> {
    let mut services = session.services.searches.clone();
    services.retain(|service| evidence.failures.iter().all(|failure| failure.source != service.name()));
    services.retain(|service| !service.is_paid() || evidence.queries.is_empty());
    if services.is_empty() {
        return Vec::new();
    }
    evidence.queries.extend_from_slice(queries);
    let answers = join_all(services.iter().map(|service| ask(*service, queries))).await;
    let mut documents: Vec<(Document, f64)> = Vec::new();
    for (service, (lists, failure)) in services.iter().zip(answers) {
        for (rank, found) in lists.into_iter().flat_map(|list| list.into_iter().enumerate()) {
            let points = 1.0 / (rank + 1) as f64;
            match documents.iter_mut().find(|(known, _)| known.url == found.url) {
                Some((known, standing)) => {
                    *standing += points;
                    if found.text.len() > known.text.len() {
                        *known = Document { review: known.review.take().or(found.review.clone()), ..found };
                    }
                }
                None => documents.push((found, points)),
            }
        }
        if let Some(failure) = failure {
            note_failure(session, evidence, service.name(), failure);
        }
    }
    documents.retain(|(found, _)| found.url.as_ref().is_some_and(|url| is_admissible(session, url)));
    let most = documents.iter().map(|(_, standing)| *standing).fold(1.0, f64::max);
    documents.iter_mut().for_each(|(_, standing)| *standing /= most);
    read_snippets(session, &mut documents, evidence).await;
    documents
}

/// Puts the most promising documents first, and reads the pages of those that are only snippets.
async fn read_snippets(session: &Session<'_>, documents: &mut [(Document, f64)], evidence: &mut Evidence) {
    let claim = session.claim();
    documents.sort_by_cached_key(|(found, _)| {
        let start = format!("{} {}", found.title, words::clip(&found.text, 2_000));
        std::cmp::Reverse(shared_words(&claim, &start).to_bits())
    });
    let snippets = documents.iter_mut().map(|(found, _)| found).filter(|found| found.snippet);
    let mut unread: Vec<_> = snippets.take(MAX_PAGES_FROM_SEARCH).collect();
    let urls: Vec<_> = unread.iter().flat_map(|found| found.url.as_deref()).collect();
    let pages = read(session, &urls, evidence).await;
    for (found, page) in unread.iter_mut().zip(pages) {
        if let Some(mut page) = page {
            let review = found.review.take().or(page.review.take());
            **found = Document { date: page.date.or(found.date), review, ..page };
        }
    }
}

pub fn shared_words(claim: &Claim, text: &str) -> f64 {
    let translated = claim.english.as_ref().map_or(0.0, |english| words::overlap(english, text));
    words::overlap(&claim.text, text).max(translated)
}
