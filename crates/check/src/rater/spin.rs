//! The claim as each side would put it.

use serde::{Deserialize, Serialize};

use crate::camps::Pair;
use crate::session::Session;
use crate::text::{guard, words};
use crate::{Result, prompts};

const MAX_WORDS_LISTED: usize = 4;
/// A wording with less of the claim's keywords is about something else.
const ON_TOPIC: f64 = 0.3;

/// A model's guess at one side's wording. Nobody said it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Spin {
    /// The camp's place in the pair.
    pub camp: u8,
    /// Who would say it: "someone who supports the Democrats".
    pub speaker: String,
    pub wording: String,
    /// Words that it brings and that carry feeling, by VADER's lexicon.
    pub loaded: Vec<String>,
    /// The claim's words that it drops.
    pub left_out: Vec<String>,
}

/// The words of `text` that `other` lacks, as they are written.
fn lacking<'t>(text: &'t str, other: &str) -> impl Iterator<Item = &'t str> {
    let bare = text.split_whitespace().map(|token| token.trim_matches(|c: char| !c.is_alphanumeric()));
    bare.filter(move |word| !words::keywords(word).is_empty() && words::overlap(word, other) == 0.0)
}

/// `None` for a wording that makes up a figure, or leaves the topic.
fn read(claim: &str, pair: &Pair, camp: u8, line: &str) -> Option<Spin> {
    let wording = line.split_once(':')?.1.trim().trim_matches(['"', '“', '”']);
    let is_faithful = guard::numbers(wording).is_subset(&guard::numbers(claim))
        && words::overlap(claim, wording) >= ON_TOPIC;
    let has_feeling = |word: &&str| crate::affect::sentiment(word).compound != 0.0;
    is_faithful.then(|| Spin {
        camp,
        speaker: format!("someone who {}", pair.camps[usize::from(camp)].stance),
        wording: wording.into(),
        loaded: lacking(wording, claim).filter(has_feeling).take(MAX_WORDS_LISTED).map(Into::into).collect(),
        left_out: lacking(claim, wording).take(MAX_WORDS_LISTED).map(Into::into).collect(),
    })
}

pub(crate) async fn write(session: &Session<'_>, pair: &Pair) -> Result<Vec<Spin>> {
    let claim = session.claim().in_english().to_owned();
    let lines = session.list(&prompts::spin(&claim, pair), 2, &claim).await?;
    let of_camp = |camp: u8| {
        let name = words::words(&pair.camps[usize::from(camp)].name);
        read(&claim, pair, camp, lines.iter().find(|line| words::words(line).starts_with(&name))?)
    };
    Ok([0, 1].into_iter().filter_map(of_camp).collect())
}
