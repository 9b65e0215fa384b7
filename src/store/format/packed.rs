//! A turn's records as the store keeps them: one stream of bytes, cut into compressed pieces.
//!
//! Each record in the stream is a line with two lengths, and then a head and a body of those
//! lengths. The head is the record's JSON. The body is an event's text or a loaded file's bytes,
//! which are left out of the head so that they are never escaped. Other records have no body.
//!
//! ```text
//! 40 17
//! {"event":{"dialect":"google","text":""}}{"task":{"id":1}}
//! ```
//!
//! Format 1 had a line of JSON for each record instead. Such a line never begins with a digit, so
//! the two can follow each other.

use std::io::{self, BufRead, Cursor, Read, Write};
use std::sync::Arc;
use std::{iter, mem, vec};

use super::compression;
use super::record::{KnownRecord, StoredRecord};
use crate::a2a::Json;
use crate::conversation::{Failure, Fault, TurnRecord};
use crate::{limits, threads};

/// How much of the stream goes into a piece. Larger pieces compress little better, and deleting
/// one needs that much room in the journal.
pub const PIECE_BYTES: usize = 256 << 10;
/// So many pieces of a long record are decompressed side by side.
const READ_AHEAD_PIECES: usize = 16;

/// Records that are unpacked one at a time as they are read, so that a large turn is never in
/// memory twice. If they are damaged, the last one read is a failure that says so.
#[derive(Clone, Debug, Default)]
pub(crate) struct PackedRecords {
    pub(in crate::store) pieces: Vec<Vec<u8>>,
    /// What kept the store from reading the rest of the turn.
    pub(in crate::store) damage: Option<String>,
}

impl PackedRecords {
    pub fn pack(records: impl IntoIterator<Item = TurnRecord>) -> io::Result<Self> {
        let mut packer = Packer::default();
        for record in records {
            packer.push(record.into())?;
        }
        packer.finish()
    }

    /// How many bytes they take as they are.
    pub fn packed_len(&self) -> usize {
        self.pieces.iter().map(Vec::len).sum()
    }

    pub fn append(&mut self, later: Self) {
        self.pieces.extend(later.pieces);
    }
}

#[derive(Default)]
pub struct Packer {
    packed: PackedRecords,
    /// The end of the stream, which is not yet a whole piece.
    tail: Vec<u8>,
    packed_len: usize,
}

impl Packer {
    pub fn push(&mut self, mut record: StoredRecord) -> io::Result<()> {
        match &mut record {
            StoredRecord::Known(KnownRecord::Event { text, .. }) => {
                let body = mem::take(text);
                self.write_record(&record, body.as_bytes())
            }
            StoredRecord::Known(KnownRecord::File { bytes, .. }) => {
                let body = mem::take(bytes);
                self.write_record(&record, &body)
            }
            _ => self.write_record(&record, &[]),
        }
    }

    /// How many bytes the whole pieces so far take.
    pub fn packed_len(&self) -> usize {
        self.packed_len
    }

    pub fn finish(mut self) -> io::Result<PackedRecords> {
        self.flush()?;
        Ok(self.packed)
    }

    fn write_record(&mut self, head: &StoredRecord, body: &[u8]) -> io::Result<()> {
        let head = serde_json::to_vec(head)?;
        writeln!(self, "{} {}", head.len(), body.len())?;
        self.write_all(&head)?;
        self.write_all(body)
    }
}

impl Write for Packer {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let taken = bytes.len().min(PIECE_BYTES - self.tail.len());
        self.tail.extend_from_slice(&bytes[..taken]);
        if self.tail.len() == PIECE_BYTES {
            self.flush()?;
        }
        Ok(taken)
    }

    /// Ends the current piece.
    fn flush(&mut self) -> io::Result<()> {
        if !self.tail.is_empty() {
            let piece = compression::compress(&self.tail)?;
            self.packed_len += piece.len();
            self.packed.pieces.push(piece);
            self.tail.clear();
        }
        Ok(())
    }
}

impl IntoIterator for PackedRecords {
    type Item = TurnRecord;
    type IntoIter = Unpacker;

    fn into_iter(self) -> Unpacker {
        Unpacker {
            stream: Stream {
                pieces: self.pieces.into_iter(),
                ..Stream::default()
            },
            damage: self.damage,
        }
    }
}

pub(crate) struct Unpacker {
    stream: Stream,
    damage: Option<String>,
}

impl Iterator for Unpacker {
    type Item = TurnRecord;

    fn next(&mut self) -> Option<TurnRecord> {
        let cause = match read_record(&mut self.stream) {
            Ok(Some(record)) => return Some(record.into()),
            Ok(None) => self.damage.take()?,
            Err(error) => {
                self.stream = Stream::default();
                self.damage.take().unwrap_or_else(|| error.to_string())
            }
        };
        Some(TurnRecord::Failure(Failure::new(
            Fault::Other,
            format!("This turn cannot be read from the store: {cause}."),
            "What could be read of it is shown, and the other turns are not affected.",
        )))
    }
}

fn read_record(stream: &mut Stream) -> io::Result<Option<StoredRecord>> {
    let mut line = String::new();
    if stream.read_line(&mut line)? == 0 {
        return Ok(None);
    }
    if !line.starts_with(|first: char| first.is_ascii_digit()) {
        return Ok(Some(StoredRecord::parse(&line)?));
    }
    let (head_len, body_len) = line.split_once(' ').unwrap_or_default();
    let mut record = StoredRecord::parse(&read_text(stream, parse_len(head_len)?)?)?;
    let body_len = parse_len(body_len)?;
    match &mut record {
        _ if body_len == 0 => {}
        StoredRecord::Known(KnownRecord::Event { text, .. }) => {
            *text = Arc::new(read_text(stream, body_len)?);
        }
        StoredRecord::Known(KnownRecord::File { bytes, .. }) => {
            *bytes = iter::repeat_n(0, body_len).collect();
            stream.read_exact(Arc::make_mut(bytes))?;
        }
        StoredRecord::Unknown(head) => *head = with_event_text(head, read_text(stream, body_len)?)?,
        StoredRecord::Known(_) => return Err(unexpected_body()),
    }
    Ok(Some(record))
}

fn parse_len(digits: &str) -> io::Result<usize> {
    let len = digits.trim_end().parse().map_err(io::Error::other)?;
    limits::RECORD.check(len).map_err(io::Error::other)?;
    Ok(len)
}

fn read_text(stream: &mut Stream, len: usize) -> io::Result<String> {
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(len)?;
    if stream.take(len as u64).read_to_end(&mut bytes)? < len {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }
    String::from_utf8(bytes).map_err(io::Error::other)
}

/// Puts the text back into an event of a dialect that this version does not know.
fn with_event_text(head: &Json, text: String) -> io::Result<Json> {
    let mut record = head.value();
    *record
        .pointer_mut("/event/text")
        .ok_or_else(unexpected_body)? = text.into();
    Ok(record.into())
}

fn unexpected_body() -> io::Error {
    io::Error::other("a record has a body that does not belong to it")
}

/// The pieces as the one stream that they were cut from.
#[derive(Default)]
struct Stream {
    pieces: vec::IntoIter<Vec<u8>>,
    decompressed: vec::IntoIter<io::Result<Vec<u8>>>,
    current: Cursor<Vec<u8>>,
}

impl Stream {
    fn next_piece(&mut self) -> Option<io::Result<Vec<u8>>> {
        if self.decompressed.len() == 0 {
            self.read_ahead();
        }
        self.decompressed.next()
    }

    /// Decompresses the next few pieces if they are whole, or else just one. A shorter piece is not
    /// worth a thread, and one of format 1 can be of any length.
    fn read_ahead(&mut self) {
        let is_whole = |piece: &&Vec<u8>| {
            compression::decompressed_len(piece).is_ok_and(|len| len == PIECE_BYTES)
        };
        let next_few = self.pieces.as_slice().iter().take(READ_AHEAD_PIECES);
        let count = next_few.take_while(is_whole).count().max(1);
        let decompressed = threads::share(
            count.min(threads::READING_THREADS),
            self.pieces.by_ref().take(count),
            |piece| Ok(compression::decompress(&piece)?.into_owned()),
        );
        self.decompressed = decompressed.into_iter();
    }
}

impl BufRead for Stream {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        while self.current.fill_buf()?.is_empty()
            && let Some(piece) = self.next_piece()
        {
            self.current = Cursor::new(piece?);
        }
        self.current.fill_buf()
    }

    fn consume(&mut self, amount: usize) {
        self.current.consume(amount);
    }
}

impl Read for Stream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.fill_buf()?;
        self.current.read(buffer)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Pieces that each repeat a byte of their own. One in the middle is short.
    fn pieces() -> Vec<Vec<u8>> {
        let len = |byte| if byte == 20 { 100 } else { PIECE_BYTES };
        (0..40).map(|byte| vec![byte; len(byte)]).collect()
    }

    fn compressed_pieces() -> Vec<Vec<u8>> {
        let compress = |piece: &Vec<u8>| compression::compress(piece).unwrap();
        pieces().iter().map(compress).collect()
    }

    fn read_all(pieces: Vec<Vec<u8>>) -> (Vec<u8>, io::Result<usize>) {
        let mut stream = Stream {
            pieces: pieces.into_iter(),
            ..Stream::default()
        };
        let mut bytes = Vec::new();
        let outcome = stream.read_to_end(&mut bytes);
        (bytes, outcome)
    }

    #[test]
    fn pieces_that_are_read_ahead_keep_their_order() {
        let (bytes, outcome) = read_all(compressed_pieces());
        assert!(outcome.is_ok());
        assert!(bytes == pieces().concat());
    }

    #[test]
    fn a_damaged_piece_loses_nothing_before_it() {
        let mut stored = compressed_pieces();
        *stored[5].last_mut().unwrap() ^= 1;
        let (bytes, outcome) = read_all(stored);
        assert!(outcome.is_err());
        assert!(bytes == pieces()[..5].concat());
    }
}
