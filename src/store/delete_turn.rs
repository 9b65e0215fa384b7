//! Deleting one turn of a context. It is moved into a hidden context, which is erased like any other.

use rusqlite::{Connection, params};

use super::format::StoredState;
use super::turns::sql_index;
use super::{ContextInfo, Error, Result, Store, contexts, scrub};
use crate::conversation::{ContextId, Fold, TurnId, TurnIndex};
use crate::settings::AgentChoice;

impl Store {
    /// The later turns move up. With its only turn, the context goes too.
    pub(crate) fn delete_turn(&mut self, turn: &TurnId) -> Result<()> {
        self.release_orphans()?;
        let id = &turn.context;
        let context = self.context(id.as_str())?;
        let Some(question) = self.question(turn)? else {
            return Err(Error::Other(format!(
                "context {id} has no turn {}",
                turn.index.number()
            )));
        };
        if context.turns == 1 {
            return self.delete_context(id).map(|_| ());
        }
        let last_kept = TurnIndex(
            context.turns
                - if turn.index.next().0 == context.turns {
                    2
                } else {
                    1
                },
        );
        let state = self
            .saved_turn(&id.turn(last_kept))?
            .map(|saved| Fold::from(saved.log).state());
        let state = state
            .map(|state| serde_json::to_string(&StoredState::from(state)))
            .transpose()?;
        // A title that only repeats the question would keep its words.
        let first_kept = id.turn(TurnIndex(usize::from(turn.index.0 == 0)));
        let title = match self.question(&first_kept)? {
            Some(first) if context.title == question.title() => first.title(),
            _ => context.title,
        };

        let owner = self.owner_name()?;
        let bin = ContextInfo::new(AgentChoice::default());
        self.write(|db| {
            let mut running = db.prepare("SELECT 1 FROM turns WHERE context = ? AND owner IS NOT NULL")?;
            if running.exists([id.as_str()])? || contexts::count_turns(db, id)? != context.turns {
                return Err(Error::Other("a turn is running in that context, so none can be deleted".into()));
            }
            contexts::upsert(db, &bin)?;
            contexts::hide(db, &bin.context_id(), &owner)?;
            move_out(db, turn, &bin.context_id())?;
            let sql = "UPDATE contexts SET turns = turns - 1, state = ?, title = ?,
                           bookmark = iif(json_valid(bookmark), json_remove(bookmark, '$.scroll', '$.selected'), bookmark)
                       WHERE id = ? RETURNING rowid";
            let row = db.query_row(sql, params![state, title, id.as_str()], |row| row.get(0))?;
            scrub::around_context(db, id, row)
        })?;
        self.erase(&bin.context_id())
    }
}

fn move_out(db: &Connection, turn: &TurnId, bin: &ContextId) -> Result<()> {
    let (id, place) = (turn.context.as_str(), sql_index(turn.index.0));
    db.execute(
        "UPDATE turns SET context = ? WHERE context = ? AND place = ?",
        params![bin.as_str(), id, place],
    )?;
    // Places are unique after each row's change, so they go by way of the negative numbers.
    db.execute(
        "UPDATE turns SET place = -place WHERE context = ? AND place > ?",
        params![id, place],
    )?;
    db.execute(
        "UPDATE turns SET place = -place - 1 WHERE context = ? AND place < 0",
        [id],
    )?;
    Ok(())
}
