//! What waits for the end of a turn: its file, its JSON or CSV, and what went wrong or is to be
//! done next.

use std::path::Path;
use std::sync::Arc;

use anyhow::{bail, ensure};

use super::arguments::{Delivery, PrintFormat};
use super::console::{self, note};
use super::exit::Exit;
use crate::artifact::Turn;
use crate::conversation::{ContextId, State, TurnIndex};
use crate::export::{self, Exporter, Formulas};
use crate::workspace::Workspace;
use crate::{files, text};

impl Delivery {
    /// The delivery of a command that only prints.
    pub fn of_format(format: PrintFormat) -> Self {
        Self {
            format,
            output: None,
            raw: false,
            bom: false,
        }
    }

    /// Finds what is wrong with `--output` before a query is paid for.
    pub fn check(&self) -> anyhow::Result<()> {
        if let Some(path) = &self.output {
            Exporter::of(path)?;
            files::check_writable(path)?;
        }
        Ok(())
    }

    /// Writes and prints a turn that has ended, and returns its exit code.
    pub async fn conclude(
        &self,
        workspace: &Workspace,
        context: &ContextId,
        index: Option<TurnIndex>,
        turn: &Arc<Turn>,
    ) -> anyhow::Result<Exit> {
        let trace = workspace
            .trace(context, index.unwrap_or_default(), turn)
            .await;
        let saved_in = (!workspace.is_held(context)).then_some(context);
        // The file comes first, so that a closed pipe does not cost it.
        let written = match &self.output {
            Some(path) => write_result(turn, path, self.export_options()),
            None => Ok(()),
        };
        match self.format {
            PrintFormat::Text => {
                if let Some(report) = trace.report() {
                    note(&report);
                }
            }
            PrintFormat::Json => {
                let settings = workspace.settings();
                let agent = turn
                    .question
                    .agent()
                    .map(|address| settings.agent_name(address));
                let context = saved_in.map(ContextId::as_str);
                console::print_json(&export::turn::placed_json(
                    context, index, agent, turn, trace,
                ))?;
            }
            PrintFormat::Csv => print_csv(turn, self.export_options())?,
        }
        match (saved_in, &turn.failure) {
            (Some(context), _) => advise(context, turn),
            (None, Some(failure)) => note(&failure.to_string()),
            (None, None) if turn.state.is_waiting() => {
                note("The agent waits, but a turn that is not saved cannot be replied to.")
            }
            (None, None) => {}
        }
        if let Err(error) = written {
            if turn.state == State::Completed {
                return Err(error);
            }
            note(&text::sentence(&error));
        }
        Ok(Exit::from(turn.as_ref()))
    }

    pub fn export_options(&self) -> export::CsvOptions {
        let formulas = if self.raw {
            Formulas::Raw
        } else {
            Formulas::Guarded
        };
        export::CsvOptions {
            formulas,
            byte_order_mark: self.bom,
        }
    }
}

/// Says what went wrong in the turn, and which command goes on from it.
fn advise(id: &ContextId, turn: &Turn) {
    if let Some(failure) = &turn.failure {
        note(&failure.to_string());
    } else if turn.state == State::InputRequired {
        note(&format!("Reply with `askgrid ask --context {id} REPLY`."));
        if let Some(prompt) = turn.prompt()
            && !prompt.choices().is_empty()
        {
            let choices = prompt.choices().join(" | ");
            note(&format!("The choices are: {}", text::line(&choices)));
            if let Some(reach) = prompt.reach() {
                note(&reach);
            }
        }
    } else if turn.state == State::AuthRequired {
        note(&format!(
            "Sign in, then go on with `askgrid ask --context {id} REPLY`."
        ));
    }
    if turn.is_resumable {
        note(&format!("`askgrid contexts resume {id}` fetches the rest."));
    }
}

/// Prints the turn's last table. If it has none, stdout stays empty and the prose goes to stderr.
fn print_csv(turn: &Turn, options: export::CsvOptions) -> anyhow::Result<()> {
    let mut tables = turn
        .answer_results()
        .filter_map(|result| result.table.as_deref());
    let Some(table) = tables.next_back() else {
        let prose = turn.text();
        if !prose.is_empty() {
            note(&prose);
        }
        if turn.state == State::Completed {
            note("The answer has no table.");
        }
        return Ok(());
    };
    console::print(|out| options.write_delimited(table, ',', out))?;
    for remark in table.remarks() {
        note(&remark);
    }
    Ok(())
}

/// Writes the last result that has what the file's format needs.
fn write_result(turn: &Turn, path: &Path, options: export::CsvOptions) -> anyhow::Result<()> {
    let name = path.display();
    ensure!(
        turn.state == State::Completed,
        "the turn did not complete, so {name} was not written"
    );
    let exporter = Exporter::of(path)?;
    let needed = exporter.holds;
    let Some(result) = turn.answer_results().rfind(|result| needed.is_in(result)) else {
        bail!(
            "the answer has no {}, so {name} was not written",
            needed.name()
        );
    };
    files::write(path, |out| exporter.write(result, options, out))?;
    note(&format!("Wrote {name}: {}", result.caption()));
    Ok(())
}
