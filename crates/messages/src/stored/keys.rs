//! Keeps the reader's keys out of what they export.

use clients::llm::Endpoint;

use crate::settings::Settings;

const SECRET_WORDS: [&str; 7] = ["key", "token", "secret", "pass", "auth", "sig", "code"];

/// The address without its password, or a parameter that is named like a key. Other text stays as it is.
pub fn address_without_key(address: &str) -> String {
    let is_secret = |parameter: &&str| {
        let name = parameter.split('=').next().unwrap_or_default().to_lowercase();
        SECRET_WORDS.iter().any(|word| name.contains(word))
    };
    let (place, query) = address.split_once('?').unwrap_or((address, ""));
    // An endpoint may be typed without its scheme.
    let start = place.find("://").map_or(0, |at| at + 3);
    let login = place[start..].split('/').next().and_then(|host| host.rfind('@')).map_or(0, |at| at + 1);
    let place = format!("{}{}", &place[..start], &place[start + login..]);
    let kept: Vec<_> = query.split('&').filter(|part| !part.is_empty() && !is_secret(part)).collect();
    if kept.is_empty() { place } else { format!("{place}?{}", kept.join("&")) }
}

fn without_key(endpoint: &Endpoint) -> Endpoint {
    Endpoint { key: String::new(), url: address_without_key(&endpoint.url), ..endpoint.clone() }
}

impl Settings {
    pub fn keys(&self) -> impl Iterator<Item = &str> {
        let models = [&self.endpoint].into_iter().chain(&self.also).map(|endpoint| &endpoint.key);
        let all = models.chain([&self.sources.google_key, &self.sources.brave_key]);
        all.map(|key| key.trim()).filter(|key| !key.is_empty())
    }

    pub fn without_keys(mut self) -> Self {
        self.endpoint = without_key(&self.endpoint);
        self.also = self.also.iter().map(without_key).collect();
        let sources = &mut self.sources;
        (sources.google_key, sources.brave_key) = Default::default();
        for address in [&mut sources.wikipedia_url, &mut sources.searxng_url] {
            *address = address_without_key(address);
        }
        self
    }

    /// Imported settings keep the device's keys, but a key never follows a file to another address.
    pub fn with_keys_of(mut self, own: &Self) -> Self {
        for endpoint in [&mut self.endpoint].into_iter().chain(&mut self.also) {
            let is_same = |old: &&Endpoint| {
                old.provider == endpoint.provider && address_without_key(&old.url) == endpoint.url
            };
            if let Some(old) = [&own.endpoint].into_iter().chain(&own.also).find(is_same) {
                (endpoint.url, endpoint.key) = (old.url.clone(), old.key.clone());
            }
        }
        let (sources, old) = (&mut self.sources, &own.sources);
        (sources.google_key, sources.brave_key) = (old.google_key.clone(), old.brave_key.clone());
        for (address, old) in
            [(&mut sources.wikipedia_url, &old.wikipedia_url), (&mut sources.searxng_url, &old.searxng_url)]
        {
            if address_without_key(old) == *address {
                address.clone_from(old);
            }
        }
        self
    }
}
