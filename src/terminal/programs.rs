//! The other programs that the terminal is lent to: the user's shell and their editor.

use std::io::Write;

use anyhow::{Context, ensure};
use tokio::process::{Child, Command};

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

/// An editor that is asked to end if askgrid is told to end first.
struct Editor(Child);

#[cfg(unix)]
impl Drop for Editor {
    fn drop(&mut self) {
        use rustix::process::{Pid, Signal, kill_process};

        // A child that has ended has no id. Unlike a kill, this signal lets it restore the modes.
        if let Some(pid) = self.0.id().and_then(|id| Pid::from_raw(id.cast_signed())) {
            let _ = kill_process(pid, Signal::TERM);
        }
    }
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
    let child = Command::new(program)
        .args(arguments)
        .arg(file.path())
        .spawn()
        .with_context(|| format!("Cannot run {program}; set $EDITOR"))?;
    let status = Editor(child).0.wait().await?;
    ensure!(
        status.success(),
        "{program} ended with {status}, so the draft is as it was."
    );
    files::read_text(file.path(), limits::QUESTION)
}
