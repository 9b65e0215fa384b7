//! Reading a turn's question without its answer.

use rusqlite::OptionalExtension;

use super::turns::{parse_question, sql_index};
use super::{Hit, Result, Store};
use crate::conversation::{Question, TurnId, TurnIndex};

impl Store {
    /// The question of the turn that each hit is in.
    pub(crate) fn questions_of(&self, hits: &[Hit]) -> Result<Vec<Option<Question>>> {
        let question = |hit: &Hit| match &hit.turn {
            Some((index, _)) => self.question(&hit.context.context_id().turn(TurnIndex(*index))),
            None => Ok(None),
        };
        hits.iter().map(question).collect()
    }

    /// A question that is damaged is given as none.
    pub(crate) fn question(&self, turn: &TurnId) -> Result<Option<Question>> {
        let sql = "SELECT CAST(question AS BLOB) FROM turns WHERE context = ? AND place = ?";
        let values = (turn.context.as_str(), sql_index(turn.index.0));
        let stored = self
            .connection
            .prepare_cached(sql)?
            .query_row(values, |row| row.get::<_, Vec<u8>>(0));
        Ok(stored
            .optional()?
            .and_then(|stored| parse_question(&stored).ok()))
    }
}
