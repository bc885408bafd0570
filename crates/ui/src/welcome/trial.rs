//! A first check, on the spot.

use leptos::prelude::*;
use messages::t;

use crate::report::Glimpse;
use crate::widgets::Feedback;

#[component]
pub fn Trial() -> impl IntoView {
    let (text, check, feedback) =
        (RwSignal::new(String::new()), RwSignal::new(None::<String>), Feedback::new());
    let start = move || {
        if feedback.busy.get_untracked() {
            return;
        }
        feedback.run(async move {
            let id = crate::host::start(text.get_untracked()).await?;
            check.try_set(Some(id));
            Ok(())
        });
    };
    let example = move |claim: &'static str| {
        let choose = move |event: leptos::ev::MouseEvent| {
            if event.detail() > 1 {
                return;
            }
            text.set(claim.into());
            start();
        };
        view! { <button type="button" class="link" on:click=choose>{claim}</button> }
    };
    let submit = move |event: leptos::ev::SubmitEvent| {
        event.prevent_default();
        start();
    };
    view! {
        <section id="trial">
            <h2>{t!("welcome_try")}</h2>
            <form class="actions inline" on:submit=submit>
                <input dir="auto" aria-label=t!("history_claim") placeholder=t!("history_type") bind:value=text />
                <button class="action primary">{t!("common_check")}</button>
            </form>
            <div class="actions examples">
                <span class="quiet">{t!("welcome_examples")}</span>
                {[t!("welcome_example_true"), t!("welcome_example_false")].map(example)}
            </div>
            <p class="quiet">{t!("welcome_trial_sends")}</p>
            {feedback.view()}
            {move || check.get().map(|id| view! { <Glimpse id shown=check /> })}
            <p class="quiet">{t!("welcome_legend")}" "<a href="#/method" target="_blank">{t!("method_title")}</a></p>
            <p>{crate::widgets::how_to_check()}</p>
        </section>
    }
}
