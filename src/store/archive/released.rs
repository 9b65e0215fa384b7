//! The released library's archive, which is held in memory whole. It is a view: like [`Log`], it
//! has only what format 1 has, and so it is written as format 1.

use std::io::Write;

use serde::{Deserialize, Serialize};

use super::{Annotations, ArchivedTurn, FORMAT, read};
use crate::conversation::{Log, TurnLog};
use crate::store::{ContextInfo, PackedRecords, Result, Store};

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Archive {
    #[serde(default)]
    format: String,
    #[serde(default)]
    version: u32,
    pub context: ContextInfo,
    pub turns: Vec<Log>,
}

impl Archive {
    pub fn new(mut context: ContextInfo, turns: Vec<Log>) -> Self {
        context.agent.imported = false;
        Self {
            format: FORMAT.into(),
            version: 1,
            context,
            turns,
        }
    }

    pub fn parse(text: &str) -> anyhow::Result<Self> {
        let head = read::head(text.as_bytes())?;
        let mut turns = Vec::new();
        read::turns(text.as_bytes(), &mut |turn| {
            turns.push(turn.into_log().into());
            Ok(())
        })?;
        Ok(Self::new(head.context.into(), turns))
    }

    pub fn write(&self, out: &mut dyn Write) -> anyhow::Result<()> {
        serde_json::to_writer_pretty(&mut *out, self)?;
        Ok(writeln!(out)?)
    }
}

impl Store {
    /// Adds an archived context, all of it or nothing. Returns its id, which is a new one if its
    /// own is taken.
    pub fn import(&mut self, archive: Archive) -> Result<String> {
        let head = read::Head {
            context: archive.context.into(),
            annotations: Annotations::new(),
        };
        let id = self.import_with(head, |add_turn| -> Result<()> {
            for log in archive.turns {
                let log = TurnLog::from(log);
                let packed = TurnLog {
                    question: log.question,
                    records: PackedRecords::pack(log.records)?,
                    elapsed: log.elapsed,
                    is_live: false,
                };
                add_turn(ArchivedTurn::new(packed, Annotations::new()))?;
            }
            Ok(())
        })?;
        Ok(id.into())
    }
}
