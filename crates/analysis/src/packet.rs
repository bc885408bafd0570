//! An assembly's packet: its claims in the order of their CRI, as one page to print.

use check::Report;
use check::badge::Badge;
use check::ratings::Setup;
use check::resilience::{framing_title, sentence, sturdier_wording};
use check::robustness::{CampWords, Robustness, SignalSource};
use jiff::civil::Date;
use maud::{Markup, html};
use serde_json::{Value, json};

use crate::page::page;

/// The paper's bound for a low CRI.
const LOW: f64 = 0.5;

struct Item<'a> {
    id: &'a Value,
    report: &'a Report,
    setup: &'a Setup,
    score: &'a Robustness,
}

pub struct Packet<'a> {
    items: Vec<Item<'a>>,
}

fn percent(share: f64) -> String {
    format!("{:.0}%", share * 100.0)
}

impl Item<'_> {
    fn is_fragile(&self) -> bool {
        self.score.cri < LOW || matches!(self.score.words, CampWords::DependsOnSpeaker | CampWords::Divisive)
    }

    /// Never for a claim that is likely false: that would be advice on spreading it.
    fn sturdier(&self) -> Option<&str> {
        let insight = self.report.insight.as_ref().filter(|_| self.score.d >= 0.5)?;
        sturdier_wording(insight).map(|probe| &*probe.wording)
    }

    fn verdict(&self) -> Markup {
        html! { @if let Some(badge) = Badge::of(self.report) {
            span class={ "badge " (badge.color.name()) } {
                (badge.word) @if badge.label.contains("an expert disagrees") { ", but an expert disagrees" } @if badge.hollow { " (no verified source)" }
            }
        } }
    }

    fn camps(&self) -> Markup {
        let row = |title: &str, ratings: [f64; 2]| html! { tr { th scope="row" { (title) } @for rating in ratings { td.number { (percent(rating)) } } } };
        html! { table {
            thead { tr { th { "Simulated belief in it" } @for camp in &self.setup.pair.camps { th.number { (camp.name) } } } }
            (row("At first, with no speaker", self.score.baseline))
            @for framing in &self.score.framings {
                (row(&format!("{}, after the verdict", framing_title(self.setup, framing.framing)), framing.observed))
            }
        } }
    }

    fn sheet(&self, number: usize) -> Markup {
        let (report, score) = (self.report, self.score);
        let mut sources: Vec<_> =
            report.turns.iter().flat_map(|turn| &turn.quotes).filter_map(|quote| quote.passage).collect();
        sources.sort_unstable();
        sources.dedup();
        let openings = report.turns.iter().filter(|turn| turn.part == check::debate::Part::Opening);
        html! { section.card {
            h2 dir="auto" { (number) ". " (report.claim_text()) }
            p { b { "CRI " (format!("{:.2}", score.cri)) } " · " (score.words.text()) " · The AI's verdict: " (self.verdict()) }
            @if let Some(ruling) = &report.ruling { p dir="auto" { (ruling.reason) } }
            @if score.d_source == SignalSource::Expert { p { "Experts put it at " (percent(score.d)) " likely to be true." } }
            @if self.is_fragile() { div.notice {
                p { b { "Take care with this claim. " } @if score.cri < LOW { "Its CRI is low. " } (sentence(self.setup, score)) }
                @match self.sturdier() {
                    Some(wording) => p dir="auto" { b { "A sturdier wording: " } "“" (wording) "”" },
                    None if score.d < 0.5 => p { "No other wording is offered, because it is more likely false than true." },
                    None => p { "No wording was found that keeps its meaning and holds better." },
                }
            } } @else { p { (sentence(self.setup, score)) } }
            @for turn in openings { p dir="auto" { b { @if turn.side == check::debate::Side::Advocate { "The case for. " } @else { "The case against. " } } (turn.text) } }
            (self.camps())
            ul.quiet { @for source in sources.iter().filter_map(|at| report.passages().get(*at)) { li dir="auto" {
                "“" (source.text) "” " (source.credit()) @if let Some(url) = &source.url { ". " (url) }
            } } }
        } }
    }
}

impl<'a> Packet<'a> {
    /// Each claim's id with its whole check. The most robust come first.
    pub fn new(checks: &'a [(Value, Report)]) -> Self {
        let item = |(id, report): &'a (Value, Report)| {
            Some(Item { id, report, setup: report.setup.as_ref()?, score: report.robustness.as_ref()? })
        };
        let mut items: Vec<_> = checks.iter().filter_map(item).collect();
        items.sort_by(|a, b| b.score.cri.total_cmp(&a.score.cri));
        Self { items }
    }

    pub fn json(&self) -> Value {
        let line = |item: &Item<'_>| {
            json!({
                "id": item.id, "claim": item.report.claim_text(), "cri": item.score.cri,
                "verdict": item.report.ruling.as_ref().map(|ruling| ruling.verdict),
                "fragile": item.is_fragile(), "sturdier_wording": item.sturdier().filter(|_| item.is_fragile()),
            })
        };
        self.items.iter().map(line).collect()
    }

    pub fn html(&self, title: &str, date: Date) -> String {
        let models = self.items.first().map(|item| item.report.models.join(", ")).unwrap_or_default();
        let body = html! {
            h1 dir="auto" { (title) }
            p.quiet { "Claims for the members to weigh. Made on " (date) " by Crucible, with the language model " (models) "." }
            h2 { "How to read this" }
            p { "An AI argued for and against each claim, and gave a verdict. It then imagined people of two opposed camps, who heard the claim from made-up speakers of each side. The Claim Robustness Index (CRI) runs from 0 to 1, and is high when they come to agree, whoever is speaking." }
            p { b { "A high CRI does not mean that a claim is true." } " A falsehood that both camps reject scores high. The camps are simulated, and the AI can be wrong, so put these points to your witnesses." }
            p { "A claim is marked fragile if its CRI is under 0.5, if the camps stay apart, or if belief in it depends on the speaker." }
            table.ruled {
                thead { tr { th {} th { "Claim" } th.number { "CRI" } th { "The AI's verdict" } th {} } }
                @for (item, number) in self.items.iter().zip(1..) { tr {
                    td.number { (number) } td dir="auto" { (item.report.claim_text()) }
                    td.number { (format!("{:.2}", item.score.cri)) } td { (item.verdict()) }
                    td { @if item.is_fragile() { b { "Fragile" } } }
                } }
            }
            @for (item, number) in self.items.iter().zip(1..) { (item.sheet(number)) }
        };
        page(title, true, &body)
    }
}
