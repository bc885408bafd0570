//! A study: its file, its consent, its assignment and its events. There is no I/O here, so the
//! extension and the server apply the very same rules.

pub mod assign;
pub mod consent;
pub mod ethics;
pub mod event;
mod file;
pub mod freeze;
pub mod invitation;
pub mod lab;
mod method;
pub mod rival_wording;
pub mod self_test;
pub mod sortition;
pub mod starters;
pub mod terms;
pub mod wire;
pub mod wording;

pub use file::*;
use sha2::{Digest, Sha256};

/// The version of the study file, the freeze record, the wire types and the exports.
pub const FORMAT: u32 = 1;
/// Crucible's own version, which every event carries.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");

pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

pub fn sha256(text: &str) -> String {
    format!("{:x}", Sha256::digest(text))
}

/// Whether `text` is safe as it stands in an address, a file's name and a column's name.
pub fn is_id(text: &str) -> bool {
    (1..=64).contains(&text.len())
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
}
