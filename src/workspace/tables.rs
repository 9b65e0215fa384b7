//! Finding the tables that a local query names, without reading the turns of any others.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::Context;

use super::{Workspace, compute};
use crate::artifact::Turn;
use crate::artifact::local::{self, Tables};
use crate::conversation::{ContextId, TurnIndex};
use crate::store::{self, CatalogueEntry, Placed};
use crate::table::Table;
use crate::text;

/// Where a table is: in which turn, and under which name there.
struct Source {
    turn: TurnIndex,
    row: Option<Placed>,
    result: String,
}

impl Workspace {
    /// The tables of the context that `sql` mentions, and the names of all that it has.
    pub(super) async fn own_tables_for(
        &self,
        context: &ContextId,
        sql: &str,
    ) -> store::Result<Tables> {
        let id = context.clone();
        let reader = self.reader_of(context);
        let catalogue = reader.read(move |store| store.catalogue(&id)).await?;

        let mut tables = Tables::default();
        // A later turn takes a name over from an earlier one.
        let mut sources = HashMap::new();
        // The turns that had to be read for their names are kept only if the query wants them.
        let mut read_turns = HashMap::new();
        for entry in catalogue {
            let (results, turn) = self.names_in(context, &entry).await?;
            for result in &results {
                for name in local::names(result, entry.index.0) {
                    if text::mentions(sql, &name) {
                        let source = Source {
                            turn: entry.index,
                            row: entry.row,
                            result: result.clone(),
                        };
                        sources.insert(name.to_ascii_lowercase(), source);
                    }
                }
            }
            if let Some(turn) = turn {
                read_turns.insert(entry.index, turn);
                read_turns.retain(|index, _| sources.values().any(|source| source.turn == *index));
            }
            tables.available.extend(results);
        }

        for (name, source) in sources {
            if let Some(table) = self.table_at(context, &source, &mut read_turns).await? {
                tables.named.insert(name, table);
            }
        }
        self.tables.keep(tables.named.values().cloned().collect());
        Ok(tables)
    }

    /// The names of a turn's tables. If the catalogue lacks them, the turn is read and returned
    /// too.
    async fn names_in(
        &self,
        context: &ContextId,
        entry: &CatalogueEntry,
    ) -> store::Result<(Vec<String>, Option<Arc<Turn>>)> {
        if let Some(names) = &entry.names {
            return Ok((names.clone(), None));
        }
        let Some(turn) = self.read_turn(context, entry.index).await? else {
            return Ok((Vec::new(), None));
        };
        if let Some(row) = entry.row
            && !turn.state.is_running()
        {
            let turn = turn.clone();
            self.writer
                .run_detached(move |store| store.index(row, &turn));
        }
        Ok((store::table_names(&turn), Some(turn)))
    }

    /// The table at `source`. Its turn is read only if the table is not in memory.
    async fn table_at(
        &self,
        context: &ContextId,
        source: &Source,
        read_turns: &mut HashMap<TurnIndex, Arc<Turn>>,
    ) -> store::Result<Option<Arc<Table>>> {
        if let Some(row) = source.row
            && let Some(table) = self.tables.get(row, &source.result)
        {
            return Ok(Some(table));
        }
        if !read_turns.contains_key(&source.turn)
            && let Some(turn) = self.read_turn(context, source.turn).await?
        {
            read_turns.insert(source.turn, turn);
        }
        let Some(turn) = read_turns.get(&source.turn) else {
            return Ok(None);
        };
        let result = turn.results().find(|result| result.name == source.result);
        Ok(result.and_then(|result| result.table.clone()))
    }

    pub(crate) async fn read_turn(
        &self,
        context: &ContextId,
        index: TurnIndex,
    ) -> store::Result<Option<Arc<Turn>>> {
        let mut saved = self.saved_turns(context, index.0..index.next().0).await?;
        let tables = self.tables.clone();
        Ok(compute(move || saved.pop().map(|saved| Arc::new(tables.read(saved)))).await)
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
