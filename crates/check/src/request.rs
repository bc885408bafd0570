//! What the reader asked for.

use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use crate::camps::Pair;
use crate::{Cause, Result, told};

pub const MAX_CLAIM_CHARS: usize = 2_000;
pub const MAX_SUPPLIED: usize = 100;
pub const MAX_SUPPLIED_CHARS: usize = 500_000;
pub const MAX_TRIALS: usize = 5;

/// Which parts of a check run.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Scope {
    #[default]
    Whole,
    Debate,
    /// The camps alone, with D from [`Request::expert`].
    Reframing,
    /// Only the camps' ratings of the unattributed claim.
    Baseline,
    /// Sources and no verdict, for a reader without a model.
    Evidence,
    /// The Judge on the sources alone, for evaluations.
    SingleAgent,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Depth {
    #[default]
    Quick,
    /// Two rounds of rebuttal, then a panel of three judges.
    Thorough,
}

/// The game's parameters.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Weights {
    pub a: f64,
    pub b: f64,
    pub beta: f64,
}

impl Default for Weights {
    fn default() -> Self {
        Self { a: 0.7, b: 0.3, beta: 0.5 }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Options {
    pub scope: Scope,
    pub depth: Depth,
    /// The camps to ask. `None` picks a pair that fits the claim.
    pub camps: Option<Pair>,
    pub trials: usize,
    pub weights: Weights,
    /// The reader's language, as a tag such as `en` or `pt-BR`.
    pub language: String,
    pub blocked_domains: Vec<String>,
    pub preferred_domains: Vec<String>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            scope: Scope::Whole,
            depth: Depth::Quick,
            camps: None,
            trials: 2,
            weights: Weights::default(),
            language: "en".into(),
            blocked_domains: Vec::new(),
            preferred_domains: Vec::new(),
        }
    }
}

impl Options {
    pub fn validate(&self) -> Result<()> {
        for (field, value) in [("a", self.weights.a), ("b", self.weights.b), ("beta", self.weights.beta)] {
            acrd::unit(field, value)?;
        }
        if !(2..=MAX_TRIALS).contains(&self.trials) {
            return Err(told!("told_bad_trials", trials = self.trials, most = MAX_TRIALS).fail(Cause::Input));
        }
        self.camps.as_ref().map_or(Ok(()), Pair::validate)
    }
}

/// The post around a selection.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Post {
    pub text: String,
    /// Earlier posts of the thread, oldest first.
    pub thread: Vec<String>,
    pub author: Option<String>,
    pub date: Option<Date>,
    pub url: Option<String>,
    pub links: Vec<String>,
    pub has_media: bool,
}

/// A source from the reader. With `text`, it stands as it is and `url` is never fetched.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Supplied {
    pub text: Option<String>,
    pub url: Option<String>,
    pub date: Option<Date>,
}

impl Supplied {
    /// What a reader typed: a lone address is a page to read, and anything else is the source's text.
    pub fn typed(source: &str) -> Result<Self> {
        match source.trim() {
            "" => Err(told!("told_the_source_is_empty_give").fail(Cause::Input)),
            url if crate::evidence::host(url).is_some() && !url.contains(char::is_whitespace) => {
                Ok(Self { url: Some(url.into()), ..Self::default() })
            }
            text => Ok(Self { text: Some(text.into()), ..Self::default() }),
        }
    }
}

/// Real people's mean rating, which replaces a camp's simulated one.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct HumanRating {
    pub camp: String,
    /// The camp whose speaker they heard it from. `None` is the unattributed claim.
    #[serde(default)]
    pub speaker: Option<String>,
    /// The speaker denied the claim. The rating is still their belief in the claim.
    #[serde(default)]
    pub denied: bool,
    /// They had seen the expert signal.
    #[serde(default)]
    pub informed: bool,
    pub rating: f64,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Request {
    /// The selection, or the claim as typed.
    pub text: String,
    /// Rewrite `text` to stand alone, split it, or set it aside. Otherwise it is checked as given.
    pub extract: bool,
    pub post: Post,
    pub supplied: Vec<Supplied>,
    /// An expert's probability that the claim is true. It replaces the Judge's as D.
    pub expert: Option<f64>,
    pub human_ratings: Vec<HumanRating>,
    pub options: Options,
}

impl Request {
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    /// A request for another claim of the same post. What people said of this one does not carry over.
    pub fn for_other_claim(&self, text: String) -> Self {
        Self { text, extract: false, expert: None, human_ratings: Vec::new(), ..self.clone() }
    }

    pub fn validate(&self) -> Result<()> {
        if !self.text.chars().any(char::is_alphanumeric) {
            return Err(told!("told_there_is_no_claim_to").fail(Cause::Input));
        }
        let length = self.text.trim().chars().count();
        if length > MAX_CLAIM_CHARS {
            return Err(
                told!("told_that_is_characters_and_the", length, limit = MAX_CLAIM_CHARS).fail(Cause::Input)
            );
        }
        let supplied: usize = self.supplied.iter().flat_map(|s| &s.text).map(|t| t.chars().count()).sum();
        if self.supplied.len() > MAX_SUPPLIED || supplied > MAX_SUPPLIED_CHARS {
            return Err(told!(
                "told_too_much_evidence",
                sources = MAX_SUPPLIED,
                characters = MAX_SUPPLIED_CHARS
            )
            .fail(Cause::Input));
        }
        if let Some(expert) = self.expert {
            acrd::unit("expert", expert)?;
        } else if self.options.scope == Scope::Reframing {
            return Err(told!("told_needs_expert").fail(Cause::Input));
        }
        for human in &self.human_ratings {
            acrd::unit("rating", human.rating)?;
        }
        self.options.validate()
    }
}
