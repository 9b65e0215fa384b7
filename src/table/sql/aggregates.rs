//! The functions of many rows that SQLite lacks. Each also works over a window.

use std::collections::VecDeque;

use rusqlite::Connection;
use rusqlite::functions::{Aggregate, Context, FunctionFlags, WindowAggregate};
use rusqlite::types::ValueRef;

use super::functions::{ArgumentError, finite, number, string};
use crate::table::column::truth;

type Formula = fn(&Moments) -> f64;

/// Each with its number of arguments.
const STATISTICS: [(&str, i32, Formula); 9] = [
    ("variance", 1, |sums| sums.xx / (sums.count - 1.0)),
    ("var_samp", 1, |sums| sums.xx / (sums.count - 1.0)),
    ("var_pop", 1, |sums| sums.xx / sums.count),
    ("stddev", 1, |sums| (sums.xx / (sums.count - 1.0)).sqrt()),
    ("stddev_samp", 1, |sums| {
        (sums.xx / (sums.count - 1.0)).sqrt()
    }),
    ("stddev_pop", 1, |sums| (sums.xx / sums.count).sqrt()),
    ("covar_samp", 2, |sums| sums.xy / (sums.count - 1.0)),
    ("covar_pop", 2, |sums| sums.xy / sums.count),
    ("corr", 2, |sums| sums.xy / (sums.xx * sums.yy).sqrt()),
];
const PERCENTILES: [(&str, i32, Between); 3] = [
    ("median", 1, Between::Interpolate),
    ("percentile_cont", 2, Between::Interpolate),
    ("percentile_disc", 2, Between::TakeNext),
];

pub(super) fn names() -> impl Iterator<Item = &'static str> {
    let statistics = STATISTICS.into_iter().map(|(name, ..)| name);
    statistics
        .chain(PERCENTILES.map(|(name, ..)| name))
        .chain(["countif"])
}

pub(super) fn register(database: &Connection) -> rusqlite::Result<()> {
    let flags = FunctionFlags::SQLITE_DETERMINISTIC;
    for (name, arguments, formula) in STATISTICS {
        database.create_window_function(name, arguments, flags, Statistic { name, formula })?;
    }
    for (name, arguments, between) in PERCENTILES {
        database.create_window_function(name, arguments, flags, Percentile { name, between })?;
    }
    database.create_window_function("countif", 1, flags, CountIf)
}

struct Statistic {
    name: &'static str,
    formula: Formula,
}

/// Running means, and the sums of the products of the deviations from them (Welford's method).
#[derive(Default)]
struct Moments {
    count: f64,
    mean_x: f64,
    mean_y: f64,
    xx: f64,
    yy: f64,
    xy: f64,
}

impl Moments {
    /// Takes a pair in with a `weight` of 1, and out again with -1.
    fn update(&mut self, x: f64, y: f64, weight: f64) {
        self.count += weight;
        if self.count == 0.0 {
            *self = Self::default();
            return;
        }
        let from_old_x = weight * (x - self.mean_x);
        let from_old_y = weight * (y - self.mean_y);
        self.mean_x += from_old_x / self.count;
        self.mean_y += from_old_y / self.count;
        self.xx = (self.xx + from_old_x * (x - self.mean_x)).max(0.0);
        self.yy = (self.yy + from_old_y * (y - self.mean_y)).max(0.0);
        self.xy += from_old_x * (y - self.mean_y);
    }
}

impl Statistic {
    /// A row with a null counts for nothing. With one argument, both of the pair are that.
    fn update(
        &self,
        call: &Context<'_>,
        moments: &mut Moments,
        weight: f64,
    ) -> rusqlite::Result<()> {
        let x = number(call, 0, self.name)?;
        let y = number(call, call.len() - 1, self.name)?;
        if let Some((x, y)) = x.zip(y) {
            moments.update(x, y, weight);
        }
        Ok(())
    }
}

impl Aggregate<Moments, Option<f64>> for Statistic {
    fn init(&self, _: &mut Context<'_>) -> rusqlite::Result<Moments> {
        Ok(Moments::default())
    }

    fn step(&self, call: &mut Context<'_>, moments: &mut Moments) -> rusqlite::Result<()> {
        self.update(call, moments, 1.0)
    }

    fn finalize(
        &self,
        _: &mut Context<'_>,
        mut moments: Option<Moments>,
    ) -> rusqlite::Result<Option<f64>> {
        self.value(moments.as_mut())
    }
}

impl WindowAggregate<Moments, Option<f64>> for Statistic {
    fn value(&self, moments: Option<&mut Moments>) -> rusqlite::Result<Option<f64>> {
        let moments = moments.filter(|moments| moments.count > 0.0);
        Ok(moments.and_then(|moments| finite((self.formula)(moments))))
    }

    fn inverse(&self, call: &mut Context<'_>, moments: &mut Moments) -> rusqlite::Result<()> {
        self.update(call, moments, -1.0)
    }
}

/// What a percentile is where it falls between two values.
#[derive(Clone, Copy)]
enum Between {
    Interpolate,
    TakeNext,
}

struct Percentile {
    name: &'static str,
    between: Between,
}

struct Sample {
    share: f64,
    /// In the order of their rows, so that a window can drop its oldest.
    values: VecDeque<f64>,
    /// The answer for these values. A window asks for it once for every row.
    known: Option<f64>,
}

impl Aggregate<Sample, Option<f64>> for Percentile {
    fn init(&self, call: &mut Context<'_>) -> rusqlite::Result<Sample> {
        let share = if call.len() == 1 {
            Some(0.5)
        } else {
            number(call, 1, self.name)?
        };
        let share = share.filter(|share| (0.0..=1.0).contains(share));
        Ok(Sample {
            share: share.ok_or(ArgumentError::Share(self.name))?,
            values: VecDeque::new(),
            known: None,
        })
    }

    fn step(&self, call: &mut Context<'_>, sample: &mut Sample) -> rusqlite::Result<()> {
        sample.values.extend(number(call, 0, self.name)?);
        sample.known = None;
        Ok(())
    }

    fn finalize(
        &self,
        _: &mut Context<'_>,
        mut sample: Option<Sample>,
    ) -> rusqlite::Result<Option<f64>> {
        self.value(sample.as_mut())
    }
}

impl WindowAggregate<Sample, Option<f64>> for Percentile {
    fn value(&self, sample: Option<&mut Sample>) -> rusqlite::Result<Option<f64>> {
        let Some(sample) = sample.filter(|sample| !sample.values.is_empty()) else {
            return Ok(None);
        };
        if sample.known.is_none() {
            let values = sample.values.iter().copied().collect();
            sample.known = Some(percentile(values, sample.share, self.between));
        }
        Ok(sample.known)
    }

    fn inverse(&self, call: &mut Context<'_>, sample: &mut Sample) -> rusqlite::Result<()> {
        if call.get_raw(0) != ValueRef::Null {
            sample.values.pop_front();
            sample.known = None;
        }
        Ok(())
    }
}

/// `values` is not empty.
fn percentile(mut values: Vec<f64>, share: f64, between: Between) -> f64 {
    let count = values.len() as f64;
    let mut nth = |index: f64| {
        *values
            .select_nth_unstable_by(index as usize, f64::total_cmp)
            .1
    };
    match between {
        // As a float, 0.07 × 100 is just over 7.
        Between::TakeNext => nth(((share * count - 1e-9).ceil() - 1.0).max(0.0)),
        Between::Interpolate => {
            let position = share * (count - 1.0);
            let below = nth(position.floor());
            let above = nth(position.ceil());
            if below == above {
                below
            } else {
                below + (above - below) * position.fract()
            }
        }
    }
}

struct CountIf;

/// Booleans that came as words are true too.
fn is_true(call: &Context<'_>) -> rusqlite::Result<bool> {
    if let ValueRef::Text(_) = call.get_raw(0)
        && let Some(truth) = string(call, 0).as_deref().and_then(truth)
    {
        return Ok(truth);
    }
    Ok(number(call, 0, "countif")?.is_some_and(|number| number != 0.0))
}

impl Aggregate<i64, i64> for CountIf {
    fn init(&self, _: &mut Context<'_>) -> rusqlite::Result<i64> {
        Ok(0)
    }

    fn step(&self, call: &mut Context<'_>, count: &mut i64) -> rusqlite::Result<()> {
        *count += i64::from(is_true(call)?);
        Ok(())
    }

    fn finalize(&self, _: &mut Context<'_>, count: Option<i64>) -> rusqlite::Result<i64> {
        Ok(count.unwrap_or(0))
    }
}

impl WindowAggregate<i64, i64> for CountIf {
    fn value(&self, count: Option<&mut i64>) -> rusqlite::Result<i64> {
        Ok(count.map_or(0, |count| *count))
    }

    fn inverse(&self, call: &mut Context<'_>, count: &mut i64) -> rusqlite::Result<()> {
        *count -= i64::from(is_true(call)?);
        Ok(())
    }
}
