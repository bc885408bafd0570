//! Pages and PDFs as they are published. Nothing here touches a network.
#![allow(clippy::unwrap_used)]

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use async_trait::async_trait;
use check::Result;
use check::services::{Document, Pages};
use clients::evidence::WebPages;
use clients::http::{Http, Request, Response};
use futures::executor::block_on;
use futures::{StreamExt, future, stream};
use lopdf::{Object, Stream, dictionary};
use proptest::prelude::*;

/// Gives these bodies in turn. One that begins with `> ` is a redirect.
struct Web {
    bodies: Vec<Vec<u8>>,
    asked: RefCell<Vec<String>>,
}

#[async_trait(?Send)]
impl Http for Web {
    async fn send(&self, request: Request) -> Result<Response> {
        assert!(request.untrusted && !request.may_redirect);
        let body = self.bodies[self.asked.borrow().len()].clone();
        self.asked.borrow_mut().push(request.url.into());
        let onward =
            body.strip_prefix(b"> ").map(|next| ("location".into(), String::from_utf8_lossy(next).into()));
        let status = if onward.is_some() { 301 } else { 200 };
        Ok(Response {
            status,
            headers: onward.into_iter().collect(),
            body: stream::iter([Ok(body)]).boxed_local(),
        })
    }

    async fn sleep(&self, _: Duration) {
        future::pending().await
    }

    fn now(&self) -> jiff::Timestamp {
        jiff::Timestamp::UNIX_EPOCH
    }
}

fn follow(bodies: &[&[u8]]) -> (Result<Document>, Vec<String>) {
    let web =
        Rc::new(Web { bodies: bodies.iter().map(|body| body.to_vec()).collect(), asked: RefCell::default() });
    (block_on(WebPages(web.clone()).read("https://short.example.org/a")), web.asked.take())
}

fn text(body: impl AsRef<[u8]>) -> String {
    follow(&[body.as_ref()]).0.unwrap().text
}

#[test]
fn text_is_read_wherever_it_stands() {
    for (html, wanted) in [
        (
            "<form><input name=a><article><p>It was 62 percent full.</article></form>",
            "It was 62 percent full.",
        ),
        (
            "<article><p>Readers asked.</p><div>It hired 48 teachers.</div></article>",
            "Readers asked.\nIt hired 48 teachers.",
        ),
        ("It hired <b>4</b>8.<br>12 left.", "It hired 48.\n12 left."),
        (
            "<p>About 10<sup>6</sup> on the 1<sup>st</sup> of 2019<sup><a href=#n>[3]</a></sup>.",
            "About 10^6 on the 1st of 2019.",
        ),
        ("<table><tr><td><p>It is laid out.<p>In a table.</table>", "It is laid out.\nIn a table."),
    ] {
        assert_eq!(text(html), wanted);
    }
}

#[test]
fn tables_infoboxes_and_lists_are_kept_beside_the_article_and_menus_are_not() {
    let prose =
        "<p>Norwick is a town on the coast, and has been known for its apples, its pears and its fog."
            .repeat(12);
    let html = format!(
        "<title>Norwick</title><div class=menu><ul><li><a href=/>Home page</a></ul></div>
        <div class=sidebar><table class=infobox><tr><th>Population<td>52,000</table><dl><dt>Mayor<dd>Jo Pike</dl></div>
        <div class=story>{prose}<table><caption>Harvest</caption><tr><th>Year<th>Tonnes<tr><td>2020<td>41</table></div>
        <div><div><ul><li>It has two schools.</ul></div></div><div class=promo>Subscribe today</div>"
    );
    let text = text(html);
    for line in [
        "Norwick: Population: 52,000",
        "Mayor: Jo Pike",
        "Harvest: Year: 2020; Tonnes: 41",
        "It has two schools.",
    ] {
        assert_eq!(text.lines().filter(|own| *own == line).count(), 1, "{line} in {text}");
    }
    assert!(
        text.starts_with("Norwick is a town") && !text.contains("Home page") && !text.contains("Subscribe"),
        "{text}"
    );
}

#[test]
fn a_review_is_found_in_a_comment() {
    let html = r#"<script type="application/ld+json">//<![CDATA[
        {"claimReviewed": "It is piped from a mine.", "reviewRating": {"alternateName": "False"}}
        //]]></script><p>Our verdict is below."#;
    assert_eq!(follow(&[html.as_bytes()]).0.unwrap().review.unwrap().rating, "False");
}

#[test]
fn a_shortener_is_followed_but_never_into_the_readers_network() {
    let refresh = |to: &str| {
        format!(
            r#"<head><noscript><META http-equiv="Refresh" content="0;URL={to}"></noscript><title>t</title>"#
        )
    };
    let (page, asked) = follow(&[refresh("https://news.example.org/b").as_bytes(), b"> /c", b"<p>Here."]);
    assert_eq!(
        (page.unwrap().publisher, &*asked[2]),
        ("news.example.org".into(), "https://news.example.org/c")
    );
    for private in
        ["http://localhost/", "http://10.0.0.1/", "//nas.local/", "https://example.org:8443/", "file:///a"]
    {
        for last in [refresh(private), format!("> {private}")] {
            let (page, asked) = follow(&[b"> /b", last.as_bytes()]);
            assert!(
                page.unwrap_err().message.contains("not on the public web") && asked.len() == 2,
                "{last}"
            );
        }
    }
}

#[test]
fn a_page_nested_too_deep_is_refused() {
    assert_eq!(text("<div>".repeat(190) + "Deep."), "Deep.");
    assert!(follow(&["<div>".repeat(500).as_bytes()]).0.unwrap_err().message.contains("over 200 deep"));
}

fn pdf(content: &str, packed: bool) -> Vec<u8> {
    let mut pdf = lopdf::Document::with_version("1.5");
    let widths = vec![Object::from(500); 96];
    let font = dictionary! { "Type" => "Font", "Subtype" => "Type1", "Encoding" => "WinAnsiEncoding", "FirstChar" => 32, "Widths" => widths };
    let (pages, content) = (pdf.new_object_id(), pdf.add_object(Stream::new(dictionary! {}, content.into())));
    let resources = dictionary! { "Font" => dictionary! { "F" => font } };
    let page = pdf.add_object(
        dictionary! { "Type" => "Page", "Parent" => pages, "Contents" => content, "Resources" => resources },
    );
    pdf.set_object(pages, dictionary! { "Type" => "Pages", "Kids" => vec![page.into()], "Count" => 1 });
    let root = pdf.add_object(dictionary! { "Type" => "Catalog", "Pages" => pages });
    pdf.trailer.set("Root", root);
    if packed {
        pdf.compress();
    }
    let mut bytes = Vec::new();
    pdf.save_to(&mut bytes).unwrap();
    bytes
}

const REPORT: &str = "BT /F 10 Tf 50 700 Td [(The la) 20 (ke) -300 (held about 10)] TJ /F 6 Tf 4 Ts (6) Tj /F 10 Tf 0 Ts \
    ( bacte-) Tj 0 -12 Td (ria in each) Tj 0 -12 Td (drop.) Tj 0 -30 Td (2) Tj 5 0 Td (0) Tj 40 0 Td (41) Tj ET";

#[test]
fn a_pdf_keeps_its_words_paragraphs_powers_and_columns_apart() {
    assert_eq!(text(pdf(REPORT, true)), "The lake held about 10^6 bacteria in each drop.\n20 41");
    for nothing in [String::new(), " ".repeat(5_000_000) + REPORT] {
        assert!(follow(&[&pdf(&nothing, true)]).0.unwrap_err().message.contains("no text"));
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn a_damaged_pdf_is_read_or_refused(changes in prop::collection::vec((4..2_000_usize, "[-0-9 .()<>\\[\\]/Rz]{0,12}"), 1..6)) {
        let mut bytes = pdf(REPORT, false);
        for (at, new) in changes {
            let at = 4 + at % (bytes.len() - 20);
            bytes.splice(at..at + new.len().max(1), new.bytes());
        }
        match follow(&[&bytes]).0 {
            Ok(page) => prop_assert!(!page.text.is_empty()),
            Err(failure) => prop_assert!(failure.message.contains("the PDF is")),
        }
    }
}
