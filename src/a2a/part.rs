//! The parts of a message or an artifact: text, data or a file.

use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::{STANDARD_NO_PAD, URL_SAFE_NO_PAD};
use serde::Deserialize;

use super::Json;
use super::proto::messages;
use crate::text::Rope;

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(from = "WirePart")]
pub struct Part {
    pub content: Content,
    pub name: String,
    pub media_type: String,
    pub metadata: Option<Json>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Content {
    Text(Rope),
    Data(Json),
    File(FileContent),
}

#[derive(Clone, Debug, PartialEq)]
pub enum FileContent {
    Bytes(Arc<[u8]>),
    Link(String),
    /// The agent's bytes were not base64.
    Undecodable,
}

impl From<Content> for Part {
    fn from(content: Content) -> Self {
        Self {
            content,
            name: String::new(),
            media_type: String::new(),
            metadata: None,
        }
    }
}

messages! {
    /// A part in any dialect: 0.3 nests a file's members under `file`, and 1.0 has them here.
    struct WirePart {
        text: Option<Rope>,
        data: Option<Json>,
        file: Option<WireFile>,
        raw: Option<String>,
        url: Option<String>,
        filename: String,
        media_type | "mime_type": String,
        metadata: Option<Json>,
    }

    /// A data part of 0.3 has no field for its media type, so agents put that in its metadata.
    struct MediaType {
        media_type | "mime_type": String,
    }

    struct WireFile {
        bytes | "file_with_bytes": Option<String>,
        uri | "file_with_uri": Option<String>,
        name: String,
        mime_type | "media_type": String,
    }
}

impl From<WirePart> for Part {
    fn from(part: WirePart) -> Self {
        let file = part.file.unwrap_or(WireFile {
            bytes: part.raw,
            uri: part.url,
            name: part.filename,
            mime_type: part.media_type,
        });
        let content = if let Some(encoded) = file.bytes {
            Content::File(FileContent::decode(encoded.as_bytes()))
        } else if let Some(uri) = file.uri {
            Content::File(FileContent::Link(uri))
        } else if let Some(data) = part.data {
            Content::Data(data)
        } else {
            Content::Text(part.text.unwrap_or_default())
        };
        let mut media_type = file.mime_type;
        if media_type.is_empty()
            && matches!(content, Content::Data(_))
            && let Some(MediaType { media_type: named }) =
                part.metadata.as_ref().and_then(Json::read)
        {
            media_type = named;
        }
        Self {
            content,
            name: file.name,
            media_type,
            metadata: part.metadata,
        }
    }
}

impl FileContent {
    /// Protobuf's JSON allows either base64 alphabet, padded or not.
    pub(super) fn decode(encoded: &[u8]) -> Self {
        let unpadded = encoded
            .strip_suffix(b"==")
            .or_else(|| encoded.strip_suffix(b"="))
            .unwrap_or(encoded);
        match STANDARD_NO_PAD
            .decode(unpadded)
            .or_else(|_| URL_SAFE_NO_PAD.decode(unpadded))
        {
            Ok(bytes) => Self::Bytes(bytes.into()),
            Err(_) => Self::Undecodable,
        }
    }
}
