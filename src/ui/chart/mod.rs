//! Drawing the chart model: bars in block characters, lines in braille.

mod columns;
mod heat;
mod ink;
mod rows;

use ratatui::text::{Line, Span};

use super::lines::{self, Lines};
use super::theme;
use crate::chart::{Axes, Chart, Mark, Plot, Point, Series, Slot};
use crate::text;

/// The room that a plot has. Only the large chart has a cursor, and with it axis titles.
#[derive(Clone, Copy)]
struct Room {
    width: usize,
    height: usize,
    cursor: Option<usize>,
}

/// Why a chart is not drawn, if it is not.
pub fn refusal(chart: &Chart) -> Option<String> {
    chart
        .plots
        .as_ref()
        .err()
        .map(|cause| format!("The chart is not drawn: {}.", cause.trim_end_matches('.')))
}

pub fn preview(chart: &Chart, plots: &[Plot], width: usize, height: usize) -> Lines {
    let title = (!chart.title.is_empty())
        .then(|| lines::clipped(&chart.title, theme::STRONG, width).into());
    title
        .into_iter()
        .chain(stack(
            plots,
            Room {
                width,
                height,
                cursor: None,
            },
        ))
        .collect()
}

/// The chart with its title above, and the exact values at the cursor below.
pub fn whole(chart: &Chart, plots: &[Plot], cursor: usize, width: usize, height: usize) -> Lines {
    let mut head = lines::plain(&chart.title, theme::STRONG, width);
    head.truncate(if chart.title.is_empty() { 0 } else { 2 });
    let notes = chart
        .notes
        .iter()
        .flat_map(|note| lines::plain(&text::sentence(note), theme::NOTABLE, width));
    head.extend(notes.take(3));

    // The rows for the readout depend on the chart alone, so that moving the cursor moves nothing else.
    let series = |plot: &Plot| {
        if let Plot::Axes(axes) = plot {
            axes.series.len()
        } else {
            1
        }
    };
    let rows = |plot: &Plot| (30 + 24 * series(plot)).div_ceil(width.max(1)).min(3);
    let room = height.saturating_sub(head.len() + plots.iter().map(rows).sum::<usize>());
    let readout = |plot: &Plot| {
        let lead = Span::styled("◂▸ ", theme::ACCENT);
        let lines = lines::beside(lead, width, |width| {
            lines::plain(&plot.readout(cursor), theme::STRONG, width)
        });
        lines.into_iter().take(rows(plot))
    };
    let body = stack(
        plots,
        Room {
            width,
            height: room,
            cursor: Some(cursor),
        },
    )
    .take(room);
    head.into_iter()
        .chain(body)
        .chain(
            plots
                .iter()
                .filter(|plot| cursor < plot.stops())
                .flat_map(readout),
        )
        .collect()
}

/// Labelled counts as bars.
pub fn counts(bars: &[(String, usize)], width: usize) -> Lines {
    let point = |(slot, (_, count)): (usize, &(String, usize))| Point {
        slot,
        span: Some((0.0, *count as f64)),
        text: text::group_digits(&count.to_string()),
    };
    let points = bars.iter().enumerate().map(point).collect();
    let axes = Axes {
        slots: bars
            .iter()
            .zip(0..)
            .map(|((label, _), at)| Slot {
                at: f64::from(at),
                label: label.clone(),
            })
            .collect(),
        series: vec![Series {
            name: String::new(),
            mark: Mark::Bar,
            lane: 0,
            points,
        }],
        ..Axes::default()
    };
    rows::draw(
        &axes,
        Room {
            width: width.min(80),
            height: bars.len(),
            cursor: None,
        },
    )
}

fn stack(plots: &[Plot], room: Room) -> impl Iterator<Item = Line<'static>> {
    let room = Room {
        height: room.height / plots.len().max(1),
        ..room
    };
    plots.iter().flat_map(move |plot| match plot {
        _ if plot.stops() == 0 => vec![Line::styled("There is nothing to draw.", theme::FAINT)],
        Plot::Heat(heat) => heat::draw(heat, room),
        Plot::Axes(axes) => {
            let mut lines = legend(axes, room.width);
            if plots.len() > 1 && room.cursor.is_none() {
                lines.push(lines::clipped(&axes.value_title, theme::FAINT, room.width).into());
            }
            let room = Room {
                height: room.height.saturating_sub(lines.len()),
                ..room
            };
            lines.extend(if lies_down(axes, room) {
                rows::draw(axes, room)
            } else {
                columns::draw(axes, room)
            });
            lines
        }
    })
}

/// Upright bars are laid on their side when that is the only way to name each, or to give a preview its values.
fn lies_down(axes: &Axes, room: Room) -> bool {
    let only_bars = axes.series.iter().all(|series| series.mark == Mark::Bar);
    let band = room.width.saturating_sub(8) / axes.slots.len();
    let labels_fit = band > axes.lanes()
        && axes
            .slots
            .iter()
            .all(|slot| text::width(&slot.label) < band);
    let rows_fit = axes.slots.len() * axes.lanes()
        <= room
            .height
            .saturating_sub(if room.cursor.is_some() { 2 } else { 0 });
    // Dates and numbers can be read from every few labels; names cannot.
    let is_scale = axes.slots.iter().all(|slot| {
        slot.label
            .starts_with(|c: char| c.is_ascii_digit() || c == '-')
    });
    match (axes.horizontal, only_bars) {
        (true, _) => true,
        (_, false) => false,
        _ if labels_fit => rows_fit && room.cursor.is_none(),
        _ => rows_fit || !is_scale,
    }
}

fn legend(axes: &Axes, width: usize) -> Lines {
    let named = axes
        .series
        .iter()
        .enumerate()
        .filter(|(_, series)| !series.name.is_empty());
    let series = named.map(|(index, series)| {
        (
            ink::key(index, series.mark),
            theme::series(index),
            &series.name,
        )
    });
    let rules = axes
        .rules
        .iter()
        .map(|(_, label)| (ink::rule(axes.horizontal), theme::FAINT, label));
    let mut lines = Lines::new();
    for (key, style, name) in series.chain(rules) {
        let item = [
            Span::styled(format!("{key} "), style),
            lines::clipped(name, theme::PLAIN, width.saturating_sub(4).min(30)),
        ];
        let is_full = lines.len() == 3;
        match lines.last_mut() {
            Some(line) if lines::width(line) + text::width(&item[1].content) + 6 <= width => {
                line.extend([lines::gap(2)].into_iter().chain(item));
            }
            Some(line) if is_full => {
                line.push_span(" …");
                break;
            }
            _ => lines.push(Line::from_iter(item)),
        }
    }
    lines
}

/// Labels centred on their columns, leaving out any that would touch the one before.
fn labels(wanted: impl IntoIterator<Item = (usize, String)>, width: usize) -> String {
    let (mut line, mut used) = (String::new(), 0);
    for (column, label) in wanted {
        let label = text::clip(&label, width);
        let cells = text::width(&label);
        let start = column
            .saturating_sub(cells / 2)
            .min(width.saturating_sub(cells));
        if used == 0 || start > used {
            line += &format!("{}{label}", " ".repeat(start - used));
            used = start + cells;
        }
    }
    line
}

/// The first of `shown` places out of `all` that includes the cursor. It moves a page at a time.
fn window(cursor: Option<usize>, shown: usize, all: usize) -> usize {
    (cursor.unwrap_or(0) / shown.max(1) * shown).min(all.saturating_sub(shown))
}
