//! The text of a PDF, in the order in which it is drawn.
//!
//! lopdf's own extraction ignores where text stands, and so joins lines, columns of figures and powers.

use std::collections::{BTreeMap, HashMap};

use check::services::Document;
use check::{Told, told};
use lopdf::content::Content;
use lopdf::{Dictionary, Document as Pdf, Encoding, LoadOptions, Object, ObjectId};
use text::words::squeeze;

const MAX_PAGES: usize = 100;
/// Of any one stream, unpacked.
const MAX_STREAM_BYTES: usize = 4_000_000;
const MAX_TEXT_BYTES: usize = 1_000_000;
const MAX_FONTS: usize = 50;
/// In parts of the font's size: the least gap between words, and the least step to a line and a paragraph.
const SPACE: f32 = 0.15;
const LINE: f32 = 0.8;
const PARAGRAPH: f32 = 1.7;

struct Font<'a> {
    encoding: Encoding<'a>,
    /// In thousandths of its size.
    widths: HashMap<i64, f32>,
    usual_width: f32,
    bytes_a_code: usize,
}

impl<'a> Font<'a> {
    fn of(font: &'a Dictionary, pdf: &'a Pdf) -> Option<Self> {
        let resolved = |object: &'a Object| pdf.dereference(object).ok().map(|(_, object)| object);
        let array = |owner: &'a Dictionary, key: &[u8]| resolved(owner.get(key).ok()?)?.as_array().ok();
        let composite =
            array(font, b"DescendantFonts").and_then(|all| resolved(all.first()?)?.as_dict().ok());
        let mut widths = HashMap::new();
        let mut add = |first: i64, list: &mut dyn Iterator<Item = &Object>| {
            let codes = first.clamp(0, 0xffff)..=0xffff;
            widths.extend(codes.zip(list).filter_map(|(code, width)| Some((code, width.as_float().ok()?))));
        };
        let first = font.get(b"FirstChar").and_then(Object::as_i64).unwrap_or(0);
        add(first, &mut array(font, b"Widths").into_iter().flatten());
        // A run is its first code and its widths, or its first and last codes and their one width.
        let mut runs = composite.and_then(|own| array(own, b"W")).into_iter().flatten().filter_map(resolved);
        while let (Some(Object::Integer(first)), Some(next)) = (runs.next(), runs.next()) {
            match next {
                Object::Integer(last) => {
                    let count = last.saturating_sub(*first).clamp(0, 255) as usize + 1;
                    add(*first, &mut std::iter::repeat_n(runs.next()?, count));
                }
                list => add(*first, &mut list.as_array().ok()?.iter()),
            }
        }
        Some(Self {
            encoding: font.get_font_encoding_with_limit(pdf, MAX_STREAM_BYTES).ok()?,
            widths,
            usual_width: composite
                .map_or(450.0, |own| own.get(b"DW").and_then(Object::as_float).unwrap_or(1e3)),
            bytes_a_code: if composite.is_some() { 2 } else { 1 },
        })
    }

    fn width(&self, bytes: &[u8]) -> f32 {
        let code = |bytes: &[u8]| bytes.iter().fold(0, |code, byte| code << 8 | i64::from(*byte));
        let each = bytes
            .chunks(self.bytes_a_code)
            .map(|bytes| self.widths.get(&code(bytes)).unwrap_or(&self.usual_width));
        each.sum::<f32>() / 1e3
    }
}

#[derive(Default)]
struct Pen {
    /// Where the line starts, and how far along it the pen is.
    line: [f32; 2],
    along: f32,
    scale: [f32; 2],
    size: f32,
    leading: f32,
    rise: f32,
    letter_spacing: f32,
    /// Where the last text ended, and its size.
    last: [f32; 3],
}

impl Pen {
    fn step(&mut self, x: f32, y: f32) {
        self.line = [self.line[0] + x * self.scale[0], self.line[1] + y * self.scale[1]];
        self.along = 0.0;
    }

    fn show(&mut self, font: &Font<'_>, bytes: &[u8], text: &mut String) {
        let shown = font.encoding.bytes_to_string(bytes).unwrap_or_default();
        let (x, y) = (self.line[0] + self.along * self.scale[0], self.line[1] + self.rise * self.scale[1]);
        let size = (self.size * self.scale[1]).abs();
        let unit = size.max(self.last[2]);
        let (gap, up) = ((x - self.last[0]) / unit, (y - self.last[1]) * self.scale[1].signum() / unit);
        let is_power =
            size < self.last[2] && shown.starts_with(|c: char| c.is_ascii_digit() || "-−".contains(c));
        if up.abs() > PARAGRAPH {
            text.push('\n');
        } else if up.abs() > LINE && text.ends_with('-') && shown.starts_with(char::is_lowercase) {
            text.pop();
        } else if up.abs() > LINE || !(-1.0..SPACE).contains(&gap) {
            text.push(' ');
        } else if up > SPACE && is_power {
            text.push('^');
        }
        text.push_str(&shown);
        self.along +=
            font.width(bytes) * self.size + self.letter_spacing * (bytes.len() / font.bytes_a_code) as f32;
        self.last = [self.line[0] + self.along * self.scale[0], y, size];
    }
}

fn write_page(pdf: &Pdf, page: ObjectId, text: &mut String) -> lopdf::Result<()> {
    let fonts = pdf.get_page_fonts(page)?.into_iter().take(MAX_FONTS);
    let fonts: BTreeMap<_, _> = fonts.filter_map(|(name, font)| Some((name, Font::of(font, pdf)?))).collect();
    let content = pdf.get_page_content_with_limit(page, MAX_STREAM_BYTES)?;
    let (mut pen, mut font) = (Pen::default(), None);
    for operation in Content::decode_iter(&content).map_while(Result::ok) {
        let operands = &operation.operands[..];
        let number = |at: usize| operands.get(at).and_then(|own| own.as_float().ok()).unwrap_or(0.0);
        match &*operation.operator {
            "BT" => (pen.line, pen.along, pen.scale) = ([0.0; 2], 0.0, [1.0; 2]),
            "Tm" => (pen.line, pen.along, pen.scale) = ([number(4), number(5)], 0.0, [number(0), number(3)]),
            "Tf" => {
                (font, pen.size) =
                    (operands.first().and_then(|name| fonts.get(name.as_name().ok()?)), number(1))
            }
            "TL" => pen.leading = number(0),
            "Ts" => pen.rise = number(0),
            "Tc" => pen.letter_spacing = number(0),
            "Td" => pen.step(number(0), number(1)),
            "TD" => {
                pen.leading = -number(1);
                pen.step(number(0), number(1));
            }
            "T*" | "'" | "\"" => pen.step(0.0, -pen.leading),
            _ => {}
        }
        let parts = match (&*operation.operator, operands) {
            ("TJ", [Object::Array(parts)]) => &parts[..],
            ("Tj" | "'" | "\"", [.., last]) => std::slice::from_ref(last),
            _ => &[],
        };
        for part in parts {
            match (part, font) {
                _ if text.len() > MAX_TEXT_BYTES => return Ok(()),
                (Object::String(bytes, _), Some(font)) => pen.show(font, bytes, text),
                _ => pen.along -= part.as_float().unwrap_or(0.0) / 1e3 * pen.size,
            }
        }
    }
    Ok(())
}

pub fn read(bytes: &[u8]) -> Result<Document, Told> {
    let options = LoadOptions { max_decompressed_size: Some(MAX_STREAM_BYTES), ..LoadOptions::default() };
    let pdf = Pdf::load_mem_with_options(bytes, options).map_err(|_| told!("told_pdf_damaged"))?;
    let mut text = String::new();
    for page in pdf.page_iter().take(MAX_PAGES) {
        // The other pages are still worth having.
        drop(write_page(&pdf, page, &mut text));
        text.push('\n');
    }
    let lines: Vec<_> = text.lines().map(squeeze).filter(|line| !line.is_empty()).collect();
    if lines.is_empty() {
        return Err(told!("told_pdf_blank"));
    }
    let info = pdf.trailer.get_deref(b"Info", &pdf).and_then(Object::as_dict);
    let title = info.and_then(|info| info.get_deref(b"Title", &pdf)).and_then(lopdf::decode_text_string);
    Ok(Document { title: squeeze(&title.unwrap_or_default()), text: lines.join("\n"), ..Document::default() })
}
