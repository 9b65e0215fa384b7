//! A report as an Excel workbook: its words on the first sheet, a sheet for each result, and the SQL
//! on the last.

use std::collections::HashSet;
use std::io::Write;

use anyhow::{Context, ensure};
use itertools::Itertools;
use pulldown_cmark::{Event, Parser, Tag, TagEnd};
use rust_xlsxwriter::{Format, FormatAlign, Image, Url, Workbook, Worksheet, XlsxError};

use super::{Front, Item, Section};
use crate::artifact::QueryResult;
use crate::chart::png;
use crate::export::workbook::write_table;
use crate::table::Table;
use crate::text;

const FIRST_SHEET: &str = "Summary";
const LAST_SHEET: &str = "SQL";
/// Excel counts a sheet's name in UTF-16 units.
const MAX_NAME_UNITS: usize = 31;
/// A longer paragraph goes on in the next cell, since Excel shows only so much of one.
const MAX_CELL_CHARACTERS: usize = 2000;
/// A workbook is put together in memory, which these two bound.
const MAX_LINES: u32 = 100_000;
const MAX_CELLS: usize = 5_000_000;
const TEXT_WIDTH: f64 = 110.0;
/// The pixels that a chart's picture has at most, across and down.
const PICTURE_SIZE: (u32, u32) = (720, 540);

pub(super) fn write(
    front: &Front,
    items: impl Iterator<Item = Item>,
    out: &mut dyn Write,
) -> anyhow::Result<()> {
    let plain = Format::new();
    let strong = Format::new().set_bold();
    let faint = Format::new().set_font_color(0x666666);
    let mut words = Page::new(FIRST_SHEET)?;
    let mut methods = Page::new(LAST_SHEET)?;
    let mut names = SheetNames::default();
    let mut sheets = Vec::new();
    let mut cells = 0;

    words.add(&front.title, &strong.clone().set_font_size(16))?;
    words.add(&plain_text(&front.summary), &plain)?;
    for item in items {
        words.skip_row();
        for section in item.sections() {
            match section {
                Section::Heading(heading) => {
                    words.add(&heading, &strong.clone().set_font_size(13))?
                }
                Section::Aside(aside) => words.add(&aside, &faint)?,
                Section::Note(markdown) | Section::Prose(markdown) => {
                    words.add(&plain_text(&markdown), &plain)?
                }
                Section::Json(_) => words.add("A data part is left out here.", &faint)?,
                Section::Findings(summary) => {
                    words.add(&format!("Compared: {}", summary.sides), &strong)?;
                    words.add(&summary.lines().join("\n"), &plain)?;
                }
                Section::Result(result) => {
                    let mut name = front.caption(result);
                    if let Some(table) = &result.table {
                        cells += table.len() * table.columns().len();
                        ensure!(
                            cells <= MAX_CELLS,
                            "a workbook holds at most {}; export fewer turns",
                            text::count(MAX_CELLS, "cell")
                        );
                        let has_own_heading =
                            !item.heading.is_empty() && result.comparison_view().is_none();
                        let sheet = names.unique(if has_own_heading {
                            &item.heading
                        } else {
                            &result.name
                        });
                        words.link(&name, &sheet)?;
                        words.add(&table.notes.join("\n"), &faint)?;
                        sheets.push(
                            result_sheet(&sheet, table, result)
                                .with_context(|| format!("cannot write {}", result.name))?,
                        );
                        name = sheet;
                    }
                    if result.sql.is_some() || !result.sources.is_empty() {
                        methods.add(&name, &strong)?;
                        methods.add(
                            result.sql.as_deref().unwrap_or_default(),
                            &Format::new().set_font_name("Consolas"),
                        )?;
                        methods.add(
                            &result
                                .sources
                                .iter()
                                .map(|source| format!("From {source}"))
                                .join("\n"),
                            &faint,
                        )?;
                        methods.skip_row();
                    }
                }
            }
        }
    }

    let mut workbook = Workbook::new();
    let last = (methods.rows > 0).then_some(methods.sheet);
    for sheet in [words.sheet].into_iter().chain(sheets).chain(last) {
        workbook.push_worksheet(sheet);
    }
    Ok(out.write_all(&workbook.save_to_buffer()?)?)
}

/// The table starts in the first cell. What must be known of it, and its chart, stand to its right.
fn result_sheet(name: &str, table: &Table, result: &QueryResult) -> anyhow::Result<Worksheet> {
    let mut sheet = Worksheet::new();
    write_table(sheet.set_name(name)?, table)?;
    let Some(beside) = u16::try_from(table.columns().len() + 1)
        .ok()
        .filter(|&column| column < 16_384)
    else {
        return Ok(sheet);
    };
    let mut row = 0;
    for remark in &table.remarks() {
        sheet.write_string_with_format(
            row,
            beside,
            text::clip(remark, MAX_CELL_CHARACTERS),
            &Format::new().set_italic(),
        )?;
        row += 1;
    }
    if let Some(picture) = result
        .chart
        .as_ref()
        .and_then(|chart| png::draw(chart).ok())
    {
        let image = Image::new_from_buffer(&picture)?.set_scale_to_size(
            PICTURE_SIZE.0,
            PICTURE_SIZE.1,
            true,
        );
        sheet.insert_image(row + 1, beside, &image)?;
    }
    Ok(sheet)
}

/// A sheet of running text, a line in each row.
struct Page {
    sheet: Worksheet,
    rows: u32,
}

impl Page {
    fn new(name: &str) -> Result<Self, XlsxError> {
        let mut sheet = Worksheet::new();
        sheet
            .set_name(name)?
            .set_column_width(0, TEXT_WIDTH)?
            .set_screen_gridlines(false)
            .set_print_fit_to_pages(1, 0);
        Ok(Self { sheet, rows: 0 })
    }

    fn add(&mut self, content: &str, format: &Format) -> anyhow::Result<()> {
        let format = format.clone().set_text_wrap().set_align(FormatAlign::Top);
        for line in text::block(content).lines() {
            for piece in &line.chars().chunks(MAX_CELL_CHARACTERS) {
                ensure!(
                    self.rows < MAX_LINES,
                    "a workbook holds at most {} of text; export fewer turns, or Markdown",
                    text::count(MAX_LINES as usize, "line")
                );
                self.sheet.write_string_with_format(
                    self.rows,
                    0,
                    piece.collect::<String>(),
                    &format,
                )?;
                self.rows += 1;
            }
        }
        Ok(())
    }

    fn link(&mut self, caption: &str, sheet: &str) -> Result<(), XlsxError> {
        let target = Url::new(format!("internal:'{sheet}'!A1")).set_text(text::clip(caption, 200));
        self.sheet.write_url(self.rows, 0, target)?;
        self.rows += 1;
        Ok(())
    }

    fn skip_row(&mut self) {
        self.rows += 1;
    }
}

/// The names that are taken, in lower case.
struct SheetNames(HashSet<String>);

impl Default for SheetNames {
    /// Excel keeps `History` for itself.
    fn default() -> Self {
        Self(
            [FIRST_SHEET, LAST_SHEET, "History"]
                .map(str::to_lowercase)
                .into(),
        )
    }
}

impl SheetNames {
    /// `wanted` without the characters that Excel or a link forbids, short enough, and unlike any other.
    fn unique(&mut self, wanted: &str) -> String {
        let is_gap = |c: char| c.is_whitespace() || c.is_control() || "[]:*?/\\'!#_".contains(c);
        let words = wanted
            .split(is_gap)
            .filter(|word| !word.is_empty())
            .join(" ");
        let words = if words.is_empty() {
            "Result".to_owned()
        } else {
            text::capitalized(&words)
        };
        let mut suffix = String::new();
        for number in 2.. {
            let name = shortened(&words, MAX_NAME_UNITS - suffix.len()) + &suffix;
            if self.0.insert(name.to_lowercase()) {
                return name;
            }
            suffix = format!(" ({number})");
        }
        words
    }
}

/// `words` in at most `units` of UTF-16. What is longer ends in `…`, after a whole word if one fits.
fn shortened(words: &str, units: usize) -> String {
    if words.encode_utf16().count() <= units {
        return words.to_owned();
    }
    let mut start = String::new();
    for character in words.chars() {
        if start.encode_utf16().count() + character.len_utf16() > units {
            break;
        }
        start.push(character);
    }
    // The last word may be cut, and what is dropped makes room for the mark.
    if let Some(last_gap) = start.rfind(' ') {
        start.truncate(last_gap);
    } else {
        start.pop();
    }
    start + "…"
}

/// The words of Markdown without its marks, a block on each line.
fn plain_text(markdown: &str) -> String {
    let mut plain = String::new();
    for event in Parser::new(markdown) {
        match event {
            Event::Text(words) | Event::Code(words) | Event::Html(words) => plain.push_str(&words),
            Event::InlineHtml(tag) if &*tag != "<br>" => plain.push_str(&tag),
            Event::Start(Tag::Item) => plain.push_str("• "),
            Event::SoftBreak | Event::HardBreak | Event::InlineHtml(_) => plain.push('\n'),
            Event::End(TagEnd::Paragraph | TagEnd::Heading(_) | TagEnd::Item) => plain.push('\n'),
            _ => {}
        }
    }
    plain
}
