//! Zstandard, for the pieces of logs and the texts of the search index.
//!
//! Format 1 kept both as plain UTF-8, which can never begin with Zstandard's magic number. So a
//! value says by itself whether it is compressed, and a store can hold both kinds.

use std::borrow::Cow;
use std::io;

use zstd::bulk::{Compressor, Decompressor};
use zstd::zstd_safe::{self, MAGICNUMBER};

use crate::limits;

/// The fastest of the ordinary levels. On tables it compresses as well as the default does.
const LEVEL: i32 = 1;

/// Compresses `bytes`, and refers to `dictionary` for what they repeat of it.
pub fn compress(bytes: &[u8], dictionary: &[u8]) -> io::Result<Vec<u8>> {
    let mut compressor = Compressor::with_dictionary(LEVEL, dictionary)?;
    compressor.include_checksum(true)?;
    let mut compressed = compressor.compress(bytes)?;
    compressed.shrink_to_fit();
    Ok(compressed)
}

pub fn decompress<'a>(stored: &'a [u8], dictionary: &[u8]) -> io::Result<Cow<'a, [u8]>> {
    if !is_compressed(stored) {
        return Ok(Cow::Borrowed(stored));
    }
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(decompressed_len(stored)?)?;
    Decompressor::with_dictionary(dictionary)?.decompress_to_buffer(stored, &mut bytes)?;
    Ok(Cow::Owned(bytes))
}

pub fn is_compressed(stored: &[u8]) -> bool {
    stored.starts_with(&MAGICNUMBER.to_le_bytes())
}

pub fn decompressed_len(stored: &[u8]) -> io::Result<usize> {
    if !is_compressed(stored) {
        return Ok(stored.len());
    }
    match zstd_safe::get_frame_content_size(stored) {
        Ok(Some(len)) if len <= limits::TURN.most() as u64 => Ok(len as usize),
        _ => Err(io::Error::other("a compressed piece has a wrong length")),
    }
}
