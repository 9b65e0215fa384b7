//! A reader that refuses an archive before the parser holds too much of it at once.

use std::io::{self, Read};

use crate::limits;

/// The depth of a turn's list of records: the archive, its turns, one turn, and then that list.
const RECORDS_DEPTH: usize = 4;

/// Fails with [`limits::RECORD`] on any value that the parser would keep whole. The parser lets go
/// of what it has read at each comma that is no deeper than a turn's list of records.
pub struct Bounded<R> {
    source: R,
    depth: usize,
    is_in_string: bool,
    is_escaped: bool,
    value_len: usize,
}

impl<R> Bounded<R> {
    pub fn new(source: R) -> Self {
        Self {
            source,
            depth: 0,
            is_in_string: false,
            is_escaped: false,
            value_len: 0,
        }
    }

    fn scan(&mut self, byte: u8) {
        self.value_len += 1;
        match byte {
            _ if self.is_escaped => self.is_escaped = false,
            b'"' => self.is_in_string = !self.is_in_string,
            _ if self.is_in_string => self.is_escaped = byte == b'\\',
            b'{' | b'[' => self.depth += 1,
            b'}' | b']' => self.depth = self.depth.saturating_sub(1),
            b',' if self.depth <= RECORDS_DEPTH => self.value_len = 0,
            _ => {}
        }
    }
}

impl<R: Read> Read for Bounded<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.source.read(buffer)?;
        for &byte in &buffer[..len] {
            self.scan(byte);
        }
        limits::RECORD
            .check(self.value_len)
            .map_err(io::Error::other)?;
        Ok(len)
    }
}
