//! Participants and their ratings, as the analysis needs them.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, ensure};
use indexmap::IndexMap;
use jiff::Timestamp;
use study::Study;
use study::event::{Event, Kind, Phase};
use study::lab::share_of;

const MAX_ARMS: usize = 50;
const MAX_WAVES: usize = 50;
const MAX_CLAIMS: usize = 100_000;

/// Everything that the server holds on one participant, but for Prolific's ids.
#[derive(Debug, Clone, PartialEq)]
pub struct Record {
    pub id: String,
    pub arm: String,
    pub joined: Timestamp,
    /// The version that they agreed to.
    pub hash: String,
    pub answers: BTreeMap<String, String>,
    pub events: Vec<Event>,
}

impl Record {
    pub fn waves_due<'a>(&self, study: &'a Study, now: Timestamp) -> Vec<&'a str> {
        let has_opened = |place: usize| {
            study.window(place, self.joined).is_some_and(|(opens, closes)| opens <= now && opens < closes)
        };
        study
            .waves
            .iter()
            .enumerate()
            .filter(|(place, _)| has_opened(*place))
            .map(|(_, wave)| &*wave.id)
            .collect()
    }

    pub fn waves_done(&self) -> Vec<&str> {
        self.events
            .iter()
            .filter(|event| event.kind == Kind::WaveDone)
            .filter_map(|event| event.wave.as_deref())
            .collect()
    }

    /// `None` if they met no attention check.
    pub fn attention_failed(&self) -> Option<usize> {
        self.events
            .iter()
            .filter_map(|event| event.passed.filter(|_| event.kind == Kind::Attention))
            .map(|passed| usize::from(!passed))
            .reduce(|a, b| a + b)
    }
}

/// Names that are the same but for their case are one name, in its first spelling.
#[derive(Default)]
pub(crate) struct Names(IndexMap<String, String>);

impl Names {
    pub fn place(&mut self, name: &str) -> usize {
        let entry = self.0.entry(name.to_lowercase());
        let place = entry.index();
        entry.or_insert_with(|| name.to_owned());
        place
    }

    pub fn find(&self, name: &str) -> Option<usize> {
        self.0.get_index_of(&name.trim().to_lowercase())
    }

    pub fn name(&self, place: usize) -> &str {
        &self.0[place]
    }

    pub fn all(&self) -> Vec<&str> {
        self.0.values().map(String::as_str).collect()
    }
}

pub(crate) struct Rating {
    pub claim: u32,
    pub wave: u8,
    pub phase: Phase,
    /// From 0 to 1, like `credibility` and `share`.
    pub value: f64,
    pub latency_ms: Option<f32>,
    pub credibility: Option<f32>,
    pub share: Option<f32>,
    /// The speaker's camp, as a place in [`Dataset::values`].
    pub speaker: Option<u32>,
}

/// What someone did with a post.
#[derive(Default)]
pub(crate) struct Post {
    pub flagged: bool,
    pub is_false: bool,
    pub cri: Option<f64>,
    pub acts: BTreeSet<Kind>,
}

#[derive(Default)]
pub(crate) struct Activity {
    pub posts_seen: u32,
    pub checks_asked: u32,
    /// Since 1970, in UTC.
    pub days: BTreeSet<i64>,
    pub posts: BTreeMap<String, Post>,
    pub helpful: BTreeMap<String, bool>,
}

/// What the list of participants says of someone.
#[derive(Default)]
pub(crate) struct Roll {
    pub withdrawn: bool,
    pub joined: Option<Timestamp>,
    pub due: Vec<usize>,
    pub done: Vec<usize>,
    pub attention_failed: Option<usize>,
}

#[derive(Default)]
pub(crate) struct Person {
    pub arm: usize,
    /// Each column's value, as a place in [`Dataset::values`].
    pub traits: BTreeMap<String, usize>,
    pub weight: Option<f64>,
    pub roll: Option<Roll>,
    pub ratings: Vec<Rating>,
    pub activity: Activity,
}

#[derive(Default)]
pub struct Dataset {
    pub(crate) people: IndexMap<String, Person>,
    pub(crate) arms: Names,
    pub(crate) waves: Names,
    pub(crate) values: Names,
    /// Each claim's expert signal.
    pub(crate) claims: IndexMap<String, Option<f64>>,
    /// The kinds of event that anyone logged.
    pub(crate) kinds: BTreeSet<Kind>,
    pub(crate) notes: Vec<String>,
    /// The columns within whose answers the arms were balanced.
    pub(crate) strata: Vec<String>,
}

pub(crate) fn withdrawn_ids(arm: &str, count: u64) -> impl Iterator<Item = String> {
    (1..=count).map(move |number| format!("withdrawn_{arm}_{number}"))
}

pub fn day_of(moment: Timestamp) -> i64 {
    moment.as_second().div_euclid(86_400)
}

impl Dataset {
    /// An empty one that knows the study's arms, waves and claims.
    pub fn of(study: &Study) -> Self {
        let mut data = Self { strata: study.strata.clone(), ..Self::default() };
        for arm in &study.arms {
            data.arms.place(&arm.id);
        }
        for wave in &study.waves {
            data.waves.place(&wave.id);
        }
        data.claims = study.claims.iter().map(|claim| (claim.id.clone(), study.expert(claim))).collect();
        data
    }

    pub fn is_empty(&self) -> bool {
        self.people.is_empty()
    }

    /// Whether anyone has a value in this column, or this very value.
    pub fn has(&self, column: &str, value: Option<&str>) -> bool {
        let mut given = self.people.values().filter_map(|person| person.traits.get(column));
        given.any(|own| value.is_none_or(|value| self.values.find(value) == Some(*own)))
    }

    pub(crate) fn person(&mut self, id: &str, arm: &str) -> Result<usize> {
        let arm = self.arms.place(arm);
        ensure!(arm < MAX_ARMS, "there are over {MAX_ARMS} arms. Check the `arm` column");
        let Some((place, _, known)) = self.people.get_full(id) else {
            return Ok(self.people.insert_full(id.into(), Person { arm, ..Person::default() }).0);
        };
        ensure!(
            known.arm == arm,
            "participant \"{id}\" is in both \"{}\" and \"{}\". Each needs one arm, and an id of their own",
            self.arms.name(known.arm),
            self.arms.name(arm)
        );
        Ok(place)
    }

    pub(crate) fn set_trait(&mut self, person: usize, column: &str, value: &str) -> Result<()> {
        let (value, traits) = (self.values.place(value), &mut self.people[person].traits);
        match traits.get(column) {
            Some(&known) => ensure!(
                known == value,
                "this participant's `{column}` is both \"{}\" and \"{}\". Give each participant one",
                self.values.name(known),
                self.values.name(value)
            ),
            None => drop(traits.insert(column.into(), value)),
        }
        Ok(())
    }

    pub(crate) fn claim(&mut self, id: &str, expert: Option<f64>) -> Result<u32> {
        let place =
            self.claims.get_index_of(id).unwrap_or_else(|| self.claims.insert_full(id.into(), expert).0);
        ensure!(place < MAX_CLAIMS, "there are over {MAX_CLAIMS} claims. Check the `claim` column");
        if let Some(expert) = expert {
            let known = *self.claims[place].get_or_insert(expert);
            ensure!(
                (known - expert).abs() < 1e-9,
                "claim \"{id}\" has `expert` {known} and {expert}. Give each claim one"
            );
        }
        Ok(place as u32)
    }

    pub(crate) fn wave(&mut self, name: &str) -> Result<usize> {
        let place = self.waves.place(name);
        ensure!(place < MAX_WAVES, "there are over {MAX_WAVES} waves. Check the `wave` column");
        Ok(place)
    }

    pub(crate) fn waves<'a>(&mut self, names: impl IntoIterator<Item = &'a str>) -> Result<Vec<usize>> {
        names.into_iter().map(|name| self.wave(name)).collect()
    }

    /// An event of the field. Posts that were only seen are counted and not kept.
    pub(crate) fn add_activity(&mut self, person: usize, event: &Event) {
        self.kinds.insert(event.kind);
        let activity = &mut self.people[person].activity;
        activity.days.insert(day_of(event.at));
        match (event.kind, event.post.clone()) {
            (Kind::PostSeen, _) => activity.posts_seen += u32::from(event.seconds == Some(1)),
            (Kind::CheckAsked, _) => activity.checks_asked += 1,
            (Kind::Feedback, Some(post)) => {
                activity.helpful.extend(event.helpful.map(|helpful| (post, helpful)))
            }
            (Kind::WouldBadge, Some(post)) => {
                let is = |verdict: &str| {
                    event.verdict.as_ref().is_some_and(|own| own.eq_ignore_ascii_case(verdict))
                };
                let post = activity.posts.entry(post).or_default();
                (post.flagged, post.is_false, post.cri) = (true, is("false") || is("misleading"), event.cri);
            }
            (kind, Some(post)) => drop(activity.posts.entry(post).or_default().acts.insert(kind)),
            (_, None) => {}
        }
    }

    pub fn add(&mut self, study: &Study, record: &Record, now: Timestamp) -> Result<()> {
        let person = self.person(&record.id, &record.arm)?;
        for (question, answer) in &record.answers {
            self.set_trait(person, question, answer)?;
        }
        self.people[person].roll = Some(Roll {
            withdrawn: false,
            joined: Some(record.joined),
            due: self.waves(record.waves_due(study, now))?,
            done: self.waves(record.waves_done())?,
            attention_failed: record.attention_failed(),
        });
        for event in &record.events {
            if let Event {
                claim: Some(claim),
                wave: Some(wave),
                phase: Some(phase),
                rating: Some(point),
                ..
            } = event
            {
                let rating = Rating {
                    claim: self.claim(claim, None)?,
                    wave: self.wave(wave)? as u8,
                    phase: *phase,
                    value: share_of(*point),
                    latency_ms: event.latency_ms.map(|ms| ms as f32),
                    credibility: event.credibility.map(|point| share_of(point) as f32),
                    share: event.share.map(|point| share_of(point) as f32),
                    speaker: event.speaker.as_ref().map(|camp| self.values.place(camp) as u32),
                };
                self.people[person].ratings.push(rating);
            } else if Kind::FIELD.contains(&event.kind) {
                self.add_activity(person, event);
            }
        }
        Ok(())
    }

    /// Those who withdrew left only their number, which counts towards attrition.
    pub fn add_withdrawn(&mut self, arm: &str, count: u64) -> Result<()> {
        for id in withdrawn_ids(arm, count) {
            let person = self.person(&id, arm)?;
            self.people[person].roll = Some(Roll { withdrawn: true, ..Roll::default() });
        }
        Ok(())
    }
}
