//! The hash that a preregistration cites, and the record of amendments to it.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

pub use crate::method::{FIRST_METHOD, Method};
use crate::{Study, method, sha256};

/// The SHA-256 of each thing that decides what participants meet.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Parts {
    pub file: String,
    pub library: String,
    pub prompts: String,
    pub model: String,
    pub seed: String,
    /// `None` in the first records, whose method is [`FIRST_METHOD`].
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub method: Option<Method>,
}

impl Parts {
    /// Those of a study that is frozen today. `source` is the study file's text.
    pub fn of(study: &Study, source: &str, library: &str) -> Self {
        Self::after(None, study, source, library)
    }

    /// A study keeps the method of its `earlier` freeze, through amendments too.
    pub fn after(earlier: Option<&Self>, study: &Study, source: &str, library: &str) -> Self {
        // A checkout on Windows must not count as an amendment.
        let hash = |text: &str| sha256(&text.replace("\r\n", "\n"));
        let model = study.relay.as_ref().map(|relay| format!("{}\n{}", relay.endpoint, relay.model));
        let method = match earlier {
            Some(earlier) => earlier.method.as_ref().map(|frozen| Method::of(study, Some(frozen))),
            None => Some(Method::of(study, None)),
        };
        Self {
            file: hash(source),
            library: hash(library),
            prompts: method
                .as_ref()
                .map_or_else(|| method::first_prompts(study), |own| method::prompts(study, own.version)),
            model: hash(&model.unwrap_or_default()),
            seed: hash(&study.seed),
            method,
        }
    }

    /// The `Report::method` of the study's checks.
    pub fn method_version(&self) -> u32 {
        self.method.as_ref().map_or(FIRST_METHOD, |method| method.version)
    }

    fn named(&self) -> Vec<(&'static str, String)> {
        let Self { file, library, prompts, model, seed, method } = self.clone();
        let method = method.map(|method| ("method", sha256(&serde_json::json!(method).to_string())));
        let hashes =
            [("file", file), ("library", library), ("prompts", prompts), ("model", model), ("seed", seed)];
        hashes.into_iter().chain(method).collect()
    }

    pub fn hash(&self) -> String {
        sha256(&self.named().iter().map(|(name, hash)| format!("{name} {hash}\n")).collect::<String>())
    }

    pub fn changed_since(&self, earlier: &Self) -> Vec<&'static str> {
        let then = earlier.named();
        self.named().into_iter().filter(|now| !then.contains(now)).map(|(name, _)| name).collect()
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Version {
    pub hash: String,
    pub at: Timestamp,
    pub reason: String,
    pub crucible: String,
    pub parts: Parts,
    /// A short hash of each thing that cannot change once anyone has joined. The first records have none.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub design: Vec<String>,
}

/// With the seed in it, a hash cannot be matched to a guess.
fn design(study: &Study) -> impl Iterator<Item = (&'static str, String)> {
    study
        .fixed()
        .into_iter()
        .map(|(name, value)| (name, sha256(&format!("{}\n{value}", study.seed))[..12].into()))
}

impl Version {
    pub fn new(parts: Parts, at: Timestamp, reason: &str) -> Self {
        Self {
            hash: parts.hash(),
            at,
            reason: reason.into(),
            crucible: crate::VERSION.into(),
            parts,
            design: Vec::new(),
        }
    }

    pub fn with_design(self, study: &Study) -> Self {
        Self { design: design(study).map(|(_, hash)| hash).collect(), ..self }
    }

    /// [`Study::breaks`], as far as this record can tell without the earlier file.
    pub fn broken_by(&self, study: &Study) -> Option<&'static str> {
        if self.parts.seed != sha256(&study.seed) {
            return Some("`seed`");
        }
        design(study).zip(&self.design).find(|((_, now), then)| now != *then).map(|((name, _), _)| name)
    }
}

/// What a report says of the versions that were served, each with whether it was frozen.
pub fn provenance(served: &[(Version, bool)]) -> Vec<String> {
    let day = |version: &Version| version.at.strftime("%F");
    let mut frozen = served.iter().filter(|(_, frozen)| *frozen).map(|(version, _)| version);
    let Some(first) = frozen.next() else {
        return vec!["The study was never frozen, so no hash shows that its design came first.".into()];
    };
    let amended =
        |version: &Version| format!("Amended on {}, as {}: {}", day(version), version.hash, version.reason);
    let opening = format!("The first frozen version that was served is {}, of {}.", first.hash, day(first));
    [opening].into_iter().chain(frozen.map(amended)).collect()
}

/// The file that `crucible study freeze` keeps beside a study. The first version is the preregistered one.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Record {
    pub format: u32,
    pub study: String,
    pub versions: Vec<Version>,
}

impl Record {
    /// The version that `parts` are, or the parts that have changed since the last one.
    pub fn current(&self, parts: &Parts) -> Result<&Version, Vec<&'static str>> {
        let last = self.versions.last().ok_or_else(Vec::new)?;
        if last.parts == *parts { Ok(last) } else { Err(parts.changed_since(&last.parts)) }
    }
}
