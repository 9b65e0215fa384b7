//! A pie or a doughnut, with the name and the share of each slice beside it.

use std::f64::consts::TAU;

use itertools::Itertools;

use super::frame::Frame;
use super::marks;
use super::page::{ANCHOR_END, ANCHOR_START, FAINT, LINE_HEIGHT, Page, Position, label_width};
use crate::chart::figure::{Mark, Shape};

/// The share of half the frame's height that the pie takes, which leaves room for labels.
const FILL: f64 = 0.88;
const LABEL_HEIGHT: f64 = 13.0;

struct Circle {
    centre: Position,
    radius: f64,
}

/// Returns the y at which it ends.
pub fn draw(page: &mut Page, frame: &Frame<'_>) -> f64 {
    let panel = frame.panel;
    let circle = Circle {
        centre: frame.position((0.5, 0.5)),
        radius: FILL * frame.height.min(frame.width * 0.7) / 2.0,
    };
    page.label_within(
        (frame.outer_left, frame.top - 24.0),
        FAINT,
        &panel.x_title,
        frame.width,
    );
    for series in &panel.series {
        marks::open_series(page, series, &series.look);
        for mark in &series.marks {
            if series.look.shape == Shape::Text {
                marks::draw_text(page, series, mark, circle.at(mark.x.from, mark.y.from));
                continue;
            }
            let paint = marks::own_paint(Shape::Arc, mark);
            let (from, to, outline) = (mark.x.from, mark.x.to, circle.outline(mark));
            let attributes =
                format!(r##"d="{outline}" data-turns="{from:.4} {to:.4}" stroke="#fff"{paint}"##);
            page.shape("path", &attributes, &mark.description);
        }
        page.close("g");
    }
    if !panel.has(Shape::Text) {
        label_slices(page, frame, &circle);
    }
    frame.top + frame.height + LINE_HEIGHT / 2.0
}

/// The largest slices come first, and one whose label would touch another's is left to the legend.
fn label_slices(page: &mut Page, frame: &Frame<'_>, circle: &Circle) {
    let slices = frame.panel.series.iter().flat_map(|series| &series.marks);
    let mut taken: Vec<(bool, f64)> = Vec::new();
    for mark in slices.sorted_by(|a, b| b.x.length().total_cmp(&a.x.length())) {
        let (x, y) = circle.at(mark.x.middle(), 1.0 + 9.0 / circle.radius);
        let is_right = mark.x.middle() <= 0.5;
        if taken
            .iter()
            .any(|&(side, other)| side == is_right && (other - y).abs() < LABEL_HEIGHT)
        {
            continue;
        }
        taken.push((is_right, y));
        let room = frame.width / 2.0 - (x - circle.centre.0).abs() + 8.0;
        let share = format!("{:.0}%", mark.x.length() * 100.0);
        let label = if label_width(&mark.label) <= room {
            &mark.label
        } else {
            &share
        };
        page.label(
            (x, y),
            if is_right { ANCHOR_START } else { ANCHOR_END },
            label,
        );
    }
}

impl Circle {
    /// The position at a share of a turn from the top, and a share of the radius.
    fn at(&self, turn: f64, distance: f64) -> Position {
        let (sin, cos) = (turn * TAU).sin_cos();
        let (x, y) = self.centre;
        (
            x + sin * distance * self.radius,
            y - cos * distance * self.radius,
        )
    }

    /// Each edge is two arcs, since one cannot make a whole circle.
    fn outline(&self, mark: &Mark) -> String {
        let arc = |turn: f64, distance: f64, sweep: u8| {
            let ((x, y), radius) = (self.at(turn, distance), distance * self.radius);
            format!("A{radius:.1} {radius:.1} 0 0 {sweep} {x:.1} {y:.1}")
        };
        let (inner, outer) = (mark.y.from, mark.y.to);
        let (start_x, start_y) = self.at(mark.x.from, outer);
        let (end_x, end_y) = self.at(mark.x.to, inner);
        format!(
            "M{start_x:.1} {start_y:.1}{}{}L{end_x:.1} {end_y:.1}{}{}Z",
            arc(mark.x.middle(), outer, 1),
            arc(mark.x.to, outer, 1),
            arc(mark.x.middle(), inner, 0),
            arc(mark.x.from, inner, 0),
        )
    }
}
