//! Reads rows from JSONL, JSON or CSV, as people and spreadsheets really save them.

mod row;
mod text;
pub mod write;

use std::path::Path;

use anyhow::{Context, Result, ensure};
use jiff::civil::Date;
use serde::de::IgnoredAny;
use serde_json::{Map, Value};

use crate::row::normalise;
pub use crate::row::{Row, plain};
pub use crate::text::{MAX_BYTES, decode, read_text, read_text_up_to};

/// A spreadsheet may have a title and notes above its header.
const HEADER_SEARCH_ROWS: usize = 10;
/// As many as Excel has.
pub const MAX_COLUMNS: usize = 16_384;
/// Every row holds its columns' names, so a longer heading is kept for giving back, and names no field.
const MAX_NAME_BYTES: usize = 500;

pub struct Table {
    /// As written.
    pub columns: Vec<String>,
    pub delimiter: u8,
    pub rows: Vec<Row>,
}

fn has_data(line: &str) -> bool {
    !(line.is_empty() || line.starts_with('#') || line.starts_with("//"))
}

/// A table copied from a chat or a wiki comes in a code fence.
fn unfenced(text: &str) -> String {
    text.split_inclusive('\n').map(|line| if line.starts_with("```") { "\n" } else { line }).collect()
}

/// Gives `visit` each row and keeps none, so that millions fit in memory. Dates stay as written.
pub fn scan(name: &str, text: &str, key_columns: &[&str], visit: &mut dyn FnMut(Row)) -> Result<()> {
    let text = unfenced(text);
    match text.lines().map(str::trim).find(|line| has_data(line)) {
        Some(line) if serde_json::from_str::<Map<String, Value>>(line).is_ok() => {
            json_lines(&text).for_each(visit)
        }
        Some(line) if line.starts_with(['{', '[']) => {
            Table::from_json(&text).rows.into_iter().for_each(visit)
        }
        Some(_) => {
            drop(Table::scan_csv(&text, key_columns, usize::MAX, visit).with_context(|| name.to_owned())?)
        }
        None => {}
    }
    Ok(())
}

fn json_lines(text: &str) -> impl Iterator<Item = Row> {
    let by_line =
        text.lines().zip(1..).map(|(line, number)| (line.trim().trim_start_matches('\u{feff}'), number));
    by_line
        .filter(|(line, _)| has_data(line))
        .map(|(line, number)| Row::from_json(number, serde_json::from_str(line.trim_end_matches(','))))
}

fn within_limit(rows: usize, max_rows: usize) -> Result<()> {
    ensure!(rows <= max_rows, "it is over the limit of {max_rows} rows. Split it");
    Ok(())
}

/// It keeps nothing, so that too many rows are refused before they fill the memory.
fn count_json_rows(text: &str) -> usize {
    let values = || serde_json::Deserializer::from_str(text);
    let in_arrays = values().into_iter::<Vec<IgnoredAny>>().map(|items| items.map(|items| items.len())).sum();
    let one_by_one = |_| values().into_iter::<IgnoredAny>().map(|value| value.map(|_| 1)).sum();
    serde_json::Result::or_else(in_arrays, one_by_one)
        .unwrap_or_else(|_: serde_json::Error| text.lines().filter(|line| has_data(line.trim())).count())
}

impl Table {
    pub fn read(path: &Path, key_columns: &[&str]) -> Result<Self> {
        Self::parse(&path.display().to_string(), &read_text(path)?, key_columns)
    }

    /// A CSV header is the first row that names one of `key_columns`. `name` is for messages.
    pub fn parse(name: &str, text: &str, key_columns: &[&str]) -> Result<Self> {
        Self::parse_up_to(name, text, key_columns, usize::MAX)
    }

    pub fn parse_up_to(name: &str, text: &str, key_columns: &[&str], max_rows: usize) -> Result<Self> {
        let text = unfenced(text);
        let first = text.lines().map(str::trim).find(|line| has_data(line));
        let mut table = match first {
            Some(line) if line.starts_with(['{', '[']) => {
                if text.len() > max_rows {
                    within_limit(count_json_rows(&text), max_rows).with_context(|| name.to_owned())?;
                }
                Self::from_json(&text)
            }
            Some(_) => Self::from_csv(&text, key_columns, max_rows).with_context(|| name.to_owned())?,
            None => Self::of(Vec::new()),
        };
        ensure!(!table.rows.is_empty(), "There are no rows in `{name}`.");
        within_limit(table.rows.len(), max_rows).with_context(|| name.to_owned())?;
        table.settle_dates();
        Ok(table)
    }

    /// A row as it was written, with a cell for each column. It is for giving a sheet back.
    pub fn cells(&self, row: &Row) -> Vec<String> {
        let cell = |(at, name): (usize, &String)| match row.cells.is_empty() {
            true => row.get(name).map(plain),
            false => row.cells.get(at).cloned(),
        };
        self.columns.iter().enumerate().map(cell).map(Option::unwrap_or_default).collect()
    }

    /// The first of `names` that is a column's.
    pub fn column<'a>(&self, names: &[&'a str]) -> Option<&'a str> {
        names.iter().copied().find(|name| self.columns.iter().any(|column| normalise(column) == *name))
    }

    /// Rewrites dates such as 25/12/2026, if the column as a whole shows whether the day comes first.
    fn settle_dates(&mut self) {
        let dates = || self.rows.iter().filter_map(|row| row.get("date")?.as_str());
        let read = |form: &str, text: &str| {
            Date::strptime(form, text.trim()).ok().filter(|date| date.year() >= 1000)
        };
        let fits =
            |form: &&str| dates().filter(|text| text.contains('/')).all(|text| read(form, text).is_some());
        let [form] = ["%d/%m/%Y", "%m/%d/%Y"].into_iter().filter(fits).collect::<Vec<_>>()[..] else {
            return;
        };
        for cell in self.rows.iter_mut().filter_map(|row| row.fields.as_mut().ok()?.get_mut("date")) {
            if let Some(date) = cell.as_str().and_then(|text| read(form, text)) {
                *cell = date.to_string().into();
            }
        }
    }

    /// A table of JSON rows, whose columns are all their fields.
    pub fn of(rows: Vec<Row>) -> Self {
        let mut columns = Map::new();
        for name in rows.iter().flat_map(|row| row.fields.iter().flat_map(Map::keys)).take(1_000_000) {
            if columns.len() < 200 {
                columns.insert(name.clone(), Value::Null);
            }
        }
        Self { columns: columns.into_iter().map(|(name, _)| name).collect(), delimiter: b',', rows }
    }

    fn from_json(text: &str) -> Self {
        if let Some(rows) = json_lines(text).map(|row| row.fields.is_ok().then_some(row)).collect() {
            return Self::of(rows);
        }
        // Perhaps an array, or objects spread over several lines. Rows are then numbered by their place.
        let Ok(values) =
            serde_json::Deserializer::from_str(text).into_iter().collect::<Result<Vec<Value>, _>>()
        else {
            return Self::of(json_lines(text).collect());
        };
        let items = values
            .into_iter()
            .flat_map(|value| if let Value::Array(items) = value { items } else { vec![value] });
        Self::of(items.zip(1..).map(|(item, number)| Row::from_json(number, Ok(item))).collect())
    }

    fn from_csv(text: &str, key_columns: &[&str], max_rows: usize) -> Result<Self> {
        let mut rows = Vec::new();
        let header = Self::scan_csv(text, key_columns, max_rows, &mut |row| rows.push(row))?;
        Ok(Self { rows, ..header })
    }

    /// The table that it returns has only the header.
    fn scan_csv(
        text: &str,
        key_columns: &[&str],
        max_rows: usize,
        visit: &mut dyn FnMut(Row),
    ) -> Result<Self> {
        let records = |delimiter: u8| {
            let reader = csv::ReaderBuilder::new()
                .delimiter(delimiter)
                .has_headers(false)
                .flexible(true)
                .from_reader(text.as_bytes());
            reader.into_records().flatten().filter(|record| record.iter().any(|cell| !cell.trim().is_empty()))
        };
        let is_header =
            |record: &csv::StringRecord| record.iter().any(|cell| key_columns.contains(&&*normalise(cell)));
        let header_with = |delimiter: u8| {
            let (at, header) = records(delimiter)
                .take(HEADER_SEARCH_ROWS)
                .enumerate()
                .find(|(_, record)| is_header(record))?;
            Some((delimiter, at, header))
        };
        let widest = [b'|', b'\t', b';', b',']
            .into_iter()
            .filter_map(header_with)
            .max_by_key(|(_, _, header)| header.len());
        let (delimiter, at, header) = widest.with_context(|| {
            format!("there is no `{}` column. Add a header row that names it", key_columns.join("` or `"))
        })?;
        ensure!(header.len() <= MAX_COLUMNS, "it is over the limit of {MAX_COLUMNS} columns. Remove some");
        let body = || records(delimiter).skip(at + 1).filter(|record| *record != header);
        if text.len() > max_rows && text.lines().nth(max_rows).is_some() {
            within_limit(body().take(max_rows + 1).count(), max_rows)?;
        }
        let name = |cell: &str| if cell.len() > MAX_NAME_BYTES { String::new() } else { normalise(cell) };
        let names: Vec<_> = header.iter().map(name).collect();

        let row = |record: csv::StringRecord| {
            let (line, start) =
                record.position().map_or((0, 0), |at| (at.line() as usize, at.byte() as usize));
            let blank_lines = text.bytes().skip(start).take_while(|byte| *byte == b'\n').count();
            let mut cells: Vec<String> = record.iter().map(str::to_owned).collect();
            if names.len() == 1 {
                // With one column, a comma can only be part of the text.
                cells = vec![cells.join(",").trim_end_matches(',').to_owned()];
            }
            let rest = &text[start.min(text.len())..];
            let unclosed =
                cells.last().is_some_and(|last| last.contains('\n') && rest.ends_with(&format!("\"{last}")));
            let fields = if unclosed {
                Err("a quotation mark is never closed".into())
            } else {
                name_cells(&names, &cells)
            };
            Row { line: line + blank_lines, fields, cells }
        };
        body().map(row).for_each(visit);
        Ok(Self { columns: header.iter().map(str::to_owned).collect(), delimiter, rows: Vec::new() })
    }
}

fn name_cells(names: &[String], cells: &[String]) -> Result<Map<String, Value>, String> {
    if cells.iter().skip(names.len()).any(|cell| !cell.trim().is_empty()) {
        return Err(format!(
            "it has {} cells for {} columns. Put text with a comma in quotation marks",
            cells.len(),
            names.len()
        ));
    }
    let mut fields = Map::new();
    for (name, cell) in names.iter().zip(cells).filter(|(name, _)| !name.is_empty()) {
        if fields.insert(name.clone(), cell.as_str().into()).is_some_and(|earlier| earlier != cell.as_str()) {
            return Err(format!("two columns are called `{name}`. Rename one"));
        }
    }
    Ok(fields)
}
