//! How method 2 chose its passages. Studies that froze it still run it.

use super::fact_checks;
use super::sources::{self, clean, shared_words};
use crate::evidence::{self, Evidence, Passage};
use crate::services::similarity;
use crate::session::Session;
use crate::text::{language, words};
use crate::told;

const SHORTLIST: usize = 24;
const MAX_PASSAGES_A_SOURCE: usize = 2;
const MIN_RELEVANCE: f64 = 0.35;
const PREFERENCE: f64 = 0.1;
/// The room for passages when no model will read them.
const READER_TOKENS: usize = 1_000;

pub async fn gather(session: &Session<'_>) -> Evidence {
    let (claim, mut evidence) = (session.claim(), Evidence::default());
    let mut queries = evidence::queries(&claim.text, &claim.language);
    queries.extend(claim.english.iter().flat_map(|english| evidence::queries(english, "en")));
    let mut documents = sources::named(session, &mut evidence).await;
    documents
        .extend(sources::search(session, &queries, &mut evidence).await.into_iter().map(|found| found.0));
    fact_checks::collect(session, documents.iter(), &mut evidence).await;

    let mut candidates = sources::supplied(session);
    candidates.extend(evidence.fact_checks.iter().map(|found| found.source.clone()));
    let post = format!("{} {}", session.request.post.text, session.request.text);
    for document in &documents {
        let texts =
            evidence::split(&document.text, &post).into_iter().filter(|text| words::word_count(text) >= 5);
        candidates.extend(texts.map(|text| Passage::of(document, clean(session, &text))));
    }
    let mut seen = std::collections::HashSet::new();
    candidates.retain(|passage| !passage.text.is_empty() && seen.insert(passage.text.clone()));
    Evidence { passages: choose(session, candidates).await, ..evidence }
}

/// The passages for the prompt. The reader's own come first, and are ranked only if they do not all fit.
async fn choose(session: &Session<'_>, candidates: Vec<Passage>) -> Vec<Passage> {
    let claim = &session.claim();
    let mut room =
        session.services.llms.iter().map(|llm| llm.evidence_tokens()).min().unwrap_or(READER_TOKENS);
    let cost = |passage: &Passage| words::estimate_tokens(&passage.text) + 4;
    if candidates.iter().all(|passage| passage.supplied) && candidates.iter().map(cost).sum::<usize>() <= room
    {
        return candidates;
    }
    let offered = candidates.iter().filter(|passage| passage.supplied).count();
    let mut ranked: Vec<_> =
        candidates.into_iter().enumerate().map(|(at, p)| (shared_words(claim, &p.text), at, p)).collect();
    let best_first = |a: &(f64, usize, Passage), b: &(f64, usize, Passage)| {
        b.2.supplied.cmp(&a.2.supplied).then(b.0.total_cmp(&a.0))
    };
    ranked.sort_by(best_first);
    ranked.truncate(SHORTLIST);

    let texts = ranked.iter().map(|(_, _, passage)| passage.text.clone());
    let vectors =
        session.embed(&std::iter::once(claim.in_english().to_owned()).chain(texts).collect::<Vec<_>>()).await;
    let preferred = || session.request.options.preferred_domains.iter().map(String::as_str);
    for (index, (score, _, passage)) in ranked.iter_mut().enumerate() {
        // The embedder knows only English.
        if let Some(vectors) = vectors.as_ref().filter(|_| language::detect(&passage.text) == "en") {
            *score = 0.7 * similarity(&vectors[0], &vectors[index + 1]) + 0.3 * *score;
        }
        if *score >= MIN_RELEVANCE
            && passage.url.as_ref().is_some_and(|url| evidence::on_domain(url, preferred()))
        {
            *score += PREFERENCE;
        }
    }
    ranked.sort_by(best_first);

    let mut chosen: Vec<(usize, Passage)> = Vec::new();
    for (score, at, passage) in ranked {
        let from_source = chosen.iter().filter(|(_, other)| other.url == passage.url).count();
        let wanted = passage.supplied || (score >= MIN_RELEVANCE && from_source < MAX_PASSAGES_A_SOURCE);
        if wanted && cost(&passage) <= room {
            room -= cost(&passage);
            chosen.push((at, passage));
        }
    }
    let kept = chosen.iter().filter(|(_, passage)| passage.supplied).count();
    if kept < offered {
        session.notice(told!("told_only_the_most_relevant_of", kept, offered));
    }
    chosen.sort_by_key(|(at, passage)| if passage.supplied { *at } else { usize::MAX });
    chosen.into_iter().map(|(_, passage)| passage).collect()
}
