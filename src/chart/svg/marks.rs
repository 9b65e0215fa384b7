//! The marks between a panel's axes.

use std::collections::HashSet;

use super::frame::Frame;
use super::labels;
use super::page::{ANCHOR_END, ANCHOR_MIDDLE, ANCHOR_START, Page, Position, corners, points};
use crate::chart::colour::Rgb;
use crate::chart::figure::{Anchor, Look, Mark, Series, Shape, Span};

const DASHES: [&str; 5] = ["none", "6 4", "2 3", "10 3 2 3", "12 6"];
/// The corners of each symbol but the circle, in radii.
const SYMBOLS: [&[Position]; 5] = [
    &[(-0.9, -0.9), (0.9, -0.9), (0.9, 0.9), (-0.9, 0.9)],
    &[(0.0, -1.1), (1.2, 1.1), (-1.2, 1.1)],
    &[(0.0, -1.3), (1.3, 0.0), (0.0, 1.3), (-1.3, 0.0)],
    &[(0.0, 1.1), (1.2, -1.1), (-1.2, -1.1)],
    &[(-1.1, -1.2), (1.1, 0.0), (-1.1, 1.2)],
];
const USUAL_RADIUS: f64 = 3.5;
const LARGEST_RADIUS: f64 = 11.0;
/// A line of more marks than this has no dots.
const MAX_DOTS: usize = 100;

pub fn draw(page: &mut Page, frame: &Frame<'_>) {
    let panel = frame.panel;
    let mut marks = panel.series.iter().flat_map(|series| &series.marks);
    let needs_clipping = marks.any(|mark| !mark.x.is_inside() || !mark.y.is_inside());
    if needs_clipping {
        let [left, top, width, height] = frame.bounds();
        let bounds = corners((left, top), (left + width, top + height));
        page.open(
            "svg",
            &format!(r#"{bounds} viewBox="{left:.2} {top:.2} {width:.2} {height:.2}""#),
        );
    }
    let mut bar_colours = HashSet::new();
    for series in &panel.series {
        // A line would vanish over bars of its own colour.
        let mut look = series.look.clone();
        if look.shape == Shape::Bar {
            bar_colours.insert(look.colour);
        } else if !look.shape.is_filled() && bar_colours.contains(&look.colour) {
            look.colour = look.colour.towards(Rgb::INK, 0.7);
        }
        open_series(page, series, &look);
        if look.shape.is_path() {
            draw_path(page, frame, series, &look);
        } else {
            for mark in &series.marks {
                draw_mark(page, frame, series, mark);
            }
        }
        page.close("g");
    }
    if needs_clipping {
        page.close("svg");
    }
    labels::draw(page, frame);
}

pub fn open_series(page: &mut Page, series: &Series, look: &Look) {
    let class = format!("{:?}", look.shape).to_lowercase();
    page.open(
        "g",
        &format!(
            r#"class="{class}" data-layer="{}" data-symbol="{}" {}"#,
            series.layer,
            look.symbol,
            paint(look)
        ),
    );
}

/// The attributes that the marks of a look share.
pub fn paint(look: &Look) -> String {
    let Look {
        colour, opacity, ..
    } = look;
    let is_stroked =
        look.is_hollow || matches!(look.shape, Shape::Line | Shape::Rule | Shape::Tick);
    if !is_stroked {
        return format!(r#"fill="{colour}" fill-opacity="{opacity:.2}""#);
    }
    let width = if look.shape == Shape::Rule { 1.3 } else { 2.0 };
    let dashes = DASHES[look.dash % DASHES.len()];
    format!(
        r#"fill="none" stroke="{colour}" stroke-opacity="{opacity:.2}" stroke-width="{width}" stroke-linejoin="round" stroke-dasharray="{dashes}""#
    )
}

/// The attributes in which a mark differs from its series.
pub fn own_paint(shape: Shape, mark: &Mark) -> String {
    let property = if matches!(shape, Shape::Rule | Shape::Tick) {
        "stroke"
    } else {
        "fill"
    };
    let mut paint = String::new();
    if let Some(colour) = mark.colour {
        paint += &format!(r#" {property}="{colour}""#);
    }
    if let Some(opacity) = mark.opacity {
        paint += &format!(r#" {property}-opacity="{opacity:.2}""#);
    }
    paint
}

pub fn radius(level: f64) -> f64 {
    (LARGEST_RADIUS * level.sqrt()).max(1.0)
}

pub fn draw_symbol(
    page: &mut Page,
    (x, y): Position,
    symbol: usize,
    radius: f64,
    paint: &str,
    tooltip: &str,
) {
    match (symbol % (SYMBOLS.len() + 1)).checked_sub(1) {
        None => page.shape(
            "circle",
            &format!(r#"cx="{x:.1}" cy="{y:.1}" r="{radius:.1}"{paint}"#),
            tooltip,
        ),
        Some(index) => {
            let outline = SYMBOLS[index]
                .iter()
                .map(|(right, down)| (x + right * radius, y + down * radius));
            page.shape("polygon", &(points(outline) + paint), tooltip);
        }
    }
}

pub fn ends(frame: &Frame<'_>, mark: &Mark) -> [Position; 2] {
    [(mark.x.from, mark.y.from), (mark.x.to, mark.y.to)].map(|shares| frame.position(shares))
}

fn draw_mark(page: &mut Page, frame: &Frame<'_>, series: &Series, mark: &Mark) {
    let shape = series.look.shape;
    let [start, end] = ends(frame, mark);
    let mut paint = own_paint(shape, mark);
    match shape {
        Shape::Point => {
            let radius = mark.size.map_or(USUAL_RADIUS, radius);
            draw_symbol(
                page,
                start,
                series.look.symbol,
                radius,
                &paint,
                &mark.description,
            );
        }
        Shape::Text => draw_text(page, series, mark, start),
        Shape::Rule | Shape::Tick => {
            page.shape(
                "polyline",
                &(points([start, end]) + &paint),
                &mark.description,
            );
        }
        _ => {
            // A hairline keeps neighbours apart, where both are wide enough to spare it.
            let thickness = (start.0 - end.0).abs().min((start.1 - end.1).abs());
            if thickness > 4.0 && !series.look.is_hollow {
                paint += r##" stroke="#fff" stroke-width="0.7""##;
            }
            page.shape("rect", &(corners(start, end) + &paint), &mark.description);
        }
    }
}

pub fn draw_text(page: &mut Page, series: &Series, mark: &Mark, (x, y): Position) {
    let placement = series.text_placement;
    let anchor = match placement.anchor {
        Anchor::Start => ANCHOR_START,
        Anchor::Middle => ANCHOR_MIDDLE,
        Anchor::End => ANCHOR_END,
    };
    let size = mark.size.map_or(11.0, |level| 8.0 + 24.0 * level);
    let paint = own_paint(Shape::Text, mark);
    let (right, down) = (placement.right, placement.down);
    let style =
        format!(r#"{anchor} font-size="{size:.0}" transform="translate({right} {down})"{paint}"#);
    page.label((x, y), &style, &mark.label);
}

fn draw_path(page: &mut Page, frame: &Frame<'_>, series: &Series, look: &Look) {
    let place = |run: Vec<(f64, f64)>| run.into_iter().map(|shares| frame.position(shares));
    let tops = series.runs(|span: Span| span.to);
    for (top, foot) in tops.zip(series.runs(|span: Span| span.from)) {
        if look.shape == Shape::Area {
            page.shape(
                "polygon",
                &points(place(top).chain(place(foot).rev())),
                &look.label,
            );
        } else {
            page.shape("polyline", &points(place(top)), &look.label);
        }
    }

    // A dot holds a mark's tooltip, and shows one that has no neighbour to be joined to.
    let is_short = series.marks.len() <= MAX_DOTS;
    for run in series.marks.split(|mark| mark.is_gap) {
        let is_seen =
            run.len() == 1 || (look.shape == Shape::Line && series.marks.len() <= MAX_DOTS / 3);
        let opacity = if is_seen { look.opacity } else { 0.0 };
        let paint = format!(
            r#" fill="{}" fill-opacity="{opacity:.2}" stroke="none""#,
            look.colour
        );
        for mark in run.iter().filter(|_| is_short || is_seen) {
            draw_symbol(
                page,
                ends(frame, mark)[1],
                0,
                2.2,
                &paint,
                &mark.description,
            );
        }
    }
}
