//! Hosts studies and a shared library. All state is in the database, so any number of copies can serve one deployment.

mod api;
mod app;
mod bundle;
mod db;
mod enrolment;
mod error;
pub mod exports;
mod openapi;
mod pages;
mod relay;
mod routes;
mod sharing;
#[cfg(feature = "testing")]
pub mod testing;
mod watch;

pub use app::{App, Config, new_token};
pub use db::{Db, POSTGRES_CONNECTIONS, Publication};
pub use error::Error;
pub use routes::serve;
pub use sharing::Checker;
