//! Figures from the ACRD paper's tables and from Shrout and Fleiss (1979).
#![allow(clippy::unwrap_used)]

use acrd::{Form, Game, Judgments, icc, temporal_stability, trust};
use serde_json::Value;

#[test]
fn every_vector_reproduces() {
    let rows: Vec<Value> =
        include_str!("data/vectors.jsonl").lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(rows.len(), 16);
    for row in rows {
        let get = |field: &str| row["input"][field].as_f64().unwrap();
        let (before, after) = if row["input"]["a"].is_null() {
            ([get("j1"), get("j2")], [get("j1_post"), get("j2_post")])
        } else {
            let game = Game::new(get("a"), get("b"), get("tie1"), get("tie2")).unwrap();
            let form = if row["as_printed"] == true { Form::AsPrinted } else { Form::Derived };
            let beliefs = game.beliefs(get("trust1"), get("trust2"), get("d")).unwrap();
            (game.priors(), game.equilibrium(beliefs, form).unwrap())
        };
        let index = Judgments { before, after, d: get("d"), beta: get("beta"), stability: get("ts") }.index();
        let mut got = serde_json::to_value(index.unwrap()).unwrap();
        got["j1_post"] = after[0].into();
        got["j2_post"] = after[1].into();
        for (field, expected) in row["expected"].as_object().unwrap() {
            let error = (got[field].as_f64().unwrap() - expected.as_f64().unwrap()).abs();
            assert!(error < 1e-6, "{}: {field}", row["name"]);
        }
    }
}

#[test]
fn the_icc_example_reproduces() {
    let example: Value = serde_json::from_str(include_str!("data/icc.json")).unwrap();
    let table: Vec<Vec<f64>> = serde_json::from_value(example["ratings_targets_by_judges"].clone()).unwrap();
    let got = icc(&table).unwrap();
    for case in 0..3 {
        for (unit, value) in [("1", got.single[case]), ("k", got.average[case])] {
            let name = format!("ICC({},{unit})", case + 1);
            assert!((value - example["recomputed"][&name].as_f64().unwrap()).abs() < 1e-6, "{name}");
            assert!((value - example["published"][&name].as_f64().unwrap()).abs() < 0.005, "{name}");
        }
    }
}

#[test]
fn tables_without_an_icc_are_refused() {
    assert!(icc(&[]).is_err());
    assert!(icc(&[vec![1.0, 2.0], vec![1.0]]).is_err());
    assert!(icc(&[vec![1.0, 1.0], vec![1.0, 1.0]]).is_err());
    assert!(icc(&[vec![1.0, f64::NAN], vec![2.0, 3.0]]).is_err());
}

#[test]
fn moving_away_from_the_expert_earns_nothing_in_a_check() {
    for (d, before, observed, printed, checked) in [
        (0.95, [0.9, 0.8], [0.2, 0.2], 1.0, 0.625),
        (0.95, [0.9, 0.85], [0.9, 0.1], 0.868, 0.740),
        (0.95, [0.9, 0.5], [0.9, 0.5], 0.851, 0.851),
        (0.2, [0.6, 0.55], [0.6, 0.55], 0.820, 0.820),
    ] {
        let game = Game::new(0.7, 0.3, before[0], 1.0 - before[1]).unwrap();
        let after = game.equilibrium(observed, Form::Derived).unwrap();
        let judgments = Judgments { before, after, d, beta: 0.5, stability: 1.0 };
        assert!((judgments.index().unwrap().cri - printed).abs() < 6e-4);
        assert!((judgments.index_given(observed).unwrap().cri - checked).abs() < 6e-4);
    }
}

#[test]
fn errors_name_the_field() {
    let fine = Judgments { before: [0.5; 2], after: [0.5; 2], d: 0.5, beta: 0.5, stability: 1.0 };
    let message = |judgments: Judgments| judgments.index().unwrap_err().to_string();
    assert!(message(Judgments { d: f64::NAN, ..fine }).contains("`d` is NaN"));
    assert!(message(Judgments { after: [0.5, 1.2], ..fine }).contains("`j2_post` is 1.2"));
    assert!(message(Judgments { stability: -0.1, ..fine }).contains("`ts`"));
    assert!(Game::new(0.7, 0.3, 0.5, f64::INFINITY).unwrap_err().to_string().contains("`tie2`"));
}

#[test]
fn stability_needs_two_trials() {
    assert_eq!(temporal_stability(&[vec![0.4], vec![0.9]]), Ok(None));
    assert_eq!(temporal_stability(&[vec![0.5, 0.5], vec![1.0, 1.0]]), Ok(Some(1.0)));
    let stability = temporal_stability(&[vec![0.4, 0.5, 0.6], vec![0.7, 0.8, 0.9]]).unwrap().unwrap();
    assert!((stability - 0.8).abs() < 1e-9);
}

#[test]
fn trust_inverts_the_posterior() {
    assert!((trust(0.7, 0.64, 0.55).unwrap() - 0.4).abs() < 1e-9);
    assert_eq!(trust(0.7, 0.9, 0.55), Some(0.0));
    assert_eq!(trust(0.55, 0.6, 0.55), None);
}
