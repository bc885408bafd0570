//! Language models behind any endpoint.
//!
//! A [`Chat`] makes one completion in one service's format. [`Model`] turns that into a
//! dependable [`check::services::Llm`]: it queues, retries, adapts and rejects bad replies.
//!
//! A service with an OpenAI-compatible API needs no code. Another wire format is a module beside `openai.rs`. It
//! reports a stream that broke off as a reply with no `end`, so that it cannot become a verdict.

mod anthropic;
mod chat;
mod dialect;
mod endpoint;
mod events;
mod labels;
mod listing;
mod model;
mod openai;
pub mod openrouter;
mod refusal;
mod remote;
mod search;
mod spending;
mod think;

pub use chat::{Call, Chat, End, Problem, Reply};
pub use endpoint::{Endpoint, Provider};
pub use listing::list_models;
pub use model::Model;
pub use search::HostedSearch;
pub use spending::{Cap, Ledger, Meter};
