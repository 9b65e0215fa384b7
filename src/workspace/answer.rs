//! One side of a comparison, and what to call it beside the other.

use std::path::Path;
use std::sync::{Arc, LazyLock};

use anyhow::bail;
use chrono::{DateTime, Local};
use itertools::Itertools;

use crate::a2a::Json;
use crate::artifact::{QueryResult, Turn, local};
use crate::compare::{self, CompareError, Comparison, Options, Reference, Side, Summary};
use crate::conversation::{ContextId, TurnIndex, TurnRecord};
use crate::settings::Settings;
use crate::table::Table;
use crate::table::read::LoadOptions;
use crate::{files, limits, text};

/// A result or a file, with what can tell it from the other side.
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

    /// Takes the result of `turn` that the user has named or numbered.
    pub fn picking(mut self, turn: &Turn, wanted: &str) -> anyhow::Result<Self> {
        let Some(result) = turn.result_called(wanted) else {
            let names = turn.results().map(|result| &result.name).join(", ");
            bail!("that turn has no result {wanted}; its results are: {names}");
        };
        if result.table.is_none() {
            bail!("the result {} has no table", result.name);
        }
        self.result = Some(result.clone());
        self.reference += &format!(":{wanted}");
        Ok(self)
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
