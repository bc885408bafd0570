//! The results that only some studies have: those of the rival methods, the second task and an assembly.
//! They are read from the exported files, so the command and the dashboard cannot differ.

mod assembly;
mod rivals;
pub mod truth_serum;
mod validation;

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use maud::{Markup, html};
pub use rivals::TRUTH_SCORES;
use serde_json::{Map, Value, json};
use study::event::Phase;
use study::{Study, Treatment};
pub use validation::{REAL_CAMPS, real_camps};

use crate::estimate::Estimate;
use crate::figures::{figure, p_value, span};
use crate::options::Options;
use crate::plot::{self, Line};
use crate::read::{Scale, each_row, name, number, phase, required, within};

const PERCENT: Scale = Scale(0.0, 100.0);

/// One rating, with all its figures put on 0 to 1.
struct Answer {
    claim: String,
    phase: Option<Phase>,
    rating: f64,
    perceived_consensus: Option<f64>,
    endorses: Option<bool>,
    prediction: Option<f64>,
}

#[derive(Default)]
struct Person {
    id: String,
    arm: String,
    camp: Option<String>,
    answers: Vec<Answer>,
    /// Whether each recall of the second task was right.
    recalls: Vec<bool>,
}

impl Person {
    fn answer(&self, claim: &str, phase: Phase) -> Option<&Answer> {
        self.answers.iter().find(|answer| answer.claim == claim && answer.phase == Some(phase))
    }
}

#[derive(Default, Clone)]
pub struct Supplement {
    pub(crate) html: String,
    pub(crate) json: Map<String, Value>,
    pub(crate) lines: Vec<String>,
    /// Each file's name and text.
    pub files: Vec<(&'static str, String)>,
}

fn mean(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let (sum, count) = values.into_iter().fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    (count > 0.0).then(|| sum / count)
}

fn estimate_json(estimate: &Estimate) -> Value {
    json!({ "estimate": estimate.value, "interval": estimate.interval, "n": estimate.n, "reason": estimate.reason })
}

fn people(ratings: &str, events: &str) -> Result<Vec<Person>> {
    let mut all = BTreeMap::<String, Person>::new();
    each_row("ratings.csv", ratings, |row| {
        let Some(point) = within(row, "rating", Scale::STUDY, "Export it again")? else { return Ok(()) };
        let share =
            |column| anyhow::Ok(within(row, column, PERCENT, "It is a percentage")?.map(|all| all / 100.0));
        let (id, arm, camp) = (required(row, "participant")?, required(row, "arm")?, name(row, "camp")?);
        let person = all.entry(id.clone()).or_insert_with(|| Person { id, arm, camp, ..Person::default() });
        person.answers.push(Answer {
            claim: required(row, "claim")?,
            phase: phase(row)?,
            rating: (point - Scale::STUDY.0) / (Scale::STUDY.1 - Scale::STUDY.0),
            perceived_consensus: share("perceived_consensus")?,
            endorses: number(row, "endorses")?.map(|yes| yes > 0.0),
            prediction: share("prediction")?,
        });
        Ok(())
    })?;
    each_row("events.csv", events, |row| {
        if required(row, "kind")? == study::event::Kind::DigitsRecalled.name() {
            let is_right = number(row, "passed")?.context("`passed` is missing")? > 0.0;
            all.get_mut(&required(row, "participant")?)
                .into_iter()
                .for_each(|person| person.recalls.push(is_right));
        }
        Ok(())
    })?;
    Ok(all.into_values().collect())
}

/// How the intervals are made.
#[derive(Clone, Copy)]
struct Resampling {
    times: usize,
    seed: u64,
}

impl Supplement {
    /// An assembly's own measures come before the usual ones.
    pub(crate) fn leads(&self) -> bool {
        self.json.contains_key("assembly")
    }

    pub fn is_needed(study: &Study) -> bool {
        study.uses_rival_wording() || study.assembly.is_some()
    }

    /// `ratings` and `events` are the text of those exported files.
    pub fn of(study: &Study, ratings: &str, events: &str, options: &Options) -> Result<Self> {
        let (people, mut all) = (people(ratings, events)?, Self::default());
        let resampling = Resampling { times: options.resamples, seed: options.seed };
        if study.assembly.is_some() {
            all.assembly(study, &people, resampling);
        }
        if study.has(Treatment::Consensus) {
            all.consensus(study, &people, resampling);
        }
        if study.has(Treatment::TruthSerum) {
            all.truth_serum(study, &people);
        }
        if study.lab.second_task {
            all.second_task(study, &people, resampling);
        }
        Ok(all)
    }

    fn section(&mut self, title: &str, body: &Markup) {
        self.lines.push(format!("\n{title}"));
        self.html += &html! { h2 { (title) } (body) }.into_string();
    }

    /// One measure in each arm, and each arm against the control.
    fn by_arm(
        &mut self,
        key: &str,
        study: &Study,
        people: &[Person],
        resampling: Resampling,
        measure: impl Fn(&Person) -> Option<f64>,
    ) {
        let estimate = |arm: &study::Arm| {
            let values: Vec<_> =
                people.iter().filter(|person| person.arm == arm.id).filter_map(&measure).collect();
            let statistic = |sample: &[&f64]| mean(sample.iter().map(|value| **value));
            (arm.id.clone(), Estimate::resampled(&values, statistic, resampling.times, resampling.seed))
        };
        let arms: Vec<_> = study.arms.iter().map(estimate).collect();
        let control = arms.iter().find(|(arm, _)| *arm == study.control).map(|(_, estimate)| estimate);
        let others = arms.iter().filter(|(arm, _)| *arm != study.control);
        let contrasts: Vec<_> = others.filter_map(|(arm, own)| Some((arm, own.minus(control?)?))).collect();

        let line = |label: String, estimate, remark| Line { label, estimate, remark, strong: false };
        let own: Vec<_> = arms.iter().map(|(arm, own)| line(arm.clone(), own, own.n.to_string())).collect();
        let versus = contrasts
            .iter()
            .map(|(arm, (gap, p))| line(format!("{arm} − {}", study.control), gap, p_value(*p)));
        let versus: Vec<_> = versus.collect();
        let said = |line: &Line<'_>| {
            format!("  {}  {}  {}", line.label, figure(line.estimate.value), span(line.estimate))
        };
        self.lines.extend(own.iter().chain(&versus).map(said));
        self.html += &html! { section.card {
            (plot::intervals(&own, "Participants", false))
            @if !versus.is_empty() { (plot::intervals(&versus, "Unadjusted p", true)) }
            p.quiet { "Unweighted, and with inattentive participants kept." }
        } }
        .into_string();
        let contrast = |(arm, (gap, p)): &(&String, (Estimate, Option<f64>))| json!({ "arm": arm, "versus": study.control, "estimate": gap.value, "interval": gap.interval, "p": p });
        let arms: Value = arms.iter().map(|(arm, own)| (arm.clone(), estimate_json(own))).collect();
        self.json.insert(
            key.into(),
            json!({ "arms": arms, "contrasts": contrasts.iter().map(contrast).collect::<Value>() }),
        );
    }
}
