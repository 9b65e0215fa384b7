//! The window transform: ranks, neighbours, and aggregates over a sliding frame of sorted rows.

use std::ops::Range;

use serde_json::Value;

use super::{Step, summarise};
use crate::chart::vega::aggregate::{self, Aggregate};
use crate::chart::vega::context::Context;
use crate::chart::vega::datum::Datum;
use crate::chart::vega::frame::{Field, Frame, Order};
use crate::chart::vega::{Result, Unsupported};
use crate::table::Sum;

/// The sorted rows of one group. Its ranges are of places among them.
struct Partition {
    rows: Vec<usize>,
    /// For each row, those that sort equal to it.
    peers: Vec<Range<usize>>,
    frames: Vec<Range<usize>>,
}

pub(super) fn apply(step: Step<'_>, frame: Frame) -> Result<Frame> {
    let order = Order::read(&step.options["sort"], &frame, step.context)?;
    let mut partitions = Vec::new();
    for rows in frame.groups(&step.keys(&frame)?, step.context)? {
        partitions.push(Partition::new(rows, &order, step.options));
    }

    let mut windowed = frame.clone();
    for measure in step.options["window"].as_array().into_iter().flatten() {
        let (field, name) = summarise::operand(step, measure, &frame)?;
        let field = field.as_ref();
        let aggregate = Aggregate::read(&measure["op"]).ok();
        let mut values = vec![Datum::Null; frame.len()];
        for partition in &partitions {
            let outcomes = match (aggregate, field) {
                (Some(aggregate), _) => partition.aggregate(aggregate, field, step.context)?,
                (None, Some(field)) if !is_rank(measure) => partition.neighbours(measure, field)?,
                (None, _) => partition.ranks(measure)?,
            };
            for (&row, outcome) in partition.rows.iter().zip(outcomes) {
                values[row] = outcome;
            }
        }
        let outcome = match (aggregate, field) {
            (Some(aggregate), _) => aggregate.outcome(field, values),
            (None, Some(field)) if !is_rank(measure) => field.with_values(values),
            (None, _) => Field::new("", values),
        };
        windowed.set(outcome.named(&name), step.context)?;
    }
    Ok(windowed)
}

fn is_rank(measure: &Value) -> bool {
    let operation = measure["op"].as_str().unwrap_or_default();
    operation.ends_with("rank") || matches!(operation, "row_number" | "cume_dist" | "ntile")
}

impl Partition {
    fn new(mut rows: Vec<usize>, order: &Order, options: &Value) -> Self {
        order.sort(&mut rows);
        let is_sorted = !order.0.is_empty();
        let mut peers: Vec<Range<usize>> = Vec::new();
        for tied in rows.chunk_by(|&a, &b| is_sorted && order.compare(a, b).is_eq()) {
            let places = peers.len()..peers.len() + tied.len();
            peers.extend(std::iter::repeat_n(places, tied.len()));
        }

        let (before, after) = match options.get("frame") {
            Some(frame) => (frame[0].as_f64(), frame[1].as_f64()),
            None => (None, Some(0.0)),
        };
        let place = |index: usize, offset: f64| ((index as f64 + offset) as usize).min(rows.len());
        let frames = (0..rows.len()).map(|index| {
            let start = before.map_or(0, |offset| place(index, offset));
            let end = after.map_or(rows.len(), |offset| place(index, offset + 1.0));
            if start >= end {
                start..start
            } else if options["ignorePeers"] == true {
                start..end
            } else {
                peers[start].start..peers[end - 1].end
            }
        });
        Self {
            frames: frames.collect(),
            rows,
            peers,
        }
    }

    fn ranks(&self, measure: &Value) -> Result<Vec<Datum>> {
        let count = self.rows.len() as f64;
        let mut dense_rank = 0.0;
        let mut ranks = Vec::new();
        for (index, peers) in self.peers.iter().enumerate() {
            if peers.start == index {
                dense_rank += 1.0;
            }
            let cumulative_share = peers.end as f64 / count;
            let rank = match (measure["op"].as_str(), measure["param"].as_f64()) {
                (Some("row_number"), _) => index as f64 + 1.0,
                (Some("rank"), _) => peers.start as f64 + 1.0,
                (Some("dense_rank"), _) => dense_rank,
                (Some("percent_rank"), _) => peers.start as f64 / (count - 1.0),
                (Some("cume_dist"), _) => cumulative_share,
                (Some("ntile"), Some(tiles)) => (tiles * cumulative_share).ceil(),
                _ => return Err(Unsupported::Aggregate(measure["op"].to_string())),
            };
            ranks.push(rank.into());
        }
        Ok(ranks)
    }

    fn neighbours(&self, measure: &Value, field: &Field) -> Result<Vec<Datum>> {
        let distance = measure["param"].as_u64().unwrap_or(1).max(1) as usize;
        let mut values = Vec::new();
        for (index, frame) in self.frames.iter().enumerate() {
            let place = match measure["op"].as_str().unwrap_or_default() {
                "lag" => index.checked_sub(distance),
                "lead" => index.checked_add(distance),
                "first_value" => frame.clone().next(),
                "last_value" => frame.clone().next_back(),
                "nth_value" => frame.clone().nth(distance - 1),
                _ => return Err(Unsupported::Aggregate(measure["op"].to_string())),
            };
            let row = place.and_then(|place| self.rows.get(place));
            values.push(row.map_or(Datum::Null, |&row| field.values[row].clone()));
        }
        Ok(values)
    }

    fn aggregate(
        &self,
        aggregate: Aggregate,
        field: Option<&Field>,
        context: &Context,
    ) -> Result<Vec<Datum>> {
        if let (Aggregate::Sum | Aggregate::Mean | Aggregate::Average, Some(field)) =
            (aggregate, field)
            && self.frames.iter().all(|frame| frame.start == 0)
        {
            return self.running(aggregate, field);
        }
        let mut values = Vec::new();
        for alike in self.frames.chunk_by(|a, b| a == b) {
            let value = aggregate.of_rows(field, &self.rows[alike[0].clone()], context)?;
            values.extend(std::iter::repeat_n(value, alike.len()));
        }
        Ok(values)
    }

    /// A sum or a mean over frames that only grow, in one pass.
    fn running(&self, aggregate: Aggregate, field: &Field) -> Result<Vec<Datum>> {
        let mut sum = Sum::default();
        let mut added = 0;
        let mut values = Vec::new();
        for frame in &self.frames {
            for &row in &self.rows[added..frame.end] {
                let datum = &field.values[row];
                if !datum.is_missing() {
                    aggregate::number(field, datum)?;
                    sum.add(&datum.digits());
                }
            }
            added = frame.end;
            values.push(aggregate.of_sum(&sum));
        }
        Ok(values)
    }
}
