//! A chart as it is drawn: panels of marks, each at its share of two axes. The screen and the SVG
//! draw the same figure, and neither knows anything of Vega-Lite.

use std::sync::Arc;

use super::colour::Rgb;

/// The share of an axis that is put down to float error.
pub(crate) const TOLERANCE: f64 = 1e-6;

#[derive(Debug, Default)]
pub(crate) struct Figure {
    /// In reading order. Each has the [`super::Plot`] of the same index.
    pub panels: Vec<Panel>,
    /// The looks that have a label, each once.
    pub legend: Vec<Look>,
}

#[derive(Debug, Default)]
pub(crate) struct Panel {
    pub title: String,
    /// Layers on scales of their own are separate panels of one view.
    pub view: usize,
    pub starts_row: bool,
    pub layout: Layout,
    pub x: Arc<Axis>,
    pub y: Arc<Axis>,
    pub x_title: String,
    pub y_title: String,
    /// The places along the base axis, from the left or the top. In a grid, the columns.
    pub slots: Vec<Slot>,
    /// The rows of a grid, from the top.
    pub rows: Vec<Slot>,
    /// From the back to the front.
    pub series: Vec<Series>,
    pub gauges: Vec<Arc<Gauge>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Layout {
    /// The base axis is x, and values run upward.
    #[default]
    Upright,
    /// The base axis is y, and values run to the right.
    Horizontal,
    /// Both axes tell cells apart, and a shade, a size or a text is the value.
    Grid,
    /// x goes round the circle from the top, and y outward from its centre.
    Pie,
}

#[derive(Debug, Default)]
pub(crate) struct Axis {
    pub is_discrete: bool,
    /// From the coarsest to the finest, each in order of share. A set may reach past the axis's ends
    /// to the next round number.
    pub tick_sets: Vec<Vec<Tick>>,
    /// The share at which zero lies.
    pub zero: Option<f64>,
}

#[derive(Clone, Debug)]
pub(crate) struct Tick {
    pub share: f64,
    pub label: String,
}

#[derive(Clone, Debug)]
pub(crate) struct Slot {
    pub span: Span,
    pub label: String,
}

/// A stretch of an axis, as shares of its length from the left or the bottom.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Span {
    pub from: f64,
    pub to: f64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Shape {
    #[default]
    Bar,
    Rect,
    Area,
    Arc,
    Line,
    Point,
    Tick,
    Rule,
    Text,
}

/// How a line or an area gets from one mark to the next.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Curve {
    #[default]
    Straight,
    StepBefore,
    StepMidway,
    StepAfter,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Series {
    /// Which of its view's layers it belongs to.
    pub layer: usize,
    pub look: Look,
    /// Its place in the figure's legend.
    pub key: Option<usize>,
    /// Which of the bars that stand side by side in a slot it is part of.
    pub lane: usize,
    pub curve: Curve,
    /// Its lines and steps advance along y.
    pub runs_vertically: bool,
    pub text_placement: TextPlacement,
    /// Those of a line or an area are in the order in which they are joined.
    pub marks: Vec<Mark>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Look {
    pub label: String,
    pub shape: Shape,
    pub colour: Rgb,
    /// The spec asked for this colour, which may therefore mean something.
    pub is_colour_chosen: bool,
    pub is_hollow: bool,
    pub opacity: f64,
    /// Which of the symbols of points, and which of the dashes of lines. The first is plain.
    pub symbol: usize,
    pub dash: usize,
}

/// Where text stands in relation to its position, in pixels.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct TextPlacement {
    pub anchor: Anchor,
    pub right: f64,
    pub down: f64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Anchor {
    Start,
    #[default]
    Middle,
    End,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Mark {
    pub x: Span,
    pub y: Span,
    /// Its slot, or its cell in a grid. One that crosses the whole plot has none.
    pub slot: Option<usize>,
    /// It has no value, and breaks its line.
    pub is_gap: bool,
    /// A colour of its own, from a ramp.
    pub colour: Option<Rgb>,
    pub opacity: Option<f64>,
    /// The levels from 0 to 1 of the amounts that a shade and a size stand for.
    pub shade: Option<f64>,
    pub size: Option<f64>,
    /// What is written at it: a text mark's text, a value, or the total at the end of a stack.
    pub label: String,
    /// Its own value, if it is one of the bars of a stack.
    pub inner_label: String,
    /// Its series and its exact values.
    pub description: String,
}

/// The legend of an amount that marks show by their shade or their size.
#[derive(Debug, PartialEq)]
pub(crate) struct Gauge {
    pub title: String,
    pub is_size: bool,
    /// The labels of the least and the greatest amount.
    pub ends: [String; 2],
    /// The colours at even steps between them.
    pub colours: Vec<Rgb>,
}

impl Figure {
    /// Whether one legend of shades and sizes holds for every panel.
    pub fn shares_gauges(&self) -> bool {
        let mut pairs = self.panels.windows(2);
        pairs.all(|pair| pair[0].gauges == pair[1].gauges)
    }
}

impl Panel {
    pub fn has(&self, shape: Shape) -> bool {
        self.series.iter().any(|series| series.look.shape == shape)
    }

    /// How many bars stand side by side in each slot.
    pub fn lanes(&self) -> usize {
        let last_lane = self.series.iter().map(|series| series.lane).max();
        last_lane.unwrap_or(0) + 1
    }

    /// The base axis and the value axis, each with its title.
    pub fn base_and_values(&self) -> [(&Axis, &str); 2] {
        let x = (&*self.x, self.x_title.as_str());
        let y = (&*self.y, self.y_title.as_str());
        match self.layout {
            Layout::Horizontal | Layout::Pie => [y, x],
            Layout::Upright | Layout::Grid => [x, y],
        }
    }

    /// Where a mark lies along the base axis.
    pub fn base_span(&self, mark: &Mark) -> Span {
        match self.layout {
            Layout::Horizontal | Layout::Pie => mark.y,
            Layout::Upright | Layout::Grid => mark.x,
        }
    }

    /// Where a mark lies along the value axis.
    pub fn value_span(&self, mark: &Mark) -> Span {
        match self.layout {
            Layout::Horizontal | Layout::Pie => mark.x,
            Layout::Upright | Layout::Grid => mark.y,
        }
    }
}

impl Axis {
    /// The finest ticks on the axis that `fit`, or else the coarsest.
    pub fn ticks(&self, fit: impl Fn(&[Tick]) -> bool) -> &[Tick] {
        let sets = self.tick_sets.iter().map(|ticks| {
            let start = ticks.partition_point(|tick| tick.share < -TOLERANCE);
            let end = ticks.partition_point(|tick| tick.share <= 1.0 + TOLERANCE);
            &ticks[start..end.max(start)]
        });
        let mut best: &[Tick] = &[];
        for ticks in sets {
            if best.len() < 2 || fit(ticks) {
                best = ticks;
            }
        }
        best
    }
}

impl Span {
    pub const WHOLE: Self = Self { from: 0.0, to: 1.0 };

    pub fn at(share: f64) -> Self {
        Self {
            from: share,
            to: share,
        }
    }

    pub fn around(middle: f64, length: f64) -> Self {
        Self {
            from: middle - length / 2.0,
            to: middle + length / 2.0,
        }
    }

    pub fn low(self) -> f64 {
        self.from.min(self.to)
    }

    pub fn high(self) -> f64 {
        self.from.max(self.to)
    }

    pub fn length(self) -> f64 {
        self.high() - self.low()
    }

    /// The point that is a share of the way from its start to its end.
    pub fn along(self, share: f64) -> f64 {
        self.from + (self.to - self.from) * share
    }

    pub fn middle(self) -> f64 {
        self.along(0.5)
    }

    /// The span as shares of `window`.
    pub fn within(self, window: Self) -> Self {
        let share = |at: f64| (at - window.from) / (window.to - window.from);
        Self {
            from: share(self.from),
            to: share(self.to),
        }
    }

    /// Whether all of it lies on the axis.
    pub fn is_inside(self) -> bool {
        self.low() >= -TOLERANCE && self.high() <= 1.0 + TOLERANCE
    }
}

impl Mark {
    /// Whether it goes from one side of the plot to the other, as a target or a highlight does.
    pub fn crosses_plot(&self) -> bool {
        self.x == Span::WHOLE || self.y == Span::WHOLE
    }
}

impl Shape {
    /// Whether its marks are joined to one another.
    pub fn is_path(self) -> bool {
        matches!(self, Self::Line | Self::Area)
    }

    pub fn is_filled(self) -> bool {
        matches!(self, Self::Bar | Self::Rect | Self::Area | Self::Arc)
    }
}

impl Series {
    /// The corners of each unbroken run of a line, or of one `edge` of an area.
    pub fn runs(&self, edge: fn(Span) -> f64) -> impl Iterator<Item = Vec<(f64, f64)>> {
        let runs = self.marks.split(|mark| mark.is_gap);
        runs.filter(|run| !run.is_empty()).map(move |run| {
            let mut corners = Vec::new();
            for mark in run {
                let next = (edge(mark.x), edge(mark.y));
                if let Some(&last) = corners.last() {
                    corners.extend(self.steps(last, next).into_iter().flatten());
                }
                corners.push(next);
            }
            corners
        })
    }

    /// The corners of a step between two points.
    fn steps(&self, from: (f64, f64), to: (f64, f64)) -> Option<[(f64, f64); 2]> {
        let progress = match self.curve {
            Curve::Straight => return None,
            Curve::StepBefore => 0.0,
            Curve::StepMidway => 0.5,
            Curve::StepAfter => 1.0,
        };
        Some(if self.runs_vertically {
            let y = from.1 + (to.1 - from.1) * progress;
            [(from.0, y), (to.0, y)]
        } else {
            let x = from.0 + (to.0 - from.0) * progress;
            [(x, from.1), (x, to.1)]
        })
    }
}
