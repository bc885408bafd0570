//! How the number is made, in plain words.

use leptos::prelude::*;

#[component]
pub fn Method() -> impl IntoView {
    view! {
        <section>
            <h2>"How the number is made"</h2>
            <p>
                "The Claim Robustness Index (CRI) does not say whether a claim is true. It says how well two opposed "
                "camps come to agree with each other and with the verdict, whoever makes the claim. A hoax that both "
                "camps reject has a high CRI too."
            </p>
            <ol>
                <li>"An AI model plays people from each camp. No real person is asked, and every speaker is hypothetical."</li>
                <li>"They rate the claim with no speaker, and then from a speaker of each camp."</li>
                <li>"They see the verdict and rate it again: said by the camp that likes it more, said by the other, and denied."</li>
                <li>"A small game settles each pair of ratings, between wanting to agree and staying true to one's own belief."</li>
                <li>"Agreement and closeness to the verdict are averaged. Moving towards the verdict adds a bonus. The sum is multiplied by how steady the ratings stay under rewording."</li>
            </ol>
            <p>
                "The badge shows the lowest of the three framings. It is green only for a confident TRUE with a CRI above "
                "0.8, which both camps accept under every framing."
            </p>
            <p class="quiet">"After C. Faugere, “Quantifying Claim Robustness Through Adversarial Framing”, AI 6(7):147, 2025."</p>
        </section>
    }
}
