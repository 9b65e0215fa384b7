//! Cutting a response body into the texts of its events, as they arrive and within the limits.

mod json;
mod sse;

use std::io;

use bytes::{Buf, Bytes, BytesMut};
use futures_util::{Stream, StreamExt, TryStreamExt};
pub use json::check_shape;
use tokio_util::codec::FramedRead;
use tokio_util::io::StreamReader;

use super::{Error, Events};

const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";
/// An event larger than this does not leave the buffer that it grew behind.
const LARGE_EVENT: usize = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Framing {
    ServerSentEvents,
    /// One JSON object, or Google's array of them.
    Json,
}

impl Framing {
    pub(super) fn of_content_type(content_type: &str) -> Self {
        if content_type
            .to_ascii_lowercase()
            .starts_with("text/event-stream")
        {
            Self::ServerSentEvents
        } else {
            Self::Json
        }
    }

    pub fn events(self, body: impl Stream<Item = Result<Bytes, Error>> + Send + 'static) -> Events {
        let reader = StreamReader::new(body.map_err(io::Error::other));
        match self {
            Self::Json => FramedRead::new(reader, json::ObjectDecoder::default()).boxed(),
            Self::ServerSentEvents => sse::events(reader),
        }
    }
}

/// A decoder reads through `io::Error`, so the body's own errors come back wrapped in one.
impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        match error.downcast() {
            Ok(wrapped) => wrapped,
            Err(error) => Self::Cut(error.to_string()),
        }
    }
}

/// Takes the first `length` bytes of `buffer` as text.
fn take_text(buffer: &mut BytesMut, length: usize) -> String {
    let bytes = if length > LARGE_EVENT {
        // The event takes the buffer with it, which spares a copy.
        let rest = BytesMut::from(&buffer[length..]);
        let mut bytes = Vec::from(std::mem::replace(buffer, rest));
        bytes.truncate(length);
        bytes.shrink_to_fit();
        bytes
    } else {
        let bytes = buffer[..length].to_vec();
        buffer.advance(length);
        bytes
    };
    String::from_utf8(bytes)
        .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned())
}
