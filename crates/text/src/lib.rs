//! Plain-text tools that need no model.

pub mod dates;
pub mod figures;
pub mod guard;
pub mod language;
pub mod markup;
pub mod post;
mod roles;
pub mod scrub;
pub mod stance;
pub mod vader;
pub mod words;

pub use regex_lite::Regex;

/// Whether a list of words with spaces between them holds `word`.
pub fn listed(list: &str, word: &str) -> bool {
    list.split(' ').any(|entry| entry == word)
}

/// A regular expression that is compiled once.
#[macro_export]
macro_rules! pattern {
    ($source:expr) => {{
        static PATTERN: std::sync::LazyLock<$crate::Regex> =
            std::sync::LazyLock::new(|| $crate::Regex::new($source).expect("a valid pattern"));
        &*PATTERN
    }};
}
