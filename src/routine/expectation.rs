//! What a routine expects of an answer, and each way in which an answer falls short of it.

use itertools::Itertools;

use crate::artifact::Turn;
use crate::compare::{Options, Tolerance};
use crate::table::{Builder, Cell, Column, Kind, Table, Value};
use crate::text;
use crate::workspace::Answer;

#[derive(Debug, Default)]
pub(super) struct Expectation {
    pub rows: Option<usize>,
    pub table: Option<Answer>,
    /// Columns and the values that one row has in all of them.
    pub row: Vec<(String, String)>,
    pub sql_contains: Vec<String>,
    pub text_contains: Vec<String>,
    pub seconds: Option<f64>,
}

impl Expectation {
    /// A line for each expectation that `turn` does not meet. `answer` is its main result.
    pub fn failures(&self, turn: &Turn, answer: &Answer, options: &Options) -> Vec<String> {
        let mut failures = Vec::new();
        match turn
            .main_result()
            .and_then(|result| result.table.as_deref())
        {
            Some(table) => {
                failures.extend(self.count_failure(table));
                failures.extend(self.table_failure(table, answer, options));
                failures.extend(self.row_failure(table, options.tolerance.as_ref()));
            }
            None if self.rows.is_some() || self.table.is_some() || !self.row.is_empty() => {
                failures.push("table: the answer has none".to_owned());
            }
            None => {}
        }

        let sql = turn
            .answer_results()
            .filter_map(|result| result.sql.as_deref())
            .join("\n");
        let searches = [
            ("sql_contains", &self.sql_contains, sql, "SQL"),
            ("text_contains", &self.text_contains, turn.text(), "prose"),
        ];
        for (key, wanted, content, place) in searches {
            let content = loose(&content);
            let missing = wanted
                .iter()
                .filter(|words| !content.contains(&loose(words)));
            failures.extend(missing.map(|words| format!("{key}: “{words}” is not in the {place}")));
        }

        let took = turn.elapsed.as_secs_f64();
        if let Some(seconds) = self.seconds.filter(|&seconds| took > seconds) {
            failures.push(format!(
                "seconds: expected at most {seconds}, took {took:.1}"
            ));
        }
        failures
    }

    fn count_failure(&self, table: &Table) -> Option<String> {
        let expected = self.rows?;
        let whole = match table.total_rows() {
            Some(total) if table.possibly_cut => total,
            None if table.possibly_cut => {
                return Some(format!("rows: expected {expected}, got {}", table.extent()));
            }
            _ => table.data_len() as u64,
        };
        (whole != expected as u64).then(|| format!("rows: expected {expected}, got {whole}"))
    }

    fn table_failure(&self, table: &Table, answer: &Answer, options: &Options) -> Option<String> {
        let expected = self.table.as_ref()?;
        let name = &expected.place;
        match expected
            .compare(answer, options)
            .map(|comparison| comparison.summary)
        {
            Ok(summary) if !summary.is_same() => Some(format!(
                "table: differs from {name}: {}",
                summary.differences()
            )),
            Ok(_) if table.possibly_cut => Some(format!(
                "table: the answer has {}, so it cannot be held against {name}",
                table.extent()
            )),
            Ok(_) => None,
            Err(cause) => Some(format!("table: {cause}")),
        }
    }

    /// An agent names its columns as it likes, so where none has the name, any may hold the value.
    fn row_failure(&self, table: &Table, tolerance: Option<&Tolerance>) -> Option<String> {
        if self.row.is_empty() {
            return None;
        }
        let mut builder = Builder::new(self.row.iter().map(|(name, _)| name));
        builder.push(self.row.iter().map(|(_, value)| Cell::Text(value)));
        let expected = builder.finish();
        let wanted = expected.columns().iter().map(|wanted| {
            let name = text::identifier(wanted.name());
            let named = table
                .columns()
                .iter()
                .find(|column| text::identifier(column.name()) == name);
            (wanted, named.map_or(table.columns(), std::slice::from_ref))
        });
        let wanted = wanted.collect_vec();
        let is_the_row = |row: usize| {
            wanted.iter().all(|(wanted, columns)| {
                columns
                    .iter()
                    .any(|column| holds(column, row, wanted, tolerance))
            })
        };
        if table.data_rows().any(is_the_row) {
            return None;
        }
        let values = self
            .row
            .iter()
            .map(|(name, value)| format!("{name} = {value}"))
            .join(" and ");
        Some(format!("row: none of {} has {values}", table.extent()))
    }
}

/// Whether a cell has the one value of `wanted`.
fn holds(column: &Column, row: usize, wanted: &Column, tolerance: Option<&Tolerance>) -> bool {
    if column.cell(row).text() == wanted.cell(0).text() {
        return true;
    }
    match (column.value(row), column.kind()) {
        (Value::Number(found), _) => wanted.number(0).is_some_and(|wanted| {
            found == wanted
                || (column.is_measure()
                    && tolerance.is_some_and(|tolerance| tolerance.allows(&wanted, &found)))
        }),
        (Value::Null, _) | (_, Kind::Text) => false,
        (value, _) => value == wanted.value(0),
    }
}

/// Words without their letter case and layout.
fn loose(words: &str) -> String {
    words.split_whitespace().join(" ").to_lowercase()
}
