//! The researcher's pages and files, behind their token.

use analysis::supplement::{Supplement, TRUTH_SCORES};
use analysis::{Options, analyze};
use axum::body::Body;
use axum::extract::{FromRequestParts, Path, RawQuery, State};
use axum::http::request::Parts;
use axum::http::{HeaderMap, Method, StatusCode};
use axum::response::{Html, IntoResponse, Redirect, Response};
use axum_extra::extract::cookie::{Cookie, CookieJar, SameSite};
use axum_extra::response::Attachment;
use futures::TryStreamExt;
use maud::html;

use super::library::{self, Reviewer};
use super::{Form, Page, Problem, alert, overview, show, time};
use crate::app::{App, bearer, text_header};
use crate::error::{Error, Result};
use crate::exports;

const COOKIE: &str = "crucible_researcher";
pub const REPORT: &str = "report.html";
pub const RESULT_FILES: [&str; 5] =
    ["estimates.csv", "contrasts.csv", "claims.csv", "results-codebook.csv", "results.json"];

/// The token that a request shows, as a bearer or in the dashboard's cookie.
pub fn credential(parts: &Parts) -> Option<String> {
    // SameSite lets another port or subdomain send the cookie, so a form must come from this very origin.
    let is_own = parts.method == Method::GET
        || text_header(&parts.headers, "sec-fetch-site").is_none_or(|site| site == "same-origin");
    let cookie = CookieJar::from_headers(&parts.headers).get(COOKIE).map(|cookie| cookie.value().into());
    bearer(&parts.headers).or(cookie.filter(|_| is_own))
}

/// Proof that a request has the researcher's token.
pub struct Researcher;

impl FromRequestParts<App> for Researcher {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self> {
        match credential(parts) {
            Some(token) if app.db.is_researcher(&token).await? => Ok(Self),
            _ => Err(Error::new(
                401,
                "wrong_token",
                "This needs the researcher's token. Sign in at /dashboard.",
            )),
        }
    }
}

fn sign_in_form(problem: Option<&str>) -> Response {
    let body = html! {
        (alert(problem))
        form method="post" action="/dashboard" {
            label { "The researcher's token, or a reviewer's" input type="password" name="token" required autocomplete="current-password"; }
            button { "Sign in" }
        }
        p.quiet { "The server printed it when it first started. If you came to take part in a study, use the link that you were given." }
    };
    (StatusCode::UNAUTHORIZED, show("Crucible's dashboard", &body)).into_response()
}

fn with_cookie(app: &App, headers: &HeaderMap, value: &str) -> Response {
    let cookie = Cookie::build((COOKIE, value.to_owned()))
        .path("/dashboard")
        .http_only(true)
        .same_site(SameSite::Strict);
    let cookie = cookie.secure(app.origin(headers).starts_with("https:"));
    let cookie = if value.is_empty() { cookie.removal() } else { cookie };
    (CookieJar::new().add(cookie), Redirect::to("/dashboard")).into_response()
}

pub async fn sign_in(State(app): State<App>, headers: HeaderMap, body: Body) -> Page {
    let form = Form::read(body).await?;
    let token = form.get("token").trim();
    Ok(match app.db.is_researcher(token).await? || app.db.reviewer(token).await?.is_some() {
        true => with_cookie(&app, &headers, token),
        false => sign_in_form(Some(
            "That is not the token. To replace a lost one, run: crucible serve --new-token",
        )),
    })
}

pub async fn sign_out(State(app): State<App>, headers: HeaderMap) -> Response {
    with_cookie(&app, &headers, "")
}

pub async fn studies(
    State(app): State<App>,
    researcher: Result<Researcher>,
    reviewer: Result<Reviewer, Problem>,
) -> Page {
    match researcher {
        Err(_) if reviewer.is_ok() => return Ok(Redirect::to(library::HOME).into_response()),
        Err(error) if error.status == StatusCode::UNAUTHORIZED => return Ok(sign_in_form(None)),
        other => other?,
    };
    let mut all = Vec::new();
    for id in app.db.study_ids().await? {
        all.push(app.db.study(&id).await?);
    }
    let hosted = app.db.hosted().await?;
    let body = html! {
        @if all.is_empty() { p { "There are none yet. Write one with " code { "crucible study init" } ", and give its file to " code { "crucible serve" } "." } }
        ul { @for (published, enrolled) in &all { li {
            a href={ "/dashboard/" (published.study.id) } { (published.study.title) }
            ": " (enrolled) " joined, " (published.study.starts) " to " (published.study.ends)
        } } }
        @if let Some(hosted) = hosted { h2 { "Shared library" } p { a href=(library::HOME) { (hosted.name) } ": the review queue, and bias monitoring" } }
        form method="post" action="/sign-out" { button.plain { "Sign out" } }
    };
    Ok(show("Studies", &body))
}

pub async fn overview(
    State(app): State<App>,
    researcher: Result<Researcher>,
    Path(id): Path<String>,
    headers: HeaderMap,
) -> Page {
    researcher?;
    Ok(Html(overview::page(&app, &id, &app.origin(&headers)).await?).into_response())
}

/// For someone who asks by email, having lost their link.
pub async fn withdraw(
    State(app): State<App>,
    researcher: Result<Researcher>,
    Path(id): Path<String>,
    body: Body,
) -> Page {
    researcher?;
    app.db.study(&id).await?;
    let form = Form::read(body).await?;
    let nobody =
        || Error::new(404, "no_participant", "Nobody in this study has that id. Nothing was deleted.");
    let named =
        Some(form.get("participant").trim()).filter(|named| study::is_id(named)).ok_or_else(nobody)?;
    let participant = app.db.recruit(&id, named).await?.unwrap_or_else(|| named.into());
    app.db.withdraw(&id, &participant).await?.then_some(()).ok_or_else(nobody)?;
    Ok(show(
        "Withdrawn",
        &html! { p { "The data of " (named) " has been deleted. " a href={ "/dashboard/" (id) } { "Back" } } },
    ))
}

async fn result_file(app: &App, id: &str, name: String, query: &Form) -> Result<String> {
    let turn = app.analyses.clone().acquire_owned().await.map_err(Error::internal)?;
    let ((published, _), now) = (app.db.study(id).await?, app.now());
    let data = exports::dataset(&app.db, &published, now).await?;
    let (provenance, mut sheets) = (study::freeze::provenance(&app.db.history(id).await?), Vec::new());
    for sheet in ["ratings.csv", "events.csv"].into_iter().filter(|_| Supplement::is_needed(&published.study))
    {
        sheets.push(exports::file(&app.db, id, sheet, now).await?.try_collect::<String>().await?);
    }
    let [weighted, attentive_only] = ["weighted", "attentive_only"].map(|flag| query.get(flag) == "1");
    let work = move || {
        let _turn = turn;
        let options = Options { weighted, attentive_only, ..Options::of(&published.study) };
        let mut results =
            analyze(&data, &options).map_err(|error| Error::new(422, "invalid", error.to_string()))?;
        if let [ratings, events] = &sheets[..] {
            results.supplement =
                Supplement::of(&published.study, ratings, events, &options).map_err(Error::internal)?;
        }
        results.notes.extend((now < published.study.closes()).then(|| "The study is still running.".into()));
        results.notes.extend(provenance);
        let source = format!("Data as of {}. Study hash {}.", time(now), published.version.hash);
        let file =
            results.files().into_iter().chain(results.supplement.files.clone()).find(|(own, _)| *own == name);
        match file {
            Some((_, text)) => Ok(text),
            None if name == REPORT => Ok(results.html(&published.study.title, &source)),
            None => Err(Error::new(404, "no_file", "This study has no such file. The dashboard lists them.")),
        }
    };
    tokio::task::spawn_blocking(work).await.map_err(Error::internal)?
}

pub async fn file(
    State(app): State<App>,
    _: Researcher,
    Path((id, name)): Path<(String, String)>,
    RawQuery(query): RawQuery,
) -> Result<Response> {
    let query = Form::of(query.unwrap_or_default().as_bytes());
    let body = match &*name {
        REPORT => return Ok(Html(result_file(&app, &id, name, &query).await?).into_response()),
        own if RESULT_FILES.contains(&own) || own == TRUTH_SCORES => {
            Body::from(result_file(&app, &id, name.clone(), &query).await?)
        }
        _ => Body::from_stream(exports::file(&app.db, &id, &name, app.now()).await?.inspect_err(Error::log)),
    };
    let kind = match name.rsplit('.').next() {
        Some("csv") => "text/csv; charset=utf-8",
        Some("json") => "application/json",
        _ => "text/plain; charset=utf-8",
    };
    Ok(Attachment::new(body).filename(name).content_type(kind).into_response())
}
