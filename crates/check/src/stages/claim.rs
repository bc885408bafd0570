//! From a selection to a claim that stands alone, or to a reason not to rule.

use crate::session::Session;
use crate::text::{guard, language, pattern, scrub, words};
use crate::{Cause, Claim, Event, Result, Scope, SetAside, Stage, prompts, told};

const MAX_CLAIMS: usize = 5;
/// Setting a real claim aside costs more than debating an opinion, so the model must be this sure.
const SURE: f64 = 0.8;
/// A model takes any absurd claim for a joke, and satire passed on as news must still be checked.
const SURELY_A_JOKE: f64 = 0.95;
/// Here the harm runs the other way: a private person should not be searched for on a coin toss.
const PRIVATE: f64 = 0.4;

pub async fn run(session: &Session<'_>) -> Result<()> {
    if session.report().claim.is_some() {
        return Ok(());
    }
    session
        .stage(Stage::Claim, async { read(session).await.map(|claim| session.emit(Event::Claim(claim))) })
        .await
}

async fn read(session: &Session<'_>) -> Result<Claim> {
    let (text, addressed) = scrub::as_data(&session.request.text);
    if addressed {
        session.notice(told!("told_the_post_holds_instructions_to"));
    }
    if !text.chars().any(char::is_alphanumeric) {
        return Err(told!("told_that_text_gives_orders_and").fail(Cause::Input));
    }
    if session.request.post.has_media {
        session.notice(told!("told_the_posts_picture_or_video"));
    }
    let mut claim = Claim { language: language::detect(&text).into(), text, ..Claim::default() };
    if session.request.extract && names_an_acquaintance(&claim.text) {
        return Ok(Claim { set_aside: Some(SetAside::PrivatePerson), ..claim });
    }
    if session.request.options.scope == Scope::Evidence {
        return Ok(claim);
    }
    if session.request.extract {
        claim.set_aside = triage(session, &claim.text).await?;
        if claim.set_aside.is_some() {
            return Ok(claim);
        }
        if !stands_alone(&claim.text) {
            let mut claims = extract(session, &claim.text).await?.into_iter();
            claim.text = claims.next().unwrap_or(claim.text);
            claim.others = claims.collect();
        }
    }
    if claim.language != "en" {
        let lines = session.list(&prompts::translate(&claim.text), 1, &claim.text).await?;
        let missing = || told!("told_untranslated").fail(Cause::Empty);
        claim.english =
            Some(lines.into_iter().next().ok_or_else(missing)?).filter(|text| *text != claim.text);
    }
    Ok(claim)
}

/// The plainest allegations need no model, so they are kept from a search even when there is none.
fn names_an_acquaintance(text: &str) -> bool {
    pattern!(concat!(
        r"(?i)\b(my|our) (\w+'s )?(neighbou?r|ex|ex-\w+|boss|co-?worker|colleague|landlord|roommate|teacher|cousin)\b",
        r"[^.]*\b(st(ole|eals?|ealing)|cheat\w*|abus\w+|thief|fraud|affair|drugs|drunk|beats?|assault\w*|liar)\b",
    ))
    .is_match(text)
}

async fn triage(session: &Session<'_>, text: &str) -> Result<Option<SetAside>> {
    let labels = ["fact", "opinion", "joke", "prediction", "question"];
    let odds = session.choose(session.llm()?, &prompts::kind_of_text(text), &labels).await?.probabilities;
    if session.yes(&prompts::private_person(text)).await? >= PRIVATE {
        return Ok(Some(SetAside::PrivatePerson));
    }
    Ok(kind(&odds))
}

/// `odds` are those of a fact, an opinion, a joke, a prediction and a question.
fn kind(odds: &[f64]) -> Option<SetAside> {
    let &[fact, opinion, joke, prediction, question] = odds else { return None };
    if joke >= SURELY_A_JOKE {
        return Some(SetAside::Joke);
    }
    let others =
        [(SetAside::Opinion, opinion), (SetAside::Prediction, prediction), (SetAside::Question, question)];
    let likeliest = others.into_iter().max_by(|a, b| a.1.total_cmp(&b.1));
    likeliest.filter(|_| fact / (1.0 - joke) <= 1.0 - SURE).map(|(kind, _)| kind)
}

fn draws_a_conclusion(text: &str) -> bool {
    pattern!(
        r"(?i)(?:[.,;!] |\b(?:and|which|that|this) )(?:so|therefore|thus|hence|proves|shows|means|proving)\b"
    )
    .is_match(text)
}

/// One sentence that points at nothing outside itself needs no rewriting, and is safest without it.
fn stands_alone(text: &str) -> bool {
    let points_outside = pattern!(concat!(
        r"(?i)\b(he|she|they|him|her|them|his|we|our|i|my|these|those|here|today|yesterday|tonight",
        r"|(last|this|next) (year|month|week))\b|^(it|this|that)\b",
    ));
    words::sentences(text).len() == 1 && !points_outside.is_match(text)
}

async fn extract(session: &Session<'_>, text: &str) -> Result<Vec<String>> {
    let post = &session.request.post;
    let context = prompts::post_context(post, text);
    let lines = session.list(&prompts::extract(&context, text), MAX_CLAIMS, text).await?;
    let last_year = post.date.map(|date| (date.year() - 1).to_string()).unwrap_or_default();
    let known = format!("{context} {text} {last_year}");
    let mut claims: Vec<_> = lines.into_iter().filter(|claim| is_faithful(claim, text, &known)).collect();
    if claims.is_empty() {
        session.notice(told!("told_the_selection_could_not_be"));
    }
    // A true figure must not earn a badge while the conclusion drawn from it goes unjudged.
    if draws_a_conclusion(text) && !claims.iter().any(|claim| draws_a_conclusion(claim)) {
        claims.insert(0, text.to_owned());
        claims.truncate(MAX_CLAIMS);
    }
    Ok(claims)
}

/// A restated claim may draw on the post, but brings no figure, name or negation of its own, and
/// loses no negation: a badge for the opposite of a post would be the worst kind of wrong.
fn is_faithful(claim: &str, selection: &str, known: &str) -> bool {
    let known_words = words::words(known);
    let closeness = |sentence: &&str| words::overlap(sentence, claim) + words::overlap(claim, sentence);
    let source = words::sentences(selection).into_iter().max_by(|a, b| closeness(a).total_cmp(&closeness(b)));
    guard::numbers(claim).is_subset(&guard::numbers(known))
        && guard::names(claim).iter().all(|name| known_words.contains(name))
        && words::overlap(claim, known) >= 0.5
        && source.is_some_and(|source| guard::negations(source) == guard::negations(claim))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_claims_that_point_outside_are_rewritten() {
        assert!(stands_alone("The Earth orbits the Sun."));
        assert!(!stands_alone("He said it doubled last year"));
        assert!(!stands_alone("Rents rose. Wages fell."));
    }

    #[test]
    fn satire_is_a_claim_and_only_a_plain_joke_is_not() {
        assert_eq!(kind(&[0.14, 0.0, 0.86, 0.0, 0.0]), None);
        assert_eq!(kind(&[0.01, 0.0, 0.99, 0.0, 0.0]), Some(SetAside::Joke));
        assert_eq!(kind(&[0.01, 0.0, 0.34, 0.65, 0.0]), Some(SetAside::Prediction));
    }

    #[test]
    fn a_restated_claim_invents_and_drops_nothing() {
        let selection = "He said rents did not double last year.";
        let faithful =
            |claim| is_faithful(claim, selection, &format!("Mayor Okafor of Leeds. {selection} 2025"));
        assert!(faithful("Rents in Leeds did not double in 2025."));
        assert!(!faithful("Rents in Leeds doubled in 2025."));
        assert!(!faithful("Rents in York did not double in 2025."));
        assert!(!faithful("Rents in Leeds did not double in 2019."));
    }
}
