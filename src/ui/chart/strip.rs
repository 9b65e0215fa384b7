//! One row or column of cells that bars and areas fill to an eighth of a cell.

use ratatui::style::{Color, Style};

use super::pens::{Pen, SOLID};
use crate::chart::figure::Span;

/// It leaves a hairline between bars in neighbouring rows.
pub const LOW_FILL: char = '▇';
const EIGHTHS: usize = 8;

/// The characters for a cell that is filled only in part.
pub struct Blocks {
    /// One to seven eighths, from the cell's low edge.
    low: [char; 7],
    /// Unicode has only these two from the high edge.
    high_eighth: char,
    high_half: char,
    /// For a bar that touches neither edge.
    middle: char,
}

pub const RIGHTWARD: Blocks = Blocks {
    low: ['▏', '▎', '▍', '▌', '▋', '▊', '▉'],
    high_eighth: '▕',
    high_half: '▐',
    middle: '┃',
};

pub const UPWARD: Blocks = Blocks {
    low: ['▁', '▂', '▃', '▄', '▅', '▆', '▇'],
    high_eighth: '▔',
    high_half: '▀',
    middle: '━',
};

/// The pen of each eighth of each cell, from the low end.
#[derive(Clone)]
pub struct Strip(Vec<Option<Pen>>);

impl Strip {
    pub fn new(cells: usize) -> Self {
        Self(vec![None; cells * EIGHTHS])
    }

    /// Fills a share of the strip. What is shorter than an eighth still gets one, unless that is
    /// taken.
    pub fn fill(&mut self, span: Span, pen: Pen) {
        let length = self.0.len();
        let edge = |share: f64| ((share * length as f64).round() as usize).min(length);
        let (start, end) = (edge(span.low()), edge(span.high()));
        if start < end {
            self.0[start..end].fill(Some(pen));
        } else if span.length() > 0.0 && span.is_inside() {
            let is_downward = span.to < span.from || start == length;
            if let Some(eighth) = self.0.get_mut(start.saturating_sub(is_downward.into())) {
                eighth.get_or_insert(pen);
            }
        }
    }

    /// What each cell shows, from the low end.
    pub fn cells(&self, blocks: &Blocks) -> impl Iterator<Item = Option<(char, Style)>> {
        self.0.chunks(EIGHTHS).map(|eighths| cell(eighths, blocks))
    }
}

fn cell(eighths: &[Option<Pen>], blocks: &Blocks) -> Option<(char, Style)> {
    let count = |pen: &Pen| eighths.iter().filter(|other| **other == Some(*pen)).count();
    let main = eighths.iter().flatten().copied().max_by_key(count)?;
    let filled = eighths.iter().flatten().count();
    let glyph = match (eighths[0], eighths[EIGHTHS - 1]) {
        // Where two solid series meet, one is the character and the other its background.
        (Some(low), Some(high))
            if low != high && is_solid(low) && is_solid(high) && high.colour != Color::Reset =>
        {
            let glyph = blocks.low[count(&low).min(EIGHTHS - 1) - 1];
            return Some((glyph, low.style().bg(high.colour)));
        }
        (Some(_), Some(_)) => main.fill,
        (Some(_), None) => blocks.low[filled - 1],
        (None, Some(_)) if filled < 3 => blocks.high_eighth,
        (None, Some(_)) if filled < 7 => blocks.high_half,
        (None, Some(_)) => main.fill,
        (None, None) => blocks.middle,
    };
    Some((glyph, main.style()))
}

fn is_solid(pen: Pen) -> bool {
    pen.fill == SOLID
}

/// A mark on top of a full cell keeps that cell's colour behind it.
pub fn over(below: Option<(char, Style)>, glyph: char, style: Style) -> (char, Style) {
    let behind = match below {
        Some((SOLID | LOW_FILL, below)) => below.fg,
        Some((_, below)) => below.bg,
        None => None,
    };
    match behind.filter(|colour| *colour != Color::Reset) {
        Some(colour) if style.fg == behind => (glyph, style.fg(Color::Reset).bg(colour)),
        Some(colour) => (glyph, style.bg(colour)),
        None => (glyph, style),
    }
}
