//! Finds the sentence of a post that is worth checking: a logistic regression on its vector and its words.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use check::Result;
use check::profile::sigmoid;
use check::relation::Guard;
use serde::{Deserialize, Serialize};
use text::{figures, language, post, words};

/// It bounds the work.
const MAX_SENTENCES: usize = 100;
const MIN_WORDS: usize = 3;
const MIN_OCCURRENCES: usize = 4;
const EPOCHS: usize = 300;
/// The vector's values are small, so they are scaled up to learn at the words' pace.
const VECTOR_SCALE: f32 = 4.0;
const PENALTY: f32 = 5e-4;
/// Of the sentences that would be spotted, one in this many may be lost by looking at the words first.
const ONE_LOST_IN: usize = 50;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Spotter {
    format: u32,
    /// The log-odds from which a sentence is worth checking.
    threshold: f32,
    /// It guesses this one's answer from the words alone, and what it refuses is not embedded.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    gate: Option<Box<Spotter>>,
    bias: f32,
    vector: Vec<f32>,
    words: BTreeMap<String, f32>,
}

pub struct Example {
    pub text: String,
    pub vector: Vec<f32>,
    pub checkworthy: bool,
}

#[derive(Clone, Copy)]
struct Lesson<'a> {
    text: &'a str,
    vector: &'a [f32],
    /// The probability to learn.
    target: f32,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Spotted {
    pub sentence: String,
    pub probability: f64,
}

/// Words, pairs of words, and the sentence's shape.
fn features(sentence: &str) -> Vec<String> {
    let masked =
        |word: String| if word.starts_with(|c: char| c.is_ascii_digit()) { "#".into() } else { word };
    let words: Vec<_> = words::words(sentence).into_iter().map(masked).collect();
    let mut features: Vec<_> = words.windows(2).map(|pair| pair.join(" ")).collect();
    features.extend(figures::read(sentence).iter().map(|figure| format!("<{:?}>", figure.kind)));
    features.extend(
        (1..8).filter(|step| words.len() > step * 4).map(|step| format!("<over {} words>", step * 4)),
    );
    features.extend((0..text::guard::names(sentence).len().min(3)).map(|count| format!("<name {count}>")));
    features
        .extend(words.iter().filter(|word| word.len() > 4 && word.ends_with("ed")).map(|_| "<past>".into()));
    features.extend(sentence.trim_end().ends_with('?').then(|| "<question>".into()));
    features.extend(words);
    features.sort();
    features.dedup();
    features
}

/// F1 on the check-worthy class, from pairs of a guess and the truth.
pub fn f1(outcomes: impl Iterator<Item = (bool, bool)>) -> f64 {
    let (hits, errors) = outcomes.fold((0.0, 0.0), |(hits, errors), (guess, truth)| {
        (hits + f64::from(guess && truth), errors + f64::from(guess != truth))
    });
    2.0 * hits / f64::max(2.0 * hits + errors, 1.0)
}

impl Spotter {
    /// The weights that `crucible train-spotter` wrote.
    pub fn built_in() -> &'static Self {
        static WEIGHTS: LazyLock<Spotter> = LazyLock::new(|| {
            serde_json::from_str(include_str!("../../../assets/spotter.json")).expect("valid weights")
        });
        &WEIGHTS
    }

    /// It tells any claim, however slight, from greetings, feelings and appeals.
    pub(crate) fn against_chatter() -> &'static Self {
        static WEIGHTS: LazyLock<Spotter> = LazyLock::new(|| {
            serde_json::from_str(include_str!("../../../assets/chatter.json")).expect("valid weights")
        });
        &WEIGHTS
    }

    /// It gives each text's best sentence, however weak.
    pub(crate) fn lenient(&self) -> Self {
        Self { threshold: f32::MIN, gate: None, ..self.clone() }
    }

    fn is_worth_embedding(&self, sentence: &str) -> bool {
        self.gate.as_ref().is_none_or(|gate| gate.accepts(sentence, &[]))
    }

    fn log_odds(&self, sentence: &str, vector: &[f32]) -> f32 {
        let by_words: f32 = features(sentence).iter().filter_map(|feature| self.words.get(feature)).sum();
        self.bias
            + by_words
            + self.vector.iter().zip(vector).map(|(weight, value)| weight * value).sum::<f32>()
    }

    pub fn accepts(&self, sentence: &str, vector: &[f32]) -> bool {
        self.is_worth_embedding(sentence) && self.log_odds(sentence, vector) >= self.threshold
    }

    /// Each text's most check-worthy sentence, as the text has it, if it has one.
    pub async fn spot(&self, guard: Guard<'_>, texts: &[&str]) -> Result<Vec<Option<Spotted>>> {
        let mut candidates = Vec::new();
        for (at, text) in
            texts.iter().enumerate().filter(|(_, text)| language::is_english(&post::plain(text)))
        {
            let fits = |sentence: &&str| {
                let plain = post::plain(sentence);
                words::word_count(&plain) >= MIN_WORDS
                    && sentence.len() <= check::MAX_CLAIM_CHARS
                    && self.is_worth_embedding(&plain)
            };
            candidates
                .extend(words::sentences(text).into_iter().filter(fits).take(MAX_SENTENCES).map(|s| (at, s)));
        }
        let vectors =
            guard.vectors(&candidates.iter().map(|(_, sentence)| *sentence).collect::<Vec<_>>()).await?;
        let mut spotted: Vec<Option<Spotted>> = vec![None; texts.len()];
        for ((at, sentence), vector) in candidates.into_iter().zip(vectors) {
            let log_odds = self.log_odds(&post::plain(sentence), &vector);
            let probability = sigmoid(log_odds.into());
            if log_odds >= self.threshold
                && spotted[at].as_ref().is_none_or(|best| probability > best.probability)
            {
                spotted[at] = Some(Spotted { sentence: sentence.into(), probability });
            }
        }
        Ok(spotted)
    }

    /// Fits the weights on `examples`, and the thresholds on a quarter of them that a first fit has not seen.
    pub fn train(examples: &[Example]) -> Self {
        let labelled: Vec<_> = examples
            .iter()
            .map(|e| Lesson { text: &e.text, vector: &e.vector, target: e.checkworthy.into() })
            .collect();
        let scored = Self::held_out(&labelled);
        let quality = |threshold: &f32| f1(scored.iter().map(|(score, truth)| (score >= threshold, *truth)));
        let thresholds = (-20_i8..=10).map(|tenths| f32::from(tenths) / 10.0);
        let threshold = thresholds.max_by(|a, b| quality(a).total_cmp(&quality(b))).unwrap_or(0.0);
        let spotter = Self { threshold, ..Self::fit(&labelled) };
        Self { gate: spotter.distil(examples).map(Box::new), ..spotter }
    }

    /// `None` where too few are spotted to tell what a gate would lose.
    fn distil(&self, examples: &[Example]) -> Option<Self> {
        let answer =
            |e: &Example| sigmoid((self.log_odds(&e.text, &e.vector) - self.threshold).into()) as f32;
        let taught: Vec<_> =
            examples.iter().map(|e| Lesson { text: &e.text, vector: &[], target: answer(e) }).collect();
        let mut spotted: Vec<_> =
            Self::held_out(&taught).into_iter().filter_map(|(score, is)| is.then_some(score)).collect();
        spotted.sort_by(f32::total_cmp);
        (spotted.len() >= ONE_LOST_IN)
            .then(|| Self { threshold: spotted[spotted.len() / ONE_LOST_IN], ..Self::fit(&taught) })
    }

    /// Every fourth lesson's log-odds under a fit to the others, and its answer.
    fn held_out(lessons: &[Lesson]) -> Vec<(f32, bool)> {
        let part = |held: bool| {
            lessons.iter().enumerate().filter(move |(at, _)| (at % 4 == 0) == held).map(|(_, l)| *l)
        };
        let trial = Self::fit(&part(false).collect::<Vec<_>>());
        part(true).map(|held| (trial.log_odds(held.text, held.vector), held.target >= 0.5)).collect()
    }

    /// Full-batch Adam on the penalised log-loss. Nothing in it is random.
    fn fit(examples: &[Lesson]) -> Self {
        let all: Vec<_> = examples.iter().map(|example| features(example.text)).collect();
        let mut counts = BTreeMap::new();
        all.iter().flatten().for_each(|feature| *counts.entry(feature).or_insert(0) += 1);
        let vocabulary: Vec<_> =
            counts.into_iter().filter(|(_, n)| *n >= MIN_OCCURRENCES).map(|(word, _)| word).collect();
        let dimensions = examples.first().map_or(0, |example| example.vector.len());
        let bias = dimensions + vocabulary.len();
        let places = |features: &Vec<String>| -> Vec<usize> {
            let known = features.iter().filter_map(|feature| vocabulary.binary_search(&feature).ok());
            known.map(|at| dimensions + at).chain([bias]).collect()
        };
        let sparse: Vec<_> = all.iter().map(places).collect();
        let (mut weights, mut moments) = (vec![0.0_f32; bias + 1], vec![[0.0_f32; 2]; bias + 1]);
        for epoch in 0..EPOCHS {
            let mut gradient = vec![0.0_f32; bias + 1];
            for (example, places) in examples.iter().zip(&sparse) {
                let dense: f32 =
                    weights.iter().zip(example.vector).map(|(weight, value)| weight * value).sum();
                let score = VECTOR_SCALE * dense + places.iter().map(|at| weights[*at]).sum::<f32>();
                let error = (sigmoid(score.into()) as f32 - example.target) / examples.len() as f32;
                gradient
                    .iter_mut()
                    .zip(example.vector)
                    .for_each(|(sum, value)| *sum += error * VECTOR_SCALE * value);
                places.iter().for_each(|at| gradient[*at] += error);
            }
            let pace = 0.03 * (1.0 - epoch as f32 / EPOCHS as f32);
            for (at, (weight, [mean, spread])) in weights.iter_mut().zip(&mut moments).enumerate() {
                let slope = gradient[at] + if at == bias { 0.0 } else { PENALTY * *weight };
                (*mean, *spread) = (0.9 * *mean + 0.1 * slope, 0.99 * *spread + 0.01 * slope * slope);
                *weight -= pace * *mean / (spread.sqrt() + 1e-8);
            }
        }
        let round = |weight: f32| (weight * 1000.0).round() / 1000.0;
        let words =
            vocabulary.into_iter().cloned().zip(weights[dimensions..].iter().map(|weight| round(*weight)));
        Self {
            format: 1,
            threshold: 0.0,
            gate: None,
            bias: round(weights[bias]),
            vector: weights[..dimensions].iter().map(|weight| round(weight * VECTOR_SCALE)).collect(),
            words: words.filter(|(_, weight)| weight.abs() >= 0.02).collect(),
        }
    }
}
