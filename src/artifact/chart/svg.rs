//! Drawing a chart as one self-contained SVG element.

use html_escape::encode_text;
use itertools::Itertools;

use super::{Axes, Chart, Heat, Mark, Plot, Series, short};
use crate::text;

const WIDTH: f64 = 760.0;
const RIGHT: f64 = 30.0;
/// About the width of one character, and the height of a line.
const LETTER: f64 = 6.6;
const LINE: f64 = 20.0;
const COLOURS: [&str; 8] = ["#3b75af", "#e8862e", "#4a9d48", "#c53a32", "#8d69b8", "#84584e", "#d57dbe", "#3fb3c4"];

pub fn draw(chart: &Chart) -> Result<String, String> {
    let mut page = Page { body: String::new(), top: 8.0 };
    if !chart.title.is_empty() {
        page.top += LINE;
        page.text(
            (WIDTH / 2.0, page.top - 6.0),
            r#"text-anchor="middle" font-size="15" font-weight="600""#,
            &chart.title,
        );
    }
    for plot in chart.plots.as_ref()? {
        match plot {
            Plot::Axes(axes) => page.axes(axes),
            Plot::Heat(heat) => page.heat(heat),
        }
    }
    let (body, height) = (page.body, page.top + 8.0);
    Ok(format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 {WIDTH} {height}\" width=\"{WIDTH}\" role=\"img\" \
         font-family=\"sans-serif\" font-size=\"12\" fill=\"#222\">\n<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n{body}</svg>\n"
    ))
}

type Place = (f64, f64);

struct Page {
    body: String,
    /// Where the next thing goes.
    top: f64,
}

const START: &str = "";
const MIDDLE: &str = r#"text-anchor="middle""#;
const END: &str = r#"text-anchor="end""#;

fn escaped(content: &str) -> String {
    encode_text(&text::line(content).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")).into_owned()
}

fn label_room<'a>(labels: impl Iterator<Item = &'a String>) -> f64 {
    labels.map(|label| text::width(label).min(44)).max().unwrap_or(0) as f64 * LETTER + 20.0
}

impl Page {
    fn text(&mut self, (x, y): Place, style: &str, content: &str) {
        self.body += &format!("<text x=\"{x:.1}\" y=\"{:.1}\" {style}>{}</text>\n", y + 4.0, escaped(content));
    }

    fn rect(&mut self, a: Place, b: Place, fill: &str, tip: &str) {
        let (x, y, width, height) = (a.0.min(b.0), a.1.min(b.1), (a.0 - b.0).abs(), (a.1 - b.1).abs());
        self.body += &format!(
            "<rect x=\"{x:.1}\" y=\"{y:.1}\" width=\"{width:.1}\" height=\"{height:.1}\" fill=\"{fill}\"><title>{}</title></rect>\n",
            escaped(tip)
        );
    }

    fn path(&mut self, places: &[Place], style: &str) {
        let points = places.iter().map(|(x, y)| format!("{x:.1},{y:.1}")).join(" ");
        self.body += &format!("<polyline points=\"{points}\" {style}/>\n");
    }

    /// Centred labels along a line, leaving out those that would touch the one before.
    fn labels(&mut self, y: f64, labels: impl Iterator<Item = (f64, String)>) {
        let mut free = f64::MIN;
        for (x, label) in labels {
            let half = text::width(&label) as f64 * LETTER / 2.0;
            if x - half > free {
                self.text((x.min(WIDTH - half), y), MIDDLE, &label);
                free = x + half + 4.0;
            }
        }
    }

    fn legend(&mut self, series: &[Series]) {
        let mut x = 20.0;
        for (series, colour) in series.iter().zip(COLOURS.iter().cycle()).filter(|(series, _)| !series.name.is_empty())
        {
            let width = text::width(&series.name) as f64 * LETTER + 30.0;
            if x + width > WIDTH {
                (x, self.top) = (20.0, self.top + LINE);
            }
            self.rect((x, self.top + 5.0), (x + 10.0, self.top + 15.0), colour, &series.name);
            self.text((x + 14.0, self.top + 10.0), START, &series.name);
            x += width;
        }
        self.top += if x > 20.0 { LINE } else { 0.0 };
    }

    fn axes(&mut self, axes: &Axes) {
        self.legend(&axes.series);
        let ((base, band), (scale, ticks)) = (axes.base(), axes.extent().rounded(6));
        let is_crowded =
            axes.slots.iter().any(|slot| text::width(&slot.label) as f64 * LETTER > band * (WIDTH - 100.0));
        let only_bars = axes.series.iter().all(|series| series.mark == Mark::Bar);
        let horizontal = axes.horizontal || (is_crowded && only_bars && axes.slots.len() <= 40);
        let tick_labels: Vec<_> = ticks.iter().map(|&tick| axes.tick_label(tick)).collect();
        let (side_title, foot_title) =
            if horizontal { (&axes.base_title, &axes.value_title) } else { (&axes.value_title, &axes.base_title) };
        self.text((10.0, self.top + 10.0), r#"font-weight="600""#, side_title);

        let left = if horizontal {
            label_room(axes.slots.iter().map(|slot| &slot.label))
        } else {
            label_room(tick_labels.iter())
        };
        let value_room = if horizontal {
            label_room(axes.series.iter().flat_map(|series| &series.points).map(|point| &point.text))
        } else {
            RIGHT
        };
        let (top, width) = (self.top + LINE + 8.0, WIDTH - left - value_room);
        let height = if horizontal { (axes.slots.len() * axes.lanes().min(4)) as f64 * LINE * 1.1 } else { 280.0 };
        let place = |along: f64, value: f64| match horizontal {
            true => (left + scale.share(value) * width, top + along * height),
            false => (left + along * width, top + (1.0 - scale.share(value)) * height),
        };
        let foot = top + height + 12.0;
        for &tick in &ticks {
            self.path(
                &[place(0.0, tick), place(1.0, tick)],
                if tick == 0.0 { r##"stroke="#888""## } else { r##"stroke="#e4e4e4""## },
            );
        }
        if horizontal {
            self.labels(foot, ticks.iter().map(|&tick| place(1.0, tick).0).zip(tick_labels));
            for slot in &axes.slots {
                self.text((left - 6.0, place(base.share(slot.at), 0.0).1), END, &text::clip(&slot.label, 44));
            }
        } else {
            ticks
                .iter()
                .zip(&tick_labels)
                .for_each(|(&tick, label)| self.text((left - 6.0, place(0.0, tick).1), END, label));
            self.labels(foot, axes.base_ticks().into_iter().map(|(along, label)| (place(along, 0.0).0, label)));
        }

        let lane = band * 0.8 / axes.lanes() as f64;
        for (series, colour) in axes.series.iter().zip(COLOURS.iter().cycle()) {
            for run in series.points.split(|point| point.span.is_none()) {
                let mut outline = (Vec::new(), Vec::new());
                for point in run {
                    let (slot, (from, to)) = (&axes.slots[point.slot], point.span.unwrap_or_default());
                    let (along, tip) = (base.share(slot.at), format!("{} {}: {}", slot.label, series.name, point.text));
                    outline.0.push(place(along, to));
                    outline.1.push(place(along, from));
                    if series.mark == Mark::Bar {
                        let start = along - band * 0.4 + series.lane as f64 * lane;
                        self.rect(place(start, from), place(start + lane, to), colour, &tip);
                        if horizontal && axes.at(point.slot).count() <= axes.lanes() {
                            let (x, y) = place(start + lane / 2.0, to.max(0.0));
                            self.text((x + 4.0, y), START, &point.text);
                        }
                    } else if series.mark == Mark::Point || run.len() <= 100 {
                        let ((x, y), radius) = (place(along, to), if series.mark == Mark::Point { 3.5 } else { 2.0 });
                        let tip = escaped(&tip);
                        self.body += &format!(
                            "<circle cx=\"{x:.1}\" cy=\"{y:.1}\" r=\"{radius}\" fill=\"{colour}\"><title>{tip}</title></circle>\n"
                        );
                    }
                }
                if matches!(series.mark, Mark::Line | Mark::Area) {
                    self.path(&outline.0, &format!(r#"fill="none" stroke="{colour}" stroke-width="2""#));
                }
                if series.mark == Mark::Area {
                    outline.0.extend(outline.1.into_iter().rev());
                    self.path(&outline.0, &format!(r#"fill="{colour}" fill-opacity="0.5""#));
                }
            }
        }
        for (value, label) in &axes.rules {
            self.path(&[place(0.0, *value), place(1.0, *value)], r##"stroke="#222" stroke-dasharray="5 4""##);
            let (x, y) = place(0.0, *value);
            self.text((x + 4.0, y - 9.0), START, label);
        }
        self.text((left + width / 2.0, foot + LINE), r#"text-anchor="middle" font-weight="600""#, foot_title);
        self.top = foot + LINE * 1.5;
    }

    fn heat(&mut self, heat: &Heat) {
        let (scale, left) = (heat.extent(), label_room(heat.rows.iter()));
        let [across, down, amount] = &heat.titles;
        let key = format!(
            "{amount} by {down} and {across}, from {} (light) to {} (dark)",
            short(scale.low),
            short(scale.high)
        );
        self.text((10.0, self.top + 10.0), START, &key);
        let (top, width) = (self.top + LINE + 8.0, (WIDTH - left - RIGHT) / heat.columns.len() as f64);
        for (row, (cells, label)) in heat.cells.chunks(heat.columns.len()).zip(&heat.rows).enumerate() {
            let y = top + row as f64 * LINE;
            self.text((left - 6.0, y + LINE / 2.0), END, &text::clip(label, 44));
            for (column, (value, exact)) in
                cells.iter().enumerate().filter_map(|(column, cell)| Some((column, cell.as_ref()?)))
            {
                let (x, fill) =
                    (left + column as f64 * width, format!("hsl(210,60%,{:.0}%)", 93.0 - scale.share(*value) * 68.0));
                self.rect((x, y), (x + width, y + LINE), &fill, &format!("{label}, {}: {exact}", heat.columns[column]));
            }
        }
        self.top = top + heat.rows.len() as f64 * LINE + LINE;
        self.labels(
            self.top - 8.0,
            (0..).zip(&heat.columns).map(|(at, label)| (left + (f64::from(at) + 0.5) * width, label.clone())),
        );
    }
}
