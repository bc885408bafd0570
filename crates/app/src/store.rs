//! Shelves of JSON text by key. Text keeps a record whole even if it cannot be read.

use std::collections::BTreeMap;

use async_trait::async_trait;
use check::{Cause, Failure, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Shelf {
    Checks,
    Vectors,
    Log,
    SelfTests,
    /// The settings, the subscriptions, and the day's spending.
    Settings,
    /// Imported fact-checks.
    Library,
    /// A study's events that the server has not acknowledged.
    StudyQueue,
    /// Those that it has.
    StudyLog,
    StudyLibrary,
}

impl Shelf {
    pub const ALL: [Self; 9] = [
        Self::Checks,
        Self::Vectors,
        Self::Log,
        Self::SelfTests,
        Self::Settings,
        Self::Library,
        Self::StudyQueue,
        Self::StudyLog,
        Self::StudyLibrary,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Checks => "checks",
            Self::Vectors => "vectors",
            Self::Log => "log",
            Self::SelfTests => "self_tests",
            Self::Settings => "settings",
            Self::Library => "library",
            Self::StudyQueue => "study_queue",
            Self::StudyLog => "study_log",
            Self::StudyLibrary => "study_library",
        }
    }
}

pub fn refused(why: &str) -> Failure {
    let why = check::text::words::clip(why.lines().next().unwrap_or_default(), 200);
    Failure::new(Cause::Storage, messages::t!("data_storage_failed", why = why))
}

/// Reads and writes take effect in the order in which they are begun.
#[async_trait(?Send)]
pub trait Store {
    fn version(&self) -> u32;
    /// A later version's shelves too.
    fn shelf_names(&self) -> Vec<String>;
    async fn keys(&self, shelf: Shelf) -> Result<Vec<String>>;
    async fn text(&self, shelf: Shelf, key: &str) -> Result<Option<String>>;
    /// In the order of their keys.
    async fn all(&self, shelf: Shelf) -> Result<Vec<String>>;
    /// The next keys after `key`, with their records.
    async fn after(&self, shelf: Shelf, key: Option<&str>, most: u32) -> Result<Vec<(String, String)>>;
    /// All of it happens, or none.
    async fn write(&self, shelf: Shelf, put: Vec<(&str, String)>, remove: &[String]) -> Result<()>;
    async fn empty(&self, shelf_name: &str) -> Result<()>;
}

impl dyn Store {
    pub(crate) async fn get<T: DeserializeOwned>(&self, shelf: Shelf, key: &str) -> Result<Option<T>> {
        let read =
            |json: String| messages::read_stored(&json).map_err(|why| Failure::new(Cause::Storage, why));
        self.text(shelf, key).await?.map(read).transpose()
    }

    pub(crate) async fn is_newer(&self, shelf: Shelf, key: &str) -> Result<bool> {
        Ok(self.text(shelf, key).await?.is_some_and(|json| messages::is_from_later_version(&json)))
    }

    pub(crate) async fn put(&self, shelf: Shelf, key: &str, value: &impl Serialize) -> Result<()> {
        self.change(shelf, &[(key.to_owned(), value)], &[]).await
    }

    pub(crate) async fn change(
        &self,
        shelf: Shelf,
        put: &[(String, impl Serialize)],
        remove: &[String],
    ) -> Result<()> {
        let texts = put.iter().map(|(key, value)| Ok((&**key, serde_json::to_string(value)?)));
        let texts = texts.collect::<serde_json::Result<_>>().map_err(|error| refused(&error.to_string()))?;
        self.write(shelf, texts, remove).await
    }

    pub(crate) async fn delete(&self, shelf: Shelf, key: &str) -> Result<()> {
        self.write(shelf, Vec::new(), &[key.to_owned()]).await
    }

    pub(crate) async fn clear(&self, shelf: Shelf) -> Result<()> {
        self.empty(shelf.name()).await
    }

    pub(crate) async fn counts(&self) -> Result<BTreeMap<String, u32>> {
        let mut counts = BTreeMap::new();
        for shelf in Shelf::ALL {
            counts.insert(shelf.name().into(), self.keys(shelf).await?.len() as u32);
        }
        Ok(counts)
    }

    /// Empties the database, a later version's shelves too, but for these shelves and one of the settings.
    pub(crate) async fn clear_all(&self, kept: &[Shelf], kept_setting: Option<&str>) -> Result<()> {
        let spared = |name: &str| kept.iter().chain([&Shelf::Settings]).any(|shelf| shelf.name() == name);
        for name in self.shelf_names().iter().filter(|name| !spared(name)) {
            self.empty(name).await?;
        }
        let mut doomed = self.keys(Shelf::Settings).await?;
        doomed.retain(|key| Some(&**key) != kept_setting);
        self.write(Shelf::Settings, Vec::new(), &doomed).await
    }
}
