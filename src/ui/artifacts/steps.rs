//! The steps that have shaped a table, above its grid.

use ratatui::style::Style;
use ratatui::text::Span;

use crate::app::App;
use crate::app::action::ShapeAction;
use crate::app::artifacts::pane::ArtifactPane;
use crate::app::artifacts::shaping::Shaping;
use crate::text;
use crate::ui::lines::{self, Lines};
use crate::ui::theme;

const MAX_ROWS: usize = 2;
const MAX_WARNING_ROWS: usize = 3;
const SEPARATOR: &str = " · ";

/// The list, and under it why any step is left out.
pub fn lines(shaping: &Shaping, app: &App, width: usize) -> Lines {
    if shaping.shows_original() && shaping.drafted_step().is_none() {
        let key = app.keys.label(ShapeAction::Original);
        let words = format!("The table as it came. {key} shows yours again.");
        return lines::plain(&words, theme::NOTABLE, width);
    }
    let Some(pipeline) = shaping.shown() else {
        return Lines::new();
    };
    let mut steps = Vec::new();
    let mut warnings = Lines::new();
    for (index, step) in pipeline.steps().iter().enumerate() {
        let words = text::clip(&step.to_string(), MAX_ROWS * width);
        match pipeline.misfit(index) {
            None => steps.push((words, theme::ACCENT)),
            // Its form says what is wrong with it.
            Some(_) if shaping.drafted_step() == Some(index) => {}
            Some(misfit) => {
                let warning = format!("✗ Left out: {words}. {}", text::sentence(misfit));
                warnings.extend(lines::plain(&warning, theme::BAD, width));
                steps.push((words, theme::BAD.crossed_out()));
            }
        }
    }
    warnings.truncate(MAX_WARNING_ROWS);
    let mut lines = latest_that_fit(&steps, &app.keys.label(ShapeAction::Steps), width);
    lines.extend(warnings);
    lines
}

/// What must be said above a chart: that it takes no account of the steps, or of some of them.
pub fn over_chart(pane: &ArtifactPane, app: &App, width: usize) -> Lines {
    let Some(pipeline) = pane
        .shaping
        .shown()
        .filter(|pipeline| !pipeline.steps().is_empty())
    else {
        return Lines::new();
    };
    if pane.chart.is_none() {
        let key = app.keys.label(ShapeAction::EditChart);
        let words = format!("The agent's chart, without your steps. {key} charts your table.");
        return lines::plain(&words, theme::NOTABLE, width);
    }
    if (0..pipeline.steps().len()).any(|index| pipeline.misfit(index).is_some()) {
        return lines(&pane.shaping, app, width);
    }
    Lines::new()
}

/// `key` is the one that lists them all.
fn latest_that_fit(steps: &[(String, Style)], key: &str, width: usize) -> Lines {
    let mut fitting = Lines::new();
    for skipped in (0..steps.len()).rev() {
        let earlier = format!("{skipped} earlier ({key})");
        let earlier = (skipped > 0).then_some((earlier.as_str(), theme::FAINT));
        let latest = steps[skipped..]
            .iter()
            .map(|(words, style)| (words.as_str(), *style));
        let pieces = earlier.into_iter().chain(latest);
        let lines = pack(pieces, width);
        if lines.len() > MAX_ROWS && !fitting.is_empty() {
            break;
        }
        fitting = lines;
    }
    fitting.truncate(MAX_ROWS);
    fitting
}

/// Puts steps side by side. One is broken only if it is longer than a line.
fn pack<'a>(steps: impl Iterator<Item = (&'a str, Style)>, width: usize) -> Lines {
    let mut lines = Lines::new();
    for (words, style) in steps {
        let needed = text::width(SEPARATOR) + text::width(words);
        match lines.last_mut() {
            Some(line) if lines::width(line) + needed <= width => {
                line.push_span(Span::styled(SEPARATOR, theme::FAINT));
                line.push_span(Span::styled(words.to_owned(), style));
            }
            _ => lines.extend(lines::plain(words, style, width)),
        }
    }
    lines
}
