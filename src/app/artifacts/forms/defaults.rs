//! The step that a form starts out with, which is often the one that is wanted.

use itertools::Itertools;

use super::Columns;
use crate::app::action::NewStep;
use crate::table::step::{
    Aggregate, ColumnName, Measure, Period, Pivot, Retype, Stage, Step, Window,
};
use crate::table::{Column, Kind};

const TOP_ROWS: usize = 10;

/// `chosen` are the marked columns, or else the current one. The error says what the table lacks.
pub(super) fn step(
    kind: NewStep,
    stage: &Stage,
    chosen: &[ColumnName],
) -> Result<Step, &'static str> {
    let columns = stage.named_columns();
    let pick = Pick {
        columns: &columns,
        chosen,
    };
    let current = pick.first(|_| true).ok_or("This table has no columns.")?;
    let amount = pick
        .first(Column::is_measure)
        .ok_or("This table has no column of amounts.");
    let window = |function| {
        Ok(Step::Window {
            function,
            column: amount.clone()?,
            within: Vec::new(),
        })
    };
    Ok(match kind {
        NewStep::Share => return window(Window::Share),
        NewStep::RunningTotal => return window(Window::RunningTotal),
        NewStep::Rank => return window(Window::Rank),
        NewStep::Change => return window(Window::Change),
        NewStep::Top => Step::Top {
            column: amount?,
            count: TOP_ROWS,
            with_rest: true,
        },
        NewStep::Rename => Step::Rename {
            name: current.clone(),
            column: current,
        },
        NewStep::Format => Step::Format {
            format: pick
                .column(&current)
                .map(Column::format)
                .cloned()
                .unwrap_or_default(),
            columns: pick.with_pivoted_siblings(),
        },
        NewStep::Retype => Step::Retype {
            to: match pick.column(&current).map(Column::kind) {
                Some(Kind::Text) => Retype::Number,
                _ => Retype::Text,
            },
            column: current,
        },
        NewStep::Compute => Step::Compute {
            name: stage.free_name("computed"),
            expression: String::new(),
        },
        NewStep::Period => Step::Period {
            column: pick
                .first(|column| matches!(column.kind(), Kind::Date(_)))
                .ok_or(
                    "This table has no dates. If a column should hold them, correct its type.",
                )?,
            period: Period::Month,
        },
        NewStep::Group => Step::Group {
            by: pick.keys().unwrap_or_else(|| vec![current]),
            measures: [Measure::Count].into_iter().chain(pick.measure()).collect(),
        },
        NewStep::Pivot => {
            Step::Pivot(pick.pivot().ok_or(
                "A pivot needs two columns of labels: one for its rows, and one to spread.",
            )?)
        }
        NewStep::Unpivot => Step::Unpivot {
            keep: pick.all(is_label).collect(),
        },
    })
}

fn is_label(column: &Column) -> bool {
    !column.is_measure()
}

/// Whether it holds labels that repeat, as ids do not.
fn is_category(column: &Column) -> bool {
    is_label(column) && has_repeats(column)
}

fn has_repeats(column: &Column) -> bool {
    const SAMPLE: usize = 1000;

    !column.cells().take(SAMPLE).all_unique()
}

struct Pick<'a> {
    columns: &'a Columns<'a>,
    chosen: &'a [ColumnName],
}

impl Pick<'_> {
    fn column(&self, name: &str) -> Option<&Column> {
        let found = self.columns.iter().find(|(known, _)| known == name);
        found.map(|(_, column)| *column)
    }

    fn all(&self, suits: fn(&Column) -> bool) -> impl Iterator<Item = ColumnName> {
        let suiting = self.columns.iter().filter(move |(_, column)| suits(column));
        suiting.map(|(name, _)| name.clone())
    }

    fn among_chosen(&self, suits: fn(&Column) -> bool) -> impl Iterator<Item = ColumnName> {
        let chosen = self.chosen.iter().cloned();
        chosen.filter(move |name| self.column(name).is_some_and(suits))
    }

    /// The first column that suits among those that the user chose, or else among all.
    fn first(&self, suits: fn(&Column) -> bool) -> Option<ColumnName> {
        self.among_chosen(suits).chain(self.all(suits)).next()
    }

    /// The columns of a pivot hold one measure, and so are formatted together.
    fn with_pivoted_siblings(&self) -> Vec<ColumnName> {
        match self.chosen {
            [only] if self.column(only).is_some_and(Column::is_pivoted) => {
                self.all(Column::is_pivoted).collect()
            }
            chosen => chosen.to_vec(),
        }
    }

    fn keys(&self) -> Option<Vec<ColumnName>> {
        let keys: Vec<_> = self.among_chosen(is_label).collect();
        if keys.is_empty() {
            Some(vec![self.first(is_label)?])
        } else {
            Some(keys)
        }
    }

    fn measure(&self) -> Option<Measure> {
        let name = self.first(Column::is_measure)?;
        if self.column(&name)?.holds_averages() {
            Some(Measure::Of(Aggregate::Mean, name))
        } else {
            Some(Measure::Of(Aggregate::Sum, name))
        }
    }

    /// The current column goes across, unless it is the table's first labels: those go down.
    fn pivot(&self) -> Option<Pivot> {
        let mut keys: Vec<_> = self.among_chosen(is_label).collect();
        if keys.len() < 2 {
            let labels = self.all(is_category).chain(self.all(is_label));
            let mut candidates = labels.chain(self.all(has_repeats)).unique();
            let down = candidates.next()?;
            let current = self.among_chosen(is_category).find(|name| *name != down);
            keys = vec![down, current.or_else(|| candidates.next())?];
        }
        Some(Pivot {
            across: keys.pop()?,
            rows: keys,
            measure: self.measure().unwrap_or(Measure::Count),
            share_of: None,
            with_total: false,
        })
    }
}
