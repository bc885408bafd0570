//! The one sentence that goes with a verdict.

use crate::retrieval::reading::BEARS;
use crate::ruling::Verdict;
use crate::session::{Length, Session};
use crate::text::{language, pattern, quotes, words};
use crate::{Cause, Result, Stage, citations, prompts, told};

pub async fn write(session: &Session<'_>, verdict: Verdict) -> Result<String> {
    let prompt = prompts::reason(&session.report(), verdict);
    let mut reason = session.write(&prompt, Length::LINE, Some(Stage::Judge)).await?;
    // A debater may balk at an absurd side, but a Judge who will not give a reason has not ruled.
    if pattern!(r"(?i)^\W*(as an ai\b|i(['’]m| am) (sorry|unable)|sorry\b|i (can['’]t|cannot|won['’]t)\b)")
        .is_match(&reason)
    {
        return Err(told!("told_refused_to_rule").fail(Cause::Refused));
    }
    if !session.is_method_2() {
        reason = without_verdict(&reason).into();
        let for_reader = citations::for_reader(&reason, session.report().sentences());
        reason = replacement(session, verdict, &citations::for_model(&reason)).await.unwrap_or(for_reader);
    }
    let quoted = quotes::verify(&reason, session.claim().in_english(), session.report().passages());
    if quoted.iter().any(|quote| quote.passage.is_none()) {
        session.notice(told!("told_the_judges_reason_quotes_words"));
    }
    Ok(reason)
}

/// The badge gives the verdict, with its doubt. A reason that opens with a flat "False." would overstate it.
fn without_verdict(reason: &str) -> &str {
    let opening = pattern!(
        r"(?i)^(\W*(true|false|misleading|verdadero|falso|engañoso|(deciding )?fact|verdict|ruling)\**[.:!]\**\s+)+"
    );
    opening.find(reason).map_or(reason, |found| &reason[found.end()..])
}

/// A small model may argue against its own verdict, or misstate its source. The source then speaks for itself.
async fn replacement(session: &Session<'_>, verdict: Verdict, reason: &str) -> Option<String> {
    let (report, is_true) = (session.report().clone(), verdict == Verdict::True);
    let is_readable = language::foreign_name(&report.request.options.language).is_none();
    if !is_readable || verdict == Verdict::Misleading {
        return None;
    }
    let deciding = report.quotes_for(is_true);
    let source = deciding.iter().map(|quote| quote.text.as_str()).collect::<Vec<_>>().join(" ");
    let mut pairs = vec![(reason.to_owned(), session.claim().in_english().to_owned())];
    pairs.extend((!source.is_empty()).then(|| (source.clone(), reason.to_owned())));
    let found = session.verify(&pairs).await?;
    let turns_around = if is_true { found[0].contradicts } else { found[0].entails } >= BEARS;
    let misstates = found.get(1).is_some_and(|found| found.contradicts >= BEARS);
    (turns_around || misstates).then(|| match source.is_empty() {
        true => session.keep(told!("told_reason_withheld")),
        false => words::under_words(&source, Length::LINE.words),
    })
}

#[cfg(test)]
mod tests {
    use super::without_verdict;

    #[test]
    fn a_reason_does_not_repeat_the_verdict() {
        assert_eq!(without_verdict("False. Fact: It was a novel."), "It was a novel.");
        assert_eq!(without_verdict("**TRUE:** It was."), "It was.");
        for whole in ["False.", "False teeth were wooden.", "True, he was."] {
            assert_eq!(without_verdict(whole), whole);
        }
    }
}
