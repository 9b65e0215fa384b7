//! The colours and characters of series, within what the terminal has.

use itertools::Itertools;
use ratatui::style::{Color, Style};

use crate::chart::colour::{self, Rgb};
use crate::chart::figure::{Figure, Gauge, Look, Mark, Panel, Series, Shape};
use crate::ui::theme::{self, Palette};

pub const SOLID: char = '█';
/// Series are solid as long as their colours tell them apart, and hatched after that.
const FILLS: [char; 6] = [SOLID, '░', '▞', '≡', '╳', '▒'];
const MARKERS: [char; 6] = ['●', '◆', '▲', '■', '○', '×'];
const SHADES: [char; 4] = ['░', '▒', '▓', SOLID];
const SHADED_MARKERS: [char; 4] = ['○', '◔', '◕', '●'];
const SIZED_MARKERS: [char; 4] = ['·', '•', '●', '◉'];

#[derive(Clone, Copy, PartialEq)]
pub struct Pen {
    pub colour: Color,
    pub fill: char,
    pub marker: char,
}

pub struct Pens {
    palette: Palette,
    /// One for each key of the legend.
    keys: Vec<Pen>,
}

impl Pen {
    fn plain(colour: Color) -> Self {
        Self {
            colour,
            fill: SOLID,
            marker: MARKERS[0],
        }
    }

    pub fn style(self) -> Style {
        Style::new().fg(self.colour)
    }

    pub fn glyph(self, shape: Shape) -> char {
        match shape {
            Shape::Rule => '─',
            Shape::Tick => '┃',
            _ if shape.is_filled() => self.fill,
            _ => self.marker,
        }
    }
}

impl Pens {
    pub fn new(figure: &Figure, palette: Palette) -> Self {
        let legend = &figure.legend;
        let colours = legend.iter().map(|look| look.colour).unique().collect_vec();
        let (inks, distinct) = match named_colours(legend, &colours) {
            _ if palette == Palette::None => (vec![Color::Reset], 1),
            Some(named) => (named, colours.len()),
            None if colours.len() > theme::SERIES.len() && palette.is_rich() => {
                let exact = colours.iter().filter_map(|&colour| palette.nearest(colour));
                (exact.collect(), colours.len())
            }
            None => (theme::SERIES.to_vec(), theme::SERIES.len()),
        };
        let mut keys: Vec<Pen> = Vec::new();
        for (index, look) in legend.iter().enumerate() {
            let place = colours.iter().position(|colour| *colour == look.colour);
            let colour = inks[place.unwrap_or(0) % distinct];
            let earlier = legend.iter().zip(&keys);
            let alike =
                earlier.filter(|(other, pen)| other.shape.is_filled() && pen.colour == colour);
            keys.push(Pen {
                colour,
                fill: FILLS[alike.count() % FILLS.len()],
                marker: MARKERS[index % MARKERS.len()],
            });
        }
        Self { palette, keys }
    }

    pub fn of_key(&self, key: usize) -> Pen {
        self.keys[key]
    }

    /// The pens of a panel's series. One with no key must not be taken for one that has, nor vanish
    /// on the bars below it.
    pub fn of_panel(&self, panel: &Panel) -> Vec<Pen> {
        let has_keys = panel.series.iter().any(|series| series.key.is_some());
        let mut is_on_fill = false;
        let pen = |series: &Series| {
            let shape = series.look.shape;
            let is_backdrop = shape == Shape::Rect && series.marks.iter().all(Mark::crosses_plot);
            let stands_out = has_keys
                || (is_on_fill && !shape.is_filled())
                || matches!(shape, Shape::Rule | Shape::Text);
            is_on_fill |= shape.is_filled() && !is_backdrop;
            let mut pen = match series.key {
                Some(key) => self.keys[key],
                None if stands_out => Pen::plain(Color::Reset),
                None => Pen::plain(theme::SERIES[0]),
            };
            if shape.is_filled() && series.look.opacity <= 0.35 && series.key.is_none() {
                pen.fill = SHADES[0];
            }
            pen
        };
        panel.series.iter().map(pen).collect()
    }

    /// The pen of a series, with the shade and the size of one of its marks.
    pub fn of_mark(&self, mut pen: Pen, look: &Look, mark: &Mark) -> Pen {
        if let Some(level) = mark.shade {
            let faded = || Rgb::WHITE.towards(look.colour, mark.opacity.unwrap_or(1.0));
            match self.palette.nearest(mark.colour.unwrap_or_else(faded)) {
                Some(colour) => pen.colour = colour,
                None => {
                    pen.fill = at_level(SHADES, level);
                    pen.marker = at_level(SHADED_MARKERS, level);
                }
            }
        }
        if let Some(level) = mark.size {
            pen.marker = at_level(SIZED_MARKERS, level);
        }
        pen
    }

    /// The steps of a gauge, as the marks of `panel` show them.
    pub fn steps(&self, gauge: &Gauge, panel: &Panel) -> Vec<(char, Style)> {
        const RICH_STEPS: u8 = 8;

        let plain = |glyphs: [char; 4]| glyphs.map(|glyph| (glyph, theme::ACCENT)).into();
        if gauge.is_size {
            return plain(SIZED_MARKERS);
        }
        let colours = (0..RICH_STEPS).map(|step| {
            let level = f64::from(step) / f64::from(RICH_STEPS - 1);
            let colour = self.palette.nearest(colour::blend(&gauge.colours, level))?;
            Some((SOLID, Style::new().fg(colour)))
        });
        colours.collect::<Option<_>>().unwrap_or_else(|| {
            let is_filled = panel
                .series
                .iter()
                .any(|series| series.look.shape.is_filled());
            plain(if is_filled { SHADES } else { SHADED_MARKERS })
        })
    }
}

fn at_level(glyphs: [char; 4], level: f64) -> char {
    glyphs[((level * glyphs.len() as f64) as usize).min(glyphs.len() - 1)]
}

/// The terminal's own colours for those that a spec chose, such as red for a loss, if each has one
/// to itself.
fn named_colours(legend: &[Look], colours: &[Rgb]) -> Option<Vec<Color>> {
    let named = colours.iter().map(|&colour| by_hue(colour)).collect_vec();
    let is_chosen = legend.iter().any(|look| look.is_colour_chosen);
    (is_chosen && named.iter().all_unique()).then_some(named)
}

fn by_hue(colour: Rgb) -> Color {
    /// A colour whose parts differ by less is grey.
    const LEAST_TINT: f64 = 35.0;

    let [red, green, blue] = colour.0.map(f64::from);
    let (across, up) = (red - green.midpoint(blue), (green - blue) * 0.75_f64.sqrt());
    if across.hypot(up) < LEAST_TINT {
        return Color::Reset;
    }
    match up.atan2(across).to_degrees().rem_euclid(360.0) {
        50.0..165.0 => Color::Green,
        165.0..225.0 => Color::Cyan,
        225.0..260.0 => Color::Blue,
        260.0..335.0 => Color::Magenta,
        _ => Color::Red,
    }
}
