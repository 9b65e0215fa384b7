//! The domain of a discrete scale: its values, in the order that the spec asks for.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use itertools::Itertools;
use serde_json::Value;

use super::aggregate::Aggregate;
use super::channel::Channel;
use super::context::Context;
use super::datum::{Datum, Identity};
use super::frame::Field;
use super::part::{Part, Use, scale_property};
use super::{MAX_MARKS, Result, Unsupported, check_mark_count, predicate, stack, ticks};

#[derive(Default)]
pub(super) struct Categories {
    values: Vec<Datum>,
    labels: Vec<String>,
    indexes: HashMap<Identity, usize>,
}

enum Sort {
    Ascending,
    Descending,
    AsInData,
    Listed(Vec<Value>),
    /// By an aggregate of a field or of another channel.
    By {
        key: Value,
        is_descending: bool,
    },
}

impl Categories {
    pub fn read(uses: &[Use<'_>], context: &Context) -> Result<Self> {
        let Some(&(_, first)) = uses.first() else {
            return Ok(Self::default());
        };
        let sort = requested_sort(uses, context)?;
        let mut values = present(uses, &sort);
        check_mark_count(values.len())?;
        let domain = scale_property(uses, "domain");
        match (domain, sort) {
            (Value::Array(listed), _) => values = listed_values(listed, &values, first, context)?,
            _ if !domain.is_null() && !context.params.is_empty_selection(&domain["param"]) => {
                return Err(Unsupported::Domain(domain.to_string()));
            }
            (_, Sort::AsInData) => {}
            (_, Sort::Ascending) => sort_by_value(&mut values, first, context),
            (_, Sort::Descending) => {
                sort_by_value(&mut values, first, context);
                values.reverse();
            }
            (_, Sort::Listed(listed)) => {
                let listed = listed_values(&listed, &values, first, context)?;
                values = listed
                    .into_iter()
                    .chain(values.clone())
                    .filter(is_among(&values))
                    .collect();
            }
            (_, Sort::By { key, is_descending }) => {
                let ranks = ranks(uses, &key, context)?;
                let rank = |datum: &Datum| ranks.get(&datum.identity()).unwrap_or(&Datum::Null);
                values.sort_by(|a, b| {
                    let order = rank(a).compare(rank(b));
                    if is_descending {
                        order.reverse()
                    } else {
                        order
                    }
                });
            }
        }

        let values = values.into_iter().unique_by(Datum::identity).collect_vec();
        let has_null = values.iter().any(|datum| matches!(datum, Datum::Null));
        if has_null
            && values
                .iter()
                .any(|datum| matches!(datum, Datum::Text(text) if text.is_empty()))
        {
            context.note(format!(
                "Null and empty text are two values of {}, which Vega-Lite may stack as one.",
                first.title()
            ));
        }
        let mut labels = values
            .iter()
            .map(|datum| first.name_of(datum))
            .collect_vec();
        // A label also names its category in a readout, so no two may be alike.
        if !labels.iter().all_unique() {
            labels = values
                .iter()
                .map(|datum| first.unformatted(datum))
                .collect();
        }
        Ok(Self {
            labels: ticks::relabel(first, &values, labels, context),
            indexes: values.iter().map(Datum::identity).zip(0..).collect(),
            values,
        })
    }

    pub fn len(&self) -> usize {
        self.values.len()
    }

    pub fn labels(&self) -> &[String] {
        &self.labels
    }

    pub fn index_of(&self, datum: &Datum) -> Option<usize> {
        self.indexes.get(&datum.identity()).copied()
    }
}

fn is_among(values: &[Datum]) -> impl Fn(&Datum) -> bool + use<> {
    let identities: HashSet<_> = values.iter().map(Datum::identity).collect();
    move |datum| identities.contains(&datum.identity())
}

/// The distinct values in the order of the data. A plain sort sees only the marks that are drawn.
fn present(uses: &[Use<'_>], sort: &Sort) -> Vec<Datum> {
    let mut values = Vec::new();
    let layers = uses.iter().unique_by(|(part, _)| Rc::as_ptr(&part.layer));
    for &(first, channel) in layers {
        let cells = uses
            .iter()
            .map(|(part, _)| part)
            .filter(|part| Rc::ptr_eq(&part.layer, &first.layer));
        for channel in [channel]
            .into_iter()
            .chain(first.layer.second(&channel.name))
        {
            let is_of_marks = matches!(sort, Sort::Ascending) || channel.reduction.is_some();
            let field = if is_of_marks {
                &channel.values
            } else {
                &channel.source
            };
            let rows = cells.clone().map(|part| {
                if is_of_marks {
                    &part.rows
                } else {
                    &part.source_rows
                }
            });
            let distinct = rows.kmerge().map(|&row| &field.values[row]);
            let distinct = distinct.unique_by(|datum| datum.identity());
            values.extend(distinct.take(MAX_MARKS + 1).cloned());
        }
    }
    values.into_iter().unique_by(Datum::identity).collect()
}

/// The values that a list in the spec names, as they are in the data where they are there.
fn listed_values(
    listed: &[Value],
    present: &[Datum],
    channel: &Channel,
    context: &Context,
) -> Result<Vec<Datum>> {
    context.spend_steps(listed.len().saturating_mul(present.len()))?;
    let value = |item| {
        let wanted = predicate::literal(item, channel.unit.as_ref());
        let found = present.iter().find(|datum| datum.equals(&wanted));
        found.cloned().unwrap_or(wanted)
    };
    Ok(listed.iter().map(value).collect())
}

/// Months, dates and amounts that came as text are put in their own order.
fn sort_by_value(values: &mut [Datum], channel: &Channel, context: &Context) {
    values.sort_by(Datum::compare);
    let texts = values
        .iter()
        .filter(|datum| datum.is_text())
        .map(Datum::text);
    if !texts.is_sorted() {
        context.note(format!(
            "The values of {} are in their own order, where Vega-Lite would go by the alphabet.",
            channel.title()
        ));
    }
}

fn requested_sort(uses: &[Use<'_>], context: &Context) -> Result<Sort> {
    let given = uses
        .iter()
        .filter_map(|(_, channel)| channel.definition.get("sort"));
    let given = given.unique_by(|sort| sort.to_string()).collect_vec();
    let (part, channel) = uses[0];
    if given.len() > 1 {
        context.note(format!(
            "The layers sort {} differently, and the first wins.",
            channel.title()
        ));
    }
    let Some(&sort) = given.first() else {
        return Ok(match stack::listed_colours(&part.layer) {
            Some((_, listed)) if channel.name.ends_with("Offset") => Sort::Listed(listed.to_vec()),
            // Constants, such as the names of repeated fields, stay as they were written.
            _ if uses.iter().all(|(_, channel)| channel.is_constant()) => Sort::AsInData,
            _ => Sort::Ascending,
        });
    };
    let is_descending = sort["order"] == "descending";
    Ok(match sort {
        Value::Null | Value::Bool(false) => Sort::AsInData,
        Value::Array(listed) => Sort::Listed(listed.clone()),
        Value::String(word) if word == "ascending" => Sort::Ascending,
        Value::String(word) if word == "descending" => Sort::Descending,
        Value::String(word) => Sort::By {
            key: serde_json::json!({ "encoding": word.trim_start_matches('-') }),
            is_descending: word.starts_with('-'),
        },
        Value::Object(_)
            if ["field", "op", "encoding"]
                .iter()
                .any(|key| sort.get(key).is_some()) =>
        {
            Sort::By {
                key: sort.clone(),
                is_descending,
            }
        }
        Value::Object(_) if is_descending => Sort::Descending,
        Value::Object(_) => Sort::Ascending,
        _ => return Err(Unsupported::Sort(sort.to_string())),
    })
}

/// What each category is sorted by, over the rows of the first layer that asks for the sort.
fn ranks(uses: &[Use<'_>], key: &Value, context: &Context) -> Result<HashMap<Identity, Datum>> {
    let asks = |(_, channel): &&Use<'_>| channel.definition.get("sort").is_some();
    let &(part, channel) = uses.iter().find(asks).unwrap_or(&uses[0]);
    let (field, aggregate) = sort_operand(part, channel, key, context)?;
    let (cells, others): (Vec<&Use<'_>>, Vec<_>) = uses
        .iter()
        .partition(|(other, _)| Rc::ptr_eq(&other.layer, &part.layer));
    let sorted_by = |part: &Part| {
        let by = key["encoding"]
            .as_str()
            .and_then(|name| part.layer.channel(name));
        (
            by.map(|channel| channel.values.name.clone()),
            part.layer.source.len(),
        )
    };
    if others
        .iter()
        .any(|other| !asks(other) || sorted_by(other.0) != sorted_by(part))
    {
        context
            .note("The layers are sorted as the first asks, where Vega-Lite may lose that order.");
    }
    let groups = cells
        .into_iter()
        .flat_map(|(part, _)| part.source_rows.iter().copied())
        .into_group_map_by(|&row| channel.source.values[row].identity());
    let rank = |(identity, rows): (Identity, Vec<usize>)| {
        Ok((identity, aggregate.of_rows(field.as_ref(), &rows, context)?))
    };
    groups.into_iter().map(rank).collect()
}

/// Unless the sort has an aggregate, a stack is sorted by its sum and anything else by its least.
fn sort_operand(
    part: &Part,
    sorted: &Channel,
    key: &Value,
    context: &Context,
) -> Result<(Option<Field>, Aggregate)> {
    let layer = &part.layer;
    let (field, given) = if let Some(name) = key["encoding"].as_str() {
        let other = layer.channel(name);
        let other =
            other.ok_or_else(|| Unsupported::Sort(sorted.definition["sort"].to_string()))?;
        if other.reduction.is_some() && other.aggregate().is_none() {
            return Err(Unsupported::Sort(sorted.definition["sort"].to_string()));
        }
        (Some(other.source.clone()), other.aggregate())
    } else {
        let given = key.get("op").map(Aggregate::read).transpose()?;
        let path = key["field"]
            .as_str()
            .filter(|_| given != Some(Aggregate::Count));
        (
            path.map(|path| layer.source.field(path, context))
                .transpose()?,
            given,
        )
    };
    let is_summed = layer
        .stack
        .as_ref()
        .zip(field.as_ref())
        .is_some_and(|(stack, field)| {
            let mut splitting = layer.channels.iter().filter(|channel| {
                channel.name != stack.axis
                    && channel.name != "tooltip"
                    && channel.reduction.is_none()
            });
            let is_number = |datum: &Datum| {
                datum.is_missing() || (datum.quantity().is_some() && !datum.is_moment())
            };
            field.values.iter().all(is_number)
                && !splitting.any(|channel| channel.values.name == field.name)
        });
    let usual = if is_summed {
        Aggregate::Sum
    } else {
        Aggregate::Min
    };
    Ok((field, given.unwrap_or(usual)))
}
