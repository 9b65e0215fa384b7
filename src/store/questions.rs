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

    /// Whether any question in the context passes a test. The newest is tried first.
    pub(super) fn has_question(
        &self,
        context: &str,
        test: impl Fn(&Question) -> bool,
    ) -> Result<bool> {
        let sql = "SELECT question FROM turns WHERE context = ? ORDER BY place DESC";
        let mut select = self.connection.prepare_cached(sql)?;
        let mut rows = select.query([context])?;
        while let Some(row) = rows.next()? {
            let question = parse_question(row.get_ref(0)?.as_bytes().unwrap_or_default());
            if question.is_ok_and(|question| test(&question)) {
                return Ok(true);
            }
        }
        Ok(false)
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
