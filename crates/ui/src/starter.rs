//! The offer of a starter library. `messages::starter` has the rules.

use std::cell::RefCell;
use std::rc::Rc;

use leptos::prelude::*;
use messages::catalog::Imported;
use messages::retell::retell;
use messages::sent::app::asks;
use messages::settings::address_permission;
use messages::starter::{FEED, KEPT, PUBLISHERS, Sieve, TERMS};
use messages::t;
use wasm_bindgen::prelude::*;

use crate::host::{self, Outcome, ask};
use crate::widgets::Feedback;

/// It stops if the reader leaves the page.
async fn download(megabytes: RwSignal<usize>) -> Outcome<String> {
    let now = jiff::Timestamp::from_millisecond(js_sys::Date::now() as i64).unwrap_or_default();
    let sieve = Rc::new(RefCell::new(Ok(Sieve::new(jiff::tz::Offset::UTC.to_datetime(now).date()))));
    let shared = sieve.clone();
    let take = Closure::<dyn FnMut(Vec<u8>) -> bool>::new(move |piece: Vec<u8>| {
        let poured =
            shared.replace(Err(String::new())).and_then(|mut sieve| sieve.pour(&piece).map(|()| sieve));
        let goes_on = poured.as_ref().is_ok_and(|sieve| megabytes.try_set(sieve.bytes / 1_000_000).is_none());
        *shared.borrow_mut() = poured;
        goes_on
    });
    host::settle::<()>(host::stream(FEED, &take)).await?;
    sieve.replace(Err(String::new()))?.finish()
}

#[component]
pub fn Starter(heading: &'static str, #[prop(optional)] on_added: Option<Callback<()>>) -> impl IntoView {
    let (megabytes, feedback) = (RwSignal::new(0), Feedback::new());
    let add = move |_| {
        let permitted = host::permit(address_permission(FEED).into_iter().collect());
        feedback.run_saying(t!("starter_downloading"), async move {
            host::settle::<()>(permitted).await?;
            let text = download(megabytes).await?;
            let done: Imported = ask(asks::Import { name: FEED.into(), text }).await?;
            on_added.inspect(|added| _ = added.try_run(()));
            Ok(retell(&done.summary))
        });
    };
    let progress = move || feedback.busy.get().then(|| format!("{} MB", megabytes.get()));
    view! {
        <section id="starter">
            <h2>{heading}</h2>
            <p>{t!("starter_what", kept = KEPT, publishers = PUBLISHERS.len())}</p>
            <p class="quiet">{t!("starter_terms")}" "<a href=TERMS target="_blank" rel="noopener noreferrer">{t!("starter_source")}</a></p>
            <div class="actions">
                <button class="action" disabled=feedback.busy on:click=add>{t!("starter_add")}</button>
                <span class="quiet">{progress}</span>
            </div>
            {feedback.view()}
        </section>
    }
}
