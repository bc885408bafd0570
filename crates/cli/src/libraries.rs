//! `crucible library`.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use check::text::words::clip;
use clients::native::NativeHttp;
use library::Entry;
use library::import::{Columns, Preview};
use serde_json::{Value, json};

use crate::embedder::LazyModels;
use crate::home::{Home, write_whole};
use crate::output;
use crate::shelf::{Shelf, today};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Add checked claims: JSONL, CSV or a workbook with `claim`, ClaimReview, or a reply of Google's Fact Check API
    Import {
        /// A file, `book.xlsx#Sheet`, `-` for stdin, or an address. Importing an address again also drops what it has withdrawn
        file: PathBuf,
        /// Take a field from this column, as in `verdict=Our rating`. `url=` leaves a field out
        #[arg(long, value_name = "FIELD=COLUMN")]
        column: Vec<String>,
        /// Show how the columns are understood, and import nothing
        #[arg(long)]
        preview: bool,
    },
    /// Write the library as JSON lines that `import` and the extension read
    Export {
        /// [default: stdout]
        file: Option<PathBuf>,
    },
    /// Find claims by their words or their meaning
    Search {
        /// Without any, the newest are listed
        words: Vec<String>,
        /// How many to list
        #[arg(long, value_name = "N", default_value_t = 10)]
        limit: usize,
    },
    /// Remove entries
    Remove {
        /// An entry's id, or the name or address that entries were imported from
        name: String,
    },
}

fn columns(choices: &[String]) -> Result<Columns> {
    let mut columns = Columns::default();
    for choice in choices {
        let (field, column) =
            choice.split_once('=').context("--column takes FIELD=COLUMN, as in verdict=Rating.")?;
        columns.choose(field, column).with_context(|| format!("--column cannot set `{field}`"))?;
    }
    Ok(columns)
}

/// Each field's column, for a program and for a person.
fn understood(preview: &Preview) -> (Value, String) {
    let taken = || {
        preview
            .fields
            .iter()
            .enumerate()
            .filter_map(|(at, (field, column))| Some((at, *field, column.as_ref()?)))
    };
    let line = |(at, field, column): (usize, &str, &String)| {
        let cells: Vec<_> = preview.rows.iter().map(|row| clip(&row[at].replace('\n', " "), 40)).collect();
        format!("\n  {field:9} ← {column}: {}", cells.join(" | "))
    };
    let unused = preview.columns.iter().filter(|column| taken().all(|(.., used)| used != *column));
    let unused = unused
        .cloned()
        .reduce(|all, next| all + ", " + &next)
        .map(|all| format!("\n  Others: {}", clip(&all, 500)));
    let lines: String = taken().map(line).chain(unused).collect();
    let said = format!("The columns as understood. To change one, add --column FIELD=COLUMN.{lines}");
    (taken().map(|(_, field, column)| (field, column.as_str())).collect(), said)
}

async fn import(
    file: &Path,
    columns: &Columns,
    only_preview: bool,
    home: &Home,
    as_json: bool,
) -> Result<bool> {
    let address = file.to_str().filter(|name| name.starts_with("http://") || name.starts_with("https://"));
    let name = address.map_or(file.file_name().unwrap_or_default().to_string_lossy(), Into::into);
    let text = match address {
        Some(url) => {
            table::decode(url, &clients::http::download(&NativeHttp::new()?, url, table::MAX_BYTES).await?)?
        }
        None => table::read_text(file)?,
    };
    let preview = library::import::preview(&name, &text, columns)?;
    let (taken, said) =
        preview.filter(|own| only_preview || !own.is_export()).as_ref().map(understood).unzip();
    if only_preview {
        let said =
            said.as_deref().unwrap_or("These are fact-checks in a publisher's format, which has no columns.");
        output::either(as_json, &json!({ "columns": taken }), said)?;
        return Ok(true);
    }
    said.iter().for_each(|said| output::complain(said));
    let found = library::import::read_with(&name, &text, columns)?;
    found.errors.iter().chain(&found.warnings).for_each(|problem| output::complain(problem));
    let (shelf, imported) = (Shelf::for_writing(&Shelf::usual_path(home))?, found.entries.len());
    // A row that could not be read has not been withdrawn.
    let replaces = found.errors.is_empty()
        && (address.is_some() || shelf.library.borrow().is_corrected_by(&name, &found.entries));
    let change = shelf.library.borrow().plan(found.entries, replaces.then_some(&name))?;
    let tally = change.tally;
    shelf.library.borrow_mut().apply(change);
    if let Err(error) = shelf.embed(&LazyModels::new(true)).await {
        output::complain(&format!(
            "{error:#}. The claims are kept, and the next import or match embeds them."
        ));
    }
    shelf.save()?;
    let (total, failed) = (shelf.library.borrow().len(), found.errors.len());
    let line = json!({
        "imported": imported, "added": tally.added, "updated": tally.updated, "unchanged": tally.unchanged,
        "removed": tally.removed, "failed": failed, "total": total, "columns": taken,
    });
    let refused = if failed > 0 { format!(", {failed} refused") } else { String::new() };
    output::either(as_json, &line, &format!("{}{refused}. The library holds {total}.", tally.words()))?;
    Ok(failed == 0)
}

async fn search(query: &str, limit: usize, shelf: &Shelf, as_json: bool) -> Result<()> {
    let mut vector = None;
    if !query.is_empty() && !shelf.library.borrow().is_empty() {
        let models = LazyModels::new(true);
        match models.guard().vectors(&[query]).await {
            Ok(vectors) => vector = vectors.first().map(|floats| shelf.matcher(&models).vector(floats)),
            Err(failure) => output::complain(&format!("Searching by words alone. {failure}")),
        }
    }
    let found = shelf.library.borrow().search(query, vector.as_ref(), limit);
    if found.is_empty() {
        output::complain("Nothing matches.");
    }
    for entry in found {
        let about = [Some(entry.badge(today()).label), Some(entry.credit()), entry.url.clone()];
        let about = about.into_iter().flatten().collect::<Vec<_>>().join(" · ");
        let readable = format!("{}  {}\n    {about}", entry.id, entry.claim);
        output::either(as_json, &json!(Entry { vector: None, ..entry }), &readable)?;
    }
    Ok(())
}

fn remove(name: &str, shelf: &Shelf, as_json: bool) -> Result<()> {
    let named = |entry: &&Entry| entry.id == name || entry.source == name;
    let keys: Vec<_> = shelf.library.borrow().entries().filter(named).map(Entry::key).collect();
    ensure!(
        !keys.is_empty(),
        "No entry has the id or source `{name}`. `crucible library search --json` shows both."
    );
    keys.iter().for_each(|key| shelf.library.borrow_mut().remove(key));
    shelf.save()?;
    Ok(output::either(as_json, &json!({ "removed": keys.len() }), &format!("{} removed.", keys.len()))?)
}

pub async fn run(command: Command, as_json: bool) -> Result<bool> {
    let home = Home::open()?;
    let path = Shelf::usual_path(&home);
    match command {
        Command::Import { file, column, preview } => {
            return import(&file, &columns(&column)?, preview, &home, as_json).await;
        }
        Command::Export { file } => {
            let lines = Shelf::read(&path)?.library.borrow().export();
            match file.filter(|file| file != Path::new("-")) {
                Some(file) => write_whole(&std::path::absolute(file)?, &lines)?,
                None => std::io::stdout().write_all(lines.as_bytes())?,
            }
        }
        Command::Search { words, limit } => {
            search(&words.join(" "), limit, &Shelf::read(&path)?, as_json).await?
        }
        Command::Remove { name } => remove(&name, &Shelf::for_writing(&path)?, as_json)?,
    }
    Ok(true)
}
