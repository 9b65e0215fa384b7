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

/// A page, and the highest row id that it or the pages below it may hold.
#[derive(Clone, Copy)]
pub struct Branch {
    pub page: u32,
    pub max_row: i64,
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

    /// The pages just below this one, in order. `max_row` is this page's own.
    pub fn children(&self, max_row: i64) -> Vec<Branch> {
        let kind = self.bytes[0];
        if kind == LEAF_OF_INDEX || kind == LEAF_OF_TABLE {
            return Vec::new();
        }
        let child = |&offset: &usize| {
            let page = read_u32(&self.bytes, offset)?;
            let max_row = match kind {
                INTERIOR_OF_TABLE => read_varint(&self.bytes[offset + 4..]),
                _ => max_row,
            };
            Some(Branch { page, max_row })
        };
        let last = read_u32(&self.bytes, 8).map(|page| Branch { page, max_row });
        let children = self.cell_offsets.iter().filter_map(child);
        children.chain(last).collect()
    }

    /// The page with zeros in its gap, unless it has them already or holds nothing but row ids.
    pub fn scrubbed(mut self) -> Option<Vec<u8>> {
        let is_clean = self.bytes[self.gap.clone()].iter().all(|&byte| byte == 0);
        if is_clean || self.bytes[0] == INTERIOR_OF_TABLE {
            return None;
        }
        self.bytes[self.gap].fill(0);
        Some(self.bytes)
    }
}

fn read_u16(bytes: &[u8], offset: usize) -> Option<usize> {
    Some(u16::from_be_bytes(*bytes.get(offset..)?.first_chunk()?).into())
}

fn read_u32(bytes: &[u8], offset: usize) -> Option<u32> {
    Some(u32::from_be_bytes(*bytes.get(offset..)?.first_chunk()?))
}

/// Seven bits to a byte, the highest first. No row id of ours needs the ninth byte, which differs.
fn read_varint(bytes: &[u8]) -> i64 {
    let mut value = 0;
    for byte in bytes.iter().take(8) {
        value = value << 7 | i64::from(byte & 0x7f);
        if byte & 0x80 == 0 {
            break;
        }
    }
    value
}
