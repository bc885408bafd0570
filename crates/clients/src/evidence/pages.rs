//! Reads public web pages.

use std::rc::Rc;

use async_trait::async_trait;
use check::services::{Document, Pages};
use check::{Cause, Failure, Result, Told, told};
use encoding_rs::{Encoding, UTF_8};
use url::Url;

use super::html::{self, Reading};
use super::{address, pdf};
use crate::http::{Http, Request, within};

const MAX_PAGE_BYTES: usize = 3_000_000;
const MAX_PDF_BYTES: usize = 10_000_000;
const MAX_REDIRECTS: usize = 5;
const SECONDS: u64 = 20;

pub struct WebPages(pub Rc<dyn Http>);

fn unread(why: Told) -> Failure {
    told!("told_the_page_was_not_read", why).fail(Cause::Refused)
}

fn decode(bytes: &[u8], content_type: &str) -> String {
    let declared = |text: &str| {
        let label = text.to_lowercase().split_once("charset=")?.1.trim_start_matches(['"', '\'']).to_owned();
        Encoding::for_label(label.split(['"', '\'', ';', ' ', '>', '/']).next()?.as_bytes())
    };
    let head = String::from_utf8_lossy(&bytes[..bytes.len().min(2_000)]);
    declared(content_type).or_else(|| declared(&head)).unwrap_or(UTF_8).decode(bytes).0.into_owned()
}

impl WebPages {
    async fn fetch(&self, url: &Url) -> Result<Reading> {
        let request = Request { untrusted: true, ..Request::get(url.clone()) }
            .header("accept", "text/html, text/plain, application/pdf");
        let mut response = self.0.send(request).await?;
        match (response.status, response.header("location")) {
            (200..300, _) => {}
            (300..400, Some(next)) => return Ok(Reading::Onward(next.to_owned())),
            (300..400, None) => return Err(unread(told!("told_page_hidden_redirect"))),
            (status, _) => return Err(unread(format!("HTTP {status}").into())),
        }
        let kind = response.header("content-type").unwrap_or("text/html").to_lowercase();
        let is_file = kind.contains("pdf") || kind.contains("octet-stream");
        let bytes = response.bytes(if is_file { MAX_PDF_BYTES } else { MAX_PAGE_BYTES }).await?;
        match kind {
            _ if bytes.starts_with(b"%PDF") || kind.contains("pdf") => pdf::read(&bytes).map(Reading::Page),
            _ if kind.starts_with("text/plain") => {
                Ok(Reading::Page(Document { text: decode(&bytes, &kind), ..Document::default() }))
            }
            _ if kind.contains("html") => html::read(&decode(&bytes, &kind)),
            _ => Err(told!("told_page_kind")),
        }
        .map_err(unread)
    }
}

#[async_trait(?Send)]
impl Pages for WebPages {
    async fn read(&self, url: &str) -> Result<Document> {
        let mut url = Url::parse(url.trim()).map_err(|_| unread(told!("told_page_no_address")))?;
        for _ in 0..=MAX_REDIRECTS {
            if !address::is_public_page(&url) {
                return Err(unread(told!("told_page_private")));
            }
            match within(&*self.0, SECONDS, &url, self.fetch(&url)).await? {
                Reading::Onward(next) => {
                    url = url.join(&next).map_err(|_| unread(told!("told_page_nowhere")))?
                }
                Reading::Page(document) => {
                    // The host, because a page can give itself any name.
                    let publisher = check::evidence::host(url.as_str()).unwrap_or_default();
                    return Ok(Document { url: Some(url.into()), publisher, ..document });
                }
            }
        }
        Err(unread(told!("told_page_loops")))
    }
}
