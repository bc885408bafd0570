//! One row's fields, read leniently.

use anyhow::{Context, Result, anyhow, bail};
use serde_json::{Map, Value};
use unicode_normalization::UnicodeNormalization;

pub struct Row {
    pub line: usize,
    /// By normalised name. An error means that the line could not be read.
    pub(crate) fields: Result<Map<String, Value>, String>,
    /// As written, if it came from CSV.
    pub(crate) cells: Vec<String>,
}

/// "Claim " and "J1 Post" name the fields `claim` and `j1_post`.
pub fn normalise(name: &str) -> String {
    let words =
        name.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}')).to_lowercase();
    composed(words)
        .split(|c: char| c.is_whitespace() || c == '-')
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join("_")
}

/// An accent can be one character or two, and a Mac writes the second.
pub fn composed(text: String) -> String {
    if text.is_ascii() { text } else { text.nfc().collect() }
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
        Self::on_line(1, fields)
    }

    pub fn on_line(line: usize, fields: Value) -> Self {
        Self::from_json(line, Ok(fields))
    }

    pub(crate) fn from_json(line: usize, parsed: serde_json::Result<Value>) -> Self {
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

    /// Its fields' normalised names.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.fields.iter().flat_map(Map::keys).map(String::as_str)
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
            value => Ok(value.map(|value| composed(plain(value).trim().replace("\r\n", "\n")))),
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
