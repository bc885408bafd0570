//! The turns of a debate.

use serde::{Deserialize, Serialize};

use crate::Stage;
use crate::text::quotes::Quote;

/// An argument has fewer words than this.
pub const ARGUMENT_WORDS: usize = 120;
/// A crux has fewer words than this.
pub const CRUX_WORDS: usize = 50;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Side {
    Advocate,
    Destructor,
}

impl Side {
    pub const BOTH: [Self; 2] = [Self::Advocate, Self::Destructor];

    pub fn name(self) -> &'static str {
        match self {
            Self::Advocate => "Advocate",
            Self::Destructor => "Destructor",
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Part {
    Opening,
    /// Rounds count from 1.
    Rebuttal(u8),
    Crux,
}

/// How long the debaters speak.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Form {
    /// A sentence or two, for a slow model.
    #[default]
    Brief,
    /// CRUX's limits: [`ARGUMENT_WORDS`] and [`CRUX_WORDS`].
    Full,
}

impl Form {
    fn is_brief(&self) -> bool {
        *self == Self::Brief
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Turn {
    pub side: Side,
    pub part: Part,
    pub text: String,
    pub quotes: Vec<Quote>,
    #[serde(default, skip_serializing_if = "Form::is_brief")]
    pub form: Form,
}

impl Turn {
    pub fn title(&self) -> &'static str {
        Stage::of_turn(self.side, self.part).title()
    }
}
