//! The researcher appoints reviewers. Their tokens open the library, and no study.

use axum::body::Body;
use axum::extract::State;
use maud::{Markup, html};

use super::Reviewer;
use crate::app::App;
use crate::error::Result;
use crate::pages::access::Researcher;
use crate::pages::{Form, Page};

async fn draw(app: &App, reviewer: &Reviewer, news: Markup) -> Page {
    let names = app.db.reviewers().await?;
    let body = html! {
        (news)
        p { "A reviewer signs in at " code { "/dashboard" } ". They can rule on claims, and cannot see any study. Their name is published with their rulings." }
        form method="post" { table.ruled { @for name in &names { tr {
            th scope="row" dir="auto" { (name) }
            td.number { button.plain name="remove" value=(name) { "Remove" } }
        } } } }
        form method="post" {
            label { "A reviewer's name" input type="text" name="name" required dir="auto"; }
            button { "Make a token" }
        }
    };
    Ok(reviewer.show("Reviewers", &body))
}

pub async fn page(State(app): State<App>, researcher: Result<Researcher>, reviewer: Reviewer) -> Page {
    researcher?;
    draw(&app, &reviewer, html! {}).await
}

pub async fn change(
    State(app): State<App>,
    researcher: Result<Researcher>,
    reviewer: Reviewer,
    body: Body,
) -> Page {
    researcher?;
    let form = Form::read(body).await?;
    let news = match form.get("remove") {
        "" => match app.db.appoint(form.get("name"), form.get("replace")).await? {
            (name, Ok(token)) => {
                html! { p.notice { "The token for " (name) ", shown only this once: " code #token { (token) } } }
            }
            (name, Err(mark)) => html! { form.notice method="post" {
                p { (name) " has a token already, and it still works. A new one would end it." }
                input type="hidden" name="name" value=(name);
                button.plain name="replace" value=(mark) { "Replace their token" }
            } },
        },
        name => app
            .db
            .remove_reviewer(name)
            .await
            .map(|()| html! { p.notice { (name) " can no longer sign in." } })?,
    };
    draw(&app, &reviewer, news).await
}
