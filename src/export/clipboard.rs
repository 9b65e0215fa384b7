//! Tables and answers as text to paste somewhere else.

use std::io::{self, Write};

use itertools::Itertools;

use super::markdown::{literal, rounded_table};
use crate::artifact::{Block, Passage, QueryResult, Turn};
use crate::table::{Cell, Column, Table};
use crate::text;

/// A chat takes a few thousand characters, and nobody reads more there.
const MAX_CHAT_ROWS: usize = 50;
const MAX_CHAT_CELL_WIDTH: usize = 40;

/// A table with its columns lined up, in the fence that makes a chat show it in a fixed font.
pub(crate) fn for_chat(table: &Table) -> String {
    let rows = table.first_rows_and_total(MAX_CHAT_ROWS).collect_vec();
    // A chat knows only fences of three backticks, so none may stand inside.
    let safe = |content: &str| text::clip(content, MAX_CHAT_CELL_WIDTH).replace("```", "'''");
    let aligned = |column: &Column| {
        let cells = rows.iter().map(|&row| match column.cell(row) {
            Cell::Null => String::new(),
            _ => safe(&column.fitted(row, MAX_CHAT_CELL_WIDTH)),
        });
        let mut cells = [safe(column.name())].into_iter().chain(cells).collect_vec();
        let width = cells
            .iter()
            .map(|cell| text::width(cell))
            .max()
            .unwrap_or(0);
        cells.insert(1, "-".repeat(width));
        cells
            .iter()
            .map(|cell| text::fit(cell, width, column.align()))
            .collect_vec()
    };
    let columns = table.columns().iter().map(aligned).collect_vec();
    let line = |index: usize| {
        columns
            .iter()
            .map(|cells| &cells[index])
            .join("  ")
            .trim_end()
            .to_owned()
    };

    let mut lines = vec!["```".to_owned()];
    lines.extend((0..rows.len() + 2).map(line));
    if rows.len() < table.len() {
        lines.push(format!(
            "… and {}",
            text::count(table.len() - rows.len(), "more row")
        ));
    }
    for remark in table.remarks() {
        lines.push(text::line(&remark).replace("```", "'''"));
    }
    lines.push("```".to_owned());
    lines.join("\n")
}

pub(crate) fn as_markdown(table: &Table, out: &mut dyn Write) -> io::Result<()> {
    rounded_table(table, 0..table.len(), out)?;
    for remark in table.remarks() {
        writeln!(out, "\n{}", literal(&remark))?;
    }
    Ok(())
}

/// The question, the answer with its tables, and who said it when.
pub(crate) fn answer(turn: &Turn, byline: &str, figures: Option<String>) -> String {
    let mut parts = vec![format!("Q: {}", turn.question.typed())];
    for block in turn.answer_blocks() {
        match block {
            Block::Prose(passages) => parts.push(Passage::join(passages).trim().to_owned()),
            Block::Result(result) => parts.extend(table_of(result)),
            Block::File(_) | Block::Data(_) => {}
        }
    }
    parts.extend(turn.comparison().map(|summary| summary.lines().join("\n")));
    parts.extend(figures);
    parts.extend(
        turn.failure
            .iter()
            .map(|failure| format!("[{}] {}", turn.state, failure.message)),
    );
    parts.push(format!("— {byline}"));
    text::block(&parts.join("\n\n"))
}

fn table_of(result: &QueryResult) -> Option<String> {
    result.table.as_deref().map(for_chat)
}
