//! An SVG document that is filled from the top down, and the shapes and text that go on it.

use html_escape::encode_text;
use itertools::Itertools;

use crate::text;

pub const WIDTH: f64 = 760.0;
pub const MARGIN: f64 = 16.0;
pub const LINE_HEIGHT: f64 = 20.0;
/// An estimate, because the viewer picks the font.
pub const CHARACTER_WIDTH: f64 = 6.6;
/// How much wider a capital is.
const CAPITAL_EXTRA: f64 = 1.8;
/// The most characters of a label beside a plot. Its tooltip has the rest.
const MAX_LABEL_LENGTH: usize = 48;
const TITLE_LINE_LENGTH: usize = 90;
const MAX_TITLE_LINES: usize = 3;
const NOTE_LINE_LENGTH: usize = 125;

// Attributes of text, each with the space that sets it apart from the one before.
pub const ANCHOR_START: &str = "";
pub const ANCHOR_MIDDLE: &str = r#" text-anchor="middle""#;
pub const ANCHOR_END: &str = r#" text-anchor="end""#;
pub const FAINT: &str = r##" fill="#666""##;
pub const STRONG: &str = r#" font-weight="600""#;
const TITLE: &str = r#" font-size="15" font-weight="600""#;

/// An x and a y, from the top left corner of the page.
pub type Position = (f64, f64);

pub struct Page {
    body: String,
    /// The y at which the next thing goes.
    pub top: f64,
}

pub fn label_width(label: &str) -> f64 {
    let shown = label.chars().take(MAX_LABEL_LENGTH);
    let capitals = shown.filter(|character| character.is_uppercase()).count();
    text::width(label).min(MAX_LABEL_LENGTH) as f64 * CHARACTER_WIDTH
        + capitals as f64 * CAPITAL_EXTRA
}

/// The width of the longest of `labels`.
pub fn widest<'a>(labels: impl IntoIterator<Item = &'a String>) -> f64 {
    let widths = labels.into_iter().map(|label| label_width(label));
    widths.fold(0.0, f64::max)
}

fn escape(content: &str) -> String {
    let line = text::legal_in_xml(&text::line(content));
    encode_text(&line).into_owned()
}

/// Breaks text between its words. A word that is longer than a line is clipped.
fn lines(content: &str, length: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in content.split_whitespace() {
        match lines.last_mut() {
            Some(line) if text::width(line) + text::width(word) < length => {
                line.push(' ');
                line.push_str(word);
            }
            _ => lines.push(text::clip(word, length)),
        }
    }
    lines
}

/// The corners of a polyline or a polygon, as its attribute.
pub fn points(positions: impl IntoIterator<Item = Position>) -> String {
    let mut pairs = positions.into_iter().map(|(x, y)| format!("{x:.1},{y:.1}"));
    format!("points=\"{}\"", pairs.join(" "))
}

/// A rectangle between two opposite corners, as its attributes.
pub fn corners((x1, y1): Position, (x2, y2): Position) -> String {
    let (x, y) = (x1.min(x2), y1.min(y2));
    let (width, height) = ((x1 - x2).abs(), (y1 - y2).abs());
    format!(r#"x="{x:.2}" y="{y:.2}" width="{width:.2}" height="{height:.2}""#)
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
        let title = text::clip(title, TITLE_LINE_LENGTH * MAX_TITLE_LINES);
        self.write_lines(TITLE, lines(&title, TITLE_LINE_LENGTH));
        self.top += 4.0;
    }

    /// Text under all that is there so far.
    pub fn paragraph(&mut self, style: &str, content: &str) {
        self.write_lines(style, lines(content, NOTE_LINE_LENGTH));
    }

    fn write_lines(&mut self, style: &str, lines: Vec<String>) {
        for line in lines {
            self.text((MARGIN, self.top + LINE_HEIGHT / 2.0), style, &line);
            self.top += LINE_HEIGHT;
        }
    }

    pub fn label(&mut self, position: Position, style: &str, content: &str) {
        self.text(position, style, &text::clip(content, MAX_LABEL_LENGTH));
    }

    pub fn label_within(&mut self, position: Position, style: &str, content: &str, width: f64) {
        let length = (width / CHARACTER_WIDTH).round() as usize;
        self.text(position, style, &text::clip(content, length));
    }

    /// Text whose height is centred on `y`.
    fn text(&mut self, (x, y): Position, style: &str, content: &str) {
        if content.is_empty() {
            return;
        }
        let baseline = y + 4.0;
        let content = escape(content);
        self.body += &format!("<text x=\"{x:.1}\" y=\"{baseline:.1}\"{style}>{content}</text>\n");
    }

    pub fn shape(&mut self, element: &str, attributes: &str, tooltip: &str) {
        self.body += &if tooltip.is_empty() {
            format!("<{element} {attributes}/>\n")
        } else {
            let tooltip = escape(tooltip);
            format!("<{element} {attributes}><title>{tooltip}</title></{element}>\n")
        };
    }

    pub fn line(&mut self, ends: [Position; 2], style: &str) {
        self.shape("polyline", &format!("{} {style}", points(ends)), "");
    }

    pub fn open(&mut self, element: &str, attributes: &str) {
        self.body += &format!("<{element} {attributes}>\n");
    }

    pub fn close(&mut self, element: &str) {
        self.body += &format!("</{element}>\n");
    }

    /// `bounds` are the left, top, width and height of the plot.
    pub fn open_panel(&mut self, view: usize, bounds: [f64; 4], is_turned: bool) {
        let bounds = bounds.map(|length| format!("{length:.2}")).join(" ");
        let turned = if is_turned { " turned" } else { "" };
        self.open(
            "g",
            &format!(r#"class="panel{turned}" data-view="{view}" data-bounds="{bounds}""#),
        );
    }
}
