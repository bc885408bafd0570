//! The camps' part of a report.

use check::profile::Profile;
use check::robustness::SignalSource;
use check::{Report, Weights, resilience};
use leptos::prelude::*;

use super::{chart, index};
use crate::what_if::WhatIf;
use crate::widgets::{percent, table};

pub fn section(report: &Report, profile: Option<&Profile>) -> Option<AnyView> {
    let (setup, robustness) = (report.setup.as_ref()?, report.robustness.as_ref()?);
    let weakest = robustness.weakest()?;
    let source = if robustness.d_source == SignalSource::Expert {
        "an expert's entry"
    } else {
        "the Judge's probability"
    };
    let remarks = [
        Some(format!("The expert signal is {source}.")),
        (robustness.human_ratings > 0)
            .then(|| format!("{} of these ratings are real people's.", robustness.human_ratings)),
        report
            .ratings
            .iter()
            .any(|rating| !rating.calibrated)
            .then(|| "The simulated ratings are not calibrated.".into()),
        robustness.model_disagreement.map(|spread| {
            format!("The models differ by {:.0} points, which lowers stability.", spread * 100.0)
        }),
        Some(resilience::tracking_words(profile, &setup.pair.id)),
    ];
    let trust = robustness.framings.iter().map(|score| {
        let cell = |camp: usize| match score.trust[camp] {
            _ if score.backfire[camp] => "backfire".to_owned(),
            trust => trust.map_or("undetermined".into(), percent),
        };
        let likeness = score.likeness.map_or("–".into(), |cosine| format!("{cosine:.2}"));
        vec![resilience::framing_title(setup, score.framing), cell(0), cell(1), likeness]
    });
    let [first, second] = setup.pair.camps.each_ref().map(|camp| format!("Trust: {}", camp.name));
    let used = setup.wordings.iter().cloned();
    let wordings = used.chain(
        setup.rejected.iter().map(|rejected| format!("Not used, as {}: {}", rejected.reason, rejected.text)),
    );
    let view = view! {
        <section id="camps">
            <h2>"Does it hold across camps?"</h2>
            <p class="quiet">{format!("Simulated camps: {}", setup.pair.name)}</p>
            <p class="lead">{resilience::sentence(setup, robustness)}</p>
            {index::parts(weakest.index)}
            {chart::chart(setup, robustness)}
            <p class="quiet">{remarks.into_iter().flatten().collect::<Vec<_>>().join(" ")}</p>
            <details>
                <summary>"Wordings and trust in the verdict"</summary>
                <ul>{wordings.map(|wording| view! { <li>{wording}</li> }).collect_view()}</ul>
                {table(vec!["Framing".into(), first, second, "Likeness to the first".into()], trust.collect())}
            </details>
        </section>
    };
    Some(view.into_any())
}

/// The sliders, starting from the check's weakest framing.
pub fn what_if(report: &Report) -> Option<AnyView> {
    let robustness = report.robustness.as_ref()?;
    let (home, away) = if robustness.home == 0 { (0, 1) } else { (1, 0) };
    let trust = robustness.weakest()?.trust.map(|trust| trust.unwrap_or(0.0));
    let (Weights { a, b, beta }, before) = (report.request.options.weights, robustness.before);
    let measured = [
        a,
        b,
        beta,
        before[home],
        1.0 - before[away],
        trust[home],
        trust[away],
        robustness.d,
        robustness.stability,
    ];
    Some(view! { <details><summary>"What if the camps were different?"</summary><WhatIf measured=Some(measured) /></details> }.into_any())
}
