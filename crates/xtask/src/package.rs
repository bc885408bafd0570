//! `cargo xtask package`: the zip files that a release and the stores get.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::shell::{self, command, npm_tool, step};
use crate::tools::WASM;
use crate::{compile, notices};

const VERSION: &str = env!("CARGO_PKG_VERSION");
const MOST_BYTES: u64 = 40_000_000;

/// Each file's name in the archive and its place on disk, in a fixed order.
fn files_under(folder: &Path, prefix: &str) -> Result<Vec<(String, PathBuf)>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = format!("{prefix}{}", entry.file_name().to_string_lossy());
        match entry.path().is_dir() {
            true => files.extend(files_under(&entry.path(), &format!("{name}/"))?),
            false => files.push((name, entry.path())),
        }
    }
    files.sort();
    Ok(files)
}

/// No date goes in, so the same files give the same archive.
fn write_zip(kind: &str, files: &[(String, PathBuf)], notices: &str) -> Result<PathBuf> {
    let path = PathBuf::from(format!("dist/crucible-{kind}-{VERSION}.zip"));
    let mut zip = ZipWriter::new(BufWriter::new(File::create(&path)?));
    for (name, file) in files {
        let mode = if file.starts_with("dist/bin") { 0o755 } else { 0o644 };
        zip.start_file(name, SimpleFileOptions::default().unix_permissions(mode))?;
        std::io::copy(&mut File::open(file)?, &mut zip)?;
    }
    zip.start_file("THIRD-PARTY-LICENSES.txt", SimpleFileOptions::default())?;
    zip.write_all(notices.as_bytes())?;
    zip.finish()?.flush()?;
    let bytes = path.metadata()?.len();
    ensure!(bytes <= MOST_BYTES, "{} has {bytes} bytes, and may have {MOST_BYTES}.", path.display());
    eprintln!("Wrote {} ({} MB)", path.display(), bytes / 1_000_000);
    Ok(path)
}

pub fn extensions() -> Result<()> {
    compile::build(false)?;
    step("Packaging");
    let notices = notices::of(&compile::MODULES, WASM)?;
    let zip = |browser| write_zip(browser, &files_under(&Path::new("dist").join(browser), "")?, &notices);
    zip("chrome")?;
    zip("firefox")?;
    shell::run(
        npm_tool("web-ext", "lint --source-dir dist/firefox --no-config-discovery")
            .env("NO_UPDATE_NOTIFIER", "1"),
    )
}

pub fn the_command() -> Result<()> {
    let built = compile::build_command()?;
    let host = shell::output(&mut command("rustc", "--print host-tuple"))?;
    let files = [built, "LICENSE-MIT".into(), "LICENSE-APACHE".into()]
        .map(|file| Ok((file.file_name().context("no name")?.to_string_lossy().into_owned(), file)));
    let files = files.into_iter().collect::<Result<Vec<_>>>()?;
    write_zip(&host, &files, &notices::of(&["crucible"], &host)?).map(drop)
}
