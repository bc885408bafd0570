//! How a study is going. It shows no outcome, so that watching it is not peeking.

use std::collections::{BTreeMap, HashMap};

use analysis::Record;
use jiff::Timestamp;
use maud::{Markup, html};
use study::event::Kind;
use study::{Setting, Study};

use crate::app::App;
use crate::db::Counts;
use crate::error::Result;

const LISTED_DAYS: i64 = 21;

struct Progress<'a> {
    study: &'a Study,
    now: Timestamp,
    roster: Vec<Record>,
    withdrawals: Vec<(String, u64)>,
    finished: HashMap<String, Vec<String>>,
    counts: Counts,
}

impl Progress<'_> {
    fn table(&self, title: &str, rows: &Markup) -> Markup {
        html! { h2 { (title) } div.scroll { table.ruled {
            thead { tr { td {} @for arm in &self.study.arms { th.number { (arm.id) } } th.number { "All" } } }
            (rows)
        } } }
    }

    /// With a `whole`, each count is given as a share of that too.
    fn row(
        &self,
        label: &str,
        count: &dyn Fn(&str) -> usize,
        whole: Option<&dyn Fn(&str) -> usize>,
    ) -> Markup {
        let cell = |arms: &[study::Arm]| {
            let sum = |of: &dyn Fn(&str) -> usize| arms.iter().map(|arm| of(&arm.id)).sum::<usize>();
            let share = whole
                .map(sum)
                .filter(|whole| *whole > 0)
                .map(|whole| 100.0 * sum(count) as f64 / whole as f64);
            html! { td.number { (sum(count)) @if let Some(share) = share { span.quiet { (format!(" ({share:.0}%)")) } } } }
        };
        html! { tr { th scope="row" dir="auto" { (label) } @for arm in self.study.arms.chunks(1) { (cell(arm)) } (cell(&self.study.arms)) } }
    }

    fn people(&self, arm: &str, is: impl Fn(&Record) -> bool) -> usize {
        self.roster.iter().filter(|record| record.arm == arm && is(record)).count()
    }

    fn withdrawn(&self, arm: &str) -> usize {
        self.withdrawals.iter().find(|(own, _)| own == arm).map_or(0, |(_, count)| *count as usize)
    }

    fn wave(&self, place: usize, id: &String) -> Markup {
        let is_done = |record: &Record| self.finished.get(&record.id).is_some_and(|done| done.contains(id));
        let window = |record: &Record| {
            self.study
                .window(place, record.joined)
                .filter(|(opens, closes)| opens < closes && *opens <= self.now)
        };
        let is_missed = |record: &Record| {
            !is_done(record) && window(record).is_some_and(|(_, closes)| closes <= self.now)
        };
        let due = |arm: &str| self.people(arm, |record| window(record).is_some());
        html! {
            (self.row(&format!("Reached {id}"), &due, None))
            (self.row(&format!("Finished {id}"), &|arm| self.people(arm, is_done), Some(&due)))
            (self.row(&format!("Missed {id}"), &|arm| self.people(arm, is_missed), Some(&due)))
        }
    }

    fn flow(&self) -> Markup {
        let enrolled = |arm: &str| self.people(arm, |_| true);
        let assigned = |arm: &str| enrolled(arm) + self.withdrawn(arm);
        let rows = html! {
            (self.row("Joined and assigned", &assigned, None))
            (self.row("Withdrawn", &|arm| self.withdrawn(arm), Some(&assigned)))
            (self.row("Enrolled", &enrolled, None))
            @if !self.study.claims.is_empty() { (self.row("Began to rate", &|arm| self.counts.people(arm, Kind::Rating.name()), Some(&enrolled))) }
            @for (place, wave) in self.study.waves.iter().enumerate() { (self.wave(place, &wave.id)) }
        };
        self.table("Flow and attrition", &rows)
    }

    fn exposure(&self) -> Markup {
        let (counts, enrolled) = (&self.counts, |arm: &str| self.people(arm, |_| true));
        let [seen, matched, labelled] = [Kind::PostSeen, Kind::WouldBadge, Kind::BadgeSeen].map(Kind::name);
        let rows = html! {
            (self.row("Posts seen", &|arm| counts.events(arm, seen), None))
            (self.row("Badge-eligible posts", &|arm| counts.events(arm, matched), Some(&|arm| counts.events(arm, seen))))
            (self.row("Badges seen", &|arm| counts.events(arm, labelled), Some(&|arm| counts.events(arm, matched))))
            (self.row("Participants who met an eligible post", &|arm| counts.people(arm, matched), Some(&enrolled)))
            (self.row("Participants who saw a badge", &|arm| counts.people(arm, labelled), Some(&enrolled)))
        };
        self.table("Exposure to badges", &rows)
    }

    fn attention(&self) -> Markup {
        let met = |arm: &str| self.counts.people(arm, Kind::Attention.name());
        let rows = html! {
            (self.row("Met a check", &met, None))
            (self.row("Failed one or more", &|arm| self.counts.people(arm, "attention_failed"), Some(&met)))
        };
        self.table("Attention checks", &rows)
    }

    fn strata(&self) -> Markup {
        let mut strata = BTreeMap::<_, Vec<_>>::new();
        self.roster.iter().for_each(|record| {
            strata.entry(self.study.stratum(&record.answers)).or_default().push(&record.arm)
        });
        let rows = html! { @for (stratum, arms) in &strata { (self.row(stratum, &|arm| arms.iter().filter(|own| **own == arm).count(), None)) } };
        self.table("Strata", &rows)
    }
}

/// A silent day gets its row too, since that is what a broken study looks like.
fn days(days: &[(i64, i64, i64)], last: Timestamp) -> Markup {
    let last = days.last().map_or(0, |day| day.0).max(last.as_second() / 86_400);
    let (first, most) =
        (days.first().map_or(last, |day| day.0), days.iter().map(|day| day.1).max().unwrap_or(1));
    html! {
        h2 { "Events a day" }
        p { (days.iter().map(|day| day.1).sum::<i64>()) " events so far, in all arms together, by the UTC day on which they arrived." }
        div.scroll { table {
            thead { tr { th { "Day" } th.number { "Participants" } th.number { "Events" } td {} } }
            @for day in (first.max(last + 1 - LISTED_DAYS)..=last).rev() { tr {
                @let (_, events, people) = days.iter().find(|own| own.0 == day).copied().unwrap_or_default();
                th scope="row" { (Timestamp::from_second(day * 86_400).unwrap_or_default().strftime("%-d %b")) }
                td.number { (people) } td.number { (events) }
                td aria-hidden="true" { progress value=(events) max=(most) {} }
            } }
        } }
    }
}

pub async fn sections(app: &App, study: &Study) -> Result<Markup> {
    let (db, id, now) = (&app.db, &study.id, app.now());
    let (roster, withdrawals) = (db.roster(id, None).await?, db.withdrawals(id).await?);
    let (finished, counts, daily) = (db.progress(id).await?, db.counts(id).await?, db.days(id).await?);
    let progress = Progress { study, now, roster, withdrawals, finished, counts };
    Ok(html! {
        (progress.flow())
        (days(&daily, now.min(study.closes())))
        @if study.kind == Setting::Field {
            (progress.exposure())
            p { a href={ "/dashboard/" (id) "/pilot" } { "Eligible posts a day, and the sample size that follows" } }
        }
        @if study.lab.attention_checks > 0 { (progress.attention()) }
        @if !study.strata.is_empty() && !progress.roster.is_empty() { (progress.strata()) }
    })
}
