//! The arithmetic of Adversarial Claim Robustness Diagnostics (Faugere, AI 6(7):147, 2025).
//!
//! Equation numbers are the paper's. `docs/method.md` explains where this crate departs from it.

mod game;
mod index;
mod stability;

pub use game::{Form, Game, posterior, trust};
pub use index::{Index, Judgments};
pub use stability::{Icc, icc, pooled_deviation, temporal_stability};

/// Why an input cannot be scored.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum Error {
    #[error("`{field}` is {value}, but it must be a number from 0 to 1")]
    OutOfRange { field: &'static str, value: f64 },
    #[error("the ICC needs {0}")]
    Table(&'static str),
}

/// Passes a value in [0, 1]; anything else, NaN included, is an error that names `field`.
pub fn unit(field: &'static str, value: f64) -> Result<f64, Error> {
    if (0.0..=1.0).contains(&value) { Ok(value) } else { Err(Error::OutOfRange { field, value }) }
}
