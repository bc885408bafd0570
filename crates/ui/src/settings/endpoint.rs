//! The fields of one endpoint, with its list of models and its test.

use clients::llm::{Endpoint, Provider};
use leptos::prelude::*;
use messages::app::AppRequest;
use messages::settings::endpoint_permission;

use crate::form::{Bound, choice, input, number, suggesting};
use crate::host::{self, Outcome, ask};
use crate::widgets::{Feedback, action};

/// Asks for the endpoint's host. It starts at once, while the click still counts.
fn reach(endpoint: &Endpoint) -> impl Future<Output = Outcome<()>> + use<> {
    let asked = endpoint.validate().map_err(|failure| failure.message).map(|()| match endpoint.provider {
        Provider::Browser => host::download_built_in(),
        _ => host::permit(endpoint_permission(endpoint).into_iter().collect()),
    });
    async { host::settle(asked?).await }
}

fn destination(endpoint: &Endpoint) -> String {
    match endpoint.base() {
        _ if endpoint.is_local() => {
            "Claims go to this model on your own device or network, and only when you ask for a check.".into()
        }
        Ok(url) => format!(
            "When you ask for a check, the claim, its post and its sources go to {}.",
            clients::http::place(&url)
        ),
        Err(_) => String::new(),
    }
}

fn tuning(bound: Bound<Endpoint>) -> impl IntoView {
    let price = move |side: usize| {
        let write = move |endpoint: &mut Endpoint, price: Option<f64>| {
            let mut prices = endpoint.prices.unwrap_or_default();
            prices[side] = price.unwrap_or(0.0);
            endpoint.prices = Some(prices).filter(|prices| *prices != [0.0; 2]);
        };
        bound.shown_as(move |endpoint| endpoint.prices.map(|prices| prices[side]), write)
    };
    view! {
        <details>
            <summary>"Limits and prices"</summary>
            <div class="columns">
                {number("Calls at once", "1 local, 6 hosted", "1", bound.part(|own| &mut own.parallel))}
                {number("Seconds of silence", "300 local, 120 hosted", "1", bound.part(|own| &mut own.timeout))}
                {number("Tokens of evidence", "450 local, 2,000 hosted", "1", bound.part(|own| &mut own.evidence_tokens))}
                {number("Price in", "$ a million tokens", "any", price(0))}
                {number("Price out", "$ a million tokens", "any", price(1))}
            </div>
        </details>
    }
}

/// `place` tells this endpoint's fields from the others' on the page.
pub fn fields(bound: Bound<Endpoint>, place: usize) -> AnyView {
    let (models, feedback) = (RwSignal::new(Vec::<String>::new()), Feedback::new());
    let offered =
        Provider::ALL.into_iter().filter(|provider| *provider != Provider::Browser || host::has_built_in());
    let offered: Vec<_> =
        offered.map(|provider| (provider.name().to_owned(), provider.title().to_owned())).collect();
    // A key must not follow the reader to another service.
    let switch_to = move |endpoint: &mut Endpoint, name: String| {
        let provider = Provider::named(&name).unwrap_or_default();
        *endpoint = Endpoint { provider, url: provider.usual_url().into(), ..Endpoint::default() };
        models.set(Vec::new());
        feedback.say(Ok(String::new()));
    };
    let provider = Memo::new(move |_| bound.value.get().provider);

    let test = move || {
        let endpoint = bound.value.get();
        let reached = reach(&endpoint);
        feedback.run_saying("Testing… A local model can take a minute to load.", async move {
            reached.await?;
            ask(AppRequest::TestConnection { endpoint }).await
        });
    };
    let model = bound.part(|own| &mut own.model);
    let list = move || {
        let endpoint = bound.value.get();
        let reached = reach(&endpoint);
        feedback.run_saying("Asking…", async move {
            reached.await?;
            let names: Vec<String> = ask(AppRequest::ListModels { endpoint: endpoint.clone() }).await?;
            if let ([only], true) = (&names[..], endpoint.model.is_empty()) {
                model.set.try_run(only.clone());
            }
            let shown = check::text::words::clip(&names.join(", "), 200);
            models.try_set(names);
            if shown.is_empty() {
                Err("That server has no models yet. Pull or load one first.".into())
            } else {
                Ok(format!("It offers: {shown}"))
            }
        });
    };
    let key = bound.part(|own| &mut own.key);
    let sign_in = move || {
        let reached = reach(&bound.value.get());
        feedback.run_saying("Signing in…", async move {
            reached.await?;
            let page: String = ask(AppRequest::BeginSignIn { callback: host::sign_in_callback() }).await?;
            let came_back_to = host::settle(host::sign_in(&page)).await?;
            key.set.try_run(ask(AppRequest::FinishSignIn { came_back_to }).await?);
            Ok("Signed in. Choose a model, then save.".into())
        });
    };
    view! {
        {choice("Service", offered.into(), bound.shown_as(|endpoint| endpoint.provider.name().to_owned(), switch_to))}
        <Show when=move || provider.get() != Provider::Browser>
            {input("text", "Endpoint", "", bound.part(|own| &mut own.url))}
            {input("password", "Key", "A local server needs none. It is kept in this extension's own storage.", key)}
            {suggesting("Model", format!("models-{place}"), models.into(), model)}
        </Show>
        <p class="quiet">{move || destination(&bound.value.get())}</p>
        <div class="actions">
            {move || (provider.get() == Provider::Openrouter).then(|| action("Sign in with OpenRouter", sign_in))}
            {move || (provider.get() != Provider::Browser).then(|| action("List models", list))}
            {action("Test connection", test)}
        </div>
        {feedback.view()}
        {tuning(bound)}
    }
    .into_any()
}
