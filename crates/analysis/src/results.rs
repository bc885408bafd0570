//! From a dataset to each arm's estimates and the contrasts between arms.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use indexmap::IndexMap;
use study::CAMP;
use study::event::Phase;

use crate::data::{Dataset, Person};
use crate::estimate::{Estimate, Outcome, estimate, holm};
use crate::measures::{EACH_GROUP, EACH_WAVE, MEASURES};
use crate::options::{Options, arm_seed};
use crate::stages::{AFTER, BEFORE, Stages};
use crate::tally::{Layout, Tally};
use crate::totals::Totals;
use crate::weights;

const MAX_GROUPS: usize = 30;
const SMALLEST_STRATUM: usize = 3;
/// Arms times stages times claims.
const MAX_CELLS: usize = 2_000_000;

/// An arm, or a group within one.
pub(crate) struct Sample {
    pub arm: String,
    /// The column and its value.
    pub group: Option<[String; 2]>,
    pub participants: usize,
    /// One for each of [`Results::outcomes`], or of [`Results::group_outcomes`].
    pub estimates: Vec<Estimate>,
}

pub(crate) struct Contrast {
    pub arm: String,
    pub versus: String,
    pub outcome: Outcome,
    pub estimate: Estimate,
    pub p: Option<f64>,
    pub p_adjusted: Option<f64>,
}

#[derive(serde::Serialize)]
pub(crate) struct ClaimResult {
    pub arm: String,
    pub claim: String,
    pub expert: Option<f64>,
    /// Each camp's mean rating.
    pub before: Option<[f64; 2]>,
    pub after: [f64; 2],
    pub cri: Option<f64>,
    pub cri_ceiling: Option<f64>,
}

#[derive(Default)]
pub struct Results {
    pub(crate) options: Options,
    pub(crate) ratings: usize,
    pub(crate) follow_ups: Vec<String>,
    pub(crate) outcomes: Vec<Outcome>,
    pub(crate) group_outcomes: Vec<Outcome>,
    pub(crate) arms: Vec<Sample>,
    pub(crate) groups: Vec<Sample>,
    pub(crate) contrasts: Vec<Contrast>,
    pub(crate) claims: Vec<ClaimResult>,
    /// What a reader should know before trusting the figures.
    pub notes: Vec<String>,
    pub supplement: crate::supplement::Supplement,
}

/// The camps to compare, if both have members.
fn camps(data: &Dataset, told: Option<&[String; 2]>, notes: &mut Vec<String>) -> Option<[usize; 2]> {
    let mut sizes = BTreeMap::<usize, usize>::new();
    data.people
        .values()
        .filter_map(|person| person.traits.get(CAMP))
        .for_each(|camp| *sizes.entry(*camp).or_default() += 1);
    if let Some(told) = told {
        let [first, second] = told.each_ref().map(|name| {
            let camp = data.values.find(name).filter(|camp| sizes.contains_key(camp));
            notes.extend(camp.is_none().then(|| format!("Nobody is in the camp \"{name}\".")));
            camp
        });
        return Some([first?, second?]).filter(|_| first != second);
    }
    let mut largest: Vec<_> = sizes.keys().copied().collect();
    largest.sort_by_key(|camp| (std::cmp::Reverse(sizes[camp]), data.values.name(*camp).to_lowercase()));
    notes.extend(
        (largest.len() > 2).then(|| format!("Of {} camps, the two largest are compared.", largest.len())),
    );
    largest.first_chunk().copied()
}

fn control(data: &Dataset, told: Option<&str>) -> Result<Option<usize>> {
    let unknown = |name| format!("There is no arm \"{name}\". The arms are {}.", data.arms.all().join(", "));
    match told {
        Some(name) => data.arms.find(name).with_context(|| unknown(name)).map(Some),
        None => Ok(["control", "none", "placebo"].into_iter().find_map(|name| data.arms.find(name))),
    }
}

fn outcomes(layout: &Layout<'_>) -> Vec<Outcome> {
    let main = MEASURES.iter().map(|measure| {
        let stage = if measure.name == "persistence" { layout.last_follow_up() } else { Some(AFTER) };
        Outcome { measure, stage, wave: None }
    });
    let later = layout.stages.follow_ups.iter().zip(AFTER + 1..).flat_map(|(wave, stage)| {
        let measures = MEASURES.iter().filter(|measure| EACH_WAVE.contains(&measure.name));
        measures.map(move |measure| Outcome { measure, stage: Some(stage), wave: Some(wave.clone()) })
    });
    main.chain(later).collect()
}

/// An arm's participants, in the order of their ids so that the order of the rows changes nothing.
fn members(data: &Dataset, arm: usize, attentive_only: bool) -> Vec<&Person> {
    let failed = |person: &Person| person.roll.as_ref().and_then(|roll| roll.attention_failed) > Some(0);
    let kept =
        data.people.iter().filter(|(_, person)| person.arm == arm && !(attentive_only && failed(person)));
    kept.collect::<BTreeMap<_, _>>().into_values().collect()
}

/// The places of each stratum's members, if there are several. Blocks cannot balance small ones, so those are one.
fn strata(data: &Dataset, people: &[(&Person, Tally)]) -> Option<Vec<Vec<usize>>> {
    let key = |person: &Person| {
        data.strata.iter().map(|column| person.traits.get(column).copied()).collect::<Vec<_>>()
    };
    let (mut sizes, mut strata) = (BTreeMap::<_, usize>::new(), IndexMap::<_, Vec<_>>::new());
    people.iter().for_each(|(person, _)| *sizes.entry(key(person)).or_default() += 1);
    for (place, (person, _)) in people.iter().enumerate() {
        strata.entry(Some(key(person)).filter(|key| sizes[key] >= SMALLEST_STRATUM)).or_default().push(place);
    }
    (strata.len() > 1).then(|| strata.into_values().collect())
}

impl Results {
    pub(crate) fn is_primary(&self, outcome: &Outcome) -> bool {
        outcome.measure.name == self.options.primary && outcome.wave.is_none()
    }

    fn add_arm(&mut self, layout: &Layout<'_>, arm: &str, people: &[(&Person, Tally)]) -> Result<()> {
        let (data, Options { resamples, seed, .. }) = (layout.data, self.options.clone());
        let run = |sample: &[&Tally], outcomes: &[Outcome], group: Option<[String; 2]>, resamples| Sample {
            estimates: estimate(layout, sample, None, outcomes, resamples, arm_seed(seed, arm)),
            arm: arm.into(),
            group,
            participants: sample.len(),
        };
        let all: Vec<_> = people.iter().map(|(_, tally)| tally).collect();
        let mut whole = run(&all, &self.outcomes, None, resamples);
        // The arms were balanced within strata, so what differs between strata is no error of a contrast.
        if let Some(strata) = strata(data, people) {
            let within =
                estimate(layout, &all, Some(&strata), &self.outcomes, resamples, arm_seed(seed, arm));
            whole.estimates.iter_mut().zip(&within).for_each(|(own, within)| own.contrast_as(within));
        }
        self.arms.push(whole);
        for column in &self.options.by {
            let mut groups = BTreeMap::<&str, Vec<&Tally>>::new();
            for (person, tally) in people {
                person
                    .traits
                    .get(column)
                    .into_iter()
                    .for_each(|value| groups.entry(data.values.name(*value)).or_default().push(tally));
            }
            ensure!(
                groups.len() <= MAX_GROUPS,
                "`{column}` has over {MAX_GROUPS} values. Merge some, or group by another column with --by."
            );
            for (value, sample) in groups {
                self.groups.push(run(
                    &sample,
                    &self.group_outcomes,
                    Some([column.clone(), value.into()]),
                    resamples.min(300),
                ));
            }
        }
        let totals = Totals::of(layout, all.into_iter().map(|tally| (tally, 1.0)));
        let icc = totals.icc();
        let claims = data.claims.iter().enumerate().filter_map(|(claim, (name, expert))| {
            Some(ClaimResult {
                after: totals.camps(AFTER, claim)?,
                before: totals.camps(BEFORE, claim),
                cri: icc.and_then(|icc| totals.claim_cri(claim, icc)),
                cri_ceiling: totals.claim_cri(claim, 1.0),
                arm: arm.into(),
                claim: name.clone(),
                expert: *expert,
            })
        });
        self.claims.extend(claims);
        Ok(())
    }

    /// Every arm against each before it. The primary outcome's tests are one family, and all the rest another.
    fn add_contrasts(&mut self) {
        let mut contrasts = Vec::new();
        for (place, outcome) in self.outcomes.iter().enumerate() {
            for (at, versus) in self.arms.iter().enumerate() {
                contrasts.extend(self.arms[at + 1..].iter().filter_map(|arm| {
                    let (estimate, p) = arm.estimates[place].minus(&versus.estimates[place])?;
                    let (arm, versus, outcome) = (arm.arm.clone(), versus.arm.clone(), outcome.clone());
                    Some(Contrast { arm, versus, outcome, estimate, p, p_adjusted: p })
                }));
            }
        }
        for primary in [true, false] {
            let family =
                contrasts.iter_mut().filter(|contrast| self.is_primary(&contrast.outcome) == primary);
            holm(family.filter_map(|contrast| contrast.p_adjusted.as_mut()).collect());
        }
        self.contrasts = contrasts;
    }
}

pub fn analyze(data: &Dataset, options: &Options) -> Result<Results> {
    let mut notes = data.notes.clone();
    let control = control(data, options.control.as_deref())?;
    let camps = camps(data, options.camps.as_ref(), &mut notes);
    let mut layout = Layout::new(data, Stages::of(data, &options.waves)?, camps);
    let mut arms: Vec<_> = (0..data.arms.all().len()).collect();
    arms.sort_by_key(|arm| (Some(*arm) != control, data.arms.name(*arm).to_lowercase()));
    let cells = arms.len() * layout.stages.count() * data.claims.len();
    ensure!(cells <= MAX_CELLS, "Arms times waves times claims is over {MAX_CELLS}. Analyse fewer at once.");

    let (mut samples, mut repeats) = (Vec::new(), 0);
    for arm in arms {
        let (name, people) = (data.arms.name(arm), members(data, arm, options.attentive_only));
        let weights = match options.weighted {
            true => weights::of(data, name, &people, &options.targets)?,
            false => vec![1.0; people.len()],
        };
        let tally = |(person, weight)| {
            let (tally, repeated) = layout.tally(person, weight);
            repeats += repeated;
            (person, tally)
        };
        samples.push((name, people.into_iter().zip(weights).map(tally).collect::<Vec<_>>()));
    }
    let everyone = samples.iter().flat_map(|(_, people)| people);
    layout.leanings = Totals::of(&layout, everyone.clone().map(|(_, tally)| (tally, 1.0))).leanings();

    let ratings = everyone.clone().flat_map(|(person, _)| &person.ratings);
    let stray =
        ratings.clone().filter(|r| r.phase != Phase::Speaker && layout.stages.of_rating(r).is_none()).count();
    let left_out = data.people.len() - everyone.count();
    let counted = [
        (repeats, "Ratings that repeat a participant, claim, phase and wave, and were averaged"),
        (stray, "Ratings marked as before in a later wave, which were left out"),
        (left_out, "This is not intention to treat. Participants left out for failing an attention check"),
    ];
    notes.extend(
        counted.iter().filter(|(count, _)| *count > 0).map(|(count, what)| format!("{what}: {count}.")),
    );

    if repeats > 0 && ratings.clone().all(|rating| rating.phase == Phase::Post) {
        notes.push("No rating is marked as before. If some are, their column must be named `phase`.".into());
    }

    let outcomes = outcomes(&layout);
    let mut results = Results {
        options: Options {
            camps: camps.map(|camps| camps.map(|camp| data.values.name(camp).to_owned())),
            control: control.map(|arm| data.arms.name(arm).to_owned()),
            ..options.clone()
        },
        ratings: ratings.count(),
        follow_ups: layout.stages.follow_ups.clone(),
        group_outcomes: outcomes
            .iter()
            .filter(|o| o.wave.is_none() && EACH_GROUP.contains(&o.measure.name))
            .cloned()
            .collect(),
        outcomes,
        notes,
        ..Results::default()
    };
    samples.iter().try_for_each(|(arm, people)| results.add_arm(&layout, arm, people))?;
    results.add_contrasts();
    results.claims.sort_by(|a, b| a.claim.cmp(&b.claim));
    Ok(results)
}
