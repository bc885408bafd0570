//! The camps' real belief in each claim, to refit the simulated camps and to set beside them.

use std::collections::HashMap;

use anyhow::{Context, Result, ensure};
use maud::html;
use serde_json::{Value, json};
use study::event::Phase;
use study::{CAMP, Claim, Study};

use super::{Supplement, mean};
use crate::data::Dataset;

pub const REAL_CAMPS: &str = "camps.jsonl";
const SIDES: [&str; 2] = ["left", "right"];

/// One claim, with each camp's ratings of it before any treatment.
struct Baseline<'a> {
    claim: &'a Claim,
    ratings: [Vec<f64>; 2],
}

/// The study's two camps, with the left first if their names tell.
fn camps(study: &Study) -> Option<[&str; 2]> {
    let [first, second] = study.camps.first_chunk::<2>()?.each_ref().map(|camp| &*camp.answer);
    let is_right =
        ["right", "republican", "conservative"].iter().any(|word| first.to_lowercase().starts_with(word));
    Some(if is_right { [second, first] } else { [first, second] })
}

fn baselines<'a>(data: &Dataset, study: &'a Study) -> Vec<Baseline<'a>> {
    let Some(camps) = camps(study) else { return Vec::new() };
    let mut all = HashMap::<usize, [Vec<f64>; 2]>::new();
    for (side, camp) in
        camps.into_iter().enumerate().filter_map(|(side, camp)| Some((side, data.values.find(camp)?)))
    {
        let members = data.people.values().filter(|person| person.traits.get(CAMP) == Some(&camp));
        for rating in members.flat_map(|person| &person.ratings).filter(|rating| rating.phase == Phase::Pre) {
            all.entry(rating.claim as usize).or_default()[side].push(rating.value);
        }
    }
    let baseline = |claim: &'a Claim| {
        Some(Baseline { claim, ratings: all.remove(&data.claims.get_index_of(&claim.id)?)? })
    };
    study
        .claims
        .iter()
        .filter_map(baseline)
        .filter(|own| own.ratings.iter().all(|side| !side.is_empty()))
        .collect()
}

impl Baseline<'_> {
    fn real(&self) -> [f64; 2] {
        self.ratings
            .each_ref()
            .map(|side| (mean(side.iter().copied()).unwrap_or_default() * 1e4).round() / 1e4)
    }
}

/// A line for each claim that both camps rated, as `crucible eval camps` and `crucible check` read them.
pub fn real_camps(data: &Dataset, study: &Study) -> String {
    let line = |own: &Baseline<'_>| {
        let ([left, right], expert) = (own.real(), own.claim.expert);
        let label = (expert != 0.5).then_some(if expert > 0.5 { "TRUE" } else { "FALSE" });
        let row = json!({
            "id": own.claim.id, "claim": own.claim.text, "label": label, "left": left, "left_raters": own.ratings[0].len(),
            "right": right, "right_raters": own.ratings[1].len(), "camps": camps(study),
        });
        format!("{row}\n")
    };
    baselines(data, study).iter().map(line).collect()
}

/// Each claim's two simulated baselines, from the lines of `crucible check --json`.
fn simulated_camps(name: &str, text: &str) -> Result<HashMap<String, [f64; 2]>> {
    let mut all = HashMap::new();
    for row in table::Source::new(name, text).rows(&["camps"])? {
        let camps = row
            .readable()
            .and_then(|()| row.nested("camps"))
            .with_context(|| format!("{name}, line {}", row.line))?;
        let camps = camps.unwrap_or_default();
        let [first, second] =
            if camps[0]["id"] == SIDES[1] { [1, 0] } else { [0, 1] }.map(|at| camps[at]["baseline"].as_f64());
        all.extend(first.zip(second).map(|both| (table::plain(&row.id()), both.into())));
    }
    Ok(all)
}

impl Supplement {
    /// Adds the real baselines, beside the `simulated` ones if there is a file of them: its name and its text.
    pub fn validate(&mut self, data: &Dataset, study: &Study, simulated: Option<(&str, &str)>) -> Result<()> {
        let guesses =
            simulated.map(|(name, text)| simulated_camps(name, text)).transpose()?.unwrap_or_default();
        let rows: Vec<_> = baselines(data, study)
            .into_iter()
            .map(|own| (own.real(), guesses.get(&own.claim.id).copied(), own))
            .collect();
        let pairs = || rows.iter().filter_map(|(real, guess, _)| Some((*real, (*guess)?)));
        ensure!(
            simulated.is_none() || pairs().next().is_some(),
            "No simulated camps are for a claim that both real camps rated. Make them from this study's {REAL_CAMPS}."
        );
        let Some(camps) = camps(study).filter(|_| !rows.is_empty()) else { return Ok(()) };
        let gap = |[left, right]: [f64; 2]| left - right;
        let error =
            mean(pairs().flat_map(|(real, guess)| [0, 1].map(|side| (real[side] - guess[side]).abs())));
        let gap_error = mean(pairs().map(|(real, guess)| (gap(real) - gap(guess)).abs()));
        let no_gap_error = mean(pairs().map(|(real, _)| gap(real).abs()));
        let two = |value: Option<f64>| value.map_or("–".into(), |value| format!("{value:.2}"));
        let summary = match error {
            Some(_) => format!(
                "Over {} claims, a simulated camp is off by {} on average, and the gap between the camps by {}. To guess no gap at all is off by {}.",
                pairs().count(),
                two(error),
                two(gap_error),
                two(no_gap_error)
            ),
            None => format!(
                "To add the simulated camps, run `crucible check --file {REAL_CAMPS} --only baseline --camps left-right --json > simulated.jsonl` in the study's folder, and analyse it again."
            ),
        };
        let body = html! { section.card {
            p.quiet { "Each camp's mean belief before any treatment, on 0 to 1, in all arms together and unweighted." }
            p { (summary.replace('`', "")) }
            div.scroll { table {
                thead { tr { th { "Claim" } @for name in camps.into_iter().chain(["Gap"]) { th.number { (name) br; "real" } th.number { (name) br; "simulated" } } th.number { "Raters" } } }
                @for (real, guess, own) in &rows { tr {
                    th scope="row" dir="auto" { (own.claim.text) }
                    @for side in 0..2 { td.number { (two(Some(real[side]))) } td.number { (two(guess.map(|guess| guess[side]))) } }
                    td.number { (two(Some(gap(*real)))) } td.number { (two(guess.map(gap))) }
                    td.number { (own.ratings[0].len()) " and " (own.ratings[1].len()) }
                } }
            } }
        } };
        self.section("Simulated camps against real ones", &body);
        self.lines.push(format!("  {summary}"));
        let claims = rows.iter().map(|(real, guess, own)| {
            json!({ "claim": own.claim.id, "real": real, "simulated": guess, "raters": own.ratings.each_ref().map(Vec::len) })
        });
        let found = json!({ "camps": camps, "error": error, "gap_error": gap_error, "no_gap_error": no_gap_error, "claims": claims.collect::<Value>() });
        self.json.insert("validation".into(), found);
        self.files.push((REAL_CAMPS, real_camps(data, study)));
        Ok(())
    }
}
