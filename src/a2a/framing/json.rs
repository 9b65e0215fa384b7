//! One JSON object, or an array of them that arrives over time.

use bytes::{Buf, BytesMut};
use tokio_util::codec::Decoder;

use super::{BYTE_ORDER_MARK, take_text};
use crate::a2a::Error;
use crate::a2a::error::describe_body;
use crate::limits::{self, Limit};

/// Refuses JSON that is too deep, or has too many objects, to be read.
pub fn check_shape(json: &str) -> Result<(), Limit> {
    Scanner::default().scan(json.as_bytes())?;
    Ok(())
}

/// Finds where a JSON value ends without parsing it, so that the agent's own bytes can be saved.
#[derive(Default)]
struct Scanner {
    /// The next byte to look at. It is past the end when the last byte so far is a backslash.
    position: usize,
    depth: usize,
    objects: usize,
    in_string: bool,
}

impl Scanner {
    /// The length of the object or array that `bytes` starts with, once all of it is there.
    fn scan(&mut self, bytes: &[u8]) -> Result<Option<usize>, Limit> {
        while let Some(&byte) = bytes.get(self.position) {
            if self.in_string {
                self.skip_in_string(bytes);
                continue;
            }
            self.position += 1;
            match byte {
                b'"' => self.in_string = true,
                b'[' => self.descend()?,
                b'{' => {
                    self.descend()?;
                    self.objects += 1;
                    limits::OBJECTS.check(self.objects)?;
                }
                b'}' | b']' if self.depth > 1 => self.depth -= 1,
                b'}' | b']' => {
                    let length = self.position;
                    *self = Self::default();
                    return Ok(Some(length));
                }
                _ => {}
            }
        }
        Ok(None)
    }

    /// Moves past the string's next escape, past its closing quote, or to the end of `bytes`.
    fn skip_in_string(&mut self, bytes: &[u8]) {
        let rest = &bytes[self.position..];
        match memchr::memchr2(b'"', b'\\', rest) {
            Some(offset) if rest[offset] == b'\\' => self.position += offset + 2,
            Some(offset) => {
                self.position += offset + 1;
                self.in_string = false;
            }
            None => self.position = bytes.len(),
        }
    }

    fn descend(&mut self) -> Result<(), Limit> {
        self.depth += 1;
        limits::NESTING.check(self.depth)
    }
}

/// Yields each top-level object, or element of a top-level array, at its closing brace.
#[derive(Default)]
pub(super) struct ObjectDecoder {
    scanner: Scanner,
    in_array: bool,
    /// The bytes since the last value, which an endless run of white space would grow.
    skipped: usize,
}

impl ObjectDecoder {
    /// Drops what lies between two values, up to the next one or the end of `buffer`.
    fn skip_separators(&mut self, buffer: &mut BytesMut) -> Result<(), Error> {
        while let Some(byte) = buffer.first() {
            match byte {
                b'[' if !self.in_array => self.in_array = true,
                b'{' | b'[' => {
                    self.skipped = 0;
                    break;
                }
                b' ' | b'\t' | b'\r' | b'\n' | b',' | b']' => {}
                _ if BYTE_ORDER_MARK.contains(byte) => {}
                _ => {
                    return Err(Error::Foreign(describe_body(&String::from_utf8_lossy(
                        buffer,
                    ))));
                }
            }
            buffer.advance(1);
            self.skipped += 1;
            limits::EVENT.check(self.skipped)?;
        }
        Ok(())
    }
}

impl Decoder for ObjectDecoder {
    type Item = String;
    type Error = Error;

    fn decode(&mut self, buffer: &mut BytesMut) -> Result<Option<String>, Error> {
        if self.scanner.position == 0 {
            self.skip_separators(buffer)?;
        }
        let length = self.scanner.scan(buffer)?;
        limits::EVENT.check(length.unwrap_or(buffer.len()))?;
        Ok(length.map(|length| take_text(buffer, length)))
    }

    fn decode_eof(&mut self, buffer: &mut BytesMut) -> Result<Option<String>, Error> {
        let last = self.decode(buffer)?;
        if last.is_none() && !buffer.is_empty() {
            return Err(Error::Cut("it ended in the middle of an event".into()));
        }
        Ok(last)
    }
}
