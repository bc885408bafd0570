//! Carries an export between the engine and a file, a piece at a time.

use js_sys::Array;
use messages::backup::{Bookmark, Excerpt, Kind, MAX_FILE_BYTES, MAX_LINE_BYTES, Restored, line};
use messages::sent::data::asks;
use messages::t;
use serde_json::{Value, json};

use super::{ask, browser};
use crate::host::{Outcome, settle};

const PIECE_BYTES: usize = 2_000_000;

/// Returns the file's name.
pub async fn export() -> Outcome<String> {
    let now = String::from(js_sys::Date::new_0().to_iso_string());
    let parts = Array::of1(&line(Kind::Start, None, json!({ "at": now, "version": study::VERSION })).into());
    parts.push(&line(Kind::Sites, None, settle(browser::chosen_sites()).await?).into());
    let mut bookmark = Some(Bookmark::default());
    while let Some(from) = bookmark {
        let Excerpt { lines, next } = ask(asks::Export { from }).await?;
        parts.push(&lines.into());
        bookmark = next;
    }
    parts.push(&line(Kind::End, None, Value::Null).into());
    let name = format!("crucible-{}.jsonl", now.get(..10).unwrap_or_default());
    browser::save_file(&name, "application/x-ndjson", &parts);
    Ok(name)
}

pub async fn import(file: web_sys::File) -> Outcome<Restored> {
    if file.size() > MAX_FILE_BYTES as f64 {
        return Err(t!("data_too_large", gigabytes = MAX_FILE_BYTES / 1_000_000_000));
    }
    let (mut outcome, mut waiting, mut read, mut first) = (Restored::default(), Vec::new(), 0.0, 1);
    while read < file.size() {
        waiting.extend(browser::bytes(&file, read, PIECE_BYTES).await?);
        read += PIECE_BYTES as f64;
        let whole_lines = waiting.iter().rposition(|byte| *byte == b'\n').map_or(0, |end| end + 1);
        let piece: Vec<u8> =
            waiting.drain(..if read < file.size() { whole_lines } else { waiting.len() }).collect();
        if waiting.len() > MAX_LINE_BYTES {
            return Err(t!("data_long_line", megabytes = MAX_LINE_BYTES / 1_000_000));
        }
        // A byte that is not UTF-8 must spoil its line, and not be stored as another character.
        let parts = piece
            .utf8_chunks()
            .flat_map(|part| [part.valid(), if part.invalid().is_empty() { "" } else { "\0" }]);
        let lines: String = parts.collect();
        let count = lines.matches('\n').count();
        outcome.add(ask(asks::Import { lines, first }).await?);
        first += count;
    }
    if outcome == Restored::default() {
        return Err(t!("data_bad_line").into());
    }
    Ok(outcome)
}
