//! Reads public web pages.

use std::rc::Rc;

use async_trait::async_trait;
use check::services::{Document, Pages};
use check::{Cause, Failure, Result};
use encoding_rs::{Encoding, UTF_8};
use url::Url;

use super::{address, html};
use crate::http::{Http, Request, fetch};

pub const MAX_PAGE_BYTES: usize = 3_000_000;
const MAX_REDIRECTS: usize = 5;
/// The parser's time grows with the square of the nesting, so a page cannot have endless tags.
const MAX_TAGS: usize = 60_000;

pub struct WebPages(pub Rc<dyn Http>);

fn unread(why: impl std::fmt::Display) -> Failure {
    Failure::new(Cause::Refused, format!("The page was not read: {why}."))
}

fn decode(bytes: &[u8], content_type: &str) -> String {
    let declared = |text: &str| {
        let label = text.to_lowercase().split_once("charset=")?.1.trim_start_matches(['"', '\'']).to_owned();
        Encoding::for_label(label.split(['"', '\'', ';', ' ', '>', '/']).next()?.as_bytes())
    };
    let head = String::from_utf8_lossy(&bytes[..bytes.len().min(2_000)]);
    declared(content_type).or_else(|| declared(&head)).unwrap_or(UTF_8).decode(bytes).0.into_owned()
}

#[async_trait(?Send)]
impl Pages for WebPages {
    async fn read(&self, url: &str) -> Result<Document> {
        let mut url = Url::parse(url.trim()).map_err(|_| unread("that is not a web address"))?;
        for _ in 0..=MAX_REDIRECTS {
            if !address::is_public_page(&url) {
                return Err(unread("it is not on the public web"));
            }
            let request = Request { untrusted: true, ..Request::get(url.clone()) }
                .header("accept", "text/html, text/plain");
            let (response, bytes) = fetch(&*self.0, request, MAX_PAGE_BYTES).await?;
            if let Some(next) = response.header("location").filter(|_| (300..400).contains(&response.status))
            {
                url = url.join(next).map_err(|_| unread("it redirects to no address"))?;
                continue;
            }
            let kind = response.header("content-type").unwrap_or("text/html");
            let document = match decode(&bytes, kind) {
                _ if !response.is_success() => return Err(unread(format_args!("HTTP {}", response.status))),
                text if kind.starts_with("text/plain") => Document { text, ..Document::default() },
                text if text.matches('<').count() > MAX_TAGS => {
                    return Err(unread(format_args!("it has over {MAX_TAGS} tags")));
                }
                text if kind.contains("html") => html::read(&text),
                _ => return Err(unread("it is neither HTML nor plain text")),
            };
            // The host, because a page can give itself any name.
            let publisher = check::evidence::host(url.as_str()).unwrap_or_default();
            return Ok(Document { url: Some(url.into()), publisher, ..document });
        }
        Err(unread("it redirects too often"))
    }
}
