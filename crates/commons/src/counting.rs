//! Whose feedback counts. The rest is held: reviewers see it, and it changes no badge.

use std::collections::{BTreeMap, HashMap};

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use crate::bridging::Leanings;
use crate::wire::Remark;

/// A reader's remarks beyond this many in a day are held, and beyond the second are refused.
pub const COUNTED_A_DAY: i64 = 10;
pub const REMARKS_A_DAY: i64 = 100;
pub const NOMINATIONS_A_DAY: i64 = 20;
const FRESH: SignedDuration = SignedDuration::from_hours(72);
/// A remark waits this long, so that the start of a burst cannot count before the rest shows it up.
const WINDOW: SignedDuration = SignedDuration::from_hours(1);
const BURST: usize = 20;
const COHORT: usize = 10;
/// A dispute needs this much weight on each side. No reader weighs over 1.
pub const QUORUM: u32 = 3;

/// One reader's remark on one claim, since a reviewer last answered.
#[derive(Debug, Clone, PartialEq)]
pub struct Voice {
    pub reader: String,
    pub camp: Option<u8>,
    pub joined: Timestamp,
    pub at: Timestamp,
    pub remark: Remark,
    /// It came after [`COUNTED_A_DAY`] others.
    pub excess: bool,
    pub note: String,
    pub source: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Hold {
    Burst,
    Cohort,
    Fresh,
    Excess,
    Settling,
}

impl Hold {
    pub fn reason(self) -> &'static str {
        match self {
            Self::Burst => "in a burst of remarks",
            Self::Cohort => "from accounts opened together",
            Self::Fresh => "from an account under 3 days old",
            Self::Excess => "over the reader's daily rate",
            Self::Settling => "under an hour old",
        }
    }
}

/// Marks each of `moments` that is among `least` of them within one [`WINDOW`].
fn crowded(moments: &[Timestamp], least: usize) -> Vec<bool> {
    let mut order: Vec<_> = (0..moments.len()).collect();
    order.sort_by_key(|at| moments[*at]);
    let mut marks = vec![false; moments.len()];
    for run in order.windows(least) {
        if moments[run[least - 1]].duration_since(moments[run[0]]) <= WINDOW {
            run.iter().for_each(|at| marks[*at] = true);
        }
    }
    marks
}

/// Why each voice is held, if it is. Camps are only declared, so no rule here trusts them.
pub fn holds(voices: &[Voice], now: Timestamp) -> Vec<Option<Hold>> {
    let moments = |of: fn(&Voice) -> Timestamp| voices.iter().map(of).collect::<Vec<_>>();
    let (bursts, cohorts) = (crowded(&moments(|v| v.at), BURST), crowded(&moments(|v| v.joined), COHORT));
    let hold = |(at, voice): (usize, &Voice)| {
        [
            (bursts[at], Hold::Burst),
            (cohorts[at], Hold::Cohort),
            (voice.at.duration_since(voice.joined) < FRESH, Hold::Fresh),
            (voice.excess, Hold::Excess),
            (now.duration_since(voice.at) < WINDOW, Hold::Settling),
        ]
        .into_iter()
        .find_map(|(applies, hold)| applies.then_some(hold))
    };
    voices.iter().enumerate().map(hold).collect()
}

/// When the next voice will have waited long enough to count.
pub fn next_settling(voices: &[Voice], now: Timestamp) -> Option<Timestamp> {
    voices.iter().filter_map(|voice| voice.at.checked_add(WINDOW).ok()).filter(|at| *at > now).min()
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Tally {
    /// Counted ratings, from each camp and from neither. An appeal is among the `wrong`.
    pub right: [u32; 3],
    pub wrong: [u32; 3],
    /// These two include the held ones: a source is as good whoever sent it.
    pub appeals: u32,
    pub gaming: u32,
    pub held: BTreeMap<Hold, u32>,
    /// Readers who nominated the claim or remarked on it. The server knows of no other sighting.
    pub seen: u32,
    /// On each side of the readers' own record, the weight for the badge and against it, in hundredths.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub weighed: Option<[[u32; 2]; 2]>,
}

impl Tally {
    /// It takes the declared camps on trust.
    pub fn of(voices: &[Voice], seen: u32, now: Timestamp) -> Self {
        Self { weighed: None, ..Self::bridged(voices, &Leanings::default(), seen, now) }
    }

    /// A dispute then rests on how the readers have voted, whatever they declare.
    pub fn bridged(voices: &[Voice], leanings: &Leanings, seen: u32, now: Timestamp) -> Self {
        let (mut tally, mut latest) = (Self { seen, ..Self::default() }, HashMap::new());
        let weighed = tally.weighed.insert([[0; 2]; 2]);
        let mut judged: Vec<_> = voices.iter().zip(holds(voices, now)).collect();
        judged.sort_by_key(|(voice, _)| voice.at);
        for (voice, hold) in judged {
            tally.appeals += u32::from(voice.remark == Remark::Appeal);
            tally.gaming += u32::from(voice.remark == Remark::Gaming);
            match hold {
                Some(hold) => *tally.held.entry(hold).or_default() += 1,
                None if voice.remark == Remark::Gaming => {}
                None => drop(latest.insert(&voice.reader, voice)),
            }
        }
        for voice in latest.into_values() {
            let leaning = leanings.of(&voice.reader);
            weighed[usize::from(leaning > 0.0)][usize::from(voice.remark != Remark::Right)] +=
                (100.0 * leaning.abs()).round() as u32;
            let side = if voice.remark == Remark::Right { &mut tally.right } else { &mut tally.wrong };
            side[voice.camp.map_or(2, |camp| usize::from(camp.min(2)))] += 1;
        }
        tally
    }

    pub fn held(&self) -> u32 {
        self.held.values().sum()
    }

    /// Most of those who count, on each side, call the badge wrong.
    pub fn is_disputed(&self) -> bool {
        let declared =
            [0, 1].map(|camp| [self.right[camp], self.wrong[camp]].map(|count| count.saturating_mul(100)));
        self.weighed.unwrap_or(declared).iter().all(|[right, wrong]| *wrong >= 100 * QUORUM && wrong > right)
    }

    pub fn is_coordinated(&self) -> bool {
        self.held.keys().any(|hold| matches!(hold, Hold::Burst | Hold::Cohort))
    }

    /// Whether a reviewer has something to answer.
    pub fn wants_review(&self) -> bool {
        self.wrong.iter().sum::<u32>() + self.appeals + self.gaming > 0
            || self.held.keys().any(|hold| *hold != Hold::Settling)
    }

    /// Higher is sooner. Any dispute of both camps comes first, and a crowd gains only by its logarithm.
    pub fn urgency(&self) -> i64 {
        let bridged = f64::from(self.wrong[0].min(self.wrong[1]));
        let complaints = f64::from(self.wrong.iter().sum::<u32>() + self.appeals + self.gaming);
        let weight = f64::from(self.seen + 1).ln() * (1.0 + bridged + complaints.ln_1p());
        i64::from(self.is_disputed()) * 1_000_000_000_000 + (1_000.0 * weight) as i64
    }
}
