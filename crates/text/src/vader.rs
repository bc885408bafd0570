//! VADER (Hutto and Gilbert, 2014), for English text.
//!
//! The lexicons come from the `vader_sentiment` crate. The rules are here, because that crate and
//! its fork count a booster twice and so miss the published scores.

use std::collections::HashMap;
use std::sync::LazyLock;

const BOOST: f64 = 0.293;
const SHOUT: f64 = 0.733;
const NEGATED: f64 = -0.74;

const INTENSIFIERS: &str = "absolutely amazingly awfully completely considerable considerably decidedly deeply \
    effing enormous enormously entirely especially exceptional exceptionally extreme extremely fabulously \
    flipping flippin frackin fracking fricking frickin frigging friggin fully fuckin fucking fuggin fugging \
    greatly hella highly hugely incredible incredibly intensely major majorly more most particularly purely \
    quite really remarkably so substantially thoroughly total totally tremendous tremendously uber \
    unbelievably unusually utter utterly very";
const SOFTENERS: &str = "almost barely hardly kinda kindof kind-of less little marginal marginally occasional \
    occasionally partly scarce scarcely slight slightly somewhat sorta sortof sort-of";
const NEGATIONS: &str = "aint arent cannot cant couldnt darent didnt doesnt dont hadnt hasnt havent isnt mightnt \
    mustnt neither neednt never none nope nor not nothing nowhere oughtnt shant shouldnt uhuh uh-uh wasnt werent \
    without wont wouldnt rarely seldom despite";
const IDIOMS: [(&str, f64); 8] = [
    ("the shit", 3.0),
    ("the bomb", 3.0),
    ("bad ass", 1.5),
    ("bus stop", 0.0),
    ("yeah right", -2.0),
    ("kiss of death", -1.5),
    ("to die for", 3.0),
    ("beating heart", 3.5),
];

static VALENCES: LazyLock<HashMap<String, f64>> = LazyLock::new(|| {
    vader_sentiment::LEXICON.iter().map(|(word, valence)| (word.to_lowercase(), *valence)).collect()
});

#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize)]
pub struct Sentiment {
    pub neg: f64,
    pub neu: f64,
    pub pos: f64,
    pub compound: f64,
}

struct Token {
    word: String,
    shouted: bool,
}

fn tokens(text: &str) -> Vec<Token> {
    let name = |c: char| {
        vader_sentiment::EMOJI_LEXICON.get(&*c.to_string()).map_or(c.to_string(), |name| format!(" {name} "))
    };
    let spelled: String = text.replace('’', "'").chars().map(name).collect();
    let token = |raw: &str| {
        // What is this short without its punctuation may be an emoticon.
        let bare = Some(raw.trim_matches(|c: char| c.is_ascii_punctuation()))
            .filter(|bare| bare.len() > 2)
            .unwrap_or(raw);
        Token {
            word: bare.to_lowercase(),
            shouted: bare.chars().any(char::is_uppercase) && !bare.chars().any(char::is_lowercase),
        }
    };
    let mut tokens: Vec<_> = spelled.split_whitespace().filter(|raw| raw.len() > 1).map(token).collect();
    if tokens.iter().all(|token| token.shouted) {
        tokens.iter_mut().for_each(|token| token.shouted = false);
    }
    tokens
}

fn boost(word: &str) -> f64 {
    BOOST * (f64::from(super::listed(INTENSIFIERS, word)) - f64::from(super::listed(SOFTENERS, word)))
}

fn valence(tokens: &[Token], at: usize) -> f64 {
    let before = |distance: usize| at.checked_sub(distance).map_or("", |place| tokens[place].word.as_str());
    let (word, next) = (before(0), tokens.get(at + 1).map_or("", |token| token.word.as_str()));
    let only_modifies =
        boost(word) != 0.0 || (word, next) == ("kind", "of") || (word == "no" && VALENCES.contains_key(next));
    let Some(mut value) = VALENCES.get(word).copied().filter(|_| !only_modifies) else { return 0.0 };
    if before(1) == "no" || before(2) == "no" || (before(3) == "no" && matches!(before(1), "or" | "nor")) {
        value *= NEGATED;
    }
    value += f64::from(tokens[at].shouted) * SHOUT * value.signum();
    for (distance, fade) in [(1, 1.0), (2, 0.95), (3, 0.9)] {
        if distance > at || VALENCES.contains_key(before(distance)) {
            continue;
        }
        let lift = boost(before(distance));
        let shout = if lift != 0.0 && tokens[at - distance].shouted { SHOUT } else { 0.0 };
        value += (lift + shout) * fade * value.signum();
        let between = |words: &[&str]| (1..distance).any(|nearer| words.contains(&before(nearer)));
        value *= match before(distance) {
            "never" if between(&["so", "this"]) => 1.25,
            "without" if between(&["doubt"]) => 1.0,
            other if super::listed(NEGATIONS, other) || other.contains("n't") => NEGATED,
            _ => 1.0,
        };
        if distance == 3 {
            let phrase = format!(" {} {} {} {word} {next} ", before(3), before(2), before(1));
            value = IDIOMS
                .iter()
                .find(|(idiom, _)| phrase.contains(&format!(" {idiom} ")))
                .map_or(value, |idiom| idiom.1);
            let hedged =
                [" kind of ", " sort of ", " just enough "].iter().any(|hedge| phrase.contains(hedge));
            value -= f64::from(hedged) * BOOST;
        }
    }
    if before(1) == "least" && !matches!(before(2), "at" | "very") { value * NEGATED } else { value }
}

pub fn sentiment(text: &str) -> Sentiment {
    let tokens = tokens(text);
    let turn = tokens.iter().position(|token| token.word == "but");
    let weight = |at: usize| turn.map_or(1.0, |turn| if at < turn { 0.5 } else { 1.5 });
    let values: Vec<_> = (0..tokens.len()).map(|at| valence(&tokens, at) * weight(at)).collect();

    let questions = text.matches('?').count();
    let emphasis = 0.292 * text.matches('!').count().min(4) as f64
        + if questions > 1 { (0.18 * questions as f64).min(0.96) } else { 0.0 };
    let sum: f64 = values.iter().sum();
    let sum = if sum == 0.0 { 0.0 } else { sum + emphasis * sum.signum() };
    let mass = |sign: f64| {
        values.iter().filter(|value| *value * sign > 0.0).map(|value| value.abs() + 1.0).sum::<f64>()
    };
    let (pos, neg) = (mass(1.0), mass(-1.0));
    let (pos, neg) = (pos + f64::from(pos > neg) * emphasis, neg + f64::from(neg > pos) * emphasis);
    let neu = values.iter().filter(|value| **value == 0.0).count() as f64;
    let total = (pos + neg + neu).max(1.0);
    Sentiment {
        neg: neg / total,
        neu: neu / total,
        pos: pos / total,
        compound: sum / (sum * sum + 15.0).sqrt(),
    }
}
