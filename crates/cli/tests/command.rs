//! The command as a script sees it.
#![allow(clippy::unwrap_used)]

mod common;

use clients::loopback::{Server, completion, response};
use common::{Home, answer, model};
use serde_json::json;

const TABLE_1: &str = "j1,j2,j1_post,j2_post,d,beta,ts\n0.6,0.4,0.62,0.45,0.55,0.1,0.9\n";

#[test]
fn cri_reads_files_as_people_save_them() {
    let utf16: Vec<u8> =
        format!("\u{feff}{}", TABLE_1.replace(',', "\t")).encode_utf16().flat_map(u16::to_le_bytes).collect();
    let object = json!({ "j1": 0.6, "j2": "0.4", "j1_post": 0.62, "j2_post": 0.45, "d": 0.55, "beta": 0.1, "ts": 0.9 });
    for file in [
        TABLE_1.into(),
        format!(
            "\u{feff}sep=;\r\n{}\r\n;;;\r\n",
            TABLE_1.replace(',', ";").replace('.', ",").replace('\n', "\r\n")
        )
        .into(),
        format!("My study\n\n{}", TABLE_1.to_uppercase().replace('_', " ").replace("0.9", "90%")).into(),
        utf16,
        format!("{object}\n\n").into(),
        format!("{:#}", json!([object])).into_bytes(),
    ] {
        let outcome = Home::new().with("in", &file).run("cri in --json");
        assert!(outcome.succeeded, "{}", outcome.err);
        assert!((outcome.lines()[0]["cri"].as_f64().unwrap() - 0.820978).abs() < 1e-6);
    }
}

#[test]
fn cri_names_a_bad_field_and_goes_on() {
    let game = r#""a":0.7,"b":0.3,"tie1":0.7,"tie2":0.25,"trust1":0.4,"d":0.55,"beta":0.7,"ts":0.8"#;
    let file = format!("{{{game}}}\n{{{game},\"trust2\":\"NaN\"}}\n{{broken\n{{{game},\"trust2\":0.5}}\n");
    let outcome = Home::new().with("in", file).run("cri in --json --as-printed");
    let lines = outcome.lines();
    assert!(
        !outcome.succeeded
            && outcome.err.contains("line 1: `trust2` is missing")
            && outcome.err.contains("line 2: `trust2` is NaN")
    );
    assert!(lines[2]["error"].is_string() && (lines[3]["cri"].as_f64().unwrap() - 0.914643).abs() < 1e-6);
}

#[test]
fn each_scope_gives_its_own_fields() {
    let (server, home) =
        (model(), Home::new().with("in", r#"{"id": 7, "claim": "Rents rose.", "expert": 0.9}"#));
    let line = |flags: &str| home.ask(&server, &format!("check --file in --json{flags}")).lines().remove(0);
    let whole = line(" --camps left-right");
    assert_eq!(
        (&whole["id"], &whole["verdict"], &whole["badge"]["hollow"]),
        (&json!(7), &json!("TRUE"), &json!(true))
    );
    assert!(
        whole["cri"].is_f64() && whole["camps"][0]["id"] == "left" && whole["camps"][1]["baseline"].is_f64()
    );
    let (debate, reframing, baseline) =
        (line(" --only debate"), line(" --only reframing"), line(" --only baseline"));
    assert!(debate["cri"].is_null() && debate["verdict"] == "TRUE");
    assert!(reframing["verdict"].is_null() && reframing["cri"].is_f64());
    assert!(
        baseline["cri"].is_null() && baseline["verdict"].is_null() && baseline["camps"][1]["id"] == "right"
    );
    assert!(
        home.ask(&server, "check Drinking~bleach~is~good.")
            .out
            .contains("[red, no verified source] False · CRI")
    );
}

#[test]
fn a_batch_fails_loudly_and_resumes_where_it_stopped() {
    let broken = std::sync::atomic::AtomicUsize::new(2);
    let server = Server::start(move |heard, _| {
        let breaks = heard.prompt().contains("Wages") && heard.prompt().contains("You are the Destructor");
        let take = || {
            broken
                .fetch_update(std::sync::atomic::Ordering::SeqCst, std::sync::atomic::Ordering::SeqCst, |n| {
                    n.checked_sub(1)
                })
                .is_ok()
        };
        if breaks && take() { completion("It is", "length") } else { answer(heard) }
    });
    let home = Home::new().with("in", "id,claim\na,Rents rose.\nb,Wages fell.\n");
    let first = home.ask(&server, "check --file in --json --only debate");
    assert!(!first.succeeded && first.err.contains("line 3: m was cut off"));
    assert!(first.lines()[0]["verdict"] == "TRUE" && first.lines()[1].get("verdict").is_none());

    let calls = server.heard().len();
    assert!(home.ask(&server, "check --file in --json --only debate").succeeded);
    let again = &server.heard()[calls..];
    assert!(
        again[0].prompt().contains("You are the Destructor")
            && again.iter().all(|heard| heard.prompt().contains("Wages"))
    );
}

#[test]
fn a_batch_in_plain_text_names_its_rows() {
    let home = Home::new().with("in", "id,claim\na7,Rents rose.\n,Wages fell.\n");
    let out = home.ask(&model(), "check --file in --only debate").out;
    assert!(out.starts_with("== Row a7\nClaim: Rents") && out.contains("== Row 3\nClaim: Wages"), "{out}");
}

#[test]
fn a_sheet_comes_back_with_its_own_columns_and_no_formula() {
    let home = Home::new()
        .with("in", "ID;Claim;Verdict\r\n0012;Café rents rose.;mine\r\n1790000000000000001;Tea.\r\n");
    let out = home.ask(&model(), "check --file in --csv --only debate").out;
    assert!(
        out.starts_with(
            "\u{feff}ID;Claim;Verdict;crucible_verdict;confidence;cri;badge;reason;sources;error\n"
        ),
        "{out}"
    );
    assert!(out.contains("0012;Café rents rose.;mine;TRUE;") && out.contains(";'=That much"), "{out}");
    assert!(out.contains("\n1790000000000000001;Tea.;;TRUE;"), "{out}");
}

#[test]
fn the_example_settings_are_read() {
    let home = Home::new().with("settings.toml", include_str!("../../../assets/settings-example.toml"));
    let outcome = home.run("camps");
    assert!(outcome.succeeded, "{}", outcome.err);
}

#[test]
fn a_saved_key_goes_only_to_its_own_endpoint_and_is_never_printed() {
    let (own, other) = (Server::replying(&[response(401, "", "bad key sk-saved-secret")]), model());
    let settings = include_str!("formats/settings-1.toml").replace("ENDPOINT", &own.url);
    let home = Home::new().with("settings.toml", &settings);
    let refused = home.run("check Rents~rose. --json --no-search");
    assert!(
        own.heard()[0].headers.contains("sk-saved-secret") && own.heard()[0].body["model"] == "saved-model"
    );
    assert!(
        refused.err.contains("did not accept the key") && !(refused.out + &refused.err).contains("sk-saved")
    );
    assert!(
        home.ask(&other, "check Rents~rose. --only baseline").succeeded
            && !other.heard()[0].headers.contains("authorization")
    );

    let damaged = Home::new().with("settings.toml", settings.replace("secret\"", "secret")).run("camps");
    assert!(damaged.err.contains("line 8") && !damaged.err.contains("sk-saved"), "{}", damaged.err);
    assert!(damaged.err.contains("expected a quotation mark"), "{}", damaged.err);
}

#[test]
fn an_evaluation_scores_fits_and_resumes() {
    let rows: String = (0..6).map(|n| format!("Water is wet {n}.,true\nDrink bleach {n}.,FALSE\n")).collect();
    let (server, home) = (model(), Home::new().with("in", format!("claim,label\n{rows}")));
    let first = home.ask(&server, "eval verdicts in --json --fit").lines().remove(0);
    assert_eq!(
        (&first["debate"]["accuracy"], &first["always_false"]["accuracy"], &first["calibrated"]),
        (&json!(1.0), &json!(0.5), &json!(false))
    );
    let calls = server.heard().len();
    assert_eq!(home.ask(&server, "eval verdicts in --json").lines()[0]["calibrated"], true);
    assert_eq!(server.heard().len(), calls);
}

#[test]
fn the_camps_are_compared_audited_and_ablated() {
    let rows = "claim,gap,label,expert,left,right\nTrade unions help.,0.4,divisive,0.6\nWater is wet.,0,shared,0.9\nIce is cold.,0.02,shared,0.9\n";
    let (server, home) = (
        model(),
        Home::new()
            .with("in", rows)
            .with("pairs", "left,right\nWater is wet.,Ice is cold.\nWater is wet.,Drink bleach.\n"),
    );
    let summary = |arguments: &str| home.ask(&server, &format!("eval {arguments} --json")).lines().remove(0);
    assert!(summary("camps in")["r"].as_f64().unwrap() > 0.99);
    let divides = summary("divides in");
    assert_eq!((&divides["gap_auc"], &divides["speaker_effects_within_a_camp"]), (&json!(1.0), &json!(0)));
    assert!(summary("ablation in")["no_calibration"]["mean_change"].as_f64().unwrap() > 0.0);
    assert_eq!(summary("mirror pairs")["same_verdict"], 1);
}

#[test]
fn a_columns_dates_are_read_only_if_their_order_is_certain() {
    let check = |rows: &str| {
        Home::new()
            .with("in", format!("```\nclaim,date\n{rows}```\n"))
            .run("check --file in --json --report --only evidence --no-search")
    };
    let certain = check("Rents rose.,04/03/2020\nWages fell.,25/12/2021\n").lines();
    assert_eq!((certain.len(), &certain[0]["report"]["request"]["post"]["date"]), (2, &json!("2020-03-04")));
    assert!(
        check("Rents rose.,04/03/2020\n")
            .err
            .contains("line 3: `date` is \"04/03/2020\". Write it as YYYY-MM-DD")
    );
}
