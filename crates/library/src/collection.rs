//! The library in memory: what is in it, how an import changes it, and what is nearest to a text.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};
use text::words::{overlap, words};

use crate::word_index::WordIndex;
use crate::{Entry, Vector};

pub const MAX_ENTRIES: usize = 500_000;
/// How much shared words can add to a cosine, and the BM25 score that earns half of that.
const WORDS_WEIGHT: f32 = 1.0;
const WORDS_HALFWAY: f32 = 4.0;
/// In units of a word that only one entry has.
const CHANCE_PER_TENFOLD: f32 = 0.7;
const MUCH_OF_A_CLAIM: f32 = 0.6;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tally {
    pub added: usize,
    pub updated: usize,
    pub unchanged: usize,
    pub removed: usize,
}

impl Tally {
    pub fn words(&self) -> String {
        let Self { added, updated, unchanged, removed } = self;
        let removed = if *removed > 0 { format!(", {removed} withdrawn") } else { String::new() };
        format!("{added} added, {updated} updated, {unchanged} there already{removed}")
    }
}

/// What an import would do. A shell stores it in one step, and then applies it.
#[derive(Debug, Default)]
pub struct Change {
    pub put: Vec<Entry>,
    /// Keys.
    pub remove: Vec<String>,
    pub tally: Tally,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Hit {
    pub entry: Entry,
    /// From 0 to 1. It orders hits, and says nothing of whether they mean the same.
    pub score: f64,
    /// `None` until the entry has its vector.
    pub cosine: Option<f64>,
}

#[derive(Default)]
pub struct Library {
    /// A removed entry leaves its slot empty, so that the index need not be made again.
    slots: Vec<Option<Entry>>,
    by_key: HashMap<String, usize>,
    /// By stems and by runs of letters. Each is made when it is first needed.
    indexes: [OnceCell<WordIndex>; 2],
}

impl FromIterator<Entry> for Library {
    fn from_iter<Entries: IntoIterator<Item = Entry>>(entries: Entries) -> Self {
        let mut library = Self::default();
        entries.into_iter().for_each(|entry| library.put(entry));
        library
    }
}

/// The same fact-check, with its claim reworded.
fn corrects(new: &Entry, old: &Entry) -> bool {
    // A bare number may be no more than a row's place.
    let named = new.source == old.source && new.id.parse::<u32>().is_err();
    !old.own && ((new.url.is_some() && new.url == old.url) || (alike(new, old) && named))
}

fn alike(new: &Entry, old: &Entry) -> bool {
    overlap(&new.claim, &old.claim).min(overlap(&old.claim, &new.claim)) >= 0.5
}

impl Library {
    pub fn len(&self) -> usize {
        self.by_key.len()
    }

    pub fn is_empty(&self) -> bool {
        self.by_key.is_empty()
    }

    /// Oldest first.
    pub fn entries(&self) -> impl DoubleEndedIterator<Item = &Entry> {
        self.slots.iter().flatten()
    }

    pub fn get(&self, key: &str) -> Option<&Entry> {
        self.slots.get(*self.by_key.get(key)?)?.as_ref()
    }

    pub fn put(&mut self, entry: Entry) {
        let key = entry.key();
        match self.by_key.get(&key).and_then(|slot| self.slots[*slot].as_mut()) {
            Some(old) if old.title == entry.title => *old = entry,
            _ => {
                self.remove(&key);
                self.by_key.insert(key, self.slots.len());
                self.indexes
                    .iter_mut()
                    .filter_map(OnceCell::get_mut)
                    .for_each(|index| index.push(&entry.searched_text()));
                self.slots.push(Some(entry));
            }
        }
    }

    pub fn remove(&mut self, key: &str) {
        if let Some(slot) = self.by_key.remove(key) {
            self.slots[slot] = None;
        }
    }

    /// Whether `incoming` is the sheet that was imported as `source`, corrected, and not another file of that name:
    /// most of the old rows are still there, or reworded in their place.
    pub fn is_corrected_by(&self, source: &str, incoming: &[Entry]) -> bool {
        let old: Vec<_> = self.entries().filter(|old| !old.own && old.source == source).collect();
        let claims: HashSet<_> = incoming.iter().map(|new| &new.claim).collect();
        let stands = |(at, old): &(usize, &&Entry)| {
            claims.contains(&old.claim) || incoming.get(*at).is_some_and(|new| alike(new, old))
        };
        2 * old.iter().enumerate().filter(stands).count() > old.len()
    }

    /// `mirrored` names a source whose entries become exactly `incoming`, as a subscription's do.
    pub fn plan(&self, incoming: Vec<Entry>, mirrored: Option<&str>) -> Result<Change> {
        let keys: Vec<_> = incoming.iter().map(Entry::key).collect();
        let last_place: HashMap<_, _> = keys.iter().enumerate().map(|(at, key)| (key, at)).collect();
        let mut absent: HashMap<&str, Vec<(&String, &Entry)>> = HashMap::new();
        for (key, slot) in self.by_key.iter().filter(|(key, _)| !last_place.contains_key(key)) {
            self.slots[*slot].iter().for_each(|old| absent.entry(&old.id).or_default().push((key, old)));
        }
        let (mut change, mut replaced) = (Change::default(), HashSet::new());
        for (at, (mut entry, key)) in incoming.into_iter().zip(&keys).enumerate() {
            let old = self.get(key);
            let kept = old.filter(|old| old.title == entry.title).and_then(|old| old.vector.clone());
            entry.vector = kept.or(entry.vector);
            let is_same =
                |old: &Entry| old.own || *old == Entry { source: old.source.clone(), ..entry.clone() };
            if last_place[key] != at || old.is_some_and(is_same) {
                change.tally.unchanged += 1;
                continue;
            }
            let earlier =
                absent.get(&*entry.id).into_iter().flatten().take(20).find(|(_, old)| corrects(&entry, old));
            let corrected = earlier.is_some_and(|(key, _)| replaced.insert(*key));
            *if old.is_some() || corrected { &mut change.tally.updated } else { &mut change.tally.added } +=
                1;
            change.put.push(entry);
        }
        let withdrawn =
            absent.values().flatten().filter(|(_, old)| !old.own && Some(&*old.source) == mirrored);
        change.tally.removed = withdrawn.filter(|(key, _)| replaced.insert(*key)).count();
        change.remove = replaced.into_iter().cloned().collect();
        ensure!(
            self.len() + change.tally.added - change.tally.removed <= MAX_ENTRIES,
            "A library holds at most {MAX_ENTRIES} claims. Remove some, or import fewer."
        );
        Ok(change)
    }

    pub fn apply(&mut self, change: Change) {
        change.remove.iter().for_each(|key| self.remove(key));
        change.put.into_iter().for_each(|entry| self.put(entry));
    }

    /// The keys of the entries that still need a vector, newest first.
    pub fn unembedded(&self) -> Vec<String> {
        let waits = |entry: &&Entry| !entry.is_embedded_by(check::services::FIRST_EMBEDDER);
        self.entries().rev().filter(waits).map(Entry::key).collect()
    }

    pub fn set_vector(&mut self, key: &str, vector: Vector) {
        if let Some(entry) = self.by_key.get(key).and_then(|slot| self.slots[*slot].as_mut()) {
            entry.vector = Some(vector);
        }
    }

    /// JSON lines to share, with their vectors, so that nobody has to embed them again. The multilingual ones
    /// stay here, because earlier versions cannot read them.
    pub fn export(&self) -> String {
        let line = |entry: &Entry| {
            // To whoever imports it, a badge marks a model's verdict.
            let badge = entry.badge.clone().filter(|_| !entry.is_signed());
            let vector = entry.vector.clone().map(|vector| vector.with_second(None));
            serde_json::to_string(&Entry { source: String::new(), badge, vector, ..entry.clone() })
        };
        self.entries().flat_map(line).map(|line| line + "\n").collect()
    }

    /// The nearest entries by meaning and by words, best first, however far they are.
    pub fn nearest(&self, text: &str, vector: Option<&Vector>, most: usize) -> Vec<Hit> {
        self.nearest_by(false, text, vector, most)
    }

    /// Where an entry stands in the order of arrival.
    pub(crate) fn place(&self, entry: &Entry) -> Option<usize> {
        self.by_key.get(&entry.key()).copied()
    }

    fn index(&self, runs: bool) -> &WordIndex {
        self.indexes[usize::from(runs)].get_or_init(|| {
            let mut index = WordIndex::new(runs);
            let text = |slot: &Option<Entry>| slot.as_ref().map(Entry::searched_text).unwrap_or_default();
            self.slots.iter().for_each(|slot| index.push(&text(slot)));
            index
        })
    }

    /// Whether some entry has more of its words in `text` than chance would put there.
    pub(crate) fn shares_words_with(&self, text: &str) -> bool {
        // The more entries there are, the more the best of them shares by chance.
        let (index, by_chance) = (self.index(false), CHANCE_PER_TENFOLD * (self.len() as f32 / 10.0).log10());
        let overlaps = index.scores(text).into_iter().zip(index.shares(text));
        self.slots.iter().zip(overlaps).any(|(slot, (score, share))| {
            (score > by_chance.max(0.0) || share >= MUCH_OF_A_CLAIM) && slot.is_some()
        })
    }

    pub(crate) fn nearest_by(
        &self,
        runs: bool,
        text: &str,
        vector: Option<&Vector>,
        most: usize,
    ) -> Vec<Hit> {
        let index = self.index(runs);
        let mut best: Vec<(f32, Option<f32>, &Entry)> = Vec::new();
        // Newest first, so that of two checks of one claim the later wins.
        for (entry, by_words) in self.slots.iter().zip(index.scores(text)).rev() {
            let Some(entry) = entry else { continue };
            let cosine = entry.vector.as_ref().zip(vector).and_then(|(own, vector)| own.compare(vector));
            let by_words = by_words / (by_words + WORDS_HALFWAY);
            let score =
                (cosine.unwrap_or(by_words).max(0.0) + WORDS_WEIGHT * by_words) / (1.0 + WORDS_WEIGHT);
            if best.len() < most || best.last().is_some_and(|(worst, ..)| score > *worst) {
                best.insert(best.partition_point(|(other, ..)| *other >= score), (score, cosine, entry));
                best.truncate(most);
            }
        }
        let hit = |(score, cosine, entry): (f32, Option<f32>, &Entry)| Hit {
            entry: entry.clone(),
            score: score.into(),
            cosine: cosine.map(f64::from),
        };
        best.into_iter().map(hit).collect()
    }

    /// What a person's search finds: the newest entries for no words, and else those that are near enough.
    pub fn search(&self, query: &str, vector: Option<&Vector>, most: usize) -> Vec<Entry> {
        if words(query).is_empty() {
            return self.entries().rev().take(most).cloned().collect();
        }
        let fits = |hit: &Hit| hit.cosine >= Some(0.35) || overlap(query, &hit.entry.searched_text()) > 0.0;
        self.nearest(query, vector, most).into_iter().filter(fits).map(|hit| hit.entry).collect()
    }
}
