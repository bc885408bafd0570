//! Consensus and polarization among an assembly's members, before and after.

use maud::html;
use serde_json::{Value, json};
use study::Study;
use study::event::Phase;

use super::{Person, Resampling, Supplement, estimate_json, mean};
use crate::estimate::Estimate;
use crate::figures::{figure, span};
use crate::plot::{self, Line};

/// Someone who answered both surveys.
struct Member {
    camp: Option<usize>,
    /// For each claim, the ratings before and after.
    ratings: Vec<Option<[f64; 2]>>,
}

/// One claim's ratings at one time, each with its member's camp.
type Ratings = [(Option<usize>, f64)];
type Measure = fn(&Ratings) -> Option<f64>;

const MEASURES: [(&str, &str, &str, Measure); 3] = [
    (
        "consensus",
        "Consensus",
        "The share of members on a claim's more popular side. The undecided are on neither.",
        consensus,
    ),
    (
        "camp_gap",
        "Gap between the camps",
        "The distance between the two camps' mean ratings. Chance alone leaves a small gap.",
        camp_gap,
    ),
    (
        "spread",
        "Spread",
        "The standard deviation of all members' ratings. It is 0.5 when they split evenly between the extremes.",
        spread,
    ),
];

fn belief(ratings: &Ratings) -> Option<f64> {
    mean(ratings.iter().map(|(_, rating)| *rating))
}

fn consensus(ratings: &Ratings) -> Option<f64> {
    let share = |side: f64| mean(ratings.iter().map(|(_, rating)| f64::from((rating - 0.5) * side > 1e-9)));
    Some(share(1.0)?.max(share(-1.0)?))
}

fn camp_gap(ratings: &Ratings) -> Option<f64> {
    let of = |camp| mean(ratings.iter().filter(|(own, _)| *own == Some(camp)).map(|(_, rating)| *rating));
    Some((of(0)? - of(1)?).abs())
}

fn spread(ratings: &Ratings) -> Option<f64> {
    let centre = belief(ratings)?;
    mean(ratings.iter().map(|(_, rating)| (rating - centre).powi(2))).map(f64::sqrt)
}

fn on_claim(members: &[&Member], measure: Measure, claim: usize, time: usize) -> Option<f64> {
    let ratings = members.iter().filter_map(|member| Some((member.camp, member.ratings[claim]?[time])));
    measure(&ratings.collect::<Vec<_>>())
}

impl Supplement {
    pub(super) fn assembly(&mut self, study: &Study, people: &[Person], resampling: Resampling) {
        let member = |person: &Person| {
            let both = |claim: &study::Claim| {
                Some([
                    person.answer(&claim.id, Phase::Pre)?.rating,
                    person.answer(&claim.id, Phase::Post)?.rating,
                ])
            };
            let camp = study.camps.iter().position(|camp| Some(&camp.answer) == person.camp.as_ref());
            let ratings: Vec<_> = study.claims.iter().map(both).collect();
            ratings.iter().any(Option::is_some).then_some(Member { camp, ratings })
        };
        let members: Vec<_> = people.iter().filter_map(member).collect();
        let about = html! {
            p { (members.len()) " members answered both surveys, of " (people.len()) " who answered either. Only they count here, unweighted. Ratings are put on 0 to 1, and each figure is a mean over the claims." }
            p.notice { "There is no control group, so a change may have other causes than the assembly." }
        };
        self.section("Consensus and polarization", &about);
        let mut found = json!({ "members": members.len() });
        for (key, title, meaning, measure) in MEASURES {
            let at = |sample: &[&Member], time| {
                mean((0..study.claims.len()).filter_map(|claim| on_claim(sample, measure, claim, time)))
            };
            let estimate = |statistic: &dyn Fn(&[&Member]) -> Option<f64>| {
                Estimate::resampled(&members, statistic, resampling.times, resampling.seed)
            };
            let (before, after) = (estimate(&|sample| at(sample, 0)), estimate(&|sample| at(sample, 1)));
            let change = estimate(&|sample| Some(at(sample, 1)? - at(sample, 0)?));
            let line = |label: &str, estimate| Line {
                label: label.into(),
                estimate,
                remark: members.len().to_string(),
                strong: false,
            };
            self.html += &html! { section.card {
                h3 { (title) } p.quiet { (meaning) }
                (plot::intervals(&[line("Before", &before), line("After", &after)], "Members", false))
                (plot::intervals(&[line("After − before", &change)], "Members", true))
            } }
            .into_string();
            let [from, to, by] = [&before, &after, &change].map(|estimate| figure(estimate.value));
            self.lines.push(format!("  {title}: {from} before, {to} after. Change {by}, {}", span(&change)));
            found[key] = json!({ "before": estimate_json(&before), "after": estimate_json(&after), "change": estimate_json(&change) });
        }
        found["claims"] = self.claim_by_claim(study, &members.iter().collect::<Vec<_>>());
        self.json.insert("assembly".into(), found);
    }

    fn claim_by_claim(&mut self, study: &Study, members: &[&Member]) -> Value {
        let own = MEASURES.map(|(key, title, _, measure)| (key, title, measure));
        let columns: Vec<_> = [("belief", "Mean rating", belief as Measure)].into_iter().chain(own).collect();
        let both = |measure, claim| [0, 1].map(|time| on_claim(members, measure, claim, time));
        let two = |value: Option<f64>| value.map_or("–".into(), |value| format!("{value:.2}"));
        self.html += &html! { section.card { h3 { "Each claim, before → after" } div.scroll { table {
            thead { tr { th { "Claim" } @for (_, title, _) in &columns { th.number { (title) } } } }
            @for (place, claim) in study.claims.iter().enumerate() { tr {
                th scope="row" dir="auto" { (claim.text) }
                @for (.., measure) in &columns { td.number { (both(*measure, place).map(two).join(" → ")) } }
            } }
        } } } }
        .into_string();
        let row = |(place, claim): (usize, &study::Claim)| {
            let figures = columns.iter().map(|(key, _, measure)| (*key, json!(both(*measure, place))));
            [("claim", json!(claim.id))].into_iter().chain(figures).collect::<Value>()
        };
        study.claims.iter().enumerate().map(row).collect()
    }
}
