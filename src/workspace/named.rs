//! The tables that a local query can use besides those that came in its own context: results that
//! were given a name, and the tables of other contexts.

use std::sync::Arc;

use itertools::Itertools;

use super::shaping::NamedResult;
use super::{Workspace, compute};
use crate::artifact::local::{self, Tables};
use crate::conversation::ContextId;
use crate::store::{self, Order};
use crate::table::Table;
use crate::table::step::Pipeline;
use crate::text;
use crate::text::sql::{name_as_needed, table_names};

/// How many tables of each sort a list holds. Each takes the reading of a turn.
const MAX_LISTED: usize = 40;
const MAX_OTHER_CONTEXTS: u32 = 12;
const MAX_LISTED_OF_OTHER_CONTEXT: usize = 4;

/// A table that a query can use.
#[derive(Debug)]
pub(crate) struct ListedTable {
    /// As a query spells it.
    pub name: String,
    /// Where it is, in words.
    pub place: String,
    pub columns: Vec<String>,
}

impl Workspace {
    /// Every table that `sql` reads in a context, and the names of those that it could.
    ///
    /// A name that the user gave comes before a table's own, but only within one context.
    pub(super) async fn tables_for(&self, context: &ContextId, sql: &str) -> store::Result<Tables> {
        let mut tables = self.own_tables_for(context, sql).await?;
        let named = self.named_results(context).await?;
        for wanted in table_names(sql) {
            let key = wanted.to_ascii_lowercase();
            let result = named
                .iter()
                .find(|result| result.name.eq_ignore_ascii_case(&wanted));
            let is_own = tables.named.contains_key(&key);
            let found = match (result, wanted.split_once('.')) {
                (Some(result), _) if result.turn.context == *context || !is_own => {
                    let table = self.named_table(result).await?;
                    table.map(|table| (table, result.turn.context.clone()))
                }
                (None, Some((id, name))) if !is_own => {
                    let table = self.table_of(&id.into(), name).await?;
                    table.map(|table| (table, id.into()))
                }
                _ => None,
            };
            let Some((mut table, home)) = found else {
                continue;
            };
            if home != *context {
                let title = text::clip(&self.context(&home).await?.title, 60);
                let caveat = format!("The table {wanted} is from the context “{title}”.");
                Arc::make_mut(&mut table).add_caveat(&caveat);
            }
            tables.named.insert(key, table);
        }
        let given = named
            .into_iter()
            .filter(|result| result.turn.context == *context);
        tables.available.extend(given.map(|result| result.name));
        Ok(tables)
    }

    async fn named_table(&self, result: &NamedResult) -> store::Result<Option<Arc<Table>>> {
        let turn = self
            .read_turn(&result.turn.context, result.turn.index)
            .await?;
        let mut results = turn.iter().flat_map(|turn| turn.keyed_results());
        let source = results.find(|(key, _)| *key == result.key);
        let Some(source) = source.and_then(|(_, result)| result.table.clone()) else {
            return Ok(None);
        };
        drop(results);
        let steps = result.shape.steps.clone();
        Ok(Some(
            compute(move || Pipeline::new(source).through(&steps).to_table()).await,
        ))
    }

    /// The table that has `name` in a context.
    async fn table_of(&self, context: &ContextId, name: &str) -> store::Result<Option<Arc<Table>>> {
        let named = self.named_results(context).await?;
        let is_it =
            |it: &&NamedResult| it.turn.context == *context && it.name.eq_ignore_ascii_case(name);
        if let Some(result) = named.iter().find(is_it) {
            return self.named_table(result).await;
        }
        let mut tables = self.own_tables_for(context, name).await?;
        Ok(tables.named.remove(&name.to_ascii_lowercase()))
    }

    /// The named results, the context's own tables, and then the latest of other recent contexts.
    pub(crate) async fn list_tables(&self, context: &ContextId) -> store::Result<Vec<ListedTable>> {
        let mut listed = Vec::new();
        let named = self.named_results(context).await?.into_iter();
        let named = named.unique_by(|result| result.name.to_lowercase());
        for result in named.take(MAX_LISTED).collect_vec() {
            let Some(table) = self.named_table(&result).await? else {
                continue;
            };
            let place = if result.turn.context == *context {
                format!("shaped in turn {}", result.turn.index.number())
            } else {
                format!(
                    "shaped in {}",
                    self.context(&result.turn.context).await?.title
                )
            };
            listed.push(ListedTable::new(&result.name, place, &table));
        }
        for (name, turn, table) in self.latest_tables(context, MAX_LISTED).await? {
            listed.push(ListedTable::new(&name, format!("turn {turn}"), &table));
        }
        let others = self
            .reader
            .read(|store| store.contexts(Order::PinnedFirst, Some(MAX_OTHER_CONTEXTS)));
        for other in others.await? {
            let id = other.context_id();
            if id == *context {
                continue;
            }
            for (name, _, table) in self.latest_tables(&id, MAX_LISTED_OF_OTHER_CONTEXT).await? {
                listed.push(ListedTable::new(
                    &format!("{id}.{name}"),
                    other.title.clone(),
                    &table,
                ));
            }
        }
        Ok(listed)
    }

    /// The newest tables of a context without their rows, each with the name that reaches it and
    /// the number of its turn.
    async fn latest_tables(
        &self,
        context: &ContextId,
        most: usize,
    ) -> store::Result<Vec<(String, usize, Table)>> {
        let id = context.clone();
        let catalogue = self
            .reader_of(context)
            .read(move |store| store.catalogue(&id));
        let mut tables: Vec<(String, usize, Table)> = Vec::new();
        for entry in catalogue.await?.into_iter().rev() {
            if tables.len() >= most {
                break;
            }
            if entry.names.is_some_and(|names| names.is_empty()) {
                continue;
            }
            let turn = self.read_turn(context, entry.index).await?;
            for result in turn.iter().flat_map(|turn| turn.results().rev()) {
                let Some(table) = &result.table else { continue };
                let [plain, numbered] = local::names(&result.name, entry.index.0);
                let is_shadowed = tables.iter().any(|(name, ..)| *name == plain);
                let columns = (0..table.columns().len()).collect_vec();
                let name = if is_shadowed { numbered } else { plain };
                tables.push((
                    name,
                    entry.index.number(),
                    table.select([].into_iter(), &columns),
                ));
            }
        }
        Ok(tables)
    }
}

impl ListedTable {
    fn new(name: &str, place: String, table: &Table) -> Self {
        Self {
            name: name_as_needed(name),
            place,
            columns: table.unique_names(),
        }
    }
}
