//! What can be had from HTML without building its tree.

use serde_json::{Deserializer, Value};

use crate::pattern;
use crate::words::squeeze;

/// The objects of a page's JSON-LD, out of their arrays and graphs.
pub fn linked_data(html: &str) -> Vec<Value> {
    let scripts = html.split("<script").filter_map(|rest| rest.split_once("</script")?.0.split_once('>'));
    let read = |(_, script): (&str, &str)| {
        // Publishers wrap it in comments, and leave raw line breaks inside strings, which JSON forbids.
        let script = script.replace("<![CDATA[", "").replace(['\n', '\r', '\t'], " ");
        Deserializer::from_str(&script[script.find(['{', '['])?..]).into_iter().next()?.ok()
    };
    let mut pending: Vec<Value> =
        scripts.filter(|(attributes, _)| attributes.contains("ld+json")).filter_map(read).collect();
    let mut objects = Vec::new();
    while let Some(mut value) = pending.pop() {
        match value.get_mut("@graph").map(Value::take).unwrap_or(value) {
            Value::Array(items) => pending.extend(items),
            object => objects.push(object),
        }
    }
    objects
}

/// Text without its tags and entities.
pub fn without_markup(fragment: &str) -> String {
    let powers = pattern!(r"(?i)<sup>([-−]?\d)").replace_all(fragment, "^$1");
    let parted = pattern!(r"(?i)</?(?:br|p|div|li|td|th)\b[^<>]*>").replace_all(&powers, " ");
    squeeze(&html_escape::decode_html_entities(&pattern!(r"<[/!]?[a-zA-Z-][^<>]*>").replace_all(&parted, "")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn linked_data_is_found_in_any_wrapping() {
        for [open, close] in [
            ["", ";"],
            ["//<![CDATA[\n", "\n//]]>"],
            ["/*<![CDATA[*/", "/*]]>*/"],
            ["<![CDATA[", "]]>"],
            ["<!--", "-->"],
        ] {
            let page =
                format!(r#"<script type="application/ld+json">{open}[{{"name": "A"}}]{close}</script>"#);
            assert_eq!(linked_data(&page), [serde_json::json!({ "name": "A" })], "{open}");
        }
    }

    #[test]
    fn tags_go_and_figures_stay_apart() {
        assert_eq!(without_markup("<b>1</b>0<sup>6</sup> &amp; 2<br>3 < 4 &#8364;"), "10^6 & 2 3 < 4 €");
    }
}
