//! The value axis of an upright plot, fitted to whole rows of the terminal.

use crate::chart::{Axes, Mark, Scale};

/// The numbers of steps to try, from the most to the least welcome.
const PREFERRED_STEPS: usize = 5;
const OTHER_STEPS: [usize; 5] = [4, 6, 8, 3, 2];
/// A less welcome number of steps must give the data this much more height.
const WORTHWHILE_GAIN: f64 = 1.15;

/// Every tick is as many rows from the next, starting at the top row.
pub struct Ruler {
    pub scale: Scale,
    pub rows: usize,
    /// From the lowest to the highest.
    pub ticks: Vec<f64>,
    rows_per_step: usize,
}

impl Ruler {
    pub fn new(axes: &Axes, max_rows: usize) -> Self {
        let extent = axes.extent();
        // Bars and areas stand on the base axis, so their ticks mark the top of a row. Those of
        // lines and points mark its middle.
        let is_centred = !axes.has(Mark::Bar) && !axes.has(Mark::Area);

        let mut best = Self::with_steps(PREFERRED_STEPS, extent, max_rows, is_centred);
        for steps in OTHER_STEPS {
            let other = Self::with_steps(steps, extent, max_rows, is_centred);
            let to_beat = best.rows_for_data(extent, max_rows) * WORTHWHILE_GAIN;
            if other.rows_for_data(extent, max_rows) > to_beat {
                best = other;
            }
        }
        best
    }

    fn with_steps(max_steps: usize, extent: Scale, max_rows: usize, is_centred: bool) -> Self {
        let (mut scale, ticks) = extent.rounded(max_steps);
        let steps = ticks.len().saturating_sub(1).max(1);
        let extra_row = usize::from(is_centred);
        let rows_per_step = ((max_rows - extra_row) / steps).max(1);
        if is_centred {
            let half_row = scale.length() / (2 * steps * rows_per_step) as f64;
            scale = scale.padded(half_row);
        }
        Self {
            scale,
            rows: steps * rows_per_step + extra_row,
            ticks,
            rows_per_step,
        }
    }

    /// How many rows the data would span, or none if the ruler is too tall.
    fn rows_for_data(&self, extent: Scale, max_rows: usize) -> f64 {
        if self.rows > max_rows {
            return 0.0;
        }
        self.rows as f64 * (self.scale.share(extent.high) - self.scale.share(extent.low))
    }

    /// The tick of a row, counted from the top.
    pub fn tick_at(&self, row: usize) -> Option<f64> {
        if !row.is_multiple_of(self.rows_per_step) {
            return None;
        }
        self.ticks
            .iter()
            .rev()
            .nth(row / self.rows_per_step)
            .copied()
    }
}
