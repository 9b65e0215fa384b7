//! Drawing a chart as one self-contained SVG element.

mod axes;
mod heat;
mod page;

use self::page::{FAINT, Page};
use super::{Chart, Plot};

/// The SVG of a chart, or the sentence that says why it cannot be drawn.
pub fn draw(chart: &Chart) -> Result<String, String> {
    let plots = chart.plots.as_ref()?;
    let mut page = Page::new();
    if !chart.title.is_empty() {
        page.title(&chart.title);
    }
    for plot in plots {
        match plot {
            Plot::Axes(axes) => axes::draw(&mut page, axes),
            Plot::Heat(heat) => heat::draw(&mut page, heat),
        }
    }
    for note in &chart.notes {
        page.paragraph(FAINT, note);
    }
    Ok(page.finish())
}
