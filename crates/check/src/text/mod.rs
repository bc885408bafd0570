//! The `text` crate, and what needs a check's passages.

pub mod quotes;

pub use ::text::{figures, guard, language, post, scrub, stance, vader, words};
pub(crate) use ::text::{listed, pattern};
