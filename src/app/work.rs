//! Computing that may take longer than a frame, as values that the runtime carries to another thread.

use std::fmt;
use std::io::Cursor;
use std::sync::Arc;

use image::ImageReader;
use ratatui::layout::Size;
use ratatui_image::protocol::Protocol;
use ratatui_image::protocol::halfblocks::Halfblocks;
use ratatui_image::protocol::iterm2::Iterm2;
use ratatui_image::protocol::kitty::Kitty;
use ratatui_image::protocol::sixel::Sixel;
use ratatui_image::{FontSize, Resize};

use super::grid::View;
use super::tree::Tree;
use crate::a2a::Json;
use crate::artifact::{File, Passage};
use crate::chart::Chart;
use crate::conversation::{Log, Record};
use crate::export::{self, Formulas};
use crate::table::Table;
use crate::table::query::{Filter, Query};
use crate::table::summary::Summary;
use crate::text;

/// The raw events that the source tab shows, and the bytes of each. An export holds them all.
const MOST_EVENTS: usize = 500;
const EVENT_BYTES: usize = 8000;

/// How the terminal draws pictures, and the pixels of one of its cells.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Graphics {
    #[default]
    HalfBlocks,
    Kitty(u16, u16),
    ITerm(u16, u16),
    Sixel(u16, u16),
}

#[derive(Debug)]
pub enum Work {
    Arrange(Arc<Table>, Query),
    Summarise(View, usize, Vec<Filter>),
    Group(View, usize),
    /// Holds the columns, and the filters in words.
    Chart(View, (usize, Option<usize>, Option<usize>), Vec<String>),
    Find {
        view: View,
        needle: String,
        from: (usize, usize),
        backward: bool,
    },
    Copy {
        view: View,
        with_header: bool,
    },
    Unfold(Json),
    Preview(Arc<File>, Size, Graphics),
    /// Needs the turn's log, which the runtime fetches.
    Events,
}

#[derive(Debug)]
pub enum Done {
    Arranged(Arc<Table>, Query, Option<Arc<Vec<u32>>>),
    Summarised(Arc<Table>, usize, Vec<Filter>, Summary),
    Grouped(Table),
    Charted(Box<Chart>),
    Found(Option<(usize, usize)>),
    Copied(String, String),
    Previewed(Preview),
    Events(Vec<String>),
}

/// A file or a data part, ready to draw.
#[derive(Debug)]
pub enum Preview {
    Tree(Tree),
    Markdown(Vec<Passage>),
    Text(Vec<Passage>),
    Picture(Picture),
    /// Why there is nothing to draw.
    Nothing(String),
}

pub struct Picture {
    pub protocol: Protocol,
    /// The area that it was fitted to.
    pub area: Size,
}

impl fmt::Debug for Picture {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "a picture in {}", self.area)
    }
}

impl Work {
    pub fn run(self, log: Option<Log>) -> Done {
        match self {
            Self::Arrange(table, query) => {
                let rows = (query != Query::default()).then(|| query.rows(&table).into());
                Done::Arranged(table, query, rows)
            }
            Self::Summarise(View { table, rows, .. }, column, filters) => {
                let rows = rows.unwrap_or_else(|| Query::default().rows(&table).into());
                let summary = Summary::of(&table.columns()[column], &rows);
                Done::Summarised(table, column, filters, summary)
            }
            Self::Group(view, by) => Done::Grouped(view.to_table().grouped(by)),
            Self::Chart(view, (base, value, split), conditions) => {
                Done::Charted(Chart::of(view.to_table(), base, value, split, &conditions).into())
            }
            Self::Find {
                view,
                needle,
                from,
                backward,
            } => Done::Found(find(&view, &needle, from, backward)),
            Self::Copy { view, with_header } => {
                let mut bytes = Vec::new();
                let _ = export::delimited(
                    &view.to_table(),
                    '\t',
                    Formulas::Guarded,
                    with_header,
                    &mut bytes,
                );
                let copied = String::from_utf8_lossy(&bytes);
                Done::Copied(
                    copied.strip_suffix('\n').unwrap_or(&copied).to_owned(),
                    text::count(view.height(), "row"),
                )
            }
            Self::Unfold(json) => Done::Previewed(Preview::Tree(Tree::new(json.value()))),
            Self::Preview(file, area, graphics) => Done::Previewed(preview(&file, area, graphics)),
            Self::Events => Done::Events(events(log.map(|log| log.records).unwrap_or_default())),
        }
    }
}

/// The next cell after `from` that holds `needle`, going round the end.
fn find(view: &View, needle: &str, from: (usize, usize), backward: bool) -> Option<(usize, usize)> {
    let (width, cells) = (view.columns.len(), view.columns.len() * view.height());
    let start = from.0 * width + from.1;
    let cell = |step: usize| if backward { start + cells - step } else { start + step } % cells;
    let mut positions = (1..=cells).map(cell).map(|at| (at / width, at % width));
    positions.find(|&(row, column)| {
        view.column(column)
            .is_some_and(|column| column.contains(view.row(row), needle))
    })
}

fn preview(file: &File, area: Size, graphics: Graphics) -> Preview {
    let Some(bytes) = file.bytes() else {
        return Preview::Nothing(file.problem.as_ref().map_or(
            "It is a link, and is fetched only when you ask.".into(),
            |cause| format!("It cannot be read: {cause}."),
        ));
    };
    if file.media_type.starts_with("image/") && !file.media_type.contains("svg") {
        return picture(bytes, area, graphics).map_or_else(
            |error| Preview::Nothing(format!("The image cannot be shown: {error}")),
            Preview::Picture,
        );
    }
    let (text, _, had_errors) = encoding_rs::UTF_8.decode(bytes);
    match serde_json::from_str(&text) {
        _ if had_errors || text.contains('\0') => {
            Preview::Nothing("It is neither text nor an image.".into())
        }
        Ok(json) if file.media_type.ends_with("json") => Preview::Tree(Tree::new(json)),
        _ if file.media_type.ends_with("markdown") => Preview::Markdown(Passage::split(&text)),
        _ => Preview::Text(Passage::split(&text)),
    }
}

fn picture(bytes: &[u8], area: Size, graphics: Graphics) -> anyhow::Result<Picture> {
    let image = ImageReader::new(Cursor::new(bytes))
        .with_guessed_format()?
        .decode()?;
    let font = match graphics {
        Graphics::HalfBlocks => FontSize::new(1, 2),
        Graphics::Kitty(width, height)
        | Graphics::ITerm(width, height)
        | Graphics::Sixel(width, height) => FontSize::new(width, height),
    };
    let size = Resize::Fit(None).size_for(
        &image,
        font,
        Size::new(area.width.max(1), area.height.max(1)),
    );
    let image =
        Resize::Fit(Some(image::imageops::FilterType::Triangle)).resize(&image, font, size, None);
    let protocol = match graphics {
        Graphics::HalfBlocks => Protocol::Halfblocks(Halfblocks::new(image, size)?),
        Graphics::Kitty(..) => Protocol::Kitty(Kitty::new(
            image,
            size,
            uuid::Uuid::new_v4().as_fields().0,
            false,
            false,
            false,
        )?),
        Graphics::ITerm(..) => Protocol::ITerm2(Iterm2::new(image, size, false)?),
        Graphics::Sixel(..) => Protocol::Sixel(Sixel::new(image, size, false)?),
    };
    Ok(Picture { protocol, area })
}

fn events(records: Vec<Record>) -> Vec<String> {
    let texts: Vec<_> = records
        .into_iter()
        .filter_map(|record| {
            if let Record::Event { text, .. } = record {
                Some(text)
            } else {
                None
            }
        })
        .collect();
    let show = |text: &Arc<String>| match text.len() > EVENT_BYTES {
        true => format!(
            "{}… ({} in all)",
            &text[..text.floor_char_boundary(EVENT_BYTES)],
            text::size(text.len())
        ),
        false => serde_json::from_str::<serde_json::Value>(text)
            .map_or_else(|_| text.to_string(), |json| format!("{json:#}")),
    };
    let more = texts.len().checked_sub(MOST_EVENTS + 1).map(|more| {
        format!(
            "… and {} more, which a JSON export of the context holds.",
            more + 1
        )
    });
    texts
        .iter()
        .take(MOST_EVENTS)
        .map(show)
        .chain(more)
        .collect()
}
