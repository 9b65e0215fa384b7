//! Drawing a chart as one self-contained SVG element.
//!
//! Panels and series say what they are in `class` and `data-` attributes, so that a program can
//! read the marks back, as the check against Vega-Lite does.

mod frame;
mod labels;
mod legend;
mod marks;
mod page;
mod pie;

use self::frame::Frame;
use self::page::{FAINT, LINE_HEIGHT, MARGIN, Page, STRONG, WIDTH};
use super::Chart;
use super::figure::{Figure, Layout, Panel};
use crate::text;

/// A longer row of panels goes on in the next.
const MAX_COLUMNS: usize = 4;

/// The SVG of a chart, or the sentence that says why it cannot be drawn.
pub fn draw(chart: &Chart) -> Result<String, String> {
    let figure = chart.figure()?;
    let mut page = Page::new();
    if !chart.title.is_empty() {
        page.title(&chart.title);
    }
    legend::draw_keys(&mut page, &figure.legend);
    if let Some(first) = figure.panels.first()
        && figure.shares_gauges()
    {
        let top = page.top;
        page.top += legend::draw_gauges(&mut page, &first.gauges, (MARGIN, top), WIDTH);
    }
    for row in figure.panels.chunk_by(|_, next| !next.starts_row) {
        let columns = row.len().div_ceil(row.len().div_ceil(MAX_COLUMNS));
        for panels in row.chunks(columns) {
            draw_row(&mut page, &figure, panels, columns);
        }
    }
    for note in &chart.notes {
        page.open("g", r#"class="note""#);
        page.paragraph(FAINT, &text::sentence(note));
        page.close("g");
    }
    Ok(page.finish())
}

fn draw_row(page: &mut Page, figure: &Figure, panels: &[Panel], columns: usize) {
    let mut frames = Frame::row(panels, columns, figure.panels.len() == 1);
    if panels.iter().any(|panel| !panel.title.is_empty()) {
        for frame in &frames {
            let position = (frame.left, page.top + LINE_HEIGHT / 2.0);
            page.label_within(position, STRONG, &frame.panel.title, frame.width + MARGIN);
        }
        page.top += LINE_HEIGHT;
    }
    if !figure.shares_gauges() {
        let top = page.top;
        for frame in &frames {
            let right = frame.left + frame.width;
            let height =
                legend::draw_gauges(page, &frame.panel.gauges, (frame.outer_left, top), right);
            page.top = page.top.max(top + height);
        }
    }

    let top = page.top;
    for frame in &mut frames {
        frame.place_below(top);
        page.open_panel(frame.panel.view, frame.bounds(), frame.is_turned);
        let bottom = if frame.panel.layout == Layout::Pie {
            pie::draw(page, frame)
        } else {
            let bottom = frame.draw_axes(page);
            marks::draw(page, frame);
            bottom
        };
        page.close("g");
        page.top = page.top.max(bottom);
    }
}
