#![allow(clippy::unwrap_used)]

use analysis::{Dataset, Options, Reader, Scale, analyze, sheet, simulate};
use serde_json::{Value, json};
use study::Study;

const LAB: &str = include_str!("../../study/tests/formats/lab-1.toml");
const FIELD: &str = include_str!("../../study/tests/formats/field-1.toml");

fn quick() -> Options {
    Options { resamples: 200, by: Vec::new(), ..Options::default() }
}

fn run(text: &str, options: &Options) -> anyhow::Result<Value> {
    let mut reader =
        Reader { data: Dataset::default(), scale: Scale::UNIT, traits: vec!["camp".into(), "age".into()] };
    reader.ratings("ratings.csv", text)?;
    Ok(analyze(&reader.data, options)?.json())
}

#[track_caller]
fn assert_near(got: &Value, wanted: f64, tolerance: f64) {
    assert!(got.as_f64().is_some_and(|got| (got - wanted).abs() <= tolerance), "{got} is not {wanted}");
}

/// Each row is a participant's ratings of a true and a false claim: before, after and later.
fn worked_example() -> String {
    let people = [("a", "L", [0.8, 0.2, 0.9, 0.1, 0.9, 0.2]), ("b", "R", [0.4, 0.6, 0.7, 0.7, 0.5, 0.6])];
    let mut text =
        "participant,arm,camp,claim,rating,expert,phase,wave,latency_ms\nc,x,L,t,0.1,1,pre,0,\n".to_owned();
    for (id, camp, ratings) in people {
        for (at, rating) in ratings.iter().enumerate() {
            let (claim, stage) = (["t", "f"][at % 2], ["pre,0", "post,0", "follow_up,2 weeks"][at / 2]);
            text +=
                &format!("{id},x,{camp},{claim},{rating},{},{stage},{}\n", 1 - at % 2, [400, 2_500][at % 2]);
        }
    }
    text
}

#[test]
fn each_measure_matches_a_worked_example() {
    let results = run(&worked_example(), &quick()).unwrap();
    let arm = &results["arms"]["x"];
    let by_hand = [
        ("discernment", 0.4),
        ("discernment_change", 0.2),
        ("belief_change", 0.1),
        ("toward_expert", 0.1),
        ("backfire", 0.25),
        ("persistence", 0.05),
        ("camp_gap", 0.4),
        ("convergence", 0.0),
        ("latency", 1_000.0),
        ("attrition", 1.0 / 3.0),
        // The claims' means are 0.8, 0.7 and 0.4, 0.4: mean squares of 0.1225, 0.0025 and 0.0025.
        ("icc", 0.96),
    ];
    by_hand.into_iter().for_each(|(name, wanted)| assert_near(&arm[name], wanted, 1e-6));
    assert_near(&arm["waves"]["2 weeks"]["discernment"], 0.3, 1e-9);
    // The true claim: agreement 0.8, alignment 0.8, alpha 0.7 / 1.8, and moves of 0.1 and 0.3.
    let updating = (0.7 / 1.8 * 0.1 + 1.1 / 1.8 * 0.3) * (1.0 - 0.2 / 1.4);
    assert_near(&results["claims"][1]["cri"], (0.8 + updating) * 0.96, 1e-6);
    // The false one: camp 1 is R, whose move away from the experts earns nothing.
    assert_near(&results["claims"][0]["cri_ceiling"], 0.5 + 0.7 / 1.8 * 0.1 * (1.0 - 0.6 / 1.4), 1e-6);
    assert!(
        arm["intervals"]["discernment"].is_null()
            && arm["reasons"]["discernment"].as_str().unwrap().contains("too few")
    );
}

fn one_round(copies: usize) -> String {
    let row = |(person, claim): (usize, usize)| {
        let rating = if claim % 2 == 0 { person as f64 / 19.0 } else { 0.0 };
        format!(
            "p{person},x,{},c{claim},{rating},{}\n",
            if person < 15 { "young" } else { "old" },
            1 - claim % 2
        )
    };
    let rows = (0..20).flat_map(|person| (0..2 * copies).map(move |claim| (person, claim)));
    format!("participant,arm,age,claim,rating,expert\n{}", rows.map(row).collect::<String>())
}

#[test]
fn intervals_follow_participants_and_what_is_missing_says_why() {
    let options = Options { resamples: 4_000, ..quick() };
    let [few, many] = [1, 25].map(|copies| run(&one_round(copies), &options).unwrap()["arms"]["x"].clone());
    // Student's interval for the 20 participants' own scores: 0.5 ± 2.093 × 0.3114 / √20.
    assert_near(&few["intervals"]["discernment"][1], 0.6457, 0.005);
    assert_eq!(few["intervals"]["discernment"], many["intervals"]["discernment"]);
    for name in [
        "belief_change",
        "convergence",
        "backfire",
        "persistence",
        "latency",
        "attrition",
        "cri",
        "icc",
        "like_rate",
    ] {
        assert!(
            few[name].is_null() && few["reasons"][name].as_str().unwrap().starts_with("It needs"),
            "{name}"
        );
    }
}

#[test]
fn weights_bring_an_arm_to_the_populations_shares() {
    let targets = |other: &str| [("age".into(), [("young".into(), 0.5), (other.into(), 0.5)].into())].into();
    let weighted =
        |other| run(&one_round(1), &Options { weighted: true, targets: targets(other), ..quick() });
    assert_near(&weighted("old").unwrap()["arms"]["x"]["discernment"], (7.0 + 17.0) / 2.0 / 19.0, 1e-9);
    assert!(weighted("ancient").unwrap_err().to_string().contains("Nobody"));
}

#[test]
fn the_order_of_rows_changes_nothing_and_bad_rows_are_named() {
    for text in [worked_example(), one_round(3)] {
        let mut lines: Vec<_> = text.lines().collect();
        lines[1..].reverse();
        assert_eq!(
            run(&lines.join("\n").replace(',', ";").replace('.', ","), &quick()).unwrap(),
            run(&text, &quick()).unwrap()
        );
    }
    for typed in ["2.500", "\"2,500\"", "2 500"] {
        assert_near(
            &run(&worked_example().replace("2500", typed), &quick()).unwrap()["arms"]["x"]["latency"],
            1_000.0,
            1e-6,
        );
    }
    let bad_rows = [
        ("a,x,L,t,7,1,pre,0,", "--scale 1-7"),
        ("a,x,L,t,inf,1,pre,0,", "outside"),
        ("a,y,L,t,1,1,pre,0,", "in both"),
        ("a,x,R,t,1,1,pre,0,", "`camp`"),
        ("a,x,L,t,1,0,pre,0,", "`expert`"),
        ("a,x,L,t,1,1,later,0,", "`phase`"),
        ("1.79E+18,x,L,t,1,1,pre,0,", "rounded"),
    ];
    for (row, says) in bad_rows {
        let error = run(&(worked_example() + row), &quick()).unwrap_err().to_string();
        assert!(error.contains("line 15") && error.contains(says), "{error}");
    }
    let unclear = worked_example()
        .replace("follow_up,2 weeks", "post,autumn")
        .replace(",0,4", ",spring,4")
        .replace(",0,2", ",spring,2");
    assert!(
        run(&unclear.replace("pre,spring", "pre,0"), &quick()).unwrap_err().to_string().contains("--waves")
    );
}

fn simulated(study: &Study, participants: usize, effect: f64, seed: u64) -> Value {
    let mut data = Dataset::of(study);
    for record in simulate::participants(study, participants, effect, seed) {
        data.add(study, &record, study.closes()).unwrap();
    }
    analyze(&data, &Options { resamples: 100, by: Vec::new(), ..Options::of(study) }).unwrap().json()
}

fn contrasts<'a>(results: &'a Value, measure: &str) -> Vec<&'a Value> {
    let all = results["contrasts"].as_array().unwrap().iter();
    all.filter(|contrast| contrast["measure"] == measure && contrast["wave"].is_null()).collect()
}

#[test]
fn a_planted_effect_is_recovered_in_the_lab_and_in_the_field() {
    for (source, measure, wanted) in [(LAB, "discernment", 0.2), (FIELD, "share_rate_false", -0.2)] {
        let results = simulated(&Study::parse(source).unwrap(), 600, 0.2, 1);
        let [first, second, between] = contrasts(&results, measure)[..] else { panic!() };
        for treated in [first, second] {
            assert_near(&treated["estimate"], wanted, 0.05);
            assert!(treated["versus"] == "control" && treated["p_adjusted"].as_f64().unwrap() < 0.001);
        }
        assert_near(&between["estimate"], 0.0, 0.05);
    }
}

/// `NULL_STUDIES=2000` and `--nocapture` measure the rates closely.
#[test]
fn studies_without_an_effect_find_one_no_more_than_chance_allows() {
    let mut study = Study::parse(LAB).unwrap();
    study.arms.remove(0);
    study.waves.truncate(1);
    study.claims.truncate(4);
    let runs: u64 = std::env::var("NULL_STUDIES").map_or(200, |runs| runs.parse().unwrap());
    let all: Vec<_> = (0..runs).map(|seed| simulated(&study, 40, 0.0, seed)).collect();
    for measure in
        ["discernment", "belief_change", "toward_expert", "backfire", "convergence", "cri_ceiling", "latency"]
    {
        let tests: Vec<_> =
            all.iter().filter_map(|results| contrasts(results, measure).first()?["p"].as_f64()).collect();
        let (count, found) = (tests.len() as f64, tests.iter().filter(|p| **p < 0.05).count() as f64);
        println!("{measure}: {found} of {count}");
        assert!(
            count > 0.6 * runs as f64 && found <= 0.05 * count + 3.0 * (0.0475 * count).sqrt(),
            "{measure}"
        );
        assert!(found > 0.0 || measure != "discernment");
    }
}

#[test]
fn no_cell_is_run_rounded_or_taken_for_a_date() {
    let cell = |value: Value| sheet::rows(&["a", "b"], [json!({ "a": value, "b": 1 })]).replace(",1\n", "");
    for text in [
        "=1+1",
        "＝1+1",
        "\u{feff}＠x",
        "+1",
        "-1",
        "@x",
        " =x",
        "1790000000000000001",
        "007",
        "12e345",
        "1-2",
        "MAR1",
        "NA",
        "'quoted",
    ] {
        assert_eq!(cell(text.into()), format!("'{text}"));
    }
    for text in ["p_0a1", "12", "Café", "2030-01-02T12:00:00Z", "market"] {
        assert_eq!(cell(text.into()), text);
    }
    assert_eq!(cell(json!(-0.5)), "-0.5");
}

#[test]
fn between_2_and_8_percent_of_200_studies_without_an_effect_find_one() {
    let mut study = Study::parse(LAB).unwrap();
    study.waves.truncate(1);
    let is_significant = |seed: &u64| {
        let results = simulated(&study, 90, 0.0, *seed);
        contrasts(&results, &study.primary)
            .iter()
            .any(|contrast| contrast["p_adjusted"].as_f64().unwrap() < 0.05)
    };
    let runs: u64 = std::env::var("NULL_STUDIES").map_or(200, |runs| runs.parse().unwrap());
    let found = (0..runs).filter(is_significant).count() as u64;
    println!("{found} of {runs}");
    assert!((2 * runs..=8 * runs).contains(&(100 * found)), "{found}");
}

#[test]
fn other_trials_and_missing_camps_are_set_aside_and_counted() {
    let clean = run(&worked_example(), &quick()).unwrap();
    let trials = worked_example().replace("latency_ms\n", "latency_ms,trial_type\n")
        + "a,x,L,,,,,,,instructions\na,x,L,null,null,,,,null,fixation\n,,,,f,,,,,keyboard\nb,x,R,,,\n";
    let results = run(&trials, &quick()).unwrap();
    assert_eq!(results["arms"], clean["arms"]);
    assert!(results["notes"].to_string().contains("set aside: 4"));
    assert!(
        run(&(worked_example() + "a,x,L,,1,1,pre,0,"), &quick()).unwrap_err().to_string().contains("`claim`")
    );
    for missing in [".", "null", "NaN", "#N/A", ".a", "undefined"] {
        let rows: String = (0..4).map(|person| format!("m{person},x,{missing},t,0.5,1,post,0,\n")).collect();
        let results = run(&(worked_example() + &rows), &quick()).unwrap();
        assert_eq!(
            (&results["camps"], &results["participants"]),
            (&json!(["L", "R"]), &json!(7)),
            "{missing}"
        );
        assert!(results["notes"].to_string().contains("in no camp: 4"));
    }
}

#[test]
fn a_pilots_sample_size_has_the_power_that_it_promises() {
    let mut study = Study::parse(FIELD).unwrap();
    study.arms.remove(0);
    let mut data = Dataset::of(&study);
    simulate::participants(&study, 400, 0.0, 1)
        .for_each(|record| data.add(&study, &record, study.closes()).unwrap());
    // The invented participants browse for ten days, and 40% of their 4.5 posts a day match.
    let pilot = analysis::pilot::Pilot::of(&data, &study, Some(10)).unwrap();
    assert_near(&json!(pilot.eligible_posts_a_day), 1.8, 0.1);
    let size = &pilot.sample_sizes[2];
    let is_found = |seed: &u64| {
        let results = simulated(&study, size.total as usize, size.reduction * pilot.rate.unwrap(), *seed);
        contrasts(&results, &study.primary)[0]["p"].as_f64().unwrap() < 0.05
    };
    let found = (0..50).filter(is_found).count();
    println!("{found} of 50, with {size:?}");
    assert!((33..=47).contains(&found), "{found}");
}
