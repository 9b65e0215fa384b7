//! A context as one lossless, versioned JSON file. It is written and read a record at a time, so
//! that its size does not matter to memory.

mod bounded;
mod read;
mod records;
mod released;

use std::io::Write;
use std::path::Path;
use std::time::Duration;

pub(crate) use read::ImportError;
pub use released::Archive;
use rusqlite::{Connection, ToSql, params};
use serde::{Deserialize, Serialize};

use super::format::{StoredContext, StoredQuestion};
use super::{
    Annotations, ContextInfo, Error, PackedRecords, Result, Store, annotations, contexts, pieces,
    turns,
};
use crate::artifact::Turn;
use crate::conversation::{ContextId, TurnLog};

const FORMAT: &str = "askgrid-context";
const VERSION: u32 = 2;

/// How many pieces of an imported turn one transaction writes.
const PIECES_PER_WRITE: usize = 16;
const MAX_ID_LEN: usize = 32;

/// A context that is ready to be written. Its records stay packed until they are.
#[derive(Serialize)]
pub(crate) struct Export {
    format: &'static str,
    version: u32,
    context: StoredContext,
    #[serde(skip_serializing_if = "Annotations::is_empty")]
    annotations: Annotations,
    turns: Vec<ArchivedTurn>,
}

#[derive(Serialize, Deserialize)]
struct ArchivedTurn {
    question: StoredQuestion,
    #[serde(with = "records")]
    records: PackedRecords,
    elapsed_ms: u64,
    #[serde(default, skip_serializing_if = "Annotations::is_empty")]
    annotations: Annotations,
}

impl ArchivedTurn {
    fn new(log: TurnLog<PackedRecords>, annotations: Annotations) -> Self {
        Self {
            question: log.question.into(),
            records: log.records,
            elapsed_ms: u64::try_from(log.elapsed.as_millis()).unwrap_or(u64::MAX),
            annotations,
        }
    }

    fn into_log(self) -> TurnLog<PackedRecords> {
        TurnLog {
            question: self.question.into(),
            records: self.records,
            elapsed: Duration::from_millis(self.elapsed_ms),
            is_live: false,
        }
    }
}

impl Export {
    pub fn write(&self, out: &mut dyn Write) -> std::io::Result<()> {
        serde_json::to_writer_pretty(&mut *out, self)?;
        writeln!(out)
    }
}

impl Store {
    /// Reads all that an archive of the context holds.
    pub(crate) fn export(&self, mut context: ContextInfo) -> Result<Export> {
        let db = &self.connection;
        let id = context.context_id();
        let mut turns = Vec::new();
        for saved in self.saved_turns(&id, 0..usize::MAX)? {
            let sql = "SELECT key, value FROM turn_annotations WHERE turn = ?";
            let annotations = annotations::read(db, sql, &saved.row.map(|row| row.id))?;
            turns.push(ArchivedTurn::new(saved.log, annotations));
        }
        if turns.is_empty() {
            return Err(Error::NoContext(context.id));
        }
        context.agent.imported = false;
        Ok(Export {
            format: FORMAT,
            version: VERSION,
            context: context.into(),
            annotations: self.context_annotations(&id)?,
            turns,
        })
    }

    /// Adds the context in a file, all of it or nothing. Returns its id, which is a new one if its
    /// own is taken.
    pub(crate) fn import_file(
        &mut self,
        path: &Path,
    ) -> std::result::Result<ContextId, ImportError> {
        let file = read::ArchiveFile::open(path)?;
        let head = read::head(file.reader()?)?;
        self.import_with(head, |add_turn| read::turns(file.reader()?, add_turn))
    }

    /// Imports the turns that `read_turns` passes to its argument. The context stays hidden until
    /// the last is in, so each can have a short transaction of its own.
    fn import_with<E: From<Error>>(
        &mut self,
        head: read::Head,
        read_turns: impl FnOnce(
            &mut dyn FnMut(ArchivedTurn) -> Result<()>,
        ) -> std::result::Result<(), E>,
    ) -> std::result::Result<ContextId, E> {
        self.erase_abandoned()?;
        let id = self.create_hidden(head)?;
        let imported = read_turns(&mut |turn| self.import_turn(&id, turn))
            .and_then(|()| Ok(self.write(|db| contexts::reveal(db, &id))?));
        if let Err(error) = imported {
            // What cannot be erased now stays hidden, and a later process erases it.
            let _ = self.erase(&id);
            return Err(error);
        }
        Ok(id)
    }

    fn create_hidden(&mut self, head: read::Head) -> Result<ContextId> {
        let owner = self.owner_name()?;
        let mut context = ContextInfo::from(head.context);
        context.agent.imported = true;
        self.write(|db| {
            if !is_typable(&context.id) || contexts::exists(db, &context.context_id())? {
                context.id = ContextId::random().into();
            }
            contexts::upsert(db, &context)?;
            contexts::hide(db, &context.context_id(), &owner)?;
            let sql = "INSERT INTO context_annotations (context, key, value) VALUES (?, ?, ?)";
            write_annotations(db, sql, &context.id, &head.annotations)?;
            Ok(context.context_id())
        })
    }

    fn import_turn(&mut self, context: &ContextId, archived: ArchivedTurn) -> Result<()> {
        let owner = self.owner_name()?;
        let question = archived.question.pack()?;
        let row = self.grow(question.len(), |db| {
            let row = turns::insert(db, context, &question, &owner)?;
            let sql = "INSERT INTO turn_annotations (turn, key, value) VALUES (?, ?, ?)";
            write_annotations(db, sql, &row.id, &archived.annotations)?;
            Ok(row)
        })?;
        for chunk in archived.records.pieces.chunks(PIECES_PER_WRITE) {
            let bytes = chunk.iter().map(Vec::len).sum();
            self.grow(bytes, |db| pieces::append(db, row.id, chunk))?;
        }
        let turn = Turn::from(archived.into_log());
        self.write(|db| turns::update(db, row, turn.state, turn.elapsed))?;
        self.index(row, &turn)
    }
}

fn is_typable(id: &str) -> bool {
    (1..=MAX_ID_LEN).contains(&id.len()) && id.bytes().all(|byte| byte.is_ascii_alphanumeric())
}

fn write_annotations(
    db: &Connection,
    sql: &str,
    subject: &dyn ToSql,
    annotations: &Annotations,
) -> Result<()> {
    for (key, value) in annotations {
        db.execute(sql, params![subject, key, value.text()])?;
    }
    Ok(())
}
