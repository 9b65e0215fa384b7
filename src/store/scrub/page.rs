//! One page of a B-tree, as <https://sqlite.org/fileformat2.html#b_tree_pages> lays it out: a header,
//! the offset of each cell, a gap, and the cells.

use std::ops::Range;

const INTERIOR_OF_INDEX: u8 = 0x02;
const INTERIOR_OF_TABLE: u8 = 0x05;
const LEAF_OF_INDEX: u8 = 0x0a;
const LEAF_OF_TABLE: u8 = 0x0d;

pub struct Page {
    bytes: Vec<u8>,
    cell_offsets: Vec<usize>,
    gap: Range<usize>,
}

/// What a table's rows are in the order of: the row id, or the first column if it has no row ids.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Key {
    Number(i64),
    Text(Vec<u8>),
    Highest,
}

/// A page, and the highest key that it or the pages below it may hold.
#[derive(Clone)]
pub struct Branch {
    pub page: u32,
    pub max_key: Key,
}

impl Page {
    /// Returns nothing for a page of another kind, or for one whose header is at odds with its cells.
    pub fn parse(bytes: Vec<u8>) -> Option<Self> {
        let header_len = match *bytes.first()? {
            INTERIOR_OF_INDEX | INTERIOR_OF_TABLE => 12,
            LEAF_OF_INDEX | LEAF_OF_TABLE => 8,
            _ => return None,
        };
        let cell_count = read_u16(&bytes, 3)?;
        let gap = header_len + 2 * cell_count..read_u16(&bytes, 5)?;
        bytes.get(gap.clone())?;
        let cell_offsets = (0..cell_count).map(|cell| {
            let offset = read_u16(&bytes, header_len + 2 * cell)?;
            (offset >= gap.end).then_some(offset)
        });
        Some(Self {
            cell_offsets: cell_offsets.collect::<Option<_>>()?,
            bytes,
            gap,
        })
    }

    /// The pages just below this one, in order. `max_key` is this page's own.
    pub fn children(&self, max_key: Key) -> Vec<Branch> {
        let read_key = match self.bytes[0] {
            INTERIOR_OF_TABLE => read_row_id,
            INTERIOR_OF_INDEX => read_first_column,
            _ => return Vec::new(),
        };
        let child = |&offset: &usize| {
            Some(Branch {
                page: read_u32(&self.bytes, offset)?,
                max_key: read_key(&self.bytes[offset + 4..])?,
            })
        };
        let last = read_u32(&self.bytes, 8).map(|page| Branch { page, max_key });
        let children = self.cell_offsets.iter().filter_map(child);
        children.chain(last).collect()
    }

    /// Whether the gap may hold part of a row. Many gaps begin with the offsets of cells that have
    /// gone, which are not worth a write.
    pub fn has_stale_bytes(&self) -> bool {
        let is_offset = |pair: &&[u8]| read_u16(pair, 0).is_some_and(|at| at < self.bytes.len());
        let pairs = self.bytes[self.gap.clone()].chunks(2);
        let mut rest = pairs.skip_while(|pair| *pair != [0, 0] && is_offset(pair));
        self.bytes[0] != INTERIOR_OF_TABLE && rest.any(|pair| pair.iter().any(|&byte| byte != 0))
    }

    /// The page with zeros in its gap.
    pub fn scrubbed(mut self) -> Vec<u8> {
        self.bytes[self.gap].fill(0);
        self.bytes
    }
}

fn read_row_id(cell: &[u8]) -> Option<Key> {
    let (row_id, _) = split_varint(cell)?;
    Some(Key::Number(row_id))
}

/// A cell has its length and then a record, whose header has its own length and each column's type.
fn read_first_column(cell: &[u8]) -> Option<Key> {
    let (_, record) = split_varint(cell)?;
    let (header_len, types) = split_varint(record)?;
    let (serial_type, _) = split_varint(types)?;
    let values = record.get(usize::try_from(header_len).ok()?..)?;
    // The ids of turns are positive.
    let number = |len: usize| {
        let bytes = values.get(..len)?.iter();
        Some(Key::Number(
            bytes.fold(0, |high, &low| high << 8 | i64::from(low)),
        ))
    };
    match usize::try_from(serial_type).ok()? {
        len @ 1..=4 => number(len),
        5 => number(6),
        9 => Some(Key::Number(1)),
        text @ 13.. => Some(Key::Text(values.get(..(text - 13) / 2)?.to_vec())),
        _ => None,
    }
}

/// A number of seven bits to a byte, and what follows it. None of ours needs a ninth byte.
fn split_varint(bytes: &[u8]) -> Option<(i64, &[u8])> {
    let last = bytes.iter().take(8).position(|byte| byte & 0x80 == 0)?;
    let (digits, rest) = bytes.split_at(last + 1);
    let digits = digits.iter().map(|byte| i64::from(byte & 0x7f));
    Some((digits.fold(0, |high, low| high << 7 | low), rest))
}

fn read_u16(bytes: &[u8], offset: usize) -> Option<usize> {
    Some(u16::from_be_bytes(*bytes.get(offset..)?.first_chunk()?).into())
}

fn read_u32(bytes: &[u8], offset: usize) -> Option<u32> {
    Some(u32::from_be_bytes(*bytes.get(offset..)?.first_chunk()?))
}
