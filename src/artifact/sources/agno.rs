//! Agno, which tells of a tool's call in the metadata of a status and never sends its response.

use super::{Pieces, tools};

/// Reads an output that has no parts.
pub(super) fn read_notice(pieces: &mut Pieces<'_>) {
    if let Some(metadata) = pieces.entry.metadata {
        tools::read_json(metadata.text(), false, pieces);
    }
}
