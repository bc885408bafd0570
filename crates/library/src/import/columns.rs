//! Which column of a sheet holds what, and a first look at it for the reader to correct.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use serde_json::{Map, Value};
use table::{DateOrder, Row, Rows, Source, normalise, plain};

use crate::MAX_ENTRIES;

/// Each field with its usual names, the likeliest first. Only letters count, and `*` stands for any.
const FIELDS: [(&str, &str); 9] = [
    ("claim", "claim *claimreviewed statement claimtext claims afirmación"),
    ("verdict", "verdict veredicto"),
    ("rating", "rating *textualrating label *ratingalternatename alternatename *ratingname ruling"),
    ("id", "id"),
    ("title", "title extratitle"),
    ("reason", "reason *ratingexplanation"),
    ("url", "url link claimreviewurl reviewurl"),
    ("publisher", "publisher publishername claimreviewauthorname factchecker"),
    ("date", "date datepublished *reviewdate claimreviewdatepublished fecha"),
];
/// It is the link if it holds an address, and else the publisher.
const SOURCE: &str = "source";
/// Those of our own exports, which nobody chooses.
const OWN: [&str; 6] = ["format", "cri", "badge", "confidence", "crucible_verdict", "vector"];
const SHOWN_ROWS: usize = 3;
const LISTED_COLUMNS: usize = 200;

/// The reader's choices. Any other field is found by its usual names.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Columns(BTreeMap<&'static str, String>);

/// A sheet as it is understood.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Preview {
    /// By normalised name.
    pub columns: Vec<String>,
    /// Each field, and the column that gives it.
    pub fields: Vec<(&'static str, Option<String>)>,
    /// The first rows, with a cell for each field.
    pub rows: Vec<Vec<String>>,
}

impl Preview {
    /// Crucible's own export leaves nothing to choose.
    pub fn is_export(&self) -> bool {
        ["format", "id", "claim", "verdict"].iter().all(|own| self.columns.iter().any(|column| column == own))
    }
}

fn is_named(column: &str, name: &str) -> bool {
    let letters: String = column.chars().filter(|c| c.is_alphanumeric()).collect();
    name.strip_prefix('*').map_or(letters == name, |end| letters.ends_with(end))
}

impl Columns {
    /// An empty `column` leaves the field out.
    pub fn choose(&mut self, field: &str, column: &str) -> Result<()> {
        let names = FIELDS.map(|(name, _)| name);
        let field = names.into_iter().find(|name| *name == normalise(field));
        let field = field.with_context(|| format!("the fields are {}", names.join(", ")))?;
        self.0.insert(field, normalise(column));
        Ok(())
    }

    /// Where `field` may be among `columns`.
    fn of<'a>(&self, field: &str, columns: &[&'a str]) -> Vec<&'a str> {
        if let Some(chosen) = self.0.get(field) {
            return columns.iter().copied().filter(|column| column == chosen).collect();
        }
        let free =
            || columns.iter().copied().filter(|column| !self.0.values().any(|chosen| chosen == column));
        let names = FIELDS.iter().filter(|(own, _)| *own == field).flat_map(|(_, names)| names.split(' '));
        names.flat_map(|name| free().filter(move |column| is_named(column, name))).collect()
    }
}

/// A sheet, with its columns settled.
pub(super) struct Sheet<'a> {
    source: Source<'a>,
    chosen: &'a Columns,
    columns: Vec<String>,
    /// For each of [`FIELDS`]. In each row the first that is filled counts.
    places: Vec<Vec<String>>,
    dates: DateOrder,
}

fn rows<'a>(source: &'a Source<'a>, chosen: &Columns) -> Result<Rows<'a>> {
    let named = source.rows_under(&|column| !chosen.of("claim", &[column]).is_empty())?;
    // Without a claim's column, the reader needs to see the others to choose one.
    named.map_or_else(|| source.rows_under(&|_| true)?.context("there are no rows"), Ok)
}

impl<'a> Sheet<'a> {
    pub fn read(name: &'a str, text: &'a str, chosen: &'a Columns) -> Result<Self> {
        let source = Source::new(name, text);
        let all = rows(&source, chosen)?;
        let mut columns: Vec<_> = all.columns.iter().flatten().map(|column| normalise(column)).collect();
        columns.retain(|column| !column.is_empty());
        let mut has_addresses = false;
        for (row, count) in all.zip(1..) {
            ensure!(count <= MAX_ENTRIES, "{name}: it is over the limit of {MAX_ENTRIES} rows. Split it");
            has_addresses |= row
                .get(SOURCE)
                .map(plain)
                .is_some_and(|text| text.contains('/') && super::web_address(&text).is_some());
            for name in row.names() {
                if columns.len() < LISTED_COLUMNS && !columns.iter().any(|known| known == name) {
                    columns.push(name.into());
                }
            }
        }
        let names: Vec<_> = columns.iter().map(String::as_str).collect();
        for column in chosen.0.values().filter(|column| !column.is_empty()) {
            ensure!(
                names.contains(&&**column),
                "{name} has no column `{column}`. It has {}.",
                listed(&names)
            );
        }
        // In our own files, `source` is the file that an entry came from.
        let has_source = names.contains(&SOURCE)
            && !names.contains(&"format")
            && !chosen.0.values().any(|own| own == SOURCE);
        let places = FIELDS.map(|(field, _)| {
            let takes_source = has_source && field == if has_addresses { "url" } else { "publisher" };
            let source = (takes_source && !chosen.0.contains_key(field)).then_some(SOURCE);
            chosen.of(field, &names).into_iter().chain(source).map(String::from).collect()
        });
        let mut sheet = Self { source, chosen, columns, places: places.into(), dates: DateOrder::default() };
        let mut dates = sheet.dates;
        if sheet.has("date") {
            sheet.rows()?.filter_map(|row| row.get("date").map(plain)).for_each(|text| dates.note(&text));
        }
        sheet.dates = dates;
        Ok(sheet)
    }

    pub fn has(&self, wanted: &str) -> bool {
        FIELDS.iter().zip(&self.places).any(|((field, _), places)| *field == wanted && !places.is_empty())
    }

    /// The columns that give no field, for a message.
    pub fn unused(&self) -> Option<String> {
        let is_used = |column: &&String| {
            OWN.contains(&column.as_str()) || self.places.iter().flatten().any(|used| used == *column)
        };
        let unused: Vec<_> =
            self.columns.iter().filter(|column| !is_used(column)).map(String::as_str).collect();
        (!unused.is_empty()).then(|| listed(&unused))
    }

    fn fields(&self, row: &Row) -> Value {
        let chosen = FIELDS
            .iter()
            .zip(&self.places)
            .map(|((field, _), places)| (*field, places.iter().find_map(|column| row.get(column))));
        let all = chosen.chain(OWN.map(|field| (field, row.get(field))));
        let mut fields: Map<_, _> =
            all.filter_map(|(field, value)| Some((field.to_owned(), value?.clone()))).collect();
        if let Some(date) = fields.get("date").and_then(|date| self.dates.read(&plain(date))) {
            fields["date"] = date.to_string().into();
        }
        fields.into()
    }

    /// Each row, under the fields' own names.
    pub fn rows(&self) -> Result<impl Iterator<Item = Row>> {
        let rename =
            |row: Row| if row.readable().is_ok() { Row::on_line(row.line, self.fields(&row)) } else { row };
        Ok(rows(&self.source, self.chosen)?.map(rename))
    }

    pub fn preview(&self) -> Result<Preview> {
        let cells =
            |row: Row| FIELDS.map(|(field, _)| row.text(field).ok().flatten().unwrap_or_default()).into();
        Ok(Preview {
            columns: self.columns.clone(),
            fields: FIELDS
                .iter()
                .zip(&self.places)
                .map(|((field, _), places)| (*field, places.first().cloned()))
                .collect(),
            rows: self.rows()?.filter(|row| row.readable().is_ok()).take(SHOWN_ROWS).map(cells).collect(),
        })
    }

    /// JSON lines that need no choices, with each row on the line that it had.
    pub fn relabelled(&self) -> Result<String> {
        let (mut text, mut line) = (String::new(), 1);
        for row in rows(&self.source, self.chosen)? {
            text += &format!("{}{}", "\n".repeat(row.line.saturating_sub(line)), self.fields(&row));
            line = row.line;
        }
        Ok(text)
    }
}

fn listed(columns: &[&str]) -> String {
    check::text::words::clip(&format!("`{}`", columns.join("`, `")), 1_000)
}
