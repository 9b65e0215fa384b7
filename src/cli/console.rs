//! Stdout for results and stderr for everything else. Nothing that a terminal would act on gets
//! through to one.

use std::io::{self, BufWriter, IsTerminal, Write};

use anyhow::Context;
use itertools::Itertools;
use serde::Serialize;

use crate::text::{self, Align};

/// Whoever read stdout has gone, as `head` does.
#[derive(Debug, thiserror::Error)]
#[error("the pipe is closed")]
pub struct Closed;

/// Writes to stdout: exactly for a pipe or a file, and with controls made visible for a terminal.
pub fn print(fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> anyhow::Result<()> {
    if !io::stdout().is_terminal() {
        return print_safe(fill);
    }
    let mut bytes = Vec::new();
    fill(&mut bytes)?;
    print_text(&String::from_utf8_lossy(&bytes))
}

/// Writes to stdout what the caller has made safe for a terminal, without holding all of it.
pub fn print_safe(fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> anyhow::Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    match fill(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Err(Closed.into()),
        written => written.context("cannot write to stdout"),
    }
}

/// Prints text for people. It is made safe in a pipe too, since a pager or `tee` passes it on.
pub fn print_text(text: &str) -> anyhow::Result<()> {
    print_safe(|out| out.write_all(text::block(text).as_bytes()))
}

pub fn print_json(value: &impl Serialize) -> anyhow::Result<()> {
    print(|out| {
        serde_json::to_writer(&mut *out, value)?;
        writeln!(out)
    })
}

/// Prints rows with their columns lined up.
pub fn print_rows<const N: usize>(
    rows: impl IntoIterator<Item = [String; N]>,
) -> anyhow::Result<()> {
    let make_safe = |row: [String; N]| row.map(|cell| text::line(&cell).into_owned());
    let rows = rows.into_iter().map(make_safe).collect_vec();
    let mut widths = [0; N];
    for row in &rows {
        for (width, cell) in widths.iter_mut().zip(row) {
            *width = text::width(cell).max(*width);
        }
    }
    print(|out| {
        for row in &rows {
            let cells = row.iter().zip(widths);
            let mut fitted = cells.map(|(cell, width)| text::fit(cell, width, Align::Left));
            writeln!(out, "{}", fitted.join("  ").trim_end())?;
        }
        Ok(())
    })
}

/// Writes a line to stderr. If that is closed, there is nobody to tell.
pub fn note(text: &str) {
    let line = text::block(text) + "\n";
    let _ = io::stderr().write_all(line.as_bytes());
}
