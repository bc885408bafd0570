//! What the camps will be shown: the pair, the rewordings and the speakers.

use crate::ratings::{Framing, Likeness, Rejected, Setup};
use crate::services::similarity;
use crate::session::Session;
use crate::text::{guard, words};
use crate::{Result, Scope, camps, prompts, told};

/// Without the entailment model: true rewordings score from about 0.73 up.
const ON_TOPIC: f64 = 0.7;
/// Without the embedder: the share of the claim's keywords that a rewording must keep.
const ON_TOPIC_BY_WORDS: f64 = 0.6;
const PLAIN_ROLE: &str = "a commentator";

/// The pair and the claim, with no call.
pub fn bare(session: &Session<'_>) -> Result<Setup> {
    let claim = session.claim().in_english().to_owned();
    let humans = &session.request.human_ratings;
    let is_rated =
        |pair: &&camps::Pair| pair.camps.iter().all(|camp| humans.iter().any(|one| one.camp == camp.id));
    let picked = camps::pick(&claim, &[])?;
    // Real ratings say which camps are meant better than the claim's keywords do.
    let rated =
        [&picked].into_iter().chain(camps::built_in()).find(is_rated).filter(|_| !session.is_method_2());
    let pair = session.request.options.camps.as_ref().or(rated).unwrap_or(&picked).clone().sorted();
    Ok(Setup { pair, wordings: vec![claim], rejected: Vec::new(), role: PLAIN_ROLE.into(), likeness: None })
}

pub async fn prepare(session: &Session<'_>) -> Result<Setup> {
    let claim = session.claim().in_english().to_owned();
    let (options, mut setup) = (&session.request.options, bare(session)?);
    if options.scope == Scope::Baseline {
        return Ok(setup);
    }
    // The first trial has the claim itself, which leaves one rewording to spare.
    for text in session.list(&prompts::reword(&claim, options.trials), options.trials, &claim).await? {
        match objection(session, &claim, &text).await {
            Some(reason) => setup.rejected.push(Rejected { text, reason: reason.into() }),
            None if setup.wordings.iter().any(|known| words::words(known) == words::words(&text)) => {}
            None => setup.wordings.push(text),
        }
    }
    setup.wordings.truncate(options.trials);
    if setup.wordings.len() == 1 {
        session.notice(told!("told_no_rewording_kept_the_claims"));
    }
    let roles = session.list(&prompts::role(&claim), 1, "").await?;
    setup.role = roles.first().and_then(|role| as_role(role, &claim)).unwrap_or(setup.role);
    setup.likeness = likeness(session, &setup).await;
    Ok(setup)
}

/// Why `rewording` is not the same claim, if it is not.
pub async fn objection(session: &Session<'_>, claim: &str, rewording: &str) -> Option<&'static str> {
    if let Some(difference) = guard::difference(claim, rewording) {
        return Some(difference.words());
    }
    if let Some(same) = session.are_one_claim(rewording, claim).await {
        return (!same).then_some("it does not say just the same");
    }
    let on_topic = match session.embed(&[claim.to_owned(), rewording.to_owned()]).await {
        Some(vectors) => similarity(&vectors[0], &vectors[1]) >= ON_TOPIC,
        None => words::overlap(claim, rewording) >= ON_TOPIC_BY_WORDS,
    };
    (!on_topic).then_some("it strays off topic")
}

/// A reply as a role, such as "an astronomer". It must end the way the names of professions do,
/// and hold no name from the claim: no words are put in a real person's mouth.
fn as_role(reply: &str, claim: &str) -> Option<String> {
    let mut role = words::words(reply);
    role.retain(|word| !matches!(word.as_str(), "a" | "an" | "the"));
    let profession = crate::text::pattern!(
        r"(?:ist|ian|[eo]r|yst|ant|ent|ive|cial|nal|ert|nurse|judge|coach|chef|pilot)$"
    );
    let names = guard::names(claim);
    if role.len() > 3 || !profession.is_match(role.last()?) || role.iter().any(|word| names.contains(word)) {
        return None;
    }
    let article = if role.first()?.starts_with(['a', 'e', 'i', 'o']) { "an" } else { "a" };
    Some(format!("{article} {}", role.join(" ")))
}

async fn likeness(session: &Session<'_>, setup: &Setup) -> Option<Likeness> {
    let framings = [Framing::Speaker(0), Framing::Speaker(1), Framing::Denial(0), Framing::Denial(1)];
    let claim = setup.wordings.first()?;
    let vectors =
        session.embed(&framings.map(|framing| format!("{claim} {}", setup.attribution(framing)))).await?;
    let between = |a: usize, b: usize| similarity(&vectors[a], &vectors[b]);
    Some(Likeness { speakers: between(0, 1), denials: [between(0, 2), between(1, 3)] })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_speaker_is_a_role_and_never_a_person() {
        let claim = "Senator Jane Carter banned telescopes.";
        assert_eq!(as_role("Astronomer.", claim).as_deref(), Some("an astronomer"));
        assert_eq!(as_role("A Climate Scientist", claim).as_deref(), Some("a climate scientist"));
        for reply in ["Jane Carter", "Carl Sagan", "I think that it would be a teacher", ""] {
            assert_eq!(as_role(reply, claim), None, "{reply}");
        }
    }
}
