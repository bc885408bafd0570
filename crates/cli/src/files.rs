//! Writes that neither a crash nor a second process can spoil.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use atomic_write_file::AtomicWriteFile;

fn writing<T>(path: &Path, open: impl FnOnce(&Path) -> io::Result<T>) -> Result<T> {
    let whole = std::path::absolute(path);
    let opened =
        whole.and_then(|whole| fs::create_dir_all(whole.with_file_name("")).and_then(|()| open(&whole)));
    opened.with_context(|| format!("Cannot write {}", path.display()))
}

/// A file that is as it was or whole, whenever the machine stops. Only its owner can read it.
pub struct Draft(pub BufWriter<AtomicWriteFile>, PathBuf);

impl Draft {
    pub fn at(path: &Path) -> Result<Self> {
        let mut options = AtomicWriteFile::options();
        #[cfg(unix)]
        {
            std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
            atomic_write_file::unix::OpenOptionsExt::preserve_mode(&mut options, false);
        }
        Ok(Self(BufWriter::new(writing(path, |path| options.open(path))?), path.into()))
    }

    pub fn finish(self) -> Result<()> {
        writing(&self.1, |_| self.0.into_inner()?.commit())
    }
}

pub fn write_whole(path: &Path, text: &str) -> Result<()> {
    let mut draft = Draft::at(path)?;
    writing(path, |_| draft.0.write_all(text.as_bytes()))?;
    draft.finish()
}

/// Keeps a second writer of `path` waiting until this is dropped.
pub fn lock(path: &Path) -> Result<File> {
    writing(path, |path| {
        File::create(path.with_extension("lock")).and_then(|file| file.lock().map(|()| file))
    })
}

#[cfg(test)]
#[test]
#[allow(clippy::unwrap_used)]
fn a_file_is_the_old_one_until_the_new_one_is_whole() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("new/library.jsonl");
    write_whole(&path, "old").unwrap();
    let mut draft = Draft::at(&path).unwrap();
    draft.0.write_all(&[b'n'; 100_000]).unwrap();
    assert_eq!(fs::read(&path).unwrap(), b"old");
    draft.finish().unwrap();
    assert_eq!(fs::read(&path).unwrap().len(), 100_000);
    assert_eq!(fs::read_dir(path.with_file_name("")).unwrap().count(), 1);
}
