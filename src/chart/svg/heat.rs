//! A heatmap, with the key to its shades.

use super::{END, LINE, MARGIN, MIDDLE, Page, QUIET, START, WIDTH, length, room};
use crate::chart::Heat;

const ROW: f64 = 24.0;

fn shade(share: f64) -> String {
    format!("hsl(210,60%,{:.0}%)", 94.0 - share * 66.0)
}

impl Page {
    pub(super) fn heat(&mut self, heat: &Heat) {
        let [across, down, amount] = &heat.titles;
        self.key(heat, amount);
        self.line(QUIET, down);
        let (scale, left, top) = (heat.extent(), room(heat.rows.iter()), self.top + 4.0);
        let width = (WIDTH - left - 2.0 * MARGIN) / heat.columns.len() as f64;
        let has_texts = heat
            .cells
            .iter()
            .flatten()
            .all(|(_, exact)| length(exact) + 4.0 < width);
        for ((cells, row), index) in heat
            .cells
            .chunks(heat.columns.len())
            .zip(&heat.rows)
            .zip(0..)
        {
            let y = top + f64::from(index) * ROW;
            self.label((left - 8.0, y + ROW / 2.0), END, row);
            for ((cell, column), index) in cells.iter().zip(&heat.columns).zip(0..) {
                let Some((value, exact)) = cell else { continue };
                let (x, share) = (left + f64::from(index) * width, scale.share(*value));
                let far = (x + (width - 1.0).max(width * 0.9), y + ROW - 1.0);
                self.rect(
                    (x, y),
                    far,
                    &shade(share),
                    &format!("{row}, {column}: {exact}"),
                );
                if has_texts {
                    let ink = if share > 0.6 { r##" fill="#fff""## } else { "" };
                    self.label(
                        (x + width / 2.0, y + ROW / 2.0),
                        &[MIDDLE, ink].concat(),
                        exact,
                    );
                }
            }
        }
        let foot = top + heat.rows.len() as f64 * ROW;
        let centres = (0..).map(|index| left + (f64::from(index) + 0.5) * width);
        self.foot_labels(foot, centres.zip(heat.columns.iter().cloned()));
        self.foot_title(
            (left + width * heat.columns.len() as f64 / 2.0, foot),
            across,
        );
    }

    fn key(&mut self, heat: &Heat, title: &str) {
        let Some([least, most]) = heat.extremes() else {
            return;
        };
        let (left, y) = (
            MARGIN + length(title) + length(&least.1) + 20.0,
            self.top + LINE / 2.0,
        );
        self.label((MARGIN, y), START, title);
        self.label((left - 6.0, y), END, &least.1);
        for step in (0..10).map(f64::from) {
            let value = least.0 + (most.0 - least.0) * step / 9.0;
            let x = left + step * 12.0;
            self.rect(
                (x, y - 5.0),
                (x + 12.0, y + 5.0),
                &shade(heat.extent().share(value)),
                title,
            );
        }
        self.label((left + 126.0, y), START, &most.1);
        self.top += LINE;
    }
}
