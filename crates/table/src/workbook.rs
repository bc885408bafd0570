//! A sheet of an `.xlsx` or `.ods` workbook, as CSV with a line for each of its rows.

use std::collections::BTreeMap;
use std::io::Cursor;

use anyhow::{Context, Result, anyhow, bail, ensure};
use calamine::{Data, Ods, Reader, SheetVisible, Xlsx};

/// Empty cells before the last of a row count too.
const MAX_CELLS: usize = 20_000_000;

enum Book<'a> {
    Excel(Box<Xlsx<Cursor<&'a [u8]>>>),
    Open(Box<Ods<Cursor<&'a [u8]>>>),
}

/// By row and then by column, each from 0.
type Cells = BTreeMap<(usize, usize), String>;

/// An archive, or Office's older container.
pub fn is_one(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"\xD0\xCF\x11\xE0")
}

fn written(cell: &Data) -> String {
    match cell {
        Data::DateTime(moment) if moment.is_datetime() => match moment.to_ymd_hms_milli() {
            (year, month, day, 0, 0, 0, _) => format!("{year:04}-{month:02}-{day:02}"),
            (year, month, day, hour, minute, second, _) => {
                format!("{year:04}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}")
            }
        },
        // Past 15 digits a spreadsheet has rounded it, which must not pass for an exact id.
        Data::Float(number) if number.abs() >= 1e15 => format!("{number:E}").replace('E', "E+"),
        Data::Bool(yes) => if *yes { "TRUE" } else { "FALSE" }.into(),
        other => other.to_string().replace("\r\n", "\n").replace('\r', "\n"),
    }
}

impl<'a> Book<'a> {
    fn open(bytes: &'a [u8], max_bytes: usize) -> Result<Self> {
        let unreadable = || {
            anyhow!(
                "it is not a whole .xlsx or .ods workbook, or has a password. Save it as CSV, or as .xlsx"
            )
        };
        let size = zip::ZipArchive::new(Cursor::new(bytes)).map_err(|_| unreadable())?.decompressed_size();
        let limit = max_bytes / 1_000_000;
        ensure!(
            size <= Some(max_bytes as u128),
            "unpacked, it is over the limit of {limit} MB. Save it as CSV"
        );
        let excel = Xlsx::new(Cursor::new(bytes)).ok().filter(|book| !book.sheet_names().is_empty());
        let open = || Some(Self::Open(Ods::new(Cursor::new(bytes)).ok()?.into()));
        excel.map(|book| Self::Excel(book.into())).or_else(open).ok_or_else(unreadable)
    }

    /// Gives `visit` each cell that holds something, while it returns true.
    fn visit(&mut self, sheet: &str, mut visit: impl FnMut((usize, usize), String) -> bool) -> Result<()> {
        let mut visit = |at, cell: &Data| {
            Some(written(cell)).filter(|text| !text.is_empty()).is_none_or(|text| visit(at, text))
        };
        match self {
            // A range would have room for every cell up to the furthest.
            Self::Excel(book) => {
                let mut cells = book.worksheet_cells_reader(sheet)?;
                while let Some(cell) = cells.next_cell()? {
                    let (row, column) = cell.get_position();
                    if !visit((row as usize, column as usize), &cell.get_value().clone().into()) {
                        break;
                    }
                }
            }
            Self::Open(book) => {
                let range = book.worksheet_range(sheet)?;
                let (top, left) = range.start().unwrap_or_default();
                range
                    .used_cells()
                    .all(|(row, column, cell)| visit((top as usize + row, left as usize + column), cell));
            }
        }
        Ok(())
    }

    /// Those that are shown and not empty.
    fn sheets(&mut self) -> Result<Vec<String>> {
        let all = match self {
            Self::Excel(book) => book.sheets_metadata().to_vec(),
            Self::Open(book) => book.sheets_metadata().to_vec(),
        };
        let is_shown = |sheet: &calamine::Sheet| {
            sheet.visible == SheetVisible::Visible && sheet.typ == calamine::SheetType::WorkSheet
        };
        let mut names = Vec::new();
        for sheet in all.into_iter().filter(is_shown) {
            self.visit(&sheet.name, |_, _| {
                names.push(sheet.name.clone());
                false
            })?;
        }
        Ok(names)
    }

    fn cells(&mut self, name: &str, wanted: Option<&str>, max_bytes: usize) -> Result<Cells> {
        let names = self.sheets()?;
        let listed = names.join("”, “");
        let sheet = match (wanted, &names[..]) {
            (_, []) => bail!("its sheets are empty"),
            (None, [only]) => only,
            (None, [first, ..]) => {
                bail!("it has the sheets “{listed}”. Choose one, as in \"{name}#{first}\"")
            }
            (Some(wanted), _) => {
                let found = names.iter().find(|name| name.to_lowercase() == wanted.to_lowercase());
                found.with_context(|| format!("it has no sheet “{wanted}”. Choose from “{listed}”"))?
            }
        };
        let (mut cells, mut size) = (Cells::new(), 0);
        self.visit(sheet, |at, text| {
            size += text.len();
            cells.insert(at, text);
            size <= max_bytes
        })?;
        ensure!(size <= max_bytes, "its text is over the limit of {} MB. Split it", max_bytes / 1_000_000);
        Ok(cells)
    }
}

/// The names of the sheets that hold something. A file that is no workbook has none.
pub fn sheets(bytes: &[u8]) -> Vec<String> {
    Book::open(bytes, crate::MAX_BYTES).and_then(|mut book| book.sheets()).unwrap_or_default()
}

pub fn csv(name: &str, bytes: &[u8], sheet: Option<&str>, max_bytes: usize) -> Result<String> {
    let cells = Book::open(bytes, max_bytes).and_then(|mut book| book.cells(name, sheet, max_bytes));
    let (mut text, mut last, mut count) = (String::new(), (0, 0), 0);
    for ((row, column), cell) in cells.map_err(|error| anyhow!("{name}: {error}."))? {
        let (down, right) = (row - last.0, if row == last.0 { column - last.1 } else { column });
        (last, count) = ((row, column), count + down + right);
        ensure!(count <= MAX_CELLS, "{name} is over the limit of {MAX_CELLS} cells. Split it.");
        // Quoted, a first cell cannot be taken for the start of JSON or of a page.
        text += &format!("{}{}\"{}\"", "\n".repeat(down), ",".repeat(right), cell.replace('"', "\"\""));
    }
    Ok(text + "\n")
}
