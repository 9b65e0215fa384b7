//! The part of a layer that lies in one view, and which scales it shares with other parts.

use std::rc::Rc;

use super::Result;
use super::channel::Channel;
use super::context::Context;
use super::frame::Frame;
use super::layer::Layer;

/// What a scale decides. Several channels may go through one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Scaled {
    X,
    Y,
    XOffset,
    YOffset,
    Colour,
    Opacity,
    Size,
    Symbol,
    Dash,
}

#[derive(Clone)]
pub(super) struct Part {
    pub layer: Rc<Layer>,
    /// Its rows of the layer's frame, and of the layer's source.
    pub rows: Vec<usize>,
    pub source_rows: Vec<usize>,
    /// The width and height that the spec's pixels refer to.
    pub size: [f64; 2],
    /// Parts share a scale if they are in the same scopes of it.
    pub scopes: Vec<(Scaled, usize)>,
}

/// A channel that goes through a scale, and the part whose rows it brings.
pub(super) type Use<'a> = (&'a Part, &'a Channel);

impl Scaled {
    pub const ALL: [Self; 9] = [
        Self::X,
        Self::Y,
        Self::XOffset,
        Self::YOffset,
        Self::Colour,
        Self::Opacity,
        Self::Size,
        Self::Symbol,
        Self::Dash,
    ];

    pub fn channels(self) -> &'static [&'static str] {
        match self {
            Self::X => &["x"],
            Self::Y => &["y"],
            Self::XOffset => &["xOffset"],
            Self::YOffset => &["yOffset"],
            Self::Colour => &["color", "fill", "stroke"],
            Self::Opacity => &["opacity", "fillOpacity", "strokeOpacity"],
            Self::Size => &["size"],
            Self::Symbol => &["shape"],
            Self::Dash => &["strokeDash"],
        }
    }
}

impl Part {
    pub fn whole(layer: Rc<Layer>, size: [f64; 2]) -> Self {
        Self {
            rows: layer.rows.clone(),
            source_rows: (0..layer.source.len()).collect(),
            layer,
            size,
            scopes: Vec::new(),
        }
    }

    /// The channel with data that goes through a scale.
    pub fn channel(&self, scaled: Scaled) -> Option<&Channel> {
        let mut names = scaled.channels().iter();
        names.find_map(|name| self.layer.channel(name))
    }

    pub fn scope(&self, scaled: Scaled) -> Vec<usize> {
        let scopes = self.scopes.iter().filter(|(of, _)| *of == scaled);
        scopes.map(|(_, scope)| *scope).collect()
    }

    /// One part for each of the `count` cells that `field` numbers. A layer with data of its own is
    /// whole in each.
    pub fn split(&self, field: &str, count: usize, context: &Context) -> Result<Vec<Self>> {
        let split = |frame: &Frame, rows: &[usize]| {
            let Some(cell_of) = frame.get(field, context)? else {
                context.spend_bytes(count * size_of_val(rows))?;
                return Ok(vec![rows.to_vec(); count]);
            };
            let mut cells = vec![Vec::new(); count];
            for &row in rows {
                if let Some(cell) = cells.get_mut(cell_of.values[row].number() as usize) {
                    cell.push(row);
                }
            }
            Ok(cells)
        };
        let rows = split(&self.layer.frame, &self.rows)?;
        let source_rows = split(&self.layer.source, &self.source_rows)?;
        let parts = rows
            .into_iter()
            .zip(source_rows)
            .map(|(rows, source_rows)| Self {
                layer: self.layer.clone(),
                rows,
                source_rows,
                size: self.size,
                scopes: self.scopes.clone(),
            });
        Ok(parts.collect())
    }
}

/// A property of a scale, from the first of its `uses` that gives it.
pub(super) fn scale_property<'a>(uses: &[Use<'a>], key: &str) -> &'a serde_json::Value {
    let mut given = uses
        .iter()
        .map(|(_, channel)| &channel.definition["scale"][key]);
    given
        .find(|value| !value.is_null())
        .unwrap_or(&serde_json::Value::Null)
}
