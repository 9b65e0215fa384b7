//! The range of an axis, its round ticks, and their labels.

use crate::table::denoised;
use crate::table::summary::round_step;
use crate::text;

const MAX_TICKS: u32 = 40;
/// The share of a step by which float error may move a value off its tick.
const TOLERANCE: f64 = 1e-9;

/// A range of the number line that is never empty.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scale {
    pub low: f64,
    pub high: f64,
}

impl Scale {
    /// The narrowest scale that holds all of `values`.
    pub(super) fn over(values: impl Iterator<Item = f64>) -> Self {
        let mut low = f64::MAX;
        let mut high = f64::MIN;
        for value in values {
            low = low.min(value);
            high = high.max(value);
        }
        if low < high {
            Self { low, high }
        } else if low == high && low != 0.0 {
            Self { low, high }.padded(low.abs() / 2.0)
        } else {
            Self {
                low: 0.0,
                high: 1.0,
            }
        }
    }

    pub(crate) fn padded(self, margin: f64) -> Self {
        Self {
            low: self.low - margin,
            high: self.high + margin,
        }
    }

    pub(crate) fn length(self) -> f64 {
        self.high - self.low
    }

    /// Where `value` lies, from 0 to 1.
    pub fn share(self, value: f64) -> f64 {
        ((value - self.low) / self.length()).clamp(0.0, 1.0)
    }

    /// The scale widened to round ends, and its ticks.
    pub fn rounded(self, max_steps: usize) -> (Self, Vec<f64>) {
        let step = round_step(self.length(), max_steps);
        let low = (self.low / step + TOLERANCE).floor() * step;
        let high = (self.high / step - TOLERANCE).ceil() * step;
        let rounded = if low < high { Self { low, high } } else { self };
        (rounded, rounded.multiples(step).collect())
    }

    pub fn ticks(self, max_steps: usize) -> impl Iterator<Item = f64> {
        self.multiples(round_step(self.length(), max_steps))
    }

    fn multiples(self, step: f64) -> impl Iterator<Item = f64> {
        let first = (self.low / step - TOLERANCE).ceil();
        // Adding zero turns a negative zero into the plain one.
        (0..MAX_TICKS)
            .map(move |index| (first + f64::from(index)) * step + 0.0)
            .take_while(move |tick| *tick <= self.high + step * TOLERANCE)
    }
}

/// `1.5M`, `20k`, `950`: short only where that loses no digit.
pub fn short(value: f64) -> String {
    const UNITS: [(f64, &str); 4] = [(1e12, "T"), (1e9, "B"), (1e6, "M"), (1e3, "k")];

    if let Some((size, suffix)) = UNITS.into_iter().find(|(size, _)| value.abs() >= *size) {
        let scaled = value / size;
        let hundredths = scaled * 100.0;
        if (hundredths.round() - hundredths).abs() < 1e-6 {
            return denoised(scaled) + suffix;
        }
    }
    text::group_digits(&denoised(value))
}
