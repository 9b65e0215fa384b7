//! The characters of marks. Each series has its own fill or marker, so that colour is never the only difference.

use crate::chart::{Axes, Mark, Scale};

const FILLS: [char; 4] = ['█', '▒', '▓', '░'];
const MARKERS: [char; 6] = ['●', '◆', '▲', '■', '○', '×'];

/// The partial cells of a bar: eighths from the low edge, then a sliver and a half from the high one.
pub type Partials = [char; 9];
pub const ACROSS: Partials = ['▏', '▎', '▍', '▌', '▋', '▊', '▉', '▕', '▐'];
pub const UPWARD: Partials = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '▔', '▀'];

pub fn key(series: usize, mark: Mark) -> char {
    match mark {
        Mark::Bar | Mark::Area => FILLS[series % FILLS.len()],
        Mark::Line | Mark::Point => MARKERS[series % MARKERS.len()],
    }
}

pub fn rule(horizontal: bool) -> char {
    if horizontal { '┊' } else { '┄' }
}

/// A stretch of a bar or an area, measured in cells from the low end of the value axis.
pub struct Stretch {
    series: usize,
    from: f64,
    to: f64,
}

impl Stretch {
    pub fn new(series: usize, (foot, value): (f64, f64), scale: Scale, cells: usize) -> Self {
        let (foot, value) = (
            scale.share(foot) * cells as f64,
            scale.share(value) * cells as f64,
        );
        Self {
            series,
            from: foot.min(value),
            to: foot.max(value),
        }
    }
}

/// The stretches of the bar in one lane of a slot.
pub fn bar(axes: &Axes, slot: usize, lane: usize, scale: Scale, cells: usize) -> Vec<Stretch> {
    let here = axes.at(slot).filter(|&(series, _)| {
        (axes.series[series].mark, axes.series[series].lane) == (Mark::Bar, lane)
    });
    here.filter_map(|(series, point)| Some(Stretch::new(series, point.span?, scale, cells)))
        .collect()
}

/// What a bar puts in one cell, and which series that is. The series with the most of the cell gets it.
pub fn cell(stretches: &[Stretch], cell: usize, partials: &Partials) -> Option<(char, usize)> {
    let low = cell as f64;
    let overlap = |stretch: &Stretch| (stretch.to.min(low + 1.0) - stretch.from.max(low)).max(0.0);
    let inside = || stretches.iter().filter(|stretch| overlap(stretch) > 1e-9);
    let series = inside()
        .max_by(|a, b| overlap(a).total_cmp(&overlap(b)))?
        .series;
    let eighths = (inside().map(overlap).sum::<f64>() * 8.0).round() as usize;
    let is_whole_bar = inside().all(|stretch| stretch.to - stretch.from < 1.0);
    let glyph = match (eighths, inside().any(|stretch| stretch.from <= low + 1e-9)) {
        (0, _) if !is_whole_bar => return None,
        (8.., _) => key(series, Mark::Bar),
        (4.., _) if series % FILLS.len() != 0 => key(series, Mark::Bar),
        (..4, _) if series % FILLS.len() != 0 && !is_whole_bar => return None,
        (_, true) => partials[eighths.max(1) - 1],
        (..3, false) => partials[7],
        (..7, false) => partials[8],
        (_, false) => key(series, Mark::Bar),
    };
    Some((glyph, series))
}
