//! Sorting, filtering and finding: which rows of a table show, and in what order.

use std::cmp::{Ordering, Reverse};
use std::fmt;

use super::{Cell, Column, Kind, Table, decimal, is_plain};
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
    test: Test,
    value: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Test {
    Contains,
    /// Whether the value is to be missing, or to be there.
    Null(bool),
    /// The operator as shown, and the orderings that pass it.
    Compare(&'static str, &'static [Ordering]),
}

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

impl Filter {
    /// Reads text to look for, or a comparison such as `> 100`, `= West` or `!= null`.
    pub fn parse(table: &Table, column: usize, typed: &str) -> Result<Self, String> {
        let typed = typed.trim();
        let comparison = OPERATORS
            .iter()
            .find_map(|&(sign, passes)| Some((sign, passes, typed.strip_prefix(sign)?.trim())));
        let Some((sign, passes, value)) = comparison else {
            return Ok(Self {
                column,
                test: Test::Contains,
                value: typed.to_owned(),
            });
        };
        let Column { name, kind, .. } = table
            .columns
            .get(column)
            .ok_or("There is no such column.")?;
        if value.eq_ignore_ascii_case("null") && matches!(sign, "=" | "==" | "!=" | "<>") {
            return Ok(Self {
                column,
                test: Test::Null(sign.starts_with('=')),
                value: String::new(),
            });
        }
        let value = match kind {
            Kind::Number => {
                let bare = value.replace(',', "");
                let is_grouped = !value.contains(',') || text::group_digits(&bare) == value;
                let number = bare
                    .parse::<f64>()
                    .ok()
                    .filter(|number| number.is_finite() && is_grouped);
                let number = number.ok_or_else(|| {
                    format!("{name} holds numbers: write one as in {sign} 1200.5")
                })?;
                if is_plain(&bare) {
                    bare
                } else {
                    number.to_string()
                }
            }
            Kind::Date(style) if style.period(value).is_some() => value.to_owned(),
            Kind::Date(_) => {
                return Err(format!(
                    "{name} holds dates: write one as in {sign} 2026-01-31"
                ));
            }
            Kind::Boolean | Kind::Text => value.trim_matches(['"', '\'']).to_owned(),
        };
        Ok(Self {
            column,
            test: Test::Compare(sign, passes),
            value,
        })
    }

    fn keep(&self, column: &Column, rows: &mut Vec<u32>) {
        let period = if let Kind::Date(style) = column.kind {
            style.period(&self.value)
        } else {
            None
        };
        let wanted = folded(&self.value);
        let order = |cell: Cell<'_>| match column.kind {
            _ if column.lacks(cell) => None,
            Kind::Number => Some(decimal::compare(cell.text(), &self.value)),
            Kind::Date(style) => {
                style
                    .parse(cell.text())
                    .zip(period.as_ref())
                    .map(|(moment, period)| {
                        if period.contains(&moment) {
                            Ordering::Equal
                        } else {
                            moment.cmp(&period.start)
                        }
                    })
            }
            _ if is_plain(&self.value) && is_plain(cell.text()) => {
                Some(decimal::compare(cell.text(), &self.value))
            }
            Kind::Boolean | Kind::Text => Some(folded(cell.text()).cmp(&wanted)),
        };
        rows.retain(|&row| match self.test {
            Test::Contains => self.value.is_empty() || column.contains(row as usize, &self.value),
            Test::Null(is_wanted) => column.lacks(column.cell(row as usize)) == is_wanted,
            Test::Compare(_, passes) => {
                order(column.cell(row as usize)).is_some_and(|order| passes.contains(&order))
            }
        });
    }
}

impl fmt::Display for Filter {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.test {
            Test::Contains => write!(formatter, "has “{}”", self.value),
            Test::Null(is_wanted) => {
                formatter.write_str(if is_wanted { "= null" } else { "!= null" })
            }
            Test::Compare(sign, _) => write!(formatter, "{sign} {}", self.value),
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
    pub fn rows(&self, table: &Table) -> Vec<u32> {
        let mut rows: Vec<u32> = (0..).take(table.len()).collect();
        for filter in &self.filters {
            filter.keep(&table.columns[filter.column], &mut rows);
        }
        if let Some(Sort { column, descending }) = self.sort {
            table.columns[column].sort(&mut rows, descending);
        }
        rows
    }
}

impl Column {
    /// Whether a cell holds `needle`, as it is stored or as it is shown.
    pub fn contains(&self, row: usize, needle: &str) -> bool {
        let is_shown = || needle.contains(',') && self.shown(row).contains(needle);
        text::find(self.cell(row).text(), needle).is_some() || is_shown()
    }

    /// Orders `rows` by this column. Equal values keep their order, and missing ones go last.
    pub(super) fn sort(&self, rows: &mut Vec<u32>, descending: bool) {
        let direct = |order: Ordering| if descending { order.reverse() } else { order };
        let text = |row: u32| self.cell(row as usize).text();
        let mut missing = Vec::new();
        let mut keyed = Vec::with_capacity(rows.len());
        for &row in rows.iter() {
            match self.key(self.cell(row as usize)) {
                Some(key) => keyed.push((if descending { !key } else { key }, row)),
                None => missing.push(row),
            }
        }
        keyed.sort_unstable();
        // A key holds only the first digits or letters, so values that share one are compared in full.
        for run in keyed
            .chunk_by_mut(|a, b| a.0 == b.0)
            .filter(|run| run.len() > 1)
        {
            let is_long = |&(_, row): &(u64, u32)| {
                text(row).len() > if self.kind == Kind::Number { 15 } else { 7 }
            };
            match self.kind {
                _ if !run.iter().any(is_long) => {}
                Kind::Number => run.sort_by(|a, b| direct(decimal::compare(text(a.1), text(b.1)))),
                Kind::Text if descending => {
                    run.sort_by_cached_key(|&(_, row)| Reverse(folded(text(row))))
                }
                Kind::Text => run.sort_by_cached_key(|&(_, row)| folded(text(row))),
                Kind::Date(_) | Kind::Boolean => {}
            }
        }
        *rows = keyed
            .into_iter()
            .map(|(_, row)| row)
            .chain(missing)
            .collect();
    }

    /// An integer that orders as the value does.
    fn key(&self, cell: Cell<'_>) -> Option<u64> {
        const SIGN: u64 = 1 << 63;
        match self.kind {
            _ if self.lacks(cell) => None,
            Kind::Number => {
                let bits = (cell.text().parse::<f64>().ok()? + 0.0).to_bits();
                Some(if bits & SIGN == 0 { bits | SIGN } else { !bits })
            }
            Kind::Date(style) => Some(style.instant(cell.text())?.cast_unsigned() ^ SIGN),
            Kind::Boolean | Kind::Text => {
                let head = folded(&cell.text()[..cell.text().ceil_char_boundary(24)]);
                let mut bytes = [0; 8];
                bytes
                    .iter_mut()
                    .zip(head.bytes())
                    .for_each(|(byte, letter)| *byte = letter);
                Some(u64::from_be_bytes(bytes))
            }
        }
    }
}
