//! A file on its way in: the choice of its sheet, and its columns as they are understood.

use leptos::prelude::*;
use library::import::{self, Columns, Preview};
use messages::t;

use crate::data::browser;
use crate::host::Outcome;
use crate::widgets::{action, table};

#[derive(Clone, PartialEq)]
pub struct Chosen {
    pub name: String,
    bytes: std::sync::Arc<[u8]>,
    pub sheets: Vec<String>,
    sheet: Option<String>,
}

impl Chosen {
    pub async fn read(file: &web_sys::File, max_bytes: usize) -> Outcome<Self> {
        let bytes = browser::bytes(file, 0.0, max_bytes).await?;
        let sheets = table::sheets(&bytes);
        Ok(Self { name: file.name(), bytes: bytes.into(), sheet: sheets.first().cloned(), sheets })
    }

    /// Each of several sheets is a source of its own, so that one never replaces another.
    pub fn source(&self) -> String {
        let sheet = self.sheet.as_ref().filter(|_| self.sheets.len() > 1);
        sheet.map_or_else(|| self.name.clone(), |sheet| format!("{}#{sheet}", self.name))
    }

    pub fn text(&self) -> Outcome<String> {
        table::decode_sheet(&self.name, &self.bytes, self.sheet.as_deref()).map_err(|error| error.to_string())
    }
}

/// Each option is a value and its label.
fn menu(
    label: &'static str,
    options: Vec<(String, String)>,
    value: String,
    choose: impl Fn(String) + 'static,
) -> impl IntoView {
    let option = |(own, label): (String, String)| {
        let is_chosen = own == value;
        view! { <option value=own selected=is_chosen>{label}</option> }
    };
    let options = options.into_iter().map(option).collect_view();
    view! {
        <label class="field">
            <span>{label}</span>
            <select on:change=move |event| choose(event_target_value(&event))>{options}</select>
        </label>
    }
}

pub fn sheet_menu(file: RwSignal<Chosen>) -> impl IntoView {
    let Chosen { sheets, sheet, .. } = file.get_untracked();
    (sheets.len() > 1).then(|| {
        let options = sheets.into_iter().map(|name| (name.clone(), name)).collect();
        menu(t!("import_sheet"), options, sheet.unwrap_or_default(), move |name| {
            file.write().sheet = Some(name)
        })
    })
}

fn label(field: &str) -> &'static str {
    match field {
        "claim" => t!("import_claim"),
        "verdict" => t!("import_verdict"),
        "rating" => t!("import_rating"),
        "title" => t!("import_title"),
        "reason" => t!("import_reason"),
        "url" => t!("import_url"),
        "publisher" => t!("import_publisher"),
        "date" => t!("import_date"),
        _ => t!("import_id"),
    }
}

fn look(name: &str, text: &Outcome<String>, columns: &Columns) -> Outcome<Option<Preview>> {
    import::preview(name, text.as_ref()?, columns).map_err(|error| format!("{error:#}"))
}

/// Whether there is anything to choose. A publisher's format and our own exports leave nothing.
pub fn needs_a_look(file: &Chosen) -> Outcome<bool> {
    Ok(file.sheets.len() > 1
        || look(&file.name, &file.text(), &Columns::default())?.is_some_and(|preview| !preview.is_export()))
}

fn first_rows(preview: Preview) -> impl IntoView {
    let is_taken: Vec<_> = preview.fields.iter().map(|(_, column)| column.is_some()).collect();
    let taken = |cells: Vec<String>| {
        let cells = cells.into_iter().zip(&is_taken).filter(|(_, is_taken)| **is_taken);
        cells.map(|(cell, _)| check::text::words::clip(&cell, 80)).collect::<Vec<_>>()
    };
    let has_verdict = preview
        .fields
        .iter()
        .any(|(field, column)| ["verdict", "rating"].contains(field) && column.is_some());
    let header = taken(preview.fields.iter().map(|(field, _)| label(field).into()).collect());
    let rows = table(header, preview.rows.into_iter().map(taken).collect());
    view! {
        {rows}
        {(!has_verdict).then(|| view! { <p class="problem">{t!("import_no_verdict")}</p> })}
    }
}

/// `finish` gets the source's name and the text to import, or `None` if the reader gives up.
pub fn columns(
    file: Chosen,
    finish: impl Fn(Option<(String, Outcome<String>)>) + Copy + 'static,
) -> impl IntoView {
    let (name, file, columns) =
        (StoredValue::new(file.name.clone()), RwSignal::new(file), RwSignal::new(Columns::default()));
    let text = Memo::new(move |_| file.read().text());
    let preview = Memo::new(move |_| look(&name.read_value(), &text.read(), &columns.read()));
    // Drawn again only for another sheet, so that a menu keeps the focus.
    let menus = move || {
        let Preview { columns: all, fields, .. } =
            look(&name.read_value(), &text.read(), &Columns::default()).ok()??;
        columns.set(Columns::default());
        let none = (String::new(), t!("import_no_column").to_owned());
        let options: Vec<_> =
            [none].into_iter().chain(all.into_iter().map(|column| (column.clone(), column))).collect();
        let one = |(field, column): (&'static str, Option<String>)| {
            menu(label(field), options.clone(), column.unwrap_or_default(), move |column| {
                columns.update(|columns| drop(columns.choose(field, &column)));
            })
        };
        Some(fields.into_iter().map(one).collect_view())
    };
    let rows = move || match preview.get() {
        Ok(preview) => preview.map(first_rows).into_any(),
        Err(problem) => view! { <p class="problem" role="alert">{problem}</p> }.into_any(),
    };
    let confirm = move || {
        let columns = columns.get();
        let source = file.read().source();
        finish(Some((
            source,
            text.get().and_then(|text| match columns == Columns::default() {
                true => Ok(text),
                false => {
                    import::relabel(&name.get_value(), &text, &columns).map_err(|error| format!("{error:#}"))
                }
            }),
        )));
    };
    view! {
        <div id="columns">
            <h2>{t!("import_heading", name = name.get_value())}</h2>
            {sheet_menu(file)}
            <div class="columns">{menus}</div>
            {rows}
            <div class="actions">
                {action(t!("import_confirm"), confirm)}
                {action(t!("import_cancel"), move || finish(None))}
            </div>
        </div>
    }
}
