//! Documents into sentences, and the best sentences back into one passage for each source.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use crate::evidence::{self, PASSAGE_CHARS, Passage};
use crate::services::Document;
use crate::text::quotes::Quote;
use crate::text::{language, words};

const MAX_SOURCES: usize = 5;
const MAX_WORDS: usize = 600;
/// The rest is left for a second opinion.
const MAX_WORDS_A_SOURCE: usize = 550;
/// A shorter sentence means little without the next.
const STANDS_ALONE: usize = 8;
/// Several times the longest encyclopedia article.
const MAX_SENTENCES_A_SOURCE: usize = 5_000;

/// A sentence that debaters can cite. Its number is its place in [`Evidence::sentences`](evidence::Evidence), from 1.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Sentence {
    /// The index of the passage that holds it.
    pub passage: usize,
    pub text: String,
    /// It was found for the crux, after the debaters spoke.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub late: bool,
}

impl Sentence {
    pub fn quote(&self) -> Quote {
        Quote { text: self.text.clone(), passage: Some(self.passage) }
    }
}

/// A document, with no text of its own: that is in its candidates.
pub struct Source {
    pub credit: Passage,
    /// From 0 to 1, how high the searches ranked it.
    pub standing: f64,
    pub is_english: bool,
}

#[derive(Clone)]
pub struct Candidate {
    pub source: usize,
    /// Its place in the source. Neighbours in one paragraph differ by 1.
    pub place: usize,
    pub text: String,
    /// The log-odds that it is about the claim.
    pub relevance: f64,
}

/// Every sentence found so far, each once.
#[derive(Default)]
pub struct Pool {
    pub sources: Vec<Source>,
    seen: HashSet<Vec<String>>,
}

fn paragraph(text: &str) -> Vec<String> {
    let mut joined: Vec<String> = Vec::new();
    for sentence in words::sentences(text) {
        match joined.last_mut().filter(|last| words::word_count(last) < STANDS_ALONE) {
            Some(last) => last.extend([" ", sentence]),
            None => joined.push(words::clip(sentence, 2 * PASSAGE_CHARS)),
        }
    }
    joined
}

/// Its words, and one for the mark of a gap.
fn size(text: &str) -> usize {
    words::word_count(text) + 1
}

/// How many more sources and words there is room for. What the reader supplied does not count.
fn left(passages: &[Passage]) -> (usize, usize) {
    let sizes = || passages.iter().filter(|passage| !passage.supplied).map(|passage| size(&passage.text));
    (MAX_SOURCES.saturating_sub(sizes().count()), MAX_WORDS.saturating_sub(sizes().sum()))
}

impl Pool {
    /// The document's sentences, without those that repeat `post`. A copy of an earlier document has none.
    pub fn add(&mut self, document: &Document, standing: f64, post: &str) -> Vec<Candidate> {
        let (source, is_copy) = (self.sources.len(), evidence::copies(post));
        let with_breaks =
            document.text.lines().flat_map(|line| paragraph(line).into_iter().chain([String::new()]));
        let mut found: Vec<_> = (with_breaks.enumerate())
            .filter(|(_, text)| words::word_count(text) >= 4 && !is_copy(text))
            .take(MAX_SENTENCES_A_SOURCE)
            .map(|(place, text)| Candidate { source, place, text, relevance: 0.0 })
            .collect();
        let offered = found.len();
        found.retain(|candidate| self.seen.insert(words::words(&candidate.text)));
        if found.len() * 3 < offered {
            return Vec::new();
        }
        let is_english = language::detect(&words::clip(&document.text, 1_000)) == "en";
        self.sources.push(Source { credit: Passage::of(document, String::new()), standing, is_english });
        found
    }

    /// The sentence with its page's title, which is often all that says who "he" is.
    pub fn titled(&self, candidate: &Candidate) -> String {
        titled(&self.sources[candidate.source].credit, &candidate.text)
    }

    /// Whether the sources have room for one more with this text.
    pub fn has_room(passages: &[Passage], text: &str) -> bool {
        let (places, room) = left(passages);
        places > 0 && size(text) <= room
    }

    /// Adds to `passages` one for each source of the best of `ranked`, and gives the sentences in them.
    pub fn excerpt(&self, ranked: &[Candidate], passages: &mut Vec<Passage>) -> Vec<(Sentence, f64)> {
        let (places, mut room) = left(passages);
        let (mut groups, mut sentences) = (Vec::<Vec<&Candidate>>::new(), Vec::new());
        for candidate in ranked {
            let at =
                groups.iter().position(|group| group[0].source == candidate.source).unwrap_or(groups.len());
            let used: usize = groups.get(at).into_iter().flatten().map(|other| size(&other.text)).sum();
            let needs = size(&candidate.text);
            if at < places && needs <= room && used + needs <= MAX_WORDS_A_SOURCE {
                room -= needs;
                groups.resize_with(groups.len().max(at + 1), Vec::new);
                groups[at].push(candidate);
                let sentence =
                    Sentence { passage: passages.len() + at, text: candidate.text.clone(), late: false };
                sentences.push((sentence, candidate.relevance));
            }
        }
        for mut group in groups {
            group.sort_by_key(|candidate| candidate.place);
            let runs = group.chunk_by(|a, b| a.place + 1 == b.place);
            let runs = runs.map(|run| run.iter().map(|one| one.text.as_str()).collect::<Vec<_>>().join(" "));
            let text = runs.collect::<Vec<_>>().join(" … ");
            passages.push(Passage { text, ..self.sources[group[0].source].credit.clone() });
        }
        sentences
    }
}

pub fn titled(passage: &Passage, text: &str) -> String {
    if passage.title.is_empty() { text.to_owned() } else { format!("{}: {text}", passage.title) }
}
