//! Reads rows from JSONL, JSON or CSV, as people and spreadsheets really save them.

use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use encoding_rs::{Encoding, UTF_16BE, UTF_16LE, WINDOWS_1252};
use jiff::civil::Date;
use serde_json::{Map, Value};

const MAX_BYTES: u64 = 200_000_000;
/// A spreadsheet may have a title and notes above its header.
const HEADER_SEARCH_ROWS: usize = 10;

pub struct Row {
    pub line: usize,
    /// By normalised name. An error means that the line could not be read.
    fields: Result<Map<String, Value>, String>,
    /// As written, for giving a sheet back.
    pub cells: Vec<String>,
}

pub struct Table {
    /// As written.
    pub columns: Vec<String>,
    pub delimiter: u8,
    pub rows: Vec<Row>,
}

/// "Claim " and "J1 Post" name the fields `claim` and `j1_post`.
fn normalise(name: &str) -> String {
    let words =
        name.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}')).to_lowercase();
    words
        .split(|c: char| c.is_whitespace() || c == '-')
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join("_")
}

fn has_data(line: &str) -> bool {
    !(line.is_empty() || line.starts_with('#') || line.starts_with("//"))
}

pub fn plain(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

impl Row {
    pub fn of(fields: Value) -> Self {
        Self::from_json(1, Ok(fields))
    }

    fn from_json(line: usize, parsed: serde_json::Result<Value>) -> Self {
        let fields = match parsed {
            Ok(Value::Object(fields)) => {
                Ok(fields.into_iter().map(|(name, value)| (normalise(&name), value)).collect())
            }
            Ok(_) => Err("this is not a JSON object. Put one object on each line".into()),
            Err(error) => Err(format!(
                "this is not valid JSON (column {}). Put one object on each line",
                error.column()
            )),
        };
        Self { line, fields, cells: Vec::new() }
    }

    pub fn readable(&self) -> Result<()> {
        self.fields.as_ref().map(drop).map_err(|why| anyhow!("{why}"))
    }

    /// A field that is present and not blank.
    pub fn get(&self, name: &str) -> Option<&Value> {
        let blank =
            |value: &Value| value.is_null() || value.as_str().is_some_and(|text| text.trim().is_empty());
        self.fields.as_ref().ok()?.get(name).filter(|value| !blank(value))
    }

    pub fn text(&self, name: &str) -> Result<Option<String>> {
        match self.get(name) {
            Some(Value::Array(_) | Value::Object(_)) => bail!("`{name}` must be text"),
            value => Ok(value.map(|value| plain(value).trim().replace("\r\n", "\n"))),
        }
    }

    /// Takes decimal commas and percentages too.
    pub fn number(&self, name: &str) -> Result<Option<f64>> {
        let Some(text) = self.text(name)? else { return Ok(None) };
        let digits =
            text.trim_start_matches('\'').trim_end_matches('%').trim().replace(',', ".").replace('−', "-");
        let number: f64 =
            digits.parse().map_err(|_| anyhow!("`{name}` is \"{text}\", which is not a number"))?;
        Ok(Some(if text.ends_with('%') { number / 100.0 } else { number }))
    }

    pub fn required_number(&self, name: &str) -> Result<f64> {
        self.number(name)?.with_context(|| format!("`{name}` is missing"))
    }

    /// A nested field, which a CSV cell holds as JSON text.
    pub fn nested(&self, name: &str) -> Result<Option<Value>> {
        let is_json = |text: &&str| {
            text.replace(char::is_whitespace, "").starts_with("[{") || text.trim().starts_with('{')
        };
        match self.get(name).and_then(Value::as_str).filter(is_json) {
            Some(text) => serde_json::from_str(text)
                .map(Some)
                .map_err(|error| anyhow!("`{name}` is not valid JSON: {error}")),
            None => Ok(self.get(name).map(|value| {
                serde_json::from_str(&plain(value)).ok().filter(Value::is_array).unwrap_or(value.clone())
            })),
        }
    }

    /// Its `id`, or else its line.
    pub fn id(&self) -> Value {
        match self.get("id") {
            Some(Value::String(id)) => id.trim().into(),
            id => id.cloned().unwrap_or_else(|| self.line.to_string().into()),
        }
    }
}

pub fn read_text(path: &Path) -> Result<String> {
    let source: Box<dyn Read> = match path.to_str() {
        Some("-") => Box::new(std::io::stdin()),
        _ => Box::new(std::fs::File::open(path).with_context(|| format!("Cannot open {}", path.display()))?),
    };
    let mut bytes = Vec::new();
    source
        .take(MAX_BYTES + 1)
        .read_to_end(&mut bytes)
        .with_context(|| format!("Cannot read {}", path.display()))?;
    ensure!(bytes.len() as u64 <= MAX_BYTES, "{} is over the limit of 200 MB. Split it.", path.display());
    let is_workbook = bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"\xD0\xCF\x11\xE0");
    ensure!(!is_workbook, "{} is a workbook or an archive. Save it as CSV.", path.display());
    let encoding = match (Encoding::for_bom(&bytes), &bytes[..]) {
        (Some((encoding, _)), _) => encoding,
        (_, [1..=255, 0, _, 0, ..]) => UTF_16LE,
        (_, [0, 1..=255, 0, ..]) => UTF_16BE,
        _ if std::str::from_utf8(&bytes).is_ok() => encoding_rs::UTF_8,
        _ => WINDOWS_1252,
    };
    let (text, _, damaged) = encoding.decode(&bytes);
    let text = text.trim_end_matches(['\0', '\x1a']);
    ensure!(
        !damaged && !text.contains('\0'),
        "{} is not a text file, or is damaged. Save it as UTF-8.",
        path.display()
    );
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}

impl Table {
    /// A CSV header is the first row that names one of `key_columns`.
    pub fn read(path: &Path, key_columns: &[&str]) -> Result<Self> {
        // A table copied from a chat or a wiki comes in a code fence.
        let unfenced = |line: &str| if line.starts_with("```") { "\n".to_owned() } else { line.to_owned() };
        let text: String = read_text(path)?.split_inclusive('\n').map(unfenced).collect();
        let first = text.lines().map(str::trim).find(|line| has_data(line));
        let mut table = match first {
            Some(line) if line.starts_with(['{', '[']) => Self::from_json(&text),
            Some(_) => Self::from_csv(&text, key_columns).with_context(|| path.display().to_string())?,
            None => Self::of(Vec::new()),
        };
        ensure!(!table.rows.is_empty(), "There are no rows in `{}`.", path.display());
        table.settle_dates();
        Ok(table)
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
    pub fn of(mut rows: Vec<Row>) -> Self {
        let mut columns = Map::new();
        for name in rows.iter().flat_map(|row| row.fields.iter().flat_map(Map::keys)).take(1_000_000) {
            if columns.len() < 200 {
                columns.insert(name.clone(), Value::Null);
            }
        }
        for row in &mut rows {
            row.cells = columns.keys().map(|name| row.get(name).map(plain).unwrap_or_default()).collect();
        }
        Self { columns: columns.into_iter().map(|(name, _)| name).collect(), delimiter: b',', rows }
    }

    fn from_json(text: &str) -> Self {
        let by_line =
            text.lines().zip(1..).map(|(line, number)| (line.trim().trim_start_matches('\u{feff}'), number));
        let by_line = by_line.filter(|(line, _)| has_data(line));
        let rows: Vec<_> = by_line
            .map(|(line, number)| Row::from_json(number, serde_json::from_str(line.trim_end_matches(','))))
            .collect();
        if rows.iter().all(|row| row.fields.is_ok()) {
            return Self::of(rows);
        }
        // Perhaps an array, or objects spread over several lines. Rows are then numbered by their place.
        let Ok(values) =
            serde_json::Deserializer::from_str(text).into_iter().collect::<Result<Vec<Value>, _>>()
        else {
            return Self::of(rows);
        };
        let items = values
            .into_iter()
            .flat_map(|value| if let Value::Array(items) = value { items } else { vec![value] });
        Self::of(items.zip(1..).map(|(item, number)| Row::from_json(number, Ok(item))).collect())
    }

    fn from_csv(text: &str, key_columns: &[&str]) -> Result<Self> {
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
        let names: Vec<_> = header.iter().map(normalise).collect();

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
            cells.resize(names.len(), String::new());
            Row { line: line + blank_lines, fields, cells }
        };
        let rows = records(delimiter).skip(at + 1).filter(|record| *record != header).map(row).collect();
        Ok(Self { columns: header.iter().map(str::to_owned).collect(), delimiter, rows })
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
