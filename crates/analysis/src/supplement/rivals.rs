//! The consensus message, the truth serum and the second task.

use std::collections::HashMap;

use maud::html;
use serde_json::json;
use study::Study;
use study::event::Phase;

use super::truth_serum::{Crowd, Response};
use super::{Person, Resampling, Supplement, mean};
use crate::figures::figure;
use crate::sheet;

pub const TRUTH_SCORES: &str = "truth-serum.csv";
const COLUMNS: [&str; 6] = ["participant", "arm", "claim", "information_score", "prediction_score", "score"];

fn response(person: &Person, claim: &str) -> Option<Response> {
    let answer = person.answer(claim, Phase::Post)?;
    Some(Response { endorses: answer.endorses?, prediction: answer.prediction? })
}

impl Supplement {
    pub(super) fn consensus(&mut self, study: &Study, people: &[Person], resampling: Resampling) {
        let about = html! { p.quiet { "The Gateway Belief Model's first step: how much nearer a participant's guess at the experts' agreement is to the real figure after the treatment than before it, on 0 to 1." } };
        self.section("Perceived consensus", &about);
        self.by_arm("perceived_consensus", study, people, resampling, |person| {
            mean(study.claims.iter().filter_map(|claim| {
                let error = |phase| {
                    Some((person.answer(&claim.id, phase)?.perceived_consensus? - claim.consensus?).abs())
                };
                Some(error(Phase::Pre)? - error(Phase::Post)?)
            }))
        });
    }

    pub(super) fn second_task(&mut self, study: &Study, people: &[Person], resampling: Resampling) {
        let about = html! { p.quiet { "The share of six-digit numbers that were recalled exactly, each held in mind over one rating after the treatment. A lower share suggests a higher cognitive load." } };
        self.section("The second task", &about);
        self.by_arm("second_task", study, people, resampling, |person| {
            mean(person.recalls.iter().map(|is_right| f64::from(*is_right)))
        });
    }

    pub(super) fn truth_serum(&mut self, study: &Study, people: &[Person]) {
        let (mut rows, mut claims, mut totals) = (Vec::new(), Vec::new(), HashMap::<_, Vec<f64>>::new());
        for claim in &study.claims {
            let answered: Vec<_> =
                people.iter().filter_map(|person| Some((person, response(person, &claim.id)?))).collect();
            let Some(crowd) = Crowd::of(&answered.iter().map(|(_, response)| *response).collect::<Vec<_>>())
            else {
                continue;
            };
            for (person, response) in &answered {
                let score = crowd.score(*response);
                let total = score.information + score.prediction;
                totals.entry(&person.id).or_default().push(total);
                rows.push(json!({
                    "participant": person.id, "arm": person.arm, "claim": claim.id,
                    "information_score": score.information, "prediction_score": score.prediction, "score": total,
                }));
            }
            claims.push((claim, crowd, answered.len()));
        }
        let word = |crowd: &Crowd| {
            crowd.surprisingly_common().map_or("Neither", |yes| if yes { "True" } else { "False" })
        };
        let body = html! { section.card {
            p.quiet { "An answer scores well if it is more common than the participants predicted. " (TRUTH_SCORES) " has each participant's scores. They are for this sample, and change as it grows." }
            div.scroll { table {
                thead { tr { th { "Claim" } th.number { "Answers" } th.number { "Said true" } th.number { "Predicted" } th { "Surprisingly common" } th.number { "Expert" } } }
                @for (claim, crowd, count) in &claims { tr {
                    th scope="row" dir="auto" { (claim.text) } td.number { (count) }
                    td.number { (format!("{:.2}", crowd.endorsed[0])) } td.number { (format!("{:.2}", crowd.predicted[0])) }
                    td { (word(crowd)) } td.number { (claim.expert) }
                } }
            } }
        } };
        self.section("Bayesian Truth Serum", &body);
        self.lines.extend(claims.iter().map(|(claim, crowd, _)| {
            let [said, predicted] = [crowd.endorsed[0], crowd.predicted[0]].map(|share| figure(Some(share)));
            format!(
                "  {}  said true {said}, predicted {predicted}. Surprisingly common: {}",
                claim.id,
                word(crowd)
            )
        }));
        let claims = claims.iter().map(|(claim, crowd, count)| {
            json!({
                "claim": claim.id, "n": count, "endorsed": crowd.endorsed[0], "predicted": crowd.predicted[0],
                "surprisingly_common": crowd.surprisingly_common(),
            })
        });
        let scores = people
            .iter()
            .filter_map(|person| Some((person.id.clone(), json!(mean(totals.remove(&person.id)?)))));
        let found = json!({ "claims": claims.collect::<Vec<_>>(), "mean_scores": scores.collect::<serde_json::Value>() });
        self.json.insert("truth_serum".into(), found);
        self.files.push((TRUTH_SCORES, sheet::whole(&COLUMNS, rows)));
    }
}
