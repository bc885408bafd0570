//! The frame of the report, and of the server's pages.

use maud::{DOCTYPE, Markup, PreEscaped, html};

pub const STYLE: &str = include_str!("page.css");

pub fn page(title: &str, wide: bool, body: &Markup) -> String {
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) }
                link rel="icon" href="data:,";
                style { (PreEscaped(STYLE)) }
            }
            body { main.wide[wide] { (body) } }
        }
    }
    .into_string()
}
