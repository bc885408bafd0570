//! Batches, exports and bug reports.
#![allow(clippy::unwrap_used)]

use check::services::Usage;
use check::testing::Scripted;
use check::{Cause, Failure, Stage, Status};
use clients::llm::Endpoint;
use futures::executor::block_on;
use messages::backup::{Contents, Kind, stored_line};
use messages::batch::{Estimate, Sheet, StoredBatch};
use messages::diagnostics::Diagnostics;
use messages::record::Record;
use messages::settings::Settings;
use serde_json::{Value, json};

const CHECK: &str = include_str!("formats/check-1.json");

fn sheet(file: Option<&str>, text: &str) -> check::Result<Sheet> {
    let (file, text) = (file.map(String::from), text.into());
    Sheet::read(&StoredBatch { format: 1, id: "b".into(), file, text, running: false })
}

fn hosted() -> Settings {
    let endpoint = |url: &str| Endpoint {
        url: url.into(),
        model: "m".into(),
        key: "SECRET1".into(),
        ..Endpoint::default()
    };
    let mut settings = Settings {
        endpoint: endpoint("https://llm.example/v1?api-version=2&api_key=SECRET2"),
        also: vec![endpoint("https://other.example")],
        ..Settings::default()
    };
    let sources = &mut settings.sources;
    (sources.google_key, sources.brave_key) = ("SECRET3".into(), "SECRET4".into());
    sources.searxng_url = "https://me:SECRET5@search.example/".into();
    settings
}

#[test]
fn pasted_cells_are_read_as_people_paste_them() {
    let claims = |text: String| {
        sheet(None, &text).unwrap().rows().map(|(row, _)| (row.line, row.claim)).collect::<Vec<_>>()
    };
    let lines = ["[Viral] Rents, text, rose.", "\"Cures\" fail", "#1 is \"big", "\"Open quote"];
    assert_eq!(claims(lines.join("\r\n")), (1..).zip(lines.map(String::from)).collect::<Vec<_>>());
    assert_eq!(
        claims("\"Two \"\"long\"\"\nlines\"\n\nOne\t\n".into()),
        [(1, "Two \"long\"\nlines".into()), (4, "One".into())]
    );
    for headed in ["Claim\nA, b.", "ID\tText\r\n7\tA, b.\r\n", "id,claim\n7,\"A, b.\""] {
        assert_eq!(claims(headed.into()), [(2, "A, b.".into())], "{headed}");
    }
    for (text, cure) in
        [(" \n", "Paste some"), ("7\tRents rose.", "Add a header row"), ("{\"a\": 1}", "Add a header row")]
    {
        assert!(sheet(None, text).err().unwrap().message.contains(cure), "{text}");
    }
}

#[test]
fn a_sheet_comes_back_whole_with_a_verdict_only_for_finished_rows() {
    let text = "ID;Claim;Note\n1790000000000000001;Café rents rose.;=1+1\n2;;x\n3;Café rents rose.\n4;Wages fell.;\n";
    let sheet = sheet(Some("in.csv"), text).unwrap();
    assert_eq!(sheet.checks().map(|(id, _)| id).collect::<Vec<_>>(), ["b0000", "b0003"]);
    let whole = Scripted::default().check(sheet.checks().next().unwrap().1.clone());
    let report = async |id: &str| {
        Ok(check::Report {
            status: if id == "b0000" { Status::Done } else { Status::Running },
            ..whole.clone()
        })
    };
    let back = block_on(sheet.with_results(false, report));
    let lines: Vec<_> = back.lines().collect();
    assert_eq!(lines[0], "\u{feff}ID;Claim;Note;verdict;confidence;cri;badge;reason;sources;error");
    assert!(lines[1].starts_with("'1790000000000000001;Café rents rose.;'=1+1;TRUE;0,"), "{back}");
    assert_eq!(lines[2], "2;;x;;;;;;;`claim` is missing or empty");
    assert!(lines[3].starts_with("3;Café rents rose.;;TRUE;"), "{back}");
    assert_eq!(lines[4], "4;Wages fell.;;;;;;;;Not checked yet.");
}

#[test]
fn a_verdict_that_is_marked_as_wrong_stays_out_of_the_sheet() {
    let cells = |marked_wrong| {
        let record = Record { marked_wrong, ..Record::read(CHECK).unwrap() };
        sheet::results::of(&record.into_standing_report(), b',')
    };
    assert_eq!(
        [&*cells(false)[0], &cells(true)[0], &cells(true)[6]],
        ["TRUE", "", "The verdict was marked as wrong."]
    );
}

#[test]
fn an_estimate_follows_the_readers_own_checks_and_says_what_it_does_not_know() {
    let mut settings = hosted();
    let unknown = Estimate::of(100, &[], &settings, Usage::default());
    assert_eq!((&*unknown.time_words(), unknown.cost), ("Not known yet", None));

    let usage = |seconds: u64| Usage {
        tokens_in: 9_000,
        tokens_out: 1_000,
        milliseconds: seconds * 1_000,
        ..Usage::default()
    };
    (settings.endpoint.prices, settings.cap.cost) = (Some([1.0, 6.0]), Some(2.0));
    let estimate = |spent| {
        Estimate::of(100, &[usage(30), usage(42)], &settings, Usage { cost: Some(spent), ..Usage::default() })
    };
    assert_eq!([estimate(0.0).time_words(), estimate(0.0).cost_words()], ["About 10 minutes", "About $1.50"]);
    assert_eq!([estimate(0.4).over_cap, estimate(0.6).over_cap], [false, true]);

    let local = Estimate::of(
        100,
        &[],
        &Settings {
            endpoint: Endpoint { model: "m".into(), ..Settings::default().endpoint },
            ..Settings::default()
        },
        Usage::default(),
    );
    assert_eq!([local.time_words(), local.cost_words()], ["About 4 hours", "Free"]);
}

#[test]
fn no_key_is_exported_and_none_follows_an_import_to_another_address() {
    let stored = json!(hosted()).to_string();
    let line = stored_line(Kind::Settings, "settings", &stored).unwrap();
    assert!(!line.contains("SECRET") && line.contains("api-version=2"), "{line}");
    assert_eq!(stored_line(Kind::Settings, "settings", &stored[1..]), None);
    let entry = json!({ "source": "https://feed.example/a?Token=SECRET6" }).to_string();
    assert!(!stored_line(Kind::Entry, "a", &entry).unwrap().contains("SECRET"));

    let import = |line: &str| Contents::read(line, 1).unwrap().settings.unwrap().with_keys_of(&hosted());
    assert_eq!(import(&line), hosted());
    let moved = import(&line.replace("llm.example", "elsewhere.example"));
    assert!(!json!(moved.endpoint).to_string().contains("SECRET"));
}

#[test]
fn an_entry_of_a_shared_library_is_still_disputed_after_an_import() {
    let shared = json!({ "revision": 2, "reviewed": false, "disputed": true });
    let entry =
        json!({ "format": 1, "id": "a", "claim": "Rents rose.", "verdict": "TRUE", "shared": shared });
    let line = stored_line(Kind::Entry, "a", &entry.to_string()).unwrap();
    assert_eq!(json!(Contents::read(&line, 1).unwrap().entries[0].shared), shared);
}

#[test]
fn an_import_names_each_bad_line_and_starts_nothing() {
    let changed = |pointer: &str, value: Value| {
        let mut check: Value = serde_json::from_str(CHECK).unwrap();
        *check.pointer_mut(pointer).unwrap() = value;
        stored_line(Kind::Check, "a", &check.to_string()).unwrap()
    };
    let sites = json!(["https://x.com/*", "https://*/*", "<all_urls>"]);
    let lines = [
        changed("/report/status", json!({ "state": "running" })),
        changed("/report/robustness", Value::Null),
        changed("/report/format", 2.into()),
        changed("/id", "../a".into()),
        stored_line(Kind::Check, "a", "{\"format\":1,\n\"id").unwrap(),
        messages::backup::line(Kind::Sites, None, sites),
    ];
    let read = Contents::read(&lines.concat(), 1).unwrap();
    assert_eq!(
        read.checks.iter().map(|(_, check)| &check.report.status).collect::<Vec<_>>(),
        [&Status::Cancelled]
    );
    let wanted =
        ["2: A stored record is damaged", "3: This data comes from a newer", "4: This is not", "5: A stored"];
    assert_eq!(read.outcome.problems.len(), wanted.len());
    assert!(
        read.outcome.problems.iter().zip(wanted).all(|(said, wanted)| said.contains(wanted)),
        "{:?}",
        read.outcome
    );
    assert_eq!(read.outcome.sites, ["https://x.com/*"]);
    assert!(Contents::read("id,claim\n1,Rents rose.", 1).is_err());
}

#[test]
fn a_bug_report_holds_no_key_address_or_text() {
    let (mut settings, mut record) = (hosted(), Record::read(CHECK).unwrap());
    settings.also[0].model = "SECRET1".into();
    let failure = Failure::new(Cause::Setup, "llm.example refused “The Earth” (HTTP 401: SECRET7)");
    record.report.status = Status::Failed { stage: Stage::Judge, failure };
    let report = json!(Diagnostics::of(Some(&settings), &[record.summary()])).to_string();
    assert!(report.contains(r#""stage":"judge","cause":"setup","http_status":401"#), "{report}");
    assert!(["SECRET", "Earth", ".example", "127.0"].iter().all(|word| !report.contains(word)), "{report}");
}

#[test]
fn a_login_is_taken_out_of_an_address_however_it_was_typed() {
    for start in ["", "https://"] {
        let typed = format!("{start}desk:made@up@llm.example:8080/a@b");
        assert_eq!(messages::keys::address_without_key(&typed), format!("{start}llm.example:8080/a@b"));
    }
}
