//! The SQL for one condition, key or measure.

use std::cmp::Ordering::{Equal, Greater, Less};

use crate::table::number::DecimalMark;
use crate::table::query::{Filter, Operator, Sort, Test, typed_number};
use crate::table::step::{Aggregate, Measure, Period, Retype, Stage};
use crate::table::{Cell, Column, DateStyle, Kind, Table, Unit, Value, is_plain};
use crate::text::sql::{name_as_needed, quote_text};

/// The names of a stage's columns, hidden or not, as SQL spells them.
pub(super) struct Names(pub Vec<String>);

impl Names {
    pub fn of(stage: &Stage) -> Self {
        let names = stage.table.unique_names();
        Self(names.iter().map(|name| name_as_needed(name)).collect())
    }
}

pub(super) fn literal(cell: Cell<'_>) -> String {
    match cell {
        Cell::Null => "NULL".into(),
        Cell::Number(_) | Cell::Boolean(_) => cell.text().into(),
        Cell::Text(text) | Cell::Json(text) => quote_text(text),
    }
}

/// Whether the column `name` has the value that it has in `row`.
pub(super) fn equals_cell(name: &str, column: &Column, row: usize) -> String {
    let value = match column.group_key(row) {
        Value::Null => return format!("{name} IS NULL"),
        Value::Number(number) => literal(number.to_cell()),
        Value::Date(moment) if column.cell(row).text().contains(':') => {
            return format!("julianday({name}) = julianday('{moment}')");
        }
        Value::Date(moment) => quote_text(&DateStyle::iso(moment)),
        Value::Boolean(_) | Value::Text(_) => literal(column.cell(row)),
    };
    format!("{name} = {value}")
}

pub(super) fn sort_term(names: &Names, table: &Table, sort: Sort) -> String {
    let column = &table.columns[sort.column];
    let direction = if sort.descending {
        "DESC"
    } else {
        "NULLS LAST"
    };
    format!("{}{} {direction}", names.0[sort.column], collation(column))
}

/// Text is compared in any letter case. Months and weekdays come with a collation of their own.
fn collation(column: &Column) -> &'static str {
    if column.kind() == Kind::Text && column.reading.calendar.is_none() {
        " COLLATE NOCASE"
    } else {
        ""
    }
}

pub(super) fn condition(names: &Names, table: &Table, filter: &Filter) -> String {
    let name = &names.0[filter.column];
    let operand = &filter.operand;
    match filter.test {
        Test::Contains => {
            let needle = quote_text(&operand.to_lowercase());
            format!("instr(lower({name}), {needle}) > 0")
        }
        Test::IsNull => format!("{name} IS NULL"),
        Test::IsNotNull => format!("{name} IS NOT NULL"),
        Test::Compare(operator) => {
            comparison(name, &table.columns[filter.column], operator, operand)
        }
    }
}

fn comparison(name: &str, column: &Column, operator: Operator, operand: &str) -> String {
    let sign = operator.sign;
    match column.kind() {
        Kind::Number => {
            let number = typed_number(operand);
            let number = number
                .as_ref()
                .map_or(Cell::Null, |number| number.to_cell());
            format!("{name} {sign} {}", literal(number))
        }
        Kind::Date(style) => {
            let Some(period) = style.period(operand) else {
                return "FALSE".into();
            };
            if operand.contains(':') {
                return format!("julianday({name}) {sign} julianday('{}')", period.start);
            }
            let before = format!("date({name}) < '{}'", period.start.date());
            let after = format!("date({name}) >= '{}'", period.end.date());
            match [Less, Equal, Greater].map(|order| operator.passes.contains(&order)) {
                [true, false, false] => before,
                [false, false, true] => after,
                [true, true, _] => format!("NOT {after}"),
                [false, true, true] => format!("NOT {before}"),
                [true, false, true] => format!("({before} OR {after})"),
                [false, _, false] => format!("NOT ({before} OR {after})"),
            }
        }
        Kind::Boolean => format!(
            "iif(lower({name}) IN ('true', '1'), 'true', iif({name} IS NULL, NULL, 'false')) {sign} {}",
            quote_text(&operand.to_lowercase())
        ),
        Kind::Text if is_plain(operand) => format!(
            "iif(CAST({name} AS NUMERIC) || '' = {name}, CAST({name} AS NUMERIC) {sign} {operand}, \
             {name} {sign} '{operand}')"
        ),
        Kind::Text => {
            let operand = quote_text(as_column_spells(column, operand));
            format!("{name} {sign} {operand}{}", collation(column))
        }
    }
}

/// `March` for `mar`, if the column holds months and has that one near its top.
fn as_column_spells<'a>(column: &'a Column, operand: &'a str) -> &'a str {
    const MAX_ROWS: usize = 10_000;

    let calendar = column.reading.calendar;
    let Some(rank) = calendar.and_then(|calendar| calendar.rank(operand)) else {
        return operand;
    };
    let mut rows = 0..column.cells.len().min(MAX_ROWS);
    let row = rows.find(|&row| column.calendar_rank(row) == Some(rank));
    row.map_or(operand, |row| column.cell(row).text())
}

/// `filter` is a `FILTER` clause, or nothing.
pub(super) fn measure(measure: &Measure, filter: &str) -> String {
    let Measure::Of(aggregate, column) = measure else {
        return format!("count(*){filter}");
    };
    let column = name_as_needed(column);
    match aggregate {
        Aggregate::Mean => format!("avg({column}){filter}"),
        Aggregate::Distinct => format!("count(DISTINCT {column}){filter}"),
        _ => format!("{}({column}){filter}", aggregate.name()),
    }
}

pub(super) fn period(name: &str, period: Period) -> String {
    match period {
        Period::Day => format!("date({name})"),
        Period::Week => format!("date({name}, '-6 days', 'weekday 1')"),
        Period::Month => format!("strftime('%Y-%m', {name})"),
        Period::Quarter => {
            format!("strftime('%Y-Q', {name}) || ((strftime('%m', {name}) + 2) / 3)")
        }
        Period::Year => format!("CAST(strftime('%Y', {name}) AS INTEGER)"),
    }
}

/// The column as another type, and whether that is sure to be what the step gives. The step reads
/// a cell's spelling, of which SQL has only the value.
pub(super) fn retyped(name: &str, column: &Column, to: Retype) -> (String, bool) {
    let is_number = column.kind() == Kind::Number;
    let mark = match to {
        Retype::Number => DecimalMark::Point,
        Retype::DecimalComma => DecimalMark::Comma,
        _ => column.reading.decimal_mark,
    };
    let is_read_already = is_number && mark == column.reading.decimal_mark;
    let number = match mark {
        _ if is_number => name.to_owned(),
        DecimalMark::Point => format!("CAST(replace({name}, ',', '') AS NUMERIC)"),
        DecimalMark::Comma => {
            format!("CAST(replace(replace({name}, '.', ''), ',', '.') AS NUMERIC)")
        }
    };
    let date = |pattern: &str, [year, month, day]: [usize; 3]| {
        let part = |group| format!("regexp_replace({name}, '{pattern}', '\\{group}')");
        let parts = format!("{}, {}, max(1, 0 + {})", part(year), part(month), part(day));
        (format!("date(printf('%04d-%02d-%02d', {parts}))"), false)
    };
    match to {
        Retype::Text => (format!("CAST({name} AS TEXT)"), column.kind() == Kind::Text),
        Retype::Percent if column.unit() != Unit::Percent => {
            (format!("{number} / 100.0"), is_read_already)
        }
        Retype::Number | Retype::DecimalComma | Retype::Percent | Retype::Label => {
            (number, is_read_already)
        }
        Retype::DayFirst => date(r"^(\d+)\D(\d+)\D(\d+).*", [3, 2, 1]),
        Retype::MonthFirst => date(r"^(\d+)\D(\d+)\D(\d+).*", [3, 1, 2]),
        Retype::YearFirst => date(r"^(\d{4})\D?(\d\d?)\D?(\d?\d?).*", [1, 2, 3]),
    }
}
