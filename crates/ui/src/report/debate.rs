//! The debate and its sources.

use check::Report;
use check::ruling::Opinion;
use leptos::prelude::*;
use messages::card::{Card, Citation, Section};

use crate::widgets::{percent, table};

fn credit(citation: &Citation, prefix: &str) -> AnyView {
    let text = format!("{prefix}{}", citation.credit);
    match citation.link.clone() {
        Some(link) => {
            view! { <a class="credit" href=link target="_blank" rel="noopener noreferrer">{text}</a> }
                .into_any()
        }
        None => view! { <span class="credit" class:unfound=!citation.found>{text}</span> }.into_any(),
    }
}

fn turn(section: &Section) -> impl IntoView + use<> {
    let quote = |quote: &Citation| {
        credit(quote, &format!("{} “{}” ", if quote.found { "✓ Verified:" } else { "✗" }, quote.text))
    };
    view! {
        <div class="turn" class:live=section.live>
            <h3>{section.title.clone()}</h3>
            <p dir="auto">{section.text.clone()}</p>
            {section.quotes.iter().map(quote).collect_view()}
        </div>
    }
}

fn opinions(report: &Report) -> Option<impl IntoView + use<>> {
    let (ruling, single) = (report.ruling.as_ref()?, report.single_agent.as_ref()?);
    let leans_true = ruling.findings.probability_true() >= 0.5;
    let row = |who: &str, opinion: &Opinion| {
        let dissents = who == "Judge" && (opinion.probability_true >= 0.5) != leans_true;
        let note = if opinion.calibrated { "" } else { " (not calibrated)" };
        vec![
            format!("{who}{}", if dissents { ", dissenting" } else { "" }),
            opinion.model.clone(),
            percent(opinion.probability_true) + note,
        ]
    };
    let judges = ruling.findings.judges.iter().map(|judge| row("Judge", judge));
    let rows = judges.chain([row("Single agent, no debate", single)]).collect();
    Some(view! {
        {table(["Who", "Model", "Likely true"].map(String::from).into(), rows)}
        <p class="quiet">{ruling.findings.crux.description()}</p>
    })
}

pub fn sections(card: &Card, report: &Report) -> AnyView {
    // The card's last section sums up the camps, which have a part of their own here.
    let turns =
        &card.sections[..card.sections.len().saturating_sub(usize::from(report.robustness.is_some()))];
    let queries: Vec<_> = report
        .evidence
        .iter()
        .flat_map(|evidence| &evidence.queries)
        .map(|query| format!("“{}”", query.terms))
        .collect();
    let source =
        |source: &Citation| view! { <li><p dir="auto">{source.text.clone()}</p>{credit(source, "")}</li> };
    view! {
        {(!turns.is_empty()).then(|| view! {
            <section id="debate"><h2>"The debate"</h2>{turns.iter().map(turn).collect_view()}{opinions(report)}</section>
        })}
        {report.evidence.is_some().then(|| view! {
            <section id="sources">
                <h2>"Sources"</h2>
                {card.sources.is_empty().then(|| view! { <p>"None. Any verdict here comes from the model's memory alone."</p> })}
                <ol>{card.sources.iter().map(source).collect_view()}</ol>
                {(!queries.is_empty()).then(|| view! { <p class="quiet">"Searched for "{queries.join(", ")}</p> })}
            </section>
        })}
    }
    .into_any()
}
