//! The characters of marks. Each series has its own fill or marker, so that colour is never the
//! only difference.

use crate::chart::{Axes, Mark, Scale};

const FILLS: [char; 4] = ['█', '▒', '▓', '░'];
const MARKERS: [char; 6] = ['●', '◆', '▲', '■', '○', '×'];
/// The share of a cell that is put down to float error.
const TOLERANCE: f64 = 1e-9;

/// The characters for a cell that a bar fills only in part.
pub struct PartialBlocks {
    /// One to seven eighths, from the cell's low edge.
    eighths: [char; 7],
    /// Unicode has only these two from the high edge.
    high_eighth: char,
    high_half: char,
}

pub const RIGHTWARD: PartialBlocks = PartialBlocks {
    eighths: ['▏', '▎', '▍', '▌', '▋', '▊', '▉'],
    high_eighth: '▕',
    high_half: '▐',
};

pub const UPWARD: PartialBlocks = PartialBlocks {
    eighths: ['▁', '▂', '▃', '▄', '▅', '▆', '▇'],
    high_eighth: '▔',
    high_half: '▀',
};

impl PartialBlocks {
    pub fn contains(&self, glyph: char) -> bool {
        self.eighths.contains(&glyph) || glyph == self.high_eighth || glyph == self.high_half
    }
}

pub fn of_series(series: usize, mark: Mark) -> char {
    if mark.is_filled() {
        FILLS[series % FILLS.len()]
    } else {
        MARKERS[series % MARKERS.len()]
    }
}

pub fn rule(horizontal: bool) -> char {
    if horizontal { '┊' } else { '┄' }
}

/// One series' part of a bar or an area, measured in cells from the low end of the value axis.
pub struct Segment {
    series: usize,
    from: f64,
    to: f64,
}

impl Segment {
    pub fn new(series: usize, (foot, value): (f64, f64), scale: Scale, cells: usize) -> Self {
        let foot = scale.share(foot) * cells as f64;
        let value = scale.share(value) * cells as f64;
        Self {
            series,
            from: foot.min(value),
            to: foot.max(value),
        }
    }

    /// The share of a cell that it covers.
    fn overlap(&self, cell: usize) -> f64 {
        let low_edge = cell as f64;
        (self.to.min(low_edge + 1.0) - self.from.max(low_edge)).max(0.0)
    }
}

/// The segments of the bar in one lane of a slot.
pub fn bar(axes: &Axes, slot: usize, lane: usize, scale: Scale, cells: usize) -> Vec<Segment> {
    let mut segments = Vec::new();
    for (index, point) in axes.at(slot) {
        let series = &axes.series[index];
        if series.mark == Mark::Bar
            && series.lane == lane
            && let Some(span) = point.span
        {
            segments.push(Segment::new(index, span, scale, cells));
        }
    }
    segments
}

/// What a bar puts in one cell, and which series that is. The series with the most of the cell
/// gets it.
pub fn in_cell(segments: &[Segment], cell: usize, blocks: &PartialBlocks) -> Option<(char, usize)> {
    let inside = || {
        segments
            .iter()
            .filter(|segment| segment.overlap(cell) > TOLERANCE)
    };
    let series = inside()
        .max_by(|a, b| a.overlap(cell).total_cmp(&b.overlap(cell)))?
        .series;
    let covered: f64 = inside().map(|segment| segment.overlap(cell)).sum();
    let eighths = (covered * 8.0).round() as usize;
    let fill = of_series(series, Mark::Bar);

    // Partial blocks are solid, so a patterned fill is rounded to whole cells.
    let is_patterned = fill != FILLS[0];
    let (least_shown, least_full) = if is_patterned { (4, 4) } else { (1, 8) };
    // A bar that is shorter than a cell must not vanish.
    let is_shorter_than_a_cell = inside().all(|segment| segment.to - segment.from < 1.0);
    if eighths < least_shown && !is_shorter_than_a_cell {
        return None;
    }

    let touches_low_edge = inside().any(|segment| segment.from <= cell as f64 + TOLERANCE);
    let glyph = if eighths >= least_full {
        fill
    } else if touches_low_edge {
        blocks.eighths[eighths.max(1) - 1]
    } else {
        match eighths {
            ..3 => blocks.high_eighth,
            3..7 => blocks.high_half,
            _ => fill,
        }
    };
    Some((glyph, series))
}
