//! Signing in to the dashboard, and out.

use axum::body::Body;
use axum::extract::{FromRequestParts, State};
use axum::http::request::Parts;
use axum::http::{HeaderMap, Method, StatusCode};
use axum::response::{IntoResponse, Redirect, Response};
use axum_extra::extract::cookie::{Cookie, CookieJar, SameSite};
use maud::html;
use study::sha256;

use super::{Form, Page, alert, show};
use crate::app::{App, bearer, text_header};
use crate::error::{Error, Result};

const COOKIE: &str = "crucible_researcher";

/// The hash of the token that a request shows as a bearer, or that opened its session. Empty if it has neither.
pub async fn credential(app: &App, parts: &Parts) -> Result<String> {
    if let Some(token) = bearer(&parts.headers) {
        return Ok(sha256(&token));
    }
    // SameSite lets another port or subdomain send the cookie, so a form must come from this very origin.
    let is_own = parts.method == Method::GET
        || text_header(&parts.headers, "sec-fetch-site").is_none_or(|site| site == "same-origin");
    match CookieJar::from_headers(&parts.headers).get(COOKIE).filter(|_| is_own) {
        Some(cookie) => Ok(app.db.session(cookie.value(), app.now()).await?.unwrap_or_default()),
        None => Ok(String::new()),
    }
}

/// Proof that a request has the researcher's token.
pub struct Researcher;

impl FromRequestParts<App> for Researcher {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self> {
        let refusal =
            || Error::new(401, "wrong_token", "This needs the researcher's token. Sign in at /dashboard.");
        app.db.is_researcher(&credential(app, parts).await?).await?.then_some(Self).ok_or_else(refusal)
    }
}

pub fn sign_in_form(problem: Option<&str>) -> Response {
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

pub async fn sign_in(State(app): State<App>, headers: HeaderMap, body: Body) -> Page {
    let hash = sha256(Form::read(body).await?.get("token").trim());
    if !app.db.is_researcher(&hash).await? && app.db.reviewer(&hash).await?.is_none() {
        return Ok(sign_in_form(Some(
            "That is not the token. To replace a lost one, run: crucible serve --new-token",
        )));
    }
    let cookie =
        Cookie::build((COOKIE, app.db.open_session(&hash, app.now()).await?)).path("/").http_only(true);
    let cookie = cookie.same_site(SameSite::Strict).secure(app.origin(&headers).starts_with("https:"));
    Ok((CookieJar::new().add(cookie), Redirect::to("/dashboard")).into_response())
}

pub async fn sign_out(State(app): State<App>, jar: CookieJar) -> Page {
    if let Some(cookie) = jar.get(COOKIE) {
        app.db.close_session(cookie.value()).await?;
    }
    Ok((jar.remove(Cookie::build(COOKIE).path("/")), Redirect::to("/dashboard")).into_response())
}
