//! From views to a figure: its panels, their plots, and the legend that they share.

use std::collections::HashMap;

use itertools::Itertools;

use super::compose::View;
use super::context::Context;
use super::panel::{Drawing, Numbered};
use super::part::{Part, Scaled};
use super::scales::Scales;
use super::style::Palette;
use super::{MAX_PLOTS, MAX_SERIES, Result, Unsupported};
use crate::chart::Plot;
use crate::chart::figure::{Figure, Look, Shape};

/// The marks of all layers and panels together.
const MAX_ALL_MARKS: usize = 200_000;
/// The places of the cursor in all panels together.
const MAX_ALL_STOPS: usize = 500_000;

pub(super) fn figure(mut views: Vec<View>, context: &Context) -> Result<(Figure, Vec<Plot>)> {
    let marks: usize = views
        .iter()
        .flat_map(|view| &view.parts)
        .map(|part| part.rows.len())
        .sum();
    if marks == 0 {
        return Err(Unsupported::NoRows);
    } else if marks > MAX_ALL_MARKS {
        return Err(Unsupported::TooManyMarks);
    }
    for view in &mut views {
        share_scales_of_one_field(&mut view.parts);
    }
    let mut palette = Palette::default();
    let scales = Scales::read(&views, &mut palette, context)?;
    let mut drawing = Drawing {
        scales: &scales,
        palette,
        ranks: HashMap::new(),
        context,
    };

    let mut figure = Figure::default();
    let mut plots = Vec::new();
    let mut stops = 0;
    for (index, view) in views.iter().enumerate() {
        let groups = by_axes(&view.parts);
        for (position, layers) in groups.iter().enumerate() {
            let is_pie = layers
                .iter()
                .any(|(_, part)| part.layer.shape == Shape::Arc);
            let (mut panel, plot) = if is_pie {
                drawing.pie(layers)?
            } else {
                drawing.panel(layers)?
            };
            panel.title.clone_from(&view.title);
            panel.view = index;
            panel.starts_row = view.starts_row || position > 0 || (groups.len() > 1 && index > 0);
            stops += plot.stops();
            figure.panels.push(panel);
            plots.push(plot);
            if stops > MAX_ALL_STOPS {
                return Err(Unsupported::TooManyMarks);
            } else if plots.len() > MAX_PLOTS {
                return Err(Unsupported::TooManyPlots("resolve"));
            }
        }
    }
    if figure
        .panels
        .iter()
        .all(|panel| panel.series.iter().all(|series| series.marks.is_empty()))
    {
        return Err(Unsupported::NoRows);
    }
    gather_legend(&mut figure, &drawing.ranks)?;
    Ok((figure, plots))
}

/// A line and its points are one picture, even where the spec gives each layer its own scale.
fn share_scales_of_one_field(parts: &mut [Part]) {
    for [earlier, later] in (0..parts.len()).array_combinations() {
        for scaled in [Scaled::X, Scaled::Y] {
            let channels = parts[earlier]
                .channel(scaled)
                .zip(parts[later].channel(scaled));
            let is_alike = channels.is_some_and(|(a, b)| {
                a.repeats(b) && a.definition["scale"] == b.definition["scale"]
            });
            if is_alike && parts[earlier].rows == parts[later].rows {
                let shared = parts[earlier]
                    .scope(scaled)
                    .into_iter()
                    .map(|scope| (scaled, scope));
                parts[later].scopes.retain(|(of, _)| *of != scaled);
                parts[later].scopes.extend(shared);
            }
        }
    }
}

/// Layers with scales of their own get panels of their own, because two scales on one plot mislead.
fn by_axes(parts: &[Part]) -> Vec<Vec<Numbered<'_>>> {
    let can_share = |a: &Part, b: &Part| {
        [Scaled::X, Scaled::Y].into_iter().all(|scaled| {
            a.channel(scaled).is_none()
                || b.channel(scaled).is_none()
                || a.scope(scaled) == b.scope(scaled)
        })
    };
    let mut groups: Vec<Vec<Numbered<'_>>> = Vec::new();
    for (index, part) in parts.iter().enumerate() {
        let fits =
            |group: &&mut Vec<Numbered<'_>>| group.iter().all(|(_, other)| can_share(part, other));
        match groups.iter_mut().find(fits) {
            Some(group) => group.push((index, part)),
            None => groups.push(vec![(index, part)]),
        }
    }
    groups
}

/// Lists each label once, with the look of its first series, and points every series at its own.
fn gather_legend(figure: &mut Figure, ranks: &HashMap<String, Vec<usize>>) -> Result<()> {
    let looks = figure
        .panels
        .iter()
        .flat_map(|panel| &panel.series)
        .map(|series| &series.look);
    let labelled = looks.filter(|look| !look.label.is_empty());
    let key = |look: &Look| (look.label.clone(), look.colour);
    let mut legend = labelled.unique_by(|look| key(look)).cloned().collect_vec();
    if legend.len() > MAX_SERIES {
        return Err(Unsupported::TooManySeries(legend.len()));
    }
    legend.sort_by_key(|look| ranks.get(&look.label));
    for series in figure.panels.iter_mut().flat_map(|panel| &mut panel.series) {
        let look = &series.look;
        series.key = legend
            .iter()
            .position(|listed| listed.label == look.label && listed.colour == look.colour);
    }
    figure.legend = legend;
    Ok(())
}
