//! Sources of evidence.

pub mod address;

mod html;
mod pages;
mod pdf;
mod services;
mod wikipedia;

use std::rc::Rc;

use check::services::Search;
use check::{Cause, Result, told};
use serde::{Deserialize, Serialize};
use url::Url;

pub use pages::WebPages;
pub use services::{Service, WebSearch};
pub use text::dates::parse_date;
pub use text::markup::{linked_data, without_markup};

use crate::http::Http;

pub const USER_AGENT: &str = concat!("Crucible/", env!("CARGO_PKG_VERSION"), " (claim checker)");

/// How Wikimedia can reach whoever runs this: an email or web address, given at run time or to the build.
pub fn contact() -> Option<String> {
    let given =
        std::env::var("CRUCIBLE_CONTACT").ok().or(option_env!("CRUCIBLE_CONTACT").map(str::to_owned))?;
    let is_address = given.contains(['@', '/']) && given.trim().chars().all(|c| c.is_ascii_graphic());
    is_address.then(|| given.trim().to_owned())
}

/// Which sources a check may ask. A service is on when its key or address is set.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Sources {
    pub wikipedia: bool,
    /// A mirror's `api.php`, in place of Wikipedia's own. `{language}` stands for the language's code.
    pub wikipedia_url: String,
    pub gdelt: bool,
    pub google_key: String,
    pub brave_key: String,
    pub searxng_url: String,
    /// Read the pages that posts and search results link to.
    pub read_pages: bool,
}

impl Default for Sources {
    fn default() -> Self {
        Self {
            wikipedia: true,
            wikipedia_url: String::new(),
            gdelt: false,
            google_key: String::new(),
            brave_key: String::new(),
            searxng_url: String::new(),
            read_pages: false,
        }
    }
}

impl std::fmt::Debug for Sources {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Sources").finish_non_exhaustive()
    }
}

impl Sources {
    /// Each service that is on, with its address and its key.
    pub fn enabled(&self) -> Result<Vec<(Service, String, String)>> {
        let wikipedia = Some(self.wikipedia_url.trim()).filter(|url| !url.is_empty());
        let searxng = self.searxng_url.trim().trim_end_matches('/').trim_end_matches("/search");
        let (google, brave) = (self.google_key.trim(), self.brave_key.trim());
        let all = [
            (
                self.wikipedia,
                Service::Wikipedia,
                wikipedia.unwrap_or("https://{language}.wikipedia.org/w/api.php"),
                "",
            ),
            (self.gdelt, Service::Gdelt, "https://api.gdeltproject.org/api/v2/doc/doc", ""),
            (
                !google.is_empty(),
                Service::FactCheck,
                "https://factchecktools.googleapis.com/v1alpha1/claims:search",
                google,
            ),
            (!brave.is_empty(), Service::Brave, "https://api.search.brave.com/res/v1/web/search", brave),
            (!searxng.is_empty(), Service::Searxng, &format!("{searxng}/search"), ""),
        ];
        let usable = |(_, service, url, key): (bool, Service, &str, &str)| {
            if !Url::parse(&url.replace("{language}", "en")).is_ok_and(|url| url.scheme().starts_with("http"))
            {
                return Err(told!("told_bad_source_address", source = service.name()).fail(Cause::Setup));
            }
            Ok((service, url.to_owned(), key.to_owned()))
        };
        all.into_iter().filter(|(on, ..)| *on).map(usable).collect()
    }

    pub fn searches(&self, http: &Rc<dyn Http>) -> Result<Vec<Box<dyn Search>>> {
        let search = |(service, url, key)| -> Box<dyn Search> {
            let api = WebSearch { service, url, key, http: http.clone() };
            if service == Service::Wikipedia {
                Box::new(wikipedia::Wikipedia::new(api))
            } else {
                Box::new(api)
            }
        };
        Ok(self.enabled()?.into_iter().map(search).collect())
    }
}
