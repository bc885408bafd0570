//! Carries an export between the engine and a file, a piece at a time.

use js_sys::Array;
use messages::backup::{Bookmark, Excerpt, Kind, Restored, line, restore};
use messages::sent::data::asks;
use serde_json::{Value, json};

use super::{ask, browser};
use crate::host::{Outcome, settle};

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
    let read = async |from: u64, length| browser::bytes(&file, from as f64, length).await;
    restore(file.size() as u64, read, async |lines, first| ask(asks::Import { lines, first }).await).await
}
