//! Making a file, a data part or a turn's raw events ready to draw.

use std::fmt;
use std::io::Cursor;

use anyhow::bail;
use image::imageops::FilterType;
use image::{DynamicImage, ImageDecoder, ImageReader};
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
use crate::conversation::TurnRecord;
use crate::{limits, text};

/// The raw events that the source tab shows, and the bytes of each. An export holds them all.
const MAX_EVENTS: usize = 500;
const MAX_EVENT_BYTES: usize = 8000;
const MAX_TREE_VALUES: usize = 500_000;
/// Scaling takes memory for every column of an image, however few its rows.
const MAX_IMAGE_SIDE: u32 = 32_768;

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
        Self::of_json(json.text())
    }

    /// A tree takes a hundred times the bytes of a short value, so too many are shown as text.
    fn of_json(json: &str) -> Self {
        if count_values(json) > MAX_TREE_VALUES {
            let limit = text::group_digits(&MAX_TREE_VALUES.to_string());
            let note = format!("Shown as text, being over the limit of {limit} values for a tree.");
            let mut passages = Passage::split(&format!("{note}\n\n"));
            passages.extend(Passage::split(json));
            return Self::Text(passages);
        }
        match serde_json::from_str(json) {
            Ok(value) => Self::Tree(Tree::new(value)),
            Err(_) => Self::Text(Passage::split(json)),
        }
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
        } else if file.media_type.ends_with("json") {
            Self::of_json(&text)
        } else if file.media_type.ends_with("markdown") {
            Self::Markdown(Passage::split(&text))
        } else {
            Self::Text(Passage::split(&text))
        }
    }
}

/// About how many values a JSON text has, found without parsing it.
fn count_values(json: &str) -> usize {
    let mut values = 1;
    let mut is_in_string = false;
    let mut bytes = json.bytes();
    while let Some(byte) = bytes.next() {
        match byte {
            b'"' => is_in_string = !is_in_string,
            b'\\' => {
                bytes.next();
            }
            b',' | b'[' | b'{' if !is_in_string => values += 1,
            _ => {}
        }
    }
    values
}

pub struct Picture {
    pub protocol: Protocol,
    /// The area that it was fitted to.
    pub area: Size,
}

impl Picture {
    fn decode(bytes: &[u8], area: Size, graphics: Graphics) -> anyhow::Result<Self> {
        let reader = ImageReader::new(Cursor::new(bytes)).with_guessed_format()?;
        let decoder = reader.into_decoder()?;
        let (width, height) = decoder.dimensions();
        if width.max(height) > MAX_IMAGE_SIDE {
            let limit = text::group_digits(&MAX_IMAGE_SIDE.to_string());
            bail!("it is over the limit of {limit} pixels for a side");
        }
        let decoded_bytes = usize::try_from(decoder.total_bytes()).unwrap_or(usize::MAX);
        if let Err(limit) = limits::IMAGE.check(decoded_bytes) {
            bail!("it is {limit}");
        }
        let image = DynamicImage::from_decoder(decoder)?;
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

/// The texts of a turn's events, as the source tab shows them. It holds one record at a time.
pub(crate) fn raw_events(records: impl Iterator<Item = TurnRecord>) -> Vec<String> {
    let mut shown = Vec::new();
    let mut left_out = 0;
    for record in records {
        let text = match &record {
            TurnRecord::Event { text, .. } => text.as_str(),
            TurnRecord::Unknown(record) => record.text(),
            TurnRecord::Local(_) => "None: no agent took part in this turn.",
            TurnRecord::Comparison(_)
            | TurnRecord::Failure(_)
            | TurnRecord::Stopped(_)
            | TurnRecord::Resumed => continue,
        };
        if shown.len() < MAX_EVENTS {
            shown.push(raw_event(text));
        } else {
            left_out += 1;
        }
    }
    if left_out > 0 {
        shown.push(format!(
            "… and {left_out} more, which a JSON export of the context holds."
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
