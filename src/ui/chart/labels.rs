//! The text around a plot: its legend, and the labels along an axis.

use ratatui::text::{Line, Span};

use super::glyphs;
use crate::chart::Axes;
use crate::text;
use crate::ui::lines::{self, Lines};
use crate::ui::theme;

const MAX_LEGEND_LINES: usize = 3;
const MAX_NAME_WIDTH: usize = 30;
const MAX_LABEL_WIDTH: usize = 24;

pub fn legend(axes: &Axes, width: usize) -> Lines {
    let series = axes
        .series
        .iter()
        .enumerate()
        .filter(|(_, series)| !series.name.is_empty())
        .map(|(index, series)| {
            (
                glyphs::of_series(index, series.mark),
                theme::series(index),
                &series.name,
            )
        });
    let rules = axes
        .rules
        .iter()
        .map(|(_, label)| (glyphs::rule(axes.horizontal), theme::FAINT, label));

    let mut legend = Lines::new();
    for (glyph, style, name) in series.chain(rules) {
        let glyph = Span::styled(format!("{glyph} "), style);
        let name = lines::clipped(
            name,
            theme::PLAIN,
            width.saturating_sub(4).min(MAX_NAME_WIDTH),
        );
        let is_full = legend.len() == MAX_LEGEND_LINES;
        match legend.last_mut() {
            Some(line) if lines::width(line) + text::width(&name.content) + 6 <= width => {
                line.extend([lines::gap(2), glyph, name]);
            }
            Some(line) if is_full => {
                line.push_span(" …");
                break;
            }
            _ => legend.push(Line::from_iter([glyph, name])),
        }
    }
    legend
}

/// Labels centred on their columns, leaving out any that would touch the one before.
pub fn centred(labels: impl IntoIterator<Item = (usize, String)>, width: usize) -> String {
    let mut line = String::new();
    let mut used = 0;
    for (column, label) in labels {
        let label = text::clip(&label, width);
        let label_width = text::width(&label);
        let start = column
            .saturating_sub(label_width / 2)
            .min(width.saturating_sub(label_width));
        if used == 0 || start > used {
            line += &" ".repeat(start - used);
            line += &label;
            used = start + label_width;
        }
    }
    line
}

/// Every nth label, so that those left are evenly spaced.
pub fn thinned(labels: Vec<(usize, String)>) -> impl Iterator<Item = (usize, String)> {
    let label_width = widest(labels.iter().map(|(_, label)| label)).min(MAX_LABEL_WIDTH);
    let needed = (label_width + 1) * labels.len().saturating_sub(1);
    let available = match &labels[..] {
        [(first, _), .., (last, _)] => last.saturating_sub(*first),
        _ => 0,
    };
    let stride = needed.div_ceil(available.max(1)).max(1);
    labels
        .into_iter()
        .step_by(stride)
        .map(|(column, label)| (column, text::clip(&label, MAX_LABEL_WIDTH)))
}

pub fn widest(labels: impl IntoIterator<Item = impl AsRef<str>>) -> usize {
    labels
        .into_iter()
        .map(|label| text::width(label.as_ref()))
        .max()
        .unwrap_or(0)
}
