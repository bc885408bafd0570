//! A study's link: the consent form of a lab study, or the way to the extension for a field study.

use axum::body::Body;
use axum::extract::{Path, RawQuery, State};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Redirect, Response};
use axum_extra::extract::CookieJar;
use maud::{Markup, html};
use study::Setting;
use study::invitation::Invitation;
use study::wire::{Join, Offer, Prolific};

use super::personal::{COOKIE, remembered};
use super::{Form, Page, alert, consent_text, link_form, show};
use crate::app::{App, new_token};
use crate::error::{Error, Result};

/// In the query, it says that this is not the person whom the browser remembers.
const SOMEONE_ELSE: &str = "someone_else";

fn field_name(question: &str) -> String {
    format!("answer.{question}")
}

/// The form posts to its own address, which keeps Prolific's ids.
pub(super) fn consent_form(offer: &Offer, token: &str, given: &Form) -> Markup {
    html! {
        (consent_text(&offer.consent))
        form method="post" {
            input type="hidden" name="token" value=(token);
            input type="hidden" name="consent" value=(offer.hash);
            @if !offer.questions.is_empty() { h2 { "About you" } }
            @for question in &offer.questions { fieldset {
                @let name = field_name(&question.id);
                legend dir="auto" { (question.text) }
                @for option in &question.options {
                    label { input type="radio" name=(name) value=(option) required checked[given.get(&name) == option]; " " (option) }
                }
            } }
            label { input type="checkbox" name="agree" value="yes" required; " I have read this, and I agree to take part." }
            button { "Join the study" }
            p.quiet { "If you do not agree, close this page. Nothing has been recorded." }
        }
    }
}

fn already_joined() -> Markup {
    html! { details.card { summary { "Have you joined already?" } (link_form()) } }
}

fn consent_page(offer: &Offer, token: &str, given: &Form, problem: Option<&str>) -> Response {
    show(&offer.title, &html! { (alert(problem)) (consent_form(offer, token, given)) (already_joined()) })
}

/// The token of whoever joined this study in this browser, unless the link is plainly another person's.
async fn returning(app: &App, study: &str, query: &str, headers: &HeaderMap) -> Result<Option<String>> {
    let jar = CookieJar::from_headers(headers);
    let Some(token) = jar.get(COOKIE).map(|cookie| cookie.value().to_owned()) else { return Ok(None) };
    let Some(known) = app.db.by_token(&token).await?.filter(|known| known.current.study.id == study) else {
        return Ok(None);
    };
    let is_same = match Prolific::in_query(query) {
        Some(ids) => app.db.recruit(study, &ids.participant).await? == Some(known.id),
        None => Form::of(query.as_bytes()).get(SOMEONE_ELSE).is_empty(),
    };
    Ok(is_same.then_some(token))
}

fn needs_link(offer: &Offer, contact: &str) -> Response {
    let body = html! {
        p { "This Prolific id has already joined the study. An id is no secret, so to go on, open this link in the browser that you joined with, or give your personal link." }
        (link_form())
        p { "If you have lost it, ask the team for a new one, by email or through Prolific. " (contact) }
    };
    show(&offer.title, &body)
}

pub async fn invite(
    State(app): State<App>,
    Path(id): Path<String>,
    RawQuery(query): RawQuery,
    headers: HeaderMap,
) -> Page {
    let (offer, query) = (app.offer(&id).await?, query.unwrap_or_default());
    let prolific = Prolific::in_query(&query);
    let (published, _) = app.db.study(&id).await?;
    if let Some(token) = returning(&app, &id, &query, &headers).await? {
        let body = html! {
            p { "Welcome back. You have already joined this study in this browser." }
            a.button href={ "/p/" (token) } { "Continue" }
            @if prolific.is_none() { p.quiet { "Do you share this device? " a href={ "?" (SOMEONE_ELSE) "=1" } { "Join as someone else" } } }
        };
        return Ok(show(&offer.title, &body));
    }
    if let Some(ids) = &prolific
        && app.db.recruit(&id, &ids.participant).await?.is_some()
    {
        return Ok(needs_link(&offer, &study::consent::contact(&published.study)));
    }
    if let Some(why) = &offer.closed {
        return Ok(show(&offer.title, &html! { p.notice { (why) } (already_joined()) }));
    }
    let unpaid = (prolific.is_none() && query.to_uppercase().contains("PROLIFIC_PID")).then_some(
        "This link has no Prolific id in it, so you could not be paid through Prolific. If you came for that, open the study from Prolific.",
    );
    if offer.kind == Setting::Lab {
        return Ok(consent_page(&offer, &new_token()?, &Form::default(), unpaid));
    }
    let code = Invitation { server: app.origin(&headers), study: id, prolific }.code();
    let body = html! {
        (alert(unpaid))
        p { "This study runs in Crucible, a browser extension. Nothing is recorded until you agree to it there." }
        ol {
            li {
                "Install Crucible, and keep this tab open. "
                @for (browser, address) in &published.study.install {
                    a.button href=(address) target="_blank" rel="noreferrer" { "Get it for " (browser) }
                }
                @if published.study.install.is_empty() { "The study's team will tell you where to get it." }
            }
            li { "Come back to this tab, and click Crucible in the browser's toolbar or its menu of extensions." }
            li { "Choose " b { "Join this study" } "." }
        }
        p { "Or open " b { "Study" } " in Crucible at any time, and enter this code: " code #code { (code) } }
        p { "If you have joined already, on another device or before reinstalling, enter your personal link there instead." }
        details.card { summary { "What you will be asked to agree to" } (consent_text(&offer.consent)) }
    };
    Ok(show(&offer.title, &body))
}

pub async fn consent(
    State(app): State<App>,
    Path(id): Path<String>,
    RawQuery(query): RawQuery,
    headers: HeaderMap,
    body: Body,
) -> Page {
    let (offer, form) = (app.offer(&id).await?, Form::read(body).await?);
    // The form may have been open in a second tab.
    if let Some(token) = returning(&app, &id, query.as_deref().unwrap_or_default(), &headers).await? {
        return Ok(to_page(&token));
    }
    if offer.kind != Setting::Lab {
        return Err(Error::new(
            422,
            "invalid",
            "This study is joined from the extension. Open its link again.",
        )
        .into());
    }
    let answer =
        |question: &study::Question| (question.id.clone(), form.get(&field_name(&question.id)).to_owned());
    let join = Join {
        token: form.get("token").into(),
        consent: form.get("consent").into(),
        answers: offer.questions.iter().map(answer).collect(),
        prolific: query.as_deref().and_then(Prolific::in_query),
    };
    let joined = match form.get("agree") {
        "yes" => app.join(&id, &join).await,
        _ => Err(Error::new(422, "invalid", "Tick the box at the end if you agree to take part.")),
    };
    Ok(match joined {
        Ok(joined) => {
            (remembered(&app, &headers, &joined, &join.token), to_page(&join.token)).into_response()
        }
        Err(error) => {
            error.log();
            (error.status, consent_page(&offer, &join.token, &form, Some(&error.message))).into_response()
        }
    })
}

fn to_page(token: &str) -> Response {
    Redirect::to(&format!("/p/{token}")).into_response()
}

/// Prolific brings people back with only their id, which opens nothing by itself.
pub async fn come_back(
    State(app): State<App>,
    Path(id): Path<String>,
    RawQuery(query): RawQuery,
    headers: HeaderMap,
) -> Page {
    let (offer, (published, _)) = (app.offer(&id).await?, app.db.study(&id).await?);
    Ok(match returning(&app, &id, &query.unwrap_or_default(), &headers).await? {
        Some(token) => to_page(&token),
        None => (StatusCode::FORBIDDEN, needs_link(&offer, &study::consent::contact(&published.study)))
            .into_response(),
    })
}

pub async fn follow_link(body: Body) -> Page {
    let form = Form::read(body).await?;
    let token =
        form.get("link").split(|c: char| !c.is_ascii_hexdigit()).find(|part| study::wire::is_token(part));
    Ok(to_page(token.ok_or_else(|| {
        Error::invalid("That is not a whole personal link. It ends in 64 letters and digits.")
    })?))
}
