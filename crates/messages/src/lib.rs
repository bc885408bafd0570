//! What the extension's parts say to each other, and what they store. It is pure, so it is tested natively.
//!
//! A new request goes in [`sent::reader`], or from a content script in [`sent::visitor`], and a new setting in
//! [`settings::More`]. The older types are closed, so that programs written against them keep compiling.

pub mod retell;
pub mod sent;
pub mod shown;
pub mod stored;
pub mod text;

pub use sent::{app, page};
use serde::de::DeserializeOwned;
pub use shown::{card, catalog, diagnostics, feed, first_run, share, starter};
pub use stored::{backup, batch, keys, log, participation, record, settings, sharing};
pub use study::self_test;

/// The version of every stored record and exported line.
pub const FORMAT: u32 = 1;

fn names_later_format(value: &serde_json::Value) -> bool {
    value["format"].as_u64() > Some(FORMAT.into())
        || value["report"]["format"].as_u64() > Some(check::FORMAT.into())
}

pub fn is_from_later_version(json: &str) -> bool {
    serde_json::from_str(json).is_ok_and(|value| names_later_format(&value))
}

/// Reads a stored value, and refuses one from a later version, which saving it again would damage.
pub fn read_stored<T: DeserializeOwned>(json: &str) -> Result<T, String> {
    // The parser's own words could quote a key.
    let damaged = |_| t!("data_damaged").to_owned();
    let value: serde_json::Value = serde_json::from_str(json).map_err(damaged)?;
    if names_later_format(&value) {
        return Err(t!("data_newer").into());
    }
    serde_json::from_value(value).map_err(damaged)
}

pub fn read_request<T: DeserializeOwned>(json: &str) -> check::Result<T> {
    serde_json::from_str(json).map_err(|error| {
        check::Failure::input(t!("data_bad_request", why = check::text::words::clip(&error.to_string(), 200)))
    })
}
