//! The library on disk: one JSON line an entry, replaced whole at each change.

use std::cell::RefCell;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use async_trait::async_trait;
use check::services::{Document, Recall};
use indicatif::ProgressBar;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use library::matching::Matcher;
use library::{Entry, Library};

use crate::embedder::LazyModels;
use crate::home::{Home, write_whole};
use crate::output;

const BATCH: usize = 512;

pub struct Shelf {
    path: PathBuf,
    pub library: RefCell<Library>,
    /// Lines that could not be read. They are written back as they were.
    damaged: Vec<String>,
    /// Keeps a second writer waiting until this one is dropped.
    lock: Option<File>,
}

pub fn today() -> jiff::civil::Date {
    Timestamp::now().to_zoned(TimeZone::UTC).date()
}

impl Shelf {
    pub fn usual_path(home: &Home) -> PathBuf {
        home.folder.join("library.jsonl")
    }

    pub fn read(path: &Path) -> Result<Self> {
        let bytes = match fs::read(path) {
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => Vec::new(),
            bytes => bytes.with_context(|| format!("Cannot read {}", path.display()))?,
        };
        let (mut library, mut damaged) = (Library::default(), Vec::new());
        for line in String::from_utf8_lossy(&bytes).lines().filter(|line| !line.trim().is_empty()) {
            match serde_json::from_str::<Entry>(line) {
                Ok(entry) if entry.format == library::FORMAT => library.put(entry),
                _ => damaged.push(line.to_owned()),
            }
        }
        if !damaged.is_empty() {
            output::complain(&format!(
                "{} lines of {} are damaged, or from a newer Crucible. They are kept, and not used.",
                damaged.len(),
                path.display()
            ));
        }
        Ok(Self { path: path.into(), library: library.into(), damaged, lock: None })
    }

    pub fn for_writing(path: &Path) -> Result<Self> {
        Ok(Self { lock: Some(crate::files::lock(path)?), ..Self::read(path)? })
    }

    pub fn save(&self) -> Result<()> {
        ensure!(self.lock.is_some(), "The library was opened for reading only.");
        let library = self.library.borrow();
        let lines = library.entries().map(serde_json::to_string).collect::<Result<Vec<_>, _>>()?;
        write_whole(
            &self.path,
            &lines.iter().chain(&self.damaged).flat_map(|line| [line, "\n"]).collect::<String>(),
        )
    }

    pub fn matcher<'a>(&'a self, models: &'a LazyModels) -> Matcher<'a> {
        Matcher { library: &self.library, guard: models.guard() }
    }

    /// Gives a vector to each entry that lacks one.
    pub async fn embed(&self, models: &LazyModels) -> Result<()> {
        let waiting = self.matcher(models).unembedded();
        let bar = if waiting.len() > BATCH {
            ProgressBar::new(waiting.len() as u64)
        } else {
            ProgressBar::hidden()
        };
        for batch in waiting.chunks(BATCH) {
            self.matcher(models).embed(batch).await?;
            bar.inc(batch.len() as u64);
        }
        bar.finish_and_clear();
        Ok(())
    }
}

/// The library, as a source for checks.
pub struct Recalled {
    pub shelf: Shelf,
    pub models: std::rc::Rc<LazyModels>,
}

#[async_trait(?Send)]
impl Recall for Recalled {
    async fn fact_checks(&self, claim: &str) -> check::Result<Vec<Document>> {
        self.shelf.matcher(&self.models).fact_checks(claim, today()).await
    }

    async fn verdicts(&self, text: &str) -> check::Result<Vec<Document>> {
        self.shelf.matcher(&self.models).verdicts(text, today()).await
    }
}
