//! Pages of running text: a record, a column's statistics, SQL, a result's source, help and an agent's card.

use itertools::Itertools;
use ratatui::text::{Line, Span};

use super::lines::{self, Lines};
use super::{chart, theme};
use crate::agent::Dossier;
use crate::app::grid::Grid;
use crate::app::keys::{Keymap, Scope};
use crate::artifact::{QueryResult, job_link};
use crate::text::{self, Align};

fn heading(words: &str, width: usize) -> Lines {
    lines::plain(words, theme::STRONG, width)
}

/// Values beside their labels, in one column. A value with no label takes the whole width.
fn list(rows: &[(impl AsRef<str>, impl AsRef<str>)], width: usize) -> Lines {
    let room = rows
        .iter()
        .map(|(label, _)| text::width(label.as_ref()))
        .max()
        .unwrap_or(0)
        .min(width * 2 / 5);
    let row = |label: &str, value: &str| match label {
        "" => lines::plain(value, theme::PLAIN, width),
        _ if text::width(label) <= room => lines::labelled(label, room, value, width),
        _ => [
            lines::plain(label, theme::FAINT, width),
            lines::labelled("", room, value, width),
        ]
        .concat(),
    };
    rows.iter()
        .flat_map(|(label, value)| row(label.as_ref(), value.as_ref()))
        .collect()
}

pub fn record(grid: &Grid, width: usize) -> Lines {
    let view = &grid.view;
    let columns = (0..view.columns.len())
        .filter_map(|at| view.column(at))
        .filter(|_| view.height() > 0);
    let fields: Vec<_> = columns
        .map(|column| (column.name(), column.shown(view.row(grid.row))))
        .collect();
    let title = format!(
        "Row {} of {}",
        (grid.row + 1).min(view.height()),
        view.height()
    );
    [
        vec![lines::ends(
            (&title, theme::STRONG),
            ("← → other rows", theme::FAINT),
            width,
        )],
        list(&fields, width),
    ]
    .concat()
}

pub fn statistics(grid: &Grid, width: usize) -> Lines {
    let name = grid
        .view
        .column(grid.column)
        .map_or("", |column| column.name());
    let mut lines = vec![lines::ends(
        (name, theme::STRONG),
        ("← → other columns", theme::FAINT),
        width,
    )];
    if grid.view.table.possibly_cut {
        lines.extend(lines::plain(
            "The table is possibly cut, and so are these figures.",
            theme::NOTABLE,
            width,
        ));
    }
    let Some(summary) = grid.summary() else {
        return [lines, vec![Line::styled("◐ Counting…", theme::FAINT)]].concat();
    };
    // Two columns of figures leave room for the bars on a small screen.
    let (left, right) = summary.figures.split_at(summary.figures.len().div_ceil(2));
    let half = (width / 2).min(32);
    match summary
        .figures
        .iter()
        .all(|(label, value)| label.len().max(8) + 4 + text::width(value) <= half)
    {
        true => lines.extend(left.iter().enumerate().map(|(row, first)| {
            let figure = |(label, value): &(&str, String)| {
                [
                    Span::styled(format!("{label:10}"), theme::FAINT),
                    Span::raw(text::fit(value, half - 10, Align::Left)),
                ]
            };
            [first]
                .into_iter()
                .chain(right.get(row))
                .flat_map(figure)
                .collect::<Line<'_>>()
        })),
        false => lines.extend(list(&summary.figures, width)),
    }
    if !summary.bars.is_empty() {
        lines.push(Line::default());
        lines.extend(heading(
            if summary.is_histogram {
                "Histogram"
            } else {
                "Most frequent"
            },
            width,
        ));
        lines.extend(chart::counts(&summary.bars, width));
    }
    lines
}

pub fn sql(result: &QueryResult, width: usize) -> Lines {
    let mut lines = Lines::new();
    if result.verified {
        lines.extend(lines::plain(
            "✓ Verified by the agent's owner",
            theme::GOOD,
            width,
        ));
    }
    lines.extend(
        result
            .matched_question
            .iter()
            .flat_map(|question| lines::labelled("Matched", 7, question, width)),
    );
    lines.extend((!lines.is_empty()).then(Line::default));
    lines.extend(lines::sql(result.sql.as_deref().unwrap_or_default(), width));
    lines
}

/// What stands above the turn's raw events.
pub fn source(result: &QueryResult, width: usize) -> Lines {
    let mut lines = Lines::new();
    if !result.description.is_empty() {
        lines.extend(lines::plain(
            &format!("{}\n", result.description),
            theme::PLAIN,
            width,
        ));
    }
    if !result.sources.is_empty() {
        lines.extend(heading("Tables read", width));
        lines.extend(lines::plain(
            &(result.sources.join("\n") + "\n"),
            theme::PLAIN,
            width,
        ));
    }
    if let Some(job) = &result.job {
        let value = job.value();
        let fields = [
            ("Job", "jobId"),
            ("Project", "projectId"),
            ("Location", "location"),
        ];
        let fields: Vec<_> = fields
            .iter()
            .filter_map(|(label, key)| Some((label, value[key].as_str()?)))
            .collect();
        lines.extend([heading("BigQuery job", width), list(&fields, width)].concat());
        lines.extend(
            job_link(job)
                .iter()
                .flat_map(|link| lines::plain(link, theme::ACCENT, width)),
        );
        lines.push(Line::default());
    }
    [lines, heading("The turn's events, as they came", width)].concat()
}

/// Every key, those of `here` first.
pub fn help(keymap: &Keymap, here: Scope, width: usize) -> Lines {
    let mut sections: Vec<_> = keymap
        .bindings
        .chunk_by(|a, b| a.scope == b.scope)
        .collect();
    sections.sort_by_key(|section| {
        here.chain()
            .position(|scope| scope == section[0].scope)
            .unwrap_or(usize::MAX)
    });
    let mut lines = Lines::new();
    for section in sections {
        let mut rows: Vec<_> = section
            .iter()
            .map(|binding| (binding.keys_text(), binding.help))
            .collect();
        if section[0].scope == Scope::Composer {
            rows.extend(COMMANDS.map(|(command, help)| (command.into(), help)));
        }
        lines.extend(heading(section[0].scope.title(), width));
        for (keys, help) in rows {
            let (keys, style) = if keys.is_empty() {
                ("in the palette".into(), theme::FAINT)
            } else {
                (keys, theme::ACCENT)
            };
            let lead = Span::styled(format!("  {keys:17} "), style);
            lines.extend(lines::beside(lead, width, |width| {
                lines::plain(help, theme::PLAIN, width)
            }));
        }
        lines.push(Line::default());
    }
    lines.pop();
    lines
}

const COMMANDS: [(&str, &str); 3] = [
    ("/sql QUERY", "Query this context's tables by name, locally"),
    ("/load FILE", "Load a CSV as a table, to join with"),
    ("/attach FILE", "Send a file or URL with the next question"),
];

pub fn card(sections: &[(String, Vec<(&str, String)>)], width: usize) -> Lines {
    let section = |(title, rows): &(String, Vec<(&str, String)>)| {
        let runs = rows.chunk_by(|a, b| a.0 == b.0);
        let rows: Vec<_> = runs
            .map(|run| (run[0].0, run.iter().map(|(_, value)| value).join("\n")))
            .collect();
        [heading(title, width), list(&rows, width)].concat()
    };
    let sections = sections.iter().map(section);
    itertools::intersperse(sections, vec![Line::default()])
        .flatten()
        .collect()
}

pub fn raw_card(dossier: &Dossier, width: usize) -> Lines {
    let json = serde_json::from_str::<serde_json::Value>(dossier.card.text()).unwrap_or_default();
    lines::wrap([(format!("{json:#}").as_str(), theme::PLAIN)], width)
}
