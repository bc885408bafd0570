//! A participant's own pages, behind their personal link. They need no extension.

use axum::extract::{FromRequestParts, Path, State};
use axum::http::HeaderMap;
use axum::http::request::Parts;
use axum::response::IntoResponse;
use axum_extra::response::Attachment;
use maud::{Markup, html};
use study::wire::Session;
use study::{Setting, consent};

use super::{Page, Problem, sections, show, time};
use crate::app::App;
use crate::db::Participant;
use crate::error::Error;

const LISTED_EVENTS: usize = 500;
const PROLIFIC_COMPLETION: &str = "https://app.prolific.com/submissions/complete?cc=";

pub struct Visitor {
    pub participant: Participant,
    /// The path of their home page.
    pub home: String,
    /// They came with a pass, which can only answer questions.
    is_guest: bool,
}

impl FromRequestParts<App> for Visitor {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self, Problem> {
        let Path(token) =
            Path::<String>::from_request_parts(parts, app).await.map_err(|_| Error::wrong_token())?;
        let (participant, is_guest) = match app.db.by_token(&token).await? {
            Some(owner) => (owner, false),
            None => (app.db.by_pass(&token).await?.ok_or_else(Error::wrong_token)?, true),
        };
        Ok(Self { participant, home: format!("/p/{token}"), is_guest })
    }
}

impl Visitor {
    fn owner(&self) -> Result<&Participant, Error> {
        let message = "That needs the personal link that you got when you joined. If you have lost it, write to the study's team.";
        Some(&self.participant)
            .filter(|_| !self.is_guest)
            .ok_or_else(|| Error::new(403, "not_yours", message))
    }
}

fn session_row(
    visitor: &Visitor,
    place: usize,
    session: &Session,
    now: jiff::Timestamp,
    from_prolific: bool,
) -> Markup {
    let code =
        visitor.participant.current.study.waves.get(place).and_then(|wave| wave.completion_code.as_ref());
    html! { li {
        b { "Session " (place + 1) ": " }
        @if session.done {
            "finished. Thank you."
            @if let Some(code) = code {
                " Your completion code is " code { (code) } ". "
                @if from_prolific { a href={ (PROLIFIC_COMPLETION) (code) } { "Return to Prolific" } }
            }
        } @else if session.is_open(now) {
            "open until " (time(session.closes)) "." br;
            a.button href={ (visitor.home) "/session" } { "Answer the questions" }
        } @else if session.opens >= session.closes {
            "the study ends before it."
        } @else if now < session.opens {
            "opens on " (time(session.opens)) "."
        } @else { "closed." }
    } }
}

pub async fn home(State(app): State<App>, visitor: Visitor, headers: HeaderMap) -> Page {
    let (participant, now) = (&visitor.participant, app.now());
    let membership = app.membership(participant).await?;
    let from_prolific =
        !app.db.recruits(&participant.current.study.id, Some(&participant.id)).await?.is_empty();
    let body = html! {
        @if !membership.debriefing.is_empty() { p { "The study is over for you, and nothing more is recorded." } }
        @else if membership.kind == Setting::Field {
            p { "You are in this study. If you have removed Crucible, nothing more is recorded about your browsing. What was recorded is kept unless you withdraw." }
        }
        @if !visitor.is_guest {
            p.notice { "Save this personal link, and keep it to yourself. It brings you back, and lets you see or delete your data: " code { (app.origin(&headers)) (visitor.home) } }
        }
        ul { @for (place, session) in membership.sessions.iter().enumerate() { (session_row(&visitor, place, session, now, from_prolific)) } }
        (sections(&membership.debriefing))
        h2 { "Your data" }
        @if visitor.is_guest { p { "To see or delete it, use the personal link that you got when you joined, or write to the team." } }
        @else {
            a.button.plain href={ (visitor.home) "/log" } { "Read your log" }
            a.button.plain href={ (visitor.home) "/log.jsonl" } { "Download it" }
            a.button.plain href={ (visitor.home) "/withdraw" } { "Withdraw" }
        }
        details.card { summary { "What you agreed to" } (sections(&membership.consent)) }
        p.quiet { @if !visitor.is_guest { "Your id is " (participant.id) ". " } (membership.contact) }
    };
    Ok(show(&membership.title, &body))
}

pub async fn log(State(app): State<App>, visitor: Visitor) -> Page {
    let mut events = app.db.events(&visitor.owner()?.id).await?;
    events.sort_by_key(|event| event.at);
    let body = html! {
        p { (events.len()) " records, the latest first. " @if events.len() > LISTED_EVENTS { "The download has them all. " } a href=(visitor.home) { "Back" } }
        table { @for event in events.iter().rev().take(LISTED_EVENTS) { tr {
            td.number { (time(event.at)) }
            td { (event.kind.description()) br; span.quiet dir="auto" { (event.details()) } }
        } } }
    };
    Ok(show("Your log", &body))
}

pub async fn download(State(app): State<App>, visitor: Visitor) -> Page {
    let log = Attachment::new(app.own_log(visitor.owner()?).await?).filename("my-study-log.jsonl");
    Ok((crate::api::JSON_LINES, log).into_response())
}

pub async fn confirm(visitor: Visitor) -> Page {
    visitor.owner()?;
    let body = html! {
        p { "This deletes everything that the study's server holds about you, including any record that you are to be paid. It cannot be undone." }
        form method="post" { button { "Withdraw and delete my data" } a.button.plain href=(visitor.home) { "Stay in the study" } }
    };
    Ok(show("Withdraw from the study?", &body))
}

pub async fn withdraw(State(app): State<App>, visitor: Visitor) -> Page {
    let participant = visitor.owner()?;
    let study = &participant.current.study;
    app.db.withdraw(&study.id, &participant.id).await?;
    let body = html! {
        p { "Your data has been deleted from the study's server, and your link no longer works." }
        (sections(&consent::debriefing(study)))
        p.quiet { (consent::contact(study)) }
    };
    Ok(show("You have withdrawn", &body))
}
