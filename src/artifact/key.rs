//! The key by which a result, a file or a data part is known again when its turn is read anew.
//!
//! A key comes only from the agent's own bytes and ids. It does not depend on an artifact's
//! position or name, which both change when a better reader finds one more table in the turn.

use std::collections::HashSet;
use std::fmt;
use std::sync::Arc;

use super::{Block, QueryResult, Turn};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct ArtifactKey(u32);

impl ArtifactKey {
    /// CRC-32 is the same in every release, which the standard library's hash need not be.
    fn of(kind: &str, bytes: &[u8]) -> Self {
        let mut crc = flate2::Crc::new();
        crc.update(kind.as_bytes());
        crc.update(bytes);
        Self(crc.sum())
    }

    /// The key of the table that begins at `offset` in one part of a message or an artifact.
    pub(super) fn of_table(output_id: &str, part: usize, offset: usize) -> Self {
        Self::of("table", format!("{output_id}/{part}/{offset}").as_bytes())
    }

    /// The key of one of a comparison's tables.
    pub(super) fn of_comparison(view: &str) -> Self {
        Self::of("comparison", view.as_bytes())
    }

    fn of_block(block: &Block) -> Option<Self> {
        Some(match block {
            Block::Prose(_) => return None,
            Block::File(file) => Self::of("file", file.name.as_bytes()),
            Block::Data(json) => Self::of("data", json.text().as_bytes()),
            Block::Result(result) => {
                let of_table = result.table.as_ref().and_then(|table| table.origin);
                match (of_table, &result.chart) {
                    (Some(origin), _) => Self(origin),
                    (None, Some(chart)) => Self::of("chart", chart.spec.text().as_bytes()),
                    (None, None) => Self::of("sql", result.sql.as_deref().unwrap_or("").as_bytes()),
                }
            }
        })
    }

    /// Reads a key as it is displayed.
    pub fn parse(text: &str) -> Option<Self> {
        u32::from_str_radix(text, 16).ok().map(Self)
    }

    /// The number that a table carries, since it lies below this room.
    pub(super) fn as_origin(self) -> u32 {
        self.0
    }
}

impl fmt::Display for ArtifactKey {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:08x}", self.0)
    }
}

impl Turn {
    /// The turn's results, files and data parts, in the order that they are shown.
    pub(crate) fn artifacts(&self) -> impl Iterator<Item = &Block> {
        self.shown_blocks()
            .filter(|block| !matches!(block, Block::Prose(_)))
    }

    /// A key for each of [`Self::artifacts`]. Where two would have the same, as two charts of one
    /// table do, the later one's is derived from it.
    pub(crate) fn artifact_keys(&self) -> Vec<ArtifactKey> {
        let mut taken = HashSet::new();
        let mut keys = Vec::new();
        for mut key in self.artifacts().filter_map(ArtifactKey::of_block) {
            while !taken.insert(key) {
                key = ArtifactKey::of("another", &key.0.to_le_bytes());
            }
            keys.push(key);
        }
        keys
    }

    /// The turn's results, each with its key.
    pub(crate) fn keyed_results(&self) -> impl Iterator<Item = (ArtifactKey, &Arc<QueryResult>)> {
        let artifacts = self.artifact_keys().into_iter().zip(self.artifacts());
        artifacts.filter_map(|(key, block)| match block {
            Block::Result(result) => Some((key, result)),
            _ => None,
        })
    }
}
