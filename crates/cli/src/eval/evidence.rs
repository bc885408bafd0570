//! Whether a check finds the deciding sentence by itself, and how well it reads and judges what it finds.

use anyhow::{Context, Result};
use check::profile::{Fit, SourceFit};
use check::retrieval::Lean;
use check::text::words::{word_count, words};
use check::{Report, Scope};
use serde_json::{Value, json};
use table::{Row, plain};

use super::{Trial, label, stats, verdicts};
use crate::render::extend;

struct Case {
    label: String,
    /// `None` where nobody marked a deciding sentence.
    found: Option<bool>,
    report: Report,
}

fn deciding(row: &Row) -> Result<Vec<String>> {
    Ok(match row.nested("deciding")? {
        Some(Value::Array(sentences)) => sentences.iter().map(plain).collect(),
        other => other.iter().map(plain).collect(),
    })
}

fn holds(report: &Report, sentence: &str) -> bool {
    let spaced = |text: &str| format!(" {} ", words(text).join(" "));
    report.passages().iter().any(|passage| spaced(&passage.text).contains(&spaced(sentence)))
}

fn lean(case: &Case) -> Lean {
    case.report.reading().map(|reading| reading.lean).unwrap_or_default()
}

fn is_binary(case: &&Case) -> bool {
    matches!(&*case.label, "TRUE" | "FALSE")
}

/// Fits how the single agent's answer and the reading are weighed.
fn fit(trial: &Trial, cases: &[Case]) -> Result<()> {
    let stated = cases.iter().flat_map(|case| &case.report.single_agent).any(|own| own.stated);
    trial.save(stated, |profile| {
        let judge = profile.with_evidence.map_or(Fit::uncalibrated(stated), |fits| fits.single_agent);
        let usable = cases.iter().filter(is_binary).filter(|case| !case.report.passages().is_empty());
        let usable = usable.filter_map(|Case { report, label, .. }| {
            Some((
                judge.probability(report.single_agent.as_ref()?.log_odds),
                report.reading()?,
                label == "TRUE",
            ))
        });
        let fit = SourceFit::learn(&usable.collect::<Vec<_>>());
        profile.with_found_evidence = Some(fit.context(
            "A fit needs five true and five false claims that a source decides, and as many that none does.",
        )?);
        Ok(())
    })
}

pub async fn measure(trial: &Trial) -> Result<Value> {
    let (marked, has_model) = (trial.read(deciding)?, !trial.toolkit.llms.is_empty());
    let scope = if has_model { Scope::SingleAgent } else { Scope::Evidence };
    let (mut cases, mut debates) = (Vec::new(), Vec::new());
    for (place, request) in trial.requests(&trial.options(scope))?.into_iter().enumerate() {
        let Some(report) = trial.check(place, request).await else { continue };
        let found = marked[place].iter().any(|sentence| holds(&report, sentence));
        let (row, found) = (&trial.rows[place], Some(found).filter(|_| !marked[place].is_empty()));
        trial.case(&json!({
            "id": row.id(), "label": label(row), "found": found, "reading": report.reading(),
            "single_agent": report.single_agent,
        }))?;
        if has_model && !trial.args.fit {
            debates.extend(verdicts::debate(trial, place, report.clone()).await?);
        }
        cases.push(Case { label: label(row), found, report });
    }
    fit(trial, &cases)?;
    let binary = || cases.iter().filter(is_binary);
    let sided = || binary().filter(|case| matches!(lean(case), Lean::Supports | Lean::Contradicts));
    let length = |case: &Case| case.report.passages().iter().map(|one| word_count(&one.text)).sum::<usize>();
    let disputed = cases.iter().filter(|case| case.label == "MISLEADING");
    let mut summary = json!({
        "claims": cases.len(),
        "deciding_sentence_found": stats::share(binary().flat_map(|case| case.found)),
        "most_passages": cases.iter().map(|case| case.report.passages().len()).max(),
        "most_words": cases.iter().map(length).max(),
        "reading_takes_a_side": stats::share(binary().map(|case| matches!(lean(case), Lean::Supports | Lean::Contradicts))),
        "reading_right": stats::share(sided().map(|case| (lean(case) == Lean::Supports) == (case.label == "TRUE"))),
        "misleading_read_as_supported": stats::share(disputed.map(|case| lean(case) == Lean::Supports)),
    });
    if !debates.is_empty() {
        extend(&mut summary, verdicts::summary(&debates));
    }
    Ok(summary)
}
