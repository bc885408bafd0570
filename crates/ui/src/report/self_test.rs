//! "Test yourself". `messages::self_test` has the rules.

use check::Report;
use check::ratings::Setup;
use leptos::prelude::*;
use messages::app::{AppRequest, Store};
use messages::self_test::{REFLECTION, SelfTest, Step, scale_for};

use crate::form::{Bound, input, number};
use crate::host::{self, ask};
use crate::widgets::{Feedback, action, destructive, percent, table};

#[derive(Clone, Copy)]
struct Flow {
    setup: StoredValue<Setup>,
    claim: StoredValue<String>,
    d: f64,
    test: RwSignal<Option<SelfTest>>,
    all: RwSignal<Vec<SelfTest>>,
    feedback: Feedback,
}

impl Flow {
    fn begin(self, scale: u8) {
        self.feedback.run(async move {
            let earlier = host::read_all(Store::SelfTests).await?;
            let now = jiff::Timestamp::from_millisecond(js_sys::Date::now() as i64).unwrap_or_default();
            let begun = self.claim.try_get_value().zip(self.setup.try_get_value());
            self.test
                .try_set(begun.map(|(claim, setup)| SelfTest::begin(&claim, &setup, scale, now, &earlier)));
            self.all.try_set(earlier);
            Ok(())
        });
    }

    fn answer(self, mut test: SelfTest, point: u8, latency_ms: u32, reason: String) {
        test.answer(point, latency_ms, reason);
        if test.next_step().is_none() {
            self.all.write().push(test.clone());
            self.feedback.run(ask(AppRequest::SaveSelfTest { test: test.clone() }));
        }
        self.test.set(Some(test));
    }

    fn introduction(self) -> AnyView {
        let replies = RwSignal::new([None::<f64>; 3]);
        let puzzles = REFLECTION.iter().enumerate().map(|(at, (question, _))| {
            number(question, "", "any", Bound::to(replies).part(move |all| &mut all[at]))
        });
        let start = move || {
            let replies = replies.get();
            let right =
                replies.iter().zip(REFLECTION).filter(|(reply, (_, right))| **reply == Some(*right)).count();
            self.begin(scale_for(replies.iter().any(Option::is_some).then_some(right)));
        };
        view! {
            <p>"Rate the claim four times, and see whether the speaker sways you. The speakers are hypothetical. Your answers stay on this device."</p>
            <details><summary>"Optional: three puzzles that choose your scale"</summary>{puzzles.collect_view()}</details>
            {action("Start", start)}
        }
        .into_any()
    }

    fn question(self, test: SelfTest, step: Step) -> AnyView {
        let framing = match step {
            Step::Unattributed => "On your own, how likely is it to be true?".to_owned(),
            Step::Speaker { camp, intensity } => format!(
                "Suppose that it was said by {}.",
                self.setup.read_value().speaker(camp.into(), intensity)
            ),
            Step::Informed => format!("The check puts it at {} likely to be true. And now?", percent(self.d)),
        };
        let (reason, shown_at) = (RwSignal::new(String::new()), js_sys::Date::now());
        let point = |point: u8| {
            let test = test.clone();
            let choose = move |_| {
                self.answer(test.clone(), point, (js_sys::Date::now() - shown_at) as u32, reason.get())
            };
            view! { <button class="action" on:click=choose>{point + 1}</button> }
        };
        view! {
            <p class="quiet">{format!("Step {} of 4", test.answers.len() + 1)}</p>
            <p dir="auto">"“"{test.claim.clone()}"”"</p>
            <p class="lead" role="status">{framing}</p>
            {input("text", "Your reason, if you like", "", Bound::to(reason))}
            <div class="actions scale"><span class="quiet">"False"</span>{(0..test.scale).map(point).collect_view()}<span class="quiet">"True"</span></div>
        }
        .into_any()
    }

    fn debriefing(self, test: &SelfTest) -> AnyView {
        let same_pair: Vec<_> =
            self.all.get_untracked().into_iter().filter(|other| other.pair == test.pair).collect();
        let effects: Vec<_> = same_pair.iter().filter_map(SelfTest::speaker_effect).collect();
        let overall = (effects.len() > 1).then(|| {
            format!(
                "On average over {} tests: {}",
                effects.len(),
                test.effect_words(effects.iter().sum::<f64>() / effects.len() as f64)
            )
        });
        let row = |past: &SelfTest| {
            vec![
                host::local_time(&past.at.to_string()),
                past.claim.clone(),
                past.effect_words(past.speaker_effect().unwrap_or(0.0)),
            ]
        };
        let reflex = test.answers.iter().any(|answer| answer.is_affective());
        let forget = move || {
            self.feedback.run(ask(AppRequest::Clear { store: Store::SelfTests }));
            self.test.set(None);
        };
        view! {
            <p class="banner">"Both speakers were made up. Nobody is known to have said this."</p>
            <p class="lead" role="status">{test.speaker_effect().map(|effect| test.effect_words(effect))}</p>
            {reflex.then(|| view! { <p>"You rejected it once in under half a second, which is feeling more than thought. Any later speaker was made milder."</p> })}
            {test.fatigued.then(|| view! { <p>"You have done several tests in a row, so the speakers were milder."</p> })}
            <p>{overall}</p>
            {table(["When", "Claim", "Speaker effect"].map(String::from).into(), same_pair.iter().rev().take(10).map(row).collect())}
            <div class="actions">
                {action("Test again", move || self.test.set(None))}
                {action("Export my tests", move || self.feedback.run(host::export(Store::SelfTests, "crucible-self-tests.jsonl")))}
                {destructive("Delete my tests", forget)}
            </div>
        }
        .into_any()
    }
}

pub fn section(report: &Report) -> Option<AnyView> {
    let flow = Flow {
        setup: StoredValue::new(report.setup.clone()?),
        claim: StoredValue::new(report.claim_text().to_owned()),
        d: report.robustness.as_ref()?.d,
        test: RwSignal::new(None),
        all: RwSignal::new(Vec::new()),
        feedback: Feedback::new(),
    };
    let stage = move || match flow.test.get() {
        None => flow.introduction(),
        Some(test) => {
            test.next_step().map_or_else(|| flow.debriefing(&test), |step| flow.question(test.clone(), step))
        }
    };
    Some(view! { <details id="self-test"><summary>"Test yourself"</summary>{stage}{flow.feedback.view()}</details> }.into_any())
}
