//! The y axis of a plot, fitted to whole rows of the terminal.

use itertools::Itertools;

use crate::chart::figure::{Axis, Panel, Span, TOLERANCE, Tick};

/// The most steps between ticks that are worth their labels.
const MAX_STEPS: f64 = 8.0;
/// Fewer ticks must give the data this much more height.
const WORTHWHILE_GAIN: f64 = 1.3;
/// In so few rows, ticks may be in neighbouring ones.
const CRAMPED_ROWS: usize = 6;

pub struct Ruler<'a> {
    /// The stretch of the axis that the rows cover.
    pub window: Span,
    pub rows: usize,
    /// The label of each row from the top, and then that of the x axis's own line.
    pub labels: Vec<Option<&'a str>>,
}

impl<'a> Ruler<'a> {
    pub fn new(panel: &'a Panel, max_rows: usize) -> Self {
        // Bars and areas stand on the x axis, so their ticks mark the top of a row. Those of lines
        // and points mark its middle.
        let is_centred = !panel
            .series
            .iter()
            .any(|series| series.look.shape.is_filled());
        let finest = panel.y.tick_sets.last();
        if panel.y.is_discrete || !finest.is_some_and(|ticks| is_even(ticks)) {
            return Self::uneven(&panel.y, max_rows);
        }
        let sets = panel.y.tick_sets.iter().rev();
        let mut best: Option<Self> = None;
        for ruler in sets.filter_map(|ticks| Self::even(ticks, max_rows, is_centred)) {
            if best
                .as_ref()
                .is_none_or(|best| ruler.rows_for_data() > best.rows_for_data() * WORTHWHILE_GAIN)
            {
                best = Some(ruler);
            }
        }
        best.unwrap_or_else(|| Self::uneven(&panel.y, max_rows))
    }

    /// Every tick is as many rows from the next, if they are evenly spaced.
    fn even(ticks: &'a [Tick], max_rows: usize, is_centred: bool) -> Option<Self> {
        let [first, second, ..] = ticks else {
            return None;
        };
        let step = second.share - first.share;
        if step < 1.0 / MAX_STEPS - TOLERANCE || !is_even(ticks) {
            return None;
        }

        let least = if max_rows <= CRAMPED_ROWS { 1 } else { 2 };
        (least..=max_rows).rev().find_map(|rows_per_step| {
            let row = step / rows_per_step as f64;
            let anchor = if is_centred {
                first.share - row / 2.0
            } else {
                first.share
            };
            let below = (-anchor / row + TOLERANCE).floor();
            let above = ((1.0 - anchor) / row - TOLERANCE).ceil();
            let rows = (above - below) as usize;
            if rows > max_rows {
                return None;
            }
            let mut labels = vec![None; rows + 1];
            for tick in ticks {
                let from_top = (above - (tick.share - anchor) / row + TOLERANCE).floor();
                if from_top >= 0.0 && (from_top as usize) < rows + usize::from(!is_centred) {
                    labels[from_top as usize] = Some(tick.label.as_str());
                }
            }
            let window = Span {
                from: anchor + below * row,
                to: anchor + above * row,
            };
            (labels.iter().flatten().count() >= 2).then_some(Self {
                window,
                rows,
                labels,
            })
        })
    }

    /// Each tick labels the row that it falls in.
    fn uneven(axis: &'a Axis, max_rows: usize) -> Self {
        let ticks = axis.ticks(|ticks| ticks.len() * 2 <= max_rows + 1);
        let rows = match max_rows.checked_div(ticks.len()) {
            Some(each @ 1..) if axis.is_discrete => ticks.len() * each.min(3),
            None => max_rows.min(3),
            Some(_) => max_rows,
        };
        let mut labels = vec![None; rows + 1];
        for tick in ticks {
            let level = ((tick.share * rows as f64 - 1e-9).ceil() as usize).clamp(1, rows);
            labels[rows - level].get_or_insert(tick.label.as_str());
        }
        Self {
            window: Span::WHOLE,
            rows,
            labels,
        }
    }

    fn rows_for_data(&self) -> f64 {
        self.rows as f64 / self.window.length()
    }
}

fn is_even(ticks: &[Tick]) -> bool {
    let gaps = ticks.iter().tuple_windows().map(|(a, b)| b.share - a.share);
    gaps.tuple_windows().all(|(a, b)| (a - b).abs() < TOLERANCE)
}
