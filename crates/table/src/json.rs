//! Rows from JSON lines, an array, or objects spread over several lines.

use serde::de::IgnoredAny;
use serde_json::{Deserializer, Value};

use crate::{Row, has_data};

fn lines(text: &str) -> impl Iterator<Item = (&str, usize)> {
    let tidied = text.lines().map(|line| line.trim().trim_start_matches('\u{feff}'));
    tidied
        .zip(1..)
        .filter(|(line, _)| has_data(line))
        .map(|(line, number)| (line.trim_end_matches(','), number))
}

/// The values of valid JSON, with the outermost arrays opened.
fn values(mut rest: &str) -> impl Iterator<Item = serde_json::Result<Value>> {
    let mut is_in_array = false;
    std::iter::from_fn(move || {
        loop {
            rest = rest.trim_start_matches([',', ' ', '\t', '\r', '\n']);
            let Some(after) = rest.strip_prefix(if is_in_array { ']' } else { '[' }) else { break };
            (rest, is_in_array) = (after, !is_in_array);
        }
        let mut stream = Deserializer::from_str(rest).into_iter::<Value>();
        let value = stream.next()?;
        rest = if value.is_ok() { &rest[stream.byte_offset()..] } else { "" };
        Some(value)
    })
}

/// Unless each has a line of its own, rows are numbered by their place.
pub fn rows(text: &str) -> Box<dyn Iterator<Item = Row> + '_> {
    let is_object = |line: &str| line.starts_with('{') && serde_json::from_str::<IgnoredAny>(line).is_ok();
    let is_whole = || Deserializer::from_str(text).into_iter::<IgnoredAny>().all(|value| value.is_ok());
    if lines(text).all(|(line, _)| is_object(line)) || !is_whole() {
        Box::new(lines(text).map(|(line, number)| Row::from_json(number, serde_json::from_str(line))))
    } else {
        Box::new(values(text).zip(1..).map(|(value, number)| Row::from_json(number, value)))
    }
}
