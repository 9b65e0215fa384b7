//! The text around a plot: its legend, and the labels along an axis.

use itertools::Itertools;
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::pens::Pens;
use crate::chart::figure::{self, Axis, Figure, Layout, Panel, Shape, Tick};
use crate::text;
use crate::ui::lines::{self, Lines};
use crate::ui::theme;

const MAX_LEGEND_LINES: usize = 3;
const MAX_NAME_WIDTH: usize = 30;
const MAX_LABEL_WIDTH: usize = 24;
const MAX_NAMED_RULES: usize = 4;

/// The keys of the figure's series. A pie's bars have their names beside them.
pub fn legend(figure: &Figure, pens: &Pens, width: usize) -> Lines {
    let panels = figure
        .panels
        .iter()
        .filter(|panel| panel.layout != Layout::Pie);
    let keys = panels
        .flat_map(|panel| &panel.series)
        .filter_map(|series| series.key);
    let entries = keys.unique().sorted().map(|key| {
        let (look, pen) = (&figure.legend[key], pens.of_key(key));
        (pen.glyph(look.shape), pen.style(), look.label.as_str())
    });
    flow(entries, width)
}

/// The values of the rules that cross a panel.
pub fn rules(panel: &Panel, pens: &Pens, width: usize) -> Lines {
    if !panel.has(Shape::Rule) {
        return Lines::new();
    }
    let series = panel.series.iter().zip(pens.of_panel(panel));
    let entries = series
        .filter(|(series, _)| series.look.shape == Shape::Rule)
        .flat_map(|(series, pen)| {
            series.marks.iter().filter_map(move |mark| {
                let is_level = mark.x == figure::Span::WHOLE;
                let crosses = mark.crosses_plot() && !mark.label.is_empty();
                crosses.then_some((
                    if is_level { '┄' } else { '┆' },
                    pen.style(),
                    mark.label.as_str(),
                ))
            })
        });
    let entries = entries
        .unique_by(|(.., label)| *label)
        .take(MAX_NAMED_RULES + 1)
        .collect_vec();
    if entries.len() > MAX_NAMED_RULES {
        return Lines::new();
    }
    flow(entries.into_iter(), width)
}

fn flow<'a>(entries: impl Iterator<Item = (char, Style, &'a str)>, width: usize) -> Lines {
    let mut legend = Lines::new();
    for (glyph, style, name) in entries {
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

/// A line for each amount that the marks of a panel show by shade or by size.
pub fn gauges(panel: &Panel, pens: &Pens, width: usize) -> Lines {
    let mut all = Lines::new();
    for gauge in &panel.gauges {
        let [least, greatest] = &gauge.ends;
        let mut line = Line::from(lines::clipped(
            &format!("{least} "),
            theme::PLAIN,
            width / 3,
        ));
        let steps = pens.steps(gauge, panel).into_iter().take(width / 3);
        line.extend(steps.map(|(glyph, style)| Span::styled(glyph.to_string(), style)));
        let room = width.saturating_sub(lines::width(&line));
        line.push_span(lines::clipped(
            &format!(" {greatest}  {}", gauge.title),
            theme::PLAIN,
            room,
        ));
        all.push(line);
    }
    all
}

/// As many of an axis's labels as fit on a line, evenly spaced.
pub fn along(axis: &Axis, column_at: impl Fn(f64) -> usize, width: usize) -> String {
    along_part(axis, |_| true, column_at, width)
}

/// Like [`along`], for an axis of which only a part is shown.
pub fn along_part(
    axis: &Axis,
    is_shown: impl Fn(f64) -> bool,
    column_at: impl Fn(f64) -> usize,
    width: usize,
) -> String {
    let gap = if axis.is_discrete { 1 } else { 3 };
    let room = |tick: &Tick| text::width(&tick.label).min(MAX_LABEL_WIDTH) + gap;
    let fit = |ticks: &[Tick]| {
        let mut neighbours = ticks
            .iter()
            .filter(|tick| is_shown(tick.share))
            .tuple_windows();
        neighbours
            .all(|(a, b)| 2 * column_at(b.share).abs_diff(column_at(a.share)) >= room(a) + room(b))
    };
    let ticks = axis.ticks(fit);
    let stride = match ticks {
        [first, .., last] if !fit(ticks) => {
            let sample = ticks.iter().step_by(ticks.len().div_ceil(width.max(1)));
            let needed = sample.map(room).max().unwrap_or(1) * (ticks.len() - 1);
            needed.div_ceil(
                column_at(last.share)
                    .abs_diff(column_at(first.share))
                    .max(1),
            )
        }
        _ => 1,
    };
    let shown = ticks
        .iter()
        .step_by(stride.max(1))
        .filter(|tick| is_shown(tick.share));
    centred(
        shown.map(|tick| {
            (
                column_at(tick.share),
                text::clip(&tick.label, MAX_LABEL_WIDTH),
            )
        }),
        width,
    )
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

pub fn widest(labels: impl IntoIterator<Item = impl AsRef<str>>) -> usize {
    labels
        .into_iter()
        .map(|label| text::width(label.as_ref()))
        .max()
        .unwrap_or(0)
}
