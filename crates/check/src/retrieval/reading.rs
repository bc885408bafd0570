//! What the sources say of the claim, by a verifier on the device. It is never a ruling.

use serde::{Deserialize, Serialize};

use super::passages::{Sentence, titled};
use crate::evidence::Passage;
use crate::session::Session;
use crate::text::quotes::Quote;

/// The best sentences that are each read alone.
const READ_ALONE: usize = 5;
/// From here up, a sentence bears on the claim.
pub const BEARS: f64 = 0.5;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Lean {
    Supports,
    Contradicts,
    /// One source supports the claim and another contradicts it.
    Mixed,
    #[default]
    None,
}

/// The verifier's view of one sentence, or of a few together.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Finding {
    pub quotes: Vec<Quote>,
    pub supports: f64,
    pub contradicts: f64,
    /// The log-odds that the first quote is about the claim.
    pub relevance: f64,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Reading {
    pub lean: Lean,
    pub findings: Vec<Finding>,
}

impl Finding {
    /// What a fact-checker's rating of this very claim says, if it takes a side.
    pub(crate) fn published(sentence: &Sentence, rating: &str) -> Option<Self> {
        let supports = crate::published::signal(rating)?;
        Some(Self { quotes: vec![sentence.quote()], supports, contradicts: 1.0 - supports, relevance: 10.0 })
    }

    pub(crate) fn strength(&self, for_claim: bool) -> f64 {
        if for_claim { self.supports } else { self.contradicts }
    }
}

impl Reading {
    /// The strongest finding for the claim or against it, if one bears on it.
    pub fn best(&self, for_claim: bool) -> Option<&Finding> {
        let bearing = self.findings.iter().filter(|finding| finding.strength(for_claim) >= BEARS);
        bearing.min_by(|a, b| b.strength(for_claim).total_cmp(&a.strength(for_claim)))
    }

    pub(crate) fn of_alone(&self, quote: &Quote) -> Option<&Finding> {
        self.findings.iter().find(|finding| finding.quotes == std::slice::from_ref(quote))
    }

    /// Whether `quote`, alone or with others, bears on that side of the claim.
    pub(crate) fn confirms(&self, quote: &Quote, for_claim: bool) -> bool {
        self.findings.iter().any(|found| found.quotes.contains(quote) && found.strength(for_claim) >= BEARS)
    }

    /// What the lean rests on: a finding for each side that it names.
    pub fn shown(&self) -> Vec<&Finding> {
        let sides: &[bool] = match self.lean {
            Lean::Supports => &[true],
            Lean::Contradicts => &[false],
            Lean::Mixed => &[true, false],
            Lean::None => &[],
        };
        sides.iter().filter_map(|side| self.best(*side)).collect()
    }

    pub(crate) fn of(published: Vec<Finding>, read: Vec<Finding>) -> Self {
        let findings = [published, read].concat();
        let reading = Self { lean: Lean::None, findings };
        let sure = |side| reading.best(side).is_some_and(|finding| finding.strength(side) >= 0.9);
        let lean = match (sure(true), sure(false)) {
            (true, true) => Lean::Mixed,
            (true, false) => Lean::Supports,
            (false, true) => Lean::Contradicts,
            (false, false) => Lean::None,
        };
        Self { lean, ..reading }
    }

    /// Log-odds that the claim is true.
    pub fn score(&self) -> f64 {
        let most = |side| self.findings.iter().map(|finding| finding.strength(side)).fold(0.01, f64::max);
        crate::profile::logit(most(true).min(0.99)) - crate::profile::logit(most(false).min(0.99))
    }
}

/// One finding for each group of sentences. `None` without a verifier, or for a claim that it cannot read.
pub async fn verify(
    session: &Session<'_>,
    passages: &[Passage],
    groups: &[&[(Sentence, f64)]],
) -> Option<Vec<Finding>> {
    let claim = session.claim();
    let premise = |group: &&[(Sentence, f64)]| {
        let runs = group.chunk_by(|a, b| a.0.passage == b.0.passage).filter_map(|run| {
            let text = run.iter().map(|(sentence, _)| sentence.text.as_str()).collect::<Vec<_>>().join(" ");
            Some(titled(passages.get(run[0].0.passage)?, &text))
        });
        (runs.collect::<Vec<_>>().join(" "), claim.in_english().to_owned())
    };
    let pairs: Vec<_> = claim.has_english().then(|| groups.iter().map(premise).collect())?;
    let findings = groups.iter().zip(session.verify(&pairs).await?).map(|(group, found)| Finding {
        quotes: group.iter().map(|(sentence, _)| sentence.quote()).collect(),
        supports: found.entails,
        contradicts: found.contradicts,
        relevance: group.first().map_or(0.0, |first| first.1),
    });
    Some(findings.collect())
}

/// Reads the best of `ranked`, alone and together.
pub async fn read(
    session: &Session<'_>,
    passages: &[Passage],
    ranked: &[(Sentence, f64)],
) -> Option<Vec<Finding>> {
    let alone = ranked.chunks(1).take(READ_ALONE);
    let together = [2, 4].into_iter().filter_map(|count| ranked.get(..count));
    verify(session, passages, &alone.chain(together).collect::<Vec<_>>()).await
}
