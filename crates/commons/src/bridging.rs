//! Where each reader stands, from how they have rated and not from the camp that they declare.
//!
//! As in Community Notes (Wojcik et al., 2022), a rating is modelled as the reader's own level, plus the
//! badge's, plus the product of their places on one axis. The axis is whatever divides the readers most.

use std::collections::{BTreeMap, HashMap};

/// A reader's ratings count only once they have this many, and a badge's only once it has.
pub const LEAST_RATINGS: usize = 10;
/// Imagined neutral ratings, which keep a short record from giving a firm place.
const PRIOR: f64 = 3.0;
const ROUNDS: usize = 30;

/// Each reader's place from -1 to 1. Its sign is their side, and its size is their weight.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Leanings(HashMap<String, f64>);

/// A level and a place.
type Fit = [f64; 2];

/// Ridge regression of each one's ratings on the places of their counterparts, which are held still.
fn refit(ratings: &[([usize; 2], f64)], side: usize, others: &[Fit], own: &mut [Fit]) {
    let mut sums = vec![[PRIOR, 0.0, PRIOR, 0.0, 0.0]; own.len()];
    for (places, rating) in ratings {
        let [level, x] = others[places[1 - side]];
        let y = rating - level;
        sums[places[side]].iter_mut().zip([1.0, x, x * x, y, x * y]).for_each(|(sum, term)| *sum += term);
    }
    for (fit, [n, x, xx, y, xy]) in own.iter_mut().zip(sums) {
        *fit = [xx * y - x * xy, n * xy - x * y].map(|top| top / (n * xx - x * x));
    }
}

/// The place of each name that comes often enough.
fn frequent<'a>(names: impl Iterator<Item = &'a String>) -> BTreeMap<&'a String, usize> {
    let mut counts = BTreeMap::<_, usize>::new();
    names.for_each(|name| *counts.entry(name).or_default() += 1);
    counts.into_iter().filter(|(_, count)| *count >= LEAST_RATINGS).map(|(name, _)| name).zip(0..).collect()
}

impl Leanings {
    /// Each rating is a reader, a badge, and whether they called it right.
    pub fn fit(ratings: &[(String, String, bool)]) -> Self {
        let badges = frequent(ratings.iter().map(|(_, badge, _)| badge));
        let readers = frequent(
            ratings.iter().filter(|(_, badge, _)| badges.contains_key(badge)).map(|(reader, ..)| reader),
        );
        let place = |(reader, badge, right): &(String, String, bool)| {
            Some(([*readers.get(reader)?, *badges.get(badge)?], if *right { 1.0 } else { -1.0 }))
        };
        let ratings: Vec<_> = ratings.iter().filter_map(place).collect();
        // Any uneven start will do. This one is the same on every replica.
        let start = |badge: &&String| [0.0, (study::assign::draw(&[badge]) % 201) as f64 / 100.0 - 1.0];
        let (mut people, mut items): (_, Vec<Fit>) =
            (vec![[0.0; 2]; readers.len()], badges.keys().map(start).collect());
        for _ in 0..ROUNDS {
            refit(&ratings, 0, &items, &mut people);
            refit(&ratings, 1, &people, &mut items);
            // The most divisive badge sets the scale, so a reader who always takes one side nears 1.
            let widest = items.iter().fold(1e-9, |widest, [_, place]| place.abs().max(widest));
            items.iter_mut().for_each(|[_, place]| *place /= widest);
        }
        refit(&ratings, 0, &items, &mut people);
        Self(
            readers
                .into_iter()
                .map(|(reader, at)| (reader.clone(), people[at][1].clamp(-1.0, 1.0)))
                .collect(),
        )
    }

    /// 0 for a reader with too short a record.
    pub fn of(&self, reader: &str) -> f64 {
        self.0.get(reader).copied().unwrap_or(0.0)
    }
}
