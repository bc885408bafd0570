//! OpenRouter's sign-in (OAuth with PKCE), which gives a key without anyone pasting one.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use check::{Cause, Result, told};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use url::Url;

use super::endpoint::Endpoint;
use crate::http::{Http, Request, fetch};

pub struct SignIn {
    verifier: String,
}

impl SignIn {
    /// `random` must come from a secure source.
    pub fn new(random: [u8; 32]) -> Self {
        Self { verifier: URL_SAFE_NO_PAD.encode(random) }
    }

    /// The page where the reader approves. It sends them on to `callback`.
    pub fn page(&self, endpoint: &Endpoint, callback: &str) -> Result<Url> {
        let mut url = endpoint.base()?;
        url.set_path("/auth");
        url.query_pairs_mut()
            .append_pair("callback_url", callback)
            .append_pair("code_challenge", &URL_SAFE_NO_PAD.encode(Sha256::digest(&self.verifier)))
            .append_pair("code_challenge_method", "S256");
        Ok(url)
    }

    /// Trades the address that the reader came back to for a key.
    pub async fn finish(&self, endpoint: &Endpoint, http: &dyn Http, came_back_to: &str) -> Result<String> {
        let failed = |why: check::Told| told!("told_sign_in_failed", why).fail(Cause::Setup);
        let url = Url::parse(came_back_to).map_err(|_| failed(told!("told_not_completed")))?;
        let (_, code) = url
            .query_pairs()
            .find(|(name, _)| name == "code")
            .ok_or_else(|| failed(told!("told_not_approved")))?;
        let body = json!({ "code": code, "code_verifier": self.verifier, "code_challenge_method": "S256" });
        let (_, reply) = fetch(http, Request::post(endpoint.route("auth/keys")?, &body), 100_000).await?;
        let reply: Value = serde_json::from_slice(&reply).unwrap_or_default();
        let why = reply["error"]["message"].as_str().map_or(told!("told_no_key_back"), Into::into);
        reply["key"].as_str().map(str::to_owned).ok_or_else(|| failed(why))
    }
}
