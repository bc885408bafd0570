//! The stages that ask a model or a source. Each does nothing if its result is already in the report.

pub mod baselines;
pub mod claim;
mod coverage;
pub mod debate;
pub mod evidence;
pub mod insight;
pub mod judge;
mod reason;
pub mod reframing;
pub mod setup;
