//! A turn as text, printed while it arrives. What is printed cannot be taken back, so only what has
//! settled is printed.

pub mod result;

use std::collections::HashMap;
use std::io::{self, IsTerminal};
use std::sync::Arc;

use itertools::Itertools;

use super::console::{self, note};
use crate::artifact::{Block, ComparisonView, Passage, Turn};
use crate::conversation::{Kind, State};
use crate::text::{self, IndentedJson};

/// How much of a growing text is printed as it comes, which is about a megabyte. The rest waits for
/// the text's end, so that it is never copied.
const MAX_LIVE_PASSAGES: usize = 256;
const MAX_STEP_WIDTH: usize = 200;

#[derive(Default)]
pub struct Printer {
    prints_answer: bool,
    is_terminal: bool,
    /// How many steps of each title have been printed. A step can go, or join the list in its middle,
    /// when the agent's next words show what its last ones were.
    printed_steps: HashMap<String, usize>,
    printed_blocks: Vec<Block>,
    /// What has been printed of the prose that follows `printed_blocks`.
    printed_prose: String,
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

    /// A printer of the turn's steps alone, which go to stderr.
    pub fn progress_only() -> Self {
        Self::default()
    }

    /// Prints what has settled since the last reading of the turn.
    pub fn update(&mut self, turn: &Turn) -> anyhow::Result<()> {
        let blocks = turn.shown_blocks().filter(|block| !lacks_table(block));
        let blocks = blocks.collect_vec();
        self.drop_opening_words(&blocks, turn)?;
        self.print_new_steps(turn);
        if !self.prints_answer || !self.is_start_of(&blocks) {
            return Ok(());
        }
        let Some((last, settled)) = blocks.split_last() else {
            return Ok(());
        };
        for block in settled.iter().skip(self.printed_blocks.len()) {
            self.print_block(block, turn)?;
        }
        if let Block::Prose(passages) = last
            && self.printed_blocks.len() == settled.len()
        {
            let prose = live_prose(passages);
            self.print_prose(settled_prose(prose.trim_start(), self.is_terminal))?;
        }
        Ok(())
    }

    /// Prints the rest of a turn that has ended.
    pub fn finish(mut self, turn: &Turn) -> anyhow::Result<()> {
        if !self.prints_answer {
            return Ok(());
        }
        self.print_remaining_blocks(turn)?;
        self.note_new_names(turn);
        if !turn.follow_ups.is_empty() {
            console::print_text("\nYou could ask next:\n")?;
            for question in &turn.follow_ups {
                console::print_text(&format!("  {}\n", text::line(question)))?;
            }
        }
        Ok(())
    }

    /// A tool's table takes the answer's name for it once the answer repeats it.
    fn note_new_names(&self, turn: &Turn) {
        let printed = self.printed_blocks.iter().filter_map(|block| match block {
            Block::Result(result) if result.table.is_some() => Some(result),
            _ => None,
        });
        let saved = turn.results().filter(|result| result.table.is_some());
        for (printed, saved) in printed.zip(saved) {
            if printed.name != saved.name {
                let names = format!("{} is saved as {}", printed.name, saved.name);
                note(&format!("The table {}.", text::line(&names)));
            }
        }
    }

    fn print_new_steps(&mut self, turn: &Turn) {
        let mut steps = &turn.steps[..];
        // A lone word may turn out to be the first token of the answer.
        if let [earlier @ .., last] = steps
            && turn.state.is_running()
            && !last.title.contains(' ')
        {
            steps = earlier;
        }
        let mut counts: HashMap<&str, usize> = HashMap::new();
        for step in steps {
            let count = counts.entry(&step.title).or_default();
            *count += 1;
            if self.printed_steps.get(&step.title) >= Some(&*count) {
                continue;
            }
            self.printed_steps.insert(step.title.clone(), *count);
            if self.is_mid_line && self.is_terminal && io::stderr().is_terminal() {
                // The step would otherwise run on in the prose's line.
                note("");
                self.is_mid_line = false;
            }
            note(&format!("· {}", text::clip(&step.title, MAX_STEP_WIDTH)));
        }
    }

    /// A model often says what it is about to do before it answers, and the final answer leaves
    /// those words out. If they have been printed, they stay, and the answer goes on after them.
    fn drop_opening_words(&mut self, blocks: &[&Block], turn: &Turn) -> anyhow::Result<()> {
        if self.printed_prose.is_empty() || self.is_start_of(blocks) {
            return Ok(());
        }
        let printed = self.printed_prose.trim_end();
        if let Some(Block::Prose(passages)) = blocks.get(self.printed_blocks.len())
            && let Some(start) = overlap(printed, live_prose(passages).trim_start())
        {
            self.printed_prose.drain(..start);
        } else if let Some(step) = turn.steps.iter().rfind(|step| step.begins_with(printed)) {
            *self.printed_steps.entry(step.title.clone()).or_default() += 1;
            self.printed_prose.clear();
            self.end_line()?;
            console::print_text("\n")?;
        }
        Ok(())
    }

    fn print_remaining_blocks(&mut self, turn: &Turn) -> anyhow::Result<()> {
        let mut blocks = turn.shown_blocks().collect_vec();
        blocks.sort_by_key(|block| lacks_table(block));
        self.drop_opening_words(&blocks, turn)?;
        if !self.is_start_of(&blocks) {
            self.end_line()?;
            console::print_text("\n(The agent revised its answer. This is the final one.)\n\n")?;
            self.printed_blocks.clear();
            self.printed_prose.clear();
        }
        for block in blocks.into_iter().skip(self.printed_blocks.len()) {
            self.print_block(block, turn)?;
        }
        Ok(())
    }

    /// Whether what has been printed is the start of `blocks`. An agent may replace an artifact at
    /// any time.
    fn is_start_of(&self, blocks: &[&Block]) -> bool {
        let Some((settled, rest)) = blocks.split_at_checked(self.printed_blocks.len()) else {
            return false;
        };
        let mut pairs = self.printed_blocks.iter().zip(settled);
        if !pairs.all(|(printed, block)| prints_alike(printed, block)) {
            return false;
        }
        if self.printed_prose.is_empty() {
            return true;
        }
        let Some(Block::Prose(passages)) = rest.first() else {
            return false;
        };
        let prose = live_prose(passages);
        prose
            .trim_start()
            .starts_with(self.printed_prose.trim_end())
    }

    /// The empty line that goes before the start of every block but the first.
    fn gap(&self) -> &'static str {
        if self.printed_blocks.is_empty() || !self.printed_prose.is_empty() {
            ""
        } else {
            "\n"
        }
    }

    fn print_block(&mut self, block: &Block, turn: &Turn) -> anyhow::Result<()> {
        let gap = self.gap();
        match block {
            Block::Prose(passages) => self.print_whole_prose(passages)?,
            Block::Data(json) => {
                console::print_safe(|out| writeln!(out, "{gap}{}", IndentedJson(json.text())))?;
            }
            Block::File(file) => {
                console::print_text(&format!("{gap}File: {}\n", text::line(&file.caption())))?;
            }
            Block::Result(result) if result.comparison_view().is_some() => {
                if result.comparison_view() == Some(ComparisonView::Changes)
                    && let Some(summary) = turn.comparison()
                {
                    console::print_safe(|out| {
                        write!(out, "{gap}")?;
                        result::write_comparison(&summary, result, self.is_terminal, out)
                    })?;
                }
            }
            Block::Result(result) => console::print(|out| {
                write!(out, "{gap}")?;
                result::write(result, self.is_terminal, out)?;
                // The SQL of a local query is the question itself. A fetch that got no rows has
                // only its SQL to show.
                if let Some(sql) = &result.sql
                    && (turn.question.kind == Kind::Ask || result.table.is_none())
                    && !turn.prose().any(|prose| prose.contains(sql.trim()))
                {
                    writeln!(out, "\n{}", text::block(sql.trim()))?;
                }
                Ok(())
            })?,
        }
        self.printed_prose.clear();
        self.printed_blocks.push(block.clone());
        Ok(())
    }

    fn print_whole_prose(&mut self, passages: &[Passage]) -> anyhow::Result<()> {
        let mut pieces = Passage::trimmed(passages);
        self.print_prose(&pieces.by_ref().take(MAX_LIVE_PASSAGES).join(""))?;
        for piece in pieces {
            console::print_text(piece)?;
            self.is_mid_line = true;
        }
        self.end_line()
    }

    /// Prints what `so_far` adds to the prose that has been printed.
    fn print_prose(&mut self, so_far: &str) -> anyhow::Result<()> {
        // A line break that has been printed may since have been taken back.
        let added = so_far
            .strip_prefix(&self.printed_prose)
            .or_else(|| so_far.strip_prefix(self.printed_prose.trim_end()))
            .unwrap_or_default();
        if added.is_empty() {
            return Ok(());
        }
        console::print_text(&format!("{}{added}", self.gap()))?;
        so_far.clone_into(&mut self.printed_prose);
        self.is_mid_line = !added.ends_with('\n');
        Ok(())
    }

    fn end_line(&mut self) -> anyhow::Result<()> {
        if self.is_mid_line {
            console::print_text("\n")?;
            self.is_mid_line = false;
        }
        Ok(())
    }
}

/// Prints a turn from the store: its question, its answer, and how it ended if not well.
pub fn saved(turn: &Turn, byline: &str) -> anyhow::Result<()> {
    let mut question = turn.question.typed();
    for attachment in &turn.question.attachments {
        question += &format!("\nAttached: {}", attachment.name());
    }
    console::print_text(&format!(
        "\n{byline}\n> {}\n\n",
        question.replace('\n', "\n> ")
    ))?;
    Printer::new().print_remaining_blocks(turn)?;
    match &turn.failure {
        Some(failure) => console::print_text(&format!("[{}] {failure}\n", turn.state)),
        None if turn.state == State::Completed => Ok(()),
        None => console::print_text(&format!("[{}]\n", turn.state)),
    }
}

/// A result that lacks its table is printed last, since the table may yet come.
fn lacks_table(block: &Block) -> bool {
    matches!(block, Block::Result(result) if result.table.is_none())
}

fn prints_alike(printed: &Block, block: &Block) -> bool {
    match (printed, block) {
        (Block::Prose(old), Block::Prose(new)) => {
            let bytes = |passages| Passage::trimmed(passages).flat_map(str::bytes);
            let has_lost_opening = || live_prose(old).trim_end().ends_with(live_prose(new).trim());
            old == new || bytes(old).eq(bytes(new)) || (old.len() == 1 && has_lost_opening())
        }
        (Block::Result(old), Block::Result(new)) => {
            let has_same_table = match (&old.table, &new.table) {
                (Some(old), Some(new)) => Arc::ptr_eq(old, new) || old.same_values(new),
                _ => true,
            };
            // SQL that is found later in the prose is printed with the prose.
            (old.sql == new.sql || old.sql.is_none()) && has_same_table
        }
        (Block::File(old), Block::File(new)) => old.caption() == new.caption(),
        (Block::Data(old), Block::Data(new)) => old == new,
        _ => false,
    }
}

/// Where in `printed` the text of `answer` begins, if `answer` goes on from the end of `printed`.
fn overlap(printed: &str, answer: &str) -> Option<usize> {
    /// A shorter overlap could be chance.
    const MIN_OVERLAP: usize = 8;

    let first_word = answer.split_whitespace().next()?;
    let mut starts = printed.match_indices(first_word).map(|(start, _)| start);
    starts.find(|&start| {
        printed.len() - start >= MIN_OVERLAP && answer.starts_with(&printed[start..])
    })
}

fn live_prose(passages: &[Passage]) -> String {
    Passage::join(&passages[..passages.len().min(MAX_LIVE_PASSAGES)])
}

/// Growing prose, up to where a table or a fenced block may begin. A pipe gets only whole lines.
fn settled_prose(prose: &str, is_terminal: bool) -> &str {
    let mut end = 0;
    for line in prose.split_inclusive('\n') {
        let may_be_markup = line.contains('|') || line.trim_start().starts_with(['`', '~']);
        if may_be_markup || !(is_terminal || line.ends_with('\n')) {
            break;
        }
        end += line.len();
    }
    // Of the white space at the end, only one line break is sure to stay.
    let words = prose[..end].trim_end();
    if !words.is_empty() && prose[words.len()..end].starts_with('\n') {
        &prose[..=words.len()]
    } else {
        words
    }
}
