//! Rows from CSV, whatever its delimiter.

use anyhow::{Result, ensure};
use csv::StringRecord;
use serde_json::Map;

use crate::row::normalise;
use crate::write::unguarded;
use crate::{MAX_COLUMNS, Row, Rows};

/// A spreadsheet may have a title and notes above its header.
const HEADER_SEARCH_ROWS: usize = 10;
/// Every row holds its columns' names, so a longer heading is kept for giving back, and names no field.
const MAX_NAME_BYTES: usize = 500;

struct Record<'a> {
    line: usize,
    written: &'a str,
    cells: StringRecord,
}

fn records(text: &str, delimiter: u8) -> impl Iterator<Item = Record<'_>> {
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes());
    let next = move || {
        let (start, mut cells) = (reader.position().clone(), StringRecord::new());
        reader.read_record(&mut cells).ok().filter(|is_read| *is_read)?;
        let written = text.get(start.byte() as usize..reader.position().byte() as usize)?;
        let blank_lines = written.bytes().take_while(|byte| *byte == b'\n').count();
        Some(Record { line: start.line() as usize + blank_lines, written: written.trim_matches('\n'), cells })
    };
    std::iter::from_fn(next).filter(|record| record.cells.iter().any(|cell| !cell.trim().is_empty()))
}

impl Record<'_> {
    /// Whether a stray quotation mark has swallowed other cells or rows.
    fn has_open_quote(&self, delimiter: char, columns: usize) -> bool {
        let is_closed = |cell: &str| self.written.contains(&format!("\"{}\"", cell.replace('"', "\"\"")));
        // A second stray mark can close the first. Both ends then look like whole rows, and not like prose.
        let is_row = |line: Option<&str>| line.is_some_and(|line| line.split(delimiter).count() == columns);
        let spans_rows = |cell: &str| {
            let is_bare = |(at, _)| delimiter == '\t' || !cell[at + 1..].starts_with([' ', '"', '\n']);
            cell.contains('\n')
                && cell.match_indices(delimiter).any(is_bare)
                && is_row(self.written.lines().next())
                && is_row(self.written.lines().next_back())
        };
        self.cells
            .iter()
            .any(|cell| cell.contains(['\n', delimiter]) && (!is_closed(cell) || spans_rows(cell)))
    }

    fn row(self, names: &[String], delimiter: u8) -> Row {
        let mut cells: Vec<String> = self.cells.iter().map(str::to_owned).collect();
        if names.len() == 1 {
            // With one column, a comma can only be part of the text.
            cells = vec![cells.join(",").trim_end_matches(',').to_owned()];
        }
        let fields = match (
            self.has_open_quote(delimiter.into(), names.len()),
            self.written.matches('\n').count(),
        ) {
            (false, _) => name_cells(names, &cells),
            (true, 0) => Err("a quotation mark is never closed. Close it, or double it".into()),
            (true, more) => Err(format!(
                "a quotation mark is never closed, and takes in the rows up to line {}. Close it, or double it",
                self.line + more
            )),
        };
        Row { line: self.line, fields, cells }
    }
}

fn name_cells(names: &[String], cells: &[String]) -> Result<Map<String, serde_json::Value>, String> {
    if cells.iter().skip(names.len()).any(|cell| !cell.trim().is_empty()) {
        return Err(format!(
            "it has {} cells for {} columns. Put text with a comma in quotation marks",
            cells.len(),
            names.len()
        ));
    }
    let mut fields = Map::new();
    for (name, cell) in names.iter().zip(cells).filter(|(name, _)| !name.is_empty()) {
        let cell = unguarded(cell);
        if fields.insert(name.clone(), cell.into()).is_some_and(|earlier| earlier != cell) {
            return Err(format!("two columns are called `{name}`. Rename one"));
        }
    }
    Ok(fields)
}

/// `None` if no row near the top names a key column.
pub fn rows<'a>(text: &'a str, is_key: &dyn Fn(&str) -> bool) -> Result<Option<Rows<'a>>> {
    let header_with = |delimiter: u8| {
        let mut top = records(text, delimiter).take(HEADER_SEARCH_ROWS).enumerate();
        let (at, header) =
            top.find(|(_, record)| record.cells.iter().any(|cell| is_key(&normalise(cell))))?;
        Some((delimiter, at, header.cells))
    };
    let found = [b'|', b'\t', b';', b','].into_iter().filter_map(header_with);
    let Some((delimiter, at, header)) = found.max_by_key(|(_, _, header)| header.len()) else {
        return Ok(None);
    };
    ensure!(header.len() <= MAX_COLUMNS, "it is over the limit of {MAX_COLUMNS} columns. Remove some");
    let name = |cell: &str| if cell.len() > MAX_NAME_BYTES { String::new() } else { normalise(cell) };
    let (names, columns): (Vec<_>, _) = header.iter().map(|cell| (name(cell), cell.to_owned())).unzip();
    let body = records(text, delimiter).skip(at + 1).filter(move |record| record.cells != header);
    Ok(Some(Rows {
        columns: Some(columns),
        delimiter,
        rest: Box::new(body.map(move |record| record.row(&names, delimiter))),
    }))
}
