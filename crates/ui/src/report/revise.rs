//! Where a person corrects the machine: the claim, a source, the camps, the signal or the ratings.

use check::{HumanRating, Report};
use leptos::prelude::*;
use messages::app::{AppRequest, Revision};
use messages::page::Action;

use super::follow;
use crate::form::{Bound, area, choice, number};
use crate::widgets::{Feedback, action};

fn ratings(text: &str) -> Result<Vec<HumanRating>, String> {
    let lines = text.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty());
    lines
        .map(|(line, number)| serde_json::from_str(line).map_err(|error| format!("Line {number}: {error}")))
        .collect()
}

fn scoring(
    report: &Report,
    pairs: Vec<(String, String)>,
    feedback: Feedback,
    revise: impl Fn(Revision) + Copy + 'static,
) -> Option<AnyView> {
    let setup = report.setup.as_ref()?;
    let (pair, expert) = (RwSignal::new(setup.pair.id.clone()), RwSignal::new(report.request.expert));
    let known: Vec<_> = report.request.human_ratings.iter().flat_map(serde_json::to_string).collect();
    let humans = RwSignal::new(known.join("\n"));
    let use_ratings = move || match ratings(&humans.get()) {
        Ok(ratings) => revise(Revision::HumanRatings { ratings }),
        Err(problem) => feedback.say(Err(problem)),
    };
    let [first, second] = setup.pair.camps.each_ref().map(|camp| &camp.id);
    let view = view! {
        {choice("Camps", pairs.into(), Bound::to(pair))}
        {action("Ask these camps", move || revise(Revision::Camps { pair: pair.get() }))}
        {number("An expert's probability that it is true", "From 0 to 1. It replaces the Judge's as the signal.", "any", Bound::to(expert))}
        {action("Use this signal", move || revise(Revision::Expert { d: expert.get() }))}
        {area("Real people's mean ratings", "", Bound::to(humans))}
        <p class="quiet">{format!(r#"One a line, such as {{"camp": "{first}", "rating": 0.7}}. Add "speaker": "{second}", "denied": true or "informed": true for a framing."#)}</p>
        {action("Use these ratings", use_ratings)}
    };
    Some(view.into_any())
}

pub fn section(id: String, report: &Report, pairs: Vec<(String, String)>) -> AnyView {
    let (id, feedback) = (StoredValue::new(id), Feedback::new());
    let (claim, source) = (RwSignal::new(report.claim_text().to_owned()), RwSignal::new(String::new()));
    let revise = move |revision| follow(feedback, AppRequest::Revise { id: id.get_value(), revision });
    let reword = move || {
        follow(
            feedback,
            AppRequest::Act { id: id.get_value(), action: Action::CheckAs { claim: claim.get() } },
        )
    };
    view! {
        <details id="revise">
            <summary>"Change the claim, sources or camps"</summary>
            {area("The claim", "", Bound::to(claim))}
            {action("Check this wording", reword)}
            {area("A source", "Its text, or the address of a public page.", Bound::to(source))}
            {action("Check again with it", move || revise(Revision::AddSource { source: source.get() }))}
            {scoring(report, pairs, feedback, revise)}
            {feedback.view()}
        </details>
    }
    .into_any()
}
