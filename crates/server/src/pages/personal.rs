//! A participant's own pages, behind their personal link. They need no extension.

use axum::extract::{FromRequestParts, Path, State};
use axum::http::HeaderMap;
use axum::http::request::Parts;
use axum::response::IntoResponse;
use axum_extra::extract::cookie::{Cookie, CookieJar, SameSite};
use axum_extra::response::Attachment;
use maud::{Markup, html};
use study::wire::Session;
use study::{Setting, Study, consent};

use super::{Page, Problem, sections, show};
use crate::app::App;
use crate::db::Participant;
use crate::error::Error;

const LISTED_EVENTS: usize = 500;
const PROLIFIC_COMPLETION: &str = "https://app.prolific.com/submissions/complete?cc=";

/// It holds the personal link's token, and is sent only to the study's own join link.
pub const COOKIE: &str = "crucible_participant";

pub struct Visitor {
    pub participant: Participant,
    token: String,
    /// The path of their home page.
    pub home: String,
}

impl FromRequestParts<App> for Visitor {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self, Problem> {
        let Path(token) =
            Path::<String>::from_request_parts(parts, app).await.map_err(|_| Error::wrong_token())?;
        let participant = app.db.by_token(&token).await?.ok_or_else(Error::wrong_token)?;
        Ok(Self { participant, home: format!("/p/{token}"), token })
    }
}

fn cookie(participant: &Participant, token: &str) -> Cookie<'static> {
    Cookie::build((COOKIE, token.to_owned())).path(format!("/join/{}", participant.current.study.id)).build()
}

/// Lax, because they come back by a link on Prolific.
pub fn remembered(app: &App, headers: &HeaderMap, participant: &Participant, token: &str) -> CookieJar {
    let left =
        std::time::Duration::try_from(participant.terms.closes.duration_since(app.now())).unwrap_or_default();
    let cookie = Cookie::build(cookie(participant, token))
        .http_only(true)
        .same_site(SameSite::Lax)
        .max_age(left.try_into().unwrap_or_default());
    CookieJar::new().add(cookie.secure(app.origin(headers).starts_with("https:")))
}

/// What a participant needs first, once they have finished the wave at `place`.
pub fn completion(study: &Study, place: usize, from_prolific: bool) -> Markup {
    html! { div.lead {
        h2 { "Thank you. You have finished session " (place + 1) "." }
        @if let Some(code) = study.waves.get(place).and_then(|wave| wave.completion_code.as_ref()) {
            p { "Your completion code is " code.large { (code) } }
            @if from_prolific { a.button href={ (PROLIFIC_COMPLETION) (code) } { "Return to Prolific" } }
        }
    } }
}

fn session_row(place: usize, session: &Session, now: jiff::Timestamp) -> Markup {
    html! { li {
        b { "Session " (place + 1) ": " }
        @if session.done { "finished." }
        @else if session.is_open(now) { "open until " (super::time(session.closes)) "." }
        @else if session.opens >= session.closes { "the study ends before it." }
        @else if now < session.opens { "opens on " (super::time(session.opens)) "." }
        @else { "closed." }
    } }
}

pub async fn home(State(app): State<App>, visitor: Visitor, headers: HeaderMap) -> Page {
    let (participant, now) = (&visitor.participant, app.now());
    let (study, membership) = (&participant.current.study, app.membership(participant).await?);
    let from_prolific = !app.db.recruits(&study.id, Some(&participant.id)).await?.is_empty();
    let sessions = &membership.sessions;
    let body = html! {
        // While a wave is open no code is shown, or the last wave's would be handed in for it.
        @if let Some(open) = sessions.iter().position(|session| session.is_open(now)) {
            div.lead { h2 { "Session " (open + 1) " is open" } a.button href={ (visitor.home) "/session" } { "Answer the questions" } }
        } @else if let Some(done) = sessions.iter().rposition(|session| session.done) { (completion(study, done, from_prolific)) }
        @if !membership.debriefing.is_empty() { p { "The study is over for you, and nothing more is recorded." } }
        @else if membership.kind == Setting::Field {
            p { "You are in this study. If you have removed Crucible, nothing more is recorded about your browsing. What was recorded is kept unless you withdraw. To go on, install it again and enter the link below on its Study page." }
        }
        p.notice { "Save this personal link, and keep it to yourself. It brings you back on any device, and lets you see or delete your data: " code { (app.origin(&headers)) (visitor.home) } }
        ul { @for (place, session) in sessions.iter().enumerate() { (session_row(place, session, now)) } }
        (sections(&membership.debriefing))
        h2 { "Your data" }
        a.button.plain href={ (visitor.home) "/log" } { "Read your log" }
        a.button.plain href={ (visitor.home) "/log.jsonl" } { "Download it" }
        a.button.plain href={ (visitor.home) "/withdraw" } { "Withdraw" }
        details.card { summary { "What you agreed to" } (sections(&membership.consent)) }
        p.quiet { "Your id is " (participant.id) ". " (membership.contact) }
    };
    Ok((remembered(&app, &headers, participant, &visitor.token), show(&membership.title, &body))
        .into_response())
}

pub async fn log(State(app): State<App>, visitor: Visitor) -> Page {
    let mut events = app.own_events(&visitor.participant).await?;
    events.sort_by_key(|event| event.at);
    let body = html! {
        p { (events.len()) " records, the latest first. " @if events.len() > LISTED_EVENTS { "The download has them all. " } a href=(visitor.home) { "Back" } }
        table.ruled.log { @for event in events.iter().rev().take(LISTED_EVENTS) { tr {
            td { (event.kind.description()) br; span.quiet { (super::time(event.at)) br; span dir="auto" { (event.details()) } } }
        } } }
    };
    Ok(show("Your log", &body))
}

pub async fn download(State(app): State<App>, visitor: Visitor) -> Page {
    let log = Attachment::new(app.own_log(&visitor.participant).await?).filename("my-study-log.jsonl");
    Ok((crate::api::JSON_LINES, log).into_response())
}

pub async fn confirm(visitor: Visitor) -> Page {
    let body = html! {
        p { "This deletes everything that the study's server holds about you, including any record that you are to be paid. It cannot be undone." }
        form method="post" { button { "Withdraw and delete my data" } a.button.plain href=(visitor.home) { "Stay in the study" } }
    };
    Ok(show("Withdraw from the study?", &body))
}

pub async fn withdraw(State(app): State<App>, visitor: Visitor) -> Page {
    let participant = &visitor.participant;
    let study = &participant.current.study;
    app.db.withdraw(&study.id, &participant.id).await?;
    let body = html! {
        p { "Your data has been deleted from the study's server, and your link no longer works." }
        (sections(&consent::debriefing(study)))
        p.quiet { (consent::contact(study)) }
    };
    let forgotten = CookieJar::new().add(Cookie::build(cookie(participant, "")).removal());
    Ok((forgotten, show("You have withdrawn", &body)).into_response())
}
