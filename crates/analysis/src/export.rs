//! The tidy files: a study's data a participant at a time, and its results.

use jiff::Timestamp;
use serde_json::{Value, json};
use study::event::{Event, Kind};
use study::{CAMP, Study};

pub use crate::codebook::of_data as codebook;
use crate::codebook::{self, names};
use crate::data::{Record, withdrawn_ids};
use crate::estimate::{Estimate, Outcome};
use crate::results::Results;
use crate::sheet;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum DataFile {
    Participants,
    Ratings,
    Events,
}

impl DataFile {
    pub const ALL: [Self; 3] = [Self::Participants, Self::Ratings, Self::Events];

    pub fn name(self) -> &'static str {
        match self {
            Self::Participants => "participants.csv",
            Self::Ratings => "ratings.csv",
            Self::Events => "events.csv",
        }
    }

    fn columns(self, study: &Study) -> Vec<&str> {
        match self {
            Self::Participants => names(codebook::PARTICIPANTS)
                .into_iter()
                .chain(study.questions.iter().map(|q| &*q.id))
                .collect(),
            Self::Ratings => names(codebook::RATINGS),
            Self::Events => names(codebook::EVENTS),
        }
    }

    /// The header, and a row for each of those who withdrew from each arm.
    pub fn opening(self, study: &Study, withdrawn: &[(String, u64)]) -> String {
        let rows = withdrawn.iter().filter(|_| self == Self::Participants).flat_map(|(arm, count)| {
            withdrawn_ids(arm, *count)
                .map(move |id| json!({ "participant": id, "arm": arm, "status": "withdrawn" }))
        });
        sheet::whole(&self.columns(study), rows)
    }

    pub fn rows(self, study: &Study, record: &Record, now: Timestamp) -> String {
        // A prefix keeps a hash or a version from ever looking like a number.
        let own = |mut row: Value, hash: &str| {
            (row["participant"], row["arm"], row["hash"]) =
                (json!(record.id), json!(record.arm), json!(format!("h_{hash}")));
            row
        };
        let event = |event: &Event| {
            let mut row = own(json!(event), &event.hash);
            row["version"] = format!("v{}", event.version).into();
            if event.kind == Kind::Rating {
                let claim = study.claims.iter().find(|claim| Some(&claim.id) == event.claim.as_ref());
                (row[CAMP], row["expert"]) =
                    (json!(record.answers.get(CAMP)), json!(claim.and_then(|claim| study.expert(claim))));
                row["step"] = json!(event.id.rsplit('_').next().and_then(|step| step.parse::<u32>().ok()));
            }
            row
        };
        let rows = match self {
            Self::Participants => {
                let mut row = json!({
                    "status": "enrolled",
                    "joined": record.joined,
                    "waves_due": record.waves_due(study, now).join(" "),
                    "waves_done": record.waves_done().join(" "),
                    "attention_failed": record.attention_failed(),
                });
                record.answers.iter().for_each(|(question, answer)| row[question] = json!(answer));
                vec![own(row, &record.hash)]
            }
            _ => record
                .events
                .iter()
                .filter(|e| (e.kind == Kind::Rating) == (self == Self::Ratings))
                .map(event)
                .collect(),
        };
        sheet::rows(&self.columns(study), rows)
    }
}

fn estimate_row(outcome: &Outcome, estimate: &Estimate, arm: &str) -> Value {
    json!({
        "measure": outcome.measure.name, "wave": outcome.wave, "arm": arm, "estimate": estimate.value,
        "low": estimate.interval.map(|ends| ends[0]), "high": estimate.interval.map(|ends| ends[1]),
        "n": estimate.n, "reason": estimate.reason,
    })
}

impl Results {
    /// Each file's name and text.
    pub fn files(&self) -> [(&'static str, String); 5] {
        let estimates = self.arms.iter().chain(&self.groups).flat_map(|sample| {
            let outcomes = if sample.group.is_some() { &self.group_outcomes } else { &self.outcomes };
            outcomes.iter().zip(&sample.estimates).map(|(outcome, estimate)| {
                let mut row = estimate_row(outcome, estimate, &sample.arm);
                [row["by"], row["group"]] = sample.group.clone().unwrap_or_default().map(Value::from);
                row
            })
        });
        let contrasts = self.contrasts.iter().map(|contrast| {
            let mut row = estimate_row(&contrast.outcome, &contrast.estimate, &contrast.arm);
            (row["versus"], row["p"], row["p_adjusted"]) =
                (json!(contrast.versus), json!(contrast.p), json!(contrast.p_adjusted));
            row
        });
        let claims = self.claims.iter().flat_map(|claim| {
            self.options.camps.iter().flatten().enumerate().map(move |(side, camp)| {
                let mut row = json!(claim);
                (row["camp"], row["before"], row["after"]) =
                    (json!(camp), row["before"][side].clone(), json!(claim.after[side]));
                row
            })
        });
        [
            ("estimates.csv", sheet::whole(&names(codebook::ESTIMATES), estimates)),
            ("contrasts.csv", sheet::whole(&names(codebook::CONTRASTS), contrasts)),
            ("claims.csv", sheet::whole(&names(codebook::CLAIMS), claims)),
            ("results-codebook.csv", codebook::of_results()),
            ("results.json", format!("{}\n", self.json())),
        ]
    }
}
