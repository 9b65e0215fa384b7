//! Gathering rows into groups, and finding the rows behind a group again.

use std::cmp::Reverse;
use std::hash::Hash;
use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMap;

use super::measure::Measurer;
use super::{Aggregate, ColumnName, GroupKey, Measure, Stage, Step, StepError};
use crate::table::cell::is_missing;
use crate::table::column::Additivity;
use crate::table::{Column, DateStyle, Sum, Table, Unit, Value};
use crate::text;
use crate::threads::in_parts;

/// A group takes a few hundred bytes while it is being summed.
const MAX_CELLS: usize = 1_000_000;
const MAX_GROUPS_ON_THREADS: usize = 10_000;

/// Some rows of a table, each in one group. Groups are numbered from 0.
pub(super) struct Groups {
    pub rows: Arc<Vec<u32>>,
    /// The group of each of those rows.
    pub numbers: Vec<u32>,
    /// How many rows each group has.
    pub sizes: Vec<usize>,
    /// The earliest row of each group, whose cells stand for it.
    pub first_rows: Vec<usize>,
}

impl Groups {
    /// Groups rows by their values in the columns `keys`. With no keys, all are one group.
    pub fn of(table: &Table, rows: Arc<Vec<u32>>, keys: &[usize]) -> Self {
        let mut coded = keys.iter().map(|&key| codes(&table.columns[key], &rows));
        let (mut numbers, mut count) = coded.next().unwrap_or_else(|| (vec![0; rows.len()], 1));
        for (codes, _) in coded {
            let mut pairs = Numbering::default();
            for (number, code) in numbers.iter_mut().zip(codes) {
                *number = pairs.number((*number, code));
            }
            count = pairs.len();
        }
        Self::numbered(rows, numbers, count)
    }

    /// Some of the `count` groups may have no rows.
    pub fn numbered(rows: Arc<Vec<u32>>, numbers: Vec<u32>, count: usize) -> Self {
        let mut sizes = vec![0; count];
        let mut first_rows = vec![usize::MAX; count];
        for (&row, &number) in rows.iter().zip(&numbers) {
            let group = number as usize;
            sizes[group] += 1;
            first_rows[group] = first_rows[group].min(row as usize);
        }
        Self {
            rows,
            numbers,
            sizes,
            first_rows,
        }
    }

    pub fn len(&self) -> usize {
        self.sizes.len()
    }

    /// Each row with its group, in the order of the rows.
    pub fn members(&self) -> impl Iterator<Item = (usize, usize)> {
        let members = self.rows.iter().zip(&self.numbers);
        members.map(|(&row, &group)| (row as usize, group as usize))
    }

    /// The rows of each group.
    pub fn split(&self) -> Vec<Vec<u32>> {
        let mut split = vec![Vec::new(); self.len()];
        for (row, group) in self.members() {
            split[group].push(row as u32);
        }
        split
    }

    pub fn sums(&self, column: &Column) -> Vec<Sum> {
        let sums_of = |part: Range<usize>| {
            let mut sums = vec![Sum::default(); self.len()];
            for (&row, &group) in self.rows[part.clone()].iter().zip(&self.numbers[part]) {
                column.add_to(&mut sums[group as usize], row as usize);
            }
            sums
        };
        // Each thread has sums for all the groups.
        if self.len() > MAX_GROUPS_ON_THREADS {
            return sums_of(0..self.rows.len());
        }
        let mut sums = vec![Sum::default(); self.len()];
        for part in in_parts(self.rows.len(), sums_of) {
            for (sum, addend) in sums.iter_mut().zip(part) {
                sum.merge(addend);
            }
        }
        sums
    }

    /// The groups in the order of their values in the columns `keys`, and else as they came.
    pub fn ordered_by(&self, table: &Table, keys: &[usize]) -> Vec<usize> {
        let group_of: HashMap<usize, usize> = self.first_rows.iter().copied().zip(0..).collect();
        let mut rows: Vec<u32> = self.first_rows.iter().map(|&row| row as u32).collect();
        rows.sort_unstable();
        for &key in keys.iter().rev() {
            table.columns[key].sort(&mut rows, false);
        }
        rows.iter().map(|&row| group_of[&(row as usize)]).collect()
    }

    /// The first row of each of the groups in `order`.
    pub fn first_rows_of(&self, order: &[usize]) -> Vec<usize> {
        order.iter().map(|&group| self.first_rows[group]).collect()
    }
}

/// Gives each different key the next number.
struct Numbering<K>(HashMap<K, u32>);

impl<K> Default for Numbering<K> {
    fn default() -> Self {
        Self(HashMap::default())
    }
}

impl<K: Hash + Eq> Numbering<K> {
    fn number(&mut self, key: K) -> u32 {
        let next = self.0.len() as u32;
        *self.0.entry(key).or_insert(next)
    }

    fn len(&self) -> usize {
        self.0.len()
    }
}

/// A number for the value in each of `rows`, and how many values there are.
fn codes(column: &Column, rows: &[u32]) -> (Vec<u32>, usize) {
    // A value takes long to read, so the spellings are numbered first.
    let parts = in_parts(rows.len(), |part| {
        let mut spellings = Numbering::default();
        let mut first_rows = Vec::new();
        let mut codes = Vec::with_capacity(part.len());
        for &row in &rows[part] {
            let code = spellings.number(column.cells.spelling(row as usize));
            if code as usize == first_rows.len() {
                first_rows.push(row as usize);
            }
            codes.push(code);
        }
        (codes, first_rows)
    });
    let mut values = Numbering::default();
    let mut codes = Vec::with_capacity(rows.len());
    for (of_spellings, first_rows) in parts {
        let value = |row| values.number(column.group_key(row));
        let value_of_spelling: Vec<u32> = first_rows.into_iter().map(value).collect();
        codes.extend(
            of_spellings
                .iter()
                .map(|&code| value_of_spelling[code as usize]),
        );
    }
    (codes, values.len())
}

impl Column {
    /// The value, but for a stray word or an amount in one of several currencies, which is
    /// told from the others by its spelling.
    pub(super) fn group_key(&self, row: usize) -> Value<'_> {
        let text = self.cell(row).text();
        match self.value(row) {
            Value::Null if is_missing(text) => Value::Null,
            Value::Null => Value::Text(text),
            Value::Number(_) if self.unit() == Unit::Currencies => Value::Text(text),
            value => value,
        }
    }

    /// [`Self::group_key`] as it is saved.
    fn group_key_text(&self, row: usize) -> Option<String> {
        match self.group_key(row) {
            Value::Null => None,
            Value::Number(number) => Some(number.normalized().to_owned()),
            Value::Date(moment) => Some(DateStyle::iso(moment)),
            Value::Boolean(truth) => Some(truth.to_string()),
            Value::Text(text) => Some(text.to_owned()),
        }
    }
}

/// What a table of groups was made from.
#[derive(Debug)]
pub(super) struct Origin {
    pub input: Arc<Stage>,
    /// The columns of the input that tell the groups apart.
    pub keys: Vec<usize>,
    /// For each row, one of the input's that is behind it.
    pub first_rows: Vec<usize>,
    pub across: Option<Across>,
}

/// The values that a pivot has made columns of. Those columns come right after its keys.
#[derive(Debug)]
pub(super) struct Across {
    /// The column of the input that holds them.
    pub key: usize,
    /// For each, a row of the input that has it.
    pub first_rows: Vec<usize>,
}

pub(super) fn group(
    stage: &Arc<Stage>,
    by: &[ColumnName],
    measures: &[Measure],
) -> Result<Stage, StepError> {
    let keys = stage.table.indices_of(by)?;
    if keys.is_empty() {
        return Err(StepError::NothingLeft);
    }
    let groups = Groups::of(&stage.table, stage.rows(), &keys);
    let columns = keys.len() + or_usual_measures(stage, &keys, measures).len();
    check_size(groups.len() * columns)?;
    tabulate(stage, keys, &groups, measures)
}

/// One row for each group, with its keys and its measures.
fn tabulate(
    stage: &Arc<Stage>,
    keys: Vec<usize>,
    groups: &Groups,
    measures: &[Measure],
) -> Result<Stage, StepError> {
    let table = &stage.table;
    let order = if is_largest_first(table, &keys, measures) {
        let mut order: Vec<usize> = (0..groups.len()).collect();
        order.sort_by_key(|&group| (Reverse(groups.sizes[group]), groups.first_rows[group]));
        order
    } else {
        groups.ordered_by(table, &keys)
    };
    let first_rows = groups.first_rows_of(&order);
    let mut columns = key_columns(table, &keys, &first_rows);
    let mut measurer = Measurer::new(table, groups);
    for measure in &or_usual_measures(stage, &keys, measures) {
        columns.push(measurer.column(measure)?.select(&order));
    }
    let origin = Origin {
        input: stage.clone(),
        keys,
        first_rows,
        across: None,
    };
    Ok(Stage {
        origin: Some(origin.into()),
        ..stage.derived(columns, groups.len())
    })
}

/// A grouping with no measures named has its largest group first, unless the groups are months,
/// weekdays or the like. Any other is in the order of its keys.
pub(super) fn is_largest_first(table: &Table, keys: &[usize], measures: &[Measure]) -> bool {
    let is_in_time = |&key: &usize| {
        let reading = &table.columns[key].reading;
        reading.calendar.is_some() || reading.is_period
    };
    measures.is_empty() && !keys.iter().any(is_in_time)
}

pub(super) fn or_usual_measures(
    stage: &Stage,
    keys: &[usize],
    measures: &[Measure],
) -> Vec<Measure> {
    if !measures.is_empty() {
        return measures.to_vec();
    }
    let mut measures = vec![Measure::Count];
    for ((name, column), index) in stage.named_columns().into_iter().zip(&stage.columns) {
        if column.is_measure() && !keys.contains(index) {
            measures.push(Measure::Of(Aggregate::Sum, name.clone()));
            measures.push(Measure::Of(Aggregate::Mean, name));
        }
    }
    measures
}

pub(super) fn key_columns(table: &Table, keys: &[usize], first_rows: &[usize]) -> Vec<Column> {
    let key_column = |&key: &usize| {
        let mut column = table.columns[key].select(first_rows);
        // Each value is there once, however often it came, so their sum would be of nothing.
        column.reading.additivity = Some(Additivity::Neither);
        column.reading.overall = None;
        column
    };
    keys.iter().map(key_column).collect()
}

pub(super) fn check_size(cells: usize) -> Result<(), StepError> {
    if cells > MAX_CELLS {
        return Err(StepError::TooLarge {
            limit: text::count(MAX_CELLS, "cell"),
            table: "a grouped table",
        });
    }
    Ok(())
}

pub(super) fn drill(stage: &Stage, keys: &[GroupKey]) -> Result<Stage, StepError> {
    let input = &stage.origin.as_ref().ok_or(StepError::NoGroups)?.input;
    let mut rows = input.rows();
    let mut conditions = input.conditions.clone();
    for key in keys {
        let index = input.table.index_of(&key.column)?;
        let column = &input.table.columns[index];
        let groups = Groups::of(&input.table, rows, &[index]);
        let mut first_rows = groups.first_rows.iter();
        let wanted = first_rows.position(|&row| column.group_key_text(row) == key.value);
        let behind = groups.members().filter(|&(_, group)| Some(group) == wanted);
        rows = Arc::new(behind.map(|(row, _)| row as u32).collect());
        conditions.push(key.to_string());
    }
    Ok(Stage {
        rows: Some(rows),
        conditions,
        has_totals: stage.has_totals,
        ..Stage::clone(input)
    })
}

impl Stage {
    /// The step that shows the rows behind a cell of the table, if that is one of groups.
    pub fn drill_into(&self, row: usize, column: usize) -> Option<Step> {
        let origin = self.origin.as_ref()?;
        let table = &origin.input.table;
        let first_row = *origin.first_rows.get(row)?;
        let mut cells: Vec<_> = origin.keys.iter().map(|&key| (key, first_row)).collect();
        if let Some(across) = &origin.across
            && let Some(value) = column.checked_sub(origin.keys.len())
            && let Some(&first_row) = across.first_rows.get(value)
        {
            cells.push((across.key, first_row));
        }
        let names = table.unique_names();
        let keys = cells.into_iter().map(|(key, row)| GroupKey {
            column: names[key].clone(),
            value: table.columns[key].group_key_text(row),
        });
        Some(Step::Drill {
            keys: keys.collect(),
        })
    }
}

impl Table {
    /// One row for each value of a column, with the sum and mean of every measure.
    ///
    /// The largest group comes first, except that months and weekdays keep the calendar's order.
    pub fn grouped(&self, by: usize) -> Self {
        let stage = Arc::new(Stage::of(self.clone().into()));
        let groups = Groups::of(self, stage.rows(), &[by]);
        // The usual measures suit any table.
        let grouped = tabulate(&stage, vec![by], &groups, &[]);
        grouped.map_or_else(|_| Self::default(), |stage| Table::clone(&stage.table))
    }
}
