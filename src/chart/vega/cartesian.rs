//! A layer of bars, lines, areas or points: which axis holds its amounts, and what splits it into
//! series.

use super::channel::{Channel, Key, Measure};
use super::group::{Group, index_by_label, point};
use super::layer::Layer;
use super::stack::Stacking;
use super::{MAX_SERIES, Result, Unsupported, label};
use crate::chart::{Axes, Mark, Series, Slot};

/// The channels that split rows into series, besides the offset and the colour.
const DETAIL_CHANNELS: [&str; 5] = ["detail", "strokeDash", "shape", "size", "opacity"];

/// The roles of the x and y channels.
struct Orientation<'a> {
    base: Option<Channel<'a>>,
    measure: Channel<'a>,
    /// The base axis runs downward.
    horizontal: bool,
}

/// The channels that tell one series from another.
struct Splits<'a> {
    channels: Vec<Channel<'a>>,
    /// An offset channel puts the series side by side.
    has_offset: bool,
}

impl<'a> Layer<'a> {
    pub fn cartesian(&self, mark: Mark, notes: &mut Vec<String>) -> Result<Axes> {
        let orientation = self.orientation(mark)?;
        let splits = self.splits(mark, &orientation, notes)?;
        let base = orientation.base.as_ref();
        let measure = &orientation.measure;

        let groups = self.groups(base, &splits.channels, measure)?;
        let slot_keys = self.sorted_keys(&groups, |group| &group.base, base)?;
        let series_keys =
            self.sorted_keys(&groups, |group| &group.split, splits.channels.first())?;
        if series_keys.len() > MAX_SERIES {
            return Err(Unsupported::TooManySeries(series_keys.len()));
        }

        let stacking = Stacking::read(measure.definition.get("stack"), mark)?;
        let mut series = self.series(mark, groups, &slot_keys, &series_keys);
        if mark == Mark::Bar && (splits.has_offset || stacking == Stacking::None) {
            for (lane, series) in series.iter_mut().enumerate() {
                series.lane = lane;
            }
        }
        stacking.apply(&mut series, mark, slot_keys.len())?;

        let format = measure.definition["axis"]["format"]
            .as_str()
            .unwrap_or_default();
        Ok(Axes {
            base_title: base.map(Channel::title).unwrap_or_default(),
            value_title: measure.title(),
            horizontal: orientation.horizontal,
            numeric_base: base.is_some_and(Channel::is_number_line),
            percent: stacking == Stacking::Normalized
                || format.ends_with('%')
                || measure.is_share(),
            slots: slots(slot_keys, base.is_some_and(Channel::is_continuous)),
            series,
            rules: Vec::new(),
        })
    }

    fn orientation(&self, mark: Mark) -> Result<Orientation<'a>> {
        let x = self.channel("x")?;
        let y = self.channel("y")?;
        let horizontal = self.is_horizontal(mark, x.as_ref(), y.as_ref());
        let (base, measure) = if horizontal { (y, x) } else { (x, y) };
        let measure = measure
            .filter(Channel::is_measure)
            .ok_or(Unsupported::NoQuantitativeAxis)?;

        if horizontal && matches!(mark, Mark::Line | Mark::Area) {
            return Err(Unsupported::DownwardLine);
        }
        if mark == Mark::Line
            && let Some(order) = self.encoding["order"]["field"].as_str()
            && base.as_ref().and_then(Channel::field) != Some(order)
        {
            return Err(Unsupported::LineOrder);
        }

        let base = if mark == Mark::Bar {
            base.map(Channel::or_categories)
        } else {
            base
        };
        Ok(Orientation {
            base,
            measure,
            horizontal,
        })
    }

    fn is_horizontal(&self, mark: Mark, x: Option<&Channel<'_>>, y: Option<&Channel<'_>>) -> bool {
        let x = x.map(Channel::measure).unwrap_or_default();
        let y = y.map(Channel::measure).unwrap_or_default();
        if x != Measure::No && self.mark["orient"] == "horizontal" {
            return true;
        }
        let prefers_upright = mark != Mark::Bar && y != Measure::No && x != Measure::ByAggregate;
        x > y && !prefers_upright
    }

    fn splits(
        &self,
        mark: Mark,
        orientation: &Orientation<'a>,
        notes: &mut Vec<String>,
    ) -> Result<Splits<'a>> {
        let Orientation {
            base,
            measure,
            horizontal,
        } = orientation;
        let offset = self.channel(if *horizontal { "yOffset" } else { "xOffset" })?;
        let has_offset = offset.is_some();
        let mut candidates = Vec::from_iter(offset);
        candidates.extend(self.colour()?);
        for name in DETAIL_CHANNELS {
            candidates.extend(self.channel(name)?);
        }

        // Where each row is a mark of its own, an amount only shades or sizes it. Elsewhere an
        // amount splits the rows as a category does.
        let amounts_only_shade =
            matches!(mark, Mark::Bar | Mark::Point) && measure.aggregate.is_none() && !has_offset;
        let mut channels: Vec<Channel<'a>> = Vec::new();
        for candidate in candidates {
            let repeats = |known| candidate.repeats(known);
            if channels.iter().chain(base).chain([measure]).any(repeats) {
                continue;
            }
            let is_shade = candidate.aggregate.is_some()
                || (amounts_only_shade && candidate.measure() == Measure::ByType);
            if is_shade {
                let title = candidate.title();
                notes.push(format!(
                    "The shade or size that stands for {title} is not shown."
                ));
            } else {
                channels.push(candidate.or_categories());
            }
        }
        Ok(Splits {
            channels,
            has_offset,
        })
    }

    fn series(
        &self,
        mark: Mark,
        groups: Vec<Group>,
        slot_keys: &[Key],
        series_keys: &[Key],
    ) -> Vec<Series> {
        let mut all_series: Vec<Series> = series_keys
            .iter()
            .map(|key| Series {
                name: self.series_name(key),
                mark,
                lane: 0,
                points: Vec::new(),
            })
            .collect();
        let slot_index = index_by_label(slot_keys);
        let series_index = index_by_label(series_keys);
        for group in groups {
            let slot = slot_index[group.base.label.as_str()];
            let series = &mut all_series[series_index[group.split.label.as_str()]];
            series.points.push(point(slot, group.amount));
        }
        for series in &mut all_series {
            series.points.sort_by_key(|point| point.slot);
        }
        all_series
    }

    /// A layer that is one series can name it with a constant colour.
    fn series_name(&self, key: &Key) -> String {
        match self.encoding["color"]["datum"].as_str() {
            Some(constant) if key.label.is_empty() => label(constant),
            _ => key.label.clone(),
        }
    }
}

fn slots(keys: Vec<Key>, is_continuous: bool) -> Vec<Slot> {
    let slot = |(index, key): (usize, Key)| {
        let at = match key.number {
            Some(number) if is_continuous => number,
            _ => index as f64,
        };
        Slot {
            at,
            label: key.label,
        }
    };
    keys.into_iter().enumerate().map(slot).collect()
}
