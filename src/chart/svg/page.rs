//! An SVG document that is filled from the top down, and the shapes and text that go on it.

use html_escape::encode_text;
use itertools::Itertools;

use crate::text;

pub const WIDTH: f64 = 760.0;
pub const MARGIN: f64 = 16.0;
pub const LINE_HEIGHT: f64 = 20.0;
/// An estimate, because the viewer picks the font.
const CHARACTER_WIDTH: f64 = 6.6;
/// The most characters of a label beside a plot. Its tooltip has the rest.
const MAX_LABEL_LENGTH: usize = 48;
const MAX_TITLE_LENGTH: usize = 90;

// Attributes of text, each with the space that sets it apart from the one before.
pub const ANCHOR_START: &str = "";
pub const ANCHOR_MIDDLE: &str = r#" text-anchor="middle""#;
pub const ANCHOR_END: &str = r#" text-anchor="end""#;
pub const FAINT: &str = r##" fill="#666""##;
const TITLE: &str = r#" font-size="15" font-weight="600""#;

pub const AXIS_STROKE: &str = r##"stroke="#999""##;

/// An x and a y, from the top left corner of the page.
pub type Position = (f64, f64);

pub struct Page {
    body: String,
    /// The y at which the next thing goes.
    pub top: f64,
}

pub fn label_width(label: &str) -> f64 {
    text::width(label).min(MAX_LABEL_LENGTH) as f64 * CHARACTER_WIDTH
}

/// The margin that the longest of `labels` needs beside a plot.
pub fn margin_for<'a>(labels: impl IntoIterator<Item = &'a String>) -> f64 {
    let widest = labels
        .into_iter()
        .map(|label| label_width(label))
        .fold(0.0, f64::max);
    widest + MARGIN + 8.0
}

/// XML forbids two characters that are otherwise harmless text.
fn escape(content: &str) -> String {
    let line = text::line(content).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
    encode_text(&line).into_owned()
}

impl Page {
    pub fn new() -> Self {
        Self {
            body: String::new(),
            top: MARGIN / 2.0,
        }
    }

    pub fn finish(self) -> String {
        let body = self.body;
        let height = (self.top + MARGIN / 2.0).ceil();
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 {WIDTH} {height}\" \
             width=\"{WIDTH}\" role=\"img\" font-family=\"Helvetica, Arial, sans-serif\" \
             font-size=\"12\" fill=\"#222\">\n\
             <rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n\
             {body}</svg>\n"
        )
    }

    pub fn title(&mut self, title: &str) {
        self.paragraph(TITLE, &text::clip(title, MAX_TITLE_LENGTH));
        self.top += 4.0;
    }

    /// A line of text under all that is there so far.
    pub fn paragraph(&mut self, style: &str, content: &str) {
        self.text((MARGIN, self.top + LINE_HEIGHT / 2.0), style, content);
        self.top += LINE_HEIGHT;
    }

    pub fn label(&mut self, position: Position, style: &str, content: &str) {
        self.text(position, style, &text::clip(content, MAX_LABEL_LENGTH));
    }

    /// Text whose height is centred on `y`.
    fn text(&mut self, (x, y): Position, style: &str, content: &str) {
        let baseline = y + 4.0;
        let content = escape(content);
        self.body += &format!("<text x=\"{x:.1}\" y=\"{baseline:.1}\"{style}>{content}</text>\n");
    }

    /// A rectangle between two opposite corners.
    pub fn rect(&mut self, (x1, y1): Position, (x2, y2): Position, fill: &str, tooltip: &str) {
        let x = x1.min(x2);
        let y = y1.min(y2);
        let width = (x1 - x2).abs();
        let height = (y1 - y2).abs();
        let geometry = format!(r#"x="{x:.2}" y="{y:.2}" width="{width:.2}" height="{height:.2}""#);
        self.shape("rect", &geometry, fill, tooltip);
    }

    pub fn circle(&mut self, (x, y): Position, style: &str, fill: &str, tooltip: &str) {
        self.shape(
            "circle",
            &format!(r#"cx="{x:.1}" cy="{y:.1}" {style}"#),
            fill,
            tooltip,
        );
    }

    fn shape(&mut self, element: &str, attributes: &str, fill: &str, tooltip: &str) {
        let tooltip = escape(tooltip);
        self.body += &format!(
            "<{element} {attributes} fill=\"{fill}\"><title>{tooltip}</title></{element}>\n"
        );
    }

    pub fn polyline(&mut self, positions: &[Position], style: &str) {
        let points = positions
            .iter()
            .map(|(x, y)| format!("{x:.1},{y:.1}"))
            .join(" ");
        self.body += &format!("<polyline points=\"{points}\" {style}/>\n");
    }

    /// Labels centred under their ticks along the bottom `y` of a plot, leaving out those that
    /// would touch.
    pub fn bottom_labels(&mut self, y: f64, labels: impl Iterator<Item = (f64, String)>) {
        let mut free_from = f64::MIN;
        for (x, label) in labels {
            let half_width = label_width(&label) / 2.0;
            let centre = x.clamp(half_width + 2.0, WIDTH - half_width - 2.0);
            if centre - half_width > free_from {
                self.polyline(&[(x, y), (x, y + 4.0)], AXIS_STROKE);
                self.label((centre, y + 14.0), ANCHOR_MIDDLE, &label);
                free_from = centre + half_width + 6.0;
            }
        }
    }

    /// The title of the axis along the bottom `y` of a plot, which ends the plot.
    pub fn bottom_title(&mut self, (x, y): Position, title: &str) {
        let title_y = y + 34.0;
        self.text((x, title_y), &[ANCHOR_MIDDLE, FAINT].concat(), title);
        self.top = title_y + LINE_HEIGHT / 2.0;
    }
}
