//! A result's pages of running text: a record, a column's statistics, the SQL and the source.

use ratatui::text::{Line, Span};

use crate::a2a::Json;
use crate::app::App;
use crate::app::action::Navigation;
use crate::app::artifacts::grid::Grid;
use crate::artifact::{QueryResult, job_link};
use crate::bigquery::JobReference;
use crate::table::Column;
use crate::text::{self, Align};
use crate::ui::lines::{self, Lines};
use crate::ui::{chart, theme};

const FIGURE_LABEL_WIDTH: usize = 10;
const MAX_FIGURE_WIDTH: usize = 32;

/// The row under the cursor, a field on each line.
pub fn record(grid: &Grid, width: usize) -> Lines {
    let rows = grid.view.data_height();
    let title = match grid.view.row_number(grid.row) {
        Some(number) => format!("Row {} of {rows}", number.min(rows)),
        None => "A total of other rows".to_owned(),
    };
    let mut lines = vec![title_line(&title, "← → other rows", width)];
    if grid.view.height() > 0 {
        let row = grid.view.row(grid.row);
        let columns = grid.view.shown_columns();
        let fields: Vec<_> = columns
            .map(|column| (column.name(), column.shown(row)))
            .collect();
        lines.extend(lines::fields(&fields, width));
    }
    lines
}

fn title_line(title: &str, hint: &str, width: usize) -> Line<'static> {
    lines::ends((title, theme::STRONG), (hint, theme::FAINT), width)
}

pub fn statistics(grid: &Grid, width: usize) -> Lines {
    let name = grid.current_column().map_or("", Column::name);
    let mut lines = vec![title_line(name, "← → other columns", width)];
    if grid.view.table.possibly_cut {
        let warning = "The table is possibly cut, and so are these figures.";
        lines.extend(lines::plain(warning, theme::NOTABLE, width));
    }
    if let Some(column) = grid.current_column() {
        for caveat in column.caveats() {
            lines.extend(lines::plain(caveat, theme::NOTABLE, width));
        }
    }
    let Some(summary) = grid.summary() else {
        lines.push(Line::styled("◐ Counting…", theme::FAINT));
        return lines;
    };
    lines.extend(figures(&summary.figures, width));
    if !summary.bars.is_empty() {
        let title = if summary.is_histogram {
            "Histogram"
        } else {
            "Most frequent"
        };
        lines.push(Line::default());
        lines.extend(lines::heading(title, width));
        lines.extend(chart::counts(&summary.bars, width));
    }
    lines
}

/// In two columns where they fit, which leaves room for the bars on a small screen.
fn figures(figures: &[(&str, String)], width: usize) -> Lines {
    let half = (width / 2).min(MAX_FIGURE_WIDTH);
    let fits = |(label, value): &(&str, String)| {
        (label.len() + 2).max(FIGURE_LABEL_WIDTH) + text::width(value) + 2 <= half
    };
    if !figures.iter().all(fits) {
        return lines::fields(figures, width);
    }
    let mut lines = vec![Line::default(); figures.len().div_ceil(2)];
    let rows = lines.len();
    for (index, (label, value)) in figures.iter().enumerate() {
        lines[index % rows].extend([
            Span::styled(format!("{label:FIGURE_LABEL_WIDTH$}"), theme::FAINT),
            Span::raw(text::fit(value, half - FIGURE_LABEL_WIDTH, Align::Left)),
        ]);
    }
    lines
}

pub fn sql(result: &QueryResult, query: &str, width: usize) -> Lines {
    let mut lines = Lines::new();
    if result.verified {
        let words = "✓ Verified by the agent's owner";
        lines.extend(lines::plain(words, theme::GOOD, width));
    }
    if let Some(question) = &result.matched_question {
        let label = "Matched";
        lines.extend(lines::labelled(label, label.len(), question, width));
    }
    if !lines.is_empty() {
        lines.push(Line::default());
    }
    lines.extend(lines::sql(query, width));
    lines
}

/// What stands above the turn's raw events.
pub fn source(result: &QueryResult, app: &App, width: usize) -> Lines {
    let mut lines = Lines::new();
    if !result.description.is_empty() {
        lines.extend(lines::plain(&result.description, theme::PLAIN, width));
        lines.push(Line::default());
    }
    let notes = result.notes();
    if !notes.is_empty() {
        lines.extend(lines::heading("Notes", width));
        for note in &notes {
            lines.extend(lines::plain(&text::sentence(note), theme::NOTABLE, width));
        }
        lines.push(Line::default());
    }
    if !result.sources.is_empty() {
        let tables = result.sources.join("\n");
        lines.extend(lines::heading("Tables read", width));
        lines.extend(lines::plain(&tables, theme::PLAIN, width));
        lines.push(Line::default());
    }
    if let Some(job) = &result.job {
        lines.extend(bigquery_job(job, width));
        lines.extend(job_cost(job, app, width));
        lines.push(Line::default());
    }
    lines.extend(lines::heading("The turn's events, as they came", width));
    lines
}

fn bigquery_job(job: &Json, width: usize) -> Lines {
    const FIELDS: [(&str, &str); 3] = [
        ("Job", "jobId"),
        ("Project", "projectId"),
        ("Location", "location"),
    ];
    let reference = job.value();
    let fields: Vec<_> = FIELDS
        .iter()
        .filter_map(|(label, key)| Some((label, reference[key].as_str()?)))
        .collect();
    let mut lines = lines::heading("BigQuery job", width);
    lines.extend(lines::fields(&fields, width));
    if let Some(link) = job_link(job) {
        lines.extend(lines::plain(&link, theme::ACCENT, width));
    }
    lines
}

/// What BigQuery says of the job, once the user has asked.
fn job_cost(job: &Json, app: &App, width: usize) -> Lines {
    let known = JobReference::of(Some(job)).and_then(|job| app.jobs.get(&job));
    let facts = match known {
        Some(Some(Ok(facts))) => facts,
        Some(Some(Err(failure))) => {
            return lines::plain(&format!("✗ {failure}"), theme::BAD, width);
        }
        Some(None) => return lines::plain("◐ Asking BigQuery…", theme::FAINT, width),
        None => {
            let key = app.keys.label(Navigation::Open);
            let words = format!("{key} asks BigQuery what the job billed and read.");
            return lines::plain(&words, theme::FAINT, width);
        }
    };
    let cache = facts
        .cache_hit
        .map(|is_hit| if is_hit { "yes" } else { "no" });
    let tables = (!facts.tables.is_empty()).then(|| facts.tables.join("\n"));
    let fields = [
        ("Billed", facts.bytes_billed.map(|bytes| bytes.to_string())),
        (
            "Processed",
            facts.bytes_processed.map(|bytes| bytes.to_string()),
        ),
        ("From the cache", cache.map(str::to_owned)),
        ("Tables read", tables),
    ];
    let fields = fields.map(|(label, value)| (label, value.unwrap_or_else(|| "not stated".into())));
    lines::fields(&fields, width)
}
