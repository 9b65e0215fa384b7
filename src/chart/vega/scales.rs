//! Every scale of a figure, each read from all the layers that share it.

use std::collections::HashMap;

use itertools::Itertools;

use super::categories::Categories;
use super::channel::Kind;
use super::compose::View;
use super::context::Context;
use super::part::{Part, Scaled, Use};
use super::position::{Placer, Position};
use super::style::{self, Palette, Style};
use super::{Result, Unsupported};

#[derive(Clone, PartialEq, Eq, Hash)]
struct Key {
    scaled: Scaled,
    scope: Vec<usize>,
    /// Categories and amounts cannot share a legend.
    is_discrete_style: bool,
}

#[derive(Default)]
pub(super) struct Scales {
    positions: HashMap<Key, Position>,
    offsets: HashMap<Key, Categories>,
    styles: HashMap<Key, Style>,
}

impl Key {
    fn of(part: &Part, scaled: Scaled) -> Self {
        let is_style = !matches!(
            scaled,
            Scaled::X | Scaled::Y | Scaled::XOffset | Scaled::YOffset
        );
        let is_discrete = |channel| style::is_discrete(&part.layer, channel);
        Self {
            scaled,
            scope: part.scope(scaled),
            is_discrete_style: is_style && part.channel(scaled).is_some_and(is_discrete),
        }
    }
}

impl Scales {
    pub fn read(views: &[View], palette: &mut Palette, context: &Context) -> Result<Self> {
        let parts = views.iter().flat_map(|view| &view.parts);
        let uses = parts
            .cartesian_product(Scaled::ALL)
            .filter_map(|(part, scaled)| {
                Some((Key::of(part, scaled), (part, part.channel(scaled)?)))
            });
        let keys = uses.clone().map(|(key, _)| key).unique().collect_vec();
        let uses: HashMap<Key, Vec<Use<'_>>> = uses.into_group_map();

        let mut scales = Self::default();
        for key in keys {
            let uses = &uses[&key];
            match key.scaled {
                Scaled::X | Scaled::Y => {
                    scales.positions.insert(key, Position::read(uses, context)?);
                }
                Scaled::XOffset | Scaled::YOffset => {
                    if uses
                        .iter()
                        .any(|(_, channel)| channel.kind != Kind::Discrete)
                    {
                        return Err(Unsupported::ContinuousOffset);
                    }
                    scales.offsets.insert(key, Categories::read(uses, context)?);
                }
                scaled => {
                    scales
                        .styles
                        .insert(key, Style::read(scaled, uses, palette, context)?);
                }
            }
        }
        Ok(scales)
    }

    pub fn position(&self, part: &Part, scaled: Scaled) -> Option<&Position> {
        self.positions.get(&Key::of(part, scaled))
    }

    pub fn style(&self, part: &Part, scaled: Scaled) -> Option<&Style> {
        self.styles.get(&Key::of(part, scaled))
    }

    /// For x and for y.
    pub fn placers<'a>(&'a self, part: &'a Part) -> [Placer<'a>; 2] {
        [
            ("x", Scaled::X, Scaled::XOffset),
            ("y", Scaled::Y, Scaled::YOffset),
        ]
        .map(|(axis, scaled, offset)| {
            let offsets = self.offsets.get(&Key::of(part, offset));
            Placer::new(part, axis, self.position(part, scaled), offsets)
        })
    }
}
