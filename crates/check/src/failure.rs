//! Why a stage stopped, in words that name the cause and the cure.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    /// The claim or an option cannot be used.
    Input,
    /// The settings are missing or wrong: address, key or model.
    Setup,
    Network,
    Silence,
    RateLimit,
    /// Credit or a quota is spent, so waiting a moment will not help.
    Quota,
    /// The reader's own daily cap.
    Cap,
    Service,
    CutOff,
    Empty,
    Refused,
    Unreadable,
    Storage,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[error("{message}")]
pub struct Failure {
    pub cause: Cause,
    pub message: String,
}

impl Failure {
    pub fn new(cause: Cause, message: impl Into<String>) -> Self {
        Self { cause, message: message.into() }
    }

    pub fn input(message: impl Into<String>) -> Self {
        Self::new(Cause::Input, message)
    }
}

impl From<acrd::Error> for Failure {
    fn from(error: acrd::Error) -> Self {
        Self::input(error.to_string())
    }
}

pub type Result<T, E = Failure> = std::result::Result<T, E>;
