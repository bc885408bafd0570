//! The readable part of a web page.

use std::collections::HashSet;

use check::services::{Document, Review};
use check::{Told, told};
use dom_query::{Document as Page, NodeRef};
use dom_smoothie::{Config, Readability};
use serde_json::Value;
use text::dates::parse_date;
use text::markup::linked_data;
use text::words::{clip, squeeze};

/// The parser's time grows with the square of the nesting, so a page cannot have endless tags.
const MAX_TAGS: usize = 60_000;
const MAX_DEPTH: usize = 200;
/// A table with a longer cell lays out the page.
const MAX_CELL_CHARS: usize = 600;
/// Of a caption or a column's name, which each row repeats.
const MAX_LABEL_CHARS: usize = 80;

/// Navigation, hidden text, readers' comments and embedded posts are not the publisher speaking.
const ASIDES: &str = "nav, footer, script, style, noscript, template, svg, select, textarea, button, blockquote, \
    aside:not([class*=infobox]):not(:has(table, dl)), [role=navigation], [hidden], [style*='display:none'], \
    [style*='display: none'], #comments, .comment, .comments, sup:has(a), a > sup, sup.reference";
const BLOCKS: &str = "p div li ul ol dl dt dd table tr td th caption br hr h1 h2 h3 h4 h5 h6 article section main \
    aside header figure figcaption pre address details summary";

pub enum Reading {
    Page(Document),
    /// It only sends the reader on, as shorteners do.
    Onward(String),
}

fn write(node: &NodeRef<'_>, text: &mut String) {
    if node.is_text() {
        return text.extend(node.text().chars().map(|c| if c.is_whitespace() { ' ' } else { c }));
    }
    let edge = node.node_name().filter(|name| text::listed(BLOCKS, name)).map(|_| '\n');
    text.extend(edge);
    node.children_it(false).for_each(|child| write(&child, text));
    text.extend(edge);
}

/// One for each block.
fn lines(node: &NodeRef<'_>) -> Vec<String> {
    let mut text = String::new();
    write(node, &mut text);
    text.lines().map(squeeze).filter(|line| !line.is_empty()).collect()
}

fn children<'a>(node: &NodeRef<'a>, names: &str) -> Vec<NodeRef<'a>> {
    let is_named = |child: &NodeRef<'_>| child.node_name().is_some_and(|name| text::listed(names, &name));
    node.children_it(false).filter(is_named).collect()
}

/// Each row as a line that can be read alone: "Harvest: Year: 2020; Tonnes: 41". `None` if it only lays out.
fn rows(table: &NodeRef<'_>, title: &str) -> Option<Vec<String>> {
    let said = |cell: &NodeRef<'_>| lines(cell).join(", ");
    let caption = children(table, "caption").first().map_or_else(|| title.to_owned(), said);
    let (mut names, mut read) = (Vec::new(), Vec::new());
    for row in children(table, "thead tbody tfoot").iter().flat_map(|part| children(part, "tr")) {
        let cells = children(&row, "th td");
        let texts: Vec<_> = cells.iter().map(said).collect();
        if texts.iter().any(|text| text.chars().count() > MAX_CELL_CHARS) {
            return None;
        }
        if cells.len() > 1 && cells.iter().all(|cell| cell.has_name("th")) {
            names = texts.iter().map(|name| clip(name, MAX_LABEL_CHARS)).collect();
            continue;
        }
        // Merged cells leave it unknown which column a cell is in.
        let cells = match &texts[..] {
            _ if names.len() == texts.len() => {
                let named = names.iter().zip(&texts).filter(|(_, text)| !text.is_empty());
                named.map(|(name, text)| labelled(name, text)).collect::<Vec<_>>().join("; ")
            }
            [name, value] => labelled(name, value),
            _ => texts.join("; "),
        };
        read.extend(
            cells.contains(char::is_alphanumeric).then(|| labelled(&clip(&caption, MAX_LABEL_CHARS), &cells)),
        );
    }
    Some(read)
}

fn labelled(label: &str, text: &str) -> String {
    if label.is_empty() { text.to_owned() } else { format!("{}: {text}", label.trim_end_matches(':')) }
}

/// Turns what would lose its sense as running text into what would not.
fn spell_out(page: &Page, title: &str) {
    for power in page.select("sup").nodes() {
        let text = power.text();
        if text::pattern!(r"^\s*[-−+]?\d").is_match(&text) {
            power.set_text(format!("^{}", text.trim()));
        }
    }
    let list = |node: &NodeRef<'_>, lines: Vec<String>| {
        node.remove_children();
        node.rename("ul");
        for line in lines {
            let item = page.tree.new_element("li");
            item.set_text(line);
            node.append_child(&item);
        }
    };
    for table in page.select("table:not(:has(table))").nodes() {
        let is_data = table.find(&["tr"]).iter().any(|row| children(row, "th td").len() > 1);
        if let Some(rows) = rows(table, title).filter(|_| is_data) {
            list(table, rows);
        }
    }
    for terms in page.select("dl:not(:has(dl))").nodes() {
        let (mut term, mut read) = (String::new(), Vec::new());
        for part in terms.descendants_it() {
            if part.has_name("dt") {
                term = clip(&lines(&part).join(" "), MAX_LABEL_CHARS);
            } else if part.has_name("dd") {
                read.push(labelled(&term, &lines(&part).join(" ")));
            }
        }
        list(terms, read);
    }
    // Some sites put the whole page in a form.
    page.select("form").rename("div");
}

fn is_too_deep(page: &Page) -> bool {
    let mut level = vec![page.root()];
    (0..MAX_DEPTH).all(|_| {
        level = level.iter().flat_map(|node| node.children_it(false)).collect();
        !level.is_empty()
    })
}

fn review(object: &Value) -> Option<Review> {
    let rating = object["reviewRating"]["alternateName"].as_str()?;
    Some(Review { claim: squeeze(object["claimReviewed"].as_str()?), rating: squeeze(rating) })
}

/// The article, then the lists and tables that lie outside it.
fn article(page: Page) -> Vec<String> {
    let is_prose = |item: &&NodeRef<'_>| {
        2 * item.find(&["a"]).iter().map(|link| link.text().len()).sum::<usize>() < item.text().trim().len()
    };
    let items = page.select("li:not(:has(li)), [class*=infobox]");
    let listed: Vec<_> = items.nodes().iter().filter(is_prose).flat_map(lines).collect();
    let config = Config { disable_json_ld: true, ..Config::default() };
    let found =
        Readability::with_document(page, None, Some(config)).ok().and_then(|mut reader| reader.parse().ok());
    let mut all = found.map(|found| lines(&Page::from(found.content).root())).unwrap_or_default();
    let mut seen: HashSet<_> = all.iter().cloned().collect();
    all.extend(listed.into_iter().filter(|line| seen.insert(line.clone())));
    all
}

pub fn read(html: &str) -> Result<Reading, Told> {
    if html.matches('<').count() > MAX_TAGS {
        return Err(told!("told_page_tags", most = MAX_TAGS));
    }
    let page = Page::from(html);
    if is_too_deep(&page) {
        return Err(told!("told_page_depth", most = MAX_DEPTH));
    }
    let attribute = |selector, name| page.select(selector).attr(name).map(|value| squeeze(&value));
    let data = linked_data(html);
    let published = attribute("meta[property='article:published_time'], meta[name='date']", "content")
        .or_else(|| data.iter().find_map(|object| object["datePublished"].as_str().map(str::to_owned)))
        .or_else(|| attribute("article time[datetime]", "datetime"));
    let title = squeeze(&page.select_single("title").text());
    let refresh = attribute("meta[http-equiv='refresh' i]", "content").unwrap_or_default();
    page.select(&format!("body :is({ASIDES})")).remove();
    spell_out(&page, &title);
    let text = article(page).join("\n");
    // A page with an article of its own may send on only those who run no scripts.
    let onward = text::pattern!(r#"(?i)^\d(?:\.\d*)? ?[;,] ?url ?= ?['"]?([^'"]+)"#).captures(&refresh);
    Ok(match onward.filter(|_| text.len() < 300) {
        Some(found) => Reading::Onward(found[1].to_owned()),
        None => Reading::Page(Document {
            title,
            date: published.as_deref().and_then(parse_date),
            text,
            review: data.iter().find_map(review),
            ..Document::default()
        }),
    })
}
