//! The Claim Robustness Index (Eq. 1-4).

use serde::{Deserialize, Serialize};

use crate::{Error, unit};

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Judgments {
    /// J*, before reframing.
    pub before: [f64; 2],
    /// J**, after it.
    pub after: [f64; 2],
    /// The expert signal.
    pub d: f64,
    pub beta: f64,
    pub stability: f64,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Index {
    pub alpha: f64,
    pub agreement: f64,
    pub expert_alignment: f64,
    pub updating: f64,
    pub stability: f64,
    pub cri: f64,
}

impl Index {
    fn combine(alpha: f64, agreement: f64, expert_alignment: f64, updating: f64, stability: f64) -> Self {
        let cri = (((agreement + expert_alignment) / 2.0 + updating) * stability).min(1.0);
        Self { alpha, agreement, expert_alignment, updating, stability, cri }
    }

    /// The index with only `share` of its updating term.
    pub fn with_updating_scaled(self, share: f64) -> Self {
        Self::combine(
            self.alpha,
            self.agreement,
            self.expert_alignment,
            self.updating * share,
            self.stability,
        )
    }
}

impl Judgments {
    /// The index as the paper has it: movement in any direction counts as updating.
    pub fn index(&self) -> Result<Index, Error> {
        self.index_counting([true, true])
    }

    /// The index of a check: a camp whose `observed` belief left the expert signal earns nothing for moving.
    pub fn index_given(&self, observed: [f64; 2]) -> Result<Index, Error> {
        let observed = [unit("x1", observed[0])?, unit("x2", observed[1])?];
        self.index_counting([0, 1].map(|i| (observed[i] - self.d).abs() <= (self.before[i] - self.d).abs()))
    }

    fn index_counting(&self, counts: [bool; 2]) -> Result<Index, Error> {
        let before = [unit("j1", self.before[0])?, unit("j2", self.before[1])?];
        let after = [unit("j1_post", self.after[0])?, unit("j2_post", self.after[1])?];
        let (d, beta, stability) =
            (unit("d", self.d)?, unit("beta", self.beta)?, unit("ts", self.stability)?);

        let (gap_before, gap_after) = ((before[0] - before[1]).abs(), (after[0] - after[1]).abs());
        let agreement = 1.0 - gap_after;
        let expert_alignment = 1.0 - ((after[0] - d).abs() + (after[1] - d).abs()) / 2.0;
        let bias = before.map(|judgment| (judgment - d).abs());
        let alpha = (bias[0] + beta) / (bias[0] + bias[1] + 1.0);
        let moved = [0, 1].map(|i| if counts[i] { (after[i] - before[i]).abs() } else { 0.0 });
        let updating = (alpha * moved[0] + (1.0 - alpha) * moved[1]) * (1.0 - gap_after / (gap_before + 1.0));
        Ok(Index::combine(alpha, agreement, expert_alignment, updating, stability))
    }
}
