//! Reads rows from JSONL, JSON, CSV or a workbook, as people and spreadsheets really save them.

mod dates;
mod delimited;
mod json;
mod row;
mod text;
mod workbook;
pub mod write;

use std::borrow::Cow;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::{Map, Value};

pub use crate::dates::DateOrder;
pub use crate::row::{Row, composed, normalise, plain};
pub use crate::text::{MAX_BYTES, decode, decode_sheet, read_text, read_text_up_to};
pub use crate::workbook::sheets;

/// As many as Excel has.
pub const MAX_COLUMNS: usize = 16_384;
/// For a table that is read whole.
const MAX_ROWS: usize = 1_000_000;

pub struct Table {
    /// As written.
    pub columns: Vec<String>,
    pub delimiter: u8,
    pub rows: Vec<Row>,
}

fn has_data(line: &str) -> bool {
    !(line.is_empty() || line.starts_with('#') || line.starts_with("//"))
}

/// A table's text, whose rows are made one at a time, so that millions fit in memory.
pub struct Source<'a> {
    name: &'a str,
    text: Cow<'a, str>,
}

/// Dates are as written.
pub struct Rows<'a> {
    /// As written. JSON has no header.
    pub columns: Option<Vec<String>>,
    delimiter: u8,
    rest: Box<dyn Iterator<Item = Row> + 'a>,
}

impl Iterator for Rows<'_> {
    type Item = Row;

    fn next(&mut self) -> Option<Row> {
        self.rest.next()
    }
}

impl<'a> Source<'a> {
    /// `name` is for messages.
    pub fn new(name: &'a str, text: &'a str) -> Self {
        // A table copied from a chat or a wiki comes in a code fence.
        let unfenced = |line: &'a str| if line.starts_with("```") { "\n" } else { line };
        let text = if text.contains("```") {
            text.split_inclusive('\n').map(unfenced).collect()
        } else {
            text.into()
        };
        Self { name, text }
    }

    /// A CSV header is the first row with a [normalised](normalise) name that `is_key`. `None` if there is none.
    pub fn rows_under(&self, is_key: &dyn Fn(&str) -> bool) -> Result<Option<Rows<'_>>> {
        match self.text.lines().map(str::trim).find(|line| has_data(line)) {
            Some(line) if !line.starts_with(['{', '[']) => {
                delimited::rows(&self.text, is_key).with_context(|| self.name.to_owned())
            }
            _ => Ok(Some(Rows { columns: None, delimiter: b',', rest: json::rows(&self.text) })),
        }
    }

    fn rows_or_none(&self, key_columns: &[&str]) -> Result<Rows<'_>> {
        self.rows_under(&|name| key_columns.contains(&name))?.with_context(|| {
            format!(
                "{}: there is no `{}` column. Add a header row that names it",
                self.name,
                key_columns.join("` or `")
            )
        })
    }

    /// There is at least one.
    pub fn rows(&self, key_columns: &[&str]) -> Result<Rows<'_>> {
        let mut rows = self.rows_or_none(key_columns)?;
        let first = rows.next().with_context(|| format!("There are no rows in `{}`.", self.name))?;
        Ok(Rows { rest: Box::new([first].into_iter().chain(rows.rest)), ..rows })
    }
}

/// Gives `visit` each row and keeps none. Dates stay as written.
pub fn scan(name: &str, text: &str, key_columns: &[&str], visit: &mut dyn FnMut(Row)) -> Result<()> {
    Source::new(name, text).rows_or_none(key_columns).map(|rows| rows.for_each(visit))
}

impl Table {
    pub fn read(path: &Path, key_columns: &[&str]) -> Result<Self> {
        Self::parse_up_to(&path.display().to_string(), &read_text(path)?, key_columns, MAX_ROWS)
    }

    /// A CSV header is the first row that names one of `key_columns`. `name` is for messages.
    pub fn parse(name: &str, text: &str, key_columns: &[&str]) -> Result<Self> {
        Self::parse_up_to(name, text, key_columns, usize::MAX)
    }

    pub fn parse_up_to(name: &str, text: &str, key_columns: &[&str], max_rows: usize) -> Result<Self> {
        let source = Source::new(name, text);
        // Counted first, so that too many are refused before they fill the memory.
        let is_within = text.len() <= max_rows || source.rows(key_columns)?.nth(max_rows).is_none();
        ensure!(is_within, "{name}: it is over the limit of {max_rows} rows. Split it");
        let Rows { columns, delimiter, rest } = source.rows(key_columns)?;
        let mut table = match columns {
            Some(columns) => Self { columns, delimiter, rows: rest.collect() },
            None => Self::of(rest.collect()),
        };
        table.settle_dates();
        Ok(table)
    }

    /// A row as it was written, with a cell for each column. It is for giving a sheet back.
    pub fn cells(&self, row: &Row) -> Vec<String> {
        let cell = |(at, name): (usize, &String)| match row.cells.is_empty() {
            true => row.get(name).map(plain).map(write::with_own_apostrophe),
            false => row.cells.get(at).cloned(),
        };
        self.columns.iter().enumerate().map(cell).map(Option::unwrap_or_default).collect()
    }

    /// The first of `names` that is a column's.
    pub fn column<'a>(&self, names: &[&'a str]) -> Option<&'a str> {
        names.iter().copied().find(|name| self.columns.iter().any(|column| normalise(column) == *name))
    }

    fn settle_dates(&mut self) {
        let mut order = DateOrder::default();
        self.rows.iter().filter_map(|row| row.get("date")?.as_str()).for_each(|text| order.note(text));
        for cell in self.rows.iter_mut().filter_map(|row| row.fields.as_mut().ok()?.get_mut("date")) {
            if let Some(date) = order.read(&plain(cell)) {
                *cell = date.to_string().into();
            }
        }
    }

    /// A table of JSON rows, whose columns are all their fields.
    pub fn of(rows: Vec<Row>) -> Self {
        let mut columns = Map::new();
        for name in rows.iter().flat_map(Row::names).take(1_000_000) {
            if columns.len() < 200 {
                columns.insert(name.into(), Value::Null);
            }
        }
        Self { columns: columns.into_iter().map(|(name, _)| name).collect(), delimiter: b',', rows }
    }
}
