//! The researcher's pages and files, behind their token.

use analysis::pilot::Pilot;
use analysis::supplement::TRUTH_SCORES;
use axum::body::Body;
use axum::extract::{Path, RawQuery, State};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{Html, IntoResponse, Redirect, Response};
use axum_extra::response::Attachment;
use futures::TryStreamExt;
use maud::html;

use super::access::{Researcher, sign_in_form};
use super::library::{self, Reviewer};
use super::{Form, Page, Problem, overview, show};
use crate::app::App;
use crate::bundle::{self, BUNDLE, REPORT};
use crate::error::{Error, Result};
use crate::exports;

pub const RESULT_FILES: [&str; 5] =
    ["estimates.csv", "contrasts.csv", "claims.csv", "results-codebook.csv", "results.json"];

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

pub async fn pilot(State(app): State<App>, researcher: Result<Researcher>, Path(id): Path<String>) -> Page {
    researcher?;
    let ((published, _), _turn) =
        (app.db.study(&id).await?, app.analyses.acquire().await.map_err(Error::internal)?);
    let data = exports::dataset(&app.db, &published, app.now()).await?;
    let lines = Pilot::of(&data, &published.study, None)
        .map_or_else(|why| vec![why.to_string()], |pilot| pilot.lines());
    let body = html! { @for line in lines { p { (line) } } a href={ "/dashboard/" (id) } { "Back" } };
    Ok(show("The sample size that this pilot suggests", &body))
}

async fn result_file(app: &App, id: &str, name: &str, query: &Form) -> Result<String> {
    let files =
        bundle::results(app, id, ["weighted", "attentive_only"].map(|flag| query.get(flag) == "1")).await?;
    let file = files.into_iter().find_map(|(own, text)| (own == name).then_some(text));
    file.ok_or_else(|| Error::new(404, "no_file", "This study has no such file. The dashboard lists them."))
}

pub async fn file(
    State(app): State<App>,
    _: Researcher,
    Path((id, name)): Path<(String, String)>,
    RawQuery(query): RawQuery,
) -> Result<Response> {
    let query = Form::of(query.unwrap_or_default().as_bytes());
    let body = match &*name {
        REPORT => return Ok(Html(result_file(&app, &id, &name, &query).await?).into_response()),
        BUNDLE => bundle::archive(&app, &id).await?,
        own if RESULT_FILES.contains(&own) || own == TRUTH_SCORES => {
            Body::from(result_file(&app, &id, &name, &query).await?)
        }
        _ => Body::from_stream(exports::file(&app.db, &id, &name, app.now()).await?.inspect_err(Error::log)),
    };
    let kind = match name.rsplit('.').next() {
        Some("csv") => "text/csv; charset=utf-8",
        Some("zip") => "application/zip",
        Some("json") => "application/json",
        _ => "text/plain; charset=utf-8",
    };
    Ok(Attachment::new(body).filename(name).content_type(kind).into_response())
}
