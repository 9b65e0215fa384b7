//! The form of each kind of step.

use itertools::Itertools;

use super::binder::{Binder, or_none};
use super::{Columns, names};
use crate::table::format::{ColumnFormat, DateForm, Scale};
use crate::table::step::{
    Aggregate, ColumnName, Measure, Period, Pivot, Retype, SortKey, Step, Whole, Window,
};
use crate::table::{Column, Kind};

const YES_OR_NO: [(bool, &str); 2] = [(true, "yes"), (false, "no")];
const TICK_ONE: &str = "Tick a column with Space";

pub(super) fn title(step: &Step) -> &'static str {
    match step {
        Step::Sort { .. } => "Sort",
        Step::Filter { .. } => "Filter",
        Step::Top { .. } => "Top rows",
        Step::Hide { .. } => "Hide a column",
        Step::Move { .. } => "Move a column",
        Step::Rename { .. } => "Rename the column",
        Step::Format { .. } => "Format",
        Step::Retype { .. } => "Correct the type",
        Step::Compute { .. } => "Computed column",
        Step::Window { .. } => "Add a column",
        Step::Period { .. } => "Dates by period",
        Step::Group { .. } => "Group",
        Step::Pivot(_) => "Pivot",
        Step::Unpivot { .. } => "Unpivot",
        Step::Drill { .. } | Step::Totals | Step::Unknown(_) => "Step",
    }
}

/// `columns` are those of the stage that the step is applied to.
pub(super) fn bind(step: &mut Step, columns: &Columns<'_>, form: &mut Binder<'_>) {
    let all = names(columns, |_| true);
    let numbers = names(columns, |column| column.kind() == Kind::Number);
    match step {
        Step::Sort { keys } => bind_sort(keys, columns, form),
        Step::Filter { column, condition } => {
            form.text("Condition", condition);
            form.one("Column", &all, column);
        }
        Step::Top {
            column,
            count,
            with_rest,
        } => {
            let mut typed = Some(*count);
            form.number("Rows", 1..=1_000_000, &mut typed);
            form.require(typed.is_some(), "Type how many rows to keep");
            *count = typed.unwrap_or(*count);
            form.one("Largest by", &all, column);
            form.one("Rest as a row", &YES_OR_NO, with_rest);
        }
        Step::Hide { column } => form.one("Column", &all, column),
        Step::Move { column, position } => {
            let positions = (0..all.len()).map(|at| (at, at + 1)).collect_vec();
            form.one("Position", &positions, position);
            form.one("Column", &all, column);
        }
        Step::Rename { column, name } => {
            form.text("New name", name);
            form.one("Column", &all, column);
        }
        Step::Format {
            columns: chosen,
            format,
        } => bind_format(chosen, format, columns, form),
        Step::Retype { column, to } => {
            form.one("Read as", &Retype::ALL.map(|to| (to, to.name())), to);
            form.one("Column", &all, column);
        }
        Step::Compute { name, expression } => {
            form.text("Expression", expression);
            form.text("Name", name);
        }
        Step::Window {
            function,
            column,
            within,
        } => {
            form.one("Show", &Window::ALL.map(|it| (it, it.name())), function);
            form.one("Of", &numbers, column);
            form.many(
                "Within each",
                &names(columns, |it| !it.is_measure()),
                within,
            );
        }
        Step::Period { column, period } => {
            let dates = names(columns, |column| matches!(column.kind(), Kind::Date(_)));
            form.one("Period", &Period::ALL.map(|it| (it, it.name())), period);
            form.one("Of", &dates, column);
        }
        Step::Group { by, measures } => bind_group(by, measures, columns, form),
        Step::Pivot(pivot) => bind_pivot(pivot, columns, form),
        Step::Unpivot { keep } => form.many("Keep as columns", &all, keep),
        Step::Drill { .. } | Step::Totals | Step::Unknown(_) => {}
    }
}

fn bind_sort(keys: &mut Vec<SortKey>, columns: &Columns<'_>, form: &mut Binder<'_>) {
    let choices = columns.iter().cartesian_product([false, true]);
    let options = choices.map(|((name, _), descending)| {
        let column = name.clone();
        let key = SortKey { column, descending };
        (key.clone(), key)
    });
    let options = or_none("nothing", options);
    // There is always a field for one more key.
    let mut fields = keys.drain(..).map(Some).chain([None]).collect_vec();
    for (index, key) in fields.iter_mut().enumerate() {
        form.one(
            if index == 0 { "First by" } else { "Then by" },
            &options,
            key,
        );
    }
    keys.extend(fields.into_iter().flatten());
    form.require(!keys.is_empty(), "Choose a column to sort by");
}

fn bind_format(
    chosen: &mut Vec<ColumnName>,
    format: &mut ColumnFormat,
    columns: &Columns<'_>,
    form: &mut Binder<'_>,
) {
    const SYMBOLS: [&str; 12] = [
        "%", "$", "€", "£", "¥", "₹", "CHF", "C$", "A$", "R$", "kr", "zł",
    ];
    // The first column decides which fields there are, and which others can share its format.
    let family = |column: &Column| std::mem::discriminant(&column.kind());
    let first = columns
        .iter()
        .find(|(name, _)| chosen.first() == Some(name));
    let first = first.map(|(_, column)| *column);
    match first.map(Column::kind) {
        Some(Kind::Number) => {
            let symbols = SYMBOLS.map(|symbol| (symbol.to_owned(), symbol));
            let units = [(String::new(), "plain")].into_iter().chain(symbols);
            let decimals = (0..=6).map(|decimals| (decimals, decimals));
            let scales = Scale::ALL.map(|scale| (scale, scale.name()));
            form.one("Unit", &or_none("as it is", units), &mut format.unit);
            form.one("Decimals", &or_none("auto", decimals), &mut format.decimals);
            form.one("In", &or_none("ones", scales), &mut format.scale);
        }
        Some(Kind::Date(_)) => {
            let forms = DateForm::ALL.map(|date| (date, date.patterns().example));
            form.one("Date", &or_none("as it is", forms), &mut format.date);
        }
        _ => {}
    }
    form.number("Width", ColumnFormat::WIDTHS, &mut format.width);
    let alike = names(columns, |column| {
        first.is_none_or(|first| family(first) == family(column))
    });
    form.many("Columns", &alike, chosen);
    form.require(!chosen.is_empty(), TICK_ONE);
}

/// The count, and then each way to measure a column.
fn aggregates() -> Vec<(Option<Aggregate>, String)> {
    or_none("count", Aggregate::ALL.map(|it| (it, it.name())))
}

/// The form has functions and columns, and the step has each function of each column that it suits.
fn bind_group(
    by: &mut Vec<ColumnName>,
    measures: &mut Vec<Measure>,
    columns: &Columns<'_>,
    form: &mut Binder<'_>,
) {
    let mut functions = Vec::new();
    let mut measured = Vec::new();
    for measure in measures.drain(..) {
        match measure {
            Measure::Count => functions.push(None),
            Measure::Of(aggregate, column) => {
                functions.push(Some(aggregate));
                measured.push(column);
            }
        }
    }
    let mut functions = functions
        .into_iter()
        .unique_by(|it| it.map(Aggregate::name))
        .collect_vec();
    let mut measured = measured.into_iter().unique().collect_vec();
    if functions.is_empty() {
        functions = vec![None, Some(Aggregate::Sum), Some(Aggregate::Mean)];
        let amounts = names(columns, Column::is_measure).into_iter();
        measured.extend(
            amounts
                .map(|(name, _)| name)
                .filter(|name| !by.contains(name)),
        );
    }
    let all = names(columns, |_| true);
    form.many("By", &all, by);
    form.many("Measures", &aggregates(), &mut functions);
    form.many("Of", &all, &mut measured);

    if functions.contains(&None) {
        measures.push(Measure::Count);
    }
    for (name, aggregate) in measured
        .iter()
        .cartesian_product(functions.iter().flatten())
    {
        if columns
            .iter()
            .any(|(known, column)| known == name && aggregate.suits(column))
        {
            measures.push(Measure::Of(*aggregate, name.clone()));
        }
    }
    form.require(!by.is_empty(), TICK_ONE);
    form.require(
        !measures.is_empty(),
        "Tick a measure, and a column that it suits",
    );
}

fn bind_pivot(pivot: &mut Pivot, columns: &Columns<'_>, form: &mut Binder<'_>) {
    const WHOLES: [(Whole, &str); 3] = [
        (Whole::Row, "share of row"),
        (Whole::Column, "share of column"),
        (Whole::Table, "share of all"),
    ];
    let all = names(columns, |_| true);
    let (mut function, mut measured) = match &pivot.measure {
        Measure::Count => (None, pivot.across.clone()),
        Measure::Of(aggregate, column) => (Some(*aggregate), column.clone()),
    };
    form.many("Rows", &all, &mut pivot.rows);
    form.one("Columns", &all, &mut pivot.across);
    form.one("Measure", &aggregates(), &mut function);
    form.one("Of", &all, &mut measured);
    form.one("Show as", &or_none("values", WHOLES), &mut pivot.share_of);
    form.one("Total column", &YES_OR_NO, &mut pivot.with_total);
    pivot.measure = function.map_or(Measure::Count, |function| Measure::Of(function, measured));
    form.require(
        !pivot.rows.is_empty(),
        "Tick a column for the rows with Space",
    );
}
