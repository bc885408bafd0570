//! The study file. `docs/study-file.md` describes each key.

mod read;
mod rules;

use std::collections::BTreeMap;

use jiff::civil::Date;
use jiff::{SignedDuration, Timestamp};
pub use read::{MAX_FILE_BYTES, Mistake};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::event::Kind;

/// The intake question whose answer is a participant's camp.
pub const CAMP: &str = "camp";
/// Every rating is on this many points.
pub const POINTS: u8 = 7;
/// The measures that a study can name as its primary outcome.
pub const OUTCOMES: [&str; 12] = [
    "discernment",
    "discernment_change",
    "belief_change",
    "toward_expert",
    "convergence",
    "backfire",
    "persistence",
    "sharing_discernment",
    "like_rate",
    "share_rate",
    "like_rate_false",
    "share_rate_false",
];

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Setting {
    #[default]
    Lab,
    Field,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Treatment {
    Acrd,
    FactCheck,
    /// The Gateway Belief Model's message.
    Consensus,
    TruthSerum,
    CriBadges,
    Labels,
    #[default]
    None,
}

// Missing keys take defaults here and are reported by `rules`, so that one run names them all.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Study {
    pub format: u32,
    pub id: String,
    pub kind: Setting,
    pub title: String,
    pub seed: String,
    #[serde(deserialize_with = "read::date")]
    pub starts: Date,
    #[serde(deserialize_with = "read::date")]
    pub ends: Date,
    #[serde(deserialize_with = "read::date")]
    pub keep_until: Date,
    pub consent: String,
    pub debriefing: String,
    pub max_participants: Option<u32>,
    pub strata: Vec<String>,
    pub control: String,
    pub primary: String,
    /// A path from the study file.
    pub library: Option<String>,
    /// Where participants get the extension, by the browser's name.
    pub install: BTreeMap<String, String>,
    pub contact: Contact,
    pub log: Log,
    pub lab: Lab,
    pub assembly: Option<Assembly>,
    pub relay: Option<Relay>,
    /// The population's share for each answer to a question.
    pub weights: BTreeMap<String, BTreeMap<String, f64>>,
    #[serde(rename = "question")]
    pub questions: Vec<Question>,
    #[serde(rename = "camp")]
    pub camps: Vec<Camp>,
    #[serde(rename = "arm")]
    pub arms: Vec<Arm>,
    #[serde(rename = "claim")]
    pub claims: Vec<Claim>,
    #[serde(rename = "wave")]
    pub waves: Vec<Wave>,
}

#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Contact {
    pub name: String,
    pub email: String,
    pub institution: String,
    pub ethics_board: String,
}

#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Log {
    pub events: Vec<Kind>,
    /// Host names. Nothing is logged anywhere else.
    pub sites: Vec<String>,
    pub post_text: bool,
    pub post_author: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Lab {
    pub rationale: bool,
    pub credibility: bool,
    pub share: bool,
    pub attention_checks: u8,
    /// Digits to keep in mind over each rating after the treatment.
    pub second_task: bool,
}

/// A lab study whose first two waves come before and after a meeting.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Assembly {
    pub seats: u32,
    #[serde(deserialize_with = "read::date")]
    pub first_day: Date,
    #[serde(deserialize_with = "read::date")]
    pub last_day: Date,
}

#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Relay {
    /// The root of an OpenAI-compatible API.
    pub endpoint: String,
    pub model: String,
    /// The variable in the server's environment that holds the key.
    pub key_variable: String,
    pub calls_per_day: u32,
    pub max_tokens: u32,
}

impl Default for Relay {
    fn default() -> Self {
        let key_variable = "CRUCIBLE_RELAY_KEY".into();
        Self {
            endpoint: String::new(),
            model: String::new(),
            key_variable,
            calls_per_day: 1_000,
            max_tokens: 4_096,
        }
    }
}

impl Relay {
    pub fn host(&self) -> String {
        check::evidence::host(&self.endpoint).unwrap_or_default()
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Question {
    pub id: String,
    pub text: String,
    pub options: Vec<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Camp {
    /// An option of the question [`CAMP`].
    pub answer: String,
    /// Completes "an economist who …".
    pub stance: String,
}

#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Arm {
    pub id: String,
    pub treatment: Treatment,
    pub manual_checks: bool,
    /// Its places in each round of a block. One, unless given.
    pub ratio: Option<u8>,
}

#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Claim {
    pub id: String,
    pub text: String,
    /// D: how likely it is to be true.
    pub expert: f64,
    pub fact_check: String,
    pub source: String,
    /// The kind of person who hypothetically says it.
    pub role: Option<String>,
    /// The share of `experts` who hold it true.
    pub consensus: Option<f64>,
    pub experts: String,
}

#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Wave {
    pub id: String,
    /// Counted from the moment a participant joins.
    pub after_days: u16,
    /// Without it, the wave stays open until the next one opens.
    pub open_days: Option<u16>,
    /// An outside survey. `{participant}` and `{wave}` are filled in.
    pub survey: Option<String>,
    pub completion_code: Option<String>,
}

pub fn days_after(moment: Timestamp, days: u16) -> Timestamp {
    moment.checked_add(SignedDuration::from_hours(24 * i64::from(days))).unwrap_or(Timestamp::MAX)
}

fn midnight(date: Date) -> Timestamp {
    jiff::tz::Offset::UTC.to_timestamp(date.into()).unwrap_or(Timestamp::MAX)
}

impl Study {
    pub fn opens(&self) -> Timestamp {
        midnight(self.starts)
    }

    /// The first moment after the end date, in UTC.
    pub fn closes(&self) -> Timestamp {
        days_after(midnight(self.ends), 1)
    }

    pub fn capacity(&self) -> u32 {
        self.max_participants.unwrap_or(10_000)
    }

    pub fn arm(&self, id: &str) -> Option<&Arm> {
        self.arms.iter().find(|arm| arm.id == id)
    }

    pub fn has(&self, treatment: Treatment) -> bool {
        self.arms.iter().any(|arm| arm.treatment == treatment)
    }

    /// In an assembly, 0.5 means that the experts take no side.
    pub fn expert(&self, claim: &Claim) -> Option<f64> {
        Some(claim.expert).filter(|expert| self.assembly.is_none() || *expert != 0.5)
    }

    /// Whether the design can give the `primary` outcome at all.
    pub fn measures_primary(&self) -> bool {
        let logs = |name: &str| self.log.events.iter().any(|kind| kind.name() == name);
        let truths = || self.claims.iter().filter_map(|claim| self.expert(claim));
        let has_both = truths().any(|truth| truth > 0.5) && truths().any(|truth| truth < 0.5);
        let sittings = self.waves.len() + usize::from(!self.treats_between_waves());
        let has_pairs = !self.claims.is_empty() && sittings >= 2;
        match &*self.primary {
            "discernment" | "discernment_change" => has_pairs && has_both,
            "sharing_discernment" => has_pairs && has_both && self.lab.share,
            "belief_change" => has_pairs,
            "convergence" => has_pairs && self.questions.iter().any(|question| question.id == CAMP),
            "toward_expert" | "backfire" => has_pairs && truths().next().is_some(),
            "persistence" => sittings >= 3 && truths().next().is_some(),
            rate => logs("would_badge") && rate.split('_').next().is_some_and(logs),
        }
    }

    pub fn uses_rival_wording(&self) -> bool {
        self.has(Treatment::Consensus) || self.has(Treatment::TruthSerum) || self.lab.second_task
    }

    /// Whether the treatment comes between the first two waves, and not within the first.
    pub fn treats_between_waves(&self) -> bool {
        self.kind == Setting::Field || self.assembly.is_some()
    }

    /// When the wave at `place` opens and closes for someone who joined at `joined`. Waves never overlap.
    pub fn window(&self, place: usize, joined: Timestamp) -> Option<(Timestamp, Timestamp)> {
        let wave = self.waves.get(place)?;
        if let Some(assembly) = &self.assembly {
            return Some(match place {
                0 => (self.opens(), midnight(assembly.first_day)),
                _ => (midnight(assembly.last_day), self.closes()),
            });
        }
        let opens = days_after(joined, wave.after_days);
        let next = self.waves.get(place + 1).map(|next| days_after(joined, next.after_days));
        let limits = next.into_iter().chain(wave.open_days.map(|days| days_after(opens, days)));
        Some((opens, limits.fold(self.closes(), Timestamp::min)))
    }

    /// A participant's stratum, from answers that [`Self::check_answers`] has passed.
    pub fn stratum(&self, answers: &BTreeMap<String, String>) -> String {
        self.strata.iter().filter_map(|id| answers.get(id).cloned()).collect::<Vec<_>>().join(" | ")
    }

    pub fn check_answers(&self, answers: &BTreeMap<String, String>) -> Result<(), String> {
        let answered =
            |asked: &&Question| answers.get(&asked.id).is_some_and(|given| asked.options.contains(given));
        match self.questions.iter().find(|asked| !answered(asked)) {
            Some(open) => Err(format!("Choose one of the answers to “{}”", open.text)),
            None if answers.len() > self.questions.len() => {
                Err("Answer only the study's own questions.".into())
            }
            None => Ok(()),
        }
    }

    /// The first moment after `keep_until`, in UTC.
    pub fn expires(&self) -> Timestamp {
        days_after(midnight(self.keep_until), 1)
    }

    /// Each thing whose change would break the randomisation, or rescore the answers already given.
    pub(crate) fn fixed(&self) -> [(&'static str, Value); 11] {
        let arms = self.arms.iter().map(|arm| json!([arm.id, arm.treatment, arm.ratio.unwrap_or(1)]));
        let Lab { rationale, credibility, share, attention_checks, second_task } = self.lab;
        [
            ("`kind`", json!(self.kind)),
            ("`seed`", json!(self.seed)),
            ("`strata`", json!(self.strata)),
            ("the arms", arms.collect()),
            (
                "the questions' ids or options",
                self.questions.iter().map(|asked| json!([asked.id, asked.options])).collect(),
            ),
            ("the list of claims", self.claims.iter().map(|claim| &*claim.id).collect()),
            ("a claim's `expert`", self.claims.iter().map(|claim| claim.expert).collect()),
            ("`primary`", json!(self.primary)),
            ("the list of waves", self.waves.iter().map(|wave| &*wave.id).collect()),
            ("`[lab]`", json!([rationale, credibility, share, attention_checks, second_task])),
            ("whether it is an assembly", json!(self.assembly.is_some())),
        ]
    }

    /// The first of those that an amendment changed.
    pub fn breaks(&self, earlier: &Self) -> Option<&'static str> {
        self.fixed().into_iter().zip(earlier.fixed()).find(|(now, then)| now != then).map(|(now, _)| now.0)
    }
}
