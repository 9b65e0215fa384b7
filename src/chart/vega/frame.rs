//! Rows on their way through a spec's transforms. A table's columns are read only when asked for.

use std::cmp::Ordering;
use std::rc::Rc;
use std::sync::Arc;

use foldhash::{HashMap, HashMapExt};
use itertools::Itertools;
use serde_json::Value;

use super::context::Context;
use super::datum::Datum;
use super::{Result, Unsupported, label};
use crate::chart::NULL_TEXT;
use crate::table::{Cell, Column, Number, Table, Unit, approximate, denoised};
use crate::text;

const MAX_FIELDS: usize = 2_000;
/// About what a group takes in the lists and the index that find it, and in what is made of it.
const GROUP_BYTES: usize = 300;
/// Comparing or hashing so much text is one step.
const BYTES_PER_STEP: usize = 32;
/// So many distinct cells of a column are each read once, and shared by the rows that repeat them.
const MAX_SHARED_CELLS: usize = 10_000;

#[derive(Clone)]
pub(super) struct Field {
    pub name: String,
    pub values: Rc<[Datum]>,
    /// The column whose unit the values are in.
    pub column: Option<Column>,
    pub precision: Precision,
}

/// How many of a field's digits mean something.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Precision {
    Exact,
    /// The outcome of arithmetic on floats.
    Computed,
    /// A mean or the like, whose digits have no end.
    Endless,
}

#[derive(Clone, Default)]
pub(super) struct Frame {
    /// A table, and which of its rows each of ours is.
    source: Option<(Arc<Table>, Rc<[usize]>)>,
    /// These hide the table's columns of the same names.
    fields: Vec<Field>,
    len: usize,
    /// The fields that number the cells of enclosing facets. No group spans two cells.
    pub facets: Vec<String>,
}

/// Fields to sort by, each with whether it is descending.
#[derive(Default)]
pub(super) struct Order(pub Vec<(Field, bool)>);

impl Field {
    pub fn new(name: &str, values: impl IntoIterator<Item = impl Into<Datum>>) -> Self {
        Self {
            name: name.into(),
            values: values.into_iter().map(Into::into).collect(),
            column: None,
            precision: Precision::Computed,
        }
    }

    /// Other values in the same unit.
    pub fn with_values(&self, values: impl IntoIterator<Item = Datum>) -> Self {
        Self {
            values: values.into_iter().collect(),
            ..self.clone()
        }
    }

    pub fn named(mut self, name: &str) -> Self {
        self.name = name.into();
        self
    }

    pub fn select(&self, rows: &[usize]) -> Self {
        self.with_values(rows.iter().map(|&row| self.values[row].clone()))
    }

    pub fn is_share(&self) -> bool {
        self.column.as_ref().map(Column::unit) == Some(Unit::Percent)
    }

    /// A value as the name of a category.
    pub fn name_of(&self, datum: &Datum) -> String {
        match datum {
            _ if datum.is_null() => NULL_TEXT.into(),
            Datum::Number(number) if self.precision == Precision::Computed => denoised(*number),
            _ if datum.is_text() || datum.quantity().is_none() => label(&datum.text()),
            _ => self.amount_of(datum),
        }
    }

    /// A value as an amount: with every digit that means something, and in its unit.
    pub fn amount_of(&self, datum: &Datum) -> String {
        if datum.is_missing() {
            return NULL_TEXT.into();
        }
        let Some(value) = datum.finite().filter(|_| !datum.is_moment()) else {
            return label(&datum.text());
        };
        let digits = match self.precision {
            Precision::Computed => Number::from_plain(denoised(value)),
            Precision::Exact | Precision::Endless => datum.digits(),
        };
        let is_endless = self.precision == Precision::Endless;
        let Some(column) = &self.column else {
            if is_endless {
                return text::group_digits(&approximate(value));
            }
            return text::group_digits(digits.as_str());
        };
        match column.unit() {
            _ if is_endless => column.spell_mean(&digits),
            Unit::Currencies | Unit::Mixed if datum.is_text() => label(&datum.text()),
            Unit::Plain if column.is_measure() => text::group_digits(digits.as_str()),
            _ => column.spell(&digits),
        }
    }
}

impl Frame {
    pub fn of_table(table: Arc<Table>) -> Self {
        let rows: Rc<[usize]> = table.data_rows().collect();
        Self {
            len: rows.len(),
            source: Some((table, rows)),
            ..Self::default()
        }
    }

    /// Rows that have no fields yet.
    pub fn blank(len: usize) -> Self {
        Self {
            len,
            ..Self::default()
        }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn names(&self) -> Vec<String> {
        let of_table = self.source.iter().flat_map(|(table, _)| table.names());
        let own = self.fields.iter().map(|field| field.name.as_str());
        of_table.chain(own).unique().map(str::to_owned).collect()
    }

    /// Adds a field, in place of any of its name.
    pub fn set(&mut self, field: Field, context: &Context) -> Result<()> {
        context.spend_bytes(self.len * size_of::<Datum>())?;
        self.fields.retain(|old| old.name != field.name);
        self.fields.push(field);
        if self.fields.len() > MAX_FIELDS {
            return Err(Unsupported::TooManyFields(MAX_FIELDS));
        }
        Ok(())
    }

    /// The field of exactly this name.
    pub fn get(&self, name: &str, context: &Context) -> Result<Option<Field>> {
        if let Some(field) = self.fields.iter().find(|field| field.name == name) {
            return Ok(Some(field.clone()));
        }
        if self.len == 0 {
            return Ok(Some(Field::new(name, [Datum::Null; 0])));
        }
        let Some((table, rows)) = &self.source else {
            return Ok(None);
        };
        let Some(column) = table.column(name) else {
            return Ok(None);
        };
        // A doubt about a column's values is a doubt about their picture.
        for caveat in column.caveats() {
            context.note(caveat);
        }
        let mut values = Vec::new();
        let mut seen: HashMap<Cell<'_>, Datum> = HashMap::new();
        context.spend_bytes(rows.len() * size_of::<Datum>())?;
        for &row in rows.iter() {
            let cell = column.cell(row);
            context.spend_steps(cell.text().len() / BYTES_PER_STEP)?;
            if let Some(datum) = seen.get(&cell) {
                values.push(datum.clone());
                continue;
            }
            let datum = Datum::of_cell(column, row);
            context.spend_bytes(datum.heap_size())?;
            if datum.heap_size() > 0 && seen.len() < MAX_SHARED_CELLS {
                seen.insert(cell, datum.clone());
            }
            values.push(datum);
        }
        Ok(Some(Field {
            name: name.into(),
            values: values.into(),
            column: Some(column.clone()),
            precision: Precision::Exact,
        }))
    }

    /// The field that a spec names, which may lie inside another, as `shop.city` does.
    pub fn field(&self, path: &str, context: &Context) -> Result<Field> {
        let field = self.follow(path, context)?;
        // Many rows can share one long value, and whatever uses the field reads it for each.
        for datum in field.values.iter() {
            context.spend_steps(datum.heap_size() / BYTES_PER_STEP)?;
        }
        Ok(field)
    }

    fn follow(&self, path: &str, context: &Context) -> Result<Field> {
        let name = field_name(path);
        for candidate in [&name, path] {
            if let Some(field) = self.get(candidate, context)? {
                let is_column = !self.fields.iter().any(|own| own.name == candidate);
                if is_column && self.len > 0 && split_path(path).len() > 1 {
                    context.note(format!("“{path}” is read as the name of a column, where Vega-Lite takes it for a path."));
                }
                return Ok(field.named(&name));
            }
        }
        let missing = || Unsupported::MissingField(path.into());
        let keys = split_path(path);
        let (outer, inner) = keys.split_first().ok_or_else(missing)?;
        let outer = self.get(outer, context)?.ok_or_else(missing)?;
        let values = outer.values.iter().map(|datum| {
            let member = |datum: Datum, key: &String| datum.member(key);
            inner.iter().fold(datum.clone(), member)
        });
        let mut field = Field::new(&name, values);
        field.precision = Precision::Exact;
        if field.values.iter().all(Datum::is_null) {
            return Err(missing());
        }
        context.spend_bytes(self.len * size_of::<Datum>())?;
        Ok(field)
    }

    /// The fields that a list in a spec names.
    pub fn fields(&self, paths: &Value, context: &Context) -> Result<Vec<Field>> {
        let paths = paths.as_array().into_iter().flatten();
        paths
            .map(|path| self.field(path.as_str().unwrap_or_default(), context))
            .collect()
    }

    /// These rows, in this order.
    pub fn select(&self, rows: &[usize], context: &Context) -> Result<Self> {
        context.spend_bytes(rows.len() * (self.fields.len() + 1) * size_of::<Datum>())?;
        let source = self.source.as_ref().map(|(table, ours)| {
            let chosen = rows.iter().map(|&row| ours[row]).collect();
            (table.clone(), chosen)
        });
        Ok(Self {
            source,
            fields: self.fields.iter().map(|field| field.select(rows)).collect(),
            len: rows.len(),
            facets: self.facets.clone(),
        })
    }

    /// The rows of each group that `keys` make within a facet, in the order of first appearance.
    pub fn groups(&self, keys: &[Field], context: &Context) -> Result<Vec<Vec<usize>>> {
        let keys = self.with_facets(keys, context)?;
        context.spend_steps(self.len * (keys.len() + 1))?;
        group_rows(&keys, 0..self.len, context)
    }

    /// One row for each of the `groups`, with nothing but its keys.
    pub fn keys_of(
        &self,
        groups: &[Vec<usize>],
        keys: &[Field],
        context: &Context,
    ) -> Result<Self> {
        let firsts = groups.iter().map(|rows| rows[0]).collect_vec();
        let mut frame = Self::blank(groups.len());
        frame.facets.clone_from(&self.facets);
        for key in self.with_facets(keys, context)? {
            frame.set(key.select(&firsts), context)?;
        }
        Ok(frame)
    }

    fn with_facets(&self, keys: &[Field], context: &Context) -> Result<Vec<Field>> {
        let mut keys = keys.to_vec();
        for name in &self.facets {
            keys.extend(self.get(name, context)?);
        }
        Ok(keys)
    }
}

impl Order {
    /// Reads a list such as `[{"field": "n", "order": "descending"}]`.
    pub fn read(sort: &Value, frame: &Frame, context: &Context) -> Result<Self> {
        let mut keys = Vec::new();
        for key in sort.as_array().into_iter().flatten() {
            super::audit::SORT.check(key, "a sort", context);
            let field = frame.field(key["field"].as_str().unwrap_or_default(), context)?;
            keys.push((field, key["order"] == "descending"));
        }
        Ok(Self(keys))
    }

    pub fn compare(&self, a: usize, b: usize) -> Ordering {
        for (field, is_descending) in &self.0 {
            let order = field.values[a].compare(&field.values[b]);
            if order.is_ne() {
                return if *is_descending {
                    order.reverse()
                } else {
                    order
                };
            }
        }
        Ordering::Equal
    }

    pub fn sort(&self, rows: &mut [usize]) {
        rows.sort_by(|&a, &b| self.compare(a, b));
    }
}

/// The `rows` that are alike in all `keys`, in the order of first appearance.
pub(super) fn group_rows(
    keys: &[Field],
    rows: impl IntoIterator<Item = usize>,
    context: &Context,
) -> Result<Vec<Vec<usize>>> {
    let mut groups: Vec<Vec<usize>> = Vec::new();
    let mut indexes = HashMap::new();
    for row in rows {
        let identities = keys.iter().map(|key| key.values[row].identity());
        let index = *indexes
            .entry(identities.collect_vec())
            .or_insert(groups.len());
        if index == groups.len() {
            context.spend_bytes(GROUP_BYTES + keys.len() * size_of::<Datum>())?;
            groups.push(Vec::new());
        }
        groups[index].push(row);
    }
    Ok(groups)
}

/// A path without its escapes, which is what Vega calls the field once it is flattened.
pub(super) fn field_name(path: &str) -> String {
    split_path(path).join(".")
}

/// The keys in a path such as `a.b[0]`. A backslash makes the next character plain.
fn split_path(path: &str) -> Vec<String> {
    let mut keys = Vec::new();
    let mut key = String::new();
    let mut is_in_brackets = false;
    let mut characters = path.chars();
    while let Some(character) = characters.next() {
        match character {
            '\\' => key.extend(characters.next()),
            '\'' | '"' if is_in_brackets => {}
            '.' if is_in_brackets => key.push('.'),
            '.' | '[' | ']' => {
                is_in_brackets = character == '[';
                if !key.is_empty() {
                    keys.push(std::mem::take(&mut key));
                }
            }
            _ => key.push(character),
        }
    }
    if !key.is_empty() {
        keys.push(key);
    }
    keys
}
