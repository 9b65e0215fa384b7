//! Reducing the rows of a group to one value. Sums keep every digit.

use itertools::Itertools;
use serde_json::Value;

use super::context::Context;
use super::datum::Datum;
use super::frame::{Field, Precision};
use super::{Result, Unsupported, is_drawable};
use crate::table::Sum;

/// How many standard errors a 95% confidence interval reaches to either side.
const CONFIDENCE_ERRORS: f64 = 1.96;
/// What reading one value's digits costs, against one operation of an expression.
const STEPS_PER_VALUE: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Aggregate {
    Count,
    Valid,
    Missing,
    Distinct,
    Min,
    Max,
    Sum,
    Product,
    Mean,
    /// The mean under its other name, which an axis's title repeats.
    Average,
    Median,
    Q1,
    Q3,
    Variance,
    PopulationVariance,
    Deviation,
    PopulationDeviation,
    StandardError,
    ConfidenceLow,
    ConfidenceHigh,
}

const NAMES: [(Aggregate, &str); 20] = [
    (Aggregate::Count, "count"),
    (Aggregate::Valid, "valid"),
    (Aggregate::Missing, "missing"),
    (Aggregate::Distinct, "distinct"),
    (Aggregate::Min, "min"),
    (Aggregate::Max, "max"),
    (Aggregate::Sum, "sum"),
    (Aggregate::Product, "product"),
    (Aggregate::Mean, "mean"),
    (Aggregate::Average, "average"),
    (Aggregate::Median, "median"),
    (Aggregate::Q1, "q1"),
    (Aggregate::Q3, "q3"),
    (Aggregate::Variance, "variance"),
    (Aggregate::PopulationVariance, "variancep"),
    (Aggregate::Deviation, "stdev"),
    (Aggregate::PopulationDeviation, "stdevp"),
    (Aggregate::StandardError, "stderr"),
    (Aggregate::ConfidenceLow, "ci0"),
    (Aggregate::ConfidenceHigh, "ci1"),
];

impl Aggregate {
    pub fn read(operation: &Value) -> Result<Self> {
        let known = NAMES.into_iter().find(|(_, name)| operation == name);
        known
            .map(|(aggregate, _)| aggregate)
            .ok_or_else(|| Unsupported::Aggregate(operation.to_string()))
    }

    pub fn name(self) -> &'static str {
        let known = NAMES.into_iter().find(|(aggregate, _)| *aggregate == self);
        known.map_or("", |(_, name)| name)
    }

    pub fn is_count(self) -> bool {
        matches!(
            self,
            Self::Count | Self::Valid | Self::Missing | Self::Distinct
        )
    }

    /// Its value for each of the `groups` of rows. Only a count needs no field.
    pub fn of_groups(
        self,
        field: Option<&Field>,
        groups: &[Vec<usize>],
        context: &Context,
    ) -> Result<Field> {
        let values = groups.iter().map(|rows| self.of_rows(field, rows, context));
        Ok(self.outcome(field, values.try_collect()?))
    }

    /// Its `values` as a field, which has the unit of `source` if they have.
    pub fn outcome(self, source: Option<&Field>, values: Vec<Datum>) -> Field {
        let mut field = match source {
            _ if self.is_count() => Field::new("", values),
            Some(source)
                if !matches!(
                    self,
                    Self::Product | Self::Variance | Self::PopulationVariance
                ) =>
            {
                source.with_values(values)
            }
            _ => Field::new("", values),
        };
        if !self.is_count() && !matches!(self, Self::Min | Self::Max | Self::Sum) {
            field.precision = Precision::Endless;
        }
        field
    }

    pub fn of_rows(
        self,
        field: Option<&Field>,
        rows: &[usize],
        context: &Context,
    ) -> Result<Datum> {
        if self == Self::Count {
            return Ok(rows.len().into());
        }
        let field = field.ok_or(Unsupported::AggregateWithoutField(self.name()))?;
        context.spend_steps(rows.len() * STEPS_PER_VALUE)?;
        let values = rows.iter().map(|&row| &field.values[row]);
        let is_absent =
            |datum: &Datum| datum.is_null() || (datum.is_text() && datum.text().is_empty());
        let present = values.clone().filter(|datum| !is_absent(datum));
        let known = values.filter(|datum| !datum.is_missing());
        Ok(match self {
            Self::Valid => present.count().into(),
            Self::Missing => (rows.len() - present.count()).into(),
            Self::Distinct => {
                if present.clone().count() < rows.len() {
                    let name = &field.name;
                    context.note(format!(
                        "A null is not counted as one of the distinct values of {name}."
                    ));
                }
                present.map(Datum::identity).unique().count().into()
            }
            Self::Min => or_undefined(known.min_by(|a, b| a.compare(b)).cloned()),
            Self::Max => or_undefined(known.max_by(|a, b| a.compare(b)).cloned()),
            Self::Sum | Self::Mean | Self::Average => {
                let mut sum = Sum::default();
                for datum in known {
                    number(field, datum)?;
                    sum.add(&datum.digits());
                }
                self.of_sum(&sum)
            }
            _ => {
                let numbers = known.map(|datum| number(field, datum)).try_collect()?;
                self.of_numbers(numbers, context).into()
            }
        })
    }

    /// The sum or the mean.
    pub fn of_sum(self, sum: &Sum) -> Datum {
        let outcome = if self == Self::Sum {
            sum.total()
        } else {
            sum.mean()
        };
        or_undefined(outcome.map(|number| Datum::of_digits(number.normalized())))
    }

    fn of_numbers(self, mut numbers: Vec<f64>, context: &Context) -> f64 {
        if numbers.is_empty() {
            return f64::NAN;
        }
        numbers.sort_by(f64::total_cmp);
        let count = numbers.len() as f64;
        let mean = numbers.iter().sum::<f64>() / count;
        let squares: f64 = numbers.iter().map(|number| (number - mean).powi(2)).sum();
        let error = (squares / (count - 1.0) / count).sqrt();
        match self {
            Self::Product => numbers.iter().product(),
            Self::Q1 => quantile(&numbers, 0.25),
            Self::Q3 => quantile(&numbers, 0.75),
            Self::Variance => squares / (count - 1.0),
            Self::PopulationVariance => squares / count,
            Self::Deviation => (squares / (count - 1.0)).sqrt(),
            Self::PopulationDeviation => (squares / count).sqrt(),
            Self::StandardError => error,
            Self::ConfidenceLow | Self::ConfidenceHigh => {
                context.note(
                    "A confidence interval is 1.96 standard errors about the mean, \
                     where Vega-Lite takes random samples.",
                );
                let reach = CONFIDENCE_ERRORS * error.max(0.0);
                if self == Self::ConfidenceLow {
                    mean - reach
                } else {
                    mean + reach
                }
            }
            _ => quantile(&numbers, 0.5),
        }
    }
}

fn or_undefined(value: Option<Datum>) -> Datum {
    value.unwrap_or(Datum::Number(f64::NAN))
}

/// It lies between the two nearest of the numbers, which are sorted and not empty.
fn quantile(sorted: &[f64], share: f64) -> f64 {
    let place = (sorted.len() - 1) as f64 * share;
    let below = sorted[place.floor() as usize];
    let above = sorted[place.ceil() as usize];
    below + (above - below) * place.fract()
}

/// The first of the rows in which a field is greatest, or least.
pub(super) fn extreme_row(field: &Field, rows: &[usize], is_greatest: bool) -> Option<usize> {
    let known = rows.iter().filter(|&&row| !field.values[row].is_missing());
    known.copied().min_by(|&a, &b| {
        let order = field.values[a].compare(&field.values[b]);
        if is_greatest { order.reverse() } else { order }
    })
}

/// A value of `field` that is not missing. One that is no number refuses the chart.
pub(super) fn number(field: &Field, datum: &Datum) -> Result<f64> {
    match datum.number() {
        number if is_drawable(number) => Ok(number),
        _ => Err(Unsupported::NotANumber {
            cell: datum.text().into(),
            column: field.name.clone(),
        }),
    }
}

/// A field read as numbers, with null for whatever is missing or infinite.
pub(super) fn numbers(field: &Field) -> Result<Field> {
    let mut values = Vec::new();
    for datum in field.values.iter() {
        if datum.is_missing() || matches!(datum, Datum::Number(number) if number.is_infinite()) {
            values.push(Datum::Null);
            continue;
        }
        let value = number(field, datum)?;
        values.push(match datum.quantity() {
            Some(_) => datum.clone(),
            None => value.into(),
        });
    }
    Ok(field.with_values(values))
}
