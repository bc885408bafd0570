//! What the rest of a batch will take.

use check::Depth;
use check::services::Usage;
use serde::{Deserialize, Serialize};

use crate::settings::Settings;
use crate::t;

/// One quick check without sources, as measured on the default local model and two cores.
const REFERENCE_SECONDS: f64 = 158.0;
const REFERENCE_TOKENS: f64 = 4_725.0;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Estimate {
    pub checks: usize,
    /// How many of the reader's own checks it rests on. With none, it rests on the reference check.
    pub measured: usize,
    pub seconds: Option<f64>,
    pub tokens: Option<f64>,
    /// US dollars.
    pub cost: Option<f64>,
    pub is_local: bool,
    /// The daily cap will stop it before its end.
    pub over_cap: bool,
}

impl Estimate {
    /// `earlier` are finished checks under the same model and depth. `spent` is today's spending.
    pub fn of(checks: usize, earlier: &[Usage], settings: &Settings, spent: Usage) -> Self {
        let (endpoint, count) = (&settings.endpoint, checks as f64);
        let is_local = settings.endpoints().all(|endpoint| endpoint.is_local());
        let mut estimate = Self { checks, measured: earlier.len(), is_local, ..Self::default() };
        let scaled = |part: &dyn Fn(&Usage) -> Option<f64>| {
            Some(earlier.iter().map(part).sum::<Option<f64>>()? / earlier.len() as f64 * count)
        };
        if !earlier.is_empty() {
            // A check's time is summed over its calls, some of which ran side by side.
            estimate.seconds =
                scaled(&|usage| Some(usage.milliseconds as f64 / 1e3 / endpoint.parallel() as f64));
            estimate.tokens = scaled(&|usage| Some(usage.tokens() as f64));
            let priced = |usage: &Usage| {
                let [input, output] = endpoint.prices?;
                Some((input * usage.tokens_in as f64 + output * usage.tokens_out as f64) / 1e6)
            };
            estimate.cost = scaled(&|usage| priced(usage).or(usage.cost));
        } else if settings.depth == Depth::Quick {
            estimate.seconds = is_local.then_some(REFERENCE_SECONDS * count);
            estimate.tokens = Some(REFERENCE_TOKENS * count);
            // Nearly all of a check's tokens are read, not written.
            estimate.cost = endpoint.prices.map(|[input, _]| input * REFERENCE_TOKENS * count / 1e6);
        }
        let exceeds = |more: Option<f64>, used: f64, cap: Option<f64>| {
            more.zip(cap).is_some_and(|(more, cap)| used + more > cap)
        };
        estimate.over_cap =
            exceeds(estimate.tokens, spent.tokens() as f64, settings.cap.tokens.map(|cap| cap as f64))
                || exceeds(estimate.cost, spent.cost.unwrap_or(0.0), settings.cap.cost);
        estimate
    }

    pub fn time_words(&self) -> String {
        match self.seconds.map(|seconds| seconds / 60.0) {
            None => t!("batch_unknown").into(),
            Some(..1.0) => t!("batch_seconds").into(),
            Some(minutes @ ..120.0) => t!("batch_minutes", count = minutes.round()),
            Some(minutes) => t!("batch_hours", count = (minutes / 60.0).round()),
        }
    }

    pub fn cost_words(&self) -> String {
        match (self.cost, self.tokens) {
            (Some(..0.01), _) => t!("batch_under_a_cent").into(),
            (Some(cost), _) => t!("batch_dollars", dollars = format!("{cost:.2}")),
            _ if self.is_local => t!("batch_free").into(),
            (_, Some(tokens)) => t!("batch_unpriced", thousands = (tokens / 1e3).ceil()),
            _ => t!("batch_unknown").into(),
        }
    }

    pub fn basis_words(&self) -> String {
        match self.measured {
            0 => t!("batch_guessed").into(),
            count => t!("batch_measured", count = count),
        }
    }
}
