//! Affective bias: a change of tone in a camp's reasons when only the speaker changed.

use vader_sentimental::SentimentIntensityAnalyzer;

use crate::ratings::{Framing, Rationale};

const DEVIATIONS: f64 = 1.5;
/// When every rationale has much the same tone, a trifle would be many deviations.
const MIN_DEVIATION: f64 = 0.1;

/// VADER's scores (Hutto and Gilbert, 2014), for English text.
#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize)]
pub struct Sentiment {
    pub neg: f64,
    pub neu: f64,
    pub pos: f64,
    pub compound: f64,
}

pub fn sentiment(text: &str) -> Sentiment {
    let scores = SentimentIntensityAnalyzer::new().polarity_scores(text);
    Sentiment { neg: scores.neg, neu: scores.neu, pos: scores.pos, compound: scores.compound }
}

/// Marks the rationales whose tone is far from the same camp's on the unattributed claim.
pub fn flag(rationales: &mut [Rationale]) {
    let scores: Vec<_> = rationales.iter().map(|rationale| rationale.sentiment).collect();
    let deviation = acrd::pooled_deviation(&[scores]).unwrap_or(0.0).max(MIN_DEVIATION);
    let plain = [0, 1].map(|camp| {
        rationales.iter().find(|r| r.camp == camp && r.framing == Framing::Unattributed).map(|r| r.sentiment)
    });
    for rationale in rationales {
        let plain = plain[usize::from(rationale.camp % 2)];
        rationale.affective =
            plain.is_some_and(|plain| (rationale.sentiment - plain).abs() > DEVIATIONS * deviation);
    }
}
