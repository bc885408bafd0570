//! A study file on the disk, with its library and its freeze record.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use jiff::Timestamp;
use server::Publication;
use study::freeze::{Parts, Record, Version};
use study::wire::MAX_LIBRARY_BYTES;
use study::{Mistake, Study};
use table::{read_text, read_text_up_to};

pub struct Loaded {
    path: PathBuf,
    pub study: Study,
    pub source: String,
    library: String,
    pub parts: Parts,
}

pub fn list(path: &Path, mistakes: &[Mistake]) -> String {
    mistakes.iter().map(|mistake| format!("{}, {mistake}", path.display())).collect::<Vec<_>>().join("\n")
}

/// It is read as the participants' devices will read it.
fn read_library(path: &Path) -> Result<String> {
    let text = read_text_up_to(path, MAX_LIBRARY_BYTES)?;
    ensure!(text.len() <= MAX_LIBRARY_BYTES, "it is over the limit of 40 MB as UTF-8. Shorten it.");
    let errors = library::import::read(&path.display().to_string(), &text)?.errors;
    errors.into_iter().next().map_or(Ok(text), |first| Err(anyhow!(first)))
}

/// The study alone, for a command that needs no library.
pub fn read_study(path: &Path) -> Result<Study> {
    Study::parse(&read_text(path)?).map_err(|mistakes| anyhow!(list(path, &mistakes)))
}

impl Loaded {
    pub fn check(path: &Path) -> Result<Result<Self, Vec<Mistake>>> {
        let source = read_text(path)?;
        Ok(Study::parse(&source).and_then(|study| {
            let library = study
                .library
                .as_ref()
                .map(|name| read_library(&path.with_file_name("").join(name)))
                .transpose();
            let library = library.map(Option::unwrap_or_default).map_err(|error| {
                let line =
                    source.lines().position(|line| line.trim_start().starts_with("library")).unwrap_or(0) + 1;
                vec![Mistake { line, message: format!("`library`: {error:#}") }]
            })?;
            Ok(Self {
                path: path.into(),
                parts: Parts::of(&study, &source, &library),
                study,
                source,
                library,
            })
        }))
    }

    pub fn read(path: &Path) -> Result<Self> {
        Self::check(path)?.map_err(|mistakes| anyhow!(list(path, &mistakes)))
    }

    /// With the method that it froze, and the record of that.
    pub fn frozen(path: &Path) -> Result<(Self, Option<Record>)> {
        let loaded = Self::read(path)?;
        let record = loaded.record()?;
        let earlier = record.as_ref().and_then(|record| record.versions.last()).map(|last| &last.parts);
        let parts = Parts::after(earlier, &loaded.study, &loaded.source, &loaded.library);
        Ok((Self { parts, ..loaded }, record))
    }

    /// What is allowed, and probably not meant.
    pub fn warnings(&self) -> Vec<String> {
        let study = &self.study;
        let texts =
            [&study.consent, &study.contact.name, &study.contact.institution, &study.contact.ethics_board];
        let last_wave = study
            .waves
            .last()
            .map(|wave| study::days_after(Timestamp::now().max(study.opens()), wave.after_days));
        let has_ended = Timestamp::now() >= study.closes();
        let entries = library::import::read("", &self.library).map(|found| found.entries).unwrap_or_default();
        let lacks_cri =
            study.has(study::Treatment::CriBadges) && entries.iter().all(|entry| entry.cri.is_none());
        let warnings = [
            (
                lacks_cri,
                "No claim in the library has a CRI, so the badges will be plain labels. Export checks that Crucible made.",
            ),
            (
                texts.iter().any(|text| text.contains('[')),
                "The consent or the contact still has text in [brackets].",
            ),
            (
                study.expires() < study::days_after(study.closes(), 30),
                "`keep_until` is under 30 days after `ends`. The server deletes the records then, so leave time to export them.",
            ),
            (has_ended, "`ends` has passed, so nobody can join."),
            (
                !has_ended && last_wave.is_some_and(|opens| opens >= study.closes()),
                "Whoever joins now will not reach the last wave before `ends`.",
            ),
            (
                !study.measures_primary(),
                "Nothing that the study asks or logs gives its `primary` outcome. Check the claims' `expert`, the waves, [lab] and [log].",
            ),
        ];
        warnings.into_iter().filter(|(applies, _)| *applies).map(|(_, warning)| warning.into()).collect()
    }

    pub fn record_path(&self) -> PathBuf {
        self.path.with_extension("freeze.json")
    }

    fn record(&self) -> Result<Option<Record>> {
        let path = self.record_path();
        if !path.exists() {
            return Ok(None);
        }
        let name = path.display();
        let record: Record = serde_json::from_str(&read_text(&path)?)
            .with_context(|| format!("{name} is damaged. Restore it"))?;
        ensure!(
            record.format <= study::FORMAT,
            "{name} is from a newer version of Crucible. Update Crucible."
        );
        ensure!(
            record.versions.iter().all(|version| version.hash == version.parts.hash()),
            "{name} has been edited. Restore it."
        );
        ensure!(
            record.study == self.study.id,
            "{name} belongs to the study `{}`. For a new study, move it away.",
            record.study
        );
        Ok(Some(record))
    }

    pub fn unlogged(&self, changed: &[&str]) -> String {
        format!(
            "The study is frozen, and these have changed since: {}. Undo that, or log it:\n\n    crucible study freeze {} --amend \"the reason\"",
            changed.join(", "),
            self.path.display()
        )
    }

    pub fn publication(path: &Path) -> Result<Publication> {
        let (loaded, record) = Self::frozen(path)?;
        let version = match &record {
            Some(record) => {
                record.current(&loaded.parts).map_err(|changed| anyhow!(loaded.unlogged(&changed)))?.clone()
            }
            None => Version::new(loaded.parts, Timestamp::now(), "Served as a draft"),
        };
        let Self { study, source, library, .. } = loaded;
        Ok(Publication { study, source, library, version, frozen: record.is_some() })
    }
}
