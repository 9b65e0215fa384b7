//! The other programs that the terminal is lent to: the user's shell and their editor.

use std::io::Write;

use anyhow::{Context, ensure};
use tokio::process::Command;

use super::environment;
use crate::{files, limits};

#[cfg(unix)]
pub fn suspend() -> anyhow::Result<()> {
    Ok(signal_hook::low_level::raise(signal_hook::consts::SIGTSTP)?)
}

#[cfg(not(unix))]
pub fn suspend() -> anyhow::Result<()> {
    anyhow::bail!("This system cannot suspend a program.")
}

/// Returns the draft as the editor left it.
pub async fn edit(draft: &str) -> anyhow::Result<String> {
    let editor = environment::editor();
    let words = shlex::split(&editor).unwrap_or_default();
    let (program, arguments) = words
        .split_first()
        .with_context(|| format!("$EDITOR is no command: {editor}"))?;
    let file = tempfile::Builder::new()
        .prefix("askgrid-")
        .suffix(".md")
        .tempfile()?;
    write!(file.as_file(), "{draft}")?;
    let status = Command::new(program)
        .args(arguments)
        .arg(file.path())
        .status()
        .await
        .with_context(|| format!("Cannot run {program}; set $EDITOR"))?;
    ensure!(
        status.success(),
        "{program} ended with {status}, so the draft is as it was."
    );
    files::read_text(file.path(), limits::QUESTION)
}
