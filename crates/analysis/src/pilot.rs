//! From a field pilot to a sample size. It pools the arms, so it shows no effect.

use anyhow::{Result, ensure};
use serde::Serialize;
use statrs::distribution::{ContinuousCDF, Normal};
use study::Study;
use study::event::Kind;

use crate::data::{Dataset, Post};

const POWER: f64 = 0.8;
const REDUCTIONS: [f64; 3] = [0.1, 0.2, 0.3];
/// A study with no later wave is planned for this long.
const USUAL_DAYS: u16 = 28;

#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Pilot {
    /// Those who logged anything, and their days from then to the data's last.
    pub participants: usize,
    pub participant_days: i64,
    /// Posts that match the library, for each participant.
    pub eligible_posts_a_day: f64,
    pub measure: String,
    /// Those of them that the measure counts.
    pub counted_posts_a_day: f64,
    pub rate: Option<f64>,
    /// How alike one participant's acts are.
    pub icc: Option<f64>,
    pub planned_days: u16,
    /// Empty if the pilot is too thin to tell.
    pub sample_sizes: Vec<SampleSize>,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct SampleSize {
    /// The share of the rate that a treatment removes.
    pub reduction: f64,
    pub each_arm: u64,
    pub total: u64,
}

/// The one-way analysis of variance's estimate, from each participant's posts and acts.
fn icc(counts: &[[f64; 2]], rate: f64) -> Option<f64> {
    let sum = |term: &dyn Fn(f64, f64) -> f64| {
        counts.iter().filter(|[posts, _]| *posts > 0.0).map(|[posts, acts]| term(*posts, *acts)).sum::<f64>()
    };
    let (people, posts) = (sum(&|_, _| 1.0), sum(&|posts, _| posts));
    let between = sum(&|posts, acts| posts * (acts / posts - rate).powi(2)) / (people - 1.0);
    let within = sum(&|posts, acts| acts * (1.0 - acts / posts)) / (posts - people);
    let usual = (posts - sum(&|posts, _| posts * posts) / posts) / (people - 1.0);
    let icc = (between - within) / (between + (usual - 1.0) * within);
    (people >= 5.0 && icc.is_finite()).then(|| icc.clamp(0.0, 1.0))
}

impl Pilot {
    /// `days` is how long each participant will stay: by default, until the last wave.
    pub fn of(data: &Dataset, study: &Study, days: Option<u16>) -> Result<Self> {
        let active: Vec<_> =
            data.people.values().map(|person| &person.activity).filter(|own| !own.days.is_empty()).collect();
        ensure!(
            !active.is_empty(),
            "Nobody has logged any browsing yet. A pilot needs a field study's events."
        );
        let measure = if study.primary.contains("_rate") { &study.primary } else { "share_rate_false" };
        let act = if measure.starts_with("like") { Kind::Like } else { Kind::Share };
        let counts = |post: &&Post| post.flagged && (post.is_false || !measure.ends_with("_false"));
        let each: Vec<_> = active
            .iter()
            .map(|own| {
                own.posts.values().filter(counts).fold([0.0; 2], |[posts, acts], post| {
                    [posts + 1.0, acts + f64::from(post.acts.contains(&act))]
                })
            })
            .collect();
        let last = active.iter().filter_map(|own| own.days.last()).max().copied().unwrap_or_default();
        let spans: Vec<_> = active.iter().filter_map(|own| Some(last - own.days.first()? + 1)).collect();
        let (participant_days, eligible) = (
            spans.iter().sum::<i64>(),
            active.iter().flat_map(|own| own.posts.values()).filter(|post| post.flagged),
        );
        let [posts, acts] = [0, 1].map(|at| each.iter().map(|own| own[at]).sum::<f64>());
        let rate = (posts > 0.0).then(|| acts / posts);
        let planned = study.waves.last().map(|wave| wave.after_days).filter(|days| *days > 0);
        let mut pilot = Self {
            participants: active.len(),
            participant_days,
            eligible_posts_a_day: eligible.count() as f64 / participant_days as f64,
            measure: measure.into(),
            counted_posts_a_day: posts / participant_days as f64,
            rate,
            icc: rate.and_then(|rate| icc(&each, rate)),
            planned_days: days.or(planned).unwrap_or(USUAL_DAYS),
            sample_sizes: Vec::new(),
        };
        // The mean of a daily count's square, less the part that is chance.
        let squares =
            each.iter().zip(&spans).map(|([posts, _], span)| posts * (posts - 1.0) / (*span as f64).powi(2));
        let unevenness = squares.sum::<f64>() / each.len() as f64 / pilot.counted_posts_a_day.powi(2);
        pilot.sample_sizes = REDUCTIONS
            .into_iter()
            .filter_map(|by| pilot.size(by, unevenness.max(1.0), study.arms.len()))
            .collect();
        Ok(pilot)
    }

    /// Two proportions, with the design effect of posts that cluster unevenly within participants.
    fn size(&self, reduction: f64, unevenness: f64, arms: usize) -> Option<SampleSize> {
        let (rate, icc, posts) =
            (self.rate?, self.icc?, self.counted_posts_a_day * f64::from(self.planned_days));
        // Holm's first test among all pairs of arms.
        let (normal, tests) = (Normal::standard(), (arms * arms.saturating_sub(1) / 2).max(1) as f64);
        let z = normal.inverse_cdf(1.0 - 0.025 / tests) + normal.inverse_cdf(POWER);
        let variance: f64 = [rate, rate * (1.0 - reduction)].map(|rate| rate * (1.0 - rate)).iter().sum();
        let each_arm =
            ((z / (rate * reduction)).powi(2) * variance * (1.0 / posts + unevenness * icc)).ceil() as u64;
        Some(SampleSize { reduction, each_arm, total: each_arm.saturating_mul(arms as u64) })
    }

    pub fn lines(&self) -> Vec<String> {
        let Self { participants, participant_days, measure, planned_days, .. } = self;
        let mut lines = vec![format!(
            "Badge-eligible posts a day, for each participant: {:.2}, from {participants} participants and {participant_days} of their days. {:.2} a day count towards {measure}.",
            self.eligible_posts_a_day, self.counted_posts_a_day
        )];
        let Some((rate, icc)) = self.rate.zip(self.icc) else {
            lines.push("That is too thin for a sample size, which needs 5 participants with such posts and some who act on them. Pilot for longer, or widen the library.".into());
            return lines;
        };
        lines.push(format!("In all arms together the rate is {rate:.3}, with an ICC of {icc:.3}. For 80% power over {planned_days} days, in equal arms and before attrition:"));
        lines.extend(self.sample_sizes.iter().map(|SampleSize { reduction, each_arm, total }| {
            format!("To find a rate {:.0}% lower: {each_arm} in each arm, {total} in all.", reduction * 100.0)
        }));
        lines
            .push("A small pilot gives the rate and the ICC only roughly, so recruit more than this.".into());
        lines
    }
}
