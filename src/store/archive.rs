//! A context as one lossless, versioned JSON file.

use std::io::Write;

use anyhow::{Context, ensure};
use serde::{Deserialize, Serialize};

use super::format::{StoredContext, StoredQuestion, StoredRecord};
use super::turns::{append, insert};
use super::{Batch, ContextInfo, Error, Result, Store, search};
use crate::artifact::Turn;
use crate::conversation::{ContextId, Log, TurnLog};

const FORMAT: &str = "askgrid-context";
const VERSION: u32 = 1;

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Archive {
    #[serde(flatten)]
    header: Header,
    pub context: ContextInfo,
    pub turns: Vec<Log>,
}

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Header {
    format: String,
    version: u32,
}

#[derive(Serialize)]
struct StoredArchive {
    format: &'static str,
    version: u32,
    context: StoredContext,
    turns: Vec<StoredTurn>,
}

#[derive(Serialize)]
struct StoredTurn {
    question: StoredQuestion,
    records: Vec<StoredRecord>,
    elapsed_ms: u64,
}

pub(crate) fn write(
    context: &ContextInfo,
    logs: Vec<TurnLog>,
    out: &mut dyn Write,
) -> anyhow::Result<()> {
    let mut context = context.clone();
    context.agent.imported = false;
    let turns = logs.into_iter().map(Log::from).map(|log| StoredTurn {
        question: log.question.into(),
        records: log
            .records
            .into_iter()
            .map(|record| crate::conversation::TurnRecord::from(record).into())
            .collect(),
        elapsed_ms: log.elapsed_ms,
    });
    let archive = StoredArchive {
        format: FORMAT,
        version: VERSION,
        context: context.into(),
        turns: turns.collect(),
    };
    serde_json::to_writer_pretty(&mut *out, &archive)?;
    Ok(writeln!(out)?)
}

impl Archive {
    pub fn new(mut context: ContextInfo, turns: Vec<Log>) -> Self {
        context.agent.imported = false;
        Self {
            header: Header {
                format: FORMAT.into(),
                version: VERSION,
            },
            context,
            turns,
        }
    }

    pub fn parse(text: &str) -> anyhow::Result<Self> {
        let header: Header = serde_json::from_str(text).map_err(|error| {
            let cause = if error.is_eof() {
                "it was cut short"
            } else {
                "it is not a context exported as JSON"
            };
            anyhow::Error::new(error).context(cause)
        })?;
        ensure!(
            header.format == FORMAT,
            "it is not a context from `askgrid contexts export --output NAME.json`"
        );
        ensure!(
            header.version <= VERSION,
            "it is from a newer askgrid (format {}); upgrade to import it",
            header.version
        );
        let archive: Self = serde_json::from_str(text).context("it is damaged")?;
        ensure!(!archive.turns.is_empty(), "it has no turns");
        Ok(archive)
    }

    pub fn write(&self, out: &mut dyn Write) -> anyhow::Result<()> {
        serde_json::to_writer_pretty(&mut *out, self)?;
        Ok(writeln!(out)?)
    }
}

impl Store {
    /// Adds an archived context, all of it or nothing, and returns its id: a new one if its own is taken.
    pub fn import(
        &mut self,
        Archive {
            mut context, turns, ..
        }: Archive,
    ) -> Result<String> {
        let is_usable = (1..=32).contains(&context.id.len())
            && context.id.bytes().all(|byte| byte.is_ascii_alphanumeric());
        if !is_usable || !matches!(self.context(&context.id), Err(Error::NoContext(_))) {
            context.id = ContextId::random().into();
        }
        context.agent.imported = true;
        self.write(|store| {
            context.upsert(store)?;
            for log in turns.into_iter().map(TurnLog::from) {
                let placed = insert(store, &context.id, &log.question, None)?;
                let turn = Turn::from(log.clone());
                append(
                    store,
                    placed,
                    &Batch {
                        records: log.records,
                        state: turn.state,
                        elapsed: log.elapsed,
                    },
                )?;
                search::put(store, placed, &turn.searchable(search::INDEXED_ROWS))?;
            }
            Ok(())
        })?;
        Ok(context.id)
    }
}
