//! What a cosine cannot see: whether two wordings share their numbers, names, negation and direction.

use std::collections::BTreeSet;

use super::words::{is_common, keywords, sentences, words};
use super::{listed, pattern};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Difference {
    Numbers,
    Names,
    Negation,
    Direction,
    /// "Usually" became "always", or the like.
    Strength,
}

const NUMBER_WORDS: &str = "zero one two three four five six seven eight nine ten eleven twelve";
const MAGNITUDES: &str = "hundred thousand million billion trillion half third quarter";
const NEGATIONS: &str = "no not never none nobody nothing neither nor cannot without false myth";
const UP: &str = "up rise rises rose risen rising increase increases increased increasing raise raises raised \
    grew grow grows grown higher more above doubled tripled";
const DOWN: &str = "down fall falls fell fallen falling decrease decreases decreased decreasing reduce reduces \
    reduced drop drops dropped lower lowers lowered less fewer below halved declined";

/// Words of strength, each ladder from weakest to strongest.
pub const LADDERS: [&str; 3] = ["sometimes often usually always", "some many most all", "might could will"];

/// Figures as digits, without thousands separators, with small numbers in words read as digits.
pub fn numbers(text: &str) -> BTreeSet<String> {
    let digits = pattern!(r"\d+(?:,\d{3})*(?:\.\d+)?").find_iter(text).map(|n| n.as_str().replace(',', ""));
    let spelled = words(text).into_iter().filter_map(|word| {
        let small = NUMBER_WORDS.split(' ').position(|name| name == word).map(|value| value.to_string());
        small.or_else(|| listed(MAGNITUDES, &word).then_some(word))
    });
    digits.chain(spelled).collect()
}

/// Capitalised words that do not open a sentence, in lower case.
pub fn names(text: &str) -> BTreeSet<String> {
    sentences(text)
        .into_iter()
        .flat_map(|sentence| sentence.split_whitespace().skip(1))
        .filter(|word| word.chars().find(|c| c.is_alphanumeric()).is_some_and(char::is_uppercase))
        .flat_map(words)
        .filter(|word| !is_common(word))
        .collect()
}

pub fn negations(text: &str) -> usize {
    let contracted = pattern!("(?i)n['’]t\\b").find_iter(text).count();
    contracted + words(text).iter().filter(|word| listed(NEGATIONS, word)).count()
}

fn direction(text: &str) -> (bool, bool) {
    let words = words(text);
    (words.iter().any(|word| listed(UP, word)), words.iter().any(|word| listed(DOWN, word)))
}

fn strength(text: &str) -> BTreeSet<String> {
    let graded =
        |word: &String| LADDERS.iter().any(|ladder| listed(ladder, word)) || listed("may every only", word);
    words(text).into_iter().filter(graded).collect()
}

/// The first way in which `rewording` says something else than `claim`, if any.
pub fn difference(claim: &str, rewording: &str) -> Option<Difference> {
    let lacks_a_name = |named: &str, other: &str| {
        let present = words(other);
        names(named).iter().any(|name| !present.contains(name))
    };
    // Who does what to whom: a cosine gives 0.99 to a claim with its subject and object swapped.
    let all_names: BTreeSet<_> = names(claim).union(&names(rewording)).cloned().collect();
    let name_order =
        |text: &str| keywords(text).into_iter().filter(|word| all_names.contains(word)).collect::<Vec<_>>();
    let turned = matches!(
        (direction(claim), direction(rewording)),
        ((true, false), (false, true)) | ((false, true), (true, false))
    );
    if numbers(claim) != numbers(rewording) {
        Some(Difference::Numbers)
    } else if lacks_a_name(claim, rewording)
        || lacks_a_name(rewording, claim)
        || name_order(claim) != name_order(rewording)
    {
        Some(Difference::Names)
    } else if negations(claim) != negations(rewording) {
        Some(Difference::Negation)
    } else if turned {
        Some(Difference::Direction)
    } else {
        (strength(claim) != strength(rewording)).then_some(Difference::Strength)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn swapped_names_are_another_claim() {
        assert_eq!(
            difference("The Earth orbits the Sun.", "The Sun orbits the Earth."),
            Some(Difference::Names)
        );
        assert_eq!(difference("The Earth orbits the Sun.", "Earth goes around the Sun."), None);
    }

    #[test]
    fn changes_of_meaning_are_named() {
        let claim = "Crime in Ohio rose by 1,200 cases in two years.";
        for (rewording, expected) in [
            ("In 2 years, Ohio's crime increased by 1200 cases.", None),
            ("Crime in Ohio rose by 12,000 cases in two years.", Some(Difference::Numbers)),
            ("Crime in Ohio rose by 1,200 million cases in two years.", Some(Difference::Numbers)),
            ("Crime in Iowa rose by 1,200 cases in two years.", Some(Difference::Names)),
            ("Crime in Ohio didn’t rise by 1,200 cases in two years.", Some(Difference::Negation)),
            ("Crime in Ohio fell by 1,200 cases in two years.", Some(Difference::Direction)),
            ("Crime in Ohio always rose by 1,200 cases in two years.", Some(Difference::Strength)),
        ] {
            assert_eq!(difference(claim, rewording), expected, "{rewording}");
        }
    }
}
