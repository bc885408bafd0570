//! Sliders for the game's parameters. The arithmetic runs here, in wasm.

use acrd::{Form, Game, Index, Judgments};
use leptos::prelude::*;

use crate::form::{Bound, slider, switch};
use crate::report::index::parts;

const LABELS: [&str; 9] = [
    "a: wish to agree",
    "b: cost of dissent",
    "β: speaker's pull",
    "Camp 1's tie",
    "Camp 2's tie",
    "Camp 1's trust",
    "Camp 2's trust",
    "D: expert signal",
    "Stability",
];

/// In the order of [`LABELS`].
pub type Parameters = [f64; 9];

/// The paper's Table 8, then the scenarios of its Table A1.
const PRESETS: [(&str, Parameters); 5] = [
    ("Table 8", [0.7, 0.3, 0.7, 0.7, 0.25, 0.4, 0.5, 0.55, 0.8]),
    ("Stubborn", [0.2, 0.8, 0.95, 0.95, 0.9, 0.05, 0.1, 0.5, 0.6]),
    ("Expert-driven", [0.85, 0.15, 0.6, 0.6, 0.55, 0.9, 0.85, 0.7, 0.9]),
    ("Balanced", [0.6, 0.4, 0.7, 0.7, 0.6, 0.6, 0.65, 0.55, 0.85]),
    ("Overcorrection", [0.9, 0.1, 0.85, 0.85, 0.8, 0.95, 0.9, 0.4, 0.85]),
];

fn solve(parameters: Parameters, form: Form) -> Result<([f64; 2], Index), acrd::Error> {
    let [a, b, beta, tie1, tie2, trust1, trust2, d, stability] = parameters;
    let game = Game::new(a, b, tie1, tie2)?;
    let after = game.equilibrium(game.beliefs(trust1, trust2, d)?, form)?;
    Ok((after, Judgments { before: game.priors(), after, d, beta, stability }.index()?))
}

#[component]
pub fn WhatIf(measured: Option<Parameters>) -> impl IntoView {
    let (parameters, printed) = (RwSignal::new(measured.unwrap_or(PRESETS[0].1)), RwSignal::new(false));
    let presets = measured.map(|own| ("This check", own)).into_iter().chain(PRESETS);
    let preset = |(name, values)| crate::widgets::action(name, move || parameters.set(values));
    let sliders = LABELS
        .into_iter()
        .enumerate()
        .map(|(at, label)| slider(label, Bound::to(parameters).part(move |all| &mut all[at])));
    let result =
        move || match solve(parameters.get(), if printed.get() { Form::AsPrinted } else { Form::Derived }) {
            Ok(([first, second], index)) => {
                view! { <p>{format!("The camps settle at {first:.3} and {second:.3}.")}</p>{parts(index)} }
                    .into_any()
            }
            Err(error) => error.to_string().into_any(),
        };
    view! {
        <section id="what-if">
            <h2>"What if"</h2>
            <p class="quiet">"This is the paper's model, in which a camp can only move towards the expert. A check uses the ratings it observed, so its CRI can differ."</p>
            <div class="actions">{presets.map(preset).collect_view()}</div>
            {sliders.collect_view()}
            {switch("Solve the game as the paper prints it", Bound::to(printed))}
            <div role="status">{result}</div>
        </section>
    }
}
