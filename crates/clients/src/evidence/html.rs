//! The readable part of a web page.

use check::services::{Document, Review};
use scraper::{ElementRef, Html, Selector};
use serde_json::Value;
use text::words::squeeze;

use super::parse_date;

const CHROME: [&str; 9] =
    ["nav", "footer", "aside", "form", "script", "style", "noscript", "template", "blockquote"];

fn select<'a>(page: &'a Html, selector: &str) -> Vec<ElementRef<'a>> {
    Selector::parse(selector).map(|selector| page.select(&selector).collect()).unwrap_or_default()
}

fn attribute(page: &Html, selector: &str, name: &str) -> Option<String> {
    select(page, selector).into_iter().find_map(|element| element.attr(name)).map(squeeze)
}

/// Navigation, hidden text, readers' comments and embedded posts are not the publisher speaking.
fn is_aside(element: ElementRef<'_>) -> bool {
    let style = element.attr("style").unwrap_or_default().replace(' ', "");
    CHROME.contains(&element.value().name())
        || element.attr("hidden").is_some()
        || style.contains("display:none")
        || matches!(element.attr("id"), Some("comments"))
        || element.value().classes().any(|class| matches!(class, "comment" | "comments"))
}

fn paragraph(element: ElementRef<'_>) -> String {
    let shown =
        element.descendants().filter(|node| !node.ancestors().filter_map(ElementRef::wrap).any(is_aside));
    squeeze(&shown.filter_map(|node| node.value().as_text().map(|text| &**text)).collect::<String>())
}

/// The objects of a page's JSON-LD, out of their arrays and graphs.
pub fn linked_data(html: &str) -> Vec<Value> {
    let scripts = html.split("<script").filter_map(|rest| rest.split_once("</script")?.0.split_once('>'));
    let linked = scripts.filter(|(attributes, _)| attributes.contains("ld+json"));
    // Publishers leave raw line breaks inside strings, which JSON forbids.
    let mut pending: Vec<Value> = linked
        .filter_map(|(_, json)| serde_json::from_str(&json.replace(['\n', '\r', '\t'], " ")).ok())
        .collect();
    let mut objects = Vec::new();
    while let Some(mut value) = pending.pop() {
        match value.get_mut("@graph").map(Value::take).unwrap_or(value) {
            Value::Array(items) => pending.extend(items),
            object => objects.push(object),
        }
    }
    objects
}

fn review(object: &Value) -> Option<Review> {
    let rating = object["reviewRating"]["alternateName"].as_str()?;
    Some(Review { claim: squeeze(object["claimReviewed"].as_str()?), rating: squeeze(rating) })
}

pub fn read(html: &str) -> Document {
    let page = Html::parse_document(html);
    let data = linked_data(html);
    let paragraphs =
        |selector| select(&page, selector).into_iter().map(paragraph).filter(|text| !text.is_empty());
    let text = ["article p, article li", "main p, main li", "p"]
        .into_iter()
        .map(|s| paragraphs(s).collect::<Vec<_>>().join("\n"));
    let published = attribute(&page, "meta[property='article:published_time'], meta[name='date']", "content")
        .or_else(|| data.iter().find_map(|object| object["datePublished"].as_str().map(str::to_owned)))
        .or_else(|| attribute(&page, "article time[datetime]", "datetime"));
    Document {
        title: select(&page, "title")
            .first()
            .map(|title| squeeze(&title.text().collect::<String>()))
            .unwrap_or_default(),
        date: published.as_deref().and_then(parse_date),
        text: text.into_iter().find(|text| !text.is_empty()).unwrap_or_default(),
        review: data.iter().find_map(review),
        ..Document::default()
    }
}

/// Text without its tags and entities.
pub fn without_markup(fragment: &str) -> String {
    squeeze(&Html::parse_fragment(fragment).root_element().text().collect::<String>())
}
