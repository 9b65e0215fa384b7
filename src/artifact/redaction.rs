//! Telling the user that a secret was taken out of an answer.

use std::sync::Arc;

use super::{Block, Passage, Turn};
use crate::net::SECRET_PLACEHOLDER;
use crate::table::Table;

/// Adds a note to the answer, and one to each changed table, since a table can be printed alone.
pub(super) fn add_notes(turn: &mut Turn) {
    let note = format!(
        "The agent sent back one of your secrets, so askgrid replaced it with {SECRET_PLACEHOLDER}."
    );
    for block in &mut turn.blocks {
        if let Block::Result(result) = block
            && result.table.as_deref().is_some_and(has_placeholder)
            && let Some(table) = &mut Arc::make_mut(result).table
        {
            Arc::make_mut(table).notes.push(note.clone());
        }
    }
    let quoted = Passage::split(&format!("> {note}"));
    turn.blocks.push(Block::Prose(quoted.into()));
}

fn has_placeholder(table: &Table) -> bool {
    let mut cells = table.columns().iter().flat_map(|column| column.cells());
    cells.any(|cell| cell.text().contains(SECRET_PLACEHOLDER))
}
