//! Running a turn from the command line: printing it as it arrives, and stopping it on Ctrl+C.

use std::sync::Arc;

use tokio::runtime::Handle;
use tokio::signal::ctrl_c;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use super::arguments::{Delivery, PrintFormat};
use super::console::note;
use super::exit::Exit;
use super::print::Printer;
use crate::artifact::Turn;
use crate::conversation::{ContextId, State, TurnIndex};
use crate::workspace::{Baseline, Job, Progress, Workspace, compute};

pub struct Runner<'a> {
    workspace: &'a Workspace,
    delivery: &'a Delivery,
    stop: CancellationToken,
    baseline: Option<Baseline>,
    /// Where the latest turn has been saved.
    placed: watch::Sender<Option<TurnIndex>>,
}

/// A turn that has ended, and the printer that followed it unless printing failed.
struct Ended {
    turn: Arc<Turn>,
    printer: anyhow::Result<Printer>,
}

impl<'a> Runner<'a> {
    /// From now on, Ctrl+C stops the turn that runs, and a second Ctrl+C ends the process.
    pub fn new(workspace: &'a Workspace, delivery: &'a Delivery) -> Self {
        Self {
            workspace,
            delivery,
            stop: stop_on_ctrl_c(),
            baseline: None,
            placed: watch::Sender::new(None),
        }
    }

    /// The turns from now on are compared with `baseline`.
    pub fn against(self, baseline: Baseline) -> Self {
        Self {
            baseline: Some(baseline),
            ..self
        }
    }

    /// Writes and prints the latest turn, and returns its exit code.
    pub async fn conclude(&self, context: &ContextId, turn: &Arc<Turn>) -> anyhow::Result<Exit> {
        let index = *self.placed.borrow();
        self.delivery
            .conclude(self.workspace, context, index, turn)
            .await
    }

    /// Runs a turn that only leads up to another, and prints nothing but its progress.
    pub async fn run_quietly(&self, job: Job) -> anyhow::Result<Arc<Turn>> {
        Ok(self.run(job, Printer::progress_only()).await?.turn)
    }

    /// Runs the command's last turn, and prints and writes it as the flags ask.
    pub async fn deliver(self, job: Job) -> anyhow::Result<Exit> {
        let context = job.context.context_id();
        let printer = if self.delivery.format == PrintFormat::Text {
            Printer::new()
        } else {
            Printer::progress_only()
        };
        let Ended { turn, printer } = self.run(job, printer).await?;
        // There is no turn left to stop, so the next Ctrl+C ends the process.
        self.stop.cancel();
        let printed = match printer {
            Ok(printer) => printer.finish(&turn),
            Err(error) if turn.state == State::Cancelled => return Err(error),
            Err(error) => Err(error),
        };
        let exit = self.conclude(&context, &turn).await?;
        printed?;
        Ok(exit)
    }

    /// Runs a turn to its end. The printer has a thread of its own, so that a slow reader of stdout
    /// holds up no answer. If printing fails it stops the turn, unless a file still wants the
    /// answer.
    async fn run(&self, job: Job, printer: Printer) -> anyhow::Result<Ended> {
        let (readings, latest) = watch::channel(None);
        let stop = self.stop.clone();
        let is_wanted_for_file = self.delivery.output.is_some();
        let printing = compute(move || {
            let printer = print_readings(printer, latest);
            if printer.is_err() && !is_wanted_for_file {
                stop.cancel();
            }
            printer
        });

        let context = job.context.context_id();
        let mut reporter = Reporter {
            context: context.clone(),
            readings,
            placed: self.placed.clone(),
            is_waiting: false,
            has_warned_unsaved: false,
        };
        let report = move |progress| reporter.report(progress);
        let running =
            self.workspace
                .run_against(job, self.baseline.clone(), self.stop.clone(), report);

        let (turn, printer) = tokio::join!(running, printing);
        if self.workspace.has_refused(&context) && self.workspace.is_saved(&context).await {
            note("There is room again, so the turn is saved after all.");
        }
        Ok(Ended {
            turn: turn?,
            printer,
        })
    }
}

/// A token that Ctrl+C cancels. Once it is cancelled, Ctrl+C ends the process.
pub fn stop_on_ctrl_c() -> CancellationToken {
    let stop = CancellationToken::new();
    tokio::spawn(cancel_on_ctrl_c(stop.clone()));
    stop
}

async fn cancel_on_ctrl_c(stop: CancellationToken) {
    while ctrl_c().await.is_ok() {
        if stop.is_cancelled() {
            std::process::exit(Exit::Failed as i32);
        }
        stop.cancel();
    }
}

/// Prints the latest reading of the turn whenever there is a new one, until their sender is
/// dropped.
fn print_readings(
    mut printer: Printer,
    mut latest: watch::Receiver<Option<Arc<Turn>>>,
) -> anyhow::Result<Printer> {
    let runtime = Handle::current();
    while runtime.block_on(latest.changed()).is_ok() {
        let reading = latest.borrow_and_update().clone();
        if let Some(turn) = reading {
            printer.update(&turn)?;
        }
    }
    Ok(printer)
}

/// Passes a turn's readings to the printer, and the rest of its progress to stderr.
struct Reporter {
    context: ContextId,
    readings: watch::Sender<Option<Arc<Turn>>>,
    placed: watch::Sender<Option<TurnIndex>>,
    is_waiting: bool,
    has_warned_unsaved: bool,
}

impl Reporter {
    fn report(&mut self, progress: Progress) {
        match progress {
            Progress::Placed(index) => {
                self.placed.send_replace(Some(TurnIndex(index)));
                note(&format!("context: {}", self.context));
            }
            Progress::Turn(turn) => {
                self.readings.send_replace(Some(turn));
            }
            Progress::Unsaved(cause) => {
                if !self.has_warned_unsaved {
                    note(&format!("This turn is not saved. {cause}"));
                }
                self.has_warned_unsaved = true;
            }
            Progress::Waiting(Some(reason)) => {
                // A wait counts down, and its first line says enough.
                if !self.is_waiting {
                    note(&reason);
                }
                self.is_waiting = true;
            }
            Progress::Waiting(None) => self.is_waiting = false,
        }
    }
}
