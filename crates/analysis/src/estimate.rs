//! Estimates with their uncertainty. Standard errors come from resampling participants. Intervals
//! are Student's and Welch's on those errors, because percentile intervals are too narrow in small arms.

use statrs::distribution::{ContinuousCDF, StudentsT};

use crate::measures::Measure;
use crate::tally::{Layout, Tally, slot};
use crate::totals::Totals;

const FEWEST_PARTICIPANTS: f64 = 5.0;
/// The share of resamples in which a measure must exist.
const MOSTLY: f64 = 0.95;

/// A measure at a stage.
#[derive(Clone)]
pub struct Outcome {
    pub measure: &'static Measure,
    /// `None` if the data has no stage for it.
    pub stage: Option<usize>,
    /// The follow-up's name, where it is given for each.
    pub wave: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
struct Spread {
    variance: f64,
    freedom: f64,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Estimate {
    pub value: Option<f64>,
    /// At 95%.
    pub interval: Option<[f64; 2]>,
    /// The participants behind it.
    pub n: usize,
    /// Why there is no value, or no interval.
    pub reason: Option<&'static str>,
    spread: Option<Spread>,
}

impl Spread {
    fn student(self) -> Option<StudentsT> {
        StudentsT::new(0.0, self.variance.sqrt(), self.freedom).ok().filter(|_| self.variance > 1e-20)
    }
}

impl Estimate {
    fn new(value: f64, n: usize, spread: Result<Spread, &'static str>, [low, high]: [f64; 2]) -> Self {
        let student =
            spread.and_then(|s| s.student().ok_or("No interval: participants do not differ in it."));
        let reach = student.map(|student| student.inverse_cdf(0.975));
        let interval = reach.ok().map(|reach| [(value - reach).max(low), (value + reach).min(high)]);
        Self { value: Some(value), interval, n, reason: reach.err(), spread: spread.ok() }
    }

    /// Any statistic of a sample of participants.
    pub(crate) fn resampled<T>(
        sample: &[T],
        statistic: impl Fn(&[&T]) -> Option<f64>,
        resamples: usize,
        seed: u64,
    ) -> Self {
        let Some(value) = statistic(&sample.iter().collect::<Vec<_>>()) else {
            return Self { reason: Some("Too few have answered."), ..Self::default() };
        };
        let mut random = fastrand::Rng::with_seed(seed);
        let replicate = |_| {
            statistic(
                &sample
                    .iter()
                    .map(|_| &sample[random.u32(..sample.len() as u32) as usize])
                    .collect::<Vec<_>>(),
            )
        };
        let replicates: Vec<_> = (0..resamples).filter_map(replicate).collect();
        Self::new(value, sample.len(), spread(&replicates, resamples, sample.len() as f64), [-1.0, 1.0])
    }

    /// It keeps its own interval, and takes the other's error into its contrasts.
    pub(crate) fn contrast_as(&mut self, other: &Self) {
        self.spread =
            self.spread.map(|own| other.spread.filter(|other| other.student().is_some()).unwrap_or(own));
    }

    /// This one minus another arm's, with its two-sided p.
    pub fn minus(&self, other: &Self) -> Option<(Self, Option<f64>)> {
        let value = self.value? - other.value?;
        let welch = |(a, b): (Spread, Spread)| {
            let variance = a.variance + b.variance;
            let freedom =
                variance.powi(2) / (a.variance.powi(2) / a.freedom + b.variance.powi(2) / b.freedom);
            Spread { variance, freedom }
        };
        let spread = self.spread.zip(other.spread).map(welch);
        let p = spread.and_then(Spread::student).map(|student| 2.0 * student.sf(value.abs()));
        let spread = spread.ok_or("No interval: an arm has too few participants.");
        Some((Self::new(value, self.n + other.n, spread, [f64::NEG_INFINITY, f64::INFINITY]), p))
    }
}

/// Kish's effective number of the participants who have `slot`.
fn effective_count(sample: &[&Tally], slot: usize) -> f64 {
    let weights = sample.iter().filter(|tally| tally.has(slot)).map(|tally| tally.weight);
    let (sum, squares) =
        weights.fold((0.0, 0.0), |(sum, squares), weight| (sum + weight, squares + weight * weight));
    if squares > 0.0 { sum * sum / squares } else { 0.0 }
}

fn spread(replicates: &[f64], resamples: usize, participants: f64) -> Result<Spread, &'static str> {
    let count = replicates.len() as f64;
    if participants < FEWEST_PARTICIPANTS - 1e-9 || count < MOSTLY * resamples as f64 {
        return Err("No interval: it rests on too few participants.");
    }
    let mean = replicates.iter().sum::<f64>() / count;
    let variance = replicates.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / (count - 1.0);
    // Resampling n of n understates a variance by (n − 1) / n.
    Ok(Spread { variance: variance * participants / (participants - 1.0), freedom: participants - 1.0 })
}

/// How often each of `size` participants is drawn. Within strata, one fewer is drawn than each has, and
/// scaled up (Rao and Wu, 1988), or small ones would understate the variance.
fn resample(size: usize, strata: Option<&[Vec<usize>]>, random: &mut fastrand::Rng) -> Vec<f64> {
    let (mut times, mut draw) = (vec![0.0; size], |among: usize| random.u32(..among as u32) as usize);
    let Some(strata) = strata else {
        (0..size).for_each(|_| times[draw(size)] += 1.0);
        return times;
    };
    for members in strata {
        let draws = members.len().max(2) - 1;
        (0..draws).for_each(|_| times[members[draw(members.len())]] += members.len() as f64 / draws as f64);
    }
    times
}

/// `strata` are places in `sample`.
pub fn estimate(
    layout: &Layout<'_>,
    sample: &[&Tally],
    strata: Option<&[Vec<usize>]>,
    outcomes: &[Outcome],
    resamples: usize,
    seed: u64,
) -> Vec<Estimate> {
    let value = |outcome: &Outcome, totals: &Totals<'_>| {
        outcome.measure.value(totals, outcome.stage?).filter(|value| value.is_finite())
    };
    let whole = Totals::of(layout, sample.iter().map(|tally| (*tally, 1.0)));
    let mut found: Vec<_> =
        outcomes.iter().map(|outcome| (outcome, value(outcome, &whole), Vec::new())).collect();
    let mut random = fastrand::Rng::with_seed(seed);
    for _ in (0..resamples).filter(|_| !sample.is_empty()) {
        let times = resample(sample.len(), strata, &mut random);
        let totals = Totals::of(layout, sample.iter().copied().zip(times));
        for (outcome, _, replicates) in found.iter_mut().filter(|(_, value, _)| value.is_some()) {
            replicates.extend(value(outcome, &totals));
        }
    }
    let finish = |(outcome, value, replicates): (&Outcome, Option<f64>, Vec<f64>)| {
        let Some((value, stage)) = value.zip(outcome.stage) else {
            return Estimate { reason: Some(outcome.measure.needs), ..Estimate::default() };
        };
        let slots = || outcome.measure.support.iter().map(|sum| slot(stage, *sum));
        let n = sample.iter().filter(|tally| slots().any(|slot| tally.has(slot))).count();
        let fewest = slots().map(|slot| effective_count(sample, slot)).fold(f64::INFINITY, f64::min);
        let unbiased = if strata.is_some() { (fewest - 1.0) / fewest } else { 1.0 };
        let spread = spread(&replicates, resamples, fewest)
            .map(|own| Spread { variance: own.variance * unbiased, ..own });
        Estimate::new(value, n, spread, outcome.measure.range)
    };
    found.into_iter().map(finish).collect()
}

/// Holm's adjustment of a family of p-values, in place.
pub fn holm(mut family: Vec<&mut f64>) {
    family.sort_by(|a, b| a.total_cmp(b));
    let (count, mut highest) = (family.len(), 0.0);
    for (rank, p) in family.into_iter().enumerate() {
        highest = (*p * (count - rank) as f64).clamp(highest, 1.0);
        *p = highest;
    }
}

#[test]
fn holm_matches_a_worked_example() {
    let mut values = [0.04, 0.01, 0.03, 0.6];
    holm(values.iter_mut().collect());
    assert!(values.iter().zip([0.09, 0.04, 0.09, 0.6]).all(|(got, wanted)| (got - wanted).abs() < 1e-12));
}
