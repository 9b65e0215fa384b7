//! Setting bars side by side where one would hide another, which a terminal cannot show through.

use std::collections::HashMap;

use super::part::Part;
use crate::chart::figure::{Layout, Series, Shape, Span, TOLERANCE};

const MAX_LANES: usize = 60;

/// For each lane and slot, the stretch of the value axis that bars have taken.
#[derive(Default)]
pub(super) struct Lanes(HashMap<(usize, usize), Span>);

impl Lanes {
    /// Gives each of a layer's `series` the first lane that has room for it.
    pub fn assign(&mut self, part: &Part, series: &mut [Series], layout: Layout) {
        let layer = &part.layer;
        let has_offset = layer.offset("x").or(layer.offset("y")).is_some();
        if layer.shape != Shape::Bar || has_offset || layout == Layout::Grid {
            return;
        }
        let is_together =
            |a: &Series, b: &Series| layer.stack.is_some() || a.look.label == b.look.label;
        for together in series.chunk_by_mut(is_together) {
            let marks = together.iter().flat_map(|series| &series.marks);
            let spans: Vec<(usize, Span)> = marks
                .filter_map(|mark| {
                    Some((
                        mark.slot?,
                        if layout == Layout::Horizontal {
                            mark.x
                        } else {
                            mark.y
                        },
                    ))
                })
                .collect();
            let has_room = |lane: &usize| {
                spans
                    .iter()
                    .all(|&(slot, span)| self.is_free(*lane, slot, span))
            };
            let lane = (0..MAX_LANES).find(has_room).unwrap_or(0);
            for (slot, span) in spans {
                let taken = self.0.entry((lane, slot)).or_insert(span);
                *taken = Span {
                    from: taken.low().min(span.low()),
                    to: taken.high().max(span.high()),
                };
            }
            for series in together {
                series.lane = lane;
            }
        }
    }

    fn is_free(&self, lane: usize, slot: usize, span: Span) -> bool {
        self.0.get(&(lane, slot)).is_none_or(|taken| {
            taken.high().min(span.high()) - taken.low().max(span.low()) < TOLERANCE
        })
    }
}
