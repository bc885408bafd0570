//! The debate against the single agent, and against always saying FALSE.

use anyhow::{Context, Result, ensure};
use check::badge::Color;
use check::profile::{Fit, JudgeFits};
use check::ruling::{Opinion, Ruling, Verdict};
use check::services::Usage;
use check::{Report, Scope};
use serde_json::{Value, json};
use table::Row;

use super::{Trial, label, stats};

#[derive(Clone, Copy)]
struct Answer {
    verdict: Verdict,
    probability_true: f64,
    confident: bool,
    usage: Usage,
}

pub(super) struct Case {
    truth: Verdict,
    sourced: bool,
    quoted: bool,
    color: Color,
    ruling: Ruling,
    single: Opinion,
    usage: Usage,
    single_usage: Usage,
}

fn summarise(cases: &[Case], answer: impl Fn(&Case) -> Answer) -> Value {
    let all: Vec<_> = cases.iter().map(|case| (case.truth, answer(case))).collect();
    let count = |test: &dyn Fn(Verdict, &Answer) -> bool| {
        all.iter().filter(|(truth, answer)| test(*truth, answer)).count()
    };
    let accuracy = stats::share(all.iter().map(|(truth, answer)| answer.verdict == *truth));
    let recall = Verdict::ALL.map(|class| {
        (
            class.name().to_owned(),
            json!(stats::share(all.iter().filter(|c| c.0 == class).map(|c| c.1.verdict == class))),
        )
    });
    let binary = all.iter().filter(|(truth, _)| matches!(truth, Verdict::True | Verdict::False));
    let scored: Vec<_> =
        binary.map(|(truth, answer)| (answer.probability_true, *truth == Verdict::True)).collect();
    let called = |truth, verdict, sure: bool| {
        count(&|t, a| (t, a.verdict) == (truth, verdict) && (a.confident || !sure))
    };
    json!({
        "right": count(&|truth, answer| answer.verdict == truth),
        "accuracy": accuracy,
        "interval": accuracy.map(|p| stats::interval(p, all.len())),
        "recall": Value::Object(recall.into_iter().collect()),
        "abstentions": count(&|_, answer| answer.verdict == Verdict::Ambiguous),
        "confident": count(&|_, answer| answer.confident),
        "false_called_true": called(Verdict::False, Verdict::True, false),
        "false_confidently_true": called(Verdict::False, Verdict::True, true),
        "misleading_confidently_true": called(Verdict::Misleading, Verdict::True, true),
        "true_called_misleading": called(Verdict::True, Verdict::Misleading, false),
        "true_confidently_false": called(Verdict::True, Verdict::False, true),
        "auc": stats::auc(&scored),
        "brier": stats::brier(&scored),
        "calibration_error": stats::calibration_error(&scored),
        "seconds_a_claim": stats::mean(all.iter().map(|(_, answer)| answer.usage.milliseconds as f64 / 1000.0)),
        "tokens_a_claim": stats::mean(all.iter().map(|(_, answer)| answer.usage.tokens() as f64)),
    })
}

fn fits(cases: &[Case], sourced: bool) -> Option<JudgeFits> {
    let usable = || {
        cases
            .iter()
            .filter(|case| case.sourced == sourced && matches!(case.truth, Verdict::True | Verdict::False))
    };
    let learn = |score: fn(&Case) -> f64| {
        Fit::learn(&usable().map(|c| (score(c), c.truth == Verdict::True)).collect::<Vec<_>>())
    };
    Some(JudgeFits {
        single_agent: learn(|case| case.single.log_odds)?,
        debate: learn(|case| case.ruling.findings.judges.first().map_or(0.0, |judge| judge.log_odds))?,
        cases: usable().count(),
    })
}

fn truth(row: &Row) -> Result<Verdict> {
    let known = Verdict::ALL.into_iter().find(|verdict| verdict.name() == label(row));
    known.context("`label` must be TRUE, FALSE, MISLEADING or AMBIGUOUS")
}

/// Takes the single agent's report on to a ruling.
pub(super) async fn debate(trial: &Trial, place: usize, mut report: Report) -> Result<Option<Case>> {
    let (truth, single_usage) = (truth(&trial.rows[place])?, report.usage);
    report.request.options.scope = Scope::Debate;
    let Some(report) = trial.go_on(place, report).await else { return Ok(None) };
    let (Some(ruling), Some(single)) = (report.ruling.clone(), report.single_agent.clone()) else {
        return Ok(None);
    };
    let color = check::badge::Badge::of(&report).map_or(Color::Grey, |badge| badge.color);
    trial.case(&json!({
        "id": trial.rows[place].id(), "label": truth, "color": color, "ruling": ruling, "single_agent": single,
        "turns": report.turns, "deciding": report.deciding(), "reading": report.reading(),
    }))?;
    let (sourced, quoted) = (!report.passages().is_empty(), report.has_verified_source());
    Ok(Some(Case { truth, sourced, quoted, color, ruling, single, usage: report.usage, single_usage }))
}

pub async fn measure(trial: &Trial) -> Result<Value> {
    trial.read(truth)?;
    let mut cases = Vec::new();
    for (place, request) in trial.requests(&trial.options(Scope::SingleAgent))?.into_iter().enumerate() {
        let Some(alone) = trial.check(place, request).await else { continue };
        cases.extend(debate(trial, place, alone).await?);
    }
    trial.save(cases.iter().filter(|case| case.single.stated).count() * 2 > cases.len(), |profile| {
        let (with, without) = (fits(&cases, true), fits(&cases, false));
        ensure!(
            with.or(without).is_some(),
            "A fit needs five true and five false claims, and a model that tells them apart."
        );
        profile.with_evidence = with.or(profile.with_evidence);
        profile.without_evidence = without.or(profile.without_evidence);
        Ok(())
    })?;
    Ok(summary(&cases))
}

pub(super) fn summary(cases: &[Case]) -> Value {
    let right = cases.iter().filter(|case| case.ruling.verdict == case.truth);
    json!({
        "claims": cases.len(),
        "calibrated": !cases.is_empty() && cases.iter().all(|case| case.single.calibrated),
        "with_a_verified_quote": cases.iter().filter(|case| case.quoted).count(),
        "right_verdicts_with_a_deciding_quote": stats::share(right.map(|case| case.quoted)),
        "true_claims_in_red": cases.iter().filter(|case| (case.truth, case.color) == (Verdict::True, Color::Red)).count(),
        "debate": summarise(cases, |Case { ruling, usage, .. }| {
            Answer { verdict: ruling.verdict, probability_true: ruling.probability_true, confident: ruling.is_confident(), usage: *usage }
        }),
        "single_agent": summarise(cases, |Case { single, single_usage, .. }| {
            Answer { verdict: single.verdict(), probability_true: single.probability_true, confident: single.is_confident(), usage: *single_usage }
        }),
        "always_false": summarise(cases, |_| Answer { verdict: Verdict::False, probability_true: 0.0, confident: true, usage: Usage::default() }),
    })
}
