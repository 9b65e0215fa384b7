//! Finding the two sides of a comparison: files, or results in any context.

use std::path::Path;
use std::sync::{Arc, LazyLock};

use anyhow::{Context, anyhow, bail};
use chrono::{DateTime, Local};
use clap::Parser;
use itertools::Itertools;
use tokio_util::sync::CancellationToken;

use super::journal::Journal;
use super::{Workspace, compute};
use crate::a2a::Json;
use crate::artifact::{QueryResult, Turn, local};
use crate::compare::{
    self, CompareError, Comparison, Options, Reference, Side, Summary, Tolerance,
};
use crate::conversation::{ContextId, Failure, Fault, TurnIndex, TurnRecord};
use crate::settings::Settings;
use crate::table::Table;
use crate::table::read::LoadOptions;
use crate::{files, limits, text};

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

/// One side of a comparison, with what can tell it from the other.
#[derive(Clone, Debug)]
pub(crate) struct Answer {
    result: Option<Arc<QueryResult>>,
    asked_at: Option<DateTime<Local>>,
    agent: Option<String>,
    /// Where it is, for a reader: `turn 3`, or a file's name.
    pub place: String,
    /// Where it is, for `compare`.
    pub reference: String,
}

impl Answer {
    /// The main result of a turn of the context in which the comparison will be.
    pub fn of_turn(turn: &Turn, index: Option<TurnIndex>, settings: &Settings) -> Self {
        let number = index.map(|index| index.number().to_string());
        Self {
            result: turn.main_result().cloned(),
            asked_at: Some(turn.question.local_time()),
            agent: turn
                .question
                .agent()
                .map(|address| settings.agent_label(address).to_owned()),
            place: number
                .as_ref()
                .map_or("now".to_owned(), |number| format!("turn {number}")),
            reference: number.unwrap_or_default(),
        }
    }

    pub fn of_file(path: &Path, options: LoadOptions) -> anyhow::Result<Self> {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let table = local::read_file(&name, &files::read(path, limits::LOAD)?, &options)?;
        let result = QueryResult {
            name: text::identifier(&path.file_stem().unwrap_or_default().to_string_lossy()),
            table: Some(Arc::new(table)),
            ..QueryResult::default()
        };
        Ok(Self {
            result: Some(Arc::new(result)),
            asked_at: None,
            agent: None,
            place: name.into_owned(),
            reference: path.to_string_lossy().into_owned(),
        })
    }

    /// Takes the result of `turn` that has the name of `other`'s, if there is one.
    pub fn matching(mut self, turn: &Turn, other: &Self) -> Self {
        let name = other.result.as_ref().map(|result| &result.name);
        let mut results = turn
            .answer_results()
            .filter(|result| result.table.is_some());
        if let Some(namesake) = results.rfind(|result| Some(&result.name) == name) {
            self.result = Some(namesake.clone());
        }
        self
    }

    /// Marks it as being in another context than the comparison.
    pub fn within(mut self, context: &ContextId) -> Self {
        self.reference = format!("{context}:{}", self.reference);
        self.place.clone_from(&self.reference);
        self
    }

    pub fn has_table(&self) -> bool {
        self.result.is_some()
    }

    /// Compares this, the old side, with `new`.
    pub fn compare<'a>(
        &'a self,
        new: &'a Self,
        options: &Options,
    ) -> Result<Comparison<'a>, CompareError> {
        let (old_label, new_label) = self.labels(new);
        compare::compare(
            self.side(old_label, new),
            new.side(new_label, self),
            options,
        )
    }

    /// The comparison as the record that a turn keeps.
    pub fn record(&self, new: &Self, options: &Options) -> anyhow::Result<(TurnRecord, Summary)> {
        let saved = self.compare(new, options)?.save()?;
        Ok((TurnRecord::Comparison(Json::of(&saved)?), saved.summary))
    }

    /// The first of these that differs: the agent, the day, the time, the place. A turn's number comes
    /// last, since it changes when an earlier turn is deleted.
    fn labels(&self, new: &Self) -> (String, String) {
        if let (Some(old), Some(new)) = (&self.agent, &new.agent)
            && old != new
        {
            return (old.clone(), new.clone());
        }
        if let Some((old, new)) = self.asked_at.zip(new.asked_at) {
            let parts = [
                ("%Y", "%-d %b %Y"),
                ("%j", "%-d %b"),
                ("%H:%M", "%H:%M"),
                ("%S", "%H:%M:%S"),
            ];
            let differs = |part: &str| old.format(part).to_string() != new.format(part).to_string();
            if let Some((_, form)) = parts.into_iter().find(|(part, _)| differs(part)) {
                return (old.format(form).to_string(), new.format(form).to_string());
            }
        }
        if self.place == new.place {
            (self.reference.clone(), new.reference.clone())
        } else {
            (self.place.clone(), new.place.clone())
        }
    }

    fn side(&self, label: String, other: &Self) -> Side<'_> {
        static NO_TABLE: LazyLock<Table> = LazyLock::new(Table::default);

        let result = self.result.as_deref();
        Side {
            name: result.map_or("answer", |result| &result.name),
            is_agent: self.agent.as_ref() == Some(&label) && self.agent != other.agent,
            label,
            reference: Reference {
                typed: self.reference.clone(),
                asked_at: self.asked_at.map(|time| time.timestamp_millis()),
            },
            table: result
                .and_then(|result| result.table.as_deref())
                .unwrap_or(&NO_TABLE),
            sql: result.and_then(|result| result.sql.as_deref()),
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
            answer.result = Some(find_result(&turn, wanted)?.clone());
            answer.reference += &format!(":{wanted}");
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

    pub(crate) async fn existing_turn(
        &self,
        context: &ContextId,
        index: TurnIndex,
    ) -> anyhow::Result<Arc<Turn>> {
        let turn = self.read_turn(context, index).await?;
        turn.with_context(|| format!("context {context} has no turn {}", index.number()))
    }
}

/// A result with a table, by its number among the turn's results or by its name.
fn find_result<'a>(turn: &'a Turn, wanted: &str) -> anyhow::Result<&'a Arc<QueryResult>> {
    let mut numbered = (1_usize..).zip(turn.results());
    let found =
        numbered.find(|(number, result)| wanted == number.to_string() || wanted == result.name);
    let Some((_, result)) = found else {
        let names = turn.results().map(|result| &result.name).join(", ");
        bail!("that turn has no result {wanted}; its results are: {names}");
    };
    if result.table.is_none() {
        bail!("the result {} has no table", result.name);
    }
    Ok(result)
}
