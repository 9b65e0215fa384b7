//! A heatmap, in four shades.

use ratatui::text::{Line, Span};

use super::{Viewport, labels, page_start};
use crate::chart::{Heat, Scale};
use crate::text::{self, Align};
use crate::ui::lines::{self, Lines};
use crate::ui::theme;

const SHADES: [&str; 4] = ["░", "▒", "▓", "█"];
/// The labels of the columns, the legend, and the titles of the axes.
const TEXT_ROWS: usize = 3;

pub fn draw(heat: &Heat, viewport: Viewport) -> Lines {
    let Viewport {
        width,
        height,
        cursor,
    } = viewport;
    let all_columns = heat.columns.len();
    let all_rows = heat.rows.len();

    let label_width = labels::widest(&heat.rows).min(width / 3);
    let margin = label_width + 1;
    let grid_width = width.saturating_sub(margin);
    let max_cell_width = labels::widest(&heat.columns).max(5) + 1;
    let cell_width = (grid_width / all_columns).clamp(1, max_cell_width);

    let columns = all_columns.min(grid_width / cell_width);
    let rows = all_rows.min(height.saturating_sub(TEXT_ROWS).max(1));
    let left = page_start(
        cursor.map(|index| index % all_columns),
        columns,
        all_columns,
    );
    let top = page_start(cursor.map(|index| index / all_columns), rows, all_rows);

    let column_labels = (0..columns).map(|column| {
        let centre = margin + column * cell_width + (cell_width - 1) / 2;
        (centre, heat.columns[left + column].clone())
    });
    let mut lines = vec![Line::from(labels::centred(column_labels, width))];

    let scale = heat.extent();
    for row in top..top + rows {
        let mut line = Line::from(text::fit(&heat.rows[row], label_width, Align::Left) + " ");
        for column in left..left + columns {
            let index = row * all_columns + column;
            line.push_span(match &heat.cells[index] {
                _ if cursor == Some(index) => {
                    Span::styled(format!("{:^cell_width$}", "◆"), theme::STRONG)
                }
                Some((value, _)) => {
                    Span::styled(shade(scale, *value).repeat(cell_width), theme::ACCENT)
                }
                None => Span::styled(format!("{:^cell_width$}", "·"), theme::FAINT),
            });
        }
        lines.push(line);
    }

    lines.push(lines::clipped(&legend(heat), theme::PLAIN, width).into());
    lines.push(lines::clipped(&caption(heat, rows, columns), theme::FAINT, width).into());
    lines
}

fn shade(scale: Scale, value: f64) -> &'static str {
    let index = (scale.share(value) * SHADES.len() as f64) as usize;
    SHADES[index.min(SHADES.len() - 1)]
}

fn legend(heat: &Heat) -> String {
    let [_, _, value_title] = &heat.titles;
    let [least, greatest] = match heat.extremes() {
        Some(cells) => cells.map(|(_, text)| text.as_str()),
        None => ["", ""],
    };
    format!("{least} {} {greatest}  {value_title}", SHADES.concat())
}

/// The titles of the axes, and how much of the heatmap is in view if that is not all of it.
fn caption(heat: &Heat, rows: usize, columns: usize) -> String {
    let [column_title, row_title, _] = &heat.titles;
    let all_rows = heat.rows.len();
    let all_columns = heat.columns.len();
    let mut caption = format!("↓ {row_title} · → {column_title}");
    if rows < all_rows || columns < all_columns {
        caption += &format!(" · {rows} of {all_rows} rows, {columns} of {all_columns} columns");
    }
    caption
}
