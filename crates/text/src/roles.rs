//! Who does what to whom. To both models, a claim with its subject and object swapped is the same claim.

use super::listed;
use super::words::{is_common, stem, words};

/// Words that relate two things without ordering them, or that only dress a noun.
const NEUTRAL: &str = "a an the and or nor is are was were be been s also both as with that which who it its";
const BE: &str = "is are was were been be";
const PREPOSITIONS: &str = "in on at during under after before since for from to by";
/// How far apart two words may stand and still be taken for one verb's subject and object.
const REACH: usize = 7;
const LONG: usize = 10;

/// A word that each text has exactly once, with its place in each.
#[derive(Clone, Copy)]
struct Shared {
    at: [usize; 2],
    content: bool,
}

struct Alignment {
    texts: [Vec<String>; 2],
    /// In the first text's order.
    shared: Vec<Shared>,
}

impl Alignment {
    fn of(first: &str, second: &str) -> Self {
        let texts = [first, second].map(|text| words(text).into_iter().take(150).collect::<Vec<_>>());
        let stems = [0, 1].map(|side| texts[side].iter().map(|word| stem(word)).collect::<Vec<_>>());
        let only_place = |side: usize, wanted: &String| {
            let mut places = stems[side].iter().enumerate().filter(|(_, stem)| *stem == wanted);
            places.next().filter(|_| places.next().is_none()).map(|(at, _)| at)
        };
        let shared = stems[0].iter().zip(&texts[0]).filter(|(_, word)| !listed(NEUTRAL, word));
        let shared = shared.filter_map(|(stem, word)| {
            Some(Shared { at: [only_place(0, stem)?, only_place(1, stem)?], content: !is_common(word) })
        });
        Self { shared: shared.collect(), texts }
    }

    fn between(&self, side: usize, a: Shared, b: Shared) -> &[String] {
        let (from, to) = (a.at[side].min(b.at[side]), a.at[side].max(b.at[side]));
        &self.texts[side][from + 1..to]
    }

    /// The nearest word before or after, articles aside. The text's edge is an empty word.
    fn neighbour(&self, side: usize, word: Shared, after: bool) -> String {
        let (before, rest) = self.texts[side].split_at(word.at[side]);
        let bare = |word: &&String| !listed("a an the", word);
        let found = if after { rest.iter().skip(1).find(bare) } else { before.iter().rev().find(bare) };
        found.map(|word| stem(word)).unwrap_or_default()
    }

    fn voice_differs(&self, a: Shared, b: Shared) -> bool {
        let passive = |side| self.between(side, a, b).iter().any(|word| word == "by");
        passive(0) != passive(1)
    }

    /// "A circles B" against "A is orbited by B", whatever the verbs. "A died of B" is as good as passive.
    fn turns_passive(&self, a: Shared, b: Shared) -> bool {
        let link = |side| -> Vec<_> {
            self.between(side, a, b)
                .iter()
                .map(String::as_str)
                .filter(|word| !listed("a an the", word))
                .collect()
        };
        let is_passive = |link: &[&str]| matches!(link, [.., be, _, "by"] if listed(BE, be));
        let is_active = |link: &[&str]| match link {
            [verb] | [verb, "around" | "round"] | ["has" | "have" | "had", verb] => !is_common(verb),
            _ => false,
        };
        [(0, 1), (1, 0)].into_iter().any(|(one, other)| is_passive(&link(one)) && is_active(&link(other)))
    }

    fn only_listed(&self, a: Shared, b: Shared) -> bool {
        [0, 1].into_iter().all(|side| {
            let between = self.between(side, a, b);
            between.len() <= 3 && between.iter().any(|word| listed("and or nor", word))
        })
    }

    /// Each stands where the other stood.
    fn trade_places(&self, a: Shared, b: Shared) -> bool {
        let takes_over = |old: Shared, new: Shared| {
            [false, true]
                .into_iter()
                .any(|after| self.neighbour(0, old, after) == self.neighbour(1, new, after))
        };
        takes_over(a, b) && takes_over(b, a)
    }

    /// "Ohio" in "In Ohio, …" can stand anywhere.
    fn is_adverbial(&self, word: Shared) -> bool {
        let [first, second] = [0, 1].map(|side| self.neighbour(side, word, false));
        first == second && listed(PREPOSITIONS, &first)
    }

    fn are_close(&self, a: Shared, b: Shared) -> bool {
        [0, 1].into_iter().all(|side| (1..REACH).contains(&self.between(side, a, b).len()))
    }

    fn swapped(&self, a: Shared, b: Shared, nearly_verbatim: bool) -> bool {
        let inside = |side: usize, pivot: &Shared| {
            (a.at[side].min(b.at[side]) + 1..a.at[side].max(b.at[side])).contains(&pivot.at[side])
        };
        let pivots = || self.shared.iter().filter(|pivot| inside(0, pivot) && inside(1, pivot));
        if a.at[1] < b.at[1] {
            let is_verb = |pivot: &Shared| {
                let by = |side| self.neighbour(side, *pivot, true) == "by";
                let auxiliary = |side| listed(BE, &self.neighbour(side, *pivot, false));
                let passive = |side| by(side) && auxiliary(side);
                pivot.content && passive(0) != passive(1)
            };
            return self.are_close(a, b) && (pivots().any(is_verb) || self.turns_passive(a, b));
        }
        let takes_a_place = |old: Shared, new: Shared| {
            let beside = |after| Some(self.neighbour(0, old, after)).filter(|word| !listed(" and or", word));
            [false, true].into_iter().any(|after| beside(after) == Some(self.neighbour(1, new, after)))
        };
        // In a long sentence that is otherwise the same, one word in another's place is enough.
        let is_long = self.texts.iter().all(|text| text.len() >= LONG);
        if nearly_verbatim
            && is_long
            && !self.only_listed(a, b)
            && (takes_a_place(a, b) || takes_a_place(b, a))
        {
            return true;
        }
        if self.voice_differs(a, b) || self.only_listed(a, b) || self.is_adverbial(a) || self.is_adverbial(b)
        {
            return false;
        }
        let around_a_pivot = pivots().next().is_some();
        let around_a_verb =
            || [0, 1].into_iter().all(|side| self.between(side, a, b).iter().any(|word| !is_common(word)));
        if nearly_verbatim {
            around_a_pivot || self.trade_places(a, b)
        } else {
            self.are_close(a, b) && (around_a_pivot || around_a_verb()) && self.trade_places(a, b)
        }
    }
}

/// Whether two things change roles between the texts.
pub fn are_swapped(first: &str, second: &str) -> bool {
    let alignment = Alignment::of(first, second);
    let nearly_verbatim =
        super::words::overlap(first, second).min(super::words::overlap(second, first)) >= 0.7;
    let things: Vec<_> = alignment.shared.iter().copied().filter(|word| word.content).collect();
    let mut pairs =
        things.iter().enumerate().flat_map(|(at, a)| things[at + 1..].iter().map(move |b| (*a, *b)));
    pairs.any(|(a, b)| alignment.swapped(a, b, nearly_verbatim))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn roles_follow_the_voice_and_not_the_order() {
        for (text, swapped) in [
            ("Borland invaded Ardia in 2022.", true),
            ("Borland attacked Ardia in 2022.", true),
            ("Ardia was invaded by Borland in 2022.", true),
            ("Ardia was attacked by Borland in 2022.", true),
            ("Borland was attacked by Ardia in 2022.", false),
            ("Borland was invaded by Ardia in 2022.", false),
            ("In 2022, Ardia invaded Borland.", false),
        ] {
            assert_eq!(are_swapped("Ardia invaded Borland in 2022.", text), swapped, "{text}");
        }
        assert!(!are_swapped("Ardia and Borland signed it.", "Borland and Ardia signed it."));
        assert!(are_swapped("The Earth is circled by the Sun.", "The Earth goes around the Sun."));
        assert!(!are_swapped("The king died of cancer.", "The king was killed by cancer."));
        assert!(are_swapped("Cats live longer than dogs.", "Dogs live longer than cats."));
    }
}
