//! Writes CSV whose cells no spreadsheet runs.

/// Without it, Excel misreads every accent.
pub const BYTE_ORDER_MARK: char = '\u{feff}';

/// Text gets a leading apostrophe if it is a formula, or if the caller finds it `at_risk`.
pub fn guarded(cell: &str, at_risk: impl Fn(&str) -> bool) -> String {
    let text: String = cell.chars().filter(|c| !c.is_control() || matches!(c, '\n' | '\t')).collect();
    let bare = text.trim_matches(|c: char| c.is_whitespace() || c == BYTE_ORDER_MARK);
    let is_number = bare.replace(',', ".").parse::<f64>().is_ok_and(f64::is_finite);
    let would_run = bare.starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']) && !is_number;
    if would_run || at_risk(bare) { format!("'{text}") } else { text }
}

/// From 12 digits on, Excel shows a number as 1.23E+11 and saves it so. Telegram's and VK's ids can be negative.
pub fn is_long_id(text: &str) -> bool {
    let digits = text.strip_prefix('-').unwrap_or(text);
    digits.len() >= 12 && digits.bytes().all(|byte| byte.is_ascii_digit())
}

/// A cell without the apostrophe that guarded it.
pub(crate) fn unguarded(cell: &str) -> &str {
    let was_guarded = |rest: &&str| guarded(rest.trim_start_matches('\''), is_long_id).starts_with('\'');
    cell.strip_prefix('\'').filter(was_guarded).unwrap_or(cell)
}

/// Text whose own apostrophe would be taken for a guard gets another.
pub(crate) fn with_own_apostrophe(text: String) -> String {
    if unguarded(&text).len() < text.len() { format!("'{text}") } else { text }
}

pub fn lines(delimiter: u8, rows: impl IntoIterator<Item = impl IntoIterator<Item = String>>) -> String {
    let mut writer = csv::WriterBuilder::new().delimiter(delimiter).flexible(true).from_writer(Vec::new());
    // Writing to memory cannot fail.
    rows.into_iter().for_each(|row| drop(writer.write_record(row)));
    String::from_utf8_lossy(&writer.into_inner().unwrap_or_default()).into_owned()
}
