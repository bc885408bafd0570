//! What `assets/models.json` says of each model.
//!
//! To add one, describe it there under its role. `CRUCIBLE_MODELS` names another such file for the command, though
//! thresholds are read at build time. With an `architecture` (`bert`, `roberta` or `deberta-v2`, with GELU) it is
//! converted for the fused operators, and otherwise tract runs its ONNX file as it is. Input is cut at 256 tokens.
//! Add float32 results to `crates/encoder/tests/data`, since 8 bits do not suit every model, credit it in
//! `assets/credits.txt`, and fit the matching and the spotter again.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use crate::bert::Architecture;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Role {
    /// Gives a text a unit vector.
    Embed,
    /// Tells quickly whether a post says what a checked claim says.
    Guard,
    /// Scores a passage for a query.
    Rank,
    /// Reads a source against a claim.
    Verify,
    /// Reads the text in a picture.
    Read,
    /// As `Embed`, in one space for all of its `languages`.
    MultiEmbed,
    /// As `Guard`, in each of its `languages`.
    MultiVerify,
}

impl Role {
    pub const ALL: &[Self] = &[
        Self::Embed,
        Self::Guard,
        Self::Rank,
        Self::Verify,
        Self::Read,
        Self::MultiEmbed,
        Self::MultiVerify,
    ];
    /// Those that a language needs if the others do not know it.
    pub const MULTILINGUAL: &[Self] = &[Self::MultiEmbed, Self::MultiVerify];

    pub fn name(self) -> &'static str {
        match self {
            Self::Embed => "embed",
            Self::Guard => "guard",
            Self::Rank => "rank",
            Self::Verify => "verify",
            Self::Read => "read",
            Self::MultiEmbed => "multiembed",
            Self::MultiVerify => "multiverify",
        }
    }
}

/// How an embedder's tokens make one vector.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Pooling {
    #[default]
    Mean,
    First,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Label {
    Contradiction,
    Entailment,
    Neutral,
}

impl Label {
    /// In the order in which probabilities are given, whatever the model's own.
    pub const ALL: [Self; 3] = [Self::Contradiction, Self::Entailment, Self::Neutral];
}

#[derive(Debug, Clone, Deserialize)]
#[non_exhaustive]
pub struct File {
    pub path: String,
    pub bytes: u64,
    pub sha256: String,
}

#[derive(Debug, Clone, Deserialize)]
#[non_exhaustive]
pub struct Model {
    /// A language model has none, because `encoder` does not run it.
    pub role: Option<Role>,
    /// The extension comes with it, and does not download it.
    #[serde(default)]
    pub packaged: bool,
    pub repository: String,
    pub revision: String,
    #[serde(default)]
    pub licence: String,
    /// The hub that has it, where that is not the catalogue's. No mirror stands in for it.
    pub hub: Option<String>,
    pub files: Vec<File>,
    /// The path of one of the `files`, as is `tokenizer`.
    #[serde(default)]
    pub weights: String,
    /// The other file that it needs. For pictures, that is the model which finds their lines.
    #[serde(default, alias = "detector")]
    pub tokenizer: String,
    /// With it the weights are converted for the fused operators. Without, they are an ONNX file to run as it is.
    pub(crate) architecture: Option<Architecture>,
    #[serde(default)]
    pub pooling: Pooling,
    /// What the outputs of an entailment model mean, in its own order.
    #[serde(default)]
    pub labels: Vec<Label>,
    /// The cut-offs that were fitted for this model's scores.
    #[serde(default)]
    pub thresholds: BTreeMap<String, f64>,
    /// ISO 639-1 codes.
    #[serde(default)]
    pub languages: Vec<String>,
}

impl Model {
    /// Without its publisher, since several publish the same model.
    pub fn name(&self) -> &str {
        self.repository.rsplit('/').next().unwrap_or_default()
    }

    pub fn address(&self, hub: &str, file: &File) -> String {
        let hub = self.hub.as_deref().unwrap_or(hub);
        format!("{}/{}/resolve/{}/{}", hub.trim_end_matches('/'), self.repository, self.revision, file.path)
    }

    pub fn download_bytes(&self) -> u64 {
        self.files.iter().fold(0, |sum, file| sum.saturating_add(file.bytes))
    }

    pub fn is_converted(&self) -> bool {
        self.architecture.is_some()
    }

    /// The name, beside its other files, of the one that `encoder` runs.
    pub fn runnable_name(&self) -> String {
        if self.is_converted() {
            format!("packed-{}.onnx", onnx::DOMAIN_VERSION)
        } else {
            self.weights.clone()
        }
    }

    fn check(&self) -> Result<()> {
        let paths = self.files.iter().map(|file| &file.path).chain([&self.repository, &self.revision]);
        for path in paths {
            let is_plain = |part: &str| !matches!(part, "" | "..") && !part.contains(['\\', ':']);
            ensure!(path.split('/').all(is_plain), "\"{path}\" is not a path within the hub");
        }
        let Some(role) = self.role else { return Ok(()) };
        for (field, path) in [("weights", &self.weights), ("tokenizer", &self.tokenizer)] {
            ensure!(
                self.files.iter().any(|file| file.path == *path),
                "`{field}` must name one of its `files`"
            );
        }
        let runs = self.is_converted() || self.weights.ends_with(".onnx");
        ensure!(runs, "its weights are not an ONNX file, so it needs an `architecture`");
        let is_labelled =
            self.labels.len() == 3 && Label::ALL.iter().all(|label| self.labels.contains(label));
        let needs_labels = matches!(role, Role::Guard | Role::Verify | Role::MultiVerify);
        ensure!(is_labelled || !needs_labels, "`labels` must order contradiction, entailment and neutral");
        Ok(())
    }
}

#[derive(Debug, Clone, Deserialize)]
#[non_exhaustive]
pub struct Catalogue {
    #[serde(default)]
    pub hub: String,
    pub models: BTreeMap<String, Model>,
}

impl Catalogue {
    pub fn parse(json: &str) -> Result<Self> {
        let catalogue: Self = serde_json::from_str(json)?;
        for (key, model) in &catalogue.models {
            model.check().with_context(|| format!("The model \"{key}\" is not well described"))?;
            let rivals =
                catalogue.models.values().filter(|other| other.role.is_some() && other.role == model.role);
            ensure!(rivals.count() <= 1, "Another model has the same role as \"{key}\". Keep one");
        }
        Ok(catalogue)
    }

    pub fn built_in() -> &'static Self {
        static BUILT_IN: LazyLock<Catalogue> = LazyLock::new(|| {
            Catalogue::parse(include_str!("../../../assets/models.json")).expect("a test reads this file")
        });
        &BUILT_IN
    }

    pub fn with_role(&self, role: Role) -> Option<&Model> {
        self.models.values().find(|model| model.role == Some(role))
    }

    /// The multilingual models that know one of these languages, where the embedder does not.
    pub fn needed_for(&self, languages: &[impl AsRef<str>]) -> Vec<Role> {
        let knows = |role, language: &str| {
            self.with_role(role).is_some_and(|model| model.languages.iter().any(|known| known == language))
        };
        let adds = |role, language: &str| knows(role, language) && !knows(Role::Embed, language);
        let is_needed = |role: &Role| languages.iter().any(|language| adds(*role, language.as_ref()));
        Role::MULTILINGUAL.iter().copied().filter(is_needed).collect()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    #[test]
    fn each_role_has_a_model() {
        assert!(Role::ALL.iter().all(|role| Catalogue::built_in().with_role(*role).is_some()));
    }

    #[test]
    fn only_a_language_that_they_add_needs_the_multilingual_models() {
        assert_eq!(Catalogue::built_in().needed_for(&["en", "hi"]), Role::MULTILINGUAL);
        assert_eq!(Catalogue::built_in().needed_for(&["en", "ja"]), []);
    }

    #[test]
    fn a_wrong_descriptor_is_told_what_it_lacks() {
        for (field, value, advice) in [
            ("weights", json!("other.onnx"), "`weights` must name"),
            ("architecture", Value::Null, "needs an `architecture`"),
            ("architecture", json!({ "model_type": "t5" }), "missing field"),
            ("labels", json!(["neutral", "neutral", "entailment"]), "`labels` must order"),
            ("repository", json!("../outside"), "not a path within"),
            ("role", json!("verify"), "same role"),
        ] {
            let mut file: Value = serde_json::from_str(include_str!("../../../assets/models.json")).unwrap();
            file["models"]["entailer"][field] = value;
            let error = format!("{:#}", Catalogue::parse(&file.to_string()).unwrap_err());
            assert!(error.contains(advice), "{error}");
        }
    }
}
