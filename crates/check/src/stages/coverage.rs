//! Whether the sources or the model could know of the claim's event.

use jiff::ToSpan;
use jiff::civil::Date;

use crate::evidence::Passage;
use crate::ruling::Coverage;
use crate::session::Session;
use crate::text::pattern;
use crate::{Result, Scope, prompts};

/// Calling real news false is worse than withholding a verdict, so a doubt is enough.
const MAY_BE_NEWS: f64 = 0.3;
/// An event this many days old or less may be missing from both the model and the sources.
const RECENT_DAYS: i64 = 90;

async fn is_news(session: &Session<'_>) -> Result<bool> {
    if session.is_news.get().is_none() {
        let question = prompts::is_event(session.claim().in_english());
        let choice = session.choose(session.llm()?, &question, &["news", "knowledge"]).await?;
        session.is_news.set(Some(choice.probabilities[0] >= MAY_BE_NEWS));
    }
    Ok(session.is_news.get() == Some(true))
}

/// A local server keeps only its last prompt, and this question has no sources in it. Asked when the Judge needs
/// it, it would have the sources and the debate read again for the reason.
pub async fn ask_ahead(session: &Session<'_>, leans_true: bool) -> Result<()> {
    if session.llm()?.parallel() == 1 && session.request.options.scope != Scope::SingleAgent {
        of(session, leans_true).await?;
    }
    Ok(())
}

pub async fn of(session: &Session<'_>, leans_true: bool) -> Result<Coverage> {
    let claim = session.claim();
    let passages = session.report().passages().to_vec();
    let texts = format!("{} {}", claim.in_english(), session.request.text);
    let is_confirmed = match session.report() {
        report if report.method <= 2 => report.has_verified_source(),
        report => !report.quotes_for(true).is_empty(),
    };
    let at_stake = match recent_since(&texts, session.request.post.date, session.today) {
        Some(since) if passages.iter().any(|passage| could_know(passage, since)) => Coverage::Enough,
        // An undated source can still confirm an event. Its silence cannot refute one.
        Some(_) if leans_true && is_confirmed => Coverage::Enough,
        Some(_) => Coverage::EventTooNew,
        None if passages.is_empty() && !leans_true => Coverage::EventFromMemory,
        None => Coverage::Enough,
    };
    // A small model calls an event that it doubts no event at all, so the wording decides where it can.
    let says_so = pattern!(
        r"(?i)\b(breaking|yesterday|today|tonight|last night|this (morning|week)|ha(s|ve) (just|now|\w+ed|gone|won|lost|left))\b"
    );
    let is_event = at_stake != Coverage::Enough && (says_so.is_match(&texts) || is_news(session).await?);
    // "Japan switched sides" may be old lore or yesterday's news, so its denial is never confident.
    let may_be_event = pattern!(
        r"\b(\w{2,}[a-df-z]ed|won|lost|left|quit|fell|rose|struck|took|sold|met|shot|(is|are) \w+ing)\b"
    );
    Ok(match at_stake {
        _ if is_event => at_stake,
        Coverage::EventTooNew if !leans_true && may_be_event.is_match(claim.in_english()) => {
            Coverage::EventFromMemory
        }
        _ => Coverage::Enough,
    })
}

fn could_know(passage: &Passage, since: Date) -> bool {
    !passage.living && passage.date.is_some_and(|date| date >= since)
}

/// The date after which a source could know of the claim's event, if that may be recent.
fn recent_since(claim: &str, posted: Option<Date>, today: Date) -> Option<Date> {
    let horizon = today.saturating_sub(RECENT_DAYS.days());
    let year = pattern!(r"\b(?:1[5-9]|20)\d\d\b")
        .find_iter(claim)
        .filter_map(|y| y.as_str().parse::<i16>().ok())
        .max();
    let breaking = pattern!(
        r"(?i)\b(breaking|just|today|tonight|yesterday|last night|this (morning|week|month)|last week)\b"
    );
    // Reports often precede the post that repeats them by a few days.
    let shortly_before = |date: Date| date.saturating_sub(3.days());
    match (posted, year) {
        (Some(posted), _) if posted < horizon => None,
        (_, _) if breaking.is_match(claim) => Some(shortly_before(posted.unwrap_or(today))),
        (_, Some(year)) if year < horizon.year() => None,
        (Some(posted), _) => Some(shortly_before(posted)),
        (None, Some(year)) => Date::new(year.min(today.year()), 1, 1).ok(),
        (None, None) => None,
    }
}

#[cfg(test)]
mod tests {
    use jiff::civil::date;

    use super::*;

    #[test]
    fn recency_comes_from_the_post_the_wording_or_the_year() {
        let today = date(2026, 12, 25);
        assert_eq!(
            recent_since("The mayor resigned.", Some(date(2026, 12, 24)), today),
            Some(date(2026, 12, 21))
        );
        assert_eq!(recent_since("The mayor resigned today.", None, today), Some(date(2026, 12, 22)));
        assert_eq!(recent_since("Spain won the 2026 final.", None, today), Some(date(2026, 1, 1)));
        assert_eq!(recent_since("The mayor resigned today.", Some(date(2020, 1, 1)), today), None);
        assert_eq!(recent_since("The moon landing of 1969 was staged.", Some(today), today), None);
        assert_eq!(recent_since("The mayor resigned.", None, today), None);
    }
}
