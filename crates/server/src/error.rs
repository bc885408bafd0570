//! Why a request is refused.

use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::{Extension, Json};
use study::wire::{Problem, Refusal};

#[derive(Debug)]
pub struct Error {
    pub status: StatusCode,
    pub code: &'static str,
    pub message: String,
    /// For the operator's log, never for the caller.
    cause: Option<String>,
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    pub fn new(status: u16, code: &'static str, message: impl Into<String>) -> Self {
        let status = StatusCode::from_u16(status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
        Self { status, code, message: message.into(), cause: None }
    }

    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new(422, "invalid", message)
    }

    pub fn wrong_token() -> Self {
        Self::new(
            401,
            "wrong_token",
            "This link or token is not known here. It may be mistyped, or its owner may have withdrawn.",
        )
    }

    pub fn no_study() -> Self {
        Self::new(404, "no_study", "There is no such study on this server. Check the link or the id.")
    }

    pub fn internal(cause: impl std::fmt::Display) -> Self {
        let error =
            Self::new(503, "unavailable", "The server could not do that just now. Try again in a moment.");
        Self { cause: Some(cause.to_string()), ..error }
    }

    pub fn log(&self) {
        self.cause.iter().for_each(|cause| eprintln!("crucible: {cause}"));
    }
}

impl std::fmt::Display for Error {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(self.cause.as_ref().unwrap_or(&self.message))
    }
}

impl std::error::Error for Error {}

impl From<sqlx::Error> for Error {
    fn from(error: sqlx::Error) -> Self {
        // Only a withdrawal, a moment ago, takes away a row that another refers to.
        match error.as_database_error().is_some_and(|error| error.is_foreign_key_violation()) {
            true => Self::wrong_token(),
            false => Self::internal(format!("The database failed: {error}")),
        }
    }
}

impl From<serde_json::Error> for Error {
    fn from(error: serde_json::Error) -> Self {
        Self::internal(format!("A stored record cannot be read: {error}"))
    }
}

impl IntoResponse for Error {
    fn into_response(self) -> Response {
        self.log();
        let (why, challenge) = (Extension(Why(self.message.clone())), [(header::WWW_AUTHENTICATE, "Bearer")]);
        let body = Json(Refusal { error: Problem { code: self.code.into(), message: self.message } });
        (self.status, (self.status == StatusCode::UNAUTHORIZED).then_some(challenge), why, body)
            .into_response()
    }
}

/// A refusal's message, for the page that a person gets in place of the JSON.
#[derive(Clone)]
pub struct Why(pub String);
