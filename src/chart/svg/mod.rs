//! Drawing a chart as one self-contained SVG element.

mod axes;
mod heat;

use html_escape::encode_text;
use itertools::Itertools;

use super::{Chart, Plot};
use crate::text;

const WIDTH: f64 = 760.0;
const MARGIN: f64 = 16.0;
/// About the width of one character, and the height of a line.
const LETTER: f64 = 6.6;
const LINE: f64 = 20.0;
/// The most characters of a label beside a plot. Its tooltip has the rest.
const LONGEST_LABEL: usize = 48;

const START: &str = "";
const MIDDLE: &str = r#" text-anchor="middle""#;
const END: &str = r#" text-anchor="end""#;
const QUIET: &str = r##" fill="#666""##;

pub fn draw(chart: &Chart) -> Result<String, String> {
    let mut page = Page {
        body: String::new(),
        top: MARGIN / 2.0,
    };
    if !chart.title.is_empty() {
        page.line(
            r#" font-size="15" font-weight="600""#,
            &text::clip(&chart.title, 90),
        );
        page.top += 4.0;
    }
    for plot in chart.plots.as_ref()? {
        match plot {
            Plot::Axes(axes) => page.axes(axes),
            Plot::Heat(heat) => page.heat(heat),
        }
    }
    chart.notes.iter().for_each(|note| page.line(QUIET, note));
    let (body, height) = (page.body, (page.top + MARGIN / 2.0).ceil());
    Ok(format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 {WIDTH} {height}\" width=\"{WIDTH}\" role=\"img\" \
         font-family=\"Helvetica, Arial, sans-serif\" font-size=\"12\" fill=\"#222\">\n\
         <rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n{body}</svg>\n"
    ))
}

type Place = (f64, f64);

struct Page {
    body: String,
    /// Where the next thing goes.
    top: f64,
}

fn escaped(content: &str) -> String {
    encode_text(&text::line(content).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")).into_owned()
}

fn length(label: &str) -> f64 {
    text::width(label).min(LONGEST_LABEL) as f64 * LETTER
}

/// The width that the longest of `labels` needs beside a plot.
fn room<'a>(labels: impl Iterator<Item = &'a String>) -> f64 {
    labels.map(|label| length(label)).fold(0.0, f64::max) + MARGIN + 8.0
}

impl Page {
    /// Text whose height is centred on `y`.
    fn text(&mut self, (x, y): Place, style: &str, content: &str) {
        self.body += &format!(
            "<text x=\"{x:.1}\" y=\"{:.1}\"{style}>{}</text>\n",
            y + 4.0,
            escaped(content)
        );
    }

    fn label(&mut self, place: Place, style: &str, content: &str) {
        self.text(place, style, &text::clip(content, LONGEST_LABEL));
    }

    /// A line of text under all that is there so far.
    fn line(&mut self, style: &str, content: &str) {
        self.text((MARGIN, self.top + LINE / 2.0), style, content);
        self.top += LINE;
    }

    /// An element with a tooltip.
    fn mark(&mut self, name: &str, attributes: &str, fill: &str, tip: &str) {
        self.body += &format!(
            "<{name} {attributes} fill=\"{fill}\"><title>{}</title></{name}>\n",
            escaped(tip)
        );
    }

    fn rect(&mut self, a: Place, b: Place, fill: &str, tip: &str) {
        let (x, y, width, height) = (
            a.0.min(b.0),
            a.1.min(b.1),
            (a.0 - b.0).abs(),
            (a.1 - b.1).abs(),
        );
        self.mark(
            "rect",
            &format!(r#"x="{x:.2}" y="{y:.2}" width="{width:.2}" height="{height:.2}""#),
            fill,
            tip,
        );
    }

    fn path(&mut self, places: &[Place], style: &str) {
        let points = places
            .iter()
            .map(|(x, y)| format!("{x:.1},{y:.1}"))
            .join(" ");
        self.body += &format!("<polyline points=\"{points}\" {style}/>\n");
    }

    /// Labels centred under their ticks along the foot `y` of a plot, leaving out those that would touch.
    fn foot_labels(&mut self, y: f64, labels: impl Iterator<Item = (f64, String)>) {
        let mut free = f64::MIN;
        for (x, label) in labels {
            let half = length(&label) / 2.0;
            let centre = x.clamp(half + 2.0, WIDTH - half - 2.0);
            if centre - half > free {
                self.path(&[(x, y), (x, y + 4.0)], r##"stroke="#999""##);
                self.label((centre, y + 14.0), MIDDLE, &label);
                free = centre + half + 6.0;
            }
        }
    }

    /// The title of the axis along the foot `y` of a plot, which ends the plot.
    fn foot_title(&mut self, (x, y): Place, title: &str) {
        self.text((x, y + 34.0), &[MIDDLE, QUIET].concat(), title);
        self.top = y + 34.0 + LINE / 2.0;
    }
}
