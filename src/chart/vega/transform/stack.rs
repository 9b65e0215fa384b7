//! Stacking values on one another, as a transform and for the marks of a layer.

use serde_json::Value;

use super::Step;
use crate::chart::vega::frame::{Field, Frame, Order};
use crate::chart::vega::{Result, Unsupported, aggregate};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::chart::vega) enum Stacking {
    /// Positive values go up from zero, and negative ones down.
    FromZero,
    /// Each stack is scaled to a height of one.
    Normalized,
    /// Each stack is centred on the tallest.
    Centred,
}

impl Stacking {
    pub fn read(offset: &Value) -> Result<Option<Self>> {
        match offset {
            Value::Null | Value::Bool(false) => Ok(None),
            _ if offset == true || offset == "zero" => Ok(Some(Self::FromZero)),
            _ if offset == "normalize" => Ok(Some(Self::Normalized)),
            _ if offset == "center" => Ok(Some(Self::Centred)),
            _ => Err(Unsupported::Stack(offset.to_string())),
        }
    }

    /// Where each value starts and ends. Each of the `stacks` lists its rows from the foot, and
    /// lies in one of the `cells` of a facet.
    pub fn apply(
        self,
        field: &Field,
        stacks: &[Vec<usize>],
        cells: &[Vec<usize>],
    ) -> [Vec<f64>; 2] {
        let value = |row: usize| field.values[row].finite().unwrap_or(0.0);
        let height = |rows: &[usize]| rows.iter().map(|&row| value(row).abs()).sum::<f64>();
        let mut cell_of = vec![0; field.values.len()];
        for (cell, rows) in cells.iter().enumerate() {
            for &row in rows {
                cell_of[row] = cell;
            }
        }
        let mut tallest = vec![0.0; cells.len()];
        for rows in stacks {
            let tallest = &mut tallest[cell_of[rows[0]]];
            *tallest = height(rows).max(*tallest);
        }

        let mut starts = vec![0.0; field.values.len()];
        let mut ends = starts.clone();
        for rows in stacks {
            let (mut top, unit) = match self {
                Self::FromZero => (0.0, 1.0),
                Self::Normalized => (0.0, height(rows)),
                Self::Centred => ((tallest[cell_of[rows[0]]] - height(rows)) / 2.0, 1.0),
            };
            let mut bottom = 0.0;
            for &row in rows {
                let (edge, size) = match value(row) {
                    negative @ ..0.0 if self == Self::FromZero => (&mut bottom, negative),
                    other => (&mut top, other.abs()),
                };
                starts[row] = *edge / unit;
                *edge += size;
                ends[row] = *edge / unit;
            }
        }
        [starts, ends]
    }
}

pub(super) fn apply(step: Step<'_>, mut frame: Frame) -> Result<Frame> {
    let field = aggregate::numbers(&step.field("stack", &frame)?)?;
    let stacking = Stacking::read(&step.options["offset"])?.unwrap_or(Stacking::FromZero);
    let order = Order::read(&step.options["sort"], &frame, step.context)?;
    let mut stacks = frame.groups(&step.keys(&frame)?, step.context)?;
    for rows in &mut stacks {
        order.sort(rows);
    }
    let edges = stacking.apply(&field, &stacks, &frame.groups(&[], step.context)?);
    for (edges, name) in edges.into_iter().zip(step.range_names()?) {
        frame.set(Field::new(&name, edges), step.context)?;
    }
    Ok(frame)
}
