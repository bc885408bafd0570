//! The single agent, and the Judge or the panel.

use super::coverage;
use crate::profile::{Fit, JudgeFits, logit};
use crate::prompts::{self, Hearing};
use crate::retrieval::Reading;
use crate::ruling::{Coverage, Crux, Findings, Opinion, Ruling, Verdict};
use crate::services::Llm;
use crate::session::Session;
use crate::text::scrub;
use crate::{Depth, Event, Report, Result, Stage};

/// A small model calls many plain disputes "definitional", so it must be this sure.
const UNSETTLED: f64 = 0.8;
/// The share of a judge's score that comes from after the debate. A small model is easily talked out of a true claim.
const HEARING_WEIGHT: f64 = 0.25;
/// A claim less likely than this is plainly false, and is not asked about as misleading.
const WORTH_A_SECOND_LOOK: f64 = 0.3;
/// What a source against a plausible claim adds to the log-odds that it misleads.
const CONTRADICTED: f64 = 0.9;

/// Log-odds that the claim is true, averaged over wordings that lean opposite ways.
async fn weigh(session: &Session<'_>, llm: &dyn Llm, hearing: Hearing) -> Result<(f64, bool)> {
    let questions = prompts::truth(&session.report(), hearing);
    let choices =
        session.each(questions.iter().map(|(prompt, labels)| session.choose(llm, prompt, labels))).await?;
    let total: f64 = choices.iter().map(|choice| logit(choice.probabilities[0])).sum();
    Ok((total / choices.len() as f64, choices.iter().any(|choice| choice.stated)))
}

/// The reading of sources that Crucible found itself. What a reader supplies is known to be to the point.
fn found_reading(report: &Report) -> Option<&Reading> {
    report
        .reading()
        .filter(|_| !report.passages().is_empty() && report.passages().iter().all(|one| !one.supplied))
}

fn opinion(
    session: &Session<'_>,
    llm: &dyn Llm,
    (log_odds, stated): (f64, bool),
    pick: fn(JudgeFits) -> Fit,
) -> Opinion {
    let has_evidence = !session.report().passages().is_empty();
    // A fit made on token probabilities does not carry over to stated ones, nor the other way round.
    let profile = session.profile(llm).filter(|profile| profile.stated == stated);
    let fit = profile.as_ref().and_then(|profile| profile.judge(has_evidence)).map(pick);
    let sources = profile.and_then(|profile| profile.with_found_evidence);
    let own = fit.unwrap_or(Fit::uncalibrated(stated)).probability(log_odds);
    let report = session.report();
    let weighed = sources.zip(found_reading(&report)).map(|(fit, reading)| fit.probability(own, reading));
    let probability_true = weighed.unwrap_or(own);
    Opinion {
        model: llm.model().to_owned(),
        log_odds,
        stated,
        probability_true,
        calibrated: fit.is_some(),
        misleading: None,
    }
}

/// The probability that the claim misleads. No fit covers this question, so it is tempered as any raw score is.
async fn misleads(session: &Session<'_>) -> Result<f64> {
    let prompt = prompts::misleading(&session.report());
    let choice = session.choose(session.llm()?, &prompt, &["yes", "no"]).await?;
    let is_contradicted = session.report().reading().is_some_and(|reading| reading.bears(false));
    let intercept = if is_contradicted { CONTRADICTED } else { 0.0 };
    Ok(Fit { intercept, ..Fit::uncalibrated(choice.stated) }.probability(logit(choice.probabilities[0])))
}

pub async fn read_alone(session: &Session<'_>) -> Result<()> {
    if session.report().single_agent.is_some() {
        return Ok(());
    }
    let work = async {
        let llm = session.llm()?;
        if !session.report().passages().is_empty() {
            coverage::ask_ahead(session, false).await?;
        }
        let score = weigh(session, llm, Hearing::SourcesOnly).await?;
        let mut own = opinion(session, llm, score, |fits| fits.single_agent);
        coverage::ask_ahead(session, own.probability_true >= 0.5).await?;
        if own.probability_true >= WORTH_A_SECOND_LOOK {
            own.misleading = Some(misleads(session).await?);
        }
        session.emit(Event::SingleAgent(own));
        Ok(())
    };
    session.stage(Stage::SingleAgent, work).await
}

/// A judge reads the sources before hearing the sides, and both readings count: eloquence alone
/// should not overturn what the evidence says.
async fn hear(session: &Session<'_>, llm: &dyn Llm, hearing: Hearing) -> Result<Opinion> {
    let known =
        session.report().single_agent.as_ref().filter(|own| own.model == llm.model()).map(|own| own.log_odds);
    let before = match known {
        Some(log_odds) => log_odds,
        None => weigh(session, llm, Hearing::SourcesOnly).await?.0,
    };
    let (after, stated) = weigh(session, llm, hearing).await?;
    Ok(opinion(session, llm, (before + HEARING_WEIGHT * (after - before), stated), |fits| fits.debate))
}

pub async fn rule(session: &Session<'_>) -> Result<()> {
    if session.report().ruling.is_some() {
        return Ok(());
    }
    let work = async {
        let mut ruling = Ruling::decide(find(session).await?);
        let report = session.report().clone();
        let needs_margin = ruling.verdict == Verdict::True || report.quotes_for(false).is_empty();
        if found_reading(&report).is_some() && needs_margin {
            ruling = ruling.unless_close();
        }
        if ruling.doubt.is_none() {
            ruling.reason = super::reason::write(session, ruling.verdict).await?;
        }
        session.emit(Event::Ruling(ruling));
        Ok(())
    };
    session.stage(Stage::Judge, work).await
}

async fn find(session: &Session<'_>) -> Result<Findings> {
    let llm = session.llm()?;
    let hearings: &[Hearing] = match session.request.options.depth {
        Depth::Quick => &[Hearing::AdvocateFirst],
        Depth::Thorough => &[Hearing::AdvocateFirst, Hearing::DestructorFirst, Hearing::Alternating],
    };
    let panel = hearings.iter().zip(session.services.llms.iter().cycle());
    let judges = session.each(panel.map(|(hearing, llm)| hear(session, *llm, *hearing))).await?;

    let prompt = prompts::crux_kind(&session.report());
    let kinds = session.choose(llm, &prompt, &["facts", "definitions", "opinions"]).await?.probabilities;
    let crux = match kinds[..] {
        [facts, ..] if facts > 1.0 - UNSETTLED => Crux::Factual,
        [_, definitions, opinions] if definitions > opinions => Crux::Definitional,
        _ => Crux::Subjective,
    };
    let supplied = session.request.supplied.iter().flat_map(|source| &source.text);
    let tampered = supplied.chain([&session.request.text]).any(|text| scrub::as_data(text).1);
    let mut findings = Findings { judges, crux, misleading: None, coverage: Coverage::Enough, tampered };
    let asked = session.report().single_agent.as_ref().and_then(|own| own.misleading);
    findings.coverage = coverage::of(session, findings.probability_true() >= 0.5).await?;
    findings.misleading = match asked {
        _ if findings.probability_true() < WORTH_A_SECOND_LOOK
            || findings.coverage == Coverage::EventTooNew =>
        {
            None
        }
        Some(known) => Some(known),
        None => Some(misleads(session).await?),
    };
    Ok(findings)
}
