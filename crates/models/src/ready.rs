//! The small models that run on the device, as files that `encoder` can load.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use atomic_write_file::AtomicWriteFile;

use crate::Model;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum OnDevice {
    Embedder,
    Entailer,
}

#[derive(Debug, Clone)]
pub struct Files {
    pub folder: PathBuf,
    pub onnx: PathBuf,
    pub tokenizer: PathBuf,
}

impl OnDevice {
    pub const ALL: [Self; 2] = [Self::Embedder, Self::Entailer];

    pub fn name(self) -> &'static str {
        match self {
            Self::Embedder => "embedder",
            Self::Entailer => "entailer",
        }
    }

    fn source(self) -> Result<Model> {
        Model::built_in(self.name())
    }

    /// Whether [`Self::ready`] can do without the network.
    pub fn is_cached(self) -> bool {
        self.source().is_ok_and(|source| source.is_at_hand())
    }

    /// The model's files, after downloading, verifying and converting whatever is missing.
    pub fn ready(self) -> Result<Files> {
        self.source()?.ready()
    }
}

impl Model {
    /// Where [`Self::ready`] leaves them.
    pub fn runnable(&self) -> Result<Files> {
        let folder = self.folder()?;
        Ok(Files { onnx: folder.join(self.runnable_name()), tokenizer: folder.join(&self.tokenizer), folder })
    }

    /// Whether [`Self::ready`] can do without the network.
    pub fn is_at_hand(&self) -> bool {
        self.runnable().is_ok_and(|files| files.exist()) || self.is_cached()
    }

    /// The files that `encoder` runs, after downloading, verifying and converting whatever is missing.
    pub fn ready(&self) -> Result<Files> {
        let files = self.runnable()?;
        if !files.exist() {
            let weights = self.fetch()?.join(&self.weights);
            make_once(&files.onnx, || self.convert(fs::read(weights)?))
                .with_context(|| format!("Could not convert {}", self.repository))?;
        }
        Ok(files)
    }
}

impl Files {
    fn exist(&self) -> bool {
        self.onnx.exists() && self.tokenizer.exists()
    }
}

/// Of several processes, one makes the file and the others wait. It gets its name only when it is whole.
fn make_once(target: &Path, make: impl FnOnce() -> Result<Vec<u8>>) -> Result<()> {
    let lock = File::create(target.with_added_extension("lock"))?;
    lock.lock()?;
    if !target.exists() {
        let bytes = make()?;
        let mut file = AtomicWriteFile::open(target)?;
        file.write_all(&bytes)?;
        file.commit()?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering};

    use super::*;

    #[test]
    fn a_file_is_made_once_and_never_by_a_failure() {
        let folder = tempfile::tempdir().unwrap();
        let target = folder.path().join("model");
        assert!(make_once(&target, || anyhow::bail!("no memory")).is_err());
        assert!(!target.exists());

        let made = AtomicUsize::new(0);
        let make = || {
            made.fetch_add(1, Ordering::SeqCst);
            std::thread::sleep(std::time::Duration::from_millis(30));
            Ok(b"whole".to_vec())
        };
        std::thread::scope(|scope| {
            for _ in 0..4 {
                scope.spawn(|| {
                    make_once(&target, make).unwrap();
                    assert_eq!(fs::read(&target).unwrap(), b"whole");
                });
            }
        });
        assert_eq!(made.into_inner(), 1);
    }
}
