//! The Advocate and the Destructor.

use crate::debate::{ARGUMENT_WORDS, CRUX_WORDS, Form, Part, Side, Turn};
use crate::retrieval::{Sentence, reading};
use crate::session::{Length, Session};
use crate::text::quotes::{self, Quote};
use crate::{Depth, Event, Result, Stage, citations, prompts};

const REBUTTAL_ROUNDS: u8 = 2;
/// A model that takes longer than this over a one-word answer would take minutes over a full debate.
const SLOW_MILLISECONDS: u64 = 1_000;
const MAX_CITATIONS: usize = 3;

fn form(session: &Session<'_>) -> Form {
    let report = session.report();
    let takes_turns = session.llm().is_ok_and(|llm| llm.parallel() == 1);
    let is_slow = takes_turns && report.usage.milliseconds > SLOW_MILLISECONDS * report.usage.calls;
    match report.turns.first().map(|turn| turn.form).or(report.plan.debate) {
        _ if session.is_method_2() => Form::Brief,
        Some(form) => form,
        None if is_slow => Form::Brief,
        None => Form::Full,
    }
}

pub async fn run(session: &Session<'_>) -> Result<()> {
    let form = form(session);
    let rounds = if session.request.options.depth == Depth::Thorough { REBUTTAL_ROUNDS } else { 0 };
    for part in [Part::Opening].into_iter().chain((1..=rounds).map(Part::Rebuttal)).chain([Part::Crux]) {
        // Within a round neither side hears the other, so they can speak at once and neither has the last word.
        session.each(Side::BOTH.map(|side| speak(session, side, part, form))).await?;
    }
    Ok(())
}

async fn speak(session: &Session<'_>, side: Side, part: Part, form: Form) -> Result<()> {
    if session.report().turns.iter().any(|turn| (turn.side, turn.part) == (side, part)) {
        return Ok(());
    }
    let stage = Stage::of_turn(side, part);
    let (words, brief_sentences) = if part == Part::Crux { (CRUX_WORDS, 1) } else { (ARGUMENT_WORDS, 2) };
    let length = Length { words, sentences: if form == Form::Brief { brief_sentences } else { words } };
    let work = async {
        let prompt = prompts::speak(&session.report(), side, part, form);
        let mut text = session.write(&prompt, length, Some(stage)).await?;
        let mut quotes = quotes::verify(&text, session.claim().in_english(), session.report().passages());
        if !session.is_method_2() {
            let sentences = session.report().sentences().to_vec();
            let confirmed = confirm(session, side, citations::cited(&text, &sentences)).await;
            quotes.retain(|copied| confirmed.iter().all(|whole| !whole.text.contains(&copied.text)));
            quotes.extend(confirmed);
            text = citations::for_reader(&text, &sentences);
        }
        session.emit(Event::Turn(Turn { side, part, text, quotes, form }));
        Ok(())
    };
    session.stage(stage, work).await
}

/// Those of the `cited` sentences that the verifier finds on this side of the claim. Without one, all stand.
async fn confirm(session: &Session<'_>, side: Side, cited: Vec<&Sentence>) -> Vec<Quote> {
    let mut quotes: Vec<_> = cited.iter().take(MAX_CITATIONS).map(|sentence| sentence.quote()).collect();
    let Some(evidence) = session.report().evidence.clone() else { return quotes };
    let Some(known) = &evidence.reading else { return quotes };
    let unread = cited.into_iter().take(MAX_CITATIONS).filter(|one| known.of_alone(&one.quote()).is_none());
    let unread: Vec<_> =
        unread.filter(|one| !evidence.is_fact_check(one)).map(|one| (one.clone(), 0.0)).collect();
    let findings = reading::verify(session, &evidence.passages, &unread.chunks(1).collect::<Vec<_>>()).await;
    // The other side may have added findings meanwhile.
    let mut evidence = session.report().evidence.clone().unwrap_or_default();
    evidence.add_findings(findings);
    quotes.retain(|quote| {
        evidence.reading.as_ref().is_some_and(|all| all.confirms(quote, side == Side::Advocate))
    });
    if !unread.is_empty() {
        session.emit(Event::Evidence(evidence));
    }
    quotes
}
