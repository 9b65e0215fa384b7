//! Sorting, filtering and finding: which rows of a table show, and in what order.

use std::cmp::{Ordering, Reverse};
use std::fmt;

use super::number::{DecimalMark, Spelling};
use super::{Column, Kind, Number, Table, Unit, Value, is_plain};
use crate::text;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Query {
    pub sort: Option<Sort>,
    pub filters: Vec<Filter>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sort {
    pub column: usize,
    pub descending: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Filter {
    pub column: usize,
    pub(super) test: Test,
    /// What the cells are compared with, as it is shown.
    pub(super) operand: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Test {
    Contains,
    IsNull,
    IsNotNull,
    Compare(Operator),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Operator {
    pub sign: &'static str,
    pub passes: &'static [Ordering],
}

/// The longer signs come first, so that `>=` is not taken for `>`.
const OPERATORS: [(&str, &[Ordering]); 8] = {
    use Ordering::{Equal, Greater, Less};
    [
        (">=", &[Greater, Equal]),
        ("<=", &[Less, Equal]),
        ("!=", &[Less, Greater]),
        ("<>", &[Less, Greater]),
        ("==", &[Equal]),
        (">", &[Greater]),
        ("<", &[Less]),
        ("=", &[Equal]),
    ]
};

/// Why a typed filter cannot be used, and how to write one that can.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub(crate) enum FilterError {
    #[error("There is no such column.")]
    NoColumn,
    #[error("{column} holds numbers: write one as in {sign} 1200.5")]
    NotNumber { column: String, sign: &'static str },
    #[error("{column} holds percentages: write one as in {sign} 50% or {sign} 0.5")]
    NotPercent { column: String, sign: &'static str },
    #[error("{column} holds dates: write one as in {sign} 2026-01-31")]
    NotDate { column: String, sign: &'static str },
}

impl Filter {
    /// Reads text to look for, or a comparison such as `> 100`, `= West` or `!= null`.
    pub(crate) fn read(table: &Table, column: usize, typed: &str) -> Result<Self, FilterError> {
        let typed = typed.trim();
        let filter = |test, operand: &str| Self {
            column,
            test,
            operand: operand.to_owned(),
        };
        let comparison = OPERATORS.iter().find_map(|&(sign, passes)| {
            Some((Operator { sign, passes }, typed.strip_prefix(sign)?.trim()))
        });
        let Some((operator, operand)) = comparison else {
            return Ok(filter(Test::Contains, typed));
        };
        let column = table.columns.get(column).ok_or(FilterError::NoColumn)?;
        match operator.sign {
            "=" | "==" if operand.eq_ignore_ascii_case("null") => Ok(filter(Test::IsNull, "")),
            "!=" | "<>" if operand.eq_ignore_ascii_case("null") => Ok(filter(Test::IsNotNull, "")),
            sign => {
                let operand = checked_operand(column, sign, operand)?;
                Ok(filter(Test::Compare(operator), operand))
            }
        }
    }

    pub(super) fn retain(&self, column: &Column, rows: &mut Vec<u32>) {
        let is_null = |row: &u32| column.value(*row as usize) == Value::Null;
        match self.test {
            Test::Contains if self.operand.is_empty() => {}
            Test::Contains => rows.retain(|&row| column.contains(row as usize, &self.operand)),
            Test::IsNull => rows.retain(is_null),
            Test::IsNotNull => rows.retain(|row| !is_null(row)),
            Test::Compare(operator) => {
                let compare = comparison(column, &self.operand);
                rows.retain(|&row| {
                    compare(row as usize).is_some_and(|order| operator.passes.contains(&order))
                });
            }
        }
    }
}

fn checked_operand<'a>(
    column: &Column,
    sign: &'static str,
    operand: &'a str,
) -> Result<&'a str, FilterError> {
    let name = column.name().to_owned();
    match column.kind() {
        Kind::Number => {
            let Some(number) = typed_number(operand) else {
                return Err(FilterError::NotNumber { column: name, sign });
            };
            // Whoever types 50 beside 82% seldom means 5,000%.
            let lacks_percent_sign = column.unit() == Unit::Percent
                && !operand.contains('%')
                && number.float().abs() > 1.0;
            if lacks_percent_sign {
                return Err(FilterError::NotPercent { column: name, sign });
            }
            Ok(operand)
        }
        Kind::Date(style) if style.period(operand).is_some() => Ok(operand),
        Kind::Date(_) => Err(FilterError::NotDate { column: name, sign }),
        Kind::Boolean | Kind::Text => Ok(operand.trim_matches(['"', '\''])),
    }
}

/// A number is typed as the grid shows it, with a decimal point.
pub(super) fn typed_number(typed: &str) -> Option<Number<'_>> {
    Spelling::parse(typed)?.value(DecimalMark::Point)
}

/// How the value in a row stands to `operand`. A null has no order.
fn comparison<'a>(column: &'a Column, operand: &'a str) -> impl Fn(usize) -> Option<Ordering> {
    let number = typed_number(operand);
    let period = match column.kind() {
        Kind::Date(style) => style.period(operand),
        _ => None,
    };
    let rank = column
        .reading
        .calendar
        .and_then(|calendar| calendar.rank(operand));
    let words = folded(operand);
    move |row| match column.value(row) {
        Value::Null => None,
        Value::Number(value) => Some(value.cmp(number.as_ref()?)),
        Value::Date(moment) if period.as_ref()?.contains(&moment) => Some(Ordering::Equal),
        Value::Date(moment) => Some(moment.cmp(&period.as_ref()?.start)),
        Value::Boolean(truth) => Some(truth.to_string().cmp(&words)),
        Value::Text(_) if rank.is_some() => Some(column.calendar_rank(row)?.cmp(&rank?)),
        Value::Text(text) if is_plain(text) && is_plain(operand) => {
            Some(Number::from_plain(text).cmp(&Number::from_plain(operand)))
        }
        Value::Text(text) => Some(folded(text).cmp(&words)),
    }
}

impl fmt::Display for Filter {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.test {
            Test::Contains => write!(formatter, "has “{}”", self.operand),
            Test::IsNull => formatter.write_str("= null"),
            Test::IsNotNull => formatter.write_str("!= null"),
            Test::Compare(operator) => write!(formatter, "{} {}", operator.sign, self.operand),
        }
    }
}

fn folded(text: &str) -> String {
    if text.is_ascii() {
        text.to_ascii_lowercase()
    } else {
        text.chars().flat_map(char::to_lowercase).collect()
    }
}

impl Query {
    /// The rows that pass the filters, in order. Totals are never among them.
    pub fn rows(&self, table: &Table) -> Vec<u32> {
        let mut rows = Vec::with_capacity(table.data_len());
        rows.extend(table.data_rows().map(|row| row as u32));
        for filter in &self.filters {
            filter.retain(&table.columns[filter.column], &mut rows);
        }
        if let Some(Sort { column, descending }) = self.sort {
            table.columns[column].sort(&mut rows, descending);
        }
        rows
    }
}

impl Column {
    /// Whether a cell holds `needle`, as it was spelt or as it is shown.
    pub fn contains(&self, row: usize, needle: &str) -> bool {
        if text::find(self.cell(row).text(), needle).is_some() {
            return true;
        }
        let may_be_shown = self.is_measure() && !needle.bytes().all(|byte| byte.is_ascii_digit());
        may_be_shown && needle.contains(|c: char| c.is_ascii_digit()) && self.shows(row, needle)
    }

    fn shows(&self, row: usize, needle: &str) -> bool {
        self.shown(row).contains(needle) || self.rounded(row).contains(needle)
    }

    /// Orders `rows` by this column. Equal values keep their order, and missing ones go last.
    pub(super) fn sort(&self, rows: &mut Vec<u32>, descending: bool) {
        let mut missing = Vec::new();
        let mut keyed = Vec::with_capacity(rows.len());
        for (position, &row) in (0..).zip(rows.iter()) {
            match self.sort_key(row as usize) {
                Some(key) if descending => keyed.push((!key, position)),
                Some(key) => keyed.push((key, position)),
                None => missing.push(row),
            }
        }
        keyed.sort_unstable();
        for (_, position) in &mut keyed {
            *position = rows[*position as usize];
        }
        for tied in keyed.chunk_by_mut(|left, right| left.0 == right.0) {
            if tied.len() > 1 {
                self.break_ties(tied, descending);
            }
        }
        rows.clear();
        rows.extend(keyed.into_iter().map(|(_, row)| row));
        rows.extend(missing);
    }

    /// An integer that orders as the value does, as far as its first digits or letters go.
    fn sort_key(&self, row: usize) -> Option<u64> {
        const SIGN: u64 = 1 << 63;
        match self.value(row) {
            Value::Null => None,
            Value::Number(number) => {
                let bits = (number.float() + 0.0).to_bits();
                Some(if bits & SIGN == 0 { bits | SIGN } else { !bits })
            }
            Value::Date(moment) => Some(moment.and_utc().timestamp_micros().cast_unsigned() ^ SIGN),
            Value::Boolean(truth) => Some(truth.into()),
            Value::Text(_) if self.reading.calendar.is_some() => {
                Some(i64::from(self.calendar_rank(row)?).cast_unsigned() ^ SIGN)
            }
            Value::Text(text) => {
                let head = folded(&text[..text.ceil_char_boundary(24)]);
                let length = head.len().min(8);
                let mut bytes = [0; 8];
                bytes[..length].copy_from_slice(&head.as_bytes()[..length]);
                Some(u64::from_be_bytes(bytes))
            }
        }
    }

    /// Orders rows that share a sort key by their whole values, where the key may not hold those.
    fn break_ties(&self, tied: &mut [(u64, u32)], descending: bool) {
        let text = |row: u32| self.cell(row as usize).text();
        let is_longer = |bytes| tied.iter().any(|&(_, row)| text(row).len() > bytes);
        let by_value = match self.kind() {
            Kind::Number => self.reading.has_long_numbers,
            Kind::Date(_) => is_longer("2026-01-31 09:30:00.000001".len()),
            Kind::Boolean => false,
            Kind::Text => {
                if self.reading.calendar.is_none() && is_longer(7) {
                    sort_by_cached_key(tied, descending, |row| folded(text(row)));
                }
                return;
            }
        };
        if by_value {
            sort_by_cached_key(tied, descending, |row| self.value(row as usize));
        }
    }
}

fn sort_by_cached_key<K: Ord>(tied: &mut [(u64, u32)], descending: bool, key: impl Fn(u32) -> K) {
    if descending {
        tied.sort_by_cached_key(|&(_, row)| Reverse(key(row)));
    } else {
        tied.sort_by_cached_key(|&(_, row)| key(row));
    }
}
