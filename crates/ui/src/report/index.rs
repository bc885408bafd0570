//! The CRI on the paper's bands, and its four parts.

use acrd::Index;
use leptos::prelude::*;

use crate::widgets::percent;

pub fn parts(index: Index) -> impl IntoView {
    let part = |name: &'static str, meaning: &'static str, value: f64| {
        view! {
            <div class="part">
                <dt>{name}<span class="quiet">{meaning}</span></dt>
                <dd><span class="bar"><span style:width=percent(value) /></span>{format!("{value:.2}")}</dd>
            </div>
        }
    };
    view! {
        <div class="cri">
            <strong>{format!("CRI {:.2}", index.cri)}</strong>
            <div class="bands" aria-hidden="true">
                <span class="red">"low"</span>
                <span class="yellow">"from 0.5"</span>
                <span class="green">"above 0.8"</span>
                <i style:left=percent(index.cri) />
            </div>
        </div>
        <dl>
            {part("Agreement", "How close the camps end up", index.agreement)}
            {part("Expert alignment", "How close they end to the verdict", index.expert_alignment)}
            {part("Updating", "A bonus for moving towards it", index.updating)}
            {part("Stability", "How steady under rewording", index.stability)}
        </dl>
    }
}
