//! Pies and doughnuts. Their plot lists the shares, largest first, which a terminal draws as bars.

use itertools::Itertools;

use super::aggregate::Aggregate;
use super::painter::Painter;
use super::panel::{Drawing, Numbered};
use super::part::{Part, Scaled};
use super::values::with_share;
use super::{Result, Unsupported};
use crate::chart::figure::{Layout, Mark, Panel, Shape, Span, TOLERANCE};
use crate::chart::{Axes, Plot, Point, Series, Slot};

/// The radius that the spec's pixels refer to, unless it gives its own.
const USUAL_RADIUS: f64 = 150.0;

/// One category, however many rows it has.
struct Slice {
    name: String,
    share: f64,
    text: String,
}

impl Drawing<'_> {
    pub fn pie(&mut self, layers: &[Numbered<'_>]) -> Result<(Panel, Plot)> {
        let arcs = layers
            .iter()
            .filter(|(_, part)| part.layer.shape == Shape::Arc);
        let (_, arcs) = arcs.exactly_one().map_err(|_| Unsupported::SeveralPies)?;
        let radius = arcs.layer.mark["outerRadius"]
            .as_f64()
            .or(arcs.layer.mark["radius"].as_f64());
        let radius = radius.unwrap_or(USUAL_RADIUS).max(1.0);
        let mut panel = Panel {
            layout: Layout::Pie,
            y_title: arcs
                .channel(Scaled::Colour)
                .map(|colour| colour.title())
                .unwrap_or_default(),
            ..Panel::default()
        };
        let mut slices = Vec::new();
        for &(index, part) in layers {
            match part.layer.shape {
                Shape::Arc => slices = self.slices((index, part), radius, &mut panel)?,
                Shape::Text if part.layer.stack_along("theta").is_some() => {
                    self.labels((index, part), radius, &mut panel)?;
                }
                Shape::Text => self
                    .context
                    .note("Text that is not stacked with the pie is left out."),
                _ => return Err(Unsupported::DifferentAxes),
            }
        }

        slices.sort_by(|a, b| b.share.total_cmp(&a.share));
        let slots = slices.iter().enumerate().map(|(index, slice)| Slot {
            at: index as f64,
            label: slice.name.clone(),
        });
        let points = slices.iter().enumerate().map(|(slot, slice)| Point {
            slot,
            span: Some((0.0, slice.share)),
            text: slice.text.clone(),
        });
        let axes = Axes {
            base_title: panel.y_title.clone(),
            value_title: panel.x_title.clone(),
            horizontal: true,
            percent: true,
            slots: slots.collect(),
            series: vec![Series::unnamed_bars(points.collect())],
            ..Axes::default()
        };
        Ok((panel, Plot::Axes(axes)))
    }

    fn slices(
        &mut self,
        (index, part): Numbered<'_>,
        radius: f64,
        panel: &mut Panel,
    ) -> Result<Vec<Slice>> {
        let layer = &part.layer;
        let theta = layer
            .channel("theta")
            .ok_or(Unsupported::PieWithoutShares)?;
        for key in [
            "domain",
            "domainMin",
            "domainMax",
            "range",
            "type",
            "reverse",
        ] {
            if !theta.definition["scale"][key].is_null() {
                self.context.note_ignored("the theta scale", key);
            }
        }
        if part
            .rows
            .iter()
            .any(|&row| theta.values.values[row].number() < 0.0)
        {
            return Err(Unsupported::PieWithoutShares);
        }
        panel.x_title = format!("share of {}", theta.title());
        let hole = layer.mark["innerRadius"].as_f64().unwrap_or(0.0) / radius;
        let ring = Span {
            from: hole.clamp(0.0, 0.8),
            to: 1.0,
        };

        let angles = angles(part)?;
        let whole = Aggregate::Sum
            .of_rows(Some(&theta.values), &part.rows, self.context)?
            .number();
        let painter = Painter::new(part, self.scales, self.context);
        panel.gauges.extend(painter.gauges().cloned());
        let mut slices = Vec::new();
        for mut group in painter.groups(self.context)? {
            self.finish_look(&mut group, "", true);
            let total = Aggregate::Sum.of_rows(Some(&theta.values), &group.rows, self.context)?;
            let share = total.number() / whole;
            let percent = format!("{:.1}%", share * 100.0);
            let text = with_share(&theta.exact(&total), &percent);

            let mut series = painter.series(group.look)?;
            series.layer = index;
            for &row in group
                .rows
                .iter()
                .sorted_by(|&&a, &&b| angles(a).from.total_cmp(&angles(b).from))
            {
                let mut mark = Mark {
                    x: angles(row),
                    y: ring,
                    description: format!("{}: {text}", group.name),
                    ..Mark::default()
                };
                painter.shade(row, &mut mark);
                match series.marks.last_mut() {
                    Some(last)
                        if !group.name.is_empty()
                            && (last.x.to - mark.x.from).abs() < TOLERANCE =>
                    {
                        last.x.to = mark.x.to;
                    }
                    _ => series.marks.push(mark),
                }
            }
            for mark in &mut series.marks {
                mark.label = format!("{}: {:.1}%", group.name, mark.x.length() * 100.0)
                    .trim_start_matches(": ")
                    .into();
            }
            panel.series.push(series);
            if group.name.is_empty() {
                // With nothing to name them by, each row is a slice of its own.
                slices.extend(group.rows.iter().map(|&row| {
                    let share = angles(row).length();
                    let exact = theta.exact(&theta.values.values[row]);
                    Slice {
                        name: format!("row {}", row + 1),
                        share,
                        text: with_share(&exact, &format!("{:.1}%", share * 100.0)),
                    }
                }));
            } else {
                slices.push(Slice {
                    name: group.name,
                    share,
                    text,
                });
            }
        }
        Ok(slices)
    }

    fn labels(
        &mut self,
        (index, part): Numbered<'_>,
        radius: f64,
        panel: &mut Panel,
    ) -> Result<()> {
        let angles = angles(part)?;
        let painter = Painter::new(part, self.scales, self.context);
        let distance = part.layer.mark["radius"]
            .as_f64()
            .map_or(0.7, |given| given / radius);
        for group in painter.groups(self.context)? {
            let mut series = painter.series(group.look)?;
            series.layer = index;
            series.look.label.clear();
            for row in group.rows {
                series.marks.push(Mark {
                    x: Span::at(angles(row).middle()),
                    y: Span::at(distance.clamp(0.0, 1.2)),
                    label: painter.text(row),
                    ..Mark::default()
                });
            }
            panel.series.push(series);
        }
        Ok(())
    }
}

/// The stretch of the circle that each row takes.
fn angles(part: &Part) -> Result<impl Fn(usize) -> Span> {
    let stack = part
        .layer
        .stack_along("theta")
        .ok_or(Unsupported::PieWithoutShares)?;
    let total = part
        .rows
        .iter()
        .map(|&row| stack.ends[row])
        .fold(0.0, f64::max);
    if total <= 0.0 && !part.rows.is_empty() {
        return Err(Unsupported::PieWithoutShares);
    }
    Ok(move |row: usize| Span {
        from: stack.starts[row] / total,
        to: stack.ends[row] / total,
    })
}
