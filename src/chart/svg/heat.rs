//! A heatmap, with the legend of its shades.

use super::page::{
    ANCHOR_END, ANCHOR_MIDDLE, ANCHOR_START, FAINT, LINE_HEIGHT, MARGIN, Page, Position, WIDTH,
    label_width, margin_for,
};
use crate::chart::{Heat, rounded_label};

const ROW_HEIGHT: f64 = 24.0;
const SWATCHES: u32 = 10;
const SWATCH_WIDTH: f64 = 12.0;

pub fn draw(page: &mut Page, heat: &Heat) {
    let [column_title, row_title, value_title] = &heat.titles;
    draw_legend(page, heat, value_title);
    page.paragraph(FAINT, row_title);

    let left = margin_for(&heat.rows);
    let top = page.top + 4.0;
    let columns = heat.columns.len();
    let cell_width = (WIDTH - left - 2.0 * MARGIN) / columns as f64;
    draw_rows(page, heat, (left, top), cell_width);

    let bottom = top + heat.rows.len() as f64 * ROW_HEIGHT;
    let centres = (0..columns).map(|column| left + (column as f64 + 0.5) * cell_width);
    page.bottom_labels(bottom, centres.zip(heat.columns.iter().cloned()));
    page.bottom_title(
        (left + cell_width * columns as f64 / 2.0, bottom),
        column_title,
    );
}

fn draw_rows(page: &mut Page, heat: &Heat, (left, top): Position, cell_width: f64) {
    let scale = heat.extent();
    let values_fit = heat
        .cells
        .iter()
        .flatten()
        .all(|(_, text)| label_width(&rounded_label(text)) + 4.0 < cell_width);
    let shaded_width = (cell_width - 1.0).max(cell_width * 0.9);

    for (row, row_label) in heat.rows.iter().enumerate() {
        let y = top + row as f64 * ROW_HEIGHT;
        let middle = y + ROW_HEIGHT / 2.0;
        page.label((left - 8.0, middle), ANCHOR_END, row_label);
        for (column, column_label) in heat.columns.iter().enumerate() {
            let Some(Some((value, text))) = heat.cells.get(row * heat.columns.len() + column)
            else {
                continue;
            };
            let x = left + column as f64 * cell_width;
            let share = scale.share(*value);
            let tooltip = format!("{row_label}, {column_label}: {text}");
            page.rect(
                (x, y),
                (x + shaded_width, y + ROW_HEIGHT - 1.0),
                &shade(share),
                &tooltip,
            );
            if values_fit {
                page.label(
                    (x + cell_width / 2.0, middle),
                    &value_style(share),
                    &rounded_label(text),
                );
            }
        }
    }
}

fn draw_legend(page: &mut Page, heat: &Heat, title: &str) {
    let Some([(least, least_text), (greatest, greatest_text)]) = heat.extremes() else {
        return;
    };
    let scale = heat.extent();
    let left = MARGIN + label_width(title) + label_width(least_text) + 20.0;
    let y = page.top + LINE_HEIGHT / 2.0;
    page.label((MARGIN, y), ANCHOR_START, title);
    page.label((left - 6.0, y), ANCHOR_END, least_text);
    for step in (0..SWATCHES).map(f64::from) {
        let value = least + (greatest - least) * step / f64::from(SWATCHES - 1);
        let x = left + step * SWATCH_WIDTH;
        page.rect(
            (x, y - 5.0),
            (x + SWATCH_WIDTH, y + 5.0),
            &shade(scale.share(value)),
            title,
        );
    }
    let right = left + f64::from(SWATCHES) * SWATCH_WIDTH;
    page.label((right + 6.0, y), ANCHOR_START, greatest_text);
    page.top += LINE_HEIGHT;
}

fn shade(share: f64) -> String {
    format!("hsl(210,60%,{:.0}%)", 94.0 - share * 66.0)
}

/// A value is white on the darker shades.
fn value_style(share: f64) -> String {
    let fill = if share > 0.6 { r##" fill="#fff""## } else { "" };
    [ANCHOR_MIDDLE, fill].concat()
}
