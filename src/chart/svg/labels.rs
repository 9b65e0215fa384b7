//! The values that askgrid writes at a panel's marks, where the spec has no text of its own.

use itertools::Itertools;

use super::frame::Frame;
use super::marks::ends;
use super::page::{ANCHOR_END, ANCHOR_MIDDLE, Page, label_width};
use crate::chart::colour::Rgb;
use crate::chart::figure::{Layout, Mark, Shape};

/// Keeps text readable on top of a bar.
const HALO: &str =
    r##" stroke="#fff" stroke-width="3" stroke-linejoin="round" paint-order="stroke""##;
/// More rules than this have no labels.
const MAX_LABELLED_RULES: usize = 6;
/// Stacks with more bars than this in all have no labels inside them.
const MAX_LABELLED_PARTS: usize = 60;
/// What a mark needs to hold a label.
const MIN_HEIGHT: f64 = 14.0;

pub fn draw(page: &mut Page, frame: &Frame<'_>) {
    if frame.panel.has(Shape::Text) {
        return;
    }
    label_bars(page, frame);
    label_stacks(page, frame);
    label_cells(page, frame);
    label_rules(page, frame);
}

fn marks_of<'a>(frame: &Frame<'a>, shape: Shape) -> impl Iterator<Item = &'a Mark> + Clone {
    let series = frame
        .panel
        .series
        .iter()
        .filter(move |series| series.look.shape == shape);
    series.flat_map(|series| &series.marks)
}

/// Writes each bar's value, or each stack's total, at its end, if there is room for all.
fn label_bars(page: &mut Page, frame: &Frame<'_>) {
    let bars = marks_of(frame, Shape::Bar);
    let labelled = bars.clone().filter(|mark| !mark.label.is_empty());
    let has_room = |mark: &Mark| {
        let [(x1, y1), (x2, y2)] = ends(frame, mark);
        if frame.is_horizontal() {
            (y1 - y2).abs() >= 9.0
        } else {
            (x1 - x2).abs() + 6.0 > label_width(&mark.label)
        }
    };
    let place = |mark: &Mark| frame.panel.base_span(mark).middle().to_bits();
    if !frame.labels_bars()
        || !labelled.clone().all(has_room)
        || !labelled.clone().map(place).all_unique()
    {
        return;
    }
    let stacks = bars.into_group_map_by(|mark| place(mark));
    for mark in labelled {
        let corners = stacks[&place(mark)]
            .iter()
            .flat_map(|mark| ends(frame, mark));
        let [(x1, y1), (x2, y2)] = ends(frame, mark);
        if frame.is_horizontal() {
            let right = corners
                .map(|(x, _)| x)
                .fold(frame.left, f64::max)
                .min(frame.left + frame.width);
            page.label((right + 5.0, y1.midpoint(y2)), HALO, &mark.label);
        } else {
            let top = corners
                .map(|(_, y)| y)
                .fold(frame.top + frame.height, f64::min)
                .max(frame.top);
            page.label(
                (x1.midpoint(x2), top - 8.0),
                &[ANCHOR_MIDDLE, HALO].concat(),
                &mark.label,
            );
        }
    }
}

/// Writes the values into the cells of a heatmap, if there is room for all.
fn label_cells(page: &mut Page, frame: &Frame<'_>) {
    let cells = marks_of(frame, Shape::Rect).filter(|mark| mark.shade.is_some());
    let has_room = |mark: &Mark| {
        mark.x.length() * frame.width > label_width(&mark.label) + 4.0
            && mark.y.length() * frame.height >= MIN_HEIGHT
    };
    if frame.panel.layout != Layout::Grid
        || frame.panel.has(Shape::Point)
        || !cells.clone().all(has_room)
    {
        return;
    }
    for mark in cells {
        label_inside(
            page,
            frame,
            mark,
            mark.colour.unwrap_or(Rgb::WHITE),
            &mark.label,
        );
    }
}

/// Writes its own value into each bar of a stack that has room for it.
fn label_stacks(page: &mut Page, frame: &Frame<'_>) {
    if !frame.labels_bars() || marks_of(frame, Shape::Bar).count() > MAX_LABELLED_PARTS {
        return;
    }
    for series in &frame.panel.series {
        for mark in series
            .marks
            .iter()
            .filter(|mark| !mark.inner_label.is_empty())
        {
            let [(x1, y1), (x2, y2)] = ends(frame, mark);
            let has_room = (x1 - x2).abs() > label_width(&mark.inner_label) + 4.0
                && (y1 - y2).abs() >= MIN_HEIGHT;
            if has_room && mark.x.is_inside() && mark.y.is_inside() {
                let colour = mark.colour.unwrap_or(series.look.colour);
                let opacity = mark.opacity.unwrap_or(series.look.opacity);
                label_inside(
                    page,
                    frame,
                    mark,
                    Rgb::WHITE.towards(colour, opacity),
                    &mark.inner_label,
                );
            }
        }
    }
}

fn label_inside(page: &mut Page, frame: &Frame<'_>, mark: &Mark, background: Rgb, label: &str) {
    let is_dark = background.brightness() < 0.55;
    let fill = if is_dark { r##" fill="#fff""## } else { "" };
    let middle = frame.position((mark.x.middle(), mark.y.middle()));
    page.label(middle, &[ANCHOR_MIDDLE, fill].concat(), label);
}

fn label_rules(page: &mut Page, frame: &Frame<'_>) {
    let crosses = |mark: &&Mark| mark.crosses_plot() && mark.x.is_inside() && mark.y.is_inside();
    let rules = marks_of(frame, Shape::Rule)
        .filter(crosses)
        .unique_by(|mark| &mark.label)
        .collect_vec();
    if rules.len() > MAX_LABELLED_RULES {
        return;
    }
    for mark in rules {
        let [(x1, y1), (x2, y2)] = ends(frame, mark);
        let anchor = if x1 == x2 { ANCHOR_MIDDLE } else { ANCHOR_END };
        page.label(
            (x1.max(x2), y1.min(y2) - 8.0),
            &[anchor, HALO].concat(),
            &mark.label,
        );
    }
}
