//! A refusal as a page, with a way on.

use axum::Extension;
use axum::extract::Request;
use axum::http::{Method, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use maud::{Markup, html};

use super::{alert, link_form, show};
use crate::app::text_header;
use crate::error::{Error, Why};

/// An error that only a person will read.
#[derive(Debug)]
pub struct Problem(Error);

#[derive(Clone)]
struct ForPerson;

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        Self(error)
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        (Extension(ForPerson), self.0).into_response()
    }
}

fn way_on(path: &str, method: &Method, status: StatusCode) -> Markup {
    let parts: Vec<_> = path.split('/').skip(1).take(2).collect();
    let is_known = ![StatusCode::UNAUTHORIZED, StatusCode::NOT_FOUND].contains(&status);
    html! {
        @if status.is_server_error() && method == Method::GET { a.button href="" { "Try again" } }
        @match parts[..] {
            ["dashboard" | "sign-out" | "metrics", ..] => a.button.plain href="/dashboard" { "Go to the dashboard" },
            ["library", _] => a.button.plain href="/library" { "Go to the library" },
            ["p", token] if is_known => a.button.plain href={ "/p/" (token) } { "Go to your page" },
            ["join", study] if is_known => a.button.plain href={ "/join/" (study) } { "Go to the study" },
            _ => {
                p { "To join a study, open the link in your invitation again. If you have joined one, your personal link brings you back. If that is lost, the study's team can send you a new one." }
                (link_form())
            }
        }
    }
}

/// Programs keep their JSON. A browser, and any request for a page, gets a page.
pub async fn as_page(request: Request, next: Next) -> Response {
    let (path, method) = (request.uri().path().to_owned(), request.method().clone());
    let is_browser =
        text_header(request.headers(), header::ACCEPT).is_some_and(|kinds| kinds.contains("text/html"));
    let response = next.run(request).await;
    let (status, marks) = (response.status(), response.extensions());
    let is_page = text_header(response.headers(), header::CONTENT_TYPE)
        .is_some_and(|kind| kind.starts_with("text/html"));
    let is_person = is_browser
        || marks.get::<ForPerson>().is_some()
        || matches!(path.split('/').nth(1), Some("p" | "join"));
    if status.as_u16() < 400 || is_page || !is_person {
        return response;
    }
    let why = marks.get().map_or("This address cannot be opened like that.", |Why(why)| why.as_str());
    (status, show("That did not work", &html! { (alert(Some(why))) (way_on(&path, &method, status)) }))
        .into_response()
}
