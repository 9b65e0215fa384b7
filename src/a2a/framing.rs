//! Cutting a response body into the texts of its events, as they arrive and within the limits.

use std::{future, io};

use bytes::{Buf, Bytes, BytesMut};
use eventsource_stream::{EventStreamError, Eventsource};
use futures_util::{Stream, StreamExt, TryStreamExt};
use tokio_util::codec::{Decoder, FramedRead};
use tokio_util::io::StreamReader;

use super::error::describe;
use super::{Error, Events};
use crate::limits::{self, Limit};

const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Framing {
    ServerSentEvents,
    /// One JSON object, or Google's array of them.
    Json,
}

impl Framing {
    pub fn events(self, body: impl Stream<Item = Result<Bytes, Error>> + Send + 'static) -> Events {
        let reader = StreamReader::new(body.map_err(io::Error::other));
        match self {
            Self::Json => FramedRead::new(reader, Objects::default()).boxed(),
            Self::ServerSentEvents => FramedRead::new(reader, Lines::default())
                .eventsource()
                .map(|event| match event {
                    Ok(event) => check_shape(&event.data)
                        .map(|()| event.data)
                        .map_err(Error::from),
                    Err(EventStreamError::Transport(error)) => Err(error),
                    Err(other) => Err(Error::Foreign(format!("a broken event stream ({other})"))),
                })
                .try_filter(|data| future::ready(!matches!(data.trim(), "" | "[DONE]")))
                .boxed(),
        }
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        error
            .downcast()
            .unwrap_or_else(|error| Self::Cut(error.to_string()))
    }
}

/// Takes the first `length` bytes as text, and lets go of a buffer that one big event has grown.
fn take(buffer: &mut BytesMut, length: usize) -> String {
    let text = encoding_rs::UTF_8
        .decode_without_bom_handling(&buffer[..length])
        .0
        .into_owned();
    buffer.advance(length);
    if length > 1 << 20 {
        *buffer = BytesMut::from(&buffer[..]);
    }
    text
}

/// Whole lines for the event parser, which is quadratic in a line that comes in pieces, panics on a
/// byte-order mark, and drops a last event that no blank line follows.
#[derive(Default)]
struct Lines {
    searched: usize,
    event_size: usize,
    after_carriage_return: bool,
}

impl Lines {
    /// The length of the line that `buffer` starts with, once its end is there.
    fn find(&mut self, buffer: &mut BytesMut) -> Result<Option<usize>, Limit> {
        if !buffer.is_empty()
            && std::mem::take(&mut self.after_carriage_return)
            && buffer[0] == b'\n'
        {
            buffer.advance(1);
        }
        let end =
            memchr::memchr2(b'\n', b'\r', &buffer[self.searched..]).map(|at| self.searched + at);
        limits::EVENT.check(self.event_size + end.unwrap_or(buffer.len()))?;
        let Some(mut end) = end else {
            self.searched = buffer.len();
            return Ok(None);
        };
        self.searched = 0;
        self.after_carriage_return = std::mem::replace(&mut buffer[end], b'\n') == b'\r';
        while buffer.starts_with(BYTE_ORDER_MARK) {
            buffer.advance(BYTE_ORDER_MARK.len());
            end -= BYTE_ORDER_MARK.len();
        }
        Ok(Some(end))
    }
}

impl Decoder for Lines {
    type Item = String;
    type Error = Error;

    fn decode(&mut self, buffer: &mut BytesMut) -> Result<Option<String>, Error> {
        while let Some(length) = self.find(buffer)? {
            let is_keep_alive = buffer[0] == b':' || length + self.event_size == 0;
            if !is_keep_alive {
                self.event_size = if length == 0 {
                    0
                } else {
                    self.event_size + length
                };
                return Ok(Some(take(buffer, length + 1)));
            }
            buffer.advance(length + 1);
        }
        Ok(None)
    }

    fn decode_eof(&mut self, buffer: &mut BytesMut) -> Result<Option<String>, Error> {
        if let Some(line) = self.decode(buffer)? {
            return Ok(Some(line));
        }
        if !buffer.is_empty() || self.event_size > 0 {
            self.after_carriage_return = false;
            buffer.extend_from_slice(b"\n");
        }
        self.decode(buffer)
    }
}

/// Finds where a JSON value ends without parsing it, so that the agent's own bytes can be saved.
#[derive(Default)]
struct Scanner {
    at: usize,
    depth: usize,
    objects: usize,
    in_string: bool,
}

impl Scanner {
    /// The length of the object or array that `bytes` starts with, once all of it is there.
    fn scan(&mut self, bytes: &[u8]) -> Result<Option<usize>, Limit> {
        while let Some(&byte) = bytes.get(self.at) {
            if self.in_string {
                let Some(found) = memchr::memchr2(b'"', b'\\', &bytes[self.at..]) else {
                    self.at = bytes.len();
                    break;
                };
                self.in_string = bytes[self.at + found] == b'\\';
                self.at += found + 1 + usize::from(self.in_string);
                continue;
            }
            self.at += 1;
            match byte {
                b'"' => self.in_string = true,
                b'{' | b'[' => {
                    self.depth += 1;
                    self.objects += usize::from(byte == b'{');
                    limits::NESTING
                        .check(self.depth)
                        .and(limits::OBJECTS.check(self.objects))?;
                }
                b'}' | b']' if self.depth <= 1 => return Ok(Some(std::mem::take(self).at)),
                b'}' | b']' => self.depth -= 1,
                _ => {}
            }
        }
        Ok(None)
    }
}

/// Refuses JSON that is too deep, or has too many objects, to be read.
pub fn check_shape(json: &str) -> Result<(), Limit> {
    Scanner::default().scan(json.as_bytes()).map(drop)
}

/// Each top-level object, or element of a top-level array, at its closing brace.
#[derive(Default)]
struct Objects {
    scanner: Scanner,
    in_array: bool,
    skipped: usize,
}

impl Decoder for Objects {
    type Item = String;
    type Error = Error;

    fn decode(&mut self, buffer: &mut BytesMut) -> Result<Option<String>, Error> {
        while self.scanner.at == 0 {
            match buffer.first() {
                None => return Ok(None),
                Some(b'[') if !self.in_array => self.in_array = true,
                Some(b'{' | b'[') => break,
                Some(byte) if b" \t\r\n,]".contains(byte) || BYTE_ORDER_MARK.contains(byte) => {}
                Some(_) => return Err(Error::Foreign(describe(&String::from_utf8_lossy(buffer)))),
            }
            buffer.advance(1);
            self.skipped += 1;
            limits::EVENT.check(self.skipped)?;
        }
        self.skipped = 0;
        let length = self.scanner.scan(buffer)?;
        limits::EVENT.check(length.unwrap_or(buffer.len()))?;
        Ok(length.map(|length| take(buffer, length)))
    }

    fn decode_eof(&mut self, buffer: &mut BytesMut) -> Result<Option<String>, Error> {
        match self.decode(buffer)? {
            None if !buffer.is_empty() => {
                Err(Error::Cut("it ended in the middle of an event".into()))
            }
            last => Ok(last),
        }
    }
}
