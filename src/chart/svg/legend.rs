//! The keys of series, and the gauges of shades and sizes.

use std::sync::Arc;

use super::marks;
use super::page::{ANCHOR_START, LINE_HEIGHT, MARGIN, Page, Position, WIDTH, corners, label_width};
use crate::chart::figure::{Gauge, Look, Shape};

const SWATCH_WIDTH: f64 = 8.0;
/// The levels of the circles that a gauge of sizes shows.
const SIZES: [f64; 4] = [0.02, 0.25, 0.6, 1.0];

pub fn draw_keys(page: &mut Page, legend: &[Look]) {
    let mut x = MARGIN;
    for look in legend {
        let swatch = if matches!(look.shape, Shape::Line | Shape::Rule) {
            20.0
        } else {
            10.0
        };
        let width = swatch + label_width(&look.label) + 20.0;
        if x + width > WIDTH {
            x = MARGIN;
            page.top += LINE_HEIGHT;
        }
        let y = page.top + LINE_HEIGHT / 2.0;
        let paint = marks::paint(look);
        match look.shape {
            Shape::Line | Shape::Rule | Shape::Tick => page.line([(x, y), (x + swatch, y)], &paint),
            Shape::Point => marks::draw_symbol(
                page,
                (x + 5.0, y),
                look.symbol,
                4.5,
                &format!(" {paint}"),
                "",
            ),
            _ => page.shape(
                "rect",
                &format!("{} {paint}", corners((x, y - 5.0), (x + swatch, y + 5.0))),
                "",
            ),
        }
        page.label((x + swatch + 5.0, y), ANCHOR_START, &look.label);
        x += width;
    }
    if x > MARGIN {
        page.top += LINE_HEIGHT;
    }
}

/// One gauge to a line, from `left` to at most `right`. Returns their height.
pub fn draw_gauges(
    page: &mut Page,
    gauges: &[Arc<Gauge>],
    (left, top): Position,
    right: f64,
) -> f64 {
    let mut y = top;
    for gauge in gauges {
        let [least, greatest] = &gauge.ends;
        let scale_width = label_width(least) + label_width(greatest) + 120.0;
        let mut x = left + label_width(&gauge.title) + 8.0;
        page.label((left, y + LINE_HEIGHT / 2.0), ANCHOR_START, &gauge.title);
        if x + scale_width > right {
            x = left;
            y += LINE_HEIGHT;
        }
        let middle = y + LINE_HEIGHT / 2.0;
        page.label((x, middle), ANCHOR_START, least);
        x += label_width(least) + 6.0;
        if gauge.is_size {
            for radius in SIZES.map(marks::radius) {
                marks::draw_symbol(
                    page,
                    (x + radius, middle),
                    0,
                    radius,
                    r##" fill="#999""##,
                    "",
                );
                x += 2.0 * radius + 4.0;
            }
        } else {
            for colour in &gauge.colours {
                let swatch = corners((x, middle - 5.0), (x + SWATCH_WIDTH + 0.5, middle + 5.0));
                page.shape("rect", &format!(r#"{swatch} fill="{colour}""#), "");
                x += SWATCH_WIDTH;
            }
        }
        page.label((x + 6.0, middle), ANCHOR_START, greatest);
        y += LINE_HEIGHT + 4.0;
    }
    y - top
}
