//! Tells the reader that a badge which they saw has been corrected.

use leptos::prelude::*;
use leptos::task::spawn_local;
use messages::sent::sharing::asks;
use messages::sharing::Notice;
use messages::t;

use super::ask;
use crate::widgets::{Feedback, action, badge};

const SHOWN: usize = 3;

/// It is read again whenever `stale` is notified.
#[component]
pub fn Corrections(stale: Trigger) -> impl IntoView {
    let (loaded, feedback) = (RwSignal::new(Vec::<Notice>::new()), Feedback::new());
    let notices = Memo::new(move |_| loaded.get());
    Effect::new(move || {
        stale.track();
        spawn_local(async move { drop(loaded.try_set(ask(asks::Corrections).await.unwrap_or_default())) });
    });
    let notice = move |Notice { key, text, badge: now, reason, source }| {
        let dismiss = move || {
            let request = asks::Dismiss { key: key.clone() };
            feedback.run(async move { ask(request).await.map(|()| stale.notify()) });
        };
        let source = source.map(|url| view! { <a href=url target="_blank" rel="noopener noreferrer">{t!("sharing_source_link")}</a> });
        view! {
            <div class="banner correction">
                <p dir="auto">{text}</p>
                {now.as_ref().map(badge)}
                <p dir="auto">{reason}" "{source}</p>
                {action(t!("sharing_dismiss"), dismiss)}
            </div>
        }
    };
    move || {
        (!notices.read().is_empty()).then(|| {
            view! {
                <section id="corrections">
                    <h2>{t!("sharing_corrections", count = notices.read().len())}</h2>
                    {notices.get().into_iter().take(SHOWN).map(notice).collect_view()}
                    {feedback.view()}
                </section>
            }
        })
    }
}
