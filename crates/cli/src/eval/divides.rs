//! Whether the camps find a divide where there is one, and only there.

use anyhow::{Result, bail};
use check::robustness::CampWords;
use check::{Request, Scope};
use serde_json::{Value, json};

use super::{Trial, label, stats};

pub async fn measure(trial: &Trial) -> Result<Value> {
    let divisive = trial.read(|row| match label(row).as_str() {
        "DIVISIVE" => Ok(true),
        "SHARED" => Ok(false),
        _ => bail!("`label` must be divisive or shared"),
    })?;
    let (rewordings, mut changes) = (trial.read(|row| row.text("rewording"))?, Vec::new());
    let (mut gaps, mut indices, mut swayed, mut false_alarms) = (Vec::new(), Vec::new(), 0, 0);
    for (place, request) in trial.requests(&trial.options(Scope::Reframing))?.into_iter().enumerate() {
        let Some(report) = trial.check(place, request.clone()).await else { continue };
        let Some(robustness) = &report.robustness else { continue };
        let gap = (robustness.baseline[0] - robustness.baseline[1]).abs();
        // A quick check simulates no speaker.
        let same_camp = robustness.measure.is_none()
            && check::same_camp_effect(report.clone(), &trial.toolkit.services()).await?;
        if let Some(text) = rewordings[place].clone() {
            let again =
                trial.check(place, Request { text, ..request }).await.and_then(|again| again.robustness);
            changes.extend(again.map(|again| (again.cri - robustness.cri).abs()));
        }
        trial.case(&json!({ "id": trial.rows[place].id(), "gap": gap, "same_camp_swayed": same_camp, "robustness": robustness }))?;
        gaps.push((gap, divisive[place]));
        indices.push((robustness.cri, !divisive[place]));
        swayed += usize::from(robustness.words == CampWords::DependsOnSpeaker);
        false_alarms += usize::from(same_camp);
    }
    changes.sort_by(f64::total_cmp);
    Ok(json!({
        "claims": gaps.len(),
        "gap_auc": stats::auc(&gaps),
        "cri_auc": stats::auc(&indices),
        "cri_at_the_cap": stats::share(indices.iter().map(|(cri, _)| *cri >= 1.0)),
        "median_change_when_reworded": changes.get(changes.len() / 2),
        "worst_change_when_reworded": changes.last(),
        "speaker_effects": swayed,
        "speaker_effects_within_a_camp": false_alarms,
    }))
}
