//! The Bayesian Truth Serum (Prelec, Science 306, 2004), for a question with two answers and α = 1.
//!
//! With x̄ₖ the share who gave answer k, and ȳₖ the geometric mean of its predicted shares, a score is ln(x̄ₖ / ȳₖ)
//! for one's own answer, plus Σₖ x̄ₖ ln(yₖ / x̄ₖ) for one's own predictions y. `truth-serum.csv` has each
//! participant's scores, and `tests/supplement.rs` a worked example.

/// A prediction of 0 or 100% would have an infinite logarithm.
const LEAST: f64 = 0.01;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Response {
    pub endorses: bool,
    /// The share of others expected to endorse.
    pub prediction: f64,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Score {
    /// ln(x̄ / ȳ) for one's own answer: positive if it is more common than was predicted.
    pub information: f64,
    /// Σ x̄ ln(y / x̄): 0 for a perfect prediction, and else negative.
    pub prediction: f64,
}

/// One question's responses, summed up. Each pair is for "true" and then "false".
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Crowd {
    /// x̄.
    pub endorsed: [f64; 2],
    /// ȳ, the geometric mean of the predictions.
    pub predicted: [f64; 2],
}

impl Response {
    fn predictions(self) -> [f64; 2] {
        let share = self.prediction.clamp(LEAST, 1.0 - LEAST);
        [share, 1.0 - share]
    }
}

impl Crowd {
    /// `None` for fewer than two, since nobody then has others to predict.
    pub fn of(responses: &[Response]) -> Option<Self> {
        let count = Some(responses.len() as f64).filter(|count| *count >= 2.0)?;
        let share = responses.iter().filter(|response| response.endorses).count() as f64 / count;
        let logs = |answer: usize| responses.iter().map(|r| r.predictions()[answer].ln()).sum::<f64>();
        Some(Self {
            endorsed: [share, 1.0 - share],
            predicted: [0, 1].map(|answer| (logs(answer) / count).exp()),
        })
    }

    /// For one of the responses that the crowd was made of.
    pub fn score(&self, response: Response) -> Score {
        let own = usize::from(!response.endorses);
        let terms = self.endorsed.into_iter().zip(response.predictions()).filter(|(x, _)| *x > 0.0);
        Score {
            information: (self.endorsed[own] / self.predicted[own]).ln(),
            prediction: terms.map(|(x, y)| x * (y / x).ln()).sum(),
        }
    }

    /// The answer with the higher information score, unless they tie.
    pub fn surprisingly_common(&self) -> Option<bool> {
        let lead = self.endorsed[0] / self.predicted[0] - self.endorsed[1] / self.predicted[1];
        (lead.abs() > 1e-9).then_some(lead > 0.0)
    }
}
