//! Describing a form once, both to make its fields from a value and to read them back into it.

use std::ops::RangeInclusive;
use std::slice;

use crate::app::overlays::form::Field;

pub(super) enum Binder<'a> {
    /// Makes a field for each value that it is shown.
    Make(&'a mut Vec<Field>),
    /// Sets each value from the next field.
    Read {
        fields: slice::Iter<'a, Field>,
        /// What is wrong with the first field that could not be read.
        error: &'a mut Option<String>,
    },
}

/// The fields that `bind` describes.
pub(super) fn fields(bind: impl FnOnce(&mut Binder<'_>)) -> Vec<Field> {
    let mut fields = Vec::new();
    bind(&mut Binder::Make(&mut fields));
    fields
}

/// Reads `fields` into the values that `bind` describes.
pub(super) fn read(fields: &[Field], bind: impl FnOnce(&mut Binder<'_>)) -> Result<(), String> {
    let mut error = None;
    bind(&mut Binder::Read {
        fields: fields.iter(),
        error: &mut error,
    });
    error.map_or(Ok(()), Err)
}

impl<'a> Binder<'a> {
    /// Adds the field that `make` gives, or else returns the next one to read.
    fn field(&mut self, make: impl FnOnce() -> Field) -> Option<&'a Field> {
        match self {
            Self::Make(fields) => {
                fields.push(make());
                None
            }
            Self::Read { fields, .. } => fields.next(),
        }
    }

    /// Refuses the form as it is, unless `holds`.
    pub fn require(&mut self, holds: bool, advice: &str) {
        if let Self::Read { error, .. } = self
            && !holds
        {
            error.get_or_insert_with(|| advice.to_owned());
        }
    }

    pub fn text(&mut self, label: &'static str, value: &mut String) {
        if let Some(field) = self.field(|| Field::text(label, value)) {
            *value = field.typed();
        }
    }

    /// An empty field is `None`.
    pub fn number(
        &mut self,
        label: &'static str,
        range: RangeInclusive<usize>,
        value: &mut Option<usize>,
    ) {
        let mut typed = value.map(|number| number.to_string()).unwrap_or_default();
        self.text(label, &mut typed);
        *value = typed.parse().ok().filter(|number| range.contains(number));
        let advice = format!(
            "{label} takes a number from {} to {}",
            range.start(),
            range.end()
        );
        self.require(value.is_some() || typed.is_empty(), &advice);
    }

    pub fn one<T: Clone + PartialEq>(
        &mut self,
        label: &'static str,
        options: &[(T, impl ToString)],
        value: &mut T,
    ) {
        if let Some(field) = self.field(|| Field::one(label, options, value))
            && let Some(chosen) = field.chosen(options).pop()
        {
            *value = chosen;
        }
    }

    pub fn many<T: Clone + PartialEq>(
        &mut self,
        label: &'static str,
        options: &[(T, impl ToString)],
        values: &mut Vec<T>,
    ) {
        if let Some(field) = self.field(|| Field::many(label, options, values)) {
            *values = field.chosen(options);
        }
    }
}

/// `options`, and before them that of choosing none, under `label`.
pub(super) fn or_none<T, L: ToString>(
    label: &str,
    options: impl IntoIterator<Item = (T, L)>,
) -> Vec<(Option<T>, String)> {
    let options = options.into_iter();
    let options = options.map(|(value, label)| (Some(value), label.to_string()));
    [(None, label.to_owned())]
        .into_iter()
        .chain(options)
        .collect()
}
