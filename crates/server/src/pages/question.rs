//! A wave's questions, one to a page.

use axum::body::Body;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::{Html, IntoResponse, Redirect, Response};
use maud::{Markup, PreEscaped, html};
use study::event::{Event, MAX_TEXT_CHARS};
use study::lab::{self, Digits, Reply, Sitting};
use study::wording::{self, Scale};
use study::{POINTS, Wave, rival_wording};

use super::personal::Visitor;
use super::{Form, Page, alert};
use crate::app::App;
use crate::error::Result;

/// The time to the first choice, which a changed mind or a typed reason does not lengthen.
pub const TIMER: &str = r#"const shown = performance.now(), latency = document.querySelector("[name=latency_ms]");
addEventListener("change", (event) => {
  if (event.target.name === "rating") latency.value ||= Math.round(performance.now() - shown);
});"#;

/// Where a participant stands in the wave that is open for them.
struct Place<'a> {
    visitor: &'a Visitor,
    wave: &'a Wave,
    sitting: Sitting<'a>,
    answered: Vec<Event>,
}

fn scale(name: &str, [question, low, high]: Scale, given: &Form) -> Markup {
    html! { fieldset {
        legend { (question) }
        div.points { @for point in 1..=POINTS { label {
            @let end = [(1, low), (POINTS, high)].into_iter().find(|(at, _)| *at == point);
            input type="radio" name=(name) value=(point) required checked[given.get(name) == point.to_string()]
                aria-label=[end.map(|(_, words)| format!("{point}, {words}"))];
            (point)
        } } }
        div.ends.quiet aria-hidden="true" { span { (low) } span { (high) } }
    } }
}

fn percentage(name: &str, question: &str, given: &Form) -> Markup {
    html! { label { b { (question) } input type="number" name=(name) min="0" max="100" required value=(given.get(name)); } }
}

fn truth_serum(given: &Form) -> Markup {
    let [question, yes, no] = rival_wording::ENDORSEMENT;
    html! {
        fieldset { legend { (question) } div.points { @for (value, word) in [("true", yes), ("false", no)] { label {
            input type="radio" name="endorses" value=(value) required checked[given.get("endorses") == value]; (word)
        } } } }
        (percentage("prediction", rival_wording::PREDICTION, given))
    }
}

fn second_task(page: &lab::Page, digits: &Digits) -> Markup {
    html! {
        input type="hidden" name="step" value=(page.blank.id);
        @match digits {
            Digits::Show(digits) => { p.framing { (page.statement) } blockquote.digits { (digits) } }
            Digits::Ask(_) => label.framing { (page.statement) input type="text" name="digits" inputmode="numeric" maxlength="20" autofocus; },
        }
        button { "Next" }
    }
}

pub fn question(page: &lab::Page, given: &Form) -> Markup {
    if let Some(digits) = &page.digits {
        return second_task(page, digits);
    }
    html! {
        input type="hidden" name="step" value=(page.blank.id);
        input type="hidden" name="latency_ms" value=(given.get("latency_ms"));
        blockquote dir="auto" { (page.statement) }
        @if let Some(framing) = &page.framing { p.framing dir="auto" { (framing) } }
        (scale("rating", wording::BELIEF, given))
        @if page.asks_truth_serum { (truth_serum(given)) }
        @if page.asks_consensus { (percentage("perceived_consensus", rival_wording::PERCEIVED_CONSENSUS, given)) }
        @if let Some(question) = page.credibility { (scale("credibility", question, given)) }
        @if page.asks_share { (scale("share", wording::SHARE, given)) }
        @if page.asks_rationale {
            label { (wording::RATIONALE) textarea name="rationale" rows="2" dir="auto" maxlength=(MAX_TEXT_CHARS) { (given.get("rationale")) } }
        }
        button { "Next" }
        script { (PreEscaped(TIMER)) }
    }
}

impl<'a> Place<'a> {
    async fn of(app: &App, visitor: &'a Visitor) -> Result<Option<Self>> {
        let (participant, now) = (&visitor.participant, app.now());
        let (study, sessions) = (&participant.current.study, app.membership(participant).await?.sessions);
        let Some(open) = sessions.iter().position(|session| session.is_open(now)) else { return Ok(None) };
        let sitting = Sitting::new(study, &participant.id, participant.arm.treatment, open);
        Ok(Some(Self {
            visitor,
            wave: &study.waves[open],
            sitting,
            answered: app.db.answers(&participant.id, open).await?,
        }))
    }

    /// Only a survey whose host the participant was told of.
    fn survey(&self) -> Option<String> {
        let participant = &self.visitor.participant;
        let address = self
            .wave
            .survey
            .as_ref()?
            .replace("{participant}", &participant.id)
            .replace("{wave}", &self.wave.id);
        study::consent::names_survey(&participant.agreed.study, &address).then_some(address)
    }

    fn show(&self, given: &Form, problem: Option<&str>) -> Response {
        let (done, steps) = (self.answered.len(), self.sitting.steps());
        let title =
            if done < steps { format!("Question {} of {steps}", done + 1) } else { "One last step".into() };
        let body = html! {
            h1.quiet { (title) }
            progress value=(done) max=(steps.max(1)) aria-label="Progress" {}
            (alert(problem))
            form method="post" autocomplete="off" {
                @if let Some(page) = self.sitting.page(&self.answered) { (question(&page, given)) }
                @else {
                    input type="hidden" name="step" value=(self.sitting.ending().id);
                    @if let Some(survey) = self.survey() {
                        p { "Please answer this survey. It opens in a new tab. Come back here when you are done." }
                        a.button href=(survey) target="_blank" rel="noreferrer" { "Open the survey" }
                    }
                    button.plain { "Finish this session" }
                }
            }
            footer { p.quiet { "Your answers are saved as you go. " a href=(self.visitor.home) { "Take a break, see your data or withdraw" } } }
        };
        Html(analysis::report::page(&title, false, &body)).into_response()
    }

    /// The events that a form makes. One from an earlier step, sent twice or after going back, makes none.
    fn events(&self, form: &Form) -> Result<Vec<Event>, String> {
        let ending = self.sitting.ending();
        let Some(page) = self.sitting.page(&self.answered) else {
            return Ok((form.get("step") == ending.id).then_some(ending).into_iter().collect());
        };
        if form.get("step") != page.blank.id {
            return Ok(Vec::new());
        }
        let answer = page.answer(&Reply {
            rating: form.get("rating").parse().ok(),
            latency_ms: form.get("latency_ms").parse().ok(),
            rationale: form.get("rationale").into(),
            credibility: form.get("credibility").parse().ok(),
            share: form.get("share").parse().ok(),
            perceived_consensus: form.get("perceived_consensus").trim().parse().ok(),
            endorses: form.get("endorses").parse().ok(),
            prediction: form.get("prediction").trim().parse().ok(),
            digits: form.get("digits").into(),
        })?;
        let is_over = self.answered.len() + 1 == self.sitting.steps() && self.survey().is_none();
        Ok([answer].into_iter().chain(is_over.then_some(ending)).collect())
    }
}

pub async fn ask(State(app): State<App>, visitor: Visitor) -> Page {
    let place = Place::of(&app, &visitor).await?;
    Ok(place.map_or_else(
        || Redirect::to(&visitor.home).into_response(),
        |place| place.show(&Form::default(), None),
    ))
}

pub async fn answer(State(app): State<App>, visitor: Visitor, body: Body) -> Page {
    let (form, participant, at) = (Form::read(body).await?, &visitor.participant, app.now());
    if let Some(place) = Place::of(&app, &visitor).await? {
        let events = match place.events(&form) {
            Ok(events) => events,
            Err(problem) => {
                return Ok(
                    (StatusCode::UNPROCESSABLE_ENTITY, place.show(&form, Some(&problem))).into_response()
                );
            }
        };
        let stamp = |event| Event {
            at,
            hash: participant.current.version.hash.clone(),
            version: study::VERSION.into(),
            ..event
        };
        let events: Vec<_> =
            events.into_iter().map(stamp).filter_map(|event| participant.terms.trim(event)).collect();
        app.counters.stored(app.db.store(&participant.id, &events, at).await?.stored);
    }
    Ok(Redirect::to(&format!("{}/session", visitor.home)).into_response())
}
