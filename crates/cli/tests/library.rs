//! The library and matching, with the real embedder and entailment model.
#![allow(clippy::unwrap_used)]

mod common;

use clients::loopback::{Server, response};
use common::{Home, model};
use serde_json::{Value, json};

const CLAIMS: &str = "id,claim,verdict,publisher
bleach,Drinking bleach cures influenza.,Pants on Fire,Example Checks
metal,Some vaccines contain aluminium.,True,Example Checks
war,Ardia invaded Borland in 2022.,,
es,Las vacunas causan autismo.,Falso,Ejemplo
";

fn stocked() -> Home {
    let home = Home::with_models().with("claims.csv", CLAIMS);
    assert_eq!(home.run("library import claims.csv --json").lines()[0]["added"], 4);
    home
}

fn jsonl(rows: impl IntoIterator<Item = Value>) -> String {
    rows.into_iter().map(|row| format!("{row}\n")).collect()
}

#[test]
fn only_a_post_that_asserts_a_claim_gets_its_badge() {
    let cases = [
        ("Influenza can be cured by drinking bleach! https://a.example #health", "bleach", "same", true),
        ("Drinking bleach does not cure influenza.", "bleach", "opposite", false),
        ("Stop repeating the myth that drinking bleach cures influenza.", "bleach", "opposite", false),
        ("Drinking bleach cures influenza?", "bleach", "related", false),
        ("There is aluminium in some vaccines.", "metal", "same", true),
        ("Some vaccines contain aluminium, so they cause autism.", "metal", "same", false),
        ("Some vaccines contain aluminium. They are poisoning our children.", "metal", "same", false),
        ("Some vaccines contain aluminium. #science", "metal", "same", true),
        ("Some vaccines contain aluminium. #VaccinesKill", "metal", "same", false),
        ("Some vaccines contain aluminium ☠", "metal", "same", false),
        ("Borland was invaded by Ardia in 2022.", "war", "same", true),
        ("Borland invaded Ardia in 2022.", "war", "related", false),
        ("Ardia invaded Borland in 2014.", "war", "related", false),
        ("las vacunas causan autismo", "es", "same", true),
        ("Las vacunas no causan autismo.", "es", "unrelated", false),
        ("¿Las vacunas causan autismo?", "es", "unrelated", false),
    ];
    let home = stocked().with("posts.jsonl", jsonl(cases.map(|case| json!({ "text": case.0 }))));
    let lines = home.run("match --file posts.jsonl --json").lines();
    assert_eq!(lines.len(), cases.len());
    for ((text, id, relation, badged), line) in cases.into_iter().zip(lines) {
        let best = &line["matches"][0];
        assert_eq!(
            json!([best["id"], best["relation"], line["badge"].is_object()]),
            json!([id, relation, badged]),
            "{text}"
        );
        assert_eq!(line["matches"].as_array().unwrap().len(), 4);
    }
}

#[test]
fn where_checks_disagree_the_link_leads_to_the_warning() {
    for rows in ["a,Cats purr.,True\nb,Cats purr!,False", "a,Cats purr!,False\nb,Cats purr.,True"] {
        let home = Home::with_models().with("claims.csv", format!("id,claim,verdict\n{rows}\n"));
        assert!(home.run("library import claims.csv").succeeded);
        let said = home.run("match Cats~purr").out;
        assert!(said.contains("disagree. Related: “Cats purr!”"), "{said}");
    }
}

#[test]
fn an_empty_library_matches_nothing_and_spotting_still_works() {
    let posts = "id,text\na,The state closed 312 schools last year.\nb,\nc,\"Good morning, everyone!\"\n";
    let outcome = Home::with_models().with("posts.csv", posts).run("match --file posts.csv --json");
    let lines = outcome.lines();
    assert_eq!(
        json!([lines[0]["checkworthy"], lines[0]["matches"], lines[2]["checkworthy"]]),
        json!([true, [], false])
    );
    assert!(!outcome.succeeded && outcome.err.contains("line 3") && lines[1]["error"].is_string());
}

#[test]
fn pairs_need_no_library() {
    let pairs =
        "text,claim\nJoblessness climbed to four percent.,Unemployment rose to 4%.\nCats purr.,Rents rose.\n";
    let lines = Home::with_models().with("pairs.csv", pairs).run("match --pairs pairs.csv --json").lines();
    assert_eq!(json!([lines[0]["relation"], lines[1]["relation"]]), json!(["same", "unrelated"]));
}

#[test]
fn an_export_is_imported_without_a_model_and_nothing_doubles() {
    let home = stocked();
    assert_eq!(home.run("library import claims.csv --json").lines()[0]["total"], 4);
    assert_eq!(home.run("library search disinfectant for the flu --json").lines()[0]["id"], "bleach");
    let exported = home.run("library export").out;
    let other = Home::new().with("shared.jsonl", &exported);
    let imported = other.run("library import shared.jsonl");
    assert!(imported.succeeded && imported.err.is_empty(), "{}", imported.err);
    assert_eq!(other.run("library export").out, exported);
    assert_eq!(other.run("library remove shared.jsonl --json").lines()[0]["removed"], 4);
}

#[test]
fn a_stored_library_opens_whole_and_keeps_lines_that_it_cannot_read() {
    let stored = include_str!("formats/library-1.jsonl");
    let newer = "{\"format\":2,\"claim\":\"From the future.\"}\n";
    let home = Home::with_models().with("library.jsonl", [stored, newer].concat()).with("claims.csv", CLAIMS);
    let outcome = home.run("library import claims.csv --json");
    assert!(outcome.succeeded && outcome.err.contains("newer Crucible"));
    let saved = std::fs::read_to_string(home.0.path().join("library.jsonl")).unwrap();
    assert!(saved.starts_with(stored) && saved.ends_with(newer), "{saved}");
}

#[test]
fn an_address_is_mirrored() {
    let server = Server::start(|_, earlier| {
        let rows: Vec<_> = CLAIMS.lines().take(if earlier == 0 { 5 } else { 3 }).collect();
        response(200, "", &rows.join("\n"))
    });
    let home = Home::with_models();
    let import = || home.run(&format!("library import {}/claims.csv --json", server.url)).lines().remove(0);
    assert_eq!(import()["total"], 4);
    let again = import();
    assert_eq!(json!([again["removed"], again["total"]]), json!([2, 2]));
}

#[test]
fn a_published_fact_check_of_the_same_claim_is_the_expert_signal() {
    let (home, server) = (stocked(), model());
    let signal = |claim: &str| {
        let line = home.ask(&server, &format!("check {claim} --json --report")).lines().remove(0);
        json!([line["report"]["robustness"]["d_source"], line["report"]["robustness"]["d"] == 0.05])
    };
    assert_eq!(signal("Influenza~is~cured~by~drinking~bleach."), json!(["expert", true]));
    assert_eq!(signal("Drinking~bleach~does~not~cure~influenza."), json!(["judge", false]));
}

#[test]
fn a_descriptor_runs_a_stock_onnx_file_as_it_is() {
    let mut ours: Value = serde_json::from_str(include_str!("../../../assets/models.json")).unwrap();
    ours["models"]["embedder"]["architecture"].take();
    let reference = include_str!("../../encoder/tests/data/vectors.jsonl").lines().next().unwrap();
    let reference: Value = serde_json::from_str(reference).unwrap();
    let home = Home::with_models()
        .with("models.json", json!({ "models": { "stock": ours["models"]["embedder"] } }).to_string())
        .with("claims.jsonl", jsonl([json!({ "id": "1", "claim": reference["text"] })]));
    assert!(home.run("library import claims.jsonl").succeeded);
    let found: library::Vector =
        serde_json::from_value(home.run("library export").lines()[0]["vector"].take()).unwrap();
    let floats: Vec<f32> = serde_json::from_value(reference["vector"].clone()).unwrap();
    let cosine = found.cosine(&library::Vector::new(&floats));
    assert!(cosine >= 0.9999, "{cosine}");
}
