//! Charts, read from Vega-Lite. A chart's figure says where its marks lie, for the screen and the
//! SVG to draw, and its plots list their exact values, for the cursor to read.

mod axes;
mod bars;
pub(crate) mod colour;
pub(crate) mod design;
pub(crate) mod figure;
mod from_table;
mod heat;
pub(crate) mod png;
mod scale;
pub mod svg;
mod vega;

use std::sync::Arc;

pub use axes::{Axes, Mark, Point, Series, Slot};
pub use heat::Heat;
pub use scale::{Scale, short};

use crate::a2a::Json;
use crate::table::{Number, Table};
use crate::text;

/// What labels and readouts show in place of a null.
const NULL_TEXT: &str = "∅";

#[derive(Clone, Debug)]
pub struct Chart {
    /// The Vega-Lite spec, as it came.
    pub spec: Json,
    pub title: String,
    /// The result that the spec says it draws.
    pub table_name: Option<String>,
    pub data: Option<Arc<Table>>,
    /// One plot for each facet and each value scale, or a sentence that names the part of the spec that cannot be
    /// drawn.
    pub plots: Result<Vec<Plot>, String>,
    /// What the spec asks for that is left out, where the picture is right without it.
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Plot {
    Axes(Axes),
    Heat(Heat),
}

impl Chart {
    /// How many positions the cursor can take. It goes through one plot after another.
    pub(crate) fn stops(&self) -> usize {
        self.plots.iter().flatten().map(Plot::stops).sum()
    }

    /// The index of the plot that the cursor is in, and its position there.
    pub(crate) fn locate(&self, mut cursor: usize) -> Option<(usize, usize)> {
        for (index, plot) in self.plots.iter().flatten().enumerate() {
            if cursor < plot.stops() {
                return Some((index, cursor));
            }
            cursor -= plot.stops();
        }
        None
    }

    /// The exact values at the cursor, after the title of their panel.
    pub(crate) fn readout(&self, cursor: usize) -> Option<String> {
        let (index, stop) = self.locate(cursor)?;
        let values = self.plots.as_ref().ok()?[index].readout(stop);
        let figure = self.figure().ok()?;
        Some(match figure.panels.get(index)?.title.as_str() {
            "" => values,
            title => format!("{title} · {values}"),
        })
    }

    /// How far one step down takes the cursor: a row of a heatmap, or a whole plot of several.
    pub(crate) fn stops_in_a_row(&self, cursor: usize) -> usize {
        let plots = self.plots.as_deref().unwrap_or_default();
        match self.locate(cursor).map(|(index, _)| &plots[index]) {
            Some(Plot::Heat(heat)) => heat.columns.len(),
            Some(Plot::Axes(axes)) if plots.len() > 1 && !axes.horizontal => axes.slots.len(),
            _ => 1,
        }
    }
}

impl Plot {
    /// How many positions the cursor can take.
    pub fn stops(&self) -> usize {
        match self {
            Self::Axes(axes) => axes.slots.len(),
            Self::Heat(heat) => heat.cells.len(),
        }
    }

    /// The exact values at one position of the cursor.
    pub fn readout(&self, stop: usize) -> String {
        match self {
            Self::Axes(axes) => axes.readout(stop),
            Self::Heat(heat) => heat.readout(stop),
        }
    }
}

/// An exact amount with its long run of decimals rounded, as in `14.33` for `14.333333333333334`.
fn rounded_label(exact: &str) -> String {
    const MAX_DECIMALS: usize = 4;

    let start = exact
        .find(|c: char| c.is_ascii_digit())
        .unwrap_or(exact.len());
    let end = exact[start..]
        .find(|c: char| !c.is_ascii_digit() && c != ',' && c != '.')
        .map_or(exact.len(), |length| start + length);
    let number = Number::from_plain(exact[start..end].replace(',', ""));
    if number.decimals() <= MAX_DECIMALS || !number.float().is_normal() {
        return exact.to_owned();
    }
    let fewest = if exact.ends_with('%') { 1.0 } else { 2.0 };
    let decimals = (2.0 - number.float().log10().floor()).max(fewest) as usize;
    let rounded = text::group_digits(number.rounded(decimals).as_str());
    format!("{}{rounded}{}", &exact[..start], &exact[end..])
}
