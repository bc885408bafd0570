//! The two-player game (Eq. 5-11).

use crate::{Error, unit};

/// Which solution of the game to use.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub enum Form {
    /// The solution of the payoffs' first-order conditions.
    #[default]
    Derived,
    /// Eq. 10-11, which carry an extra factor b on each player's own belief. It reproduces Table 8.
    AsPrinted,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Game {
    /// The weight of collaboration.
    pub a: f64,
    /// The cost of dissent.
    pub b: f64,
    /// Each player's tie to their own camp's speaker.
    pub ties: [f64; 2],
}

impl Game {
    pub fn new(a: f64, b: f64, tie1: f64, tie2: f64) -> Result<Self, Error> {
        Ok(Self { a: unit("a", a)?, b: unit("b", b)?, ties: [unit("tie1", tie1)?, unit("tie2", tie2)?] })
    }

    /// The judgments before reframing, J*. Speaker 1 made the claim, so player 2's tie counts against it.
    pub fn priors(&self) -> [f64; 2] {
        [self.ties[0], 1.0 - self.ties[1]]
    }

    /// The beliefs X once the players have heard the expert signal `d` (Eq. 5-6).
    pub fn beliefs(&self, trust1: f64, trust2: f64, d: f64) -> Result<[f64; 2], Error> {
        let [first, second] = self.priors();
        let d = unit("d", d)?;
        Ok([posterior(first, unit("trust1", trust1)?, d), posterior(second, unit("trust2", trust2)?, d)])
    }

    /// What `player` (0 or 1) earns for `judgments` while holding `belief` (Eq. 7-9).
    pub fn payoff(&self, player: usize, judgments: [f64; 2], belief: f64) -> f64 {
        let (own, other) = if player == 0 { (0, 1) } else { (1, 0) };
        let sympathy = self.ties[other] * (1.0 - self.ties[other]);
        let collaboration = 1.0 - self.a * sympathy * (judgments[own] - judgments[other]).powi(2);
        let dissent = self.b * (judgments[own] - belief).powi(2) * self.ties[own];
        collaboration + self.ties[own] - dissent
    }

    /// The judgments J** from which neither player would move.
    pub fn equilibrium(&self, beliefs: [f64; 2], form: Form) -> Result<[f64; 2], Error> {
        let (x1, x2) = (unit("x1", beliefs[0])?, unit("x2", beliefs[1])?);
        let [t1, t2] = self.ties;
        let pull = |tie: f64| self.a * tie * tie * (1.0 - tie);
        let shared = self.b * t1 * t2;
        let total = pull(t1) + pull(t2) + shared;
        if total == 0.0 {
            return Ok(beliefs);
        }
        let own_factor = if form == Form::AsPrinted { self.b } else { 1.0 };
        let settle = |own_tie: f64, own: f64, other_tie: f64, other: f64| {
            ((pull(other_tie) * other + own_factor * (pull(own_tie) + shared) * own) / total).clamp(0.0, 1.0)
        };
        Ok([settle(t1, x1, t2, x2), settle(t2, x2, t1, x1)])
    }
}

/// A prior moved towards the expert signal by the share `trust` (Eq. 5-6).
pub fn posterior(prior: f64, trust: f64, d: f64) -> f64 {
    ((1.0 - trust) * prior + trust * d).clamp(0.0, 1.0)
}

/// Eq. 5-6 solved for trust. `None` when the prior is already at the signal, where any trust fits.
pub fn trust(prior: f64, belief: f64, d: f64) -> Option<f64> {
    ((d - prior).abs() > 1e-3).then(|| ((belief - prior) / (d - prior)).clamp(0.0, 1.0))
}
