//! Files as people bring them.
#![allow(clippy::unwrap_used)]

mod common;

use common::{Home, model};
use serde_json::{Value, json};

/// Each claim with one of its fields.
fn stored(home: &Home, field: &str) -> Value {
    let entries = home.run("library export").lines();
    entries.iter().map(|entry| (entry["claim"].as_str().unwrap(), entry[field].clone())).collect()
}

#[test]
fn a_sheet_of_a_workbook_is_chosen_and_read() {
    for book in [&include_bytes!("files/checks.xlsx")[..], include_bytes!("files/checks.ods")] {
        let home = Home::with_models().with("book", book);
        assert!(home.run("library import book").err.contains("“Checks”, “Scores”"));
        assert!(home.run("library import book#Other").err.contains("no sheet “Other”"));
        assert!(home.run("library import book#checks").err.contains("line 6: `claim` is missing"));
        let (ferry, cafe) = ("The ferry runs \"every\" day, all year.", "A café charges €90.");
        assert_eq!(stored(&home, "verdict"), json!({ ferry: "TRUE", cafe: "FALSE" }));
        assert_eq!(stored(&home, "date"), json!({ ferry: "2026-03-04", cafe: "2021-03-04" }));
        let scored = home.run("cri book#Scores --json").lines();
        assert!((scored[0]["cri"].as_f64().unwrap() - 0.820978).abs() < 1e-6);
        assert!(home.with("cut", &book[..500]).run("cri cut").err.contains("not a whole"));
    }
}

#[test]
fn columns_are_shown_first_and_can_be_chosen() {
    let home =
        Home::with_models().with("in", "Quote,Our call,Source\nBats are blind.,False,Example Checks\n");
    assert!(home.run("library import in").err.contains("`quote`, `our_call`"));
    let shown = home.run("library import in --column claim=Quote --preview").out;
    assert!(shown.contains("← quote: Bats are blind.") && shown.contains("Others: our_call"), "{shown}");
    assert_eq!(stored(&home, "verdict"), json!({}));
    assert!(
        home.run("library import in --column claim=Quote --column verdict=Call")
            .err
            .contains("no column `call`")
    );
    let done = home.run("library import in --column claim=Quote --column verdict=Our~call --json");
    assert_eq!(
        done.lines()[0]["columns"],
        json!({ "claim": "quote", "verdict": "our_call", "publisher": "source" })
    );
    assert_eq!(stored(&home, "verdict"), json!({ "Bats are blind.": "FALSE" }));
}

#[test]
fn our_own_sheet_imports_unchanged() {
    let claims = ["@NASA faked it.", "'@NASA' is an account.", "-3% is the new rate.", "'Tis the season."];
    let rows: String = claims.iter().map(|claim| format!("{}\n", json!({ "claim": claim }))).collect();
    let home = Home::with_models().with("in", rows);
    let sheet = home.ask(&model(), "check --file in --csv --only debate").out;
    assert!(sheet.contains("\n'@NASA faked"));
    let home = home.with("out.csv", sheet);
    home.run("library import out.csv");
    assert_eq!(stored(&home, "verdict"), claims.map(|claim| (claim, "TRUE")).into_iter().collect::<Value>());
}

#[test]
fn a_damaged_file_is_named_by_its_line_and_a_large_one_by_its_size() {
    let mixed =
        ["claim,verdict\r\nSão Paulo’s mayor left.,False\r\nThe f".as_bytes(), b"\xeate is off.,True"]
            .concat();
    let home = Home::new().with("in", mixed);
    assert!(home.run("library import in").err.contains("in, line 3: this is not UTF-8"));
    assert_eq!(stored(&home, "verdict"), json!({}));
    std::fs::File::create(home.0.path().join("large")).unwrap().set_len(200_000_001).unwrap();
    assert!(home.run("cri large").err.contains("over the limit of 200 MB"));
}
