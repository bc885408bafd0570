//! From a claim to the sentences that settle it.
//!
//! [`queries`] find whole documents ([`sources`]), which are cut into sentences ([`passages`]) and ranked
//! ([`ranking`]). A verifier then reads the best against the claim ([`reading`]).

pub(crate) mod fact_checks;
pub(crate) mod method2;
pub(crate) mod passages;
pub(crate) mod queries;
pub(crate) mod ranking;
pub(crate) mod reading;
pub(crate) mod sources;

pub use passages::Sentence;
pub use reading::{Finding, Lean, Reading};
