//! An LLM plays each camp's personas.

use async_trait::async_trait;

use super::Rater;
use crate::camps::{DEFAULT_PAIR, Pair, Persona};
use crate::profile::{CampFit, logit, sigmoid};
use crate::prompts::Scene;
use crate::ratings::{Cell, Framing, Rating, Setup};
use crate::services::Llm;
use crate::session::Session;
use crate::{Depth, Result};

pub struct Personas<'s, 'a> {
    pub session: &'s Session<'a>,
    /// Only this many of each camp's personas are asked, the weightiest first.
    pub most: usize,
}

#[async_trait(?Send)]
impl Rater for Personas<'_, '_> {
    async fn rate(&self, setup: &Setup, cell: Cell, signal: Option<f64>) -> Result<Rating> {
        let mut pair = setup.pair.clone();
        for camp in pair.camps.iter_mut().filter(|camp| camp.personas.len() > self.most) {
            camp.personas.sort_by(|a, b| b.weight.total_cmp(&a.weight));
            camp.personas.truncate(self.most);
        }
        let scene =
            Scene { wording: setup.wording(cell), attribution: &setup.attribution(cell.framing), signal };
        rate(self.session, &pair, &scene, cell).await
    }
}

pub fn unfitted(log_odds: [f64; 2], stated: bool) -> [f64; 2] {
    CampFit::uncalibrated(stated).map_or(log_odds.map(sigmoid), |fit| fit.ratings(log_odds, false))
}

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
    let values = measured
        .map_or_else(|| unfitted(log_odds, stated), |fit| fit.ratings(log_odds, pair.id == DEFAULT_PAIR));
    Ok(Rating { cell, log_odds, values, stated, calibrated: measured.is_some(), delegate_offsets })
}
