//! The ticks of a continuous axis at every fineness, and the labels that a spec asks for.

use chrono::Datelike;
use itertools::Itertools;
use serde_json::Value;

use super::channel::{Channel, Kind};
use super::context::Context;
use super::continuous::{Continuous, Spacing};
use super::datum::Datum;
use super::expression::Expression;
use super::frame::{Field, Frame};
use super::time::{self, DAY, HOUR, MINUTE, SECOND};
use super::{format, label};
use crate::chart::figure::Tick;
use crate::chart::{Scale, short};
use crate::table::{Column, Unit, denoised};

const MAX_TICKS: usize = 32;
/// The numbers of steps that a number line is tried with.
const STEP_COUNTS: [usize; 8] = [1, 2, 3, 4, 6, 8, 12, 20];

#[derive(Clone, Copy)]
enum Interval {
    /// So many milliseconds, from a Sunday's midnight.
    Fixed(f64),
    Months(u32),
}

/// From the longest, each with the pattern of its labels.
const INTERVALS: [(Interval, &str); 23] = [
    (Interval::Months(1200), "%Y"),
    (Interval::Months(600), "%Y"),
    (Interval::Months(240), "%Y"),
    (Interval::Months(120), "%Y"),
    (Interval::Months(60), "%Y"),
    (Interval::Months(24), "%Y"),
    (Interval::Months(12), "%Y"),
    (Interval::Months(6), "%Y-%m"),
    (Interval::Months(3), "%Y-%m"),
    (Interval::Months(1), "%Y-%m"),
    (Interval::Fixed(14.0 * DAY), "%F"),
    (Interval::Fixed(7.0 * DAY), "%F"),
    (Interval::Fixed(2.0 * DAY), "%F"),
    (Interval::Fixed(DAY), "%F"),
    (Interval::Fixed(6.0 * HOUR), "%b %-d %R"),
    (Interval::Fixed(3.0 * HOUR), "%b %-d %R"),
    (Interval::Fixed(HOUR), "%b %-d %R"),
    (Interval::Fixed(15.0 * MINUTE), "%R"),
    (Interval::Fixed(5.0 * MINUTE), "%R"),
    (Interval::Fixed(MINUTE), "%R"),
    (Interval::Fixed(15.0 * SECOND), "%T"),
    (Interval::Fixed(SECOND), "%T"),
    (Interval::Fixed(100.0), "%T%.3f"),
];

/// What the ticks of an axis depend on.
pub(super) struct Ticker<'a> {
    pub scale: Continuous,
    /// The channel whose format the labels have.
    pub channel: &'a Channel,
    pub values: &'a [f64],
    pub is_percent: bool,
    /// Marks fill their periods, so a period's label belongs under its middle.
    pub fills_periods: bool,
    pub context: &'a Context,
}

impl Ticker<'_> {
    pub fn sets(&self) -> Vec<Vec<Tick>> {
        let mut candidates = match self.scale.spacing {
            _ if self.channel.kind == Kind::Temporal => self.moments(),
            Spacing::Log | Spacing::Symlog(_) => self.labelled(self.powers()),
            Spacing::Linear | Spacing::Power(_) => self.labelled(self.multiples()),
        };
        // A format such as "%b" or "d" can give two ticks one label.
        candidates.retain(|ticks| {
            let mut neighbours = ticks.iter().tuple_windows();
            !ticks.is_empty() && neighbours.all(|((_, before), (_, after))| before != after)
        });
        let is_inside = |value: &f64| (self.scale.low..=self.scale.high).contains(value);
        let count =
            |ticks: &[(f64, String)]| ticks.iter().filter(|(value, _)| is_inside(value)).count();
        if candidates.iter().all(|ticks| count(ticks) < 2) {
            let known = self.values.iter().copied().filter(is_inside).minmax();
            let ends = known
                .into_option()
                .map(<[f64; 2]>::from)
                .into_iter()
                .flatten();
            candidates.push(ends.dedup().map(|end| (end, self.label(end))).collect());
        }
        candidates
            .into_iter()
            .map(|ticks| self.place(ticks))
            .collect()
    }

    fn place(&self, ticks: Vec<(f64, String)>) -> Vec<Tick> {
        let (values, labels): (Vec<f64>, Vec<String>) = ticks.into_iter().unzip();
        let data = values.iter().copied().map(Datum::from).collect_vec();
        let labels = relabel(self.channel, &data, labels, self.context);
        let ticks = values.into_iter().zip(labels).map(|(value, label)| {
            let unit = self.channel.unit.as_ref().filter(|_| self.fills_periods);
            let end = unit.and_then(|unit| unit.end(value)).unwrap_or(value);
            Tick {
                share: self.scale.share(value.midpoint(end)),
                label,
            }
        });
        ticks
            .sorted_by(|a, b| a.share.total_cmp(&b.share))
            .collect()
    }

    fn labelled(&self, sets: Vec<Vec<f64>>) -> Vec<Vec<(f64, String)>> {
        let labelled = |values: Vec<f64>| {
            values
                .into_iter()
                .map(|value| (value, self.label(value)))
                .collect()
        };
        sets.into_iter().dedup().map(labelled).collect()
    }

    pub fn label(&self, value: f64) -> String {
        if self.channel.kind == Kind::Temporal {
            return self.channel.name_of(&Datum::Moment(value));
        }
        if let Some(format) = self.channel.number_format() {
            return format.apply(value);
        }
        let is_years = self.scale.low >= 1000.0 && self.scale.high <= 2200.0;
        match self.channel.values.column.as_ref().map(Column::unit) {
            _ if self.is_percent => format!("{}%", denoised(value * 100.0)),
            Some(Unit::Money(currency)) => {
                let sign = if value < 0.0 { "-" } else { "" };
                format!("{sign}{}{}", currency.prefix(), short(value.abs()))
            }
            _ if is_years => denoised(value),
            _ => short(value),
        }
    }

    fn multiples(&self) -> Vec<Vec<f64>> {
        let domain = Scale {
            low: self.scale.low,
            high: self.scale.high,
        };
        let is_whole = !self.is_percent && self.values.iter().all(|value| value.fract() == 0.0);
        let finest = match self.channel.bins {
            Some(bins) => bins.step,
            None if is_whole => 1.0,
            None => 0.0,
        };
        let can_widen = self.scale.spacing == Spacing::Linear && !self.scale.is_fixed;
        let sets = STEP_COUNTS.into_iter().map(|steps| {
            if can_widen {
                domain.rounded(steps).1
            } else {
                domain.ticks(steps).collect()
            }
        });
        sets.filter(|ticks| ticks.len() < 2 || ticks[1] - ticks[0] >= finest * 0.999)
            .collect()
    }

    /// Every few powers of ten, then every one, then their doubles and halves too.
    fn powers(&self) -> Vec<Vec<f64>> {
        let Continuous { low, high, .. } = self.scale;
        let least = match self.scale.spacing {
            Spacing::Symlog(constant) => constant,
            _ => low,
        };
        let exponents =
            least.log10().floor() as i32..=low.abs().max(high.abs()).log10().ceil() as i32;
        let fineness: [(usize, &[f64]); 6] = [
            (20, &[1.0]),
            (6, &[1.0]),
            (3, &[1.0]),
            (2, &[1.0]),
            (1, &[1.0]),
            (1, &[1.0, 2.0, 5.0]),
        ];
        let sets = fineness.into_iter().map(|(stride, factors)| {
            let sizes = exponents.clone().step_by(stride).flat_map(|exponent| {
                factors
                    .iter()
                    .map(move |factor| factor * 10_f64.powi(exponent))
            });
            let values = sizes.flat_map(|size| [-size, size]).chain([0.0]);
            let slack = 1e-9;
            let inside = low - low.abs() * slack..=high + high.abs() * slack;
            values
                .filter(|value| inside.contains(value))
                .sorted_by(f64::total_cmp)
                .collect_vec()
        });
        sets.filter(|ticks| ticks.len() <= MAX_TICKS).collect()
    }

    fn moments(&self) -> Vec<Vec<(f64, String)>> {
        let unit = self.channel.unit.as_ref();
        let unit_pattern = unit.map(time::TimeUnit::pattern);
        let mut sets = Vec::new();
        for (interval, usual) in INTERVALS {
            let is_as_fine_as_data = self
                .values
                .iter()
                .all(|&value| interval.floor(value) == Some(value));
            let is_by_unit =
                unit.is_some_and(|unit| unit.is_cyclic() || (is_as_fine_as_data && usual != "%Y"));
            let pattern = self
                .channel
                .format()
                .filter(|given| format::moment(0.0, given).is_some());
            let pattern = pattern
                .or(unit_pattern.as_deref().filter(|_| is_by_unit))
                .unwrap_or(usual);
            let starts = std::iter::successors(interval.floor(self.scale.low), |&start| {
                interval.after(start)
            });
            let ticks = starts
                .skip_while(|start| *start < self.scale.low)
                .take_while(|start| *start <= self.scale.high)
                .take(MAX_TICKS + 1)
                .filter_map(|start| Some((start, label(&format::moment(start, pattern)?))))
                .collect_vec();
            if ticks.len() > MAX_TICKS {
                break;
            }
            sets.push(ticks);
            if is_as_fine_as_data {
                break;
            }
        }
        sets
    }
}

impl Interval {
    fn length(self) -> f64 {
        match self {
            Self::Fixed(length) => length,
            Self::Months(count) => f64::from(count) * 30.0 * DAY,
        }
    }

    fn floor(self, moment: f64) -> Option<f64> {
        /// 1970 began on a Thursday.
        const FIRST_SUNDAY: f64 = 3.0 * DAY;

        match self {
            Self::Fixed(length) => Some(moment - (moment - FIRST_SUNDAY).rem_euclid(length)),
            Self::Months(count) => {
                let date = time::from_milliseconds(moment)?;
                let months = f64::from(date.year()) * 12.0 + f64::from(date.month0());
                time::compose(&[0.0, months - months.rem_euclid(count.into())])
            }
        }
    }

    fn after(self, start: f64) -> Option<f64> {
        match self {
            Self::Fixed(length) => Some(start + length),
            Self::Months(count) => time::add_months(start, count),
        }
    }
}

/// The ends of a time axis, moved out to the periods that its `nice` asks for, if it asks.
pub(super) fn round_moments([low, high]: [f64; 2], nice: &Value) -> Option<[f64; 2]> {
    const UNITS: [(&str, Interval); 8] = [
        ("second", Interval::Fixed(SECOND)),
        ("minute", Interval::Fixed(MINUTE)),
        ("hour", Interval::Fixed(HOUR)),
        ("day", Interval::Fixed(DAY)),
        ("week", Interval::Fixed(7.0 * DAY)),
        ("month", Interval::Months(1)),
        ("quarter", Interval::Months(3)),
        ("year", Interval::Months(12)),
    ];

    let interval = if nice == true {
        let distance = |interval: &Interval| (interval.length() * 10.0 / (high - low)).ln().abs();
        let intervals = UNITS.into_iter().map(|(_, interval)| interval);
        intervals.min_by(|a, b| distance(a).total_cmp(&distance(b)))?
    } else {
        let name = nice.get("interval").unwrap_or(nice);
        UNITS.into_iter().find(|(unit, _)| name == unit)?.1
    };
    let last = interval.floor(high)?;
    let end = if last < high {
        interval.after(last)?
    } else {
        last
    };
    Some([interval.floor(low)?, end])
}

/// The `labels` of `values` as the channel's `labelExpr` rewrites them.
pub(super) fn relabel(
    channel: &Channel,
    values: &[Datum],
    labels: Vec<String>,
    context: &Context,
) -> Vec<String> {
    let Some(source) = channel.guide("labelExpr").as_str() else {
        return labels;
    };
    let rewrite = || {
        let mut frame = Frame::blank(values.len());
        frame.set(Field::new("value", values.iter().cloned()), context)?;
        frame.set(Field::new("label", labels.iter().cloned()), context)?;
        Expression::parse(source, context)?.evaluate(&frame, context)
    };
    let Ok(rewritten) = rewrite() else {
        context.note_ignored(&channel.place(), "labelExpr");
        return labels;
    };
    let text = |datum: &Datum| match datum {
        Datum::List(lines) => label(lines.iter().map(Datum::text).join(" ").trim()),
        Datum::Null => String::new(),
        _ => label(&datum.text()),
    };
    let rewritten = rewritten.values.iter().map(text).collect_vec();
    // An expression that blanks most labels only thins them, which is done here as there is room.
    if channel.kind == Kind::Discrete && !rewritten.iter().all_unique() {
        return labels;
    }
    rewritten
}
