//! What the analyst adds beside a context or a turn, as JSON under a key.
//!
//! The agent's bytes are never touched. Archives carry every key, known to this version or not.

use std::collections::BTreeMap;
use std::ops::Range;

use itertools::Itertools;
use rusqlite::{Connection, OptionalExtension, ToSql, params};

use super::contexts::IS_VISIBLE;
use super::turns::sql_index;
use super::{Error, Result, Store, contexts};
use crate::a2a::Json;
use crate::conversation::{ContextId, TurnId, TurnIndex};

pub(crate) type Annotations = BTreeMap<String, Json>;

/// One annotation of some turn.
pub(crate) struct TurnAnnotation {
    pub turn: TurnId,
    pub key: String,
    pub value: Json,
}

impl Store {
    pub(crate) fn context_annotations(&self, context: &ContextId) -> Result<Annotations> {
        let sql = "SELECT key, value FROM context_annotations WHERE context = ?";
        read(&self.connection, sql, &context.as_str())
    }

    /// A turn that is not saved has none.
    pub(crate) fn turn_annotations(&self, turn: &TurnId) -> Result<Annotations> {
        let sql = "SELECT key, value FROM turn_annotations WHERE turn = ?";
        read(&self.connection, sql, &row_id(&self.connection, turn)?)
    }

    /// The contexts that have something under `key`, the newest first.
    pub(crate) fn annotated_contexts(&self, key: &str) -> Result<Vec<(ContextId, Json)>> {
        let mut select = self.connection.prepare_cached(&format!(
            "SELECT id, value FROM context_annotations JOIN contexts ON id = context
             WHERE key = ? AND {IS_VISIBLE} ORDER BY created_at DESC, contexts.rowid DESC"
        ))?;
        let rows = select.query_map([key], |row| <(String, String)>::try_from(row))?;
        Ok(rows
            .map_ok(|(id, value)| (id.into(), parse(value)))
            .try_collect()?)
    }

    /// The annotations of some turns of a context whose keys begin with `prefix`, in order.
    pub(crate) fn annotations_in(
        &self,
        context: &ContextId,
        turns: Range<usize>,
        prefix: &str,
    ) -> Result<Vec<TurnAnnotation>> {
        let sql = "SELECT context, place, key, value FROM turns JOIN turn_annotations ON turn = id
                   WHERE context = ? AND place >= ? AND place < ? AND instr(key, ?) = 1
                   ORDER BY place";
        let [start, end] = [turns.start, turns.end].map(sql_index);
        read_of_turns(
            &self.connection,
            sql,
            params![context.as_str(), start, end, prefix],
        )
    }

    /// The annotations in any context whose keys begin with `prefix`, those of the newest turn first.
    pub(crate) fn annotations_anywhere(&self, prefix: &str) -> Result<Vec<TurnAnnotation>> {
        let sql =
            "SELECT context, place, key, value FROM turn_annotations CROSS JOIN turns ON turn = id
                   WHERE instr(key, ?) = 1 AND context NOT IN (SELECT context FROM hidden_contexts)
                   ORDER BY turn DESC";
        read_of_turns(&self.connection, sql, params![prefix])
    }

    /// Sets the value under `key`, or with `None` removes it.
    pub(crate) fn annotate_context(
        &mut self,
        context: &ContextId,
        key: &str,
        value: Option<&Json>,
    ) -> Result<()> {
        self.write(|db| {
            if !contexts::exists(db, context)? {
                return Err(Error::NoContext(context.to_string()));
            }
            let id = context.as_str();
            match value {
                Some(value) => db.execute(
                    "REPLACE INTO context_annotations (context, key, value) VALUES (?, ?, ?)",
                    [id, key, value.text()],
                )?,
                None => db.execute(
                    "DELETE FROM context_annotations WHERE context = ? AND key = ?",
                    [id, key],
                )?,
            };
            Ok(())
        })
    }

    /// Sets the value under `key`, or with `None` removes it.
    pub(crate) fn annotate_turn(
        &mut self,
        turn: &TurnId,
        key: &str,
        value: Option<&Json>,
    ) -> Result<()> {
        self.write(|db| {
            let Some(id) = row_id(db, turn)? else {
                return Err(Error::Other("that turn is not saved".into()));
            };
            match value {
                Some(value) => db.execute(
                    "REPLACE INTO turn_annotations (turn, key, value) VALUES (?, ?, ?)",
                    params![id, key, value.text()],
                )?,
                None => db.execute(
                    "DELETE FROM turn_annotations WHERE turn = ? AND key = ?",
                    params![id, key],
                )?,
            };
            Ok(())
        })
    }
}

fn row_id(db: &Connection, turn: &TurnId) -> Result<Option<i64>> {
    let mut select = db.prepare_cached("SELECT id FROM turns WHERE context = ? AND place = ?")?;
    let values = params![turn.context.as_str(), sql_index(turn.index.0)];
    Ok(select.query_row(values, |row| row.get(0)).optional()?)
}

/// A value that is damaged is left out.
fn read_of_turns(db: &Connection, sql: &str, values: &[&dyn ToSql]) -> Result<Vec<TurnAnnotation>> {
    let mut select = db.prepare_cached(sql)?;
    let rows = select.query_map(values, |row| <(String, u32, String, String)>::try_from(row))?;
    let annotations = rows.filter_map_ok(|(context, place, key, value)| {
        Some(TurnAnnotation {
            turn: ContextId::from(context).turn(TurnIndex(place as usize)),
            key,
            value: Json::parse(&value)?,
        })
    });
    Ok(annotations.try_collect()?)
}

/// Reads the keys and values that `sql` selects for one context or turn.
pub(super) fn read(db: &Connection, sql: &str, subject: &dyn ToSql) -> Result<Annotations> {
    let mut select = db.prepare_cached(sql)?;
    let rows = select.query_map([subject], |row| <(String, String)>::try_from(row))?;
    Ok(rows
        .map_ok(|(key, value)| (key, parse(value)))
        .try_collect()?)
}

/// A value that is not JSON is damaged, and is given as a string so that it is not lost.
fn parse(value: String) -> Json {
    Json::parse(&value).unwrap_or_else(|| serde_json::Value::from(value).into())
}
