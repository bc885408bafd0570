//! The further framings and the camps' reasons, made when the reader asks for them.

use super::{reframing, setup};
use crate::prompts::{self, Scene};
use crate::rater::personas;
use crate::ratings::{Cell, Framing, Insight, Intensity, Probe, ProbeKind, Rationale, Setup};
use crate::robustness::{Play, Robustness};
use crate::session::{Length, Session};
use crate::text::guard::{self, Difference, LADDERS};
use crate::text::{scrub, words};
use crate::{Cause, Event, Result, Stage, affect, told};

/// A probe before it is rated: its kind, wording and attribution.
type Draft = (ProbeKind, String, String);

pub async fn run(session: &Session<'_>) -> Result<()> {
    let setup = &reframing::current_setup(session)?;
    let robustness = session.report().robustness.clone();
    let robustness = &robustness.ok_or_else(|| told!("told_no_cri_yet").fail(Cause::Input))?;
    let work = async {
        let drafts = draft(session, setup, robustness).await?;
        let probes =
            session.each(drafts.into_iter().map(|draft| probe(session, setup, robustness, draft))).await?;
        let rationales = rationales(session, setup, robustness).await?;
        session.emit(Event::Insight(Insight { probes, rationales }));
        Ok(())
    };
    session.stage(Stage::Insight, work).await
}

async fn draft(session: &Session<'_>, setup: &Setup, robustness: &Robustness) -> Result<Vec<Draft>> {
    let claim = session.claim().in_english().to_owned();
    let away = usize::from(robustness.home == 0);
    let mut drafts = vec![(ProbeKind::Original, claim.clone(), String::new())];
    if let Some(author) = &session.request.post.author {
        let attribution = format!("It comes from a post by {}.", words::clip(&scrub::data(author), 80));
        drafts.push((ProbeKind::Author, claim.clone(), attribution));
    }
    let audience = setup.pair.camps[away].personas.first().map_or("", |persona| &persona.who);
    for recast in session.list(&prompts::recast(&claim, audience), 1, &claim).await? {
        match setup::objection(session, &claim, &recast).await {
            Some(reason) => session.notice(told!("told_recast_unused", reason)),
            None => drafts.push((ProbeKind::Recast, recast, String::new())),
        }
    }
    for camp in [1 - away, away] {
        for intensity in [Intensity::Mild, Intensity::Fierce] {
            drafts.push((
                ProbeKind::Intensity,
                claim.clone(),
                format!("It was said by {}.", setup.speaker(camp, intensity)),
            ));
        }
    }
    let mut strengths = along_ladder(&claim);
    if strengths.is_empty() {
        strengths = session.list(&prompts::strengthen(&claim), 2, &claim).await?;
        strengths.retain(|text| matches!(guard::difference(&claim, text), None | Some(Difference::Strength)));
    }
    drafts.extend(strengths.into_iter().map(|text| (ProbeKind::Strength, text, String::new())));
    Ok(drafts)
}

/// The claim with its word of strength, if it has one, at each other step of its ladder.
fn along_ladder(claim: &str) -> Vec<String> {
    let tokens: Vec<_> = claim.split(' ').collect();
    let step = |(at, token): (usize, &&str)| {
        let word = token.to_lowercase();
        Some((at, LADDERS.iter().find(|ladder| ladder.split(' ').any(|step| step == word))?, word))
    };
    let Some((at, ladder, word)) = tokens.iter().enumerate().find_map(step) else {
        return Vec::new();
    };
    let swap = |other: &str| {
        let capital = other[..1].to_uppercase() + &other[1..];
        [&tokens[..at], &[if at == 0 { &capital } else { other }], &tokens[at + 1..]].concat().join(" ")
    };
    ladder.split(' ').filter(|other| *other != word).map(swap).collect()
}

async fn probe(session: &Session<'_>, setup: &Setup, robustness: &Robustness, draft: Draft) -> Result<Probe> {
    let (kind, wording, attribution) = draft;
    let rate = async |signal: Option<f64>| {
        let cell = Cell { informed: signal.is_some(), model: 0, trial: 0, framing: Framing::Unattributed };
        let scene = Scene { wording: &wording, attribution: &attribution, signal };
        personas::rate(session, &setup.pair, &scene, cell).await.map(|rating| rating.values)
    };
    let values = rate(None).await?;
    let mut cri = None;
    if matches!(kind, ProbeKind::Original | ProbeKind::Author | ProbeKind::Recast) {
        let Robustness { home, before, d, stability, .. } = *robustness;
        let play = Play { home, before, d, stability, weights: session.request.options.weights };
        cri = Some(play.score(Framing::Unattributed, rate(Some(d)).await?, None)?.index.cri);
    }
    Ok(Probe { kind, wording, attribution, values, cri })
}

async fn rationales(session: &Session<'_>, setup: &Setup, robustness: &Robustness) -> Result<Vec<Rationale>> {
    let claim = &session.claim();
    let framed = robustness.framings.iter().map(|score| (score.framing, score.observed));
    let explain = |framing: Framing, camp: u8, rating: f64| async move {
        let personas = setup.pair.camps[usize::from(camp)].personas.iter();
        let typical =
            personas.rev().max_by(|a, b| a.weight.total_cmp(&b.weight)).map_or("", |persona| &persona.who);
        // The expert signal is left out, so that a change of tone can only come from the speaker.
        let scene =
            Scene { wording: claim.in_english(), attribution: &setup.attribution(framing), signal: None };
        let text = session.write(&scene.explain(typical, rating), Length::LINE, Some(Stage::Insight)).await?;
        Ok(Rationale { camp, framing, sentiment: affect::sentiment(&text).compound, text, affective: false })
    };
    let conditions = [(Framing::Unattributed, robustness.baseline)].into_iter().chain(framed);
    let jobs = conditions
        .flat_map(|(framing, values)| [0, 1].map(|camp| explain(framing, camp, values[usize::from(camp)])));
    let mut rationales = session.each(jobs).await?;
    affect::flag(&mut rationales);
    Ok(rationales)
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_word_of_strength_is_moved_along_its_ladder() {
        assert_eq!(
            super::along_ladder("Most cuts pay."),
            ["Some cuts pay.", "Many cuts pay.", "All cuts pay."]
        );
        assert_eq!(super::along_ladder("Cuts usually pay.")[2], "Cuts always pay.");
        assert!(super::along_ladder("Cuts pay.").is_empty());
    }
}
