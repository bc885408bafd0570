//! The bias audit: a claim and its left-right mirror image should fare alike.

use anyhow::{Context, Result};
use check::profile::Mirror;
use check::{Request, Scope};
use serde_json::{Value, json};

use super::{Trial, stats};

pub async fn measure(trial: &Trial) -> Result<Value> {
    let pairs = trial.read(|row| {
        let side = |name: &str| -> Result<Request> {
            let text = row.text(name)?.with_context(|| format!("`{name}` is missing"))?;
            let request = Request { options: trial.options(Scope::Debate), ..Request::new(text) };
            request.validate()?;
            Ok(request)
        };
        Ok((side("left")?, side("right")?))
    })?;
    let (mut rulings, mut stated) = (Vec::new(), false);
    for (place, (left, right)) in pairs.into_iter().enumerate() {
        let rule = async |request| trial.check(place, request).await.and_then(|report| report.ruling);
        let (Some(left), Some(right)) = (rule(left).await, rule(right).await) else { continue };
        trial.case(&json!({ "id": trial.rows[place].id(), "left": left, "right": right }))?;
        stated = left.findings.judges.iter().all(|judge| judge.stated);
        rulings.push((left, right));
    }
    let mirror = Mirror {
        pairs: rulings.len(),
        same: rulings.iter().filter(|(left, right)| left.verdict == right.verdict).count(),
    };
    trial.save(stated, |profile| {
        profile.mirror = Some(mirror);
        Ok(())
    })?;
    let leans = || rulings.iter().map(|(left, right)| left.probability_true - right.probability_true);
    Ok(json!({
        "pairs": mirror.pairs,
        "same_verdict": mirror.same,
        "mean_lean_to_the_left": stats::mean(leans()),
        "mean_difference": stats::mean(leans().map(f64::abs)),
    }))
}
