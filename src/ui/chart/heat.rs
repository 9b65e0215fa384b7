//! A heatmap, in four shades.

use ratatui::text::{Line, Span};

use super::{Room, labels, window};
use crate::chart::Heat;
use crate::text::{self, Align};
use crate::ui::lines::{self, Lines};
use crate::ui::theme;

const SHADES: [&str; 4] = ["░", "▒", "▓", "█"];

pub fn draw(
    heat: &Heat,
    Room {
        width,
        height,
        cursor,
    }: Room,
) -> Lines {
    let (scale, across, down) = (heat.extent(), heat.columns.len(), heat.rows.len());
    let widest = |labels: &[String]| {
        labels
            .iter()
            .map(|label| text::width(label))
            .max()
            .unwrap_or(0)
    };
    let margin = widest(&heat.rows).min(width / 3);
    let room = width.saturating_sub(margin + 1);
    let cells = (room / across).clamp(1, widest(&heat.columns).max(5) + 1);
    let (columns, rows) = (
        across.min(room / cells),
        down.min(height.saturating_sub(3).max(1)),
    );
    let left = window(cursor.map(|stop| stop % across), columns, across);
    let top = window(cursor.map(|stop| stop / across), rows, down);

    let names = (0..columns).map(|at| {
        (
            margin + 1 + at * cells + cells.saturating_sub(1) / 2,
            heat.columns[left + at].clone(),
        )
    });
    let mut lines = vec![Line::from(labels(names, width))];
    for row in top..top + rows {
        let mut line = Line::from(text::fit(&heat.rows[row], margin, Align::Left) + " ");
        for stop in (left..left + columns).map(|column| row * across + column) {
            let shade = heat.cells[stop]
                .as_ref()
                .map(|(value, _)| SHADES[((scale.share(*value) * 4.0) as usize).min(3)]);
            line.push_span(match shade {
                _ if cursor == Some(stop) => {
                    Span::styled(format!("{:^cells$}", "◆"), theme::STRONG)
                }
                Some(shade) => Span::styled(shade.repeat(cells), theme::ACCENT),
                None => Span::styled(format!("{:^cells$}", "·"), theme::FAINT),
            });
        }
        lines.push(line);
    }
    let [across_title, down_title, value_title] = &heat.titles;
    let [least, most] = heat
        .extremes()
        .map(|cells| cells.map(|(_, exact)| exact.as_str()))
        .unwrap_or_default();
    let key = format!("{least} {} {most}  {value_title}", SHADES.concat());
    let part = if (rows, columns) == (down, across) {
        String::new()
    } else {
        format!(" · {rows} of {down} rows, {columns} of {across} columns")
    };
    lines.push(lines::clipped(&key, theme::PLAIN, width).into());
    lines.push(
        lines::clipped(
            &format!("↓ {down_title} · → {across_title}{part}"),
            theme::FAINT,
            width,
        )
        .into(),
    );
    lines
}
