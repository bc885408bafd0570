//! Whether a text asserts a claim: the guard between a similar wording and a badge.
//!
//! Rules come first and can only refuse. What they let through must convince the entailment model.

mod pair;
mod undertone;

use std::sync::LazyLock;

use serde::Serialize;

use self::pair::Pair;
use crate::fitted::threshold;
use crate::services::{Embedder, Entailer, Entailment, similarity};
use crate::text::{figures, guard, listed, pattern, post, words};
use crate::{Cause, Result, told};

/// From this cosine up, texts are about the same thing.
static RELATED: LazyLock<f64> = LazyLock::new(|| threshold("embed", "related"));
static ENTAILS: LazyLock<f64> = LazyLock::new(|| threshold("guard", "entails"));

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Relation {
    /// The text asserts the claim, and may say more.
    Same,
    Opposite,
    Related,
    Unrelated,
}

impl Relation {
    pub fn name(self) -> &'static str {
        match self {
            Self::Same => "same",
            Self::Opposite => "opposite",
            Self::Related => "related",
            Self::Unrelated => "unrelated",
        }
    }
}

/// What was measured of a text and a claim.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
pub struct Signals {
    pub cosine: f64,
    /// The share of the claim's keywords that the text has.
    pub coverage: f64,
    /// How many keywords that is.
    pub shared: f64,
    /// The share of the text's keywords that the claim has.
    pub overlap: f64,
    /// The share of the claim's names that the text has.
    pub names: f64,
    pub entailment: Option<Entailment>,
    /// The text has only "he", "she" or "it" where the claim has a name.
    pub unnamed: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Comparison {
    pub relation: Relation,
    pub reason: &'static str,
    pub signals: Signals,
}

impl Comparison {
    /// Whether the text says the whole claim outright, and does not just point to it.
    pub fn is_plain(&self) -> bool {
        self.relation == Relation::Same
            && !self.signals.unnamed
            && self.signals.entailment.is_none_or(|found| found.entails >= *ENTAILS)
    }
}

#[derive(Clone, Copy)]
pub struct Guard<'a> {
    pub embedder: &'a dyn Embedder,
    pub entailer: &'a dyn Entailer,
}

/// How a claim came to be compared with a text.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    /// Another claim of a library fits the text clearly better.
    Behind,
    Contender,
    /// It is near the text, and no other claim of a library is. A retelling of it then counts too.
    Unrivalled,
}

#[derive(Debug, Clone, Copy)]
pub struct Candidate<'a> {
    pub text: &'a str,
    pub claim: &'a str,
    pub cosine: f64,
    pub standing: Standing,
}

/// Fact-checkers add details, so a post seldom entails their wording of it. A text that differs from
/// the claim in only a word or two is another matter: there the model's doubt is about those words.
fn retells(signals: &Signals, entailment: Entailment) -> bool {
    let is_variant = signals.coverage >= 0.65 && signals.overlap >= 0.75;
    let is_detailed = signals.shared >= 2.5 && signals.shared / signals.coverage >= 5.5;
    is_detailed && signals.cosine >= 0.45 && entailment.contradicts < 0.5 && !is_variant
}

fn by_entailment(signals: &Signals, entailment: Entailment, standing: Standing) -> (Relation, &'static str) {
    // The model overlooks a missing name, so only a very close wording may do without one.
    let is_anchored = (signals.coverage > 0.0 || signals.cosine >= 0.6)
        && (signals.names >= 0.7 || signals.unnamed || signals.cosine >= 0.75);
    if entailment.entails >= *ENTAILS && entailment.contradicts < 0.1 && is_anchored {
        (Relation::Same, "it entails the claim")
    } else if standing == Standing::Unrivalled && retells(signals, entailment) {
        (Relation::Same, "it retells the claim")
    } else if entailment.contradicts >= 0.8 && signals.coverage >= 0.5 {
        (Relation::Opposite, "it contradicts the claim")
    } else if signals.cosine < *RELATED && signals.coverage < 0.6 {
        (Relation::Unrelated, "it is about something else")
    } else {
        (Relation::Related, "it does not clearly assert the claim")
    }
}

fn whole<T>(answers: Vec<T>, asked: usize) -> Result<Vec<T>> {
    let short = || told!("told_skipped_text").fail(Cause::Service);
    if answers.len() == asked { Ok(answers) } else { Err(short()) }
}

impl Guard<'_> {
    async fn entail(&self, pairs: &[(String, String)]) -> Result<Vec<Entailment>> {
        // Asking for nothing must not load the model.
        if pairs.is_empty() { Ok(Vec::new()) } else { whole(self.entailer.entail(pairs).await?, pairs.len()) }
    }

    /// One vector for each text, made of its plain words.
    pub async fn vectors(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>> {
        let plain: Vec<_> = texts.iter().map(|text| post::plain(text)).collect();
        if plain.is_empty() { Ok(Vec::new()) } else { whole(self.embedder.embed(&plain).await?, plain.len()) }
    }

    /// Compares each text with its claim.
    pub async fn compare<'t>(&self, pairs: &[(&'t str, &'t str)]) -> Result<Vec<Comparison>> {
        let vectors =
            self.vectors(&pairs.iter().flat_map(|pair| [pair.0, pair.1]).collect::<Vec<_>>()).await?;
        let candidate = |(&(text, claim), both): (&(&'t str, &'t str), &[Vec<f32>])| Candidate {
            text,
            claim,
            cosine: similarity(&both[0], &both[1]),
            standing: Standing::Contender,
        };
        self.judge(&pairs.iter().zip(vectors.chunks_exact(2)).map(candidate).collect::<Vec<_>>()).await
    }

    /// As [`Self::compare`], for what a search has found.
    pub async fn judge(&self, candidates: &[Candidate<'_>]) -> Result<Vec<Comparison>> {
        let (mut comparisons, mut open, mut questions) = (Vec::new(), Vec::new(), Vec::new());
        for (at, candidate) in candidates.iter().enumerate() {
            let pair = Pair::new(candidate.text, candidate.claim);
            let signals = pair.signals(candidate.cosine);
            let ruled = pair.by_rules(&signals, candidate.standing);
            if ruled.is_none() {
                open.push(at);
                questions
                    .push((pair.premise_with_subject().unwrap_or_else(|| pair.premise()), pair.hypothesis()));
            }
            let (relation, reason) = ruled.unwrap_or((Relation::Related, ""));
            comparisons.push(Comparison { relation, reason, signals });
        }
        for (at, entailment) in open.into_iter().zip(self.entail(&questions).await?) {
            let signals = Signals { entailment: Some(entailment), ..comparisons[at].signals };
            let (relation, reason) = by_entailment(&signals, entailment, candidates[at].standing);
            comparisons[at] = Comparison { relation, reason, signals };
        }
        Ok(comparisons)
    }

    /// Whether `claim` says all that `text` asserts. Only then may the text inherit a verdict of true.
    pub async fn covers(&self, claim: &str, text: &str) -> Result<bool> {
        if !post::is_whole(text) || undertone::is_present(text, claim) {
            return Ok(false);
        }
        let pair = Pair::new(undertone::split_tags(text).0, claim);
        let (known, claimed) = (words::words(&pair.claim), figures::read(&pair.claim));
        let mut questions = Vec::new();
        for sentence in words::sentences(&pair.text) {
            let said = words::words(sentence);
            if words::spelt(sentence) == words::spelt(&pair.claim) || said.iter().all(|word| is_filler(word))
            {
                continue;
            }
            let adds_a_figure = figures::read(sentence).iter().any(|figure| !claimed.contains(figure));
            let adds_a_name =
                guard::names(sentence).iter().any(|name| !known.contains(name) && !is_filler(name));
            let reasons = |text: &str| {
                pattern!(
                    r"(?i)\b(?:so|because|therefore|hence|thus|which|why|means|proves?|thanks to|due to)\b"
                )
                .find_iter(text)
                .count()
            };
            if adds_a_figure
                || adds_a_name
                || reasons(sentence) > reasons(&pair.claim)
                || questions.len() == 4
            {
                return Ok(false);
            }
            let substance: Vec<_> = sentence
                .split_whitespace()
                .skip_while(|word| words::words(word).iter().all(|w| is_opener(w)))
                .collect();
            questions.push((pair.claim.clone(), substance.join(" ")));
        }
        Ok(self.entail(&questions).await?.iter().all(|answer| answer.entails >= *ENTAILS))
    }

    /// Whether two wordings make one claim: each asserts the other.
    pub async fn are_one_claim(&self, first: &str, second: &str) -> Result<bool> {
        let same =
            self.compare(&[(first, second)]).await?.iter().all(|found| found.relation == Relation::Same);
        Ok(same && self.covers(second, first).await?)
    }
}

/// A word that only announces what follows.
fn is_opener(word: &str) -> bool {
    listed("til fyi psa breaking news reminder fun fact wow yes omg btw", word)
}

/// A word that asserts nothing.
fn is_filler(word: &str) -> bool {
    is_opener(word) || listed("amazing incredible interesting cool wild true so please share rt", word)
}
