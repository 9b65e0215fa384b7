//! A small chart model, read from Vega-Lite and drawn by the screen and by the SVG export.

mod axes;
pub(crate) mod design;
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
    /// One plot for each value scale, or a sentence that names the part of the spec that cannot be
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
    let decimals = (2.0 - number.float().log10().floor()).max(2.0) as usize;
    let rounded = text::group_digits(number.rounded(decimals).as_str());
    format!("{}{rounded}{}", &exact[..start], &exact[end..])
}
