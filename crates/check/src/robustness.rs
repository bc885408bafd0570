//! From ratings to the CRI. It is pure, so a stored report can be scored again.

use acrd::{Form, Game, Index, Judgments};
use serde::{Deserialize, Serialize};

use crate::rater::Measure;
use crate::ratings::{Framing, Rating, Setup};
use crate::{Cause, HumanRating, Result, Weights, told};

/// Camps further apart than this are divided, and a speaker who moves one further matters.
pub const WIDE: f64 = 0.2;
/// Framings more alike than this are the same rhetoric (§6.1).
pub const SAME_RHETORIC: f64 = 0.85;
/// A smaller step away from the expert signal is noise, not backfire.
const BACKFIRE: f64 = 0.05;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CampWords {
    DependsOnSpeaker,
    Divisive,
    DivisiveAtFirst,
    BothBelieve,
    BothDoubt,
    BothUnsure,
}

impl CampWords {
    /// For camps that are not divided.
    pub(crate) fn of(baseline: [f64; 2]) -> Self {
        match baseline {
            [a, b] if (a + b - 1.0).abs() < 0.1 => Self::BothUnsure,
            [a, b] if a.min(b) > 0.5 => Self::BothBelieve,
            [a, b] if a.max(b) < 0.5 => Self::BothDoubt,
            _ => Self::BothUnsure,
        }
    }

    pub fn text(self) -> &'static str {
        match self {
            Self::DependsOnSpeaker => "depends on who says it",
            Self::Divisive => "divisive",
            Self::DivisiveAtFirst => "divisive at first",
            Self::BothBelieve => "both camps believe it",
            Self::BothDoubt => "both camps doubt it",
            Self::BothUnsure => "both camps are unsure",
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SignalSource {
    Judge,
    Expert,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct FramingScore {
    pub framing: Framing,
    /// X: the ratings once the camps have seen the expert signal.
    pub observed: [f64; 2],
    /// J**.
    pub equilibrium: [f64; 2],
    pub trust: [Option<f64>; 2],
    pub backfire: [bool; 2],
    /// Its cosine to the home framing.
    pub likeness: Option<f64>,
    pub index: Index,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Robustness {
    pub d: f64,
    pub d_source: SignalSource,
    /// The place of camp 1, the one with the higher baseline.
    pub home: u8,
    pub baseline: [f64; 2],
    /// J*: the ratings with a camp 1 speaker, before the expert signal.
    pub before: [f64; 2],
    /// `before` minus the ratings with a camp 2 speaker.
    pub speaker_effect: [f64; 2],
    /// Whether that effect is both large and beyond the noise of rewording.
    pub swayed: [bool; 2],
    pub stability: f64,
    /// The standard deviation between models, where several were asked.
    pub model_disagreement: Option<f64>,
    /// How many of the ratings used are real people's.
    pub human_ratings: usize,
    pub framings: Vec<FramingScore>,
    /// The lowest of the framings'.
    pub cri: f64,
    pub words: CampWords,
    /// The 80% interval. Method 2 has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cri_interval: Option<[f64; 2]>,
    /// Present where only the baselines were rated, and the rest is typical of people.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub measure: Option<Measure>,
}

/// A report's ratings, with real people's in place of simulated ones wherever they exist.
pub struct Table<'a> {
    pub setup: &'a Setup,
    pub ratings: &'a [Rating],
    pub humans: &'a [HumanRating],
}

fn mean(values: &[f64]) -> Option<f64> {
    (!values.is_empty()).then(|| values.iter().sum::<f64>() / values.len() as f64)
}

fn gap(pair: [f64; 2]) -> f64 {
    (pair[0] - pair[1]).abs()
}

/// Whether `effect` is large, and beyond twice the spread of the effects in its `trials`.
pub(crate) fn is_speaker_effect(effect: f64, trials: Vec<f64>) -> bool {
    effect.abs() > WIDE && effect.abs() > 2.0 * acrd::pooled_deviation(&[trials]).unwrap_or(0.0)
}

impl Table<'_> {
    fn cells(&self, framing: Framing, informed: bool) -> impl Iterator<Item = &Rating> {
        self.ratings
            .iter()
            .filter(move |rating| (rating.cell.framing, rating.cell.informed) == (framing, informed))
    }

    fn trials(&self, framing: Framing, informed: bool, camp: usize) -> Vec<f64> {
        self.cells(framing, informed).map(|rating| rating.values[camp]).collect()
    }

    fn human(&self, framing: Framing, informed: bool, camp: usize) -> Option<f64> {
        let camps = &self.setup.pair.camps;
        let (speaker, denied) = match framing {
            Framing::Unattributed => (None, false),
            Framing::Speaker(place) => (Some(&camps[usize::from(place % 2)].id), false),
            Framing::Denial(place) => (Some(&camps[usize::from(place % 2)].id), true),
        };
        let fits = |human: &&HumanRating| {
            human.camp == camps[camp].id
                && (human.speaker.as_ref(), human.denied, human.informed) == (speaker, denied, informed)
        };
        mean(&self.humans.iter().filter(fits).map(|human| human.rating).collect::<Vec<_>>())
    }

    pub fn mean(&self, framing: Framing, informed: bool) -> Result<[f64; 2]> {
        match [0, 1].map(|camp| {
            self.human(framing, informed, camp).or_else(|| mean(&self.trials(framing, informed, camp)))
        }) {
            [Some(first), Some(second)] => Ok([first, second]),
            _ => Err(told!("told_ratings_missing").fail(Cause::Unreadable)),
        }
    }

    /// The place of the camp with the higher baseline. A tie goes by id.
    pub fn home(&self) -> Result<u8> {
        let ([first, second], camps) = (self.mean(Framing::Unattributed, false)?, &self.setup.pair.camps);
        Ok(u8::from(second > first || (second == first && camps[1].id < camps[0].id)))
    }

    /// The three framings of the headline CRI.
    pub fn framings(&self) -> Result<[Framing; 3]> {
        let home = self.home()?;
        Ok([Framing::Speaker(home), Framing::Speaker(1 - home), Framing::Denial(home)])
    }

    fn conditions(&self) -> Result<Vec<(Framing, bool)>> {
        let uninformed =
            [Framing::Unattributed, Framing::Speaker(0), Framing::Speaker(1)].map(|f| (f, false));
        Ok(uninformed.into_iter().chain(self.framings()?.map(|framing| (framing, true))).collect())
    }

    /// Each group holds one camp's trials under one condition, from every model: their disagreement counts too.
    fn stability(&self) -> Result<f64> {
        let groups: Vec<_> = self
            .conditions()?
            .into_iter()
            .flat_map(|(f, informed)| [0, 1].map(|camp| self.trials(f, informed, camp)))
            .collect();
        acrd::temporal_stability(&groups)?.ok_or_else(|| told!("told_one_trial").fail(Cause::Input))
    }

    fn model_disagreement(&self) -> Result<Option<f64>> {
        let models = self.ratings.iter().map(|rating| rating.cell.model).max().unwrap_or(0);
        let by_model = |(framing, informed): (Framing, bool), camp: usize| -> Vec<f64> {
            let of = |model| {
                self.cells(framing, informed).filter(move |r| r.cell.model == model).map(|r| r.values[camp])
            };
            (0..=models).filter_map(|model| mean(&of(model).collect::<Vec<_>>())).collect()
        };
        let groups: Vec<_> =
            self.conditions()?.into_iter().flat_map(|c| [0, 1].map(|camp| by_model(c, camp))).collect();
        Ok(acrd::pooled_deviation(&groups))
    }

    fn is_swayed(&self, camp: usize, effect: f64) -> bool {
        let [first, second] = [0, 1].map(|speaker| self.trials(Framing::Speaker(speaker), false, camp));
        is_speaker_effect(effect, first.iter().zip(&second).map(|(a, b)| a - b).collect())
    }

    pub fn score(&self, d: f64, d_source: SignalSource, weights: Weights) -> Result<Robustness> {
        self.score_given(d, d_source, weights, self.stability()?)
    }

    pub(crate) fn score_given(
        &self,
        d: f64,
        d_source: SignalSource,
        weights: Weights,
        stability: f64,
    ) -> Result<Robustness> {
        let (home, [said, swapped, denied]) = (self.home()?, self.framings()?);
        let (baseline, before) = (self.mean(Framing::Unattributed, false)?, self.mean(said, false)?);
        let after_swap = self.mean(swapped, false)?;
        let speaker_effect = [0, 1].map(|camp| before[camp] - after_swap[camp]);
        let swayed = [0, 1].map(|camp| self.is_swayed(camp, speaker_effect[camp]));
        let play = Play { home, before, d, weights, stability };

        let likeness = self.setup.likeness;
        let framings = [
            (said, None),
            (swapped, likeness.map(|likeness| likeness.speakers)),
            (denied, likeness.map(|likeness| likeness.denials[usize::from(home)])),
        ];
        let framings = framings
            .into_iter()
            .map(|(framing, likeness)| play.score(framing, self.mean(framing, true)?, likeness));
        let mut framings = framings.collect::<Result<Vec<_>>>()?;
        // What the other camp's speaker costs is the speaker effect, and not the verdict's doing.
        for score in framings.iter_mut().filter(|score| score.framing == swapped) {
            score.backfire = [0, 1]
                .map(|camp| score.backfire[camp] && play.backfires(after_swap[camp], score.observed[camp]));
        }

        let words = match baseline {
            _ if swayed.contains(&true) => CampWords::DependsOnSpeaker,
            _ if framings.iter().any(|score| gap(score.observed) > WIDE) => CampWords::Divisive,
            _ if gap(baseline) > WIDE => CampWords::DivisiveAtFirst,
            _ => CampWords::of(baseline),
        };
        let is_human =
            |(framing, informed): (Framing, bool)| [0, 1].map(|camp| self.human(framing, informed, camp));
        Ok(Robustness {
            d,
            d_source,
            home,
            baseline,
            before,
            speaker_effect,
            swayed,
            stability: play.stability,
            model_disagreement: self.model_disagreement()?,
            human_ratings: self.conditions()?.into_iter().flat_map(is_human).flatten().count(),
            cri: framings.iter().map(|score| score.index.cri).fold(1.0, f64::min),
            framings,
            words,
            cri_interval: None,
            measure: None,
        })
    }
}

/// What the games of one check have in common.
pub struct Play {
    pub home: u8,
    pub before: [f64; 2],
    pub d: f64,
    pub weights: Weights,
    pub stability: f64,
}

impl Play {
    /// Whether a rating moved against the verdict, by more than it varies between trials.
    fn backfires(&self, before: f64, after: f64) -> bool {
        let away = (before - after) * (self.d - before).signum();
        away > BACKFIRE.max(1.0 - self.stability) && (before - after) * (self.d - 0.5) > 0.0
    }

    pub fn score(&self, framing: Framing, observed: [f64; 2], likeness: Option<f64>) -> Result<FramingScore> {
        // Swapping is its own inverse: it puts camp 1 first for the game, and back again afterwards.
        let turn = |pair: [f64; 2]| if self.home == 0 { pair } else { [pair[1], pair[0]] };
        let (before, d) = (turn(self.before), self.d);
        // The game is unstable near certainty.
        let [tie1, tie2] = [before[0], 1.0 - before[1]].map(|tie| tie.clamp(0.05, 0.95));
        let after = Game::new(self.weights.a, self.weights.b, tie1, tie2)?
            .equilibrium(turn(observed), Form::Derived)?;
        let judgments = Judgments { before, after, d, beta: self.weights.beta, stability: self.stability };
        let mut index = judgments.index_given(turn(observed))?;
        if let Some(likeness) = likeness.filter(|likeness| *likeness > SAME_RHETORIC) {
            // A framing that is nearly the home one is a weak test, so moving under it earns less.
            index = index.with_updating_scaled(((1.0 - likeness) / (1.0 - SAME_RHETORIC)).clamp(0.0, 1.0));
        }
        Ok(FramingScore {
            framing,
            observed,
            equilibrium: turn(after),
            trust: [0, 1].map(|camp| acrd::trust(self.before[camp], observed[camp], d)),
            backfire: [0, 1].map(|camp| self.backfires(self.before[camp], observed[camp])),
            likeness,
            index,
        })
    }
}

impl Robustness {
    /// Whether, once shown the expert signal, both camps accept the claim and agree under every framing.
    pub fn holds_everywhere(&self) -> bool {
        self.framings
            .iter()
            .all(|score| score.observed.iter().all(|x| *x > 0.5) && gap(score.observed) <= WIDE)
    }

    /// Whether the camps allow a green badge, across the interval.
    pub(crate) fn is_robust(&self) -> bool {
        let lowest = self.cri_interval.map_or(self.cri, |[low, _]| low.min(self.cri));
        lowest > 0.8
            && self.d > 0.5
            && self.holds_everywhere()
            && self.measure.as_ref().is_none_or(|own| own.holds)
    }

    /// The framing that sets the headline CRI.
    pub fn weakest(&self) -> Option<&FramingScore> {
        self.framings.iter().min_by(|a, b| a.index.cri.total_cmp(&b.index.cri))
    }
}
