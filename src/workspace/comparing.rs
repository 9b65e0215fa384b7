//! Finding the two sides of a comparison: files, or results in any context.

use std::sync::Arc;

use anyhow::{Context, anyhow, bail};
use clap::Parser;
use tokio_util::sync::CancellationToken;

use super::journal::Journal;
use super::{Answer, Workspace, compute};
use crate::artifact::Turn;
use crate::compare::{Options, Tolerance};
use crate::conversation::{ContextId, Failure, Fault, TurnIndex, TurnRecord};
use crate::table::read::LoadOptions;
use crate::{files, text};

/// No context has an id this short, so in `/compare` such a number is a turn.
const MAX_TURN_DIGITS: usize = 5;

/// What `askgrid compare` and `/compare` both take.
#[derive(Debug, Parser)]
#[command(no_binary_name = true, disable_help_flag = true)]
pub(crate) struct Request {
    /// A CSV, TSV, JSON, .xlsx or Parquet file, or CONTEXT[:TURN[:RESULT]], counted from 1
    pub old: String,
    /// The same, for the newer side
    pub new: String,
    /// Match rows on this column; repeatable. By default the key is found by itself
    #[arg(long, value_name = "COLUMN")]
    pub key: Vec<String>,
    /// Count numbers as the same within this much, such as 0.01 or 0.5%
    #[arg(long)]
    pub tolerance: Option<Tolerance>,
    /// The sheet of a workbook, by its name or number; by default, the first with rows
    #[arg(long, value_name = "NAME")]
    pub sheet: Option<String>,
    /// The encoding of a text file, such as windows-1252; by default, UTF-8
    #[arg(long, value_name = "NAME")]
    pub encoding: Option<String>,
}

impl Request {
    /// Reads what follows `/compare`.
    fn of_typed(typed: &str) -> anyhow::Result<Self> {
        const USAGE: &str = "write /compare OLD NEW [--key COLUMN] [--tolerance 0.5%], \
                             where a side is a turn's number, CONTEXT:TURN or a file";
        let words = shlex::split(typed).context("a quotation mark is not closed")?;
        Self::try_parse_from(words).map_err(|error| match std::error::Error::source(&error) {
            Some(cause) => anyhow!("{cause}"),
            None => anyhow!(USAGE),
        })
    }

    pub fn options(&self) -> Options {
        Options {
            key: self.key.clone(),
            tolerance: self.tolerance.clone(),
        }
    }
}

impl Workspace {
    /// Reads both sides at once. `here` is the context in which a bare number names a turn.
    pub(crate) async fn sides(
        &self,
        request: &Request,
        here: Option<&ContextId>,
    ) -> anyhow::Result<(Answer, Answer)> {
        let options = LoadOptions {
            encoding: request.encoding.clone(),
            sheet: request.sheet.clone(),
        };
        tokio::try_join!(
            self.side(&request.old, here, &options),
            self.side(&request.new, here, &options)
        )
    }

    /// Records the comparison that answers `/compare`.
    pub(super) async fn answer_comparison(
        &self,
        context: &ContextId,
        journal: &mut Journal<'_>,
        stop: &CancellationToken,
    ) -> Result<(), Failure> {
        let (_, typed) = journal.fold.question().command().unwrap_or_default();
        match stop
            .run_until_cancelled(self.compare_typed(context, typed))
            .await
        {
            Some(Ok(record)) => journal.record(record),
            Some(Err(error)) => return Err(Failure::new(Fault::Other, text::sentence(&error), "")),
            None => journal.record(TurnRecord::Stopped(String::new())),
        }
        Ok(())
    }

    async fn compare_typed(&self, context: &ContextId, typed: &str) -> anyhow::Result<TurnRecord> {
        let request = Request::of_typed(typed)?;
        let (old, new) = self.sides(&request, Some(context)).await?;
        let (record, _) = compute(move || old.record(&new, &request.options())).await?;
        Ok(record)
    }

    async fn side(
        &self,
        typed: &str,
        here: Option<&ContextId>,
        options: &LoadOptions,
    ) -> anyhow::Result<Answer> {
        let path = files::expand(typed);
        let mut parts = typed.split(':').peekable();
        let first = parts.peek().copied().unwrap_or_default();
        if path.exists() || typed.contains(['.', '/', '\\']) {
            let options = options.clone();
            return compute(move || Answer::of_file(&path, options)).await;
        }
        let context = match here {
            Some(here) if first.len() <= MAX_TURN_DIGITS && first.parse::<usize>().is_ok() => {
                here.clone()
            }
            _ => parts.next().unwrap_or_default().into(),
        };
        let (index, turn) = match parts.next() {
            Some(number) => {
                let index = TurnIndex::of_number(number)?;
                self.context(&context).await?;
                (index, self.existing_turn(&context, index).await?)
            }
            None => self.last_turn_with_table(&context).await?,
        };

        let mut answer = Answer::of_turn(&turn, Some(index), &self.settings());
        if let Some(wanted) = parts.next() {
            answer = answer.picking(&turn, wanted)?;
        }
        if parts.next().is_some() {
            bail!("{typed} is neither a file nor CONTEXT[:TURN[:RESULT]]");
        }
        if !answer.has_table() {
            bail!("turn {} of {context} has no table", index.number());
        }
        Ok(if here == Some(&context) {
            answer
        } else {
            answer.within(&context)
        })
    }

    async fn last_turn_with_table(
        &self,
        context: &ContextId,
    ) -> anyhow::Result<(TurnIndex, Arc<Turn>)> {
        let info = self.context(context).await?;
        for index in (0..info.turns).rev().map(TurnIndex) {
            let turn = self.existing_turn(context, index).await?;
            if turn.main_result().is_some() {
                return Ok((index, turn));
            }
        }
        bail!("context {context} has no table")
    }
}
