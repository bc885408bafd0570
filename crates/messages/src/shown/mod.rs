//! View models. Their words come from [`crate::text`] and [`crate::retell`].

pub mod card;
pub mod catalog;
pub mod diagnostics;
pub mod feed;
pub mod first_run;
pub mod share;
pub mod starter;
