//! A bug report. It is made of counts and fixed words, since any message or address might quote a post or a key.

use std::collections::BTreeMap;

use check::{Cause, Depth, Stage, Status};
use clients::llm::{Endpoint, Provider};
use serde::{Deserialize, Serialize};

use crate::record::Summary;
use crate::settings::Settings;

const FAILURES: usize = 10;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ModelFacts {
    pub provider: Provider,
    /// The one thing here that the reader typed. It is left out if it could be a key.
    pub model: Option<String>,
    pub is_local: bool,
    pub has_key: bool,
    pub parallel: usize,
    pub timeout: u64,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SettingsFacts {
    pub models: Vec<ModelFacts>,
    pub sources: Vec<String>,
    pub read_pages: bool,
    pub depth: Depth,
    pub trials: usize,
    pub own_camps: bool,
    pub capped: bool,
    pub check_viral: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct FailureFacts {
    pub day: jiff::civil::Date,
    pub stage: Stage,
    pub cause: Cause,
    pub http_status: Option<u16>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Diagnostics {
    pub format: u32,
    pub version: String,
    pub method: u32,
    /// `None` where they cannot be read.
    pub settings: Option<SettingsFacts>,
    /// By state.
    pub checks: BTreeMap<String, usize>,
    /// The newest first.
    pub failures: Vec<FailureFacts>,
    pub database_version: u32,
    /// How many records each shelf of the database has.
    pub records: BTreeMap<String, u32>,
    pub in_study: bool,
}

fn model_facts(endpoint: &Endpoint, settings: &Settings) -> ModelFacts {
    let name = endpoint.model.trim();
    let could_be_key = settings.keys().any(|key| name.contains(key))
        || name.starts_with("sk-")
        || name.starts_with("AIza")
        || name.contains(char::is_whitespace)
        || name.split(|c: char| !c.is_alphanumeric()).any(|word| word.len() > 16);
    ModelFacts {
        provider: endpoint.kind(),
        model: (!could_be_key).then(|| name.to_owned()),
        is_local: endpoint.is_local(),
        has_key: !endpoint.key.trim().is_empty(),
        parallel: endpoint.parallel(),
        timeout: endpoint.timeout(),
    }
}

fn settings_facts(settings: &Settings) -> SettingsFacts {
    let sources = settings.sources.enabled().unwrap_or_default().into_iter();
    SettingsFacts {
        models: settings.endpoints().map(|endpoint| model_facts(endpoint, settings)).collect(),
        sources: sources.map(|(service, ..)| service.name().into()).collect(),
        read_pages: settings.sources.read_pages,
        depth: settings.depth,
        trials: settings.trials,
        own_camps: !settings.own_camps.trim().is_empty(),
        capped: settings.cap != Default::default(),
        check_viral: settings.feed.check_viral,
    }
}

fn failure_facts(summary: &Summary) -> Option<FailureFacts> {
    let Status::Failed { stage, failure } = &summary.status else { return None };
    Some(FailureFacts {
        day: summary.created.to_zoned(jiff::tz::TimeZone::UTC).date(),
        stage: *stage,
        cause: failure.cause,
        http_status: failure.message.split_once("HTTP ").and_then(|(_, rest)| rest.get(..3)?.parse().ok()),
    })
}

impl Diagnostics {
    /// All but what only the database knows. `history` has the newest first.
    pub fn of(settings: Option<&Settings>, history: &[Summary]) -> Self {
        let mut checks = BTreeMap::new();
        for summary in history {
            let state = match summary.status {
                Status::Running => "running",
                Status::Done => "done",
                Status::Failed { .. } => "failed",
                Status::Cancelled => "cancelled",
            };
            *checks.entry(state.to_owned()).or_default() += 1;
        }
        Self {
            format: crate::FORMAT,
            version: study::VERSION.into(),
            method: check::METHOD,
            settings: settings.map(settings_facts),
            checks,
            failures: history.iter().filter_map(failure_facts).take(FAILURES).collect(),
            ..Self::default()
        }
    }
}
