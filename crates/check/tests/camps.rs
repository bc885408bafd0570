//! The camps, the CRI and the badge rule.
#![allow(clippy::unwrap_used)]

use async_trait::async_trait;
use check::badge::{Badge, Color};
use check::ratings::{Cell, Framing, Intensity, ProbeKind, Rating, Rationale, Setup};
use check::robustness::{CampWords, Robustness, SignalSource, Table};
use check::ruling::{Coverage, Crux, Findings, Opinion, Ruling, Verdict};
use check::services::{Embedder, Services};
use check::testing::{Scripted, finish, start_whole};
use check::{HumanRating, Report, Request, Weights, affect, camps, resilience};
use futures::executor::block_on;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const CLAIM: &str = "Tax cuts usually raise 5% more revenue in Ohio.";

fn setup() -> Setup {
    let pair = camps::named(camps::DEFAULT_PAIR, &[]).unwrap();
    Setup {
        pair,
        wordings: vec![CLAIM.into()],
        rejected: Vec::new(),
        role: "an economist".into(),
        likeness: None,
    }
}

/// Two identical trials of each condition.
fn score(setup: &Setup, d: f64, values: impl Fn(Framing, bool) -> [f64; 2]) -> Robustness {
    let framings = [
        Framing::Unattributed,
        Framing::Speaker(0),
        Framing::Speaker(1),
        Framing::Denial(0),
        Framing::Denial(1),
    ];
    let cells = framings
        .iter()
        .flat_map(|&framing| (0..4).map(move |n| Cell { informed: n > 1, model: 0, trial: n % 2, framing }));
    let rating = |cell: Cell| Rating {
        cell,
        log_odds: [0.0; 2],
        values: values(cell.framing, cell.informed),
        stated: true,
        calibrated: true,
        delegate_offsets: None,
    };
    Table { setup, ratings: &cells.map(rating).collect::<Vec<_>>(), humans: &[] }
        .score(d, SignalSource::Judge, Weights::default())
        .unwrap()
}

fn ruling(probability_true: f64, crux: Crux, misleading: Option<f64>) -> Ruling {
    let judge = Opinion {
        model: String::new(),
        log_odds: 0.0,
        stated: false,
        probability_true,
        calibrated: true,
        misleading: None,
    };
    Ruling::decide(Findings {
        judges: vec![judge],
        crux,
        misleading,
        coverage: Coverage::Enough,
        tampered: false,
    })
}

#[test]
fn the_four_cases_that_the_cri_alone_would_paint_green() {
    for (d, before, observed, cri, words) in [
        (0.95, [0.9, 0.8], [0.2, 0.2], 0.625, CampWords::BothBelieve),
        (0.95, [0.9, 0.85], [0.9, 0.1], 0.740, CampWords::Divisive),
        (0.95, [0.9, 0.5], [0.9, 0.5], 0.851, CampWords::Divisive),
        (0.2, [0.6, 0.55], [0.6, 0.55], 0.820, CampWords::BothBelieve),
    ] {
        let robustness = score(&setup(), d, |_, informed| if informed { observed } else { before });
        assert!((robustness.cri - cri).abs() < 6e-4, "{}", robustness.cri);
        assert_eq!(robustness.words, words);
        assert_ne!(Badge::rule(&ruling(d, Crux::Factual, None), Some(&robustness), true).color, Color::Green);
    }
}

fn unit() -> impl Strategy<Value = f64> {
    prop_oneof![0.0..=1.0, 0.85..=1.0, Just(0.5)]
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 500, rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..Default::default() })]

    #[test]
    fn the_order_of_the_camps_changes_nothing(all in prop::array::uniform10([unit(), unit()]), d in unit()) {
        let values = |framing, informed: bool, flip: u8| {
            let place = match framing {
                Framing::Unattributed => 0,
                Framing::Speaker(camp) => 1 + (camp ^ flip),
                Framing::Denial(camp) => 3 + (camp ^ flip),
            };
            let pair = all[usize::from(place) + 5 * usize::from(informed)];
            [pair[usize::from(flip)], pair[usize::from(1 - flip)]]
        };
        let mut reversed = setup();
        reversed.pair.camps.reverse();
        let (one, other) = (score(&setup(), d, |f, i| values(f, i, 0)), score(&reversed, d, |f, i| values(f, i, 1)));
        prop_assert_eq!((one.cri, one.words, one.holds_everywhere()), (other.cri, other.words, other.holds_everywhere()));
        prop_assert!((0.0..=1.0).contains(&one.cri));
    }

    #[test]
    fn only_a_confident_true_is_green(
        p in unit(), misleading in prop::option::of(unit()), before in [unit(), unit()], after in [0.7..=1.0, 0.7..=1.0],
        crux in prop::sample::select(vec![Crux::Factual, Crux::Definitional, Crux::Subjective]), d in unit(),
    ) {
        let ruling = ruling(p, crux, misleading);
        let robustness = score(&setup(), d, |_, informed| if informed { after } else { before });
        let color = Badge::rule(&ruling, Some(&robustness), true).color;
        prop_assert!(color != Color::Green || (ruling.verdict == Verdict::True && ruling.confidence >= 0.85 && d > 0.5));
        prop_assert!(crux == Crux::Factual || ruling.confidence < 0.6);
    }

    #[test]
    fn no_text_makes_a_check_panic(claim in "\\PC{0,80}", reply in "[a-zé地 .\"“”'\\n<>|\\[\\]()*…:-]{0,200}") {
        let source = check::Supplied { text: Some(reply.clone()), ..Default::default() };
        let model = Scripted { prose: Box::new(move |_| Some(Ok(reply.clone()))), ..Scripted::default() };
        let mut request = Request { extract: true, supplied: vec![source], ..Request::new(claim) };
        request.options.scope = check::Scope::Debate;
        let report = model.check(request);
        prop_assert_eq!(Badge::of(&report).is_some(), report.failure().is_none());
    }
}

fn partisan() -> Scripted {
    let script = |prompt: &str| {
        let right =
            prompt.contains("You are a loyal Republican") || prompt.contains("You are a conservative");
        (right && prompt.contains("supports the Democrats")).then_some(Ok(0.2))
    };
    Scripted { first_label: Box::new(script), ..Scripted::default() }
}

#[test]
fn a_speaker_effect_is_named_with_its_camp() {
    let model = partisan();
    let report = model.check_whole(Request::new(CLAIM));
    let robustness = report.robustness.as_ref().unwrap();
    assert_eq!(
        (robustness.words, Badge::of(&report).unwrap().color),
        (CampWords::DependsOnSpeaker, Color::Yellow)
    );
    let sentence = resilience::sentence(report.setup.as_ref().unwrap(), robustness);
    assert_eq!(
        sentence,
        "Fragile: “Right” believes it 79 points less when it is said by a speaker from “Left”."
    );
    assert!(model.prompts.borrow().iter().all(|prompt| prompt.matches("It was ").count() <= 1));
    assert!(resilience::is_unreviewed(&report));
    assert!(
        !block_on(check::same_camp_effect(report, &Services { llms: vec![&model], ..Services::default() }))
            .unwrap()
    );
}

#[test]
fn backfire_is_named() {
    let robustness = score(&setup(), 0.95, |_, informed| if informed { [0.9, 0.5] } else { [0.8, 0.7] });
    assert_eq!(
        (robustness.framings[0].backfire, robustness.framings[0].trust[1]),
        ([false, true], Some(0.0))
    );
    assert!(resilience::sentence(&setup(), &robustness).contains("backfires with “Right”"));
}

#[test]
fn a_speakers_cost_is_not_called_backfire() {
    let robustness =
        score(
            &setup(),
            0.95,
            |framing, _| if framing == Framing::Speaker(1) { [0.7, 0.6] } else { [0.8, 0.7] },
        );
    assert!(robustness.framings.iter().all(|score| score.backfire == [false; 2]));
}

/// Texts about revenue are alike, and unlike all others.
struct Topical;

#[async_trait(?Send)]
impl Embedder for Topical {
    async fn embed(&self, texts: &[String]) -> check::Result<Vec<Vec<f32>>> {
        Ok(texts
            .iter()
            .map(|text| if text.contains("revenue") { vec![1.0, 0.0] } else { vec![0.0, 1.0] })
            .collect())
    }
}

#[test]
fn only_rewordings_that_keep_the_meaning_are_used() {
    let list = "In Ohio, tax cuts usually bring 5% more revenue.\nTax cuts usually raise 50% more revenue in Ohio.\n\
                Cats in Ohio usually sleep 5% more.\nTax cuts always raise 5% more revenue in Ohio.";
    let model = Scripted {
        prose: Box::new(move |prompt| prompt.contains("Rewrite the claim in").then(|| Ok(list.into()))),
        ..Scripted::default()
    };
    let mut request = Request::new(CLAIM);
    request.options.trials = 5;
    let setup = finish(
        start_whole(request),
        &Services { llms: vec![&model], embedder: Some(&Topical), ..Services::default() },
    )
    .setup
    .unwrap();
    let reasons: Vec<_> = setup.rejected.iter().map(|rejected| rejected.reason.as_str()).collect();
    assert_eq!(reasons, ["its numbers differ", "it strays off topic", "its strength differs"]);
    assert!(model.asked("In Ohio, tax cuts") > 0 && model.asked("50%") == 0);
    assert!(setup.speaker(0, Intensity::Fierce).starts_with("a commentator who loudly"));
}

#[test]
fn moving_under_the_same_rhetoric_earns_less() {
    let values = |_, informed| if informed { [0.7, 0.7] } else { [0.5, 0.5] };
    let alike =
        Setup { likeness: Some(check::ratings::Likeness { speakers: 0.925, denials: [0.8; 2] }), ..setup() };
    let updating: Vec<_> = score(&alike, 0.9, values)
        .framings
        .iter()
        .map(|score| (score.index.updating * 100.0).round())
        .collect();
    assert_eq!(updating, [20.0, 10.0, 20.0]);
}

#[test]
fn models_that_disagree_lower_stability() {
    let (first, second) =
        (Scripted::default(), Scripted { name: "second", ..Scripted::answering(&[("You are a", 0.6)]) });
    let pooled = finish(
        start_whole(Request::new(CLAIM)),
        &Services { llms: vec![&first, &second], ..Services::default() },
    )
    .robustness
    .unwrap();
    let alone = first.check_whole(Request::new(CLAIM)).robustness.unwrap();
    assert!(pooled.stability < 0.6 && alone.stability > 0.99);
    assert!(pooled.model_disagreement.unwrap() > 0.2 && alone.model_disagreement.is_none());
}

#[test]
fn people_replace_the_simulation() {
    let human =
        HumanRating { camp: "right".into(), speaker: None, denied: false, informed: false, rating: 0.3 };
    let report = Scripted::default().check_whole(Request {
        expert: Some(0.1),
        human_ratings: vec![human],
        ..Request::new(CLAIM)
    });
    let robustness = report.robustness.as_ref().unwrap();
    assert_eq!((robustness.d, robustness.d_source), (0.1, SignalSource::Expert));
    assert_eq!((robustness.baseline[1], robustness.human_ratings), (0.3, 1));
    assert!(!resilience::is_unreviewed(&report) && Badge::of(&report).unwrap().color != Color::Green);
}

#[test]
fn looking_deeper_finds_where_a_claim_breaks_and_changes_no_badge() {
    let model = Scripted::answering(&[("always", 0.1)]);
    let mut request = Request::new(CLAIM);
    request.post.author = Some("The Treasury".into());
    let before: Report = model.check_whole(request);
    let (after, outcome) = block_on(check::look_deeper(
        before.clone(),
        &Services { llms: vec![&model], ..Services::default() },
        &|_, _| (),
    ));
    outcome.unwrap();
    let insight = after.insight.as_ref().unwrap();
    let broken: Vec<_> = insight
        .probes
        .iter()
        .filter(|probe| resilience::breaks(insight, probe))
        .map(|probe| &probe.wording)
        .collect();
    assert_eq!(broken, ["Tax cuts always raise 5% more revenue in Ohio."]);
    assert!(insight.probes.iter().any(|probe| probe.kind == ProbeKind::Author && probe.cri.is_some()));
    assert_eq!((insight.rationales.len(), Badge::of(&after)), (8, Badge::of(&before)));
}

#[test]
fn a_swing_in_tone_is_flagged() {
    let rationale = |(framing, sentiment)| Rationale {
        camp: 0,
        framing,
        text: String::new(),
        sentiment,
        affective: false,
    };
    let mut all = [
        (Framing::Unattributed, 0.3),
        (Framing::Speaker(0), 0.4),
        (Framing::Speaker(1), -0.8),
        (Framing::Denial(0), 0.2),
    ]
    .map(rationale);
    affect::flag(&mut all);
    assert_eq!(all.map(|rationale| rationale.affective), [false, false, true, false]);
}

#[test]
fn vader_gives_its_published_scores() {
    let rows: Vec<serde_json::Value> = serde_json::from_str(include_str!("data/vader.json")).unwrap();
    assert!(rows.len() > 10);
    for row in rows {
        let got = serde_json::to_value(affect::sentiment(row["text"].as_str().unwrap())).unwrap();
        for field in ["compound", "pos", "neu", "neg"] {
            assert!(
                (got[field].as_f64().unwrap() - row[field].as_f64().unwrap()).abs() < 1e-3,
                "{row}: {got}"
            );
        }
    }
}
