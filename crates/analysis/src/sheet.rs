//! CSV that R, pandas and Excel all open unharmed.

use serde_json::Value;
use table::write::{BYTE_ORDER_MARK, guarded, lines};

const MONTHS: [&str; 12] =
    ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];

/// Whether a program would round this text, or take it for a date or a missing value.
fn is_at_risk(text: &str) -> bool {
    let lower = text.to_lowercase();
    let is_small_number = lower.parse::<u32>().is_ok_and(|number| number.to_string() == lower);
    let has_digit = lower.contains(|c: char| c.is_ascii_digit());
    let is_numeric = |text: &str| text.chars().all(|c| c.is_ascii_digit() || " .,:/-+e".contains(c));
    let after_month = MONTHS.iter().find_map(|month| lower.strip_prefix(month));
    lower.starts_with(['+', '-', '\''])
        || ["na", "n/a", "nan", "null", "undefined", "."].contains(&&*lower)
        || (has_digit && !is_small_number && is_numeric(after_month.unwrap_or(&lower)))
}

/// A number stays as it is. Text that is at risk gets a leading apostrophe, which the analysis takes off again.
fn cell(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::Bool(yes) => u8::from(*yes).to_string(),
        Value::String(text) => guarded(text, is_at_risk),
        other => other.to_string(),
    }
}

pub fn header(columns: &[&str]) -> String {
    format!("{BYTE_ORDER_MARK}{}", lines(b',', [columns.iter().map(|name| (*name).to_owned())]))
}

/// Each row is an object, and a column that it lacks is empty.
pub fn rows(columns: &[&str], rows: impl IntoIterator<Item = Value>) -> String {
    lines(b',', rows.into_iter().map(|row| columns.iter().map(move |column| cell(&row[column]))))
}

pub fn whole(columns: &[&str], all: impl IntoIterator<Item = Value>) -> String {
    header(columns) + &rows(columns, all)
}
