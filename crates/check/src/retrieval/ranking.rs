//! Which sentences are about the claim: by shared words first, then by a cross-encoder.

use std::collections::HashMap;

use super::passages::{Candidate, Pool};
use crate::evidence;
use crate::session::Session;
use crate::text::words;

/// How many sentences the cross-encoder reads. On the tuning claims, ranked by words, these hold the deciding one 93% of the time.
pub const SHORTLIST: usize = 32;
/// A logistic fit of "is the deciding sentence" on the tuning claims: for the claim's terms in a sentence
/// with its title, the same without the title, the title's terms in the claim, and the page's standing.
const WEIGHTS: [f64; 4] = [4.7, 4.1, 1.4, 1.8];
/// Puts that score on the cross-encoder's scale, for where there is none.
const OFFSET: f64 = -9.0;
/// A sentence below this is about something else.
const RELEVANT: f64 = -5.0;
/// What a domain that the reader prefers adds.
const PREFERENCE: f64 = 1.0;

/// Stems are slow to make, and an article repeats its words.
#[derive(Default)]
struct Stems(HashMap<String, String>);

impl Stems {
    fn of(&mut self, text: &str) -> Vec<String> {
        let stem = |word| self.0.entry(word).or_insert_with_key(|word| words::stem(word)).clone();
        words::keywords(text).into_iter().map(stem).collect()
    }
}

/// Each candidate's score by the terms that it shares with `claim`. A term that most have counts for less.
fn by_words(claim: &str, pool: &Pool, candidates: &[Candidate]) -> Vec<f64> {
    let mut stems = Stems::default();
    let wanted = stems.of(claim);
    let titles: Vec<_> = pool.sources.iter().map(|source| stems.of(&source.credit.title)).collect();
    let has = |candidate: &Candidate| {
        let own = stems.of(&candidate.text);
        wanted.iter().map(|term| own.contains(term)).collect::<Vec<_>>()
    };
    let has: Vec<_> = candidates.iter().map(has).collect();
    let rarity = |term| {
        let holders = has.iter().filter(|row| row[term]).count();
        (1.0 + (has.len() + 1) as f64 / (holders + 1) as f64).ln()
    };
    let rarities: Vec<_> = (0..wanted.len()).map(rarity).collect();
    let share = |holds: &dyn Fn(usize) -> bool| {
        let held: f64 = (0..wanted.len()).filter(|term| holds(*term)).map(|term| rarities[term]).sum();
        held / rarities.iter().sum::<f64>().max(f64::EPSILON)
    };
    let score = |(candidate, row): (&Candidate, &Vec<bool>)| {
        let title = &titles[candidate.source];
        let named = title.iter().filter(|term| wanted.contains(term)).count();
        let features = [
            share(&|term| row[term] || title.contains(&wanted[term])),
            share(&|term| row[term]),
            named as f64 / title.len().max(1) as f64,
            pool.sources[candidate.source].standing,
        ];
        OFFSET + features.iter().zip(WEIGHTS).map(|(feature, weight)| feature * weight).sum::<f64>()
    };
    candidates.iter().zip(&has).map(score).collect()
}

pub fn best_first(candidates: &mut [Candidate]) {
    candidates.sort_by(|a, b| b.relevance.total_cmp(&a.relevance));
}

/// The best `most` of `candidates` that are about the claim, best first.
pub async fn rank(
    session: &Session<'_>,
    pool: &Pool,
    mut candidates: Vec<Candidate>,
    most: usize,
) -> Vec<Candidate> {
    let claim = session.claim();
    let own = by_words(&claim.text, pool, &candidates);
    let translated = claim.english.as_ref().map(|english| by_words(english, pool, &candidates));
    for (at, candidate) in candidates.iter_mut().enumerate() {
        candidate.relevance = translated.as_ref().map_or(own[at], |translated| translated[at].max(own[at]));
    }
    best_first(&mut candidates);
    candidates.truncate(most);
    for candidate in &mut candidates {
        candidate.text = super::sources::clean(session, &candidate.text);
    }
    candidates.retain(|candidate| !candidate.text.is_empty());

    // The cross-encoder knows only English.
    let mut english: Vec<_> = (candidates.iter_mut())
        .filter(|candidate| claim.has_english() && pool.sources[candidate.source].is_english)
        .collect();
    let pairs: Vec<_> = english.iter().map(|one| (claim.in_english().to_owned(), pool.titled(one))).collect();
    for (candidate, score) in english.iter_mut().zip(session.rank(&pairs).await.into_iter().flatten()) {
        candidate.relevance = (candidate.relevance + f64::from(score)) / 2.0;
    }
    let preferred = || session.request.options.preferred_domains.iter().map(String::as_str);
    candidates.retain(|one| one.relevance >= RELEVANT || pool.sources[one.source].credit.supplied);
    for candidate in &mut candidates {
        let url = pool.sources[candidate.source].credit.url.as_ref();
        if url.is_some_and(|url| evidence::on_domain(url, preferred())) {
            candidate.relevance += PREFERENCE;
        }
    }
    best_first(&mut candidates);
    candidates
}
