//! Checks a debater's quotations against the passages.

use serde::{Deserialize, Serialize};

use super::pattern;
use super::words::{is_common, spelt, words};
use crate::evidence::Passage;

/// Shorter spans are terms in scare quotes, and would be found in any source.
const MIN_WORDS: usize = 4;
/// Without quotation marks, a shorter run could be chance.
const MIN_UNMARKED_WORDS: usize = 5;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Quote {
    pub text: String,
    /// The index of the passage that holds it. `None` means that no source does.
    pub passage: Option<usize>,
}

/// Whether `quote` stands in `source` word for word. An ellipsis may skip words, but no negation.
fn stands_in(quote: &str, source: &str) -> bool {
    let source = spelt(source);
    let mut from = None;
    pattern!(r"\.{3}|…").split(quote).map(spelt).filter(|part| !part.is_empty()).all(|part| {
        let start = from.unwrap_or(0);
        let Some(skip) = source[start..].windows(part.len()).position(|window| window == part) else {
            return false;
        };
        let skipped = &source[start..start + skip];
        let hides_negation =
            from.is_some() && skipped.iter().any(|w| matches!(&**w, "not" | "no" | "never" | "t"));
        from = Some(start + skip + part.len());
        !hides_negation
    })
}

/// The longest run of a passage's words in `argument`. Small models copy without quotation marks.
fn unmarked(argument: &str, claim: &str, passages: &[Passage]) -> Option<Quote> {
    let tokens: Vec<_> = argument.split_whitespace().collect();
    let sources: Vec<_> =
        passages.iter().map(|passage| format!(" {} ", words(&passage.text).join(" "))).collect();
    let claimed = words(claim);
    (MIN_UNMARKED_WORDS..=tokens.len()).rev().flat_map(|length| tokens.windows(length)).find_map(|run| {
        let text = run.join(" ").trim_matches(|c: char| !c.is_alphanumeric() && c != '%').to_owned();
        let own = words(&text);
        let wanted = format!(" {} ", own.join(" "));
        let passage = sources.iter().position(|source| source.contains(&wanted))?;
        let adds_something = own.iter().any(|word| !is_common(word) && !claimed.contains(word));
        (own.len() >= MIN_UNMARKED_WORDS && adds_something).then_some(Quote { text, passage: Some(passage) })
    })
}

/// The quotations in `argument`. Repeating the claim is not quoting a source, so that is left out.
pub fn verify(argument: &str, claim: &str, passages: &[Passage]) -> Vec<Quote> {
    let mut quotes = marked(argument, claim, passages);
    if quotes.is_empty() {
        quotes.extend(unmarked(argument, claim, passages));
    }
    quotes
}

fn marked(argument: &str, claim: &str, passages: &[Passage]) -> Vec<Quote> {
    pattern!(r#""([^"]+)"|“([^”]+)”|«([^»]+)»|„([^“]+)“|「([^」]+)」|(?:^|\s)['‘](.+?)['’](?:\W|$)"#)
        .captures_iter(argument)
        .filter_map(|found| found.iter().skip(1).flatten().next().map(|span| span.as_str().trim()))
        .filter(|text| words(text).len() >= MIN_WORDS)
        .map(|text| Quote {
            text: text.to_owned(),
            passage: passages.iter().position(|passage| stands_in(text, &passage.text)),
        })
        .filter(|quote| quote.passage.is_some() || !stands_in(&quote.text, claim))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(argument: &str) -> Vec<Option<usize>> {
        let passages = ["Bleach is a cleaner.", "The agency said bleach does not cure the flu in people."]
            .map(|text| Passage { text: text.into(), ..Passage::default() });
        verify(argument, "Drinking bleach cures influenza.", &passages).iter().map(|q| q.passage).collect()
    }

    #[test]
    fn quotes_are_traced_to_their_passage() {
        assert_eq!(found("[1] says “Bleach does NOT cure the flu.”"), [Some(1)]);
        assert_eq!(found("\"The agency said … not cure the flu\""), [Some(1)]);
        assert_eq!(found("\"bleach does cure the flu\" and \"bleach is a cleaner\""), [None, Some(0)]);
    }

    #[test]
    fn words_copied_without_marks_count() {
        assert_eq!(found("As we know, bleach does not cure the flu [2]."), [Some(1)]);
        assert_eq!(found("Bleach does cure the flu [2]."), []);
    }

    #[test]
    fn an_ellipsis_cannot_hide_a_negation() {
        assert_eq!(found("\"bleach does ... cure the flu\""), [None]);
    }

    #[test]
    fn the_claim_and_single_terms_are_not_quotes() {
        assert_eq!(found("\"Drinking bleach cures influenza\" is a \"myth\""), []);
    }
}
