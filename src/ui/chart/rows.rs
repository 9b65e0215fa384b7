//! A plot whose values run to the right: one row a bar, with its label before it and its value after.

use ratatui::text::{Line, Span};

use super::{Room, ink, labels, window};
use crate::chart::{Axes, Mark, Scale};
use crate::table::approximate;
use crate::text::{self, Align};
use crate::ui::lines::{self, Lines};
use crate::ui::theme;

/// Labels and values are measured over this many slots, so that the layout holds still as the cursor moves.
const MEASURED: usize = 500;

pub fn draw(
    axes: &Axes,
    Room {
        width,
        height,
        cursor,
    }: Room,
) -> Lines {
    let (all, lanes) = (axes.slots.len(), axes.lanes());
    let height = height.saturating_sub(if cursor.is_some() {
        2
    } else {
        usize::from(all * lanes > height)
    });
    let shown = (height / lanes).clamp(1, all);
    let first = window(cursor, shown, all);
    let measured = || {
        if cursor.is_some() && all <= MEASURED {
            0..all
        } else {
            first..first + shown
        }
    };

    let label_room = measured()
        .map(|slot| text::width(&axes.slots[slot].label))
        .max()
        .unwrap_or(0)
        .min(width * 2 / 5);
    let values = measured()
        .flat_map(|slot| (0..lanes).map(move |lane| text::width(&value(axes, slot, lane))));
    let value_room = values.max().unwrap_or(0).min(width / 4 + 4);
    let cells = width.saturating_sub(label_room + value_room + 2);
    let mut scale = axes.extent();
    let mut spans = measured()
        .flat_map(|slot| axes.at(slot))
        .filter_map(|(_, point)| point.span);
    if cursor.is_none()
        && scale.high > 0.0
        && axes.rules.is_empty()
        && spans.all(|(_, value)| value >= 0.0)
    {
        scale.low = scale.low.max(0.0);
    }
    // Zero is put on the edge of a cell, so that bars on both sides of it start from one line.
    if scale.low < 0.0 && scale.high > 0.0 && cells > 2 {
        let unit = (scale.high - scale.low) / (cells - 1) as f64;
        let low = (scale.low / unit).floor() * unit;
        scale = Scale {
            low,
            high: low + unit * cells as f64,
        };
    }

    let mut lines = Lines::new();
    if cursor.is_some() {
        let part = if shown < all {
            format!(" · {} to {} of {all}", first + 1, first + shown)
        } else {
            String::new()
        };
        let title = format!("{}{part}", axes.base_title);
        lines.push(lines::ends(
            (&title, theme::FAINT),
            (&axes.value_title, theme::FAINT),
            width,
        ));
    }
    for (slot, lane) in itertools::iproduct!(first..first + shown, 0..lanes).take(height.max(1)) {
        let style = if cursor == Some(slot) {
            theme::CURSOR
        } else {
            theme::PLAIN
        };
        let label = if lane == 0 {
            &axes.slots[slot].label
        } else {
            ""
        };
        let mut line = Line::from(vec![
            Span::styled(text::fit(label, label_room, Align::Left), style),
            lines::gap(1),
        ]);
        line.extend(marks(axes, slot, lane, scale, cells));
        line.extend([
            lines::gap(1),
            Span::raw(text::fit(
                &value(axes, slot, lane),
                value_room,
                Align::Right,
            )),
        ]);
        lines.push(line);
    }
    if cursor.is_some() {
        let tick = |tick| {
            (
                label_room + 1 + column(scale, tick, cells),
                axes.tick_label(tick),
            )
        };
        lines.push(Line::styled(
            labels(scale.ticks((cells / 8).clamp(1, 8)).map(tick), width),
            theme::FAINT,
        ));
    } else if shown < all {
        let words = format!("… {} more", text::group_digits(&(all - shown).to_string()));
        lines.push(lines::clipped(&words, theme::FAINT, width).into());
    }
    lines
}

fn column(scale: Scale, value: f64, cells: usize) -> usize {
    ((scale.share(value) * cells as f64) as usize).min(cells.saturating_sub(1))
}

fn marks(axes: &Axes, slot: usize, lane: usize, scale: Scale, cells: usize) -> Vec<Span<'static>> {
    let bar = ink::bar(axes, slot, lane, scale, cells);
    let inked =
        |(glyph, series): (char, usize)| Span::styled(glyph.to_string(), theme::series(series));
    let mut row: Vec<_> = (0..cells)
        .map(|cell| ink::cell(&bar, cell, &ink::ACROSS).map_or(lines::gap(1), inked))
        .collect();
    let mut put = |value, span| {
        row.get_mut(column(scale, value, cells))
            .map(|cell| *cell = span)
    };
    for (value, _) in &axes.rules {
        put(
            *value,
            Span::styled(ink::rule(true).to_string(), theme::FAINT),
        );
    }
    for (series, point) in axes
        .at(slot)
        .filter(|&(series, _)| axes.series[series].mark != Mark::Bar && lane == 0)
    {
        point.span.and_then(|(_, value)| {
            put(
                value,
                inked((ink::key(series, axes.series[series].mark), series)),
            )
        });
    }
    row
}

/// A bar's exact value, or the total of a stack.
fn value(axes: &Axes, slot: usize, lane: usize) -> String {
    let is_wanted = |series: usize| axes.series[series].mark == Mark::Bar || !axes.has(Mark::Bar);
    let here = axes
        .at(slot)
        .filter(|&(series, _)| axes.series[series].lane == lane && is_wanted(series));
    let points: Vec<_> = here.map(|(_, point)| point).collect();
    let spans = || points.iter().filter_map(|point| point.span);
    match points[..] {
        [only] => only.text.clone(),
        // Only bars that stand on one another add up to something.
        _ if axes.percent || !axes.has(Mark::Bar) || spans().all(|(foot, _)| foot == 0.0) => {
            String::new()
        }
        _ => text::group_digits(&approximate(spans().map(|(foot, top)| top - foot).sum())),
    }
}
