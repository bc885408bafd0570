//! The paper's ablation (§7.2): the CRI with one part of the protocol taken away.

use acrd::Judgments;
use anyhow::Result;
use check::profile::sigmoid;
use check::ratings::Rating;
use check::robustness::{Robustness, Table};
use check::{Report, Scope};
use serde_json::{Map, Value, json};

use super::{Trial, stats};

const VARIANTS: [&str; 5] = ["whole", "speaker_swap_alone", "no_game", "no_noise", "no_calibration"];

/// The lowest CRI when the observed ratings stand in for the equilibrium.
fn without_game(
    report: &Report,
    whole: &Robustness,
    framings: std::ops::Range<usize>,
    stability: f64,
) -> Result<f64> {
    let turn = |pair: [f64; 2]| if whole.home == 0 { pair } else { [pair[1], pair[0]] };
    let mut lowest = 1.0_f64;
    for score in whole.framings.get(framings).unwrap_or_default() {
        let after = turn(score.observed);
        let judgments = Judgments {
            before: turn(whole.before),
            after,
            d: whole.d,
            beta: report.request.options.weights.beta,
            stability,
        };
        lowest = lowest.min(judgments.index_given(after)?.cri);
    }
    Ok(lowest)
}

/// The CRI under each of [`VARIANTS`], from the same raw ratings.
fn variants(report: &Report) -> Result<Option<[f64; 5]>> {
    let (Some(setup), Some(whole)) = (&report.setup, &report.robustness) else { return Ok(None) };
    // Camp 1 must not change, since only its framings were rated, so the baselines stay as they are.
    let rescore = |change: &dyn Fn(&Rating) -> [f64; 2]| -> Result<f64> {
        let values = |r: &Rating| {
            if r.cell.framing == check::ratings::Framing::Unattributed { r.values } else { change(r) }
        };
        let ratings: Vec<_> =
            report.ratings.iter().map(|r| Rating { values: values(r), ..r.clone() }).collect();
        let table = Table { setup, ratings: &ratings, humans: &report.request.human_ratings };
        Ok(table.score(whole.d, whole.d_source, report.request.options.weights)?.cri)
    };
    let first_trial = |rating: &Rating| {
        let first = report
            .ratings
            .iter()
            .find(|other| other.cell == check::ratings::Cell { trial: 0, ..rating.cell });
        first.unwrap_or(rating).values
    };
    Ok(Some([
        whole.cri,
        without_game(report, whole, 1..2, 1.0)?,
        without_game(report, whole, 0..3, whole.stability)?,
        rescore(&first_trial)?,
        rescore(&|rating| rating.log_odds.map(sigmoid))?,
    ]))
}

pub async fn measure(trial: &Trial) -> Result<Value> {
    let mut cases = Vec::new();
    for (place, request) in trial.requests(&trial.options(Scope::Reframing))?.into_iter().enumerate() {
        let Some(report) = trial.check(place, request).await else { continue };
        let Some(indices) = variants(&report)? else { continue };
        let named: Map<_, _> =
            VARIANTS.iter().zip(indices).map(|(name, cri)| (name.to_string(), json!(cri))).collect();
        trial.case(&json!({ "id": trial.rows[place].id(), "cri": named }))?;
        cases.push((indices, super::label(&trial.rows[place]) == "SHARED"));
    }
    let mut summary = json!({ "claims": cases.len() });
    for (at, name) in VARIANTS.into_iter().enumerate() {
        summary[name] = json!({
            "mean_cri": stats::mean(cases.iter().map(|(cri, _)| cri[at])),
            "mean_change": stats::mean(cases.iter().map(|(cri, _)| (cri[at] - cri[0]).abs())),
            "at_the_cap": stats::share(cases.iter().map(|(cri, _)| cri[at] >= 1.0)),
            "auc_for_shared_claims": stats::auc(&cases.iter().map(|(cri, shared)| (cri[at], *shared)).collect::<Vec<_>>()),
        });
    }
    Ok(summary)
}
