//! An entry from a row of a sheet, of an export, or of `crucible check --json`.

use anyhow::{Result, ensure};
use check::badge::{Badge, Color};
use check::published;
use check::ruling::Verdict;
use table::Row;
use text::dates::parse_date;
use text::words::clip;

use super::web_address;
use crate::{Entry, FORMAT, Vector};

fn text(row: &Row, field: &str) -> Result<String> {
    Ok(row.text(field)?.unwrap_or_default())
}

/// A sheet of Crucible's results has only the badge's label, beside the model's confidence.
fn from_sheet(row: &Row) -> Option<Badge> {
    let has = |column| row.text(column).is_ok_and(|text| text.is_some());
    let label = row.text("badge").ok()?.filter(|_| has("confidence") && !has("crucible_verdict"))?;
    let word = label.split(" · ").next()?.to_owned();
    let color = match &*word {
        "False" if !label.contains("disagrees") => Color::Red,
        _ if word.starts_with("No verdict") || word.starts_with("Too new") => Color::Grey,
        _ => Color::Yellow,
    };
    let sourced = label.strip_suffix(" · no verified source");
    Some(Badge { color, hollow: sourced.is_some(), label: sourced.unwrap_or(&label).into(), word })
}

/// A badge marks a model's verdict. It keeps its colour only where the badge rule could have given it.
fn badge(row: &Row, verdict: Option<Verdict>, cri: Option<f64>) -> Option<Badge> {
    let whole = row.nested("badge").ok().flatten().and_then(|badge| serde_json::from_value(badge).ok());
    let badge: Badge = whole.or_else(|| from_sheet(row))?;
    let possible = match (badge.color, verdict?) {
        (Color::Green, verdict) => verdict == Verdict::True && cri > Some(0.8),
        (Color::Red, verdict) => matches!(verdict, Verdict::False | Verdict::Misleading),
        _ => true,
    };
    let name = verdict?.name().to_owned();
    let color = if verdict == Some(Verdict::False) { Color::Red } else { Color::Yellow };
    let badge = if possible { badge } else { Badge { color, label: name.clone(), word: name, hollow: true } };
    Some(Badge { label: clip(&badge.label, 100), word: clip(&badge.word, 50), ..badge })
}

pub fn entry(row: &Row, warn: &mut dyn FnMut(String)) -> Result<Entry> {
    row.readable()?;
    let is_newer = row.number("format").ok().flatten().is_some_and(|format| format > f64::from(FORMAT));
    ensure!(!is_newer, "it comes from a newer version of Crucible. Update this one");
    let (date, url) = (text(row, "date")?, text(row, "url")?);
    if !date.is_empty() && parse_date(&date).is_none() {
        warn(format!("the date \"{}\" was left out. Write it as YYYY-MM-DD", clip(&date, 40)));
    }
    if !url.is_empty() && web_address(&url).is_none() {
        warn("`url` was left out, because it is no web address".into());
    }
    let cri = row.number("cri")?;
    ensure!(cri.is_none_or(|cri| (0.0..=1.0).contains(&cri)), "`cri` must be from 0 to 1");
    let (stated, written) = (text(row, "verdict")?, text(row, "rating")?);
    let rating = if stated.is_empty() || published::verdict(&stated).is_some() && !written.is_empty() {
        written
    } else {
        stated.clone()
    };
    let verdict = published::verdict(if stated.is_empty() { &rating } else { &stated });
    let badge = badge(row, verdict, cri);
    Ok(Entry {
        id: text(row, "id")?,
        claim: text(row, "claim")?,
        title: text(row, "title")?,
        verdict,
        rating: if badge.is_some() { String::new() } else { rating },
        reason: text(row, "reason")?,
        url: web_address(&url),
        publisher: text(row, "publisher")?,
        date: parse_date(&date),
        cri,
        badge,
        // Without its vector an entry is only embedded again.
        vector: row.text("vector").ok().flatten().and_then(|text| Vector::try_from(text).ok()),
        ..Entry::default()
    })
}
