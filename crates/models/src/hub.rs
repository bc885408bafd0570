//! Where a model's files are on this computer, and how they get there.

use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::{Catalogue, File, Model, Role, download};

/// Where models, tools and builds are kept. It does not move with `CRUCIBLE_HOME`.
pub fn cache_dir() -> Result<PathBuf> {
    let chosen = std::env::var_os("CRUCIBLE_CACHE").filter(|path| !path.is_empty()).map(PathBuf::from);
    let usual = || directories::BaseDirs::new().map(|dirs| dirs.cache_dir().join("crucible"));
    chosen.or_else(usual).context("There is no home folder. Set CRUCIBLE_CACHE to a folder for models.")
}

impl Model {
    /// The model that has this role. Those in the file that `CRUCIBLE_MODELS` names come before ours.
    pub fn chosen(role: Role) -> Result<Self> {
        let own = std::env::var_os("CRUCIBLE_MODELS").filter(|path| !path.is_empty()).map(|path| {
            let read = || Catalogue::parse(&std::fs::read_to_string(&path)?);
            read().with_context(|| format!("Could not read {}, which CRUCIBLE_MODELS names", path.display()))
        });
        let own = own.transpose()?;
        let found = own.iter().chain([Catalogue::built_in()]).find_map(|catalogue| catalogue.with_role(role));
        found.cloned().with_context(|| format!("No model has the role {role:?}"))
    }

    pub fn folder(&self) -> Result<PathBuf> {
        Ok(cache_dir()?.join("models").join(&self.repository).join(&self.revision))
    }

    /// A file gets its name only once its checksum is right, so the size is enough to look at here.
    fn missing(&self) -> Result<Vec<&File>> {
        let folder = self.folder()?;
        let present =
            |file: &File| folder.join(&file.path).metadata().is_ok_and(|found| found.len() == file.bytes);
        Ok(self.files.iter().filter(|file| !present(file)).collect())
    }

    pub fn is_cached(&self) -> bool {
        self.missing().is_ok_and(|missing| missing.is_empty())
    }

    /// The model's folder, after downloading what it lacks. `HF_ENDPOINT` names a mirror of the hub.
    pub fn fetch(&self) -> Result<PathBuf> {
        let folder = self.folder()?;
        let hub = std::env::var("HF_ENDPOINT").unwrap_or_else(|_| Catalogue::built_in().hub.clone());
        for file in self.missing()? {
            download::verified(&self.address(&hub, file), file, &folder.join(&file.path))
                .with_context(|| format!("Could not download {} of {}", file.path, self.repository))?;
        }
        Ok(folder)
    }
}
