//! What the researcher does for one participant who has written to them. Each step is confirmed first.

use axum::body::Body;
use axum::extract::{Path, State};
use axum::http::HeaderMap;
use axum::response::Response;
use maud::{Markup, html};

use super::access::Researcher;
use super::{Form, Page, show};
use crate::app::{App, bearer};
use crate::error::{Error, Result};

struct Request {
    study: String,
    /// Their pseudonym or their Prolific id, as it was typed.
    named: String,
    participant: String,
    /// It changes with their link, so a confirmation holds only once.
    mark: String,
    is_confirmed: bool,
}

impl Request {
    async fn read(app: &App, study: String, body: Body) -> Result<Self> {
        app.db.study(&study).await?;
        let form = Form::read(body).await?;
        let nobody =
            || Error::new(404, "no_participant", "Nobody in this study has that id. Nothing was changed.");
        let named =
            Some(form.get("participant").trim()).filter(|named| study::is_id(named)).ok_or_else(nobody)?;
        let participant = app.db.recruit(&study, named).await?.unwrap_or_else(|| named.into());
        let mark = app.db.token_mark(&study, &participant).await?.ok_or_else(nobody)?;
        Ok(Self { is_confirmed: form.get("confirm") == mark, named: named.into(), study, participant, mark })
    }

    fn ask(&self, title: &str, warning: &str, button: &str) -> Response {
        let body = html! {
            p { b { (self.named) } ". " (warning) }
            form method="post" {
                input type="hidden" name="participant" value=(self.named);
                input type="hidden" name="confirm" value=(self.mark);
                button { (button) } a.button.plain href={ "/dashboard/" (self.study) } { "Cancel" }
            }
        };
        show(title, &body)
    }

    fn done(&self, title: &str, news: &Markup) -> Response {
        show(title, &html! { p { (news) } a href={ "/dashboard/" (self.study) } { "Back" } })
    }
}

pub async fn withdraw(
    State(app): State<App>,
    researcher: Result<Researcher>,
    Path(id): Path<String>,
    headers: HeaderMap,
    body: Body,
) -> Page {
    researcher?;
    let request = Request::read(&app, id, body).await?;
    // A program that sends the token itself has no slip of the hand to undo.
    if !request.is_confirmed && bearer(&headers).is_none() {
        let warning = "Their answers, events and place in the payment list go for good.";
        return Ok(request.ask("Delete this participant's data?", warning, "Yes, delete it"));
    }
    app.db.withdraw(&request.study, &request.participant).await?;
    Ok(request.done("Withdrawn", &html! { "The data of " (request.named) " has been deleted." }))
}

pub async fn new_link(
    State(app): State<App>,
    researcher: Result<Researcher>,
    Path(id): Path<String>,
    headers: HeaderMap,
    body: Body,
) -> Page {
    researcher?;
    let request = Request::read(&app, id, body).await?;
    if !request.is_confirmed {
        let warning = "Their present link stops working, and so does an extension that joined with it, until they give it the new one.";
        return Ok(request.ask("Replace this participant's link?", warning, "Yes, replace it"));
    }
    let link = format!("{}/p/{}", app.origin(&headers), app.db.replace_token(&request.participant).await?);
    Ok(request.done(
        "A new personal link",
        &html! { "It is shown only this once. Send it to " (request.named) " alone: " code { (link) } },
    ))
}
