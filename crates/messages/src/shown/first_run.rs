//! What the welcome page tries, and which model it suggests.

use check::profile::Profile;
use clients::llm::{Endpoint, Provider};

/// It is cheap, and gives token probabilities.
pub const HOSTED_MODEL: &str = "openai/gpt-4o-mini";
/// US dollars a day, for a reader who signs in and has no cap yet.
pub const HOSTED_CAP: f64 = 1.0;

pub fn usual(provider: Provider) -> Endpoint {
    Endpoint { provider, url: provider.usual_url().into(), ..Endpoint::default() }
}

/// Where model servers listen unless told otherwise. llama.cpp has an old port and a new one.
pub fn local_servers() -> [Endpoint; 4] {
    let newer = Endpoint { url: "http://localhost:9931".into(), ..usual(Provider::LlamaCpp) };
    [usual(Provider::Ollama), usual(Provider::LmStudio), usual(Provider::LlamaCpp), newer]
}

/// Those of a local server's models that can chat on this computer, the measured ones first.
pub fn local_models(mut names: Vec<String>) -> Vec<String> {
    // Ollama lists its cloud's models too, and they would break the promise that nothing is sent.
    let is_unfit = |name: &str| {
        ["embed", "minilm", "bge-", "rerank"].iter().any(|sign| name.contains(sign))
            || name.ends_with("cloud")
    };
    names.retain(|name| !is_unfit(&name.to_lowercase()));
    names.sort_by_key(|name| Profile::find(name, &[]).is_none());
    names
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_measured_model_comes_first_and_embedders_and_cloud_models_never() {
        let listed = ["all-minilm", "gemma3:4b", "gpt-oss:120b-cloud", "granite3.3:2b", "nomic-embed-text"];
        assert_eq!(local_models(listed.map(String::from).into()), ["granite3.3:2b", "gemma3:4b"]);
    }
}
