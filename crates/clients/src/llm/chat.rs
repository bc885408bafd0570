//! One completion, in terms that every service shares.

use std::time::Duration;

use async_trait::async_trait;
use check::Failure;
use check::services::Flow;
use serde_json::Value;

pub struct Call<'a> {
    pub prompt: &'a str,
    pub max_tokens: u32,
    pub logprobs: bool,
    /// The JSON Schema that the reply should follow.
    pub schema: Option<&'a Value>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum End {
    Complete,
    /// The token cap ended it.
    Length,
    Refused(String),
    /// The caller had heard enough.
    Stopped,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Token {
    pub text: String,
    /// The likeliest tokens in its place, with their log probabilities.
    pub rivals: Vec<(String, f64)>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Reply {
    pub text: String,
    pub tokens: Vec<Token>,
    /// The model reasoned in a field of its own.
    pub reasoned: bool,
    /// `None` means that the stream broke off.
    pub end: Option<End>,
    pub tokens_in: Option<u64>,
    pub tokens_out: Option<u64>,
    pub cost: Option<f64>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Problem {
    Final(Failure),
    /// Worth another try, after the time that the service asked for, if it did.
    Passing(Failure, Option<Duration>),
}

impl From<Failure> for Problem {
    fn from(failure: Failure) -> Self {
        Self::Final(failure)
    }
}

#[async_trait(?Send)]
pub trait Chat {
    /// `watch` sees the whole text so far.
    async fn complete(
        &self,
        call: &Call<'_>,
        watch: &dyn for<'t> Fn(&'t str) -> Flow,
    ) -> Result<Reply, Problem>;
}
