//! Steps as one local query that gives the same table, with a common table expression for each.
//!
//! Every expression keeps the hidden columns too, and only the last `SELECT` picks and orders.

mod terms;

use std::sync::Arc;

use itertools::Itertools;

use self::terms::{Names, condition, equals_cell, literal, measure, period, retyped, sort_term};
use super::{ColumnName, GroupKey, Measure, Pipeline, Pivot, Stage, Step, Whole, Window};
use super::{group, totals};
use crate::table::column::Additivity;
use crate::table::query::Sort;
use crate::table::sql;
use crate::text;
use crate::text::sql::{name_as_needed, quote_text};

impl Pipeline {
    /// The query of its steps over the table named `source`.
    pub fn to_sql(&self, source: &str) -> String {
        let steps = self.steps();
        let stages = self.stages();
        let mut writer = Writer {
            expressions: Vec::new(),
            relation: Relation {
                name: name_as_needed(source),
                order: Vec::new(),
            },
            earlier: Vec::new(),
            row_order: None,
            comments: String::new(),
        };
        let is_ordered = |step: &Step| step.reads_order() || matches!(step, Step::Unpivot { .. });
        if steps.iter().any(is_ordered) {
            writer.number_rows(stages);
        }
        for (step, [input, output]) in steps.iter().zip(stages.array_windows()) {
            writer
                .earlier
                .push((input.clone(), writer.relation.clone()));
            writer.comments += &match &output.misfit {
                Some(misfit) => comment(&format!("Left out: {step}, as {misfit}")),
                None => comment(&step.to_string()),
            };
            if output.misfit.is_none() {
                writer.add(step, input, output);
            }
        }
        writer.finish(self.last())
    }
}

fn comment(words: &str) -> String {
    format!("-- {}\n", text::line(words))
}

/// The source, or the expression that stands for a stage.
#[derive(Clone)]
struct Relation {
    name: String,
    /// How its rows are ordered, the first key first.
    order: Vec<Sort>,
}

struct Writer {
    expressions: Vec<String>,
    relation: Relation,
    /// The relation of each stage so far.
    earlier: Vec<(Arc<Stage>, Relation)>,
    /// The column that breaks ties, where some step depends on the order of the rows.
    row_order: Option<String>,
    /// The steps in words since the last expression.
    comments: String,
}

impl Writer {
    fn push(&mut self, select: &str) {
        let name = format!("step_{}", self.expressions.len() + 1);
        let body = std::mem::take(&mut self.comments) + select;
        let body = body.lines().map(|line| format!("  {line}")).join("\n");
        self.expressions.push(format!("{name} AS (\n{body}\n)"));
        self.relation.name = name;
    }

    /// Adds an expression of `items` from the latest relation, with `clauses` after its `FROM`.
    fn select(&mut self, items: &[String], clauses: &str) {
        let from = &self.relation.name;
        self.push(&format!("{}\nFROM {from}{clauses}", select_list(items)));
    }

    fn number_rows(&mut self, stages: &[Arc<Stage>]) {
        let mut name = "row_order".to_owned();
        while stages.iter().any(|stage| stage.has_column(&name)) {
            name.push('_');
        }
        self.select(&["*".into(), format!("row_number() OVER () AS {name}")], "");
        self.row_order = Some(name);
    }

    /// `ORDER BY` with `first` and then the order so far, or nothing if there is no order.
    fn order_by(&self, first: Option<Sort>, stage: &Stage) -> String {
        let names = Names::of(stage);
        let sorts = first.iter().chain(&self.relation.order);
        let sorts = sorts.unique_by(|sort| sort.column);
        let terms = sorts.map(|sort| sort_term(&names, &stage.table, *sort));
        match terms.chain(self.row_order.clone()).join(", ") {
            terms if terms.is_empty() => terms,
            terms => format!("ORDER BY {terms}"),
        }
    }

    /// The step fits, so every column that it names is there.
    fn add(&mut self, step: &Step, input: &Stage, output: &Stage) {
        let names = Names::of(input);
        match step {
            Step::Sort { .. } => {
                self.relation.order.splice(..0, output.sort.iter().copied());
            }
            Step::Filter { .. } => {
                let filters = output.filters.last().into_iter();
                let conditions = filters.map(|filter| condition(&names, &input.table, filter));
                self.keep_where(conditions.collect());
            }
            Step::Top { column, count, .. } => self.top(column, *count, input, output),
            Step::Rename { .. } => {
                let renamed = Names::of(output).0.into_iter().zip(names.0);
                self.select_each(renamed.map(|(new, old)| alias(&old, &new)).collect());
            }
            Step::Retype { column, to } => {
                let mut items = names.0;
                if let Ok(index) = input.table.index_of(column) {
                    let (value, is_exact) =
                        retyped(&items[index], &input.table.columns[index], *to);
                    if !is_exact {
                        self.comments +=
                            &comment("SQL does not see how a cell was spelt, so this may differ.");
                    }
                    items[index] = alias(&value, &items[index]);
                }
                self.select_each(items);
            }
            Step::Compute { expression, .. } => {
                if step.reads_order() {
                    let order_by = self.order_by(None, input);
                    // Without a limit, SQLite is free to drop the order of a subquery.
                    self.select(&["*".into()], &format!("\n{order_by} LIMIT -1"));
                }
                self.add_column(&sql::runnable_expression(expression), output);
            }
            Step::Window {
                function,
                column,
                within,
            } => self.add_column(&self.window(*function, column, within, input), output),
            Step::Period { column, period: to } => {
                self.add_column(&period(&name_as_needed(column), *to), output);
            }
            Step::Group { by, measures } => self.group(by, measures, input, output),
            Step::Pivot(pivot) => self.pivot(pivot, input, output),
            Step::Unpivot { keep } => self.unpivot(keep, input, output),
            Step::Drill { keys } => self.drill(keys, input, output),
            // These show in the last SELECT, if at all.
            Step::Hide { .. }
            | Step::Move { .. }
            | Step::Format { .. }
            | Step::Totals
            | Step::Unknown(_) => {}
        }
    }

    fn keep_where(&mut self, conditions: Vec<String>) {
        self.select(
            &["*".into()],
            &format!("\nWHERE {}", conditions.join(" AND ")),
        );
    }

    /// `items` has one for each column.
    fn select_each(&mut self, mut items: Vec<String>) {
        items.extend(self.row_order.clone());
        self.select(&items, "");
    }

    fn add_column(&mut self, value: &str, output: &Stage) {
        let name = Names::of(output).0.pop().unwrap_or_default();
        self.select(&["*".into(), format!("{value} AS {name}")], "");
    }

    fn window(
        &self,
        function: Window,
        column: &str,
        within: &[ColumnName],
        input: &Stage,
    ) -> String {
        let column = name_as_needed(column);
        let partition = match within.iter().map(|name| name_as_needed(name)).join(", ") {
            keys if keys.is_empty() => keys,
            keys => format!("PARTITION BY {keys} "),
        };
        let in_order = format!("{partition}{}", self.order_by(None, input));
        let before = format!("lag({column}) OVER ({in_order})");
        match function {
            Window::Share => format!("1.0 * {column} / sum({column}) OVER ({})", partition.trim()),
            Window::RunningTotal => format!("sum({column}) OVER ({in_order})"),
            Window::Rank => format!(
                "iif({column} IS NULL, NULL, rank() OVER ({partition}ORDER BY {column} DESC))"
            ),
            Window::Change => format!("{column} - {before}"),
            Window::PercentChange => format!("1.0 * ({column} - {before}) / abs({before})"),
        }
    }

    fn top(&mut self, column: &str, count: usize, input: &Stage, output: &Stage) {
        let by = input.table.index_of(column).ok().map(|column| Sort {
            column,
            descending: true,
        });
        let order_by = self.order_by(by, input);
        if Arc::ptr_eq(&input.table, &output.table) {
            self.select(&["*".into()], &format!("\n{order_by}\nLIMIT {count}"));
            self.relation.order.splice(..0, by);
            return;
        }
        let place = self.row_order.clone().unwrap_or_default();
        let mut items = Names::of(input).0;
        let mut rest = summary_row(input, 0..items.len(), "printf('Other (%,d)', count(*))");
        items.push(format!("row_number() OVER ({order_by}) AS {place}"));
        rest.push(format!("min({place})"));
        self.select(&items, "");
        let ranked = &self.relation.name;
        self.push(&format!(
            "SELECT * FROM {ranked} WHERE {place} <= {count}\nUNION ALL\n\
             {}\nFROM {ranked} WHERE {place} > {count}",
            select_list(&rest)
        ));
        self.relation.order.clear();
    }

    fn group(&mut self, by: &[ColumnName], measures: &[Measure], input: &Stage, output: &Stage) {
        let keys = input.table.indices_of(by).unwrap_or_default();
        let all = group::or_usual_measures(input, &keys, measures);
        self.group_by(by, all.iter().map(|of| measure(of, "")).collect(), output);
        if group::is_largest_first(&input.table, &keys, measures) {
            self.relation.order = vec![Sort {
                column: keys.len(),
                descending: true,
            }];
        }
        self.renumber_rows(output);
    }

    /// The rows of a new table are numbered as it has them, for that is what breaks later ties.
    fn renumber_rows(&mut self, stage: &Stage) {
        let Some(name) = &self.row_order else { return };
        let mut items = Names::of(stage).0;
        items.push(format!(
            "row_number() OVER ({}) AS {name}",
            self.order_by(None, stage)
        ));
        self.select(&items, "");
        self.relation.order.clear();
    }

    fn group_by(&mut self, keys: &[ColumnName], measures: Vec<String>, output: &Stage) {
        let keys = keys.iter().map(|key| name_as_needed(key)).collect_vec();
        let values = keys.iter().chain(&measures).zip(Names::of(output).0);
        let mut items = values
            .map(|(value, name)| alias(value, &name))
            .collect_vec();
        items.extend(
            self.row_order
                .iter()
                .map(|name| format!("min({name}) AS {name}")),
        );
        self.select(&items, &format!("\nGROUP BY {}", keys.join(", ")));
        let descending = false;
        self.relation.order = (0..keys.len())
            .map(|column| Sort { column, descending })
            .collect();
    }

    fn pivot(&mut self, pivot: &Pivot, input: &Stage, output: &Stage) {
        let across = output
            .origin
            .as_ref()
            .and_then(|origin| origin.across.as_ref());
        let Some(across) = across else { return };
        let key = &input.table.columns[across.key];
        let of_row = measure(&pivot.measure, "");
        let mut measures = Vec::new();
        for &row in &across.first_rows {
            let is_value = equals_cell(&name_as_needed(&pivot.across), key, row);
            let cell = measure(&pivot.measure, &format!(" FILTER (WHERE {is_value})"));
            measures.push(match pivot.share_of {
                None => cell,
                Some(Whole::Row) => format!("1.0 * {cell} / {of_row}"),
                Some(Whole::Column) => format!("1.0 * {cell} / sum({cell}) OVER ()"),
                Some(Whole::Table) => format!("1.0 * {cell} / sum({of_row}) OVER ()"),
            });
        }
        if pivot.with_total {
            measures.push(of_row);
        }
        self.group_by(&pivot.rows, measures, output);
        self.renumber_rows(output);
    }

    fn unpivot(&mut self, keep: &[ColumnName], input: &Stage, output: &Stage) {
        let shown = input.named_columns().into_iter().map(|(name, _)| name);
        let turned = shown.filter(|name| !keep.contains(name)).collect_vec();
        let case =
            |name: &String| format!("WHEN {} THEN {}", quote_text(name), name_as_needed(name));
        let mut values = keep.iter().map(|name| name_as_needed(name)).collect_vec();
        values.push("turned.column2".into());
        values.push(format!(
            "CASE turned.column2 {} END",
            turned.iter().map(case).join(" ")
        ));
        let named = values.iter().zip(Names::of(output).0);
        let mut items = named.map(|(value, name)| alias(value, &name)).collect_vec();
        items.push(format!(
            "row_number() OVER ({}, turned.column1) AS {}",
            self.order_by(None, input),
            self.row_order.as_deref().unwrap_or_default()
        ));
        let mut list = (1..)
            .zip(&turned)
            .map(|(at, name)| format!("({at}, {})", quote_text(name)));
        self.select(&items, &format!(", (VALUES {}) AS turned", list.join(", ")));
        self.relation.order.clear();
    }

    fn drill(&mut self, keys: &[GroupKey], input: &Stage, output: &Stage) {
        let Some(origin) = &input.origin else { return };
        let mut earlier = self.earlier.iter();
        if let Some((_, relation)) = earlier.find(|(stage, _)| Arc::ptr_eq(stage, &origin.input)) {
            self.relation = relation.clone();
        }
        let first_row = output.rows.as_ref().and_then(|rows| rows.first());
        let is_key = |key: &GroupKey| match (output.table.index_of(&key.column), first_row) {
            (Ok(index), Some(&row)) => {
                let name = name_as_needed(&key.column);
                equals_cell(&name, &output.table.columns[index], row as usize)
            }
            _ => "FALSE".into(),
        };
        self.keep_where(keys.iter().map(is_key).collect());
    }

    fn finish(self, last: &Stage) -> String {
        let names = Names::of(last);
        let shown = last.columns.iter().map(|&index| names.0[index].clone());
        let from = &self.relation.name;
        let mut select = format!("{}\nFROM {from}", select_list(&shown.collect_vec()));
        let order_by = self.order_by(None, last);
        if !order_by.is_empty() {
            select = format!("{select}\n{order_by}");
        }
        if last.has_totals {
            let label = quote_text(totals::LABEL);
            let mut items = summary_row(last, last.columns.iter().copied(), &label);
            for (item, &index) in items.iter_mut().zip(&last.columns) {
                if let Some(total) = totals::known_total(last, &last.table.columns[index]) {
                    *item = literal(total.to_cell());
                }
            }
            let rows = select.lines().map(|line| format!("  {line}")).join("\n");
            // With no sum in it, a SELECT from the rows would give a total for each of them.
            let total = format!("{}\nFROM {from}", select_list(&items));
            let has_sum = items.iter().any(|item| item.starts_with("sum("));
            let total = if has_sum { total } else { select_list(&items) };
            select = format!("SELECT * FROM (\n{rows}\n)\nUNION ALL\n{total}");
        }
        if self.expressions.is_empty() {
            return self.comments + &select;
        }
        format!(
            "WITH {}\n{}{select}",
            self.expressions.join(",\n"),
            self.comments
        )
    }
}

/// The items of one row that stands for many, for these columns of a stage.
fn summary_row(stage: &Stage, columns: impl Iterator<Item = usize>, label: &str) -> Vec<String> {
    let names = Names::of(stage);
    let item = |index: usize| {
        if Some(index) == totals::label_column(stage) {
            label.to_owned()
        } else if stage.table.columns[index].additivity() == Additivity::Adds {
            format!("sum({})", names.0[index])
        } else {
            "NULL".to_owned()
        }
    };
    columns.map(item).collect()
}

fn alias(value: &str, name: &str) -> String {
    if value == name {
        value.to_owned()
    } else {
        format!("{value} AS {name}")
    }
}

/// On one line if that is short, and else with a line for each item.
fn select_list(items: &[String]) -> String {
    const MAX_LINE: usize = 70;

    match items.join(", ") {
        line if line.len() <= MAX_LINE => format!("SELECT {line}"),
        _ => format!("SELECT\n  {}", items.join(",\n  ")),
    }
}
