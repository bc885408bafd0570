//! The Advocate and the Destructor.

use crate::debate::{ARGUMENT_WORDS, CRUX_WORDS, Part, Side, Turn};
use crate::session::{Length, Session};
use crate::text::quotes;
use crate::{Depth, Event, Result, Stage, prompts};

const REBUTTAL_ROUNDS: u8 = 2;

pub async fn run(session: &Session<'_>) -> Result<()> {
    let rounds = if session.request.options.depth == Depth::Thorough { REBUTTAL_ROUNDS } else { 0 };
    for part in [Part::Opening].into_iter().chain((1..=rounds).map(Part::Rebuttal)).chain([Part::Crux]) {
        // Within a round neither side hears the other, so they can speak at once and neither has the last word.
        session.each(Side::BOTH.map(|side| speak(session, side, part))).await?;
    }
    Ok(())
}

async fn speak(session: &Session<'_>, side: Side, part: Part) -> Result<()> {
    if session.report().turns.iter().any(|turn| (turn.side, turn.part) == (side, part)) {
        return Ok(());
    }
    let stage = Stage::of_turn(side, part);
    let length = match part {
        Part::Crux => Length { sentences: 1, words: CRUX_WORDS },
        _ => Length { sentences: 2, words: ARGUMENT_WORDS },
    };
    let work = async {
        let prompt = prompts::speak(&session.report(), side, part);
        let text = session.write(&prompt, length, Some(stage)).await?;
        let quotes = quotes::verify(&text, session.claim().in_english(), session.report().passages());
        session.emit(Event::Turn(Turn { side, part, text, quotes }));
        Ok(())
    };
    session.stage(stage, work).await
}
