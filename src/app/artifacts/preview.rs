//! Making a file, a data part or a turn's raw events ready to draw.

use std::fmt;
use std::io::Cursor;

use image::ImageReader;
use image::imageops::FilterType;
use ratatui::layout::Size;
use ratatui_image::protocol::Protocol;
use ratatui_image::protocol::halfblocks::Halfblocks;
use ratatui_image::protocol::iterm2::Iterm2;
use ratatui_image::protocol::kitty::Kitty;
use ratatui_image::protocol::sixel::Sixel;
use ratatui_image::{FontSize, Resize};

use super::tree::Tree;
use crate::a2a::Json;
use crate::artifact::{File, Passage};
use crate::conversation::{TurnLog, TurnRecord};
use crate::text;

/// The raw events that the source tab shows, and the bytes of each. An export holds them all.
const MAX_EVENTS: usize = 500;
const MAX_EVENT_BYTES: usize = 8000;

/// How the terminal draws pictures, with the width and height of one of its cells in pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Graphics {
    #[default]
    HalfBlocks,
    Kitty(u16, u16),
    ITerm(u16, u16),
    Sixel(u16, u16),
}

impl Graphics {
    fn cell_size(self) -> FontSize {
        match self {
            Self::HalfBlocks => FontSize::new(1, 2),
            Self::Kitty(width, height)
            | Self::ITerm(width, height)
            | Self::Sixel(width, height) => FontSize::new(width, height),
        }
    }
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

impl Preview {
    pub(crate) fn of_data(json: &Json) -> Self {
        Self::Tree(Tree::new(json.value()))
    }

    pub(crate) fn of_file(file: &File, area: Size, graphics: Graphics) -> Self {
        let Some(bytes) = file.bytes() else {
            return Self::Nothing(match &file.problem {
                Some(cause) => format!("It cannot be read: {cause}."),
                None => "It is a link, and is fetched only when you ask.".into(),
            });
        };
        if file.media_type.starts_with("image/") && !file.media_type.contains("svg") {
            return match Picture::decode(bytes, area, graphics) {
                Ok(picture) => Self::Picture(picture),
                Err(error) => Self::Nothing(format!("The image cannot be shown: {error}")),
            };
        }
        let (text, _, had_errors) = encoding_rs::UTF_8.decode(bytes);
        if had_errors || text.contains('\0') {
            Self::Nothing("It is neither text nor an image.".into())
        } else if file.media_type.ends_with("json")
            && let Ok(json) = serde_json::from_str(&text)
        {
            Self::Tree(Tree::new(json))
        } else if file.media_type.ends_with("markdown") {
            Self::Markdown(Passage::split(&text))
        } else {
            Self::Text(Passage::split(&text))
        }
    }
}

pub struct Picture {
    pub protocol: Protocol,
    /// The area that it was fitted to.
    pub area: Size,
}

impl Picture {
    fn decode(bytes: &[u8], area: Size, graphics: Graphics) -> anyhow::Result<Self> {
        let reader = ImageReader::new(Cursor::new(bytes)).with_guessed_format()?;
        let image = reader.decode()?;
        let cell = graphics.cell_size();
        let room = Size::new(area.width.max(1), area.height.max(1));
        let size = Resize::Fit(None).size_for(&image, cell, room);
        let image = Resize::Fit(Some(FilterType::Triangle)).resize(&image, cell, size, None);
        let protocol = match graphics {
            Graphics::HalfBlocks => Protocol::Halfblocks(Halfblocks::new(image, size)?),
            Graphics::Kitty(..) => {
                let (id, ..) = uuid::Uuid::new_v4().as_fields();
                Protocol::Kitty(Kitty::new(image, size, id, false, false, false)?)
            }
            Graphics::ITerm(..) => Protocol::ITerm2(Iterm2::new(image, size, false)?),
            Graphics::Sixel(..) => Protocol::Sixel(Sixel::new(image, size, false)?),
        };
        Ok(Self { protocol, area })
    }
}

impl fmt::Debug for Picture {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "a picture in {}", self.area)
    }
}

/// The texts of a turn's events, as the source tab shows them.
pub(crate) fn raw_events(log: Option<TurnLog>) -> Vec<String> {
    let records = log.map(|log| log.records).unwrap_or_default();
    let mut texts = records.iter().filter_map(|record| match record {
        TurnRecord::Event { text, .. } => Some(text.as_str()),
        TurnRecord::Unknown(record) => Some(record.text()),
        TurnRecord::Local(_) => Some("None: this result was made on this machine."),
        TurnRecord::Failure(_) | TurnRecord::Stopped(_) | TurnRecord::Resumed => None,
    });
    let mut shown: Vec<_> = texts.by_ref().take(MAX_EVENTS).map(raw_event).collect();
    let more = texts.count();
    if more > 0 {
        shown.push(format!(
            "… and {more} more, which a JSON export of the context holds."
        ));
    }
    shown
}

fn raw_event(event: &str) -> String {
    if event.len() > MAX_EVENT_BYTES {
        let start = &event[..event.floor_char_boundary(MAX_EVENT_BYTES)];
        return format!("{start}… ({} in all)", text::size(event.len()));
    }
    match serde_json::from_str::<serde_json::Value>(event) {
        Ok(json) => format!("{json:#}"),
        Err(_) => event.to_owned(),
    }
}
