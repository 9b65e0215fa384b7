//! A scale of numbers or moments: its domain, and where a value falls in it.

use itertools::Itertools;
use serde_json::Value;

use super::channel::{Channel, Kind};
use super::context::Context;
use super::datum::Datum;
use super::part::{Use, scale_property};
use super::{Result, Unsupported, is_drawable, predicate, ticks, time};
use crate::chart::Scale;

/// How many ticks d3 rounds a domain for.
const NICE_TICKS: f64 = 10.0;
/// The widest that a bar or a tick gets on a continuous axis, as a share of it.
pub(super) const MAX_THICKNESS: f64 = 0.15;
/// Vega-Lite's 5 pixels, as a share of its usual width.
const LEAST_BAR_MARGIN: f64 = 5.0 / 290.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Spacing {
    Linear,
    Log,
    Power(f64),
    /// Linear within this distance of zero, and logarithmic beyond.
    Symlog(f64),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Continuous {
    pub low: f64,
    pub high: f64,
    pub spacing: Spacing,
    pub is_reversed: bool,
    /// The spec gives an end of the domain.
    pub is_fixed: bool,
    is_clamped: bool,
}

/// What a scale does unless its spec says otherwise.
#[derive(Clone, Copy, Default)]
pub(super) struct Defaults {
    pub includes_zero: bool,
    pub is_rounded: bool,
    /// The least distance between bars that stand on the axis, which need room at its ends.
    pub bar_gap: Option<f64>,
}

impl Spacing {
    fn read(uses: &[Use<'_>]) -> Result<Self> {
        let number = |key, usual| {
            scale_property(uses, key)
                .as_f64()
                .filter(|number| *number > 0.0)
                .unwrap_or(usual)
        };
        Ok(
            match scale_property(uses, "type").as_str().unwrap_or("linear") {
                "linear" | "time" | "utc" | "sequential" => Self::Linear,
                "log" => Self::Log,
                "sqrt" => Self::Power(0.5),
                "pow" => match scale_property(uses, "exponent").as_f64().unwrap_or(1.0) {
                    exponent @ 0.01..=3.0 => Self::Power(exponent),
                    exponent => return Err(Unsupported::Scale(format!("“pow” {exponent}"))),
                },
                "symlog" => Self::Symlog(number("constant", 1.0).clamp(1e-100, 1e100)),
                other => return Err(Unsupported::Scale(other.into())),
            },
        )
    }

    fn apply(self, value: f64) -> f64 {
        match self {
            Self::Linear => value,
            Self::Log => value.max(f64::MIN_POSITIVE).ln(),
            Self::Power(exponent) => value.abs().powf(exponent).copysign(value),
            Self::Symlog(constant) => (value.abs() / constant).ln_1p().copysign(value),
        }
    }

    fn invert(self, place: f64) -> f64 {
        match self {
            Self::Linear => place,
            Self::Log => place.exp(),
            Self::Power(exponent) => place.abs().powf(exponent.recip()).copysign(place),
            Self::Symlog(constant) => (place.abs().exp_m1() * constant).copysign(place),
        }
    }
}

impl Continuous {
    pub fn read(
        uses: &[Use<'_>],
        values: &[f64],
        defaults: Defaults,
        context: &Context,
    ) -> Result<Self> {
        let spacing = Spacing::read(uses)?;
        let channel = uses[0].1;
        let property = |key| scale_property(uses, key);
        let (mut low, mut high) = values
            .iter()
            .copied()
            .minmax()
            .into_option()
            .unwrap_or((1.0, 1.0));
        let mut is_reversed = property("reverse").as_bool().unwrap_or_else(|| {
            uses.iter()
                .any(|(_, channel)| channel.definition["sort"] == "descending")
        });

        let domain = property("domain");
        let listed = domain.as_array().or(domain["unionWith"].as_array());
        if let Some(listed) = listed {
            let ends: Vec<f64> = listed.iter().map(|end| bound(end, channel)).try_collect()?;
            let (&[first, last] | &[first, _, last]) = &ends[..] else {
                return Err(Unsupported::Domain(domain.to_string()));
            };
            if domain.is_array() {
                (low, high) = (first.min(last), first.max(last));
                is_reversed ^= first > last;
            } else {
                (low, high) = (low.min(first), high.max(last));
            }
        } else if !domain.is_null() && !context.params.is_empty_selection(&domain["param"]) {
            return Err(Unsupported::Domain(domain.to_string()));
        }

        let can_have_zero = spacing != Spacing::Log && channel.kind == Kind::Quantitative;
        let includes_zero = property("zero").as_bool();
        if can_have_zero && includes_zero.unwrap_or(defaults.includes_zero && listed.is_none()) {
            low = low.min(0.0);
            high = high.max(0.0);
        }
        let mut is_fixed = domain.is_array();
        if let Some(gap) = defaults
            .bar_gap
            .filter(|_| !is_fixed && spacing == Spacing::Linear)
        {
            let length = high - low;
            let margin = (gap.min(length * MAX_THICKNESS) / 2.0).max(length * LEAST_BAR_MARGIN);
            low -= margin;
            high += margin;
        }
        for (key, end) in [("domainMin", &mut low), ("domainMax", &mut high)] {
            if !property(key).is_null() {
                *end = bound(property(key), channel)?;
                is_fixed = true;
            }
        }
        if low > high || !is_drawable(low) || !is_drawable(high) {
            return Err(Unsupported::Domain(format!("from {low:e} to {high:e}")));
        }
        let is_positive = low > 0.0 && values.iter().all(|value| *value > 0.0);
        if spacing == Spacing::Log && !is_positive {
            return Err(Unsupported::LogOfZero);
        }

        let mut scale = Self {
            low,
            high,
            spacing,
            is_reversed,
            is_fixed,
            is_clamped: property("clamp") == true,
        };
        let nice = property("nice");
        let is_rounded = nice
            .as_bool()
            .unwrap_or(nice.is_number() || (defaults.is_rounded && !is_fixed));
        if is_rounded && channel.kind == Kind::Quantitative {
            let base = property("base")
                .as_f64()
                .filter(|base| (2.0..=100.0).contains(base));
            scale.round(nice.as_f64().unwrap_or(NICE_TICKS), base.unwrap_or(10.0));
        } else if channel.kind == Kind::Temporal
            && let Some(ends) = ticks::round_moments([low, high], nice)
        {
            [scale.low, scale.high] = ends;
        }
        scale.widen_if_empty(channel.kind);
        Ok(scale)
    }

    /// Moves the ends out to round numbers, as d3 does.
    fn round(&mut self, ticks: f64, base: f64) {
        if self.spacing == Spacing::Log {
            self.low = base.powf((self.low.log(base) + 1e-12).floor());
            self.high = base.powf((self.high.log(base) - 1e-12).ceil());
            return;
        }
        // A wider domain can call for a larger step.
        for _ in 0..3 {
            let step = nearest_round_step((self.high - self.low) / ticks.max(1.0));
            if step.is_normal() {
                self.low = (self.low / step + 1e-9).floor() * step;
                self.high = (self.high / step - 1e-9).ceil() * step;
            }
        }
    }

    fn widen_if_empty(&mut self, kind: Kind) {
        if self.spacing.apply(self.low) < self.spacing.apply(self.high) {
            return;
        }
        let only = self.low;
        let range = match kind {
            Kind::Temporal => Scale {
                low: only,
                high: only,
            }
            .padded(time::DAY),
            _ => Scale::over([only].into_iter()),
        };
        self.low = range.low;
        self.high = range.high;
    }

    /// Where `value` lies: from 0 to 1 if it is in the domain.
    pub fn share(&self, value: f64) -> f64 {
        let [low, high, value] =
            [self.low, self.high, value].map(|value| self.spacing.apply(value));
        let reach = if self.is_clamped { 0.0 } else { 1000.0 };
        let share = ((value - low) / (high - low)).clamp(-reach, 1.0 + reach);
        if self.is_reversed { 1.0 - share } else { share }
    }

    /// The value that is a share of the way from the low end to the high one.
    pub fn value_at(&self, progress: f64) -> f64 {
        let [low, high] = [self.low, self.high].map(|end| self.spacing.apply(end));
        self.spacing.invert(low + (high - low) * progress)
    }

    /// Where bars start: at zero, or at the end that is nearest to it.
    pub fn baseline(&self) -> f64 {
        self.share(0_f64.clamp(self.low, self.high))
    }
}

fn bound(end: &Value, channel: &Channel) -> Result<f64> {
    let value = if channel.kind == Kind::Temporal {
        predicate::literal(end, channel.unit.as_ref()).instant()
    } else {
        Datum::of_json(end).finite()
    };
    value
        .filter(|value| is_drawable(*value))
        .ok_or_else(|| Unsupported::Domain(end.to_string()))
}

/// The nearest by ratio of 1, 2, 5 and 10 times a power of ten.
fn nearest_round_step(step: f64) -> f64 {
    let power = 10_f64.powf(step.log10().floor());
    let factor = match (step / power).powi(2) {
        50.0.. => 10.0,
        10.0.. => 5.0,
        2.0.. => 2.0,
        _ => 1.0,
    };
    factor * power
}
