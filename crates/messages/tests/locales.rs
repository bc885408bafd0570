//! The locales agree with each other and with the code.
#![allow(clippy::unwrap_used)]

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

type Messages = BTreeMap<String, String>;

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

fn files(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(found) => found.flat_map(|entry| files(&entry.unwrap().path())).collect(),
        Err(_) => vec![path.to_owned()],
    }
}

fn name(path: &Path) -> &str {
    path.file_stem().unwrap().to_str().unwrap()
}

fn locales() -> BTreeMap<String, Messages> {
    let mut locales = BTreeMap::<String, Messages>::new();
    for file in files(&root().join("extension/_locales")) {
        let messages: Messages = serde_json::from_str(&fs::read_to_string(&file).unwrap())
            .unwrap_or_else(|error| panic!("{}: {error}", file.display()));
        let locale = locales.entry(name(file.parent().unwrap()).to_owned()).or_default();
        for (key, text) in messages {
            assert!(key.starts_with(&format!("{}_", name(&file))), "{key} must begin with its file's name");
            assert!(is_name(&key) && !text.trim().is_empty(), "{key} is malformed or empty");
            assert!(locale.insert(key.clone(), text).is_none(), "{key} is in two files");
        }
    }
    locales
}

fn is_name(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| matches!(c, 'a'..='z' | '0'..='9' | '_'))
}

fn placeholders(text: &str) -> BTreeSet<&str> {
    let names = text.split('{').skip(1).filter_map(|piece| Some(piece.split_once('}')?.0));
    names.filter(|name| is_name(name)).collect()
}

/// The product's code, without its comments.
fn code() -> String {
    let crates = fs::read_dir(root().join("crates")).unwrap().map(|found| found.unwrap().path().join("src"));
    let all =
        crates.chain([root().join("extension"), root().join("manifest.json")]).flat_map(|at| files(&at));
    let is_code = |file: &PathBuf| {
        file.ends_with("manifest.json") || file.extension().is_some_and(|end| end == "rs" || end == "ts")
    };
    let text: String = all.filter(is_code).map(|file| fs::read_to_string(file).unwrap()).collect();
    let lines = text.lines().map(str::trim).filter(|line| !line.starts_with("//") && !line.starts_with("/*"));
    lines
        .flat_map(|line| line.strip_suffix('\\').map_or([line, " "], |unfinished| [unfinished, ""]))
        .collect()
}

/// Each use of a message: its key, and the rest of the call.
fn uses(code: &str) -> Vec<(&str, &str)> {
    let calls = ["t!(", "t(", "told!("].into_iter().flat_map(|call| code.match_indices(call)).filter_map(
        |(at, call)| {
            if code[..at].ends_with(|c: char| c.is_alphanumeric() || c == '_') {
                return None;
            }
            let (key, rest) = code[at + call.len()..].trim_start().strip_prefix('"')?.split_once('"')?;
            let mut depth = 1;
            let end = rest.find(|c| {
                depth += i32::from(c == '(') - i32::from(c == ')');
                depth == 0
            })?;
            Some((key, &rest[..end]))
        },
    );
    let manifest = code.split("\"__MSG_").skip(1).filter_map(|rest| Some((rest.split_once("__\"")?.0, "")));
    calls.chain(manifest).collect()
}

#[test]
fn every_language_has_the_same_keys_and_placeholders() {
    let locales = locales();
    assert!(locales.len() >= 2);
    let shape = |messages: &Messages| -> BTreeSet<String> {
        messages.iter().map(|(key, text)| format!("{key} {:?}", placeholders(text))).collect()
    };
    let english = shape(&locales["en"]);
    for (language, messages) in &locales {
        let own = shape(messages);
        let differing: Vec<_> = english.symmetric_difference(&own).collect();
        assert!(differing.is_empty(), "en and {language} differ in {differing:#?}");
    }
}

#[test]
fn no_message_is_missing_unfilled_or_unused() {
    let (english, code) = (&locales()["en"], code());
    let uses = uses(&code);
    let mut faults = Vec::new();
    for (key, arguments) in &uses {
        let Some(text) = english.get(*key) else {
            faults.push(format!("{key} is missing"));
            continue;
        };
        let given: Vec<_> = arguments.split(|c: char| !c.is_alphanumeric() && c != '_').collect();
        let unfilled = placeholders(text).into_iter().filter(|name| !given.contains(name));
        faults.extend(unfilled.map(|name| format!("{key} is not given {name}")));
    }
    let is_used =
        |key: &str| uses.iter().any(|(used, _)| *used == key || key.strip_suffix("_one") == Some(used));
    // Labels are recognised by their wording, so that must still be the pipeline's.
    let pipeline =
        (code.clone() + &fs::read_to_string(root().join("assets/camps.toml")).unwrap()).to_lowercase();
    let is_told = |text: &str| {
        let clauses =
            text.split(['{', '}']).step_by(2).flat_map(|literal| literal.split(['.', '(', '“', '”']));
        let longest = clauses.max_by_key(|clause| clause.len()).unwrap();
        pipeline.contains(longest.to_lowercase().trim())
    };
    let unused =
        english.iter().filter(|(key, text)| !(is_used(key) || key.starts_with("told_") && is_told(text)));
    faults.extend(unused.map(|(key, _)| format!("{key} is unused")));
    assert!(faults.is_empty(), "{faults:#?}");
}
