//! Stdout for results and stderr for everything else. Nothing that a terminal would act on gets through to one.

use std::io::{self, BufWriter, IsTerminal, Write};

use anyhow::Context;
use itertools::Itertools;
use serde::Serialize;

use crate::text;

/// Whoever read stdout has gone, as `head` does.
#[derive(Debug, thiserror::Error)]
#[error("the pipe is closed")]
pub struct Closed;

/// Writes to stdout: exactly for a pipe or a file, and with controls made visible for a terminal.
pub fn print(fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> anyhow::Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    let written = if io::stdout().is_terminal() {
        let mut bytes = Vec::new();
        fill(&mut bytes)
            .and_then(|()| out.write_all(text::block(&String::from_utf8_lossy(&bytes)).as_bytes()))
    } else {
        fill(&mut out)
    };
    match written.and_then(|()| out.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Err(Closed.into()),
        written => written.context("cannot write to stdout"),
    }
}

/// Text for people is made safe in a pipe too, since a pager or `tee` passes it on.
pub fn print_text(text: &str) -> anyhow::Result<()> {
    print(|out| out.write_all(text::block(text).as_bytes()))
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
    let rows = rows
        .into_iter()
        .map(|row| row.map(|cell| text::line(&cell).into_owned()))
        .collect_vec();
    let widths: [usize; N] = std::array::from_fn(|at| {
        rows.iter()
            .map(|row| text::width(&row[at]))
            .max()
            .unwrap_or(0)
    });
    print(|out| {
        rows.iter().try_for_each(|row| {
            let mut cells = row
                .iter()
                .zip(widths)
                .map(|(cell, width)| text::fit(cell, width, text::Align::Left));
            writeln!(out, "{}", cells.join("  ").trim_end())
        })
    })
}

/// Writes a line to stderr. If that is closed there is nobody to tell.
pub fn note(text: &str) {
    let _ = io::stderr().write_all((text::block(text) + "\n").as_bytes());
}
