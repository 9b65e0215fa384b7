//! A turn as text, printed while it arrives. What is printed cannot be taken back, so only what has settled is.

use std::io::{self, IsTerminal, Write};
use std::sync::Arc;

use itertools::Itertools;

use super::console::{self, note};
use crate::artifact::{Block, Passage, QueryResult, Turn};
use crate::conversation::{Kind, State};
use crate::table::{Cell, Column, Table};
use crate::text::{self, Align};

/// What a terminal gets of a table. A pipe gets all of it.
const MOST_ROWS: usize = 40;
const WIDEST_CELL: usize = 48;
/// How much of a growing text is printed as it comes: about a megabyte. The rest waits for its end, uncopied.
const LIVE_PASSAGES: usize = 256;

#[derive(Default)]
pub struct Printer {
    prints_answer: bool,
    is_terminal: bool,
    steps: usize,
    done: Vec<Block>,
    /// What is out of the prose that follows `done`.
    begun: String,
    is_mid_line: bool,
}

impl Printer {
    pub fn new() -> Self {
        Self {
            prints_answer: true,
            is_terminal: io::stdout().is_terminal(),
            ..Self::default()
        }
    }

    pub fn progress_only() -> Self {
        Self::default()
    }

    pub fn update(&mut self, turn: &Turn) -> anyhow::Result<()> {
        for step in turn.steps.iter().skip(self.steps) {
            let shares_line = self.is_terminal
                && io::stderr().is_terminal()
                && std::mem::take(&mut self.is_mid_line);
            note(&format!(
                "{}· {}",
                if shares_line { "\n" } else { "" },
                text::clip(&step.title, 200)
            ));
            self.steps += 1;
        }
        let blocks = turn
            .blocks
            .iter()
            .filter(|block| !lacks_table(block))
            .collect_vec();
        let Some((last, settled)) = blocks.split_last().filter(|_| self.prints_answer) else {
            return Ok(());
        };
        if !self.agrees_with(&blocks) {
            return Ok(());
        }
        settled
            .iter()
            .skip(self.done.len())
            .try_for_each(|block| self.block(block, turn))?;
        match last {
            Block::Prose(passages) if self.done.len() == settled.len() => self.prose(
                settled_prose(live_part(passages).trim_start(), self.is_terminal),
            ),
            _ => Ok(()),
        }
    }

    pub fn finish(mut self, turn: &Turn) -> anyhow::Result<()> {
        if !self.prints_answer {
            return Ok(());
        }
        self.rest(turn)?;
        if !turn.follow_ups.is_empty() {
            let questions = turn
                .follow_ups
                .iter()
                .map(|question| format!("  {}\n", text::line(question)))
                .join("");
            console::print_text(&format!("\nYou could ask next:\n{questions}"))?;
        }
        Ok(())
    }

    fn rest(&mut self, turn: &Turn) -> anyhow::Result<()> {
        let blocks = turn
            .blocks
            .iter()
            .sorted_by_key(|block| lacks_table(block))
            .collect_vec();
        if !self.agrees_with(&blocks) {
            self.end_line()?;
            console::print_text("\n(The agent revised its answer. This is the final one.)\n\n")?;
            (self.done, self.begun) = Default::default();
        }
        blocks
            .iter()
            .skip(self.done.len())
            .try_for_each(|block| self.block(block, turn))
    }

    /// Whether what is out so far is the start of `blocks`. An agent may replace an artifact at any time.
    fn agrees_with(&self, blocks: &[&Block]) -> bool {
        let goes_on = match blocks.get(self.done.len()) {
            _ if self.begun.is_empty() => self.done.len() <= blocks.len(),
            Some(Block::Prose(passages)) => live_part(passages)
                .trim_start()
                .starts_with(self.begun.trim_end()),
            _ => false,
        };
        goes_on
            && self
                .done
                .iter()
                .zip(blocks)
                .all(|(printed, block)| prints_alike(printed, block))
    }

    fn gap(&self) -> &'static str {
        if self.done.is_empty() || !self.begun.is_empty() {
            ""
        } else {
            "\n"
        }
    }

    fn prose(&mut self, so_far: &str) -> anyhow::Result<()> {
        // A line break that is out already may since have been taken back.
        let more = so_far
            .strip_prefix(&self.begun)
            .or_else(|| so_far.strip_prefix(self.begun.trim_end()));
        let Some(more) = more.filter(|more| !more.is_empty()) else {
            return Ok(());
        };
        console::print_text(&format!("{}{more}", self.gap()))?;
        so_far.clone_into(&mut self.begun);
        self.is_mid_line = !more.ends_with('\n');
        Ok(())
    }

    fn end_line(&mut self) -> anyhow::Result<()> {
        console::print_text(if std::mem::take(&mut self.is_mid_line) {
            "\n"
        } else {
            ""
        })
    }

    fn block(&mut self, block: &Block, turn: &Turn) -> anyhow::Result<()> {
        let gap = self.gap();
        match block {
            Block::Prose(passages) => {
                let mut pieces = Passage::trimmed(passages);
                self.prose(&pieces.by_ref().take(LIVE_PASSAGES).join(""))?;
                for piece in pieces {
                    console::print_text(piece)?;
                    self.is_mid_line = true;
                }
                self.end_line()?;
            }
            Block::Data(json) => console::print_text(&format!("{gap}{:#}\n", json.value()))?,
            Block::File(file) => {
                console::print_text(&format!("{gap}File: {}\n", text::line(&file.caption())))?
            }
            Block::Result(result) => console::print(|out| {
                write!(out, "{gap}")?;
                self.result(result, turn.question.kind == Kind::Ask, out)
            })?,
        }
        self.begun.clear();
        self.done.push(block.clone());
        Ok(())
    }

    fn result(&self, result: &QueryResult, with_sql: bool, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "{}", text::line(&result.caption()))?;
        if let Some(table) = &result.table {
            self.table(table, out)?;
            table
                .notes
                .iter()
                .try_for_each(|remark| writeln!(out, "{}", text::line(remark)))?;
        }
        match &result.sql {
            Some(sql) if with_sql => writeln!(out, "\n{}", text::block(sql.trim())),
            _ => Ok(()),
        }
    }

    fn table(&self, table: &Table, out: &mut dyn Write) -> io::Result<()> {
        let rows = if self.is_terminal {
            table.len().min(MOST_ROWS)
        } else {
            table.len()
        };
        let safe = |value: &str| {
            if self.is_terminal {
                text::clip(value, WIDEST_CELL)
            } else {
                text::line(value).into()
            }
        };
        let cell = |column: &Column, row| match column.cell(row) {
            cell if self.is_terminal || cell == Cell::Null => safe(&column.show(cell)),
            cell => safe(cell.text()),
        };
        let width = |column: &Column| {
            let widths = (0..rows).map(|row| text::width(&cell(column, row)));
            widths
                .fold(text::width(&safe(column.name())), usize::max)
                .min(WIDEST_CELL)
        };
        let columns = table
            .columns()
            .iter()
            .map(|column| (column, width(column)))
            .collect_vec();
        let mut line = |value: &dyn Fn(&Column, usize) -> String| {
            let mut cells = columns.iter().map(|&(column, width)| {
                let value = value(column, width);
                let gap = " ".repeat(width.saturating_sub(text::width(&value)));
                if column.align() == Align::Right {
                    gap + &value
                } else {
                    value + &gap
                }
            });
            writeln!(out, "{}", cells.join("  ").trim_end())
        };
        line(&|column, _| safe(column.name()))?;
        line(&|_, width| "-".repeat(width))?;
        (0..rows).try_for_each(|row| line(&|column, _| cell(column, row)))?;
        match table.len() - rows {
            0 => Ok(()),
            rest => writeln!(
                out,
                "… and {}; a pipe or a file gets them all",
                text::count(rest, "more row")
            ),
        }
    }
}

/// Prints a turn from the store: its question, its answer, and how it ended if not well.
pub fn saved(turn: &Turn) -> anyhow::Result<()> {
    let attached = turn
        .question
        .attachments
        .iter()
        .map(|attachment| format!("\nAttached: {}", attachment.name()));
    let question = turn.question.typed() + &attached.collect::<String>();
    console::print_text(&format!("\n> {}\n\n", question.replace('\n', "\n> ")))?;
    Printer::new().rest(turn)?;
    match &turn.failure {
        Some(failure) => console::print_text(&format!("[{}] {failure}\n", turn.state)),
        None if turn.state == State::Completed => Ok(()),
        None => console::print_text(&format!("[{}]\n", turn.state)),
    }
}

/// Such a result is printed last, since its table may yet come.
fn lacks_table(block: &Block) -> bool {
    matches!(block, Block::Result(result) if result.table.is_none())
}

fn prints_alike(printed: &Block, block: &Block) -> bool {
    match (printed, block) {
        (Block::Prose(old), Block::Prose(new)) => {
            let bytes = |passages| Passage::trimmed(passages).flat_map(str::bytes);
            old == new || bytes(old).eq(bytes(new))
        }
        (Block::Result(old), Block::Result(new)) => {
            let mut tables = old.table.iter().zip(&new.table);
            old.sql == new.sql
                && tables.all(|(old, new)| Arc::ptr_eq(old, new) || old.same_values(new))
        }
        (Block::File(old), Block::File(new)) => old.caption() == new.caption(),
        (Block::Data(old), Block::Data(new)) => old == new,
        _ => false,
    }
}

fn live_part(passages: &[Passage]) -> String {
    Passage::join(&passages[..passages.len().min(LIVE_PASSAGES)])
}

/// Growing prose up to where a table or a fenced block may begin. A pipe gets only whole lines.
fn settled_prose(prose: &str, is_terminal: bool) -> &str {
    let is_settled = |line: &&str| {
        !line.contains('|')
            && !line.trim_start().starts_with(['`', '~'])
            && (is_terminal || line.ends_with('\n'))
    };
    let settled = &prose[..prose
        .split_inclusive('\n')
        .take_while(is_settled)
        .map(str::len)
        .sum()];
    let words = settled.trim_end();
    if !words.is_empty() && settled[words.len()..].starts_with('\n') {
        &settled[..=words.len()]
    } else {
        words
    }
}
