//! A plain list of values as a panel of bars, for a pie's shares and a column's counts.

use super::Axes;
use super::figure::{Axis, Layout, Look, Mark, Panel, Series, Slot, Span, Tick};

impl Panel {
    /// The first series of `axes`, whose values are not negative.
    pub fn of_bars(axes: &Axes) -> Self {
        let scale = axes.extent();
        let tick_sets = [2, 4, 8].map(|steps| {
            let ticks = scale.ticks(steps).map(|tick| Tick {
                share: scale.share(tick),
                label: axes.tick_label(tick),
            });
            ticks.collect()
        });
        let points = axes.series.iter().take(1).flat_map(|series| &series.points);
        let marks = points.map(|point| Mark {
            x: Span {
                from: 0.0,
                to: point.span.map_or(0.0, |(_, value)| scale.share(value)),
            },
            slot: Some(point.slot),
            label: point.label(),
            ..Mark::default()
        });
        let slots = axes.slots.iter().map(|slot| Slot {
            span: Span::default(),
            label: slot.label.clone(),
        });
        Self {
            layout: Layout::Horizontal,
            x: Axis {
                is_discrete: false,
                tick_sets: tick_sets.into(),
                zero: Some(0.0),
            }
            .into(),
            y: Axis {
                is_discrete: true,
                ..Axis::default()
            }
            .into(),
            x_title: axes.value_title.clone(),
            y_title: axes.base_title.clone(),
            slots: slots.collect(),
            series: vec![Series {
                look: Look {
                    opacity: 1.0,
                    ..Look::default()
                },
                marks: marks.collect(),
                ..Series::default()
            }],
            ..Self::default()
        }
    }
}
