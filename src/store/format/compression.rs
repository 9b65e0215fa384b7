//! Zstandard, for questions, the pieces of logs and the texts of the search index.
//!
//! Earlier formats kept these as plain UTF-8, which can never begin with Zstandard's magic number.
//! So a value says by itself whether it is compressed, and a store can hold both kinds.

use std::borrow::Cow;
use std::io;

use zstd::bulk::{Compressor, Decompressor};
use zstd::zstd_safe::{self, MAGICNUMBER};

use crate::limits;

/// The keys and words that most turns have, which would otherwise be a third of a short one. It is
/// part of the stored format: a value that refers to it is lost if one byte of it changes.
const COMMON_TEXT: &[u8] = include_bytes!("dictionary.txt");

/// A short value gains from a dictionary and a thorough search, and neither takes long.
const MAX_SHORT_BYTES: usize = 32 << 10;
const SHORT_LEVEL: i32 = 6;
/// The fastest of the ordinary levels. On tables it compresses as well as the default does.
const LONG_LEVEL: i32 = 1;

pub fn compress(bytes: &[u8]) -> io::Result<Vec<u8>> {
    if bytes.len() <= MAX_SHORT_BYTES {
        compress_with(bytes, COMMON_TEXT)
    } else {
        compress_with(bytes, &[])
    }
}

/// A value that does not refer to the dictionary is read the same with it.
pub fn decompress(stored: &[u8]) -> io::Result<Cow<'_, [u8]>> {
    decompress_with(stored, COMMON_TEXT)
}

/// Compresses `bytes`, and refers to `dictionary` for what they repeat of it.
pub fn compress_with(bytes: &[u8], dictionary: &[u8]) -> io::Result<Vec<u8>> {
    let level = if bytes.len() <= MAX_SHORT_BYTES {
        SHORT_LEVEL
    } else {
        LONG_LEVEL
    };
    let mut compressor = Compressor::with_dictionary(level, dictionary)?;
    compressor.include_checksum(true)?;
    let mut compressed = compressor.compress(bytes)?;
    compressed.shrink_to_fit();
    Ok(compressed)
}

pub fn decompress_with<'a>(stored: &'a [u8], dictionary: &[u8]) -> io::Result<Cow<'a, [u8]>> {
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
