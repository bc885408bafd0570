//! Why a stage stopped, in words that name the cause and the cure.

use serde::{Deserialize, Serialize};

use crate::Told;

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
    /// In English.
    pub message: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub told: Option<Box<Told>>,
}

impl Failure {
    pub fn new(cause: Cause, message: impl Into<String>) -> Self {
        Self { cause, message: message.into(), told: None }
    }

    pub fn input(message: impl Into<String>) -> Self {
        Self::new(Cause::Input, message)
    }

    /// Services echo keys in their errors. One too short to be a key is left, lest it garble words.
    pub fn hiding(mut self, secret: &str) -> Self {
        if secret.len() >= 6 {
            self.message = self.message.replace(secret, "[key]");
            self.told.iter_mut().for_each(|told| told.hide(secret));
        }
        self
    }
}

impl From<acrd::Error> for Failure {
    fn from(error: acrd::Error) -> Self {
        Self::input(error.to_string())
    }
}

pub type Result<T, E = Failure> = std::result::Result<T, E>;
