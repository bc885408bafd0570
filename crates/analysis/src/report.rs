//! The HTML report: one file, with no script and nothing to fetch.

use indexmap::IndexMap;
use maud::{Markup, PreEscaped, html};

use crate::estimate::Outcome;
use crate::figures::{p_value, title};
pub use crate::page::{STYLE, page};
use crate::plot::{self, Line};
use crate::results::{Results, Sample};

const LISTED_CLAIMS: usize = 600;
const LISTED_CONTRASTS: usize = 66;

impl Results {
    fn is_measured(&self, place: usize) -> bool {
        self.arms.iter().any(|arm| arm.estimates[place].value.is_some())
    }

    /// The outcomes that some arm has, with the primary one first.
    pub(crate) fn measured(&self) -> Vec<(usize, &Outcome)> {
        let mut all: Vec<_> =
            self.outcomes.iter().enumerate().filter(|(place, _)| self.is_measured(*place)).collect();
        all.sort_by_key(|(_, outcome)| !self.is_primary(outcome));
        all
    }

    /// The rest, by what they need.
    pub(crate) fn unmeasured(&self) -> IndexMap<&str, Vec<String>> {
        let mut all = IndexMap::<_, Vec<_>>::new();
        for (_, outcome) in self.outcomes.iter().enumerate().filter(|(place, _)| !self.is_measured(*place)) {
            all.entry(outcome.measure.needs).or_default().push(title(outcome));
        }
        all
    }

    fn outcome_section(&self, place: usize, outcome: &Outcome) -> Markup {
        let arms = self.arms.iter().map(|arm| {
            let estimate = &arm.estimates[place];
            Line { label: arm.arm.clone(), estimate, remark: estimate.n.to_string(), strong: false }
        });
        let own = self
            .contrasts
            .iter()
            .filter(|c| (c.outcome.measure.name, &c.outcome.wave) == (outcome.measure.name, &outcome.wave));
        let contrasts = own.take(LISTED_CONTRASTS).map(|contrast| Line {
            label: format!("{} − {}", contrast.arm, contrast.versus),
            estimate: &contrast.estimate,
            remark: p_value(contrast.p_adjusted),
            strong: contrast.p_adjusted.is_some_and(|p| p < 0.05),
        });
        let contrasts: Vec<_> = contrasts.collect();
        html! { section.card {
            h3 { (title(outcome)) @if self.is_primary(outcome) { " " span.tag { "Primary outcome" } } }
            p.quiet { (outcome.measure.meaning) }
            (plot::intervals(&arms.collect::<Vec<_>>(), "Participants", false))
            @if !contrasts.is_empty() { (plot::intervals(&contrasts, "Adjusted p", true)) }
        } }
    }

    fn claims_section(&self, [first, second]: &[String; 2]) -> Markup {
        let two = |value: Option<f64>| value.map_or("–".into(), |value| format!("{value:.2}"));
        html! { details.card {
            summary { "Each claim's ratings and CRI" }
            p.quiet { "The CRI scores agreement with each other and with the experts, on yes or on no. A false claim that both camps reject scores high." }
            div.scroll { table {
                thead { tr {
                    th { "Claim" } th { "Arm" } th.number { "Expert" }
                    @for camp in [first, second] { th.number { (camp) " before" } th.number { (camp) " after" } }
                    th.number { "CRI" } th.number { "At full stability" }
                } }
                tbody { @for claim in self.claims.iter().take(LISTED_CLAIMS) { tr {
                    th scope="row" { (claim.claim) } td { (claim.arm) } td.number { (two(claim.expert)) }
                    @for side in 0..2 {
                        td.number { (two(claim.before.map(|before| before[side]))) }
                        td.number { (two(Some(claim.after[side]))) }
                    }
                    td.number { (two(claim.cri)) } td.number { (two(claim.cri_ceiling)) }
                } } }
            } }
            @if self.claims.len() > LISTED_CLAIMS { p.quiet { "The rest are in claims.csv." } }
        } }
    }

    fn groups_section(&self, column: &str) -> Markup {
        let value =
            |sample: &Sample| sample.group.clone().filter(|[by, _]| by == column).map(|[_, value]| value);
        let mut groups: Vec<_> =
            self.groups.iter().filter_map(|sample| Some((value(sample)?, sample))).collect();
        groups.sort_by(|a, b| a.0.cmp(&b.0));
        let lines = |place: usize| -> Vec<_> {
            let measured = groups.iter().filter(|(_, sample)| sample.estimates[place].value.is_some());
            let line = measured.map(|(value, sample)| {
                let estimate = &sample.estimates[place];
                Line {
                    label: format!("{value}, {}", sample.arm),
                    estimate,
                    remark: estimate.n.to_string(),
                    strong: false,
                }
            });
            line.collect()
        };
        html! { @if !groups.is_empty() { details.card {
            summary { "By " (column) }
            p.quiet { "These are descriptive, and are not adjusted for their number." }
            @for (place, outcome) in self.group_outcomes.iter().enumerate() {
                @let lines = lines(place);
                @if !lines.is_empty() { h3 { (title(outcome)) } (plot::intervals(&lines, "Participants", false)) }
            }
        } } }
    }

    /// `source` says where the data came from.
    pub fn html(&self, heading: &str, source: &str) -> String {
        let options = &self.options;
        let body = html! {
            h1 { (heading) }
            p.quiet { (source) }
            p {
                (self.participants()) " participants" @if self.arms.len() > 1 { " in " (self.arms.len()) " arms" } ", with " (self.ratings) " ratings. "
                @if let Some([first, second]) = &options.camps { "The camps are " (first) " and " (second) ". " }
                @if options.weighted { "All figures are weighted." }
            }
            @for note in &self.notes { p.notice { (note) } }
            @let leads = self.supplement.leads();
            @if leads { (PreEscaped(&self.supplement.html)) }
            h2 { "Outcomes" }
            p.quiet { "Each shows the arms, then the differences between them. A difference in bold has an adjusted p below 0.05." }
            @for (place, outcome) in self.measured() { (self.outcome_section(place, outcome)) }
            @if !leads { (PreEscaped(&self.supplement.html)) }
            h2 { "Claims and groups" }
            @if let Some(camps) = options.camps.as_ref().filter(|_| !self.claims.is_empty()) { (self.claims_section(camps)) }
            @for column in &options.by { (self.groups_section(column)) }
            h2 { "Not measured" }
            ul { @for (needs, titles) in self.unmeasured() { li { b { (titles.join(", ")) ". " } (needs.replace('`', "")) } } }
            h2 { "Method" }
            ul {
                li { "Participants count in the arm that they were assigned, whatever they did. Missing answers are not imputed, so read each difference beside the attrition." }
                li { "Ratings are put on 0 to 1. Standard errors come from " (options.resamples) " resamples of each arm's participants, with seed " (options.seed) ". Intervals and tests are Student's and Welch's on those errors. Where the study has strata, a difference's error is from resamples within them. They speak of other participants, not of other claims." }
                li { "p-values are two-sided, and adjusted by Holm's method. The primary outcome's contrasts are one family, and all the rest another. They do not allow for looking repeatedly while a study runs." }
                @if options.weighted { li { "Weights are held fixed in the resamples." } }
            }
            p.quiet { "Crucible " (study::VERSION) }
        };
        page(heading, true, &body)
    }
}
