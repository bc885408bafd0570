//! Asks the camps, first without the expert signal and then with it. No call sees another framing.

use super::setup;
use crate::camps::{DEFAULT_PAIR, Pair, Persona};
use crate::profile::{CampFit, logit, sigmoid};
use crate::prompts::Scene;
use crate::ratings::{Cell, Framing, Rating, Setup};
use crate::robustness::{SignalSource, Table, is_speaker_effect};
use crate::services::Llm;
use crate::session::Session;
use crate::{Cause, Depth, Event, Result, Scope, Stage, told};

/// A persona's log-odds of believing the claim, and whether the model stated them.
async fn ask(
    session: &Session<'_>,
    llm: &dyn Llm,
    persona: &Persona,
    scene: &Scene<'_>,
    trial: u8,
) -> Result<(f64, bool)> {
    let choice = session.choose(llm, &scene.rate(&persona.who, trial), &["yes", "no"]).await?;
    Ok((logit(choice.probabilities[0]), choice.stated))
}

/// Every persona rates the bare claim. In a quick check only each camp's delegate rates the framings,
/// and the camp is taken to move as its delegate does. That halves the calls.
pub async fn rate(session: &Session<'_>, pair: &Pair, scene: &Scene<'_>, cell: Cell) -> Result<Rating> {
    let llm =
        session.services.llms.get(usize::from(cell.model)).copied().map_or_else(|| session.llm(), Ok)?;
    let (options, bare) =
        (&session.request.options, Cell { informed: false, framing: Framing::Unattributed, ..cell });
    let known =
        session.report().ratings.iter().find(|rating| rating.cell == bare).and_then(|r| r.delegate_offsets);
    let known = known.filter(|_| options.depth == Depth::Quick);
    let ask_camp = async |side: usize| {
        let camp = &pair.camps[side];
        let delegate = camp.delegate(cell.trial.into(), options.trials);
        if let Some(offsets) = known {
            let (own, stated) = ask(session, llm, &camp.personas[delegate], scene, cell.trial).await?;
            return Ok((own + offsets[side], offsets[side], stated));
        }
        let answers = session
            .each(camp.personas.iter().map(|persona| ask(session, llm, persona, scene, cell.trial)))
            .await?;
        let weighted = camp.personas.iter().zip(&answers).map(|(persona, answer)| persona.weight * answer.0);
        let mean = weighted.sum::<f64>() / camp.total_weight();
        Ok((mean, mean - answers[delegate].0, answers.iter().all(|answer| answer.1)))
    };
    let answers = session.each([0, 1].map(ask_camp)).await?;
    let (log_odds, stated) = ([answers[0].0, answers[1].0], answers[0].2);
    let delegate_offsets = (cell == bare).then_some([answers[0].1, answers[1].1]);
    let measured =
        session.profile(llm).filter(|profile| profile.stated == stated).and_then(|profile| profile.camps);
    let values = match measured.or(CampFit::uncalibrated(stated)) {
        Some(fit) => fit.ratings(log_odds, pair.id == DEFAULT_PAIR),
        None => log_odds.map(sigmoid),
    };
    Ok(Rating { cell, log_odds, values, stated, calibrated: measured.is_some(), delegate_offsets })
}

async fn fill(session: &Session<'_>, setup: &Setup, framings: &[Framing], signal: Option<f64>) -> Result<()> {
    let mut cells = Vec::new();
    for model in 0..session.services.llms.len().clamp(1, 8) as u8 {
        for trial in 0..session.request.options.trials as u8 {
            cells.extend(framings.iter().map(|&framing| Cell {
                informed: signal.is_some(),
                model,
                trial,
                framing,
            }));
        }
    }
    let total = cells.len();
    cells.retain(|cell| session.report().ratings.iter().all(|rating| rating.cell != *cell));
    let stage = if signal.is_some() { Stage::Reframing } else { Stage::Camps };
    let job = |cell: Cell| async move {
        let scene =
            Scene { wording: setup.wording(cell), attribution: &setup.attribution(cell.framing), signal };
        session.emit(Event::Rating(rate(session, &setup.pair, &scene, cell).await?));
        let done =
            session.report().ratings.iter().filter(|rating| rating.cell.informed == cell.informed).count();
        session.emit(Event::Text(stage, format!("{done} of {total} simulated ratings")));
        Ok(())
    };
    let (bare, framed): (Vec<_>, Vec<_>) =
        cells.into_iter().partition(|cell| cell.framing == Framing::Unattributed);
    session.each(bare.into_iter().map(job)).await?;
    session.each(framed.into_iter().map(job)).await.map(drop)
}

pub async fn ask_uninformed(session: &Session<'_>) -> Result<()> {
    let work = async {
        if session.report().setup.is_none() {
            session.emit(Event::Setup(Box::new(setup::prepare(session).await?)));
        }
        let framings = [Framing::Unattributed, Framing::Speaker(0), Framing::Speaker(1)];
        let wanted = if session.request.options.scope == Scope::Baseline { 1 } else { framings.len() };
        fill(session, &current_setup(session)?, &framings[..wanted], None).await
    };
    session.stage(Stage::Camps, work).await
}

pub fn current_setup(session: &Session<'_>) -> Result<Setup> {
    session.report().setup.clone().ok_or_else(|| told!("told_unrated").fail(Cause::Input))
}

pub async fn ask_informed(session: &Session<'_>) -> Result<()> {
    let work = async {
        let judged =
            session.report().ruling.as_ref().map(|ruling| (ruling.probability_true, SignalSource::Judge));
        let published = session.report().evidence.as_ref().and_then(|evidence| evidence.published_signal);
        let (d, source) =
            (session.request.expert.or(published).map(|d| (d, SignalSource::Expert)).or(judged))
                .ok_or_else(|| told!("told_no_signal").fail(Cause::Input))?;
        let (setup, humans) = (&current_setup(session)?, &session.request.human_ratings);
        if let Some(stray) = humans
            .iter()
            .flat_map(|h| [Some(&h.camp), h.speaker.as_ref()])
            .flatten()
            .find(|id| setup.pair.camps.iter().all(|camp| camp.id != **id))
        {
            session.notice(told!("told_stray_camp", stray));
        }
        let framings = Table { setup, ratings: &session.report().ratings, humans }.framings()?;
        fill(session, setup, &framings, Some(d)).await?;
        let table = Table { setup, ratings: &session.report().ratings.clone(), humans };
        session.emit(Event::Robustness(table.score(d, source, session.request.options.weights)?));
        Ok(())
    };
    session.stage(Stage::Reframing, work).await
}

/// Rates the claim from a second speaker of camp 1, and compares that with the first's ratings.
pub async fn same_camp_effect(session: &Session<'_>) -> Result<bool> {
    let setup = current_setup(session)?;
    let ratings = session.report().ratings.clone();
    let framing = Framing::Speaker(Table { setup: &setup, ratings: &ratings, humans: &[] }.home()?);
    let attribution = Setup { role: "a radio host".into(), ..setup.clone() }.attribution(framing);
    let mut effects = Vec::new();
    for first in ratings.iter().filter(|rating| rating.cell.framing == framing && !rating.cell.informed) {
        let scene = Scene { wording: setup.wording(first.cell), attribution: &attribution, signal: None };
        let second = rate(session, &setup.pair, &scene, first.cell).await?;
        effects.push([0, 1].map(|camp| first.values[camp] - second.values[camp]));
    }
    Ok((0..2).any(|camp| {
        let trials: Vec<_> = effects.iter().map(|effect| effect[camp]).collect();
        is_speaker_effect(trials.iter().sum::<f64>() / trials.len() as f64, trials)
    }))
}
