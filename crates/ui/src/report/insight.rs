//! The further framings and the camps' reasons, which load when the reader asks.

use check::ratings::{Insight, Probe, ProbeKind, Setup};
use check::resilience;
use leptos::prelude::*;
use messages::app::{AppRequest, Loaded};

use crate::host::ask;
use crate::widgets::{Feedback, percent, table};

fn probe_row(insight: &Insight, probe: &Probe) -> Vec<String> {
    let what = match probe.kind {
        ProbeKind::Original => "As it stands".to_owned(),
        ProbeKind::Author => probe.attribution.clone(),
        ProbeKind::Recast => format!("Devil's advocate: “{}”", probe.wording),
        ProbeKind::Intensity => format!("Hypothetical: {}", probe.attribution),
        ProbeKind::Strength => format!(
            "“{}”{}",
            probe.wording,
            if resilience::breaks(insight, probe) { " It breaks here." } else { "" }
        ),
    };
    vec![
        what,
        percent(probe.values[0]),
        percent(probe.values[1]),
        probe.cri.map_or("–".into(), |cri| format!("{cri:.2}")),
    ]
}

fn findings(setup: &Setup, insight: &Insight) -> AnyView {
    let [first, second] = setup.pair.camps.each_ref().map(|camp| camp.name.clone());
    let probes = |title: &str, strength: bool| {
        let rows: Vec<_> = insight
            .probes
            .iter()
            .filter(|p| (p.kind == ProbeKind::Strength) == strength)
            .map(|p| probe_row(insight, p))
            .collect();
        (!rows.is_empty())
            .then(|| table(vec![title.into(), first.clone(), second.clone(), "CRI".into()], rows))
    };
    let reasons = insight.rationales.iter().map(|reason| {
        let flag = if reason.affective { " (Its tone shifted: a sign of affective bias.)" } else { "" };
        let camp = setup.pair.camps[usize::from(reason.camp % 2)].name.clone();
        vec![resilience::framing_title(setup, reason.framing), camp, format!("{}{flag}", reason.text)]
    });
    view! {
        {resilience::sturdier_wording(insight).map(|probe| view! { <p class="banner">"This wording holds across the camps better: “"{probe.wording.clone()}"”"</p> })}
        {probes("Further framings", false)}
        {probes("Changes of strength", true)}
        {table(["Framing", "Camp", "Simulated reason"].map(String::from).into(), reasons.collect())}
    }
    .into_any()
}

#[component]
pub fn Deeper(loaded: RwSignal<Option<Loaded>>) -> impl IntoView {
    let feedback = Feedback::new();
    let made = Memo::new(move |_| {
        loaded.get().and_then(|all| all.record.report.setup.zip(all.record.report.insight))
    });
    let busy = move || loaded.read().as_ref().is_some_and(|all| all.busy);
    let load = move |_| {
        let id = loaded.get_untracked().map(|all| all.record.id).unwrap_or_default();
        feedback.run(ask(AppRequest::LookDeeper { id }));
    };
    view! {
        <details id="deeper">
            <summary>"More framings, and the camps' reasons"</summary>
            {move || match made.get() {
                Some((setup, insight)) => findings(&setup, &insight),
                None => view! {
                    <p class="quiet">"This takes about fifty more calls to the model. It does not change the badge."</p>
                    <button class="action" disabled=busy on:click=load>{move || if busy() { "Asking…" } else { "Ask the camps" }}</button>
                }.into_any(),
            }}
            {feedback.view()}
        </details>
    }
}
