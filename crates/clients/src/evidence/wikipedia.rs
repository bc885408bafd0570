//! Wikipedia's best articles for a query, whole.
//!
//! Its API gives many leads in one request, but only one whole article. So a query costs one request,
//! and one more for each article that has not been read yet.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;

use async_lock::{OnceCell, Semaphore};
use async_trait::async_trait;
use check::services::{Document, Query, Search};
use check::{Result, Told};
use futures::future::join_all;
use serde_json::Value;

use super::services::{WebSearch, items, text};
use super::{contact, parse_date};
use crate::pace::Limit;

const ARTICLES: usize = 5;
/// With ten requests a minute, the others stay leads.
const WHOLE_WITHOUT_CONTACT: usize = 2;
/// Requests that whole articles leave for the searches still to come.
const RESERVE: usize = 3;
const KEPT_ARTICLES: usize = 100;
/// As Wikimedia asks.
const AT_ONCE: usize = 3;
const BACK_MATTER: [&str; 6] =
    ["See also", "References", "Notes", "Further reading", "External links", "Bibliography"];

/// Wikimedia's limit covers all its sites. It counts a browser as identified.
pub(super) fn limit() -> Limit {
    Limit::a_minute(if is_identified() { 200 } else { 10 })
}

pub(super) fn is_identified() -> bool {
    cfg!(target_arch = "wasm32") || contact().is_some()
}

pub(super) struct Wikipedia {
    api: WebSearch,
    /// By language, page and revision, the latest first.
    articles: RefCell<VecDeque<(String, Rc<OnceCell<String>>)>>,
    slots: Semaphore,
}

/// One paragraph a line, without headings or lists of other reading.
fn paragraphs(extract: &str) -> String {
    let mut is_back_matter = false;
    let prose = extract.lines().map(str::trim).filter(|line| match line.strip_prefix("==") {
        Some(heading) if heading.starts_with('=') => false,
        Some(heading) => {
            is_back_matter = BACK_MATTER.contains(&heading.trim_matches(['=', ' ']));
            false
        }
        None => !is_back_matter && !line.is_empty(),
    });
    prose.collect::<Vec<_>>().join("\n")
}

impl Wikipedia {
    pub(super) fn new(api: WebSearch) -> Self {
        Self { api, articles: RefCell::default(), slots: Semaphore::new(AT_ONCE) }
    }

    /// The caller holds a slot.
    async fn pages(&self, language: &str, parameters: &[(&str, &str)]) -> Result<Vec<Value>> {
        let common = [
            ("action", "query"),
            ("format", "json"),
            ("formatversion", "2"),
            ("origin", "*"),
            ("explaintext", "1"),
        ];
        let reply = self.api.get(language, &[&common, parameters].concat()).await?;
        let mut pages: Vec<_> = items(&reply["query"]["pages"]).cloned().collect();
        pages.sort_by_key(|page| page["index"].as_u64());
        pages.truncate(ARTICLES);
        Ok(pages)
    }

    async fn leads(&self, language: &str, terms: &str) -> Result<Vec<Value>> {
        let _slot = self.slots.acquire().await;
        let parameters = [
            ("generator", "search"),
            ("gsrsearch", terms),
            ("gsrlimit", &ARTICLES.to_string()),
            ("prop", "extracts|info|revisions"),
            ("inprop", "url"),
            ("rvprop", "timestamp"),
            ("exintro", "1"),
        ];
        self.pages(language, &parameters).await
    }

    fn kept(&self, key: String) -> Rc<OnceCell<String>> {
        let mut articles = self.articles.borrow_mut();
        let known = articles.iter().position(|(own, _)| *own == key).and_then(|at| articles.remove(at));
        let article = known.map(|(_, article)| article).unwrap_or_default();
        articles.push_front((key, article.clone()));
        articles.truncate(KEPT_ARTICLES);
        article
    }

    /// The lead is still good evidence if the rest cannot be had, or only after a wait.
    async fn article(&self, language: &str, rank: usize, page: &Value) -> Document {
        let (id, edited) = (page["pageid"].to_string(), text(&page["revisions"][0]["timestamp"]));
        let fetch = async || {
            let _slot = self.slots.acquire().await;
            let is_wanted = rank < WHOLE_WITHOUT_CONTACT || is_identified() || !self.api.is_wikimedia();
            if !is_wanted || !self.api.pace().delay(1 + RESERVE, self.api.http.now()).is_zero() {
                return Err(());
            }
            let pages =
                self.pages(language, &[("pageids", &id), ("prop", "extracts")]).await.map_err(drop)?;
            pages.iter().find_map(|page| page["extract"].as_str()).map(paragraphs).ok_or(())
        };
        let whole = self.kept(format!("{language} {id} {edited}")).get_or_try_init(fetch).await.cloned();
        Document {
            url: page["fullurl"].as_str().map(str::to_owned),
            title: text(&page["title"]),
            publisher: "Wikipedia".into(),
            date: parse_date(&edited),
            living: true,
            text: whole.unwrap_or_else(|()| paragraphs(&text(&page["extract"]))),
            ..Document::default()
        }
    }
}

#[async_trait(?Send)]
impl Search for Wikipedia {
    fn name(&self) -> &str {
        self.api.service.name()
    }

    async fn waiting(&self) -> Told {
        self.api.waiting().await
    }

    async fn search(&self, query: &Query) -> Result<Vec<Document>> {
        let mut pages = self.leads(&query.language, &query.terms).await?;
        // Every term must be in an article, which a false claim's often are not.
        let terms: Vec<_> = query.terms.split_whitespace().filter(|term| *term != "OR").collect();
        let any = terms.join(" OR ").replace('"', "");
        if pages.is_empty() && !query.against && any != query.terms {
            pages = self.leads(&query.language, &any).await?;
        }
        Ok(join_all(pages.iter().enumerate().map(|(rank, page)| self.article(&query.language, rank, page)))
            .await)
    }
}
