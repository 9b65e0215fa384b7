//! Server-sent events.

use std::future;

use bytes::{Buf, BytesMut};
use eventsource_stream::{Event, EventStreamError, Eventsource};
use futures_util::{StreamExt, TryStreamExt};
use tokio::io::AsyncRead;
use tokio_util::codec::{Decoder, FramedRead};

use super::{BYTE_ORDER_MARK, check_shape, take_text};
use crate::a2a::{Error, Events};
use crate::limits::{self, Limit};

pub(super) fn events(body: impl AsyncRead + Send + 'static) -> Events {
    FramedRead::new(body, LineDecoder::default())
        .eventsource()
        .map(data_of)
        .try_filter(|data| future::ready(!matches!(data.trim(), "" | "[DONE]")))
        .boxed()
}

fn data_of(event: Result<Event, EventStreamError<Error>>) -> Result<String, Error> {
    match event {
        Ok(event) => {
            check_shape(&event.data)?;
            Ok(event.data)
        }
        Err(EventStreamError::Transport(error)) => Err(error),
        Err(other) => Err(Error::Foreign(format!("a broken event stream ({other})"))),
    }
}

/// Whole lines for the event parser, which is quadratic in a line that comes in pieces, panics on
/// a byte-order mark, and drops a last event that no blank line follows.
#[derive(Default)]
struct LineDecoder {
    /// How much of the buffer is known to hold no line end.
    searched: usize,
    /// The bytes in the earlier lines of the event that is being read.
    event_size: usize,
    after_carriage_return: bool,
}

impl LineDecoder {
    /// The length of the line that `buffer` starts with, once its end is there. That end is made a
    /// line feed.
    fn next_line(&mut self, buffer: &mut BytesMut) -> Result<Option<usize>, Limit> {
        if self.after_carriage_return && !buffer.is_empty() {
            self.after_carriage_return = false;
            if buffer[0] == b'\n' {
                buffer.advance(1);
            }
        }

        let Some(offset) = memchr::memchr2(b'\n', b'\r', &buffer[self.searched..]) else {
            limits::EVENT.check(self.event_size + buffer.len())?;
            self.searched = buffer.len();
            return Ok(None);
        };
        let mut length = self.searched + offset;
        limits::EVENT.check(self.event_size + length)?;
        self.searched = 0;
        self.after_carriage_return = buffer[length] == b'\r';
        buffer[length] = b'\n';

        while buffer.starts_with(BYTE_ORDER_MARK) {
            buffer.advance(BYTE_ORDER_MARK.len());
            length -= BYTE_ORDER_MARK.len();
        }
        Ok(Some(length))
    }
}

impl Decoder for LineDecoder {
    type Item = String;
    type Error = Error;

    fn decode(&mut self, buffer: &mut BytesMut) -> Result<Option<String>, Error> {
        while let Some(length) = self.next_line(buffer)? {
            let is_comment = buffer[0] == b':';
            let is_blank = length == 0;
            if is_comment || (is_blank && self.event_size == 0) {
                buffer.advance(length + 1);
                continue;
            }
            if is_blank {
                self.event_size = 0;
            } else {
                self.event_size += length;
            }
            return Ok(Some(take_text(buffer, length + 1)));
        }
        Ok(None)
    }

    fn decode_eof(&mut self, buffer: &mut BytesMut) -> Result<Option<String>, Error> {
        if let Some(line) = self.decode(buffer)? {
            return Ok(Some(line));
        }
        // Ends the last line, and on the next call the last event.
        if !buffer.is_empty() || self.event_size > 0 {
            self.after_carriage_return = false;
            buffer.extend_from_slice(b"\n");
        }
        self.decode(buffer)
    }
}
