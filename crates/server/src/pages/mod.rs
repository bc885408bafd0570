//! Plain forms, drawn on the server. The only script times a rating, and the pages work without it.

pub mod access;
pub mod dashboard;
pub mod join;
pub mod library;
pub mod members;
mod overview;
pub mod personal;
pub mod preview;
pub mod problem;
mod progress;
pub mod question;

use std::collections::BTreeMap;
use std::sync::LazyLock;

use axum::body::Body;
use axum::response::{Html, IntoResponse, Response};
use base64::Engine;
use jiff::Timestamp;
use maud::{Markup, html};
use sha2::{Digest, Sha256};
use study::consent::Section;

use self::problem::Problem;
use crate::app::read_body;
use crate::error::Error;

const MAX_FORM_BYTES: usize = 64_000;

pub static POLICY: LazyLock<String> = LazyLock::new(|| {
    let [style, script] = [analysis::report::STYLE, question::TIMER]
        .map(|text| base64::prelude::BASE64_STANDARD.encode(Sha256::digest(text)));
    format!(
        "default-src 'none'; style-src 'sha256-{style}'; script-src 'sha256-{script}'; img-src data:; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    )
});

pub type Page = Result<Response, Problem>;

fn show(title: &str, body: &Markup) -> Response {
    Html(analysis::report::page(title, false, &html! { h1 dir="auto" { (title) } (body) })).into_response()
}

fn alert(problem: Option<&str>) -> Markup {
    html! { @if let Some(problem) = problem { p.problem role="alert" { (problem) } } }
}

fn sections(sections: &[Section]) -> Markup {
    html! { @for section in sections {
        h2 { (section.heading) }
        @for paragraph in &section.paragraphs { p dir="auto" { (paragraph) } }
        @if !section.points.is_empty() { ul { @for point in &section.points { li dir="auto" { (point) } } } }
    } }
}

/// The summary, and then the full terms.
fn consent_text(all: &[Section]) -> Markup {
    let (summary, terms) = all.split_at(all.len().min(1));
    html! { div.lead { (sections(summary)) } p.quiet { "The full terms follow." } (sections(terms)) }
}

fn link_form() -> Markup {
    html! { form method="post" action="/p" {
        label { "Your personal link, which you were shown when you joined" input type="text" name="link" inputmode="url" required autocomplete="off"; }
        button.plain { "Go to my page" }
    } }
}

fn time(moment: Timestamp) -> String {
    moment.strftime("%-d %b %Y, %H:%M UTC").to_string()
}

#[derive(Default)]
pub struct Form(BTreeMap<String, String>);

impl Form {
    fn of(encoded: &[u8]) -> Self {
        Self(url::form_urlencoded::parse(encoded).into_owned().collect())
    }

    async fn read(body: Body) -> Result<Self, Error> {
        Ok(Self::of(&read_body(body, MAX_FORM_BYTES).await?))
    }

    fn get(&self, name: &str) -> &str {
        self.0.get(name).map_or("", String::as_str)
    }
}
