//! Entries from schema.org's ClaimReview, wherever a feed or a page nests it, and from Google's replies.

use serde_json::Value;
use text::dates::parse_date;
use text::markup::without_markup;

use super::web_address;
use crate::Entry;

/// JSON-LD allows a list wherever one value would do.
fn one(value: &Value) -> &Value {
    value.as_array().and_then(|items| items.first()).unwrap_or(value)
}

fn text(value: &Value) -> String {
    let text = one(value).as_str().or_else(|| one(value)["@value"].as_str()).unwrap_or_default();
    if text.contains(['&', '<']) && text.len() < 10_000 { without_markup(text) } else { text.to_owned() }
}

fn address(value: &Value) -> Option<String> {
    web_address(one(value).as_str()?.trim())
}

/// Publishers' numeric scales run either way, so only the rating's name is read.
fn claim_review(review: &Value) -> Entry {
    let (rating, author) = (one(&review["reviewRating"]), one(&review["author"]));
    let either =
        |first: &Value, second: &Value| Some(text(first)).filter(|t| !t.is_empty()).unwrap_or(text(second));
    Entry {
        claim: text(&review["claimReviewed"]),
        title: either(&review["headline"], &review["name"]),
        rating: either(&rating["alternateName"], &rating["name"]),
        reason: text(&rating["ratingExplanation"]),
        url: address(&review["url"]),
        publisher: either(&author["name"], author),
        date: parse_date(&text(&review["datePublished"])),
        ..Entry::default()
    }
}

fn google_review(claim: &Value, review: &Value) -> Entry {
    Entry {
        claim: text(&claim["text"]),
        title: text(&review["title"]),
        rating: text(&review["textualRating"]),
        url: address(&review["url"]),
        publisher: text(&review["publisher"]["name"]),
        date: parse_date(&text(&review["reviewDate"])),
        ..Entry::default()
    }
}

/// The parser's own limit on nesting bounds this recursion.
pub fn within(value: &Value) -> Vec<Entry> {
    match value {
        Value::Object(fields)
            if fields.contains_key("claimReviewed") || one(&value["@type"]) == "ClaimReview" =>
        {
            vec![claim_review(value)]
        }
        Value::Object(fields) => match value["claimReview"].as_array() {
            Some(reviews) => reviews.iter().map(|review| google_review(value, review)).collect(),
            None => fields.values().flat_map(within).collect(),
        },
        Value::Array(items) => items.iter().flat_map(within).collect(),
        _ => Vec::new(),
    }
}
