//! From a file's bytes to its text.

use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use crate::workbook;

pub const MAX_BYTES: usize = 200_000_000;

/// `-` is standard input, and `book.xlsx#Name` is one sheet of a workbook.
pub fn read_text(path: &Path) -> Result<String> {
    read_text_up_to(path, MAX_BYTES)
}

fn file_and_sheet(path: &Path) -> (PathBuf, Option<&str>) {
    let text = path.to_str().filter(|_| !path.exists()).unwrap_or_default();
    let split = text.match_indices('#').map(|(at, _)| at).find(|at| Path::new(&text[..*at]).is_file());
    split.map_or((path.into(), None), |at| (text[..at].into(), Some(&text[at + 1..])))
}

fn within_limit(name: &str, bytes: u64, max_bytes: usize) -> Result<()> {
    ensure!(bytes <= max_bytes as u64, "{name} is over the limit of {} MB. Split it.", max_bytes / 1_000_000);
    Ok(())
}

pub fn read_text_up_to(path: &Path, max_bytes: usize) -> Result<String> {
    let (path, sheet) = file_and_sheet(path);
    let (name, mut bytes) = (path.display().to_string(), Vec::new());
    let source: Box<dyn Read> = if name == "-" {
        Box::new(std::io::stdin())
    } else {
        let file = std::fs::File::open(path).with_context(|| format!("Cannot open {name}"))?;
        let size = file.metadata()?.len();
        within_limit(&name, size, max_bytes)?;
        bytes.reserve(size as usize);
        Box::new(file)
    };
    source
        .take(max_bytes as u64 + 1)
        .read_to_end(&mut bytes)
        .with_context(|| format!("Cannot read {name}"))?;
    decode_up_to(&name, &bytes, sheet, max_bytes)
}

/// Text with every line ending in `\n`, or a workbook's only sheet as CSV. `name` is for messages.
pub fn decode(name: &str, bytes: &[u8]) -> Result<String> {
    decode_sheet(name, bytes, None)
}

/// The same, for one of a workbook's [`sheets`](crate::sheets).
pub fn decode_sheet(name: &str, bytes: &[u8], sheet: Option<&str>) -> Result<String> {
    decode_up_to(name, bytes, sheet, MAX_BYTES)
}

fn decode_up_to(name: &str, bytes: &[u8], sheet: Option<&str>, max_bytes: usize) -> Result<String> {
    within_limit(name, bytes.len() as u64, max_bytes)?;
    if workbook::is_one(bytes) {
        return workbook::csv(name, bytes, sheet, max_bytes);
    }
    ensure!(sheet.is_none(), "{name} is not a workbook, so it has no sheets. Leave out the `#`.");
    let (text, _, is_damaged) = encoding_rs::UTF_8.decode(bytes);
    let text = text.trim_end_matches(['\0', '\x1a']);
    if let Some(at) = text.find(|c| c == '\0' || (is_damaged && c == char::REPLACEMENT_CHARACTER)) {
        let line = 1 + unix_lines(&text[..at]).matches('\n').count();
        bail!("{name}, line {line}: this is not UTF-8 text. Save it as “CSV UTF-8”, or as a workbook.");
    }
    Ok(unix_lines(text))
}

fn unix_lines(text: &str) -> String {
    let text = text.replace("\r\n", "\n");
    if text.contains('\r') { text.replace('\r', "\n") } else { text }
}
