//! A text and a claim in plain words: what the rules say of them, and what the entailment model is asked.

use super::{RELATED, Relation, Signals, Standing};
use crate::text::guard::{self, Difference};
use crate::text::stance::{self, Stance};
use crate::text::{figures, language, listed, pattern, post, words};

/// Below this cosine, texts are not compared unless they share most words.
const ON_TOPIC: f64 = 0.3;
/// A longer post is cut down to the sentences around the claim.
const PREMISE_WORDS: usize = 70;

pub struct Pair {
    pub text: String,
    signers: String,
    pub claim: String,
}

impl Pair {
    pub fn new(text: &str, claim: &str) -> Self {
        Self {
            text: post::plain(text),
            signers: post::signers(text),
            claim: words::squeeze(&post::plain(claim)),
        }
    }

    /// The sentence with most of the claim, and as many of its neighbours as fit.
    pub fn premise(&self) -> String {
        let (all, main) = (words::sentences(&self.text), stance::focus(&self.text, &self.claim));
        let at = all.iter().position(|sentence| *sentence == main).unwrap_or(0);
        let end =
            |line: &&str| format!("{line}{}", if line.ends_with(char::is_alphanumeric) { ". " } else { " " });
        let window = |reach: usize| {
            let lines = &all[at.saturating_sub(reach)..all.len().min(at + reach + 1)];
            lines.iter().map(end).collect::<String>().trim_end().to_owned()
        };
        let premise = (1..8).rev().map(window).find(|text| words::word_count(text) <= PREMISE_WORDS);
        let aside = |found: &regex_lite::Captures<'_>| {
            let matters =
                !figures::read(&self.claim).is_empty() || words::overlap(&self.claim, &found[0]) > 0.0;
            if matters || guard::negations(&found[0]) > 0 { found[0].to_owned() } else { String::new() }
        };
        pattern!(r" \([^()]*\)").replace_all(&premise.unwrap_or(main.into()), aside).into_owned()
    }

    /// The premise with the claim's subject for its pronoun, where the text names nobody in that place.
    pub fn premise_with_subject(&self) -> Option<String> {
        let subject = pattern!(r"^(?:[A-Z][\w'.-]* )+").find(&self.claim)?.as_str();
        let pronoun =
            pattern!(r"^(?:[^,]{0,40}, )?(?:(?:[Hh]e|[Ss]he|[Ii]t)|[Tt]he (?:film|series|album|show|band)) ");
        let (premise, rest) = (self.premise(), &self.claim[subject.len()..]);
        let is_specific = words::overlap(rest, &premise) * words::keywords(rest).len() as f64 >= 2.5;
        let is_unnamed = !words::keywords(subject).is_empty() && words::overlap(subject, &premise) == 0.0;
        let found = pronoun.find(&premise).filter(|_| is_specific && is_unnamed)?;
        let opening = found.as_str().rfind(", ").map_or("", |comma| &premise[..comma + 2]);
        Some(format!("{opening}{subject}{}", &premise[found.end()..]))
    }

    /// The claim, less what fact-checkers add to a post's words: "A video shows", a date, a first name.
    pub fn hypothesis(&self) -> String {
        let frame = pattern!(
            r"(?i)^(?:an? |the )?(?:viral )?(?:photo(?:graph)?|video|image|picture|clip)s? (?:shows?|depicts?|captures?|documents?) (?:that )?"
        );
        let said = words::words(&self.text);
        let surname = |name: &regex_lite::Captures<'_>| {
            let (first, last) = (words::words(&name[1]), words::words(&name[2]));
            let is_place =
                first.iter().any(|word| listed("new north south east west northern southern", word));
            let written: Vec<_> =
                self.text.split(|c: char| !c.is_alphanumeric()).filter(|w| !w.is_empty()).collect();
            let has_another = written.windows(2).any(|pair| {
                let is_title =
                    listed("President Senator Governor Mayor Mr Mrs Ms Dr Sen Rep Gov The", pair[0]);
                pair[1] == &name[2] && pair[0].starts_with(char::is_uppercase) && !is_title
            });
            let is_short_form = !has_another
                && last.iter().all(|word| said.contains(word))
                && !first.iter().any(|word| said.contains(word));
            if is_short_form && !is_place { name[2].to_owned() } else { name[0].to_owned() }
        };
        let full_name = pattern!(r"\b((?:[A-Z][a-z]+ ){1,3})([A-Z][a-z]+)\b");
        full_name.replace_all(&frame.replace(&self.claim, ""), surname).into_owned()
    }

    pub fn signals(&self, cosine: f64) -> Signals {
        let (signed, claim) = (format!("{} {}", self.text, self.signers), self.hypothesis());
        let coverage = words::overlap(&claim, &signed);
        let names = guard::names(&claim).into_iter().collect::<Vec<_>>().join(" ");
        Signals {
            cosine,
            coverage,
            shared: coverage * words::keywords(&claim).len() as f64,
            overlap: words::overlap(&self.text, &claim),
            names: if names.is_empty() { 1.0 } else { words::overlap(&names, &signed) },
            entailment: None,
            unnamed: self.premise_with_subject().is_some(),
        }
    }

    /// The answer, where it needs no entailment model.
    pub fn by_rules(&self, signals: &Signals, standing: Standing) -> Option<(Relation, &'static str)> {
        // Most candidates are far off, so the slow tests come last.
        let stance = || stance::of(&self.text, &self.claim);
        let tokens = |text: &str| {
            (words::spelt(text), figures::measured(text), text.replace(|c| !"-+%$€£<>".contains(c), ""))
        };
        if tokens(&self.text) == tokens(&self.claim)
            && !words::words(&self.claim).is_empty()
            && stance().is_none()
        {
            return Some((Relation::Same, "it has the same words"));
        }
        let close = signals.coverage >= 0.6;
        let is_behind = standing == Standing::Behind && !close;
        if signals.cosine < (if is_behind { *RELATED } else { ON_TOPIC }) && !close {
            return Some((Relation::Unrelated, "it is about something else"));
        }
        if !language::is_english(&self.text) || !language::is_english(&self.claim) {
            return Some((Relation::Unrelated, "other languages than English match only exactly"));
        }
        if is_behind {
            return Some((Relation::Related, "another claim fits it better"));
        }
        let against = if close { Relation::Opposite } else { Relation::Related };
        match (stance(), guard::conflict(&self.claim, &self.text)) {
            (Some(Stance::Questions), _) => Some((Relation::Related, "it questions the claim")),
            (Some(Stance::Denies), _) => Some((against, "it denies the claim")),
            (Some(Stance::Mocks), _) => Some((Relation::Related, "it may be mocking the claim")),
            (Some(Stance::Distances), _) => {
                Some((Relation::Related, "it only reports or supposes the claim"))
            }
            (_, Some(found @ (Difference::Negation | Difference::Direction))) => {
                Some((against, found.words()))
            }
            (_, found) => found.map(|found| (Relation::Related, found.words())),
        }
    }
}
