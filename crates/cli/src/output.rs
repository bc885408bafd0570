//! Writes results so that no text in them can act as a terminal command or a spreadsheet formula.

use std::io::{self, Write};

use serde_json::Value;

fn harmless(text: &str) -> String {
    text.chars().filter(|c| !c.is_control() || matches!(c, '\n' | '\t')).collect()
}

pub fn text(text: &str) -> io::Result<()> {
    writeln!(io::stdout(), "{}", harmless(text))
}

pub fn either(as_json: bool, json: &Value, readable: &str) -> io::Result<()> {
    if as_json { writeln!(io::stdout(), "{json}") } else { text(readable) }
}

pub fn complain(message: &str) {
    let _ = writeln!(io::stderr(), "crucible: {}", harmless(message));
}

/// A CSV row. A cell that a spreadsheet would run gets a leading apostrophe.
pub fn cells(delimiter: u8, cells: &[String]) -> anyhow::Result<()> {
    let is_number = |cell: &str| cell.trim().replace(',', ".").parse::<f64>().is_ok();
    let defuse = |cell: &String| match cell.trim_start().starts_with(['=', '+', '-', '@']) && !is_number(cell)
    {
        true => format!("'{}", harmless(cell)),
        false => harmless(cell),
    };
    let mut writer = csv::WriterBuilder::new().delimiter(delimiter).from_writer(io::stdout());
    writer.write_record(cells.iter().map(defuse))?;
    Ok(writer.flush()?)
}
