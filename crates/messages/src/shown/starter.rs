//! The starter library: recent fact-checks, sifted from Data Commons' ClaimReview feed as it downloads.
//!
//! The feed is far over the limit for an import, and any site can publish to it.

use std::collections::BTreeMap;

use jiff::civil::Date;
use serde_json::Value;

use crate::t;

pub const FEED: &str = "https://storage.googleapis.com/datacommons-feeds/claimreview/latest/data.json";
pub const TERMS: &str = "https://datacommons.org/factcheck/download";
pub const KEPT: usize = 2_000;
/// Fact-checkers that publish in English, which is all that matching knows.
pub const PUBLISHERS: [&str; 12] = [
    "aap.com.au",
    "africacheck.org",
    "apnews.com",
    "factcheck.afp.com",
    "factcheck.org",
    "fullfact.org",
    "leadstories.com",
    "politifact.com",
    "reuters.com",
    "science.feedback.org",
    "snopes.com",
    "usatoday.com",
];
const MAX_FEED_BYTES: usize = 1_000_000_000;
/// A longer item is skipped. [`KEPT`] of this size still fit an import.
const MAX_ITEM_BYTES: usize = 19_000;
/// The items are in a list, in the feed's one object.
const ITEM_DEPTH: usize = 2;

/// Holds one item at a time, and the newest reviews so far.
#[derive(Default)]
pub struct Sieve {
    today: Date,
    pub bytes: usize,
    depth: usize,
    in_string: bool,
    escaped: bool,
    item: Vec<u8>,
    /// By date, address and claim.
    newest: BTreeMap<(Date, String, String), String>,
}

impl Sieve {
    pub fn new(today: Date) -> Self {
        Self { today, ..Self::default() }
    }

    pub fn pour(&mut self, chunk: &[u8]) -> Result<(), String> {
        self.bytes += chunk.len();
        if self.bytes > MAX_FEED_BYTES {
            return Err(t!("starter_too_large").into());
        }
        for &byte in chunk {
            let was_inside = self.depth > ITEM_DEPTH;
            match byte {
                _ if self.escaped => self.escaped = false,
                b'\\' if self.in_string => self.escaped = true,
                b'"' => self.in_string = !self.in_string,
                _ if self.in_string => {}
                b'{' | b'[' => self.depth += 1,
                b'}' | b']' => self.depth = self.depth.saturating_sub(1),
                _ if byte.is_ascii_whitespace() => continue,
                _ => {}
            }
            if (was_inside || self.depth > ITEM_DEPTH) && self.item.len() < MAX_ITEM_BYTES {
                self.item.push(byte);
            }
            if was_inside && self.depth == ITEM_DEPTH {
                self.sift();
            }
        }
        Ok(())
    }

    fn sift(&mut self) {
        let item: Value = serde_json::from_slice(&self.item).unwrap_or_default();
        self.item.clear();
        for review in item["item"].as_array().map_or(std::slice::from_ref(&item["item"]), Vec::as_slice) {
            if let Some(key) = self.key(review) {
                self.newest.insert(key, review.to_string());
            }
            if self.newest.len() > KEPT {
                self.newest.pop_first();
            }
        }
    }

    /// `None` for a review that is not wanted. Its address decides, since anyone can give a publisher's name.
    fn key(&self, review: &Value) -> Option<(Date, String, String)> {
        let url = review["url"].as_str().filter(|url| check::evidence::on_domain(url, PUBLISHERS))?;
        let claim = review["claimReviewed"].as_str().filter(|claim| !claim.trim().is_empty())?;
        let date: Date = review["datePublished"].as_str()?.get(..10)?.parse().ok()?;
        (date <= self.today).then(|| (date, url.to_owned(), claim.to_owned()))
    }

    /// The reviews, as a file to import.
    pub fn finish(self) -> Result<String, String> {
        if self.depth > 0 {
            return Err(t!("starter_cut_off").into());
        }
        if self.newest.is_empty() {
            return Err(t!("starter_empty").into());
        }
        Ok(format!("[{}]", self.newest.into_values().collect::<Vec<_>>().join(",")))
    }
}
