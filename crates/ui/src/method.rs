//! How the number is made, in plain words.

use leptos::prelude::*;
use messages::t;

#[component]
pub fn Method() -> impl IntoView {
    view! {
        <section>
            <h2>{t!("method_title")}</h2>
            <p>
                {t!("method_about")}
            </p>
            <ol>
                <li>{t!("method_people")}</li>
                <li>{t!("method_before")}</li>
                <li>{t!("method_after")}</li>
                <li>{t!("method_game")}</li>
                <li>{t!("method_sum")}</li>
            </ol>
            <p>{t!("method_quick")}</p>
            <p>
                {t!("method_badge")}
            </p>
            <p class="quiet">{t!("method_credit")}</p>
        </section>
    }
}
