//! The interface's text, from `extension/_locales`.
//!
//! A new message goes in each `LANGUAGE/AREA.json`, under a key that begins with the file's name. Rust reads it
//! with [`crate::t`], and TypeScript with `t()`. A notice or an error is instead a key of `told.json` with its values
//! (`told!`), and is worded at the edge. A test fails if a message is missing, unfilled or unused in any language.

use std::cell::Cell;
use std::collections::BTreeMap;

use serde::Deserialize;

/// A message in the reader's language: `t!("nav_log")` is a `&'static str`, and `t!("log_events", count = 3)`
/// a `String` with each `{name}` filled in. Where `count` is 1, `KEY_one` is used if there is one.
#[macro_export]
macro_rules! t {
    ($key:literal $(,)?) => {
        $crate::text::message($key)
    };
    ($key:literal, $($name:ident = $value:expr),+ $(,)?) => {
        $crate::text::filled($key, &[$((stringify!($name), ($value).to_string())),+])
    };
}

type Messages = BTreeMap<String, String>;

struct Texts {
    english: Messages,
    own: Messages,
    told: Vec<(String, String)>,
}

thread_local! {
    static TEXTS: Cell<Option<&'static Texts>> = const { Cell::new(None) };
}

/// Texts are installed once in a page's life, so they are never freed.
fn keep(english: Messages, own: Messages) -> &'static Texts {
    let told = english.iter().filter(|(key, _)| key.starts_with("told_"));
    let told = told.filter_map(|(key, english)| Some((english.clone(), own.get(key)?.clone())));
    // One with hardly a word of its own would be recognised in any sentence.
    let is_distinct =
        |english: &str| !english.starts_with('{') || english.len() > "{first} and {second}".len();
    let told = told.filter(|(english, own)| english != own && is_distinct(english)).collect();
    let texts: &'static Texts = Box::leak(Box::new(Texts { english, own, told }));
    TEXTS.set(Some(texts));
    texts
}

fn texts() -> &'static Texts {
    TEXTS.get().unwrap_or_else(|| keep(built_in("en"), Messages::new()))
}

fn built_in(language: &str) -> Messages {
    #[cfg(target_arch = "wasm32")]
    const FILES: &[(&str, &str)] = &[];
    #[cfg(not(target_arch = "wasm32"))]
    const FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/locales.rs"));
    let files = FILES.iter().filter(|(own, _)| *own == language);
    files.flat_map(|(_, json)| serde_json::from_str::<Messages>(json)).flatten().collect()
}

/// Takes the package's `messages.json` for English, and that for the reader's language.
pub fn install(english: &str, own: &str) -> Result<(), serde_json::Error> {
    #[derive(Deserialize)]
    struct Packaged {
        message: String,
    }
    let read = |json: &str| -> Result<Messages, serde_json::Error> {
        let all: BTreeMap<String, Packaged> = serde_json::from_str(json)?;
        Ok(all.into_iter().map(|(key, own)| (key, own.message.replace("$$", "$"))).collect())
    };
    keep(read(english)?, read(own)?);
    Ok(())
}

/// Switches this thread's language. Outside the browser it is English until then.
#[cfg(not(target_arch = "wasm32"))]
pub fn speak(language: &str) {
    keep(built_in("en"), built_in(language));
}

pub(crate) fn find(key: &str) -> Option<&'static str> {
    texts().own.get(key).or_else(|| texts().english.get(key)).map(String::as_str)
}

pub fn message(key: &'static str) -> &'static str {
    find(key).unwrap_or(key)
}

pub fn filled(key: &'static str, values: &[(&str, String)]) -> String {
    let is_one = values.iter().any(|(name, value)| *name == "count" && value == "1");
    let singular = if is_one { find(&format!("{key}_one")) } else { None };
    fill(singular.unwrap_or_else(|| message(key)), values)
}

/// The pipeline's sentences that the reader's language words otherwise: the English, and theirs.
pub(crate) fn told() -> &'static [(String, String)] {
    &texts().told
}

/// Keeps right-to-left words from reordering the sentence around them.
fn isolated(value: &str) -> String {
    let is_right_to_left = |letter| matches!(letter, '\u{590}'..='\u{8ff}' | '\u{fb1d}'..='\u{fdff}');
    if value.contains(is_right_to_left) { format!("\u{2068}{value}\u{2069}") } else { value.to_owned() }
}

pub(crate) fn fill(template: &str, values: &[(&str, String)]) -> String {
    check::Told::fill(
        template,
        &values.iter().map(|(name, value)| (*name, isolated(value))).collect::<Vec<_>>(),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_message_is_filled_once_and_falls_back_to_english() {
        let english = r#"{"a": {"message": "{count} of {what}, $$1"}, "a_one": {"message": "One {what}"},
            "b": {"message": "Close"}}"#;
        install(english, r#"{"a_one": {"message": "Un {what}"}}"#).unwrap();
        assert_eq!(filled("a", &[("what", "{count}".into()), ("count", "2".into())]), "2 of {count}, $1");
        assert_eq!(filled("a", &[("count", "1".into()), ("what", "x".into())]), "Un x");
        assert_eq!(message("b"), "Close");
    }
}
