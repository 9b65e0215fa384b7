//! What waits for the end of a turn: its file, its JSON or CSV, and what went wrong or is to be done next.

use std::path::Path;

use anyhow::{Context, ensure};

use super::arguments::{Delivery, Printed};
use super::console::{self, note};
use super::exit::Exit;
use crate::artifact::{QueryResult, Turn};
use crate::conversation::State;
use crate::export::{self, Format, Formulas};
use crate::{files, text};

impl Delivery {
    /// Finds what is wrong with `--output` before a query is paid for.
    pub fn check(&self) -> anyhow::Result<()> {
        self.output.as_deref().map_or(Ok(()), |path| {
            Format::of(path).and_then(|_| files::check_writable(path))
        })
    }

    pub fn conclude(&self, context: &str, turn: &Turn) -> anyhow::Result<Exit> {
        let formulas = if self.raw {
            Formulas::Raw
        } else {
            Formulas::Guarded
        };
        let written = self
            .output
            .as_deref()
            .map_or(Ok(()), |path| write(turn, path, formulas));
        match self.format {
            Printed::Text => {}
            Printed::Json => console::print_json(&export::turn::json(context, turn))?,
            Printed::Csv => print_csv(turn, formulas)?,
        }
        advise(context, turn);
        match written {
            Err(error) if turn.state == State::Completed => return Err(error),
            Err(error) => note(&text::sentence(&error)),
            Ok(()) => {}
        }
        Ok(Exit::from(turn))
    }
}

fn advise(id: &str, turn: &Turn) {
    match (&turn.failure, turn.state) {
        (Some(failure), _) => note(&failure.to_string()),
        (_, State::InputRequired) => {
            note(&format!("Reply with `askgrid ask --context {id} REPLY`."))
        }
        (_, State::AuthRequired) => note(&format!(
            "Sign in, then go on with `askgrid ask --context {id} REPLY`."
        )),
        _ => {}
    }
    if turn.is_resumable {
        note(&format!("`askgrid contexts resume {id}` fetches the rest."));
    }
}

fn print_csv(turn: &Turn, formulas: Formulas) -> anyhow::Result<()> {
    let Some(table) = turn
        .results()
        .rev()
        .find_map(|result| result.table.as_deref())
    else {
        let remark = if turn.state == State::Completed {
            "The answer has no table."
        } else {
            ""
        };
        [turn.text().as_str(), remark]
            .into_iter()
            .filter(|line| !line.is_empty())
            .for_each(note);
        return Ok(());
    };
    console::print(|out| export::delimited(table, ',', formulas, true, out))?;
    table.notes.iter().for_each(|remark| note(remark));
    if table.possibly_cut {
        note(&format!("The table has {}.", table.extent()));
    }
    Ok(())
}

/// Writes the last result that has what the file's format needs.
fn write(turn: &Turn, path: &Path, formulas: Formulas) -> anyhow::Result<()> {
    ensure!(
        turn.state == State::Completed,
        "the turn did not complete, so {} was not written",
        path.display()
    );
    let format = Format::of(path)?;
    let (needed, has_it): (_, fn(&QueryResult) -> bool) = match format {
        Format::Svg | Format::VegaLite => ("chart", |result| result.chart.is_some()),
        Format::Sql => ("SQL", |result| result.sql.is_some()),
        _ => ("table", |result| result.table.is_some()),
    };
    let result = turn.results().rfind(|result| has_it(result));
    let result = result.with_context(|| {
        format!(
            "the answer has no {needed}, so {} was not written",
            path.display()
        )
    })?;
    files::write(path, |out| export::write(result, format, formulas, out))?;
    note(&format!("Wrote {}: {}", path.display(), result.caption()));
    Ok(())
}
