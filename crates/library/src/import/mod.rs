//! Reads entries from rows, ClaimReview markup and replies of Google's Fact Check API.

mod columns;
mod reviews;
mod rows;

use anyhow::{Result, bail, ensure};
use serde_json::Value;
use table::Row;
use text::words::{clip, squeeze};

use self::columns::Sheet;
pub use self::columns::{Columns, Preview};
use crate::entry::digest;
use crate::{Entry, FORMAT, MAX_ENTRIES};

/// What a file gave. A bad row is reported, and the rest goes in.
#[derive(Debug, Default)]
pub struct Import {
    pub entries: Vec<Entry>,
    /// Rows that were left out, each with its line.
    pub errors: Vec<String>,
    /// Rows that went in without one of their fields.
    pub warnings: Vec<String>,
}

impl Import {
    fn add(&mut self, place: &str, draft: Result<Entry>) {
        match draft.and_then(finish) {
            Ok(entry) => self.entries.push(entry),
            Err(error) => self.errors.push(format!("{place}: {error}")),
        }
    }

    fn add_row(&mut self, place: &str, row: &Row) {
        let draft = rows::entry(row, &mut |warning| self.warnings.push(format!("{place}: {warning}")));
        self.add(place, draft);
    }

    fn add_sheet(&mut self, source: &str, sheet: &Sheet<'_>) -> Result<()> {
        let unused = sheet.unused();
        if let Some(unused) = unused.as_ref().filter(|_| !sheet.has("claim")) {
            bail!(
                "{source}: there is no `claim` column. Give that name to one of {unused}, or choose it as the claim."
            );
        }
        if let Some(unused) = unused.filter(|_| !sheet.has("verdict") && !sheet.has("rating")) {
            self.warnings.push(format!(
                "No column gives a verdict, so these claims have none. If one of {unused} does, choose it as the verdict."
            ));
        }
        sheet.rows().map(|rows| rows.for_each(|row| self.add_row(&format!("line {}", row.line), &row)))
    }

    /// Whether `value` held fact-checks in a publisher's format.
    fn add_reviews(&mut self, line: Option<usize>, value: &Value) -> bool {
        let found = reviews::within(value);
        let any = !found.is_empty();
        for draft in found {
            let count = self.entries.len() + self.errors.len() + 1;
            self.add(&line.map_or(format!("fact-check {count}"), |line| format!("line {line}")), Ok(draft));
        }
        any
    }

    fn add_json(&mut self, text: &str) -> Result<()> {
        let whole: Result<Vec<Value>, _> = serde_json::Deserializer::from_str(text).into_iter().collect();
        let lines = || text.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty());
        let is_object =
            |line: &str| line.trim_start().starts_with('{') && serde_json::from_str::<Value>(line).is_ok();
        let one_a_line = lines().nth(1).is_some() && lines().take(2).any(|(line, _)| is_object(line));
        match whole {
            Ok(values) if !one_a_line || values.len() == 1 => drop(self.add_reviews(None, &values.into())),
            Err(error) if !one_a_line => bail!("it is not whole JSON ({error}). Download or save it again"),
            _ if lines().nth(MAX_ENTRIES).is_some() => {
                bail!("it is over the limit of {MAX_ENTRIES} rows. Split it")
            }
            _ => lines().for_each(|(line, number)| match serde_json::from_str(line.trim_end_matches(',')) {
                Ok(value) if self.add_reviews(Some(number), &value) => {}
                Ok(value) => self.add_row(&format!("line {number}"), &Row::of(value)),
                Err(_) => self.errors.push(format!("line {number}: this is not valid JSON")),
            }),
        }
        Ok(())
    }
}

/// Bounds every field, and fills in what follows from the others.
fn finish(draft: Entry) -> Result<Entry> {
    let claim = table::composed(squeeze(&draft.claim));
    ensure!(claim.chars().any(char::is_alphanumeric), "`claim` is missing or empty");
    let limit = check::MAX_CLAIM_CHARS;
    ensure!(claim.chars().count() <= limit, "`claim` is over the limit of {limit} characters. Shorten it");
    ensure!(draft.id.len() <= 500, "`id` is over the limit of 500 characters");
    let short = |text: &str, limit| clip(&squeeze(text), limit);
    let host = || draft.url.as_deref().and_then(check::evidence::host).unwrap_or_default();
    let own_id = || digest(&format!("{claim}\n{}", draft.url.as_deref().unwrap_or(&draft.publisher)));
    Ok(Entry {
        format: FORMAT,
        id: if draft.id.is_empty() { own_id() } else { draft.id.clone() },
        title: short(&draft.title, 300),
        verdict: draft.verdict.or_else(|| check::published::verdict(&draft.rating)),
        rating: short(&draft.rating, 300),
        reason: short(&draft.reason, 1_000),
        publisher: if draft.publisher.trim().is_empty() { host() } else { short(&draft.publisher, 100) },
        claim,
        ..draft
    })
}

/// An entry from a server's library, held to the same limits and the same rule for green as a row.
pub fn vet(entry: Entry) -> Result<Entry> {
    let row = rows::entry(&Row::of(serde_json::to_value(&entry)?), &mut drop)?;
    let shared = entry.shared.unwrap_or_default();
    let shared = Some(crate::Shared { was: shared.was.map(|word| clip(&word, 50)), ..shared });
    finish(Entry { rating: entry.rating, shared, ..row })
}

/// Only a web address may become a link.
fn web_address(text: &str) -> Option<String> {
    let is_bare = text.split('/').next().is_some_and(|host| host.contains('.') && !host.contains([':', ' ']));
    let url = if is_bare { format!("https://{text}") } else { text.to_owned() };
    (url.len() <= 2_000 && check::evidence::host(&url).is_some()).then_some(url)
}

/// An entry as the extension stores it, from a file that anyone may have edited.
pub fn stored(record: Value) -> Result<Entry> {
    let source = clip(record["source"].as_str().unwrap_or_default(), 2_000);
    let entry = match record["shared"].is_object() {
        true => vet(serde_json::from_value(record)?)?,
        false => finish(rows::entry(&Row::of(record), &mut drop)?)?,
    };
    Ok(Entry { source, ..entry })
}

fn is_sheet(text: &str) -> bool {
    let start = text.trim();
    let has_reviews = || ["\"claimReview\"", "\"claimReviewed\""].iter().any(|key| text.contains(key));
    !(start.starts_with('<') || start == "{}" || (start.starts_with(['{', '[']) && has_reviews()))
}

/// How [`read_with`] would take the columns. `None` for fact-checks in a publisher's format, which have none.
pub fn preview(source: &str, text: &str, columns: &Columns) -> Result<Option<Preview>> {
    is_sheet(text).then(|| Sheet::read(source, text, columns)?.preview()).transpose()
}

/// A sheet as text from which [`read`] takes what [`read_with`] would.
pub fn relabel(source: &str, text: &str, columns: &Columns) -> Result<String> {
    Sheet::read(source, text, columns)?.relabelled()
}

/// `source` is the file's name or its address.
pub fn read(source: &str, text: &str) -> Result<Import> {
    read_with(source, text, &Columns::default())
}

pub fn read_with(source: &str, text: &str, columns: &Columns) -> Result<Import> {
    let mut import = Import::default();
    if is_sheet(text) {
        import.add_sheet(source, &Sheet::read(source, text, columns)?)?;
    } else if text.trim_start().starts_with('<') {
        import.add_reviews(None, &text::markup::linked_data(text).into());
    } else {
        import.add_json(text).map_err(|error| anyhow::anyhow!("{source}: {error}."))?;
    }
    ensure!(
        !(import.entries.is_empty() && import.errors.is_empty()),
        "{source} holds no fact-check. Give rows with a `claim`, or ClaimReview as JSON-LD."
    );
    import.entries.iter_mut().for_each(|entry| entry.source = source.to_owned());
    Ok(import)
}
